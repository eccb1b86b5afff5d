"""Trees that were built elsewhere: checking SciPy's linkage matrix, and placing its leaves."""

from dataclasses import replace
from string.templatelib import Template
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.frame import as_frame
from julei.data.objects import Objects
from julei.hierarchy.tree import shape
from julei.measure.given import is_matrix, space_of
from julei.measure.keywords import Shared, SpaceKeywords
from julei.measure.space import Space
from julei.text.errors import InputError
from julei.text.wording import Phrase


class _Unmeasured(Space):
    """Objects with neither coordinates nor distances."""

    def pairs(self, squared: bool = False) -> NoReturn:
        raise InputError(
            "This needs the data, and the tree has only its merges. Use "
            "`Tree.from_linkage(linkage, data)`."
        )

    def notes(self) -> list[Phrase]:
        return []

    def statistics_note(self) -> Phrase:
        return Phrase("No data were given, so there are no sums of squares.")


def checked_merges(linkage: Any) -> tuple[Ints, Floats]:
    """The two nodes of each merge, and its height."""
    try:
        matrix = np.array(linkage, float)
    except TypeError, ValueError:
        raise InputError(
            t"A linkage matrix holds only numbers; got a {type(linkage).__name__} that does not."
        ) from None
    if matrix.ndim != 2 or matrix.shape[1] != 4 or not len(matrix):
        raise InputError(
            t"A linkage matrix has a row per merge and 4 columns (two nodes, height and count), "
            t"as `scipy.cluster.hierarchy.linkage` gives it; this has the shape {matrix.shape}."
        )
    n, nodes = len(matrix) + 1, matrix[:, :2]
    _refuse(~np.isfinite(matrix), t"has a missing or infinite value")
    _refuse((nodes < 0) | (nodes != np.floor(nodes)), t"has a node that is not a count from 0")
    _refuse(nodes >= np.arange(n, 2 * n - 1)[:, None], t"merges a cluster that is not yet formed")
    children = nodes.astype(np.int64, order="C")
    _refuse(pd.Index(children.ravel()).duplicated().reshape(-1, 2), t"merges a node a second time")
    _refuse(matrix[:, 2:3] < 0, t"has a negative height")
    counts = shape.totals(children, np.ones(n))[n:, None]
    _refuse(matrix[:, 3:] != counts, t"has a count that is not that of the leaves beneath it")
    return children, matrix[:, 2].copy()


def _refuse(wrong: Any, fault: Template) -> None:
    if wrong.any():
        raise InputError(
            t"Row {np.argwhere(wrong)[0, 0]} of the linkage matrix {fault}. Pass the matrix as "
            t"SciPy or fastcluster gave it."
        )


def space_of_leaves(n: int, data: Any, names: Any, keywords: SpaceKeywords) -> Space:
    if names is not None and (np.ndim(names) != 1 or len(names) != n):
        raise InputError(t"`names=` needs one name for each of the tree's {n:,} leaves.")
    if data is None:
        if keywords:
            raise InputError(t"`{next(iter(keywords))}=` describes the data, so pass `data` too.")
        return _Unmeasured(Objects(pd.RangeIndex(n) if names is None else pd.Index(names)), "", 0)
    space = space_of(data, Shared(**keywords))
    if len(space) != n:
        raise InputError(
            t"The tree has {n:,} leaves, but the data have {len(space):,} "
            t"{Phrase(space.objects.of)}. Pass what was clustered: the rows, "
            t'jl.Distances.from_matrix(distances), or the table with `of="variables"`.'
        )
    if names is None:
        return space
    if space.objects.kept is not None:
        raise InputError("`names=` cannot be used where rows are left out. Name the data's rows.")
    if is_matrix(data) or space.objects.of != "rows":
        return replace(space, objects=replace(space.objects, names=pd.Index(names)))
    return space_of(as_frame(data).set_axis(pd.Index(names)), Shared(**keywords))
