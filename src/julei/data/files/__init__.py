"""Reading tables and matrices from files."""
