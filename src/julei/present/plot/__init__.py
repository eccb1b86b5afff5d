"""Figures, in matplotlib. Each function draws on `ax`, or on a new figure, and returns the Axes.

Those that need clusters take the k that `choose_k` recommends, unless one is given. All
take `style`, `title` and `size`, as `save` does.
"""

from julei.present.plot.clustermap import clustermap
from julei.present.plot.coniss import coniss
from julei.present.plot.criteria import criteria
from julei.present.plot.dendrogram import dendrogram
from julei.present.plot.elbow import elbow
from julei.present.plot.heatmap import heatmap
from julei.present.plot.profile import profile
from julei.present.plot.scatter import scatter
from julei.present.plot.scree import scree
from julei.present.plot.segments import segments
from julei.present.plot.silhouette import silhouette
from julei.present.plot.transitions import transitions

__all__ = [
    "clustermap",
    "coniss",
    "criteria",
    "dendrogram",
    "elbow",
    "heatmap",
    "profile",
    "scatter",
    "scree",
    "segments",
    "silhouette",
    "transitions",
]
