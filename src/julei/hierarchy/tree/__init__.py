"""`Tree`, and what is computed from its merges."""
