"""Checking the user's table once, so that all later code sees clean numbers."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from string.templatelib import Template
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Position
from julei.compute.threads import in_blocks
from julei.data.checks.filling import FROM_THE_DATA, filled, filling_note, fills_for
from julei.data.checks.gaps import NoRowsError, no_values, usable_rows
from julei.data.checks.missing_codes import may_hold_codes, refuse_codes, without_codes
from julei.data.checks.square import is_nearly_square, refuse_matrix
from julei.data.checks.totals import total_rows, without_rows
from julei.data.checks.unplaced import UnplacedRowsError, flat_rows, without_unplaced
from julei.data.columns.choice import choose, is_column_name, no_variables, notes_on
from julei.data.columns.encoding import Variables, encoded
from julei.data.columns.names import positions
from julei.data.columns.numbers import as_codes
from julei.data.frame import as_frame, is_float_array
from julei.data.objects import Objects, for_people, frequencies, joined
from julei.data.selection import Missing, MixedTypes, Selection
from julei.text.errors import InputError, check_choice, counted
from julei.text.wording import Phrase
lazy from julei.data.checks.sequence import in_order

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
    given: pd.DataFrame | _Array  # The `source`, or the array from which it is made
    used: list[int]  # Which of its columns the variables are
    remarks: tuple[Phrase, ...]  # On what was set aside or filled in
    has_gaps: bool
    checksums: list[int] | None = None  # Of the values, if they are the user's own array
    na: Any = None  # The codes for missing values that `na=` listed, which `given` still holds

    @property
    def source(self) -> pd.DataFrame:
        """Every row and column, as given."""
        return self.given if isinstance(self.given, pd.DataFrame) else self.given.whole()

    def without_source(self) -> Table:
        """The same table, keeping only the headings and types of its source."""
        return replace(self, given=self.source.iloc[:0].copy())

    def check_unchanged(self) -> None:
        if self.checksums is not None and self.checksums != _checksums(self.values):
            raise InputError(
                "The array has been changed since it was clustered, and was too large for the "
                "result to keep a copy. Cluster it again, or pass `data.copy()` next time."
            )

    def cell(self, row: Position, variable: Position) -> Phrase:
        return self.variables.cell(self.rows.name(row), variable)

    def refuse(self, wrong: Any, reason: Template) -> None:
        """Raise for the first cell that a mask marks, if there is one."""
        if wrong.any():
            row, variable = np.argwhere(wrong)[0]
            raise InputError(
                t"{reason}, but {self.cell(row, variable)} is {self.values[row, variable]:g}."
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
    missing = wanted.missing
    check_choice("missing", missing, get_args(Missing))
    source, given, names, variables, used, freq, totals, remarks, is_plain = (
        _whole_array(data)
        if not is_part and _is_used_whole(data, wanted)
        else _chosen_columns(data, wanted, mixed, is_part)
    )
    counts = None if freq is None else frequencies(freq, names)
    if missing == "zero" or missing in FROM_THE_DATA:
        weights = np.ones(len(given)) if counts is None else counts.copy()
        weights[totals] = 0
        if missing in FROM_THE_DATA:
            binary = _binary(source.iloc[:0, used], mixed) if mixed and source is not None else []
            fills = fills_for(given, weights, missing, variables, binary)
            variables = replace(variables, fills=fills)
        if (gaps := np.isnan(given)).any():
            source = as_frame(data) if source is None else source
            given, is_plain = filled(given, variables, missing), False
            if gap_count := int(gaps[weights > 0].sum()):
                remarks.append(filling_note(missing, gap_count))
    if not is_part and np.isnan(given[0]).any() and (empty := np.isnan(given).all(axis=0)).any():
        raise no_values(variables, empty.argmax())
    values, rows, has_gaps = usable_rows(
        given,
        Objects(names),
        variables,
        counts,
        missing,
        totals,
        offers_mean=not is_part and mixed is None,
    )
    unscalable = wanted.unscalable if missing == "drop" else None
    if unscalable and (wrong := flat_rows(values, unscalable)).any():
        values, rows, note = without_unplaced(values, rows, wrong)
        remarks.append(note)
    if wanted.is_sequence:
        assert source is not None
        others = sorted(set(range(source.shape[1])) - set(used))
        values, rows = in_order(values, rows, source.iloc[:, others], wanted.sort)
    is_lent = is_plain and (is_part or (borrow and data.nbytes > LARGE))
    # Kernels are compiled for writeable arrays that lie row by row.
    values = np.require(values, requirements=["C", "W"] if is_lent else ["C", "W", "O"])
    is_borrowed = is_lent and not is_part and np.may_share_memory(values, data)
    kept: pd.DataFrame | _Array
    if source is None or (is_plain and not is_part):
        left_out = given[:0].copy() if rows.kept is None else np.delete(given, rows.kept, 0)
        kept = _Array(values, rows, left_out)
    elif isinstance(data, np.ndarray) and not is_part:
        kept = source.copy()  # pandas copies on write, but an array could change later.
    else:
        kept = source
    checksums = _checksums(values) if is_borrowed else None
    return Table(
        values, rows, variables, kept, used, tuple(remarks), has_gaps, checksums, wanted.na
    )


def with_placeable_rows[R](place: Callable[[Table], R], table: Table, missing: Missing) -> R:
    """Call `place`. Under "drop", call it again without any rows that it cannot place."""
    while True:
        try:
            return place(table)
        except UnplacedRowsError as error:
            if missing != "drop":
                raise
            values, rows, note = without_unplaced(table.values, table.rows, error.rows)
            table = replace(table, values=values, rows=rows, remarks=(*table.remarks, note))


def _binary(columns: pd.DataFrame, mixed: MixedTypes) -> list[int]:
    """The variables that say only whether something is present."""
    usual = ["asymmetric" if dtype.kind == "b" else "" for dtype in columns.dtypes]
    kinds = map(mixed.stated.get, columns.columns, usual, strict=True)
    return [variable for variable, kind in enumerate(kinds) if kind == "asymmetric"]


class _Chosen(NamedTuple):
    """The variables of a table, before its rows are checked."""

    source: pd.DataFrame | None  # None for an array that needed no DataFrame
    values: Floats
    row_names: pd.Index
    variables: Variables
    used: list[int]
    freq: Any  # The frequencies themselves, even if they were given as a column's name
    totals: list[int]  # The rows that sum up the others
    remarks: list[Phrase]
    is_plain: bool  # Whether the values are the user's own array


def _is_used_whole(data: Any, wanted: Selection) -> bool:
    """Whether it is an array of floats that leaves nothing to choose, and cannot be a matrix."""
    choices = wanted.columns, wanted.exclude, wanted.freq, wanted.na
    if not is_float_array(data) or wanted.is_sequence or any(each is not None for each in choices):
        return False
    return data.ndim == 2 and data.size > 0 and not is_nearly_square(data.shape)


def _whole_array(data: Floats) -> _Chosen:
    """On a small array, making a DataFrame would take longer than all the checks."""
    n, width = data.shape
    variables = Variables(pd.RangeIndex(width), width=width)
    view = data.view()  # `as_table` copies only values that do not own their memory.
    return _Chosen(None, view, pd.RangeIndex(n), variables, list(range(width)), None, [], [], True)


def _chosen_columns(
    data: Any, wanted: Selection, mixed: MixedTypes | None, is_part: bool
) -> _Chosen:
    source, freq = as_frame(data), wanted.freq
    n, width = source.shape
    if not (n and width):
        problem = t"The table is empty: {counted(n, 'row')}, {counted(width, 'column')}."
        raise InputError(problem) if n else NoRowsError(problem)
    if wanted.columns is None and not is_part:
        refuse_matrix(source)
    frame = without_codes(source, wanted.na)
    dtypes = frame.dtypes.tolist()
    has_text_names = "O" in (frame.index.dtype.kind, dtypes[0].kind)
    totals = total_rows(frame, wanted) if has_text_names and not is_part else []
    choice = choose(without_rows(frame, totals), wanted, mixed)
    if is_column_name(freq):
        (place,) = positions("freq", [freq], source.columns)
        freq = as_codes(frame.iloc[:, place], frame.attrs)
    used = choice.used
    if not used:
        raise no_variables(source.columns, choice)
    is_whole = used == list(range(width))
    is_plain = is_float_array(data) and is_whole and frame is source
    levels, values = (
        ({}, data.reshape(n, width)) if is_plain else encoded(frame, dtypes, used, mixed)
    )
    variables = Variables(source.columns if is_whole else source.columns[used], levels, width=width)
    if not is_part and may_hold_codes(source, wanted.na):
        refuse_codes(np.delete(values, totals, 0) if totals else values, variables.names, n)
    remarks = notes_on(source, choice)
    if totals:
        remarks.append(
            Phrase("A row that is named as a total or a mean of the others is left out.")
        )
    return _Chosen(source, values, source.index, variables, used, freq, totals, remarks, is_plain)


def _checksums(values: Floats) -> list[int]:
    flat = values.reshape(-1)
    return in_blocks(
        lambda first, last: zlib.crc32(flat[first:last].data), len(flat), 1 << 20, None
    )
