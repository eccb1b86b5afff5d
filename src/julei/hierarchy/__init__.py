"""Hierarchical clustering: `hierarchical` and `spanning_tree`. `routes` picks the algorithm."""
