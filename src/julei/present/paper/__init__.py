"""The paper: one outline of prose, tables and figures, written as Word or as LaTeX."""
