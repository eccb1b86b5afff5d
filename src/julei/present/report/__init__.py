"""The report: one page that holds all it needs, and so works offline."""
