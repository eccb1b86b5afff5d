"""Picture files: each result's main figure."""

import warnings
from typing import BinaryIO

import matplotlib as mpl

from julei.hierarchy.tree import Tree
from julei.present import plot
from julei.present.analysis import Analysis
from julei.present.plot.canvas import offscreen
from julei.text.errors import InputError


def write_figure(analysis: Analysis, extension: str, stream: BinaryIO) -> None:
    if not isinstance(analysis.result, Tree):
        raise InputError(f"This result has no figure to write as .{extension}.")
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(extension)
    with offscreen(), warnings.catch_warnings(), mpl.rc_context({"svg.hashsalt": "julei"}):
        warnings.filterwarnings("ignore", "Glyph .* missing")  # `fonts` has said so, once.
        figure = plot.dendrogram(analysis).get_figure(root=True)
        assert figure is not None
        figure.savefig(stream, format=extension, dpi=200, metadata=undated)
