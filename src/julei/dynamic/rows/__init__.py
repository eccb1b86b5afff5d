"""The rows in the form that the algorithms take: scaled, weighted, and perhaps sampled."""
