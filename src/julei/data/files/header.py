"""Finding the top of the table in a grid: its titles, its header and units, its first row.

A column is numeric if, in the rows that hold any number, it holds more numbers than words. The
data begin with the first full row of numbers in those columns, and the header is the row of words
above it whose length fits best.
"""

import re
from collections.abc import Iterable
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from julei.data.files import words
from julei.data.files.cells import Kind, is_code, kind, number, tidy
from julei.data.files.grid import Grid, lines_note
from julei.text.errors import InputError, counted
from julei.text.wording import Phrase


class Top(NamedTuple):
    header: int | None  # Its row
    start: int  # The first row of data
    headings: list[str] | None  # By column of the grid; "" where there is none
    texts: list[int]  # The columns of text and of codes
    used: list[int]  # The columns that the first rows fill


class _Head:
    """The first rows of a grid, with counts of what each holds."""

    def __init__(self, grid: Grid, since: int, ragged: bool) -> None:
        self.rows, self.ragged = grid.head, ragged
        self.is_spaced = grid.sep == " " and not ragged
        self.kinds = np.zeros((len(self.rows), max(map(len, self.rows))), np.int8)
        for kinds, row in zip(self.kinds, self.rows, strict=True):
            kinds[: len(row)] = list(map(kind, row))
        is_number, is_text = self.kinds == Kind.NUMBER, self.kinds == Kind.TEXT
        self.filled = (self.kinds != Kind.EMPTY).sum(axis=1)
        self.spelt = (is_number | is_text).sum(axis=1)

        eligible = np.array([i >= since and not self.is_remark(i) for i in range(len(self.rows))])
        sample = eligible & is_number.any(axis=1)
        if 4 * sample.sum() < (eligible & (self.filled > 1)).sum() - 8 or not sample.any():
            sample = eligible & (self.filled > 0)  # A table of text
        self.sample: list[int] = np.flatnonzero(sample).tolist()
        numbers, texts = is_number[sample].sum(axis=0), is_text[sample].sum(axis=0)
        self.is_numeric = (numbers >= texts) & (numbers > 0)
        self.is_text = texts > numbers
        self.numbers = is_number[:, self.is_numeric].sum(axis=1)
        self.words = is_text[:, self.is_numeric].sum(axis=1)  # Where numbers belong
        self.is_data = eligible & (self.numbers > 0) & (self.numbers >= self.words)

        fills = (self.kinds[sample] != Kind.EMPTY).sum(axis=0)
        self.used = np.flatnonzero(2 * fills >= max(1, sample.sum())).tolist() or [0]
        self.corner = int((self.kinds[sample] != Kind.EMPTY).any(axis=0).argmax())
        self.width = int(np.median(self.filled[sample])) if sample.any() else 0
        if grid.sep != " " and sample.any():  # Only among spaces does an empty cell leave no trace.
            self.width = max(self.width, int((fills > 1).sum()))

    def texts(self, i: int) -> list[str]:
        cells = list(map(tidy, self.rows[i]))
        return cells + [""] * (self.kinds.shape[1] - len(cells))

    def is_remark(self, i: int) -> bool:
        line = " ".join(filter(None, map(tidy, self.rows[i][:4])))
        is_entry = self.filled[i] > 2 and self.filled[i] >= np.median(self.filled)
        first = tidy(self.rows[i][0]) if self.rows[i] else ""
        if first.startswith("# ") and self.kinds[i, 1:2].tolist() != [Kind.NUMBER]:
            return bool(self.spelt[i] > 0 and (i == 0 or not is_entry))
        return not is_entry and bool(words.REMARK.match(line) or first.endswith((":", "：")))

    def is_title(self, i: int) -> bool:
        """Whether a row that could be the header has the marks of a title."""
        is_apart = i + 1 < len(self.rows) and not any(map(str.strip, map(str, self.rows[i + 1])))
        first = self.texts(i)[self.corner]
        return is_apart or self.is_remark(i) or len(first.split()) > 2 or len(first) > 20

    def values(self, i: int) -> list[float]:
        """The numbers in a row, apart from its first cell if that is a word."""
        values = (number(cell, ".") for cell in self.rows[i])
        return [value for value in values if value is not None]


def find_top(grid: Grid, header: int | None, ragged: bool, notes: list[Phrase]) -> Top:
    """`header` is the header's line, 0 if it has none, or None to find it."""
    if not any(tidy(cell) for row in grid.head for cell in row):
        raise InputError(f"The {'file' if grid.sep else 'sheet'} is empty.")
    if header and header > len(grid.head):
        raise InputError(f"`header=` must be from 1 to {len(grid.head):,}, or none; got {header}.")
    head = _Head(grid, header or 0, ragged)
    row = _header_row(head, ragged) if header is None else header - 1 if header else None
    if row is None:
        start = top = _first_row(head, is_given=header == 0)
        headings = None
        if header is None and not ragged:
            notes.append(Phrase("Found no header (`header=` gives its line)."))
    else:
        headings, top, start = _headings(head, row)
        units = []
        while start < len(head.rows) and (not head.filled[start] or _is_units(head, start)):
            units += [start + 1] * bool(head.filled[start])
            start += 1
        notes += lines_note("Skipped the units under the header (line {lines}).", units)
    titles = [i + 1 for i in range(top) if head.filled[i]]
    notes += lines_note("Skipped the title (line {lines}; `header=` overrides).", titles)

    rows = [head.rows[i] for i in head.sample if i >= start]
    codes = {j for cells in rows for j, cell in enumerate(cells) if is_code(cell)}
    texts = sorted(codes.union(np.flatnonzero(head.is_text).tolist()))
    if row is not None and headings and grid.sep and not ragged:
        headings = _aligned(head, row, headings, start, grid.sep, notes)
    return Top(row, start, headings, texts, head.used)


def _header_row(head: _Head, ragged: bool) -> int | None:
    if not head.is_data.any():
        wide = np.flatnonzero(2 * head.spelt > head.width).tolist()
        return next((i for i in wide if not head.is_remark(i)), None)
    full = np.flatnonzero(head.is_data & (ragged | (2 * head.filled > head.width)))
    first = int(full[0] if len(full) else head.is_data.argmax())
    best = _best_fit(head, range(first), ragged)
    if best is None:  # Settings such as "Station,12" may stand apart above the header.
        for i in range(first + 1, min(20, len(head.rows) // 2 + 1)):
            if not head.filled[i - 1] and head.words[i] and _best_fit(head, [i], ragged):
                return i
    if (best is None or head.spelt[best] < head.spelt[first]) and _is_heading(head, first, best):
        return first
    return best


def _best_fit(head: _Head, rows: Iterable[int], ragged: bool) -> int | None:
    """Of the rows of words, the one most like a header in length. It may lack its first name."""

    def misfit(i: int) -> tuple[int, ...]:
        excess = int(head.spelt[i]) - head.width
        is_title = head.is_title(i)
        distance = -excess if ragged else excess if excess > 0 else max(0, -1 - excess)
        if head.is_spaced:  # A title's words are cells too, so the nearest row has the best claim.
            return distance, _is_units(head, i, False), -i
        is_known = bool(words.CORNER.fullmatch(head.texts(i)[head.corner]))
        is_known &= not _is_units(head, i, False)
        return distance, is_title, -excess, not is_known, -i if is_title or head.width == 1 else i

    def could_be(i: int) -> bool:
        if head.is_data[i] or not (head.kinds[i] == Kind.TEXT).any():
            return False
        if head.spelt[i] == 1:
            lacks_corner = head.words[i] or len(head.rows[i]) == 1
            is_prose = head.is_remark(i) or (head.width > 1 and head.is_title(i))
            return not (ragged or is_prose) and head.width <= 1 + lacks_corner
        return bool(ragged or 2 * head.spelt[i] >= head.width) and not head.is_remark(i)

    return min(filter(could_be, rows), key=misfit, default=None)


def _is_heading(head: _Head, i: int, rival: int | None) -> bool:
    """Whether a row of numbers names the columns, as years or wavelengths do."""
    values, below = head.values(i), [j for j in head.sample if j > i][:10]
    if not below:
        return False
    if _are_years(values) and not all(_are_years(sorted(set(head.values(j)))) for j in below):
        return len(values) > 1 or head.width == 2
    if rival is not None:
        return False
    corner, corners = head.kinds[i, head.corner], head.kinds[below, head.corner]
    if corner == Kind.EMPTY and len(values) > 1 and (corners != Kind.EMPTY).all():
        return True
    if corner == Kind.TEXT and (
        head.is_numeric[head.corner] or words.CORNER.fullmatch(head.texts(i)[head.corner])
    ):
        return True
    if head.words[i]:
        return all(isinstance(value, int) for value in values)
    is_short = len(head.rows[i]) + 1 == min(len(head.rows[j]) for j in below) > 2
    counts = values in (list(range(len(values))), list(range(1, len(values) + 1)))
    above_fractions = all(any(isinstance(v, float) for v in head.values(j)) for j in below)
    is_whole = all(isinstance(value, int) for value in values)
    return (is_short and corner == Kind.NUMBER and bool(head.is_text[head.corner])) or (
        counts and is_whole and len(values) > 1 and above_fractions and head.filled[i] >= head.width
    )


def _are_years(values: list[float]) -> bool:
    steps = {(later > earlier) - (later < earlier) for earlier, later in pairwise(values)}
    are_years = all(isinstance(value, int) and 1800 <= value <= 2100 for value in values)
    return bool(values) and are_years and steps in ({1}, {-1}, set())


def _first_row(head: _Head, is_given: bool) -> int:
    """Where a table without a header begins: below the remarks and the lone words."""
    for i, kinds in enumerate(head.kinds):
        is_entry = head.is_data[i] or Kind.MISSING in kinds or head.filled[i] >= head.width
        if head.ragged and head.filled[i : i + 2].tolist() == [1, 2] and kinds[0] == Kind.TEXT:
            # A bare label opens a triangle that has no diagonal.
            ends = {end for j in head.sample if j > i for end in head.values(j)[-1:]}
            is_entry = head.is_text[0] and ends not in ({0}, {1})
        if head.filled[i] and not head.is_remark(i) and (is_entry or (is_given and head.words[i])):
            return i
    return len(head.rows)


def _headings(head: _Head, row: int) -> tuple[list[str], int, int]:
    """The names, and the rows that they take: two, where merged cells head groups of columns."""
    names = head.texts(row)
    wanted = [names[j] for j in head.used[1:]]
    is_complete = "" not in wanted[:-1] and len(set(wanted)) == len(wanted)
    for upper, lower in [] if is_complete else [(row, row + 1), (row - 1, row)]:
        other = upper + lower - row
        if (
            not 0 <= other < len(head.rows)
            or head.spelt[other] < 2
            or _is_units(head, other, False)
        ):
            continue
        if other < row or (head.words[other] and not head.numbers[other]):
            groups: Iterable[str] = accumulate(head.texts(upper), lambda last, name: name or last)
            pairs = zip(groups, head.texts(upper), head.texts(lower), strict=True)
            names = [f"{group} {own}".strip() if own else name for group, name, own in pairs]
            return names, upper, lower + 1
    below = row + 1
    if not names[head.corner] and below < len(head.rows) and head.filled[below] == 1:
        corner = head.texts(below)[head.corner]
        if words.CORNER.fullmatch(corner):  # As pandas prints the name of an index
            names[head.corner] = corner
            return names, row, below + 1
    return names, row, below


def _is_units(head: _Head, i: int, or_other_words: bool = True) -> bool:
    """Whether a row under the header says more about the columns, and is not a row of data."""
    cells = head.texts(i)
    remarks = [cell for cell in cells[head.corner + 1 :] or cells if kind(cell) > Kind.MISSING]
    if len(remarks) > 1 and [re.sub("[(（](.*)[)）]", r"\1.", cell) for cell in remarks] in (
        [f"{j + first}." for j in range(len(remarks))] for first in (1, 2)
    ):
        return True  # The columns are numbered (1), (2), (3).
    if head.is_spaced and all(words.UNIT.fullmatch(cell) for cell in cells if cell):
        return True  # Its blanks leave no trace, so its cells may stand in any column.
    if set(cells) - {""} == {"-"} and not cells[head.corner]:
        return True  # Nothing has a unit.
    if head.words[i] <= head.numbers[i]:
        return False
    if 2 * sum(bool(words.UNIT.fullmatch(cell)) for cell in remarks) >= max(1, len(remarks)):
        return True
    is_unlabelled = head.kinds[i, head.corner] < Kind.NUMBER or words.UNIT.fullmatch(cells[0])
    return or_other_words and not head.numbers[i] and bool(is_unlabelled or head.words[i] > 2)


def _aligned(
    head: _Head, row: int, names: list[str], start: int, sep: str, notes: list[Phrase]
) -> list[str]:
    """The names over their own columns, in a text file whose header may be a field short."""
    rows = [i for i in head.sample if i >= start]
    if not rows:
        return names
    count = len(head.rows[row])
    reaches = {i: int(np.flatnonzero(head.kinds[i])[-1]) + 1 for i in rows}
    usual = int(np.median(list(reaches.values())))
    lines = [",".join(map(str, head.rows[i])) for i in rows]
    if count == 1 and sep == "," and all(re.search(r"\d,\d+$", line) for line in lines):
        raise InputError(
            f"Line {rows[0] + 1} may hold two fields, or a number with a decimal comma. For the "
            'first, give the header a name for each column. For the second, give `sep="space"`.'
        )
    if usual == count + 1 == max(reaches.values()) and names[0]:
        notes.append(Phrase("The header is one name short, so the first column has none."))
        return ["", *names]
    if usual > count + 1 or (sep == " " and usual != count):
        raise InputError(
            f"The header in line {row + 1} has {counted(count, 'name')}, but the rows have "
            f"{counted(usual, 'field')}. Put quotes around cells that hold the separator, or give "
            "the right `header=` or `sep=`."
        )
    return names
