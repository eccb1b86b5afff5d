"""Matrices of distances: computed from a table, or supplied."""

from dataclasses import dataclass
from os import PathLike
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats, frozen
from julei.data.files.read import read_matrix
from julei.data.frame import file_of
from julei.data.matrix import ROUNDING, Matrix, as_matrix, row_starts, squared_up
from julei.data.objects import Objects, Of
from julei.measure.keywords import (
    Keywords,
    Shared,
    documented,
)
from julei.measure.metrics import Function, MetricName, Types
from julei.measure.space import LIMIT, Space, check_magnitude, space_for
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.tables import MOST_ROWS, headed_by_user
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class Distances(Result):
    """The distances among n objects. One computed from a table remembers its metric."""

    space: Space

    @classmethod
    def from_matrix(cls, matrix: Any, names: Any = None) -> Distances:
        """From a square matrix, one triangle of it, or SciPy's condensed vector.

        A triangle may be ragged, with or without its diagonal, or have NaN or 0 in its other half.
        A DataFrame brings its own names. Ward, centroid and median linkage take the distances to
        be Euclidean.
        """
        checked = as_matrix(matrix, names, usual_diagonal=0.0)
        _check_distances(checked)
        objects, file = Objects(checked.names), file_of(matrix)
        return cls(Space(objects, "given", 1, condensed=checked.condensed, matrix_file=file))

    @classmethod
    def from_file(cls, path: str | PathLike[str], **options: Any) -> Distances:
        """From a file that holds a square or triangular matrix. The options are those of `read`."""
        return cls.from_matrix(read_matrix(path, usual_diagonal=0.0, **options))

    @property
    def condensed(self) -> Floats:
        """The upper triangle, row by row, as SciPy's `pdist` gives it."""
        assert self.space.condensed is not None
        return frozen(self.space.condensed)

    @property
    def square(self) -> Floats:
        """The (n, n) matrix, built anew at each use."""
        memory.require_matrix(len(self.space), 8, t"The square matrix", t"Use `condensed`.")
        return squared_up(self.condensed, np.zeros(len(self.space)))

    @property
    def names(self) -> pd.Index:
        return self.space.objects.kept_names

    @property
    def metric(self) -> str:
        return self.space.metric

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(self.square, self.names, self.names, copy=False)

    def summary(self) -> list[Phrase]:
        objects = self.space.objects
        title = Phrase(
            "Distances among {count:,} {objects}", count=len(objects), objects=Phrase(objects.of)
        )
        return [title, *self.space.notes()]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"distances": matrix_table(self.square, self.space.objects)}

    def highlights(self) -> dict[str, pd.DataFrame]:
        n = len(self.space)
        if n <= MOST_ROWS:
            return self.tables()
        rows = [self.condensed[start : start + 9 - i] for i, start in enumerate(row_starts(n)[:10])]
        corner = squared_up(np.concatenate(rows), np.zeros(10))
        return {"first_distances": matrix_table(corner, self.space.objects)}


def matrix_table(square: Floats, objects: Objects) -> pd.DataFrame:
    """A matrix among the objects, or among the first of them, with their names on both sides."""
    names = objects.shown_names[: len(square)]
    return headed_by_user(pd.DataFrame(square, names, names.rename(None)))


def _check_distances(matrix: Matrix) -> None:
    """Refuse what cannot be a distance, and set to 0 what is negative only by rounding."""
    values = matrix.condensed
    low, high = values.min(initial=0.0), values.max(initial=0.0)
    if not np.isfinite(low + high):
        place = int(np.isfinite(values).argmin())
        problem = t"is missing" if np.isnan(values[place]) else t"is infinite"
        raise InputError(
            t"Entry {matrix.entry(place)} of the matrix {problem}; every pair needs a distance."
        )
    rounding = (
        ROUNDING * np.median(np.abs(values[:: len(values) // 1000 + 1])) if len(values) else 0.0
    )
    rounding = max(rounding, 1e-15 * high)
    if (is_nonzero := np.abs(matrix.diagonal) > rounding).any():
        i = is_nonzero.argmax()
        raise InputError(
            t"Entry {matrix.cell(i, i)} is {matrix.diagonal[i]:g}, but distances have 0 on the "
            t"diagonal. If these are similarities, pass `jl.Similarities.from_matrix(data)`."
        )
    if low < -rounding:
        raise InputError(
            t"Entry {matrix.entry(int(values.argmin()))} is {low:g}, but a distance cannot "
            t"be negative."
        )
    if low < 0:
        np.maximum(values, 0.0, out=values)
    if not 1 / LIMIT <= high <= LIMIT:
        check_magnitude(values)


@documented
def distances(
    data: Any,
    metric: MetricName | Function | None = None,
    *,
    p: float | None = None,
    types: Types = None,
    of: Of = "rows",
    **keywords: Unpack[Keywords],
) -> Distances:
    """Measure the distance between every two rows, or every two variables.

    Parameters
    ----------
    data
        Rows by variables.
    metric
        By default euclidean for rows and correlation_sine for variables. From Python, also your
        own function of two scaled rows.

    Returns
    -------
    Distances
        They take 4n² bytes.

    Examples
    --------
    >>> distances([[0, 0], [3, 4], [3, 0]], "cityblock").condensed.tolist()
    [7.0, 3.0, 4.0]
    """
    shared = Shared(metric=metric, p=p, types=types, of=of, **keywords)
    with shared.job.running():
        return Distances(space_for(data, shared).with_matrix())
