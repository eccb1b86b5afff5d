"""The table of figures, which picture files, the report and the command read.

A new figure is its file under `plot/`, and one entry here. The imports are lazy, so that listing
the figures does not load matplotlib.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

lazy from matplotlib.axes import Axes

from julei.methods import default_figure
from julei.text.errors import InputError, check_choice
lazy from julei.assess.compare import Comparison
lazy from julei.hierarchy.tree.tree import Tree
lazy from julei.partition.levels import measured_columns
lazy from julei.present import plot
lazy from julei.present.analysis import Analysis
lazy from julei.present.panel import transitions_within
lazy from julei.present.traits import table_of_rows

type Drawing = Callable[[], Axes]
type _Draw = Callable[[Analysis], Axes]  # Aliases, as in `outputs`, keep the imports lazy.
type _Test = Callable[[Analysis], object]


class Figure(NamedTuple):
    draw: _Draw
    suits: _Test = lambda _: False  # A figure that does not suit is drawn only when it is named.
    shows_each_k: bool = False  # If it is named, the command fits k-means for each k.


def _numeric_variables(analysis: Analysis) -> int:
    """How many the clustered rows have; 0 if no rows were clustered."""
    grouping = analysis.grouping
    return len(measured_columns(grouping.space)) if grouping and table_of_rows(grouping) else 0


def _suits_segments(analysis: Analysis) -> object:
    grouping = analysis.grouping
    return grouping and table_of_rows(grouping) and (grouping.is_ordered or analysis.is_sequence)


def _suits_scatter(analysis: Analysis) -> object:
    """The figure of segments already shows every point of a single variable."""
    grouping = analysis.grouping
    return grouping and not (grouping.is_ordered and _numeric_variables(analysis) == 1)


def _suits_criteria(analysis: Analysis) -> object:
    advice = analysis.criteria
    return analysis.cuttable if advice is None else advice.values.notna().any(axis=None)


# In the order of the report. Each lambda takes the analysis `a`.
FIGURES = {
    "dendrogram": Figure(lambda a: plot.dendrogram(a), lambda a: isinstance(a.result, Tree)),
    "dendrogram-sideways": Figure(lambda a: plot.dendrogram(a, sideways=True)),
    "segments": Figure(lambda a: plot.segments(a), _suits_segments),
    "segments-downward": Figure(lambda a: plot.segments(a, downward=True)),
    "coniss": Figure(lambda a: plot.coniss(a)),
    "scatter": Figure(lambda a: plot.scatter(a), _suits_scatter),
    "scatter-3d": Figure(lambda a: plot.scatter(a, dimensions=3)),
    "criteria": Figure(lambda a: plot.criteria(a), _suits_criteria, shows_each_k=True),
    "scree": Figure(lambda a: plot.scree(a), lambda a: a.principal_axes),
    "elbow": Figure(lambda a: plot.elbow(a), shows_each_k=True),
    "profile": Figure(lambda a: plot.profile(a), lambda a: _numeric_variables(a) > 1),
    "heatmap": Figure(
        lambda a: plot.heatmap(a),
        lambda a: a.is_matrix or (a.grouping and _numeric_variables(a) != 1),
    ),
    "clustermap": Figure(lambda a: plot.clustermap(a)),
    "silhouette": Figure(
        lambda a: plot.silhouette(a),
        lambda a: a.grouping and 1 < a.grouping.k < len(a.grouping.space),
    ),
    "transitions": Figure(lambda a: plot.transitions(a), lambda a: transitions_within(a.result)),
}


def figures_of(analysis: Analysis) -> dict[str, Drawing]:
    """The figures that suit a result, the main one first. A comparison has one for each tree."""
    result = analysis.result
    if isinstance(result, Comparison):
        trees = result.trees.items()
        return {name: partial(plot.dendrogram, tree, result.k) for name, tree in trees}
    names = [name for name, figure in FIGURES.items() if figure.suits(analysis)]
    names.sort(key=lambda name: name != default_figure(result))
    return {name: partial(FIGURES[name].draw, analysis) for name in names}


def drawing_of(analysis: Analysis, name: str | None) -> Drawing:
    """The named figure, or else the main one."""
    if name is None and isinstance(analysis.result, Comparison):
        name = "dendrogram"
    elif name is None and (name := next(iter(figures_of(analysis)), None)) is None:
        raise InputError("This result has no figure.")
    check_choice("figure", name, FIGURES)
    return partial(FIGURES[name].draw, analysis)
