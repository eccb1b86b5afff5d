"""Kernels as machine code: making it, storing it, and running it without importing Numba.

`compiler` turns a kernel and one of its `signatures` into an object file for one of the
`processors`. `store` keeps that file under the kernel's `fingerprint`, and `loader` links it into
the running process. `build` does the compiling for every kernel when the package is built.
"""
