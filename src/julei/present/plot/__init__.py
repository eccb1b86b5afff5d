"""Figures, in matplotlib. Each function draws on `ax`, or on a new figure, and returns the Axes."""

from julei.present.plot.criteria import criteria
from julei.present.plot.dendrogram import dendrogram
from julei.present.plot.segments import segments

__all__ = ["criteria", "dendrogram", "segments"]
