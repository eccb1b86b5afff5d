"""Which rows take part, given their missing values and their frequencies."""

from collections.abc import Sequence
from string.templatelib import Template

import numpy as np

from julei.compute.arrays import Bools, Floats, Position
from julei.data.columns.encoding import Variables
from julei.data.objects import Objects
from julei.data.selection import Missing
from julei.text.errors import InputError, counted
from julei.text.wording import Phrase


class NoRowsError(InputError):
    """No row takes part: an error in a whole table, but not in one Dask block of it."""


NO_ROW_LEFT = Phrase("No row is left: each has a missing value or a frequency of 0.")


def no_values(variables: Variables, position: Position) -> InputError:
    name = variables.name(position)
    return NoRowsError(t"There are no values in {name}. Leave it out with `exclude=`.")


def with_zeros(values: Floats, variables: Variables) -> Floats:
    gaps = np.isnan(values)
    for variable in variables.levels:
        if gaps[:, variable].any():
            raise InputError(
                t"The {variables.name(variable)} holds categories or dates, so its gaps cannot be "
                t'0. Use `missing="pairwise"` or `missing="drop"`.'
            )
    return np.where(gaps, 0.0, values)


def usable_rows(
    values: Floats,
    rows: Objects,
    variables: Variables,
    counts: Floats | None,
    missing: Missing,
    totals: Sequence[int] = (),
    offers_mean: bool = False,
) -> tuple[Floats, Objects, bool]:
    """The values and the names of the rows that take part, and whether any gaps remain.

    With `offers_mean`, an error suggests filling the gaps with means.
    """
    if counts is not None:
        counts[list(totals)] = 0
    if counts is not None and missing == "error" and np.isnan(counts).any():
        row = rows.name(int(np.isnan(counts).argmax()))
        raise InputError(t'freq is missing in {row}. To leave such rows out, use `missing="drop"`.')
    with np.errstate(all="ignore"):
        is_clean = np.isfinite(np.einsum("ij->", values))  # Twice as fast as `sum`
    if is_clean and counts is None and not totals and len(values):
        return values, rows, False
    keep = np.ones(len(values), bool) if counts is None else counts > 0
    keep[list(totals)] = False
    if not is_clean:
        wrong = (~np.isfinite(values) if missing == "error" else np.isinf(values)) & keep[:, None]
        if wrong.any():
            row, variable = np.argwhere(wrong)[0]
            cell = variables.cell(rows.name(row), variable)
            if np.isinf(values[row, variable]):
                raise InputError(
                    t"The value in {cell} is infinite. Correct it, or make it missing."
                )
            raise InputError(
                t"The value in {cell} is missing (missing values in all: {wrong.sum():,}). "
                t"{_ways_round(np.isnan(values[keep]), variables, offers_mean)}"
            )
        gaps = np.isnan(values)
        keep &= ~(gaps.all(axis=1) if missing == "pairwise" else gaps.any(axis=1))
        if not keep.any() and gaps.any():
            raise NoRowsError(
                t"No row is left: each has a missing value or a frequency of 0. "
                t"{_ways_round(gaps, variables, offers_mean)}"
            )
    if not keep.any():
        raise NoRowsError(NO_ROW_LEFT)
    kept = None if keep.all() else np.flatnonzero(keep)
    if kept is not None:
        values, counts = values[kept], None if counts is None else counts[kept]
    return values, Objects(rows.names, kept, counts), not is_clean and bool(np.isnan(values).any())


def _ways_round(gaps: Bools, variables: Variables, offers_mean: bool) -> Template:
    """What can be done about missing values. Dropping rows is advised only if it leaves some."""
    n, complete = len(gaps), int((~gaps.any(axis=1)).sum())
    worst = int(gaps.sum(axis=0).argmax())
    ways = t'Fill the gaps in, as `missing="mean"` does' if offers_mean else t"Fill the gaps in"
    if complete >= min(2, n - 1):
        ways = (
            t'{ways}; or use `missing="drop"` to keep only the {complete:,} complete rows of {n:,}'
        )
    if 2 * complete < n and len(variables) > 1:
        count = counted(int(gaps[:, worst].sum()), "gap")
        ways = t"{ways}; or leave out {variables.name(worst)}, which has {count}, with `exclude=`"
    if not gaps[:, list(variables.levels)].any():
        return t'{ways}; or if a blank means 0, use `missing="zero"`.'
    return t"{ways}."
