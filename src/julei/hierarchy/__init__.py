"""Hierarchical clustering: a file per algorithm, chosen in `routes`."""
