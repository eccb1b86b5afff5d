"""Judging partitions, choosing k, and comparing linkages."""
