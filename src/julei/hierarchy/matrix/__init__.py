"""Merging on a matrix of distances."""
