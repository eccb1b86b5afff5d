"""k-means on a Dask table: the same kernels run on each Dask block, and return small summaries."""
