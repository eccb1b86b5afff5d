"""Checking the user's table once, so that all later code sees clean numbers."""

import zlib
from dataclasses import dataclass, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Position
from julei.compute.threads import in_blocks
from julei.data.checks.gaps import NoRowsError, no_values, usable_rows, with_zeros
from julei.data.checks.missing_codes import may_hold_codes, refuse_codes, without_codes
from julei.data.checks.sequence import in_order
from julei.data.checks.square import refuse_matrix
from julei.data.columns.choice import choose, no_variables, notes_on
from julei.data.columns.encoding import Variables, encoded
from julei.data.columns.names import positions
from julei.data.columns.numbers import as_codes
from julei.data.columns.roles import Use
from julei.data.frame import as_frame, is_float_array
from julei.data.objects import Objects, for_people, frequencies, joined
from julei.data.selection import Missing, MixedTypes, Selection
from julei.text.errors import InputError, check_choice, counted
from julei.text.wording import Phrase

LARGE = 16e6  # Bytes, beyond which an array may be borrowed


@dataclass(frozen=True, eq=False)
class _Array:
    """An array of floats as it was given, without a second copy of the rows that take part."""

    values: Floats
    rows: Objects
    left_out: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows.names), self.values.shape[1]

    @property
    def columns(self) -> pd.Index:
        return pd.RangeIndex(self.values.shape[1])

    def whole(self) -> pd.DataFrame:
        every = self.rows.spread_values(self.values)
        if self.rows.kept is not None:
            every[np.delete(np.arange(len(every)), self.rows.kept)] = self.left_out
        return pd.DataFrame(every, copy=False)


@dataclass(frozen=True, eq=False)
class Table:
    values: Floats  # (rows that take part, variables); NaN only under missing="pairwise"
    rows: Objects
    variables: Variables
    given: pd.DataFrame | _Array  # The `source`, or what makes it
    used: list[int]  # Which of its columns the variables are
    remarks: tuple[Phrase, ...]  # On what was set aside or filled in
    has_gaps: bool
    checksums: list[int] | None = None  # Of the values, if they are the user's own array

    @property
    def source(self) -> pd.DataFrame:
        """Every row and column, as given."""
        return self.given if isinstance(self.given, pd.DataFrame) else self.given.whole()

    def without_source(self) -> Table:
        """One that keeps only the headings and types of what was given."""
        return replace(self, given=self.source.iloc[:0].copy())

    def check_unchanged(self) -> None:
        if self.checksums is not None and self.checksums != _checksums(self.values):
            raise InputError(
                "The array has been changed since it was clustered, and was too large for the "
                "result to keep a copy. Cluster it again, or pass `data.copy()` next time."
            )

    def cell(self, row: Position, variable: Position) -> str:
        return f"{self.rows.name(row)}, {self.variables.name(variable)}"

    def refuse(self, wrong: Any, reason: str) -> None:
        """Raise for the first cell that a mask marks, if there is one."""
        if wrong.any():
            row, variable = np.argwhere(wrong)[0]
            raise InputError(
                f"{reason}, but {self.cell(row, variable)} is {self.values[row, variable]:g}."
            )

    def notes(self) -> list[Phrase]:
        names = joined(for_people(self.given.columns)[self.used[:12]], 12, len(self.used))
        notes = [Phrase("Variables ({count:,}): {names}.", count=len(self.used), names=names)]
        notes += self.remarks
        if self.has_gaps:
            notes.append(Phrase("Missing values are passed over, pair by pair."))
        return notes + self.rows.notes()


def as_table(
    data: Any,
    wanted: Selection = Selection(),  # noqa: B008
    mixed: MixedTypes | None = None,
    borrow: bool = False,
    is_part: bool = False,
) -> Table:
    """Choose and check the variables.

    With `mixed`, categories are variables too. With `borrow`, a large array of floats is not
    copied, so whatever reads its rows later must call `check_unchanged`. With `is_part`, the data
    is one block of a Dask table, and is not copied either.
    """
    freq, missing = wanted.freq, wanted.missing
    check_choice("missing", missing, get_args(Missing))
    source = as_frame(data)
    n, width = source.shape
    if not (n and width):
        raise (InputError if n else NoRowsError)(
            f"The table is empty: {counted(n, 'row')}, {counted(width, 'column')}."
        )
    if wanted.columns is None and not is_part:
        refuse_matrix(source)
    frame = without_codes(source, wanted.na)
    use: Use = "mixed" if mixed else "sequence" if wanted.is_sequence else "numbers"
    counting = [freq] if freq is not None and np.ndim(freq) == 0 else []
    choice = choose(frame, wanted, use, [*(mixed.stated if mixed else ()), *counting])
    for place in positions("freq", counting, source.columns):
        freq = as_codes(frame.iloc[:, place], frame.attrs)
        if wanted.columns is None and place in choice.used:
            choice.used.remove(place)
    used = choice.used
    if not used:
        raise no_variables(source.columns, choice)

    is_whole = used == list(range(width))
    is_plain = is_float_array(data) and is_whole and frame is source
    levels, given = ({}, data.reshape(n, width)) if is_plain else encoded(frame, used, mixed)
    variables = Variables(source.columns if is_whole else source.columns[used], levels)
    if not is_part and may_hold_codes(source, wanted.na):
        refuse_codes(given, variables.names, n)
    remarks = notes_on(source, choice)
    if missing == "zero" and (gap_count := int(np.isnan(given).sum())):
        given, is_plain = with_zeros(given, variables), False
        remarks.append(Phrase("Missing values ({count:,}) are taken as 0.", count=gap_count))
    if not is_part and np.isnan(given[0]).any() and (empty := np.isnan(given).all(axis=0)).any():
        raise no_values(variables, empty.argmax())
    counts = None if freq is None else frequencies(freq, source.index)
    values, rows, has_gaps = usable_rows(given, Objects(source.index), variables, counts, missing)
    if wanted.is_sequence:
        others = sorted(set(range(width)) - set(used))
        values, rows = in_order(values, rows, source.iloc[:, others], wanted.sort)
    is_lent = is_plain and (is_part or (borrow and data.nbytes > LARGE))
    # Kernels are compiled for writeable arrays that lie row by row.
    values = np.require(values, requirements=["C", "W"] if is_lent else ["C", "W", "O"])
    is_borrowed = is_lent and not is_part and np.may_share_memory(values, data)
    kept: pd.DataFrame | _Array = source
    if is_plain and not is_part:
        left_out = np.empty((0, width)) if rows.kept is None else np.delete(given, rows.kept, 0)
        kept = _Array(values, rows, left_out)
    elif isinstance(data, np.ndarray) and not is_part:
        kept = source.copy()  # pandas copies on write, but an array could change later.
    checksums = _checksums(values) if is_borrowed else None
    return Table(values, rows, variables, kept, used, tuple(remarks), has_gaps, checksums)


def _checksums(values: Floats) -> list[int]:
    flat = values.reshape(-1)
    return in_blocks(lambda first, last: zlib.crc32(flat[first:last].data), len(flat), 1 << 20, None)
