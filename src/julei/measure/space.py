"""The space in which objects are clustered: their names, coordinates and metric."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
import pandas as pd

from julei.compute import memory, progress
from julei.compute.arrays import Floats, Ints, transposed
from julei.data.checks.unplaced import refusal
from julei.data.columns.encoding import Variables
from julei.data.frame import file_of
from julei.data.matrix import row_starts
from julei.data.objects import Objects, Of, for_people, joined
from julei.data.selection import Missing
from julei.data.table import Table, with_placeable_rows
from julei.measure.categories import fit_categories
from julei.measure.dominance import REMEDIES, Dominant, dominant_in
from julei.measure.keywords import (
    Shared,
)
from julei.measure.metrics import (
    FOR_CATEGORIES,
    TRAITS,
    Function,
    Metric,
    Types,
    fit_metric,
    metric_name,
)
from julei.measure.pairs import formulas, pairs
from julei.measure.pairs.rows import first_unmeasured, rows_among
from julei.measure.pairs.triangle import triangle_among
from julei.measure.principal.axes import Axes, Kept, principal_axes
from julei.measure.refusals import (
    check_amounts,
    check_for_components,
    refuse_combinations,
    refuse_negative,
)
from julei.measure.scaling import Scale, Scaling, scaling_for
from julei.measure.table import table_for, without_gaps
from julei.measure.weights import Weights, checked_weights
from julei.text.errors import InputError, check_choice
from julei.text.wording import Phrase

LIMIT = 1e70  # Fourth powers of magnitudes within 1/LIMIT to LIMIT stay within floating point.

# The distances that are named after a similarity
_SPELT = {
    "cosine": " (1 - cos)",
    "correlation": " (1 - r)",
    "abs_cosine": " (1 - |cos|)",
    "abs_correlation": " (1 - |r|)",
    "spearman": " (1 - r)",
}

_STANDARDIZING = ("seuclidean", "mahalanobis")  # On uncorrelated scores they are the same.

WITHOUT_MATRIX = Phrase(
    "Hierarchical clustering from the data needs no matrix with single linkage, nor, under a "
    "Euclidean metric, with ward, average, complete, mcquitty, centroid or median."
)


@dataclass(frozen=True, eq=False)
class Embedding:
    """The way from a table to points: all that a model needs to place new rows."""

    variables: Variables
    scaling: Scaling
    metric: Metric
    missing: Missing
    axes: Axes | None = None  # Under `components=`. The metric then turns values into their scores.

    @property
    def offset(self) -> Floats:
        """What turns `located` values into scaled ones."""
        return self.scaling.offset * self.metric.traits.differences

    def located(self, table: Table) -> Floats:
        """The scaled values, centred if the metric depends only on differences."""
        if self.metric.traits.differences:
            return self.scaling.stretched(table)
        values = table.values if self.scaling.name is None else self.scaling.scaled(table)
        if self.metric.name == "braycurtis":
            refuse_negative(table, values)
        return values

    def from_scores(self, scores: Floats, near: Floats | None = None) -> Floats:
        """The `located` values that have these scores, and are nearest to `near` or to the mean."""
        assert self.axes is not None
        near = self.axes.mean[None] if near is None else near
        lacking = scores - self.metric.embed(near, False)
        return near + np.einsum("ik,jk->ij", lacking, self.axes.vectors)

    def components_notes(self) -> list[Phrase]:
        if self.axes is None:
            return []
        if self.metric.name in _STANDARDIZING:
            how = Phrase("Distances are between the components' scores, each with variance 1.")
        else:
            how = Phrase(
                "Distances are between the components' scores, each with its eigenvalue as its "
                "variance."
            )
        return [self.axes.note(), how]


@dataclass(frozen=True, eq=False)
class Coordinates:
    table: Table
    embedding: Embedding
    located: Floats  # (objects, dimensions): the scaled values, as `Embedding.located` gives them
    points: Floats  # The same, transformed for the metric


@dataclass(frozen=True, eq=False)
class Space:
    """The objects with their coordinates, their matrix of distances, both, or (rarely) neither."""

    objects: Objects
    metric: str  # As a summary names it
    euclidean: int  # The distances are Euclidean (1), squared Euclidean (2), or neither (0).
    coordinates: Coordinates | None = None
    condensed: Floats | None = None
    correlations: Floats | None = None  # The square matrix that the distances were made from
    matrix_file: str | None = None  # The `file`, where there are no coordinates to tell it

    def __len__(self) -> int:
        return len(self.objects)

    @property
    def file(self) -> str | None:
        """The file that the table or the matrix was read from, if it was."""
        return file_of(self.coordinates.table.given) if self.coordinates else self.matrix_file

    @property
    def has_gaps(self) -> bool:
        return self.coordinates is not None and self.coordinates.table.has_gaps

    @property
    def axes(self) -> Axes | None:
        """The principal axes, if the points are the scores on them."""
        return self.coordinates.embedding.axes if self.coordinates else None

    def component_tables(self) -> dict[str, pd.DataFrame]:
        """The eigenvalues and the loadings, if the points are the scores of components."""
        if self.coordinates is None or self.axes is None:
            return {}
        return self.axes.tables(self.coordinates.table.variables.names)

    @property
    def is_measurable(self) -> bool:
        """Whether there are distances. A tree that was built elsewhere may have only names."""
        return self.coordinates is not None or self.condensed is not None

    @property
    def euclidean_points(self) -> Floats | None:
        """Points whose plain Euclidean distances are those of this space, or their roots."""
        if self.coordinates is None or not self.euclidean:
            return None
        metric = self.coordinates.embedding.metric
        is_implicit = metric.traits.angle == formulas.SINE or metric.name == "gower"
        return None if is_implicit else self.coordinates.points

    @property
    def is_gower(self) -> bool:
        """Gower's distance is taken as a squared one, which it is for complete rows."""
        return self.metric == "gower" and self.euclidean == 2

    @property
    def statistics_stretch(self) -> Floats:
        """Under a metric that is not Euclidean, the factors that give `statistics_points`."""
        assert self.coordinates is not None
        metric = self.coordinates.embedding.metric
        # Between variables the weights are frequencies, and each copy adds its square.
        return metric.weight_stretch if self.objects.of == "rows" else np.sqrt(metric.weights)

    @cached_property
    def statistics_points(self) -> Floats | None:
        """The points whose sums of squares are reported; None if the distances give those sums."""
        if self.coordinates is None or self.euclidean:
            return self.euclidean_points
        if self.coordinates.embedding.metric.name in FOR_CATEGORIES or self.has_gaps:
            return None
        located, stretch = self.coordinates.located, self.statistics_stretch
        return located if (stretch == 1).all() else located * stretch

    def pairs(self, squared: bool = False) -> pairs.Pairs:
        """The distances, or their squares, for kernels to read."""
        if self.condensed is not None:
            return pairs.listed_in(self.condensed, len(self), 2.0 if squared else 1.0)
        assert self.coordinates is not None
        formula = self.coordinates.embedding.metric.formula(
            self.coordinates.table.has_gaps, squared
        )
        return pairs.among(self.coordinates.points, formula)

    def rows_among(self, positions: Ints) -> Callable[[int, int], Floats]:
        """A function that gives some rows of the square matrix among these objects."""
        if self.condensed is not None or self.coordinates is None:
            return rows_among(self.pairs(), positions)
        formula = self.coordinates.embedding.metric.formula(self.coordinates.table.has_gaps)
        some = pairs.among(self.coordinates.points[positions], formula)
        return rows_among(some, np.arange(len(positions)))

    def with_matrix(self) -> Space:
        """The same space, with every distance computed and checked."""
        if self.condensed is not None or self.coordinates is None:
            return self
        memory.require_matrix(len(self), 4, t"The distance matrix", WITHOUT_MATRIX)
        metric, points = self.coordinates.embedding.metric, self.coordinates.points
        if metric.function:
            condensed = _called(metric.function, points, self.objects)
        else:
            formula = metric.formula(self.coordinates.table.has_gaps)
            condensed = triangle_among(points, formula)
        return replace(self, condensed=condensed)

    @cached_property
    def constant_variables(self) -> list[int]:
        """The positions of the variables that add nothing to any distance."""
        if self.coordinates is None or self.objects.of == "variables" or len(self) < 2:
            return []
        if self.coordinates.embedding.metric.traits.angle is not None:
            return []
        values = self.coordinates.located
        suspects = np.flatnonzero(~(np.abs(values[:50] - values[0]) > 0).any(axis=0))
        return [
            int(v) for v in suspects if np.fmin.reduce(values[:, v]) == np.fmax.reduce(values[:, v])
        ]

    @cached_property
    def dominant_variable(self) -> Dominant | None:
        """The variable that carries most of the distance, if the variables were not scaled."""
        if self.coordinates is None or self.objects.of == "variables":
            return None
        embedding = self.coordinates.embedding
        if embedding.scaling.name not in (None, "center"):
            return None
        return dominant_in(self.coordinates.located, self.objects.freq, embedding.metric)

    def notes(self) -> list[Phrase]:
        notes = [Phrase("Distance: {metric}.", metric=self.metric + _SPELT.get(self.metric, ""))]
        if self.coordinates is None:
            return notes + self.objects.notes()
        table, embedding = self.coordinates.table, self.coordinates.embedding
        notes = [*table.notes(), embedding.scaling.note(), *embedding.components_notes(), *notes]
        if self.objects.of == "rows" and (embedding.metric.weights != 1).any():
            weights = ", ".join(f"{weight:.4g}" for weight in embedding.metric.weights[:12])
            notes.append(Phrase("Weights of the variables: {weights}.", weights=weights))
        if self.constant_variables:
            names = joined(for_people(table.variables.names)[self.constant_variables], 12)
            if embedding.metric.traits.averaged or embedding.metric.name == "oblique":
                note = Phrase("Constant, so counting only in the divisor: {names}.", names=names)
            else:
                note = Phrase("Constant, so adding nothing to any distance: {names}.", names=names)
            notes.append(note)
        if self.dominant_variable:
            variable, share = self.dominant_variable
            note = Phrase(
                "Variable {name} carries {share:.0%} of the distance, as its values spread the "
                'most. For all to count alike, use `scale="{scale}"`.',
                name=joined(for_people(table.variables.names)[[variable]], 1),
                share=share,
                scale=REMEDIES[embedding.metric.name],
            )
            notes.append(note)
        return notes

    def statistics_note(self) -> Phrase:
        if self.is_gower and self.has_gaps:
            return Phrase(
                "Sums of squares take Gower's distance as a squared one. With missing values "
                "that is an approximation."
            )
        if self.is_gower:
            return Phrase("Sums of squares take Gower's distance as a squared one.")
        if self.statistics_points is None:
            return Phrase("Sums of squares come from the distances, taken as Euclidean.")
        if self.euclidean:
            return Phrase("Sums of squares are those of the space clustered.")
        return Phrase(
            "Sums of squares are those of the scaled coordinates, as the metric is not Euclidean."
        )


def space_for(data: Any, shared: Shared) -> Space:
    """Check a table and the shared keywords, and place the objects."""
    check_choice("of", shared.of, get_args(Of))
    metric = shared.metric
    if metric is None:
        metric = "euclidean" if shared.of == "rows" else "correlation_sine"
    name = metric_name(metric, shared.p)
    if shared.types is not None and name != "gower":
        raise InputError('types applies only to `metric="gower"`.')
    table, shared = table_for(data, name, shared)
    return with_placeable_rows(lambda rows: place_as(rows, name, shared), table, shared.missing)


def place_as(table: Table, name: str, shared: Shared) -> Space:
    """`place`, with the options that the shared keywords give."""
    function = shared.metric if callable(shared.metric) else None
    return place(
        table, name, shared.p, shared.types, shared.of, shared.scale, shared.variable_weights,
        shared.missing, function, shared.components,
    )  # fmt: skip


@np.errstate(over="ignore", invalid="ignore")  # What overflows is refused at the end.
def place(
    table: Table,
    name: str,
    p: float | None = None,
    types: Types = None,
    of: Of = "rows",
    scale: Scale | Scaling | None = None,
    variable_weights: Weights = None,
    missing: Missing = "error",
    function: Function | None = None,
    components: Kept | None = None,
    components_keyword: str = "components",
) -> Space:
    """Scale a checked table, by name or as fitted elsewhere, and fit the named metric to it."""
    refuse_combinations(table, name, of, scale, variable_weights)
    if components is not None:
        check_for_components(table, name, of, variable_weights)
        scale = scale or "zscore"
    if name in ("mahalanobis", "oblique", "braycurtis", "spearman") and table.has_gaps:
        raise InputError(
            t"The {name} metric needs complete rows. Fill them in, or {without_gaps(table)}."
        )
    traits = TRAITS[name]
    scaling = scale if isinstance(scale, Scaling) else scaling_for(table, scale)
    if of == "rows":
        objects, weights = table.rows, checked_weights(variable_weights, table.variables)
        unfitted = Embedding(
            table.variables, scaling, Metric(name, weights, np.empty(0, np.int64)), missing
        )
        located = unfitted.located(table)
    else:
        objects, weights = Objects(table.variables.names, of=of), table.rows.weights
        located = transposed(scaling.stretched(table) if traits.centered else scaling.scaled(table))
    if name == "braycurtis":
        check_amounts(table, located, objects)
    axes = None
    if components is not None:
        check_magnitude(located)
        axes = principal_axes(components_keyword, components, located, objects)
        units = np.sqrt(axes.variances) if name in _STANDARDIZING else 1.0
        terms = np.full(len(weights), formulas.SQUARE)
        metric = Metric(name, weights, terms, stretch=axes.vectors / units, origin=axes.mean)
    elif name in FOR_CATEGORIES:
        metric = fit_categories(name, table, located, weights, types)
    else:
        metric = replace(fit_metric(name, located, objects, weights, p), function=function)
    points = metric.embed(located, table.has_gaps)
    if traits.angle is not None:
        check_directions(points, objects, traits.centered)
    if traits.angle is None or table.has_gaps:  # Otherwise they have length √½.
        check_magnitude(points)
    coordinates = Coordinates(
        table, Embedding(table.variables, scaling, metric, missing, axes), located, points
    )
    euclidean = 0 if table.has_gaps and name != "gower" else traits.euclidean
    space = Space(objects, str(metric), euclidean, coordinates)
    if function:
        return space.with_matrix()
    if table.has_gaps and (pair := first_unmeasured(space.pairs())):
        raise InputError(
            t"The {objects.name(pair[0])} and the {objects.name(pair[1])} share too few values to "
            t"be compared. Fill some in, or {without_gaps(table)}."
        )
    return space


def check_directions(points: Floats, objects: Objects, centered: bool) -> None:
    """Refuse an object that has no angle with the others."""
    pointless: Any = ~(np.abs(points[:, :8]) > 0).any(axis=1)  # Most rows pass at once.
    pointless[pointless] = ~(np.abs(points[pointless]) > 0).any(axis=1)
    if pointless.any():
        problem = (
            t"is constant, so it has no correlation"
            if centered
            else t"is all zeros, so it has no cosine"
        )
        first = objects.name(int(pointless.argmax()))
        raise refusal(t"The {first} {problem} with any other.", objects, pointless)


@np.errstate(over="ignore", under="ignore")
def check_magnitude(values: Floats, may_be_tiny: bool = False) -> None:
    least, flat = 0.0 if may_be_tiny else 1 / LIMIT, values.ravel("K")
    if len(flat) * least**2 <= np.einsum("i,i", flat, flat) <= LIMIT**2:  # Usually this settles it.
        return
    largest = max(-np.fmin.reduce(flat), np.fmax.reduce(flat))
    if not (largest == 0 or least <= largest <= LIMIT):
        raise InputError(
            t"The values reach {largest:.3g}, and magnitudes from {1 / LIMIT:g} to {LIMIT:g} "
            t"are supported. Change their units."
        )


def _called(function: Function, points: Floats, objects: Objects) -> Floats:
    n, rows = len(points), list(points.copy())
    condensed, starts = np.empty(n * (n - 1) // 2), row_starts(n)
    for i in range(n - 1):
        progress.report(t"Measuring distances", starts[i] / len(condensed))
        run = condensed[starts[i] : starts[i + 1]]
        found = [function(rows[i], other) for other in rows[i + 1 :]]
        if np.ndim(found[0]):
            raise InputError("The metric must give one number for two rows; it gave an array.")
        run[:] = found
        if not (is_valid := (run >= 0) & (run <= LIMIT)).all():
            j = int(is_valid.argmin())
            raise InputError(
                t"The metric gave {run[j]:g} between {objects.name(i)} and "
                t"{objects.name(i + 1 + j)}, but a distance is finite and at least 0."
            )
    return condensed
