"""Clustering of variables."""
