"""Reading files and checking input."""
