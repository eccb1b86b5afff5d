"""Merging Euclidean points without a matrix of distances."""
