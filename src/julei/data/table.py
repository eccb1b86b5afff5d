"""Checking the user's table once, so that all later code sees clean numbers."""

import zlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Floats, Ints, Position
from julei.compute.threads import in_blocks
from julei.data.choice import choose, no_variables, not_numbers, notes_on
from julei.data.columns import (
    as_codes,
    as_frame,
    exact_floats,
    holds_numbers,
    is_from_file,
    numeric,
    positions,
)
from julei.data.foreign import in_pandas
from julei.data.missing_codes import may_hold_codes, refuse_codes, without_codes
from julei.data.objects import Objects, for_people, frequencies, is_unnamed, joined
from julei.data.roles import Use
from julei.data.selection import Missing, MixedTypes, Selection
from julei.data.sequence import in_order
from julei.data.square import refuse_matrix
from julei.text.errors import InputError, check_choice, counted, listed, shown
from julei.text.tables import texts
from julei.text.wording import Phrase

LARGE = 16e6  # Bytes, beyond which an array may be borrowed


class NoRowsError(InputError):
    """No row takes part: an error in a whole table, but not in one block of it."""

    REASON = "No row is left: each has a missing value or a frequency of 0."


@dataclass(frozen=True, eq=False)
class Variables:
    """What is needed to read new rows as the first were read."""

    names: pd.Index
    levels: dict[int, pd.Index] = field(default_factory=dict)  # Of the columns held as codes

    def __len__(self) -> int:
        return len(self.names)

    def name(self, position: Position) -> str:
        return f"column {shown(self.names[position])}"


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
    is_plain = _is_plain(data) and is_whole and frame is source
    levels, given = ({}, data.reshape(n, width)) if is_plain else _encoded(frame, used, mixed)
    variables = Variables(source.columns if is_whole else source.columns[used], levels)
    if wanted.na is None and not is_part and may_hold_codes(source):
        refuse_codes(given, variables.names, n)
    remarks = notes_on(source, choice)
    if missing == "zero" and (gap_count := int(np.isnan(given).sum())):
        given, is_plain = _with_zeros(given, variables), False
        remarks.append(Phrase("Missing values ({count:,}) are taken as 0.", count=gap_count))
    if not is_part and np.isnan(given[0]).any() and (empty := np.isnan(given).all(axis=0)).any():
        raise no_values(variables, empty.argmax())
    counts = None if freq is None else frequencies(freq, source.index)
    values, rows, has_gaps = _usable_rows(given, Objects(source.index), variables, counts, missing)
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


def _is_plain(data: Any) -> bool:
    """Whether it is an array of floats, which needs no converting."""
    return type(data) is np.ndarray and data.dtype == float


def no_values(variables: Variables, position: Position) -> InputError:
    name = variables.name(position)
    return NoRowsError(f"There are no values in {name}. Leave it out with `exclude=`.")


def _checksums(values: Floats) -> list[int]:
    flat = values.reshape(-1)
    return in_blocks(lambda first, last: zlib.crc32(flat[first:last].data), len(flat), 1 << 20, "")


def _encoded(
    source: pd.DataFrame, used: list[int], mixed: MixedTypes | None
) -> tuple[dict[int, pd.Index], Floats]:
    """The levels of the variables that are held as codes, and all the variables as floats."""
    frame, dtypes = source, source.dtypes.tolist()
    levels, unusable = {}, []
    for variable, place in enumerate(used):
        if dtypes[place].kind in "biuf":
            continue
        column = source.iloc[:, place]
        problem = source.attrs.get("unread_columns", {}).get(column.name)
        if problem and not (mixed and mixed.is_nominal(column.name)):
            raise InputError(problem)
        if not mixed or mixed.stated.get(column.name, "nominal") != "nominal":
            column = as_codes(column, source.attrs)
        if column.dtype.kind in "mM" and mixed:
            numbers = (column - column.min()).dt.total_seconds()
            levels[variable] = pd.Index([column.min()])
        elif (numbers := _unless_category(column, mixed)) is None:
            if not mixed:
                unusable.append(place)
                continue
            if not isinstance(column.iloc[0], Hashable):
                raise InputError(f"Column {shown(column.name)} holds neither numbers nor text.")
            coded = pd.Categorical(column)
            levels[variable] = coded.categories
            numbers = pd.Series(coded.codes, source.index).where(coded.codes >= 0)
        frame = source.copy(deep=False) if frame is source else frame
        frame.isetitem(place, numbers.array)
    if unusable:
        raise not_numbers(source.columns[unusable])
    is_whole = used == list(range(frame.shape[1]))
    return levels, exact_floats(frame if is_whole else frame.iloc[:, used])


def _unless_category(column: pd.Series, mixed: MixedTypes | None) -> pd.Series | None:
    """As `numeric`; but where categories are welcome, text is one even if it is all digits."""
    if mixed and mixed.is_nominal(column.name):
        return None
    numbers = numeric(column)
    return None if mixed and pd.api.types.infer_dtype(column) == "string" else numbers


def _with_zeros(values: Floats, variables: Variables) -> Floats:
    gaps = np.isnan(values)
    for variable in variables.levels:
        if gaps[:, variable].any():
            raise InputError(
                f"The {variables.name(variable)} holds categories or dates, so its gaps cannot be "
                '0. Use `missing="pairwise"` or `missing="drop"`.'
            )
    return np.where(gaps, 0.0, values)


def _usable_rows(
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


def _places_in(known: pd.Index, values: pd.Index) -> Ints:
    """Matched as they are or as they are written, since a file may hold "2" as 2. Else -1."""
    codes, distinct = pd.factorize(values.to_flat_index())
    places = {text: place for place, text in enumerate(texts(known))}
    places |= {value: place for place, value in enumerate(known)}
    pairs = zip(distinct, texts(distinct), strict=True)
    return np.array([*(places.get(value, places.get(text, -1)) for value, text in pairs), -1])[
        codes
    ]


def new_rows(data: Any, variables: Variables, missing: Missing) -> Table:
    """Rows to classify. Their columns are matched by name, or in order if either side has none."""
    data = in_pandas(data)
    source = as_frame(data)
    if _is_plain(data) and source.shape[1] == len(variables) and not variables.levels:
        return _new_table(
            data.reshape(source.shape), source, range(len(variables)), variables, missing
        )
    if np.ndim(data) == 1 and len(variables) > 1:
        source = source.T.infer_objects()
    if is_unnamed(source.columns) or is_unnamed(variables.names) or not variables.names.is_unique:
        if source.shape[1] == len(variables):
            used = list(range(len(variables)))
        elif is_unnamed(source.columns) and variables.names.isin(source.columns).all():
            used = variables.names.tolist()
        else:
            raise InputError(
                f"The new rows have {counted(source.shape[1], 'column')}, but the clusters were "
                f"found on {len(variables):,}: {listed(variables.names)}."
            )
    else:
        own = _places_in(variables.names, source.columns)
        renamed = [
            variables.names[j] if j >= 0 else name
            for name, j in zip(source.columns, own, strict=True)
        ]
        source = source.set_axis(pd.Index(renamed, dtype=object, tupleize_cols=False), axis=1)
        if len(lacking := variables.names.delete(own[own >= 0])):
            raise InputError(f"The new rows lack these columns: {listed(lacking)}.")
        used = positions("The model", variables.names, source.columns)
    frame = source.iloc[:, used].set_axis(pd.RangeIndex(len(used)), axis=1)
    for place, name in enumerate(source.columns[used]):
        column, levels = frame[place].rename(name), variables.levels.get(place)
        if levels is None or levels.dtype.kind in "iuf":
            column = frame[place] = as_codes(column, source.attrs)
        if levels is None:
            continue
        if levels.dtype.kind in "mM":
            frame[place] = (column.astype(levels.dtype) - levels[0]).dt.total_seconds()
        else:  # A category not seen before gets -1, which matches none.
            frame[place] = np.where(column.isna(), np.nan, _places_in(levels, pd.Index(column)))
    frame.columns = variables.names
    if unusable := [name for name, column in frame.items() if not holds_numbers(column)]:
        raise InputError(f"These columns of the new rows do not hold numbers: {listed(unusable)}.")
    _, values = _encoded(frame, list(range(len(used))), None)
    if is_from_file(source) and may_hold_codes(source):
        refuse_codes(values, variables.names, len(values))
    return _new_table(values, source, used, variables, missing)


def _new_table(
    values: Floats,
    source: pd.DataFrame,
    used: Iterable[int],
    variables: Variables,
    missing: Missing,
) -> Table:
    values = _with_zeros(values, variables) if missing == "zero" else values
    values = np.require(values, requirements=["C", "W"])
    values, rows, has_gaps = _usable_rows(values, Objects(source.index), variables, None, missing)
    return Table(values, rows, variables, source, list(used), (), has_gaps)
