"""Density linkage, and trimming by density."""
