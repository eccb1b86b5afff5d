"""Refusing the options that do not go together, and the values that a metric cannot measure."""

import numpy as np

from julei.compute.arrays import Floats
from julei.data.checks.unplaced import refusal
from julei.data.objects import Objects, Of
from julei.data.table import Table
from julei.measure.metrics import FOR_CATEGORIES, FOR_COMPONENTS
from julei.measure.table import without_gaps
from julei.measure.weights import Weights
from julei.text.errors import InputError


def refuse_combinations(table: Table, name: str, of: Of, scale: object, weights: Weights) -> None:
    suits_jaccard = scale == "presence" and not table.variables.levels
    if name in FOR_CATEGORIES and scale is not None and not (name == "jaccard" and suits_jaccard):
        raise InputError(
            t"The {name} metric puts the variables on one scale itself. Leave `scale=` out."
        )
    if weights is not None and (of == "variables" or name in ("mahalanobis", "function")):
        case = t"when variables are clustered" if of == "variables" else t"under this metric"
        raise InputError(
            t"A variable has no term of its own in the distance {case}. Leave "
            t"`variable_weights=` out."
        )
    if of == "variables" and (name == "gower" or table.variables.levels):
        raise InputError(
            "Variables of mixed types or of text cannot be compared with one another. Choose "
            "numeric ones with `columns=`, and another metric than gower."
        )
    if (
        of == "variables"
        and table.rows.freq is not None
        and name in ("chebyshev", "mahalanobis", "oblique", "function")
    ):
        raise InputError("`freq=` cannot be used when variables are clustered under this metric.")


def check_for_components(table: Table, name: str, of: Of, weights: Weights) -> None:
    if of == "variables":
        raise InputError("`components=` gives scores to rows, so it cannot cluster variables.")
    if name not in FOR_COMPONENTS:
        raise InputError(
            t"`components=` needs Euclidean distances ({', '.join(FOR_COMPONENTS)}), and this "
            t"analysis uses {name}. Use one of those, or leave `components=` out."
        )
    if weights is not None:
        raise InputError(
            "With `components=`, a variable has no term of its own in the distance. Leave "
            "`variable_weights=` out."
        )
    if table.has_gaps:
        raise InputError(
            t'Principal components need complete rows. Use `missing="mean"`, or '
            t"{without_gaps(table)}."
        )


def refuse_negative(table: Table, scaled: Floats) -> None:
    if (scaled < 0).any():
        row, variable = np.argwhere(scaled < 0)[0]
        raise InputError(
            t"The braycurtis metric needs amounts from 0 up, but {table.cell(row, variable)} is "
            t"{scaled[row, variable]:g} after any scaling. Use another scaling or another metric."
        )


def check_amounts(table: Table, located: Floats, objects: Objects) -> None:
    refuse_negative(table, located if objects.of == "rows" else located.T)
    is_empty = ~located.any(axis=1)
    if len(empty := np.flatnonzero(is_empty)) > 1:
        problem = (
            t"The braycurtis metric is 0/0 between {objects.name(empty[0])} and "
            t"{objects.name(empty[1])}, which are all zeros."
        )
        raise refusal(problem, objects, is_empty)
