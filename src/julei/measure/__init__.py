"""Scaling, distances and similarities."""
