"""Figures and output files."""
