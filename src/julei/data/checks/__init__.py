"""What may be wrong with a table: gaps, codes for gaps, rows out of order, or a matrix."""
