"""k-means on a Dask table: the same kernels on each block, and small summaries between them."""
