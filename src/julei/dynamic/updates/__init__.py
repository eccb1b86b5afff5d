"""The ways to iterate: all rows at once, or row by row."""
