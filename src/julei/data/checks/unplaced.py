"""Rows that a scaling or a metric cannot place, such as a row of zeros that has no shares.

They are refused together, or left out under `missing="drop"`.
"""

from string.templatelib import Template

import numpy as np

from julei.compute.arrays import Bools, Floats
from julei.data.checks.gaps import NoRowsError
from julei.data.objects import Objects, joined
from julei.data.selection import Flat
from julei.text.errors import InputError
from julei.text.wording import Phrase

_MOST_LISTED = 20


class UnplacedRowsError(InputError):
    """It says which rows they are, so that a caller can go on without them."""

    rows: Bools  # Among those that take part


def flat_rows(values: Floats, flat: Flat) -> Bools:
    """The rows whose values are all zero, or all equal. Missing values are passed over."""
    low, high = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    return (low == high) & ((high == 0) | (flat == "constant"))


def refusal(problem: Template, objects: Objects, wrong: Bools) -> InputError:
    """`problem` is a sentence about the first wrong object. The error adds the others."""
    said, count = Phrase(problem), int(wrong.sum())
    if count > 1:
        names = joined(objects.shown_names[wrong], _MOST_LISTED)
        said = Phrase(t"{said} There are {count:,} such {Phrase(objects.of)}: {names}.")
    if wrong.all():
        said = Phrase(t"{said} Use another scaling or another metric.")
    elif objects.of == "variables":
        said = Phrase(t"{said} Leave such variables out with `exclude=`.")
    else:
        said = Phrase(t'{said} To leave such rows out, use `missing="drop"`.')
    if objects.of == "variables":
        return InputError(said)
    error = UnplacedRowsError(said)
    error.rows = wrong
    return error


def without_unplaced(values: Floats, rows: Objects, wrong: Bools) -> tuple[Floats, Objects, Phrase]:
    """The values and the names of the other rows, and a note on those left out."""
    if wrong.all():
        raise NoRowsError(
            "No row is left that this scaling or metric can place, as each is all zeros or "
            "constant. Use another scaling or another metric."
        )
    kept = np.flatnonzero(~wrong) if rows.kept is None else rows.kept[~wrong]
    names = joined(rows.shown_names[wrong], _MOST_LISTED)
    note = Phrase(
        t"All zeros or constant, so the scaling or the metric cannot place them "
        t"({int(wrong.sum()):,}): {names}."
    )
    freq = None if rows.freq is None else rows.freq[~wrong]
    return values[~wrong], Objects(rows.names, kept, freq), note
