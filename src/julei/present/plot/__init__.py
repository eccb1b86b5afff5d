"""Figures, in matplotlib. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from julei.present.plot.dendrogram import dendrogram

__all__ = ["dendrogram"]
