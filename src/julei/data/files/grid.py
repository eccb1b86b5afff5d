"""The cells of a text file or a sheet, before a table is found among them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

import pandas as pd

from julei.data.files.cells import Cell
from julei.text.errors import InputError
from julei.text.wording import Phrase

MOST_COLUMNS = 50_000
HOW_TO_KEEP = Phrase("If a skipped line is data, give its number as `keep_lines=`.")


class Grid(NamedTuple):
    # The first rows, each as long as it was written.
    head: list[list[Cell]]
    # below(start, verbatim, decimal) gives every row from `start` on, indexed by line from 1. It
    # may already have read the plain numbers and missing values outside the `verbatim` columns.
    below: Callable[[int, Collection[int], str], pd.DataFrame]
    sep: str | None = None  # None for a sheet
    ends_abruptly: bool = False  # The last line is short of fields, and has no line end.
    lengths: Callable[[], list[int]] = list  # The number of fields in every line; slow
    may_hold_codes: Callable[[], bool] = lambda: True  # Whether some cell may begin like 007
    blanked: Collection[int] = ()  # Lines that were emptied, because they are hidden or skipped


class Choices(NamedTuple):
    """What the user has said about the table in a grid."""

    header: int | None  # Its line, 0 if there is none, or None if it is to be found
    kept: list[range]  # The lines of `keep_lines=`
    decimal: str | None
    id: str | int | None
    missing: frozenset[str]  # The words that mean missing, beyond the usual ones
    ragged: bool  # True for a matrix: rows may differ in length, and headings stay as written.


def head_length(width: int) -> int:
    """How many of the first rows are examined cell by cell. A file that is too wide is refused."""
    if width > MOST_COLUMNS:
        raise InputError(
            t"The file has {width:,} columns, and at most {MOST_COLUMNS:,} can be read. "
            t"If its rows are the variables, transpose it."
        )
    return min(200, max(12, 20_000 // max(width, 1)))


def is_among(line: int, spans: Sequence[range]) -> bool:
    return any(line in span for span in spans)


def lines_to_skip(spans: Sequence[range], count: int) -> set[int]:
    """The line numbers in `spans`, for a file that has `count` lines."""
    for span in spans:
        if span.start > count:
            raise InputError(t"`skip_lines=` names line {span.start:,}, but the last is {count:,}.")
    return {line for span in spans for line in span[: count + 1 - span.start]}


def runs_of(lines: Iterable[int]) -> list[str]:
    """Ascending line numbers as ranges, such as 1-3 and 7."""
    runs: list[list[int]] = []
    for line in lines:
        if runs and line == runs[-1][1] + 1:
            runs[-1][1] = line
        else:
            runs.append([line, line])
    return [str(first) if first == last else f"{first}-{last}" for first, last in runs]


def shortened(names: list[str], most: int = 8) -> list[str]:
    return names if len(names) <= most else [*names[:most], "…"]


def line_names(lines: Iterable[int], are_hidden: bool = False) -> list[str]:
    """What a result's summary calls the lines that were set aside."""
    template = "line {lines} (hidden)" if are_hidden else "line {lines}"
    return [str(Phrase(template, lines=run)) for run in shortened(runs_of(lines))]


def lines_note(template: str, lines: Sequence[int]) -> list[Phrase]:
    """A note, if there are any such lines, that lists them in runs such as 1-3, 7."""
    runs = shortened(runs_of(lines))
    return [Phrase(template, lines=", ".join(runs))] if runs else []
