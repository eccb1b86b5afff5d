"""Leaves that are not simply the rows: means of clusters, or the rows that trimming leaves."""
