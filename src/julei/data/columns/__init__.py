"""Which columns are variables, and how their cells become numbers."""
