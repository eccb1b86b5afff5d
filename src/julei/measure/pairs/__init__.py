"""The kernels that measure pairs of objects."""
