"""Exact solvers of Fisher's recurrence."""
