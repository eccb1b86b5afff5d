"""Which rows take part, given their missing values and their frequencies."""

import numpy as np

from julei.compute.arrays import Bools, Floats, Position
from julei.data.columns.encoding import Variables
from julei.data.objects import Objects
from julei.data.selection import Missing
from julei.text.errors import InputError, counted


class NoRowsError(InputError):
    """No row takes part: an error in a whole table, but not in one block of it."""

    REASON = "No row is left: each has a missing value or a frequency of 0."


def no_values(variables: Variables, position: Position) -> InputError:
    name = variables.name(position)
    return NoRowsError(f"There are no values in {name}. Leave it out with `exclude=`.")


def with_zeros(values: Floats, variables: Variables) -> Floats:
    gaps = np.isnan(values)
    for variable in variables.levels:
        if gaps[:, variable].any():
            raise InputError(
                f"The {variables.name(variable)} holds categories or dates, so its gaps cannot be "
                '0. Use `missing="pairwise"` or `missing="drop"`.'
            )
    return np.where(gaps, 0.0, values)


def usable_rows(
    values: Floats, rows: Objects, variables: Variables, counts: Floats | None, missing: Missing
) -> tuple[Floats, Objects, bool]:
    if counts is not None and missing == "error" and np.isnan(counts).any():
        row = rows.name(int(np.isnan(counts).argmax()))
        raise InputError(f'freq is missing in {row}. To leave such rows out, use `missing="drop"`.')
    with np.errstate(all="ignore"):
        is_clean = np.isfinite(np.einsum("ij->", values))  # Twice as fast as `sum`
    if is_clean and counts is None and len(values):
        return values, rows, False
    keep = np.ones(len(values), bool) if counts is None else counts > 0
    if not is_clean:
        wrong = (~np.isfinite(values) if missing == "error" else np.isinf(values)) & keep[:, None]
        if wrong.any():
            row, variable = np.argwhere(wrong)[0]
            cell = f"{rows.name(row)}, {variables.name(variable)}"
            if np.isinf(values[row, variable]):
                raise InputError(
                    f"The value in {cell} is infinite. Correct it, or make it missing."
                )
            raise InputError(
                f"The value in {cell} is missing ({wrong.sum():,} such in all). "
                + _ways_round(np.isnan(values[keep]), variables)
            )
        gaps = np.isnan(values)
        keep &= ~(gaps.all(axis=1) if missing == "pairwise" else gaps.any(axis=1))
        if not keep.any() and gaps.any():
            raise NoRowsError(f"{NoRowsError.REASON} {_ways_round(gaps, variables)}")
    if not keep.any():
        raise NoRowsError(NoRowsError.REASON)
    kept = None if keep.all() else np.flatnonzero(keep)
    if kept is not None:
        values, counts = values[kept], None if counts is None else counts[kept]
    return values, Objects(rows.names, kept, counts), not is_clean and bool(np.isnan(values).any())


def _ways_round(gaps: Bools, variables: Variables) -> str:
    """What can be done about missing values. Dropping rows is advised only if it leaves some."""
    n, complete = len(gaps), int((~gaps.any(axis=1)).sum())
    worst = int(gaps.sum(axis=0).argmax())
    ways = []
    if complete >= min(2, n - 1):
        ways.append(f'use `missing="drop"` to keep only the {complete:,} complete rows of {n:,}')
    if 2 * complete < n and len(variables) > 1:
        count = counted(int(gaps[:, worst].sum()), "gap")
        ways.append(f"leave out {variables.name(worst)}, which has {count}, with `exclude=`")
    if not gaps[:, list(variables.levels)].any():
        ways.append('if a blank means 0, use `missing="zero"`')
    return "; or ".join(["Fill the gaps in", *ways]) + "."
