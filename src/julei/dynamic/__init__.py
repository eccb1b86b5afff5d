"""Dynamic clustering: k-means and its relatives."""
