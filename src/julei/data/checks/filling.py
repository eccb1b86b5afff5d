"""Filling in missing values: with 0, or with each variable's mean or median."""

from collections.abc import Collection

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.medians import median
from julei.data.checks.gaps import no_values, with_zeros
from julei.data.columns.encoding import Variables
from julei.data.selection import Missing
from julei.text.errors import InputError
from julei.text.wording import Phrase

FROM_THE_DATA = ("mean", "median")


@np.errstate(over="ignore", invalid="ignore")  # What overflows is refused with the distances.
def fills_for(
    values: Floats, weights: Floats, missing: Missing, variables: Variables, binary: Collection[int]
) -> Floats:
    """Each variable's mean or median over the rows of weight above 0. Categories get NaN."""
    fills = np.full(len(variables), np.nan)
    for variable in set(range(len(variables))) - {*variables.levels, *binary}:
        present = np.isfinite(values[:, variable]) & (weights > 0)
        if not present.any():
            raise no_values(variables, variable)
        column, counts = values[present, variable], weights[present]
        if missing == "median":
            fills[variable] = median(column, counts if (counts != 1).any() else None)
        else:  # Measured from the first value, the mean of equal values is exactly that value.
            fills[variable] = column[0] + np.average(column - column[0], weights=counts)
    return fills


def filled(values: Floats, variables: Variables, missing: Missing) -> Floats:
    """The values with their gaps filled in, if `missing` says so."""
    if missing == "zero":
        return with_zeros(values, variables)
    if missing not in FROM_THE_DATA:
        return values
    assert variables.fills is not None
    values = np.where(np.isnan(values), variables.fills, values)
    if (unfilled := np.isnan(values).any(axis=0)).any():
        raise InputError(
            t"The {variables.name(unfilled.argmax())} holds categories or dates, so it has no mean "
            t'or median to fill its gaps. Use `missing="pairwise"` or `missing="drop"`.'
        )
    return values


def filling_note(missing: Missing, count: int) -> Phrase:
    if missing == "mean":
        return Phrase(t"Missing values ({count:,}) are replaced by their variable's mean.")
    if missing == "median":
        return Phrase(t"Missing values ({count:,}) are replaced by their variable's median.")
    return Phrase("Missing values ({count:,}) are taken as 0.", count=count)
