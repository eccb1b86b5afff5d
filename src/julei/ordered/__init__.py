"""Optimal partitions of ordered samples (Fisher, 1958), and of one sorted variable."""
