"""Fuzzy clustering: by an equivalence relation, and by c-means."""
