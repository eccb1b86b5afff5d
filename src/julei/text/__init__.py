"""Errors, and the printing of results."""
