"""Checking a Dask table one Dask block at a time, and sampling its rows."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, NamedTuple, get_args

import numpy as np
import pandas as pd

from julei.compute import progress
from julei.compute.arrays import Bools, Floats, Ints, scattered
from julei.compute.on_dask import Blocks, by_rows, is_frame, per_row
from julei.data.checks.filling import FROM_THE_DATA
from julei.data.checks.gaps import NO_ROW_LEFT, NoRowsError, no_values
from julei.data.checks.missing_codes import extremes, may_hold_codes, refuse_codes, without_codes
from julei.data.columns.choice import choose, no_variables, notes_on
from julei.data.objects import Objects
from julei.data.selection import Missing, Selection
from julei.data.table import Table, as_table
from julei.text.errors import InputError, check_choice
from julei.text.wording import Phrase

_PROBED = 64  # Rows of each block, which show the variables' magnitudes


@dataclass(frozen=True, eq=False)
class Reading:
    """The keywords by which every block becomes a `Table`."""

    wanted: Selection

    def table(self, block: Any) -> Table | None:
        """The checked block, or None if none of its rows takes part."""
        try:
            return as_table(block, self.wanted, is_part=True)
        except NoRowsError:
            return None


class Part:
    """A Dask block as a worker holds it. A task may leave results in `cache` for later tasks."""

    def __init__(self, table: Table) -> None:
        self.table = table.without_source()
        self.cache: dict[str, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {"table": self.table, "cache": {}}

    def __sizeof__(self) -> int:
        """The size with a full cache, by which a worker decides what to spill to disk."""
        return 2 * self.table.values.nbytes + 32 * len(self.table.values)


class Excerpt(NamedTuple):
    """Some of the rows of a block that take part."""

    places: Ints  # Among all the rows of the block
    names: pd.Index
    values: Floats
    weights: Floats

    @classmethod
    def of(cls, table: Table, rows: Ints) -> Excerpt:
        objects = table.rows
        places = rows if objects.kept is None else objects.kept[rows]
        weights = np.ones(len(rows)) if objects.freq is None else objects.freq[rows]
        return cls(places, objects.names[places], table.values[rows], weights)

    def only(self, wanted: Bools) -> Excerpt:
        return Excerpt._make(each[wanted] for each in self)


class _Survey(NamedTuple):
    """What a first look at one block finds."""

    given: int  # Rows in all
    taken: int = 0  # Rows that take part
    total: float = 0.0  # Of the frequencies
    has_gaps: bool = False
    is_numbered: bool = True  # Its rows have no names.
    probe: Excerpt | None = None
    columns: Table | None = None  # Without rows
    is_empty: Any = None  # Per variable
    extremes: Any = None  # Four rows, which show any code for a missing value


@dataclass(frozen=True, eq=False)
class Sampled(Objects):
    """A sample of the rows. Its total and its notes describe the whole table."""

    whole: _Survey = field(kw_only=True)

    @property
    def represented(self) -> int:
        return self.whole.taken

    @property
    def total(self) -> float:
        return self.whole.total

    def notes(self) -> list[Phrase]:
        left = self.whole.given - self.whole.taken
        notes = super().notes()
        if left:
            notes.append(Phrase("Rows left out: {count:,}.", count=left))
        return notes


@dataclass(frozen=True, eq=False)
class BlockTable:
    data: Any
    reading: Reading
    parts: Blocks[Part]  # The blocks in which some row takes part
    surveys: list[_Survey]  # One for each of the parts
    starts: Ints  # The place of each one's first row among all rows
    given: int
    remarks: tuple[Phrase, ...]

    @property
    def counts(self) -> Ints:
        """The rows that take part, in each of the parts."""
        return np.array([survey.taken for survey in self.surveys])

    @cached_property
    def probe(self) -> Table:
        return self.joined([survey.probe for survey in self.surveys if survey.probe])

    def shares(self, size: int) -> list[int]:
        """How many of about `size` rows each part should give."""
        return np.minimum(-(-self.counts * size // self.counts.sum()), self.counts).tolist()

    def sample(self, size: int) -> Table:
        return self.joined(self.parts.gather(_some, self.shares(size)))

    def joined(self, excerpts: list[Excerpt]) -> Table:
        """An excerpt of each part, as one table. Rows without names are numbered from 1."""
        model = self.surveys[0].columns
        assert model is not None
        places, names, values, weights = zip(*excerpts, strict=True)
        if all(survey.is_numbered for survey in self.surveys):
            index = pd.Index(
                np.concatenate(list(map(np.add, places, self.starts + 1, strict=True)))
            )
        else:
            index = names[0].append(list(names[1:]))
        freq = None if self.reading.wanted.freq is None else np.concatenate(weights)
        whole = _Survey(self.given, int(self.counts.sum()), sum(s.total for s in self.surveys))
        rows = np.vstack(values)
        source = pd.DataFrame(rows, index, model.variables.names)
        return Table(
            rows, Sampled(index, None, freq, whole=whole), model.variables,
            source, list(range(source.shape[1])), self.remarks,
            any(survey.has_gaps for survey in self.surveys),
        )  # fmt: skip


def block_table(data: Any, wanted: Selection, keep: bool = True) -> BlockTable:
    """Choose the variables, and check every block. With `keep`, each is read only once."""
    freq, missing = wanted.freq, wanted.missing
    check_choice("missing", missing, get_args(Missing))
    if missing in FROM_THE_DATA:
        raise InputError(
            t'With Dask data, `missing="{missing}"` is not available. Fill the gaps in first, or '
            t'use `missing="drop"`.'
        )
    if np.ndim(freq):
        raise InputError("With Dask data, `freq=` takes the name of one of its columns.")
    data = by_rows(data)
    names, remarks = _variables(data, wanted)
    progress.report(t"Reading the blocks")
    reading = Reading(
        Selection(
            columns=names, freq=freq, missing=missing, na=wanted.na, unscalable=wanted.unscalable
        )
    )
    blocks = Blocks.of(data).mapped(partial(_part, reading))
    if keep:
        blocks = blocks.kept(partial(_size, data, blocks))
    surveys = blocks.gather(_survey)
    given, is_used = [each.given for each in surveys], [each.taken > 0 for each in surveys]
    if not any(is_used):
        raise NoRowsError(NO_ROW_LEFT if any(given) else "The table has no rows.")
    starts = (np.cumsum(given) - given)[is_used]
    parts: Blocks[Any] = blocks.only(is_used)
    used = [each for each in surveys if each.taken]
    for variable in np.flatnonzero(np.all([each.is_empty for each in used], axis=0)):
        assert used[0].columns is not None
        raise no_values(used[0].columns.variables, variable)
    if is_frame(data) and may_hold_codes(data._meta, wanted.na):
        assert used[0].columns is not None
        rows = np.vstack([each.extremes for each in used])
        refuse_codes(rows, used[0].columns.variables.names, sum(given))
    if missing == "zero":
        remarks.append(Phrase("Missing values are taken as 0."))
    return BlockTable(data, reading, parts, used, starts, sum(given), tuple(remarks))


def _variables(data: Any, wanted: Selection) -> tuple[list[Any], list[Phrase]]:
    """The variables, by the roles that the first rows show, and notes on what is set aside."""
    if not is_frame(data):
        head = pd.DataFrame(np.zeros((1, data.shape[1])))
    else:
        head = data._meta if wanted.columns is not None else _first_values(data)
    choice = choose(without_codes(head, wanted.na), wanted)
    names = head.columns[choice.used].tolist()
    if not names:
        raise no_variables(head.columns, choice)
    return names, notes_on(head, choice)


def _first_values(frame: Any) -> pd.DataFrame:
    """The first rows. A column of text that is empty there shows its first value instead."""
    head = first_rows(frame)
    if head.empty:
        raise NoRowsError("The table has no rows.")
    for name, dtype in frame.dtypes.items():
        if dtype.kind not in "biuf" and not head[name].count():
            head[name] = next(iter(first_rows(frame[[name]].dropna())[name]), "")
    return head


def first_rows(frame: Any) -> pd.DataFrame:
    """Up to 1,000 rows, from the first block of a Dask DataFrame that has any."""
    heads = frame.map_partitions(pd.DataFrame.head, 1000, meta=frame._meta).partitions
    found = (heads[block].compute() for block in range(frame.npartitions))
    return next((head for head in found if len(head)), frame._meta)


def _size(data: Any, blocks: Blocks[Any]) -> float:
    """About how many bytes the parts will take."""
    rows = np.nan if is_frame(data) else data.shape[0]
    if np.isnan(rows):
        first = blocks.only(number == 1 for number in blocks.numbers)
        rows = first.gather(_survey)[0].given * len(blocks)
    return rows * (32 * data.shape[1] + 32)


def _part(reading: Reading, block: Any) -> Part | int:
    """The checked block; or only its length, if none of its rows takes part."""
    table = reading.table(block)
    return len(block) if table is None else Part(table)


def _survey(part: Part | int) -> _Survey:
    if not isinstance(part, Part):
        return _Survey(part)
    table, rows = part.table, part.table.rows
    columns = replace(table, values=table.values[:0].copy(), rows=Objects(pd.Index([])))
    is_empty = np.isnan(table.values if table.has_gaps else table.values[:1]).all(axis=0)
    is_numbered = isinstance(rows.names, pd.RangeIndex) and rows.names.name is None
    return _Survey(
        len(rows.names), len(rows), rows.total, table.has_gaps, is_numbered,
        _some(part, min(_PROBED, len(rows))), columns, is_empty, extremes(table.values),
    )  # fmt: skip


def _some(part: Part, count: int) -> Excerpt:
    return Excerpt.of(part.table, scattered(len(part.table.values), count))


def lazily(
    data: Any, task: Callable[[Any], Any], names: str | list[str], left_out: float = np.nan
) -> Any:
    """A lazy result per row. Where `task(block)` finds no rows to use, they are all `left_out`."""
    return per_row(data, partial(or_left_out, task, names, left_out), type(left_out), names)


def or_left_out(
    task: Callable[[Any], Any], names: str | list[str], left_out: float, block: Any
) -> Any:
    try:
        return task(block)
    except NoRowsError:
        return np.full(len(block) if isinstance(names, str) else (len(block), len(names)), left_out)
