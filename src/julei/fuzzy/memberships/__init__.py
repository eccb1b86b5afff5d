"""The machinery of fuzzy c-means: its iteration, its result, and both on Dask."""
