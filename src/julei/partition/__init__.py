"""The result that all families share, and its sums of squares."""
