"""Density estimates, and density linkage."""
