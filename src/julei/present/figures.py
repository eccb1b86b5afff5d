"""Picture files: each result's main figure."""

import warnings
from typing import BinaryIO

import matplotlib as mpl
from matplotlib.axes import Axes

from julei.hierarchy.tree import Tree
from julei.ordered.segmentation import Segmentation
from julei.present import plot
from julei.present.analysis import Analysis
from julei.present.plot.canvas import offscreen
from julei.text.errors import InputError


def write_figure(analysis: Analysis, extension: str, stream: BinaryIO) -> None:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(extension)
    with offscreen(), warnings.catch_warnings(), mpl.rc_context({"svg.hashsalt": "julei"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `fonts` has said so, once.
        figure = _main_figure(analysis).get_figure(root=True)
        assert figure is not None
        figure.savefig(stream, format=extension, dpi=200, metadata=undated)


def _main_figure(analysis: Analysis) -> Axes:
    result = analysis.result
    if isinstance(result, Tree):
        return plot.dendrogram(analysis)
    if isinstance(result, Segmentation):
        return plot.segments(analysis) if analysis.partition else plot.criteria(result)
    raise InputError("This result has no figure.")
