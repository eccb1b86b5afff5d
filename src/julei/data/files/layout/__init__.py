"""From a grid of cells to a table or a matrix."""
