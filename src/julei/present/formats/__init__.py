"""Writing each kind of output file."""
