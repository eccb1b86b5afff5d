"""Picture files, and which figures a result has."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

import matplotlib as mpl
from matplotlib.axes import Axes

from julei.assess.advice import Advice
from julei.assess.compare import Comparison
from julei.assess.evaluate import Evaluation
from julei.compute.warning_filters import own_warning_filters
from julei.dynamic.path import KMeansPath
from julei.hierarchy.spanning import SpanningTree
from julei.hierarchy.tree.tree import Tree
from julei.measure.distances import Distances
from julei.measure.similarities import Similarities
from julei.ordered.runs import Optimum
from julei.present import plot
from julei.present.analysis import Analysis
from julei.present.plot.canvas import offscreen
from julei.present.plot.fonts import is_all_truetype
from julei.present.traits import is_sequence, measured_columns, table_of_rows
from julei.text.errors import InputError

Drawing = Callable[[], Axes]

_BY_NAME: dict[str, Callable[[Analysis], Axes]] = {
    **{name: getattr(plot, name) for name in plot.__all__},
    "dendrogram-sideways": partial(plot.dendrogram, sideways=True),
    "scatter-3d": partial(plot.scatter, dimensions=3),
    "segments-downward": partial(plot.segments, downward=True),
}
_MAIN = {SpanningTree: "scatter", KMeansPath: "criteria", Evaluation: "silhouette"}


def figures_of(analysis: Analysis) -> dict[str, Drawing]:
    """The figures that suit a result, the main one first."""
    result, grouping = analysis.result, analysis.grouping
    if isinstance(result, Comparison):
        trees = result.trees.items()
        return {name: partial(plot.dendrogram, tree, result.k) for name, tree in trees}
    table = table_of_rows(grouping) if grouping else None
    numbers = len(measured_columns(grouping.space)) if grouping and table else 0
    is_matrix = isinstance(result, Distances | Similarities)
    advice = result if isinstance(result, Advice) else analysis.advice
    suits = {
        "dendrogram": isinstance(result, Tree),
        "segments": table and (isinstance(grouping, Optimum) or is_sequence(analysis)),
        "scatter": grouping and not (isinstance(grouping, Optimum) and numbers == 1),
        "criteria": analysis.cuttable if advice is None else advice.values.notna().any(axis=None),
        "profile": numbers > 1,
        "heatmap": is_matrix or (grouping and numbers != 1),
        "silhouette": grouping and 1 < grouping.k < len(grouping.space),
    }
    names = sorted(filter(suits.get, suits), key=lambda name: name != _MAIN.get(type(result)))
    return {name: partial(_BY_NAME[name], analysis) for name in names}


def drawing_of(analysis: Analysis, name: str | None) -> Drawing:
    """The named figure, or else the main one."""
    if name is not None or isinstance(analysis.result, Comparison):
        return partial(_BY_NAME[name or "dendrogram"], analysis)
    for drawing in figures_of(analysis).values():
        return drawing
    raise InputError("This result has no figure.")


def write_figure(draw: Drawing, extension: str, stream: BinaryIO, dpi: int = 300) -> None:
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(extension)
    with own_warning_filters(), offscreen():
        figure = draw().get_figure(root=True)
        assert figure is not None
        settings: dict[str, Any] = {"svg.hashsalt": "julei"} if extension == "svg" else {}
        if extension == "pdf" and is_all_truetype(figure):
            # Journals refuse Type 3, but matplotlib has no other valid way to embed other outlines.
            settings["pdf.fonttype"] = 42
        with _changed(settings):
            figure.savefig(stream, format=extension, dpi=dpi, metadata=undated)


@contextmanager
def _changed(settings: dict[Any, Any]) -> Iterator[None]:
    """`rc_context` would put back every setting, and so undo what another thread has set."""
    earlier = {key: mpl.rcParams[key] for key in settings}
    try:
        mpl.rcParams.update(settings)
        yield
    finally:
        mpl.rcParams.update(earlier)
