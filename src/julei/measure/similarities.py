"""Similarities: each is a falling function of one of the metrics."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Literal, Unpack, get_args

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats, frozen
from julei.data.checks.unplaced import refusal
from julei.data.files.read import read_matrix
from julei.data.frame import file_of
from julei.data.matrix import ROUNDING, as_matrix, squared_up
from julei.data.objects import Objects, Of
from julei.data.table import Table, with_placeable_rows
from julei.measure.distances import Distances, matrix_table
from julei.measure.keywords import (
    Keywords,
    Shared,
    documented,
)
from julei.measure.metrics import Types
from julei.measure.pairs.products import cosines
from julei.measure.pairs.triangle import triangle
from julei.measure.space import Space, place_as
from julei.measure.table import table_for
from julei.text.errors import InputError, check_choice, check_number, shown
from julei.text.result import Result
from julei.text.wording import Phrase

Measure = Literal[
    "correlation", "cosine", "abs_correlation", "abs_cosine", "matching", "jaccard", "gower",
    "dot", "max_min", "mean_min", "geometric_min", "exponential", "exp_abs", "reciprocal",
    "cityblock", "euclidean", "chebyshev", "spearman",
]  # fmt: skip
Conversion = Literal["1-r", "1-|r|", "sqrt(1-r^2)"]

_METRICS = {
    "max_min": "shares",
    "mean_min": "shares",
    "geometric_min": "root_shares",
    "exponential": "gaussian",
    "exp_abs": "cityblock",
    "reciprocal": "cityblock",
}
LINEAR = ("cityblock", "euclidean", "chebyshev")


@dataclass(frozen=True, eq=False, repr=False)
class Similarities(Result):
    """The similarities among n objects: correlations, covariances, or a fuzzy relation."""

    _values: Floats
    objects: Objects
    measure: str
    notes: tuple[Phrase, ...] = ()
    file: str | None = None  # The file that the table or the matrix was read from

    @classmethod
    def from_matrix(cls, matrix: Any, names: Any = None) -> Similarities:
        """From a square matrix, one triangle of it, or a condensed vector.

        A diagonal that is left out is taken to be 1. Any other diagonal marks covariances.
        """
        checked = as_matrix(matrix, names, usual_diagonal=1.0)
        diagonal = checked.diagonal
        if np.isnan(diagonal).all():
            diagonal = np.ones(len(diagonal))
        if (is_wrong := ~(diagonal > 0) | np.isinf(diagonal)).any():
            i, hint = is_wrong.argmax(), t""
            if not diagonal.any():
                hint = t" If these are distances, pass `jl.Distances.from_matrix(data)`."
            raise InputError(
                t"Entry {checked.cell(i, i)} is {diagonal[i]:g}, but the diagonal must be "
                t"above 0.{hint}"
            )
        if not (is_finite := np.isfinite(checked.condensed)).all():
            entry = is_finite.argmin()
            problem = t"is missing" if np.isnan(checked.condensed[entry]) else t"is infinite"
            raise InputError(t"Entry {checked.entry(entry)} of the matrix {problem}.")
        square = squared_up(checked.condensed, diagonal)
        result = cls(square, Objects(checked.names, of="variables"), "given", file=file_of(matrix))
        result.correlations()
        return result

    @classmethod
    def from_file(cls, path: str | PathLike[str], **options: Any) -> Similarities:
        """From a file that holds a square or triangular matrix. The options are those of `read`."""
        return cls.from_matrix(read_matrix(path, usual_diagonal=1.0, **options))

    @property
    def square(self) -> Floats:
        return frozen(self._values)

    values = square

    @property
    def names(self) -> pd.Index:
        return self.objects.kept_names

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.values, self.names, self.names, copy=True)

    def correlations(self) -> Floats:
        """The matrix with 1 on its diagonal: covariances become correlations."""
        deviations = np.sqrt(self.values.diagonal())
        r = self.values / np.outer(deviations, deviations)
        if (is_too_large := np.abs(r) > 1 + ROUNDING).any():
            i, j = np.argwhere(is_too_large)[0]
            limit = deviations[i] * deviations[j]
            raise InputError(
                t"Entry ({shown(self.names[i])}, {shown(self.names[j])}) is {self.values[i, j]:g}, "
                t"but with this diagonal it must be from {-limit:g} to {limit:g}."
            )
        np.fill_diagonal(r, 1.0)
        return np.clip(r, -1, 1, out=r)

    def to_distances(self, conversion: Conversion = "sqrt(1-r^2)") -> Distances:
        """Distances, by "1-r", "1-|r|" or "sqrt(1-r^2)". Covariances become correlations first."""
        check_choice("conversion", conversion, get_args(Conversion))
        square = self.correlations()
        r = np.concatenate([row[i + 1 :] for i, row in enumerate(square)])
        if conversion == "1-r":
            condensed, euclidean = 1 - r, 2
        elif conversion == "1-|r|":
            condensed, euclidean = 1 - np.abs(r), 0
        else:
            condensed, euclidean = np.sqrt((1 - r) * (1 + r)), 1
        return Distances(
            Space(self.objects, conversion, euclidean, None, condensed, square, self.file)
        )

    def summary(self) -> list[Phrase]:
        objects = self.objects
        title = Phrase(
            "Similarities among {count:,} {objects}", count=len(objects), objects=Phrase(objects.of)
        )
        return [title, *self.notes, Phrase("Measure: {measure}.", measure=self.measure)]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"similarities": matrix_table(self.values, self.objects)}


def space_under(data: Any, measure: str, c: float | None, shared: Shared) -> Space:
    """The space of the metric that a similarity measure is a falling function of."""
    check_choice("measure", measure, get_args(Measure))
    check_choice("of", shared.of, get_args(Of))
    if c is not None and measure not in (*LINEAR, "reciprocal"):
        raise InputError(
            "c applies only to the measures reciprocal, cityblock, euclidean and chebyshev."
        )
    if c is not None and not 0 < check_number("c", c) < np.inf:
        raise InputError(t"c must be above 0 and finite; got {c:g}.")
    if shared.types is not None and measure != "gower":
        raise InputError('types applies only to `measure="gower"`.')
    table, shared = table_for(data, measure, shared)
    return with_placeable_rows(lambda rows: _placed(rows, measure, shared), table, shared.missing)


def _placed(table: Table, measure: str, shared: Shared) -> Space:
    space = place_as(table, _METRICS.get(measure, measure), shared)
    if measure.endswith("_min"):
        assert space.coordinates is not None
        points = space.coordinates.points
        if (points < 0).any():
            row, variable = np.argwhere((points if shared.of == "rows" else points.T) < 0)[0]
            problem = t"is negative once scaled" if shared.scale else t"is negative"
            raise InputError(
                t"The {measure} measure needs values from 0 up, but {table.cell(row, variable)} "
                t'{problem}. Use `scale="range"`, or another measure.'
            )
        if (empty := ~(points > 0).any(axis=1)).sum() > 1:
            first, second = (space.objects.name(i) for i in np.flatnonzero(empty)[:2])
            problem = (
                t"The {measure} measure is 0/0 between {first} and {second}, which are all zeros."
            )
            raise refusal(problem, space.objects, empty)
    return space


def from_dissimilarities(
    measure: str, d: Floats, c: float | None, least: float, most: float
) -> Floats:
    """Turn values of `space_under` into similarities, given the least and the most of all pairs.

    For `reciprocal`, `least` is the least above 0.
    """
    if measure in LINEAR:
        return 1 - (d / (most or 1.0) if c is None else c * d)
    if measure == "reciprocal":
        return np.divide(least if c is None else c, d, out=np.ones_like(d), where=d > 0)
    if measure == "dot":
        return -d / (max(-least, most) or 1.0)
    if measure == "exp_abs":
        return np.exp(-d)
    if measure == "max_min":
        return (1 - d) / (1 + d)
    return np.clip(1 - d, -1, 1)


@documented
def similarities(
    data: Any,
    measure: Measure = "correlation",
    *,
    c: float | None = None,
    types: Types = None,
    of: Of = "rows",
    **keywords: Unpack[Keywords],
) -> Similarities:
    """Measure the similarity of every two rows, or every two variables.

    Parameters
    ----------
    data
        Rows by variables.
    measure
        The coefficient.
    c
        The constant in 1 - c·d (cityblock, euclidean, chebyshev) and in c/d (reciprocal). By
        default, the largest that keeps every similarity within 0 to 1.

    Returns
    -------
    Similarities
        They take 8n² bytes.

    Examples
    --------
    >>> similarities([[1, 2], [2, 2], [4, 4]], "max_min").square[1].round(2).tolist()
    [0.75, 1.0, 0.5]
    """
    shared = Shared(types=types, of=of, **keywords)
    with shared.job.running():
        return similarities_in(space_under(data, measure, c, shared), measure, c)


def similarities_in(space: Space, measure: str, c: float | None) -> Similarities:
    """The whole matrix, for a space from `space_under`."""
    assert space.coordinates is not None
    memory.require_matrix(len(space), 12, t"The similarity matrix", t"Use fewer objects.")
    metric = space.coordinates.embedding.metric
    if metric.traits.angle is not None and not space.coordinates.table.has_gaps:
        square = cosines(space.coordinates.points, metric.formula(has_gaps=False))
    else:
        d = triangle(space.pairs())
        least = d.min(initial=np.inf, where=d > 0 if measure == "reciprocal" else True)
        most = d.max(initial=-np.inf)
        for part in np.array_split(d, len(d) // 50_000 + 1):
            part[:] = from_dissimilarities(measure, part, c, least, most)
        square = squared_up(d, np.ones(len(space)))
    notes = tuple(note for note in space.notes() if "metric" not in note.values)
    return Similarities(square, space.objects, measure, notes, space.file)
