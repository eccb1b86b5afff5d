"""Finding the top of the table in a grid: its titles, its header and units, its first row.

The data begin with the first full row of numbers in the numeric columns, and the header is the row
of words above it whose length fits best.
"""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from julei.data.files import words
from julei.data.files.cells import Cell, Kind, kind, tidy
from julei.data.files.grid import HOW_TO_KEEP, Choices, Grid, is_among, lines_note
from julei.data.files.layout.head import Head
from julei.data.files.layout.numeric_header import names_columns
from julei.data.files.layout.subheadings import is_units, repeats_header
from julei.text.errors import InputError, counted
from julei.text.wording import Phrase


class Top(NamedTuple):
    header: int | None  # The header's row, from 0
    start: int  # The first row of data
    headings: list[str] | None  # By column of the grid; "" where there is none
    texts: list[int]  # The columns of text
    used: list[int]  # The columns that the first rows fill
    sample: list[list[Cell]]  # The first rows of data
    passed: list[int]  # The lines above the header that hold numbers, and are not comments


def uncommented(grid: Grid) -> Grid:
    """Remove the # that NumPy writes before a header, if the next row has a number per name."""
    for i, (row, below) in enumerate(pairwise(grid.head)):
        if not row or not str(row[0]).startswith("#"):
            break
        first = str(row[0])
        names = (
            row[1:] if first == "#" and grid.sep == " " else [first.removeprefix("# "), *row[1:]]
        )
        fits = len(names) == len(below) > 1 and {kind(cell) for cell in below} == {Kind.NUMBER}
        if fits and {kind(name) for name in names} == {Kind.TEXT}:
            return grid._replace(head=[*grid.head[:i], names, *grid.head[i + 1 :]])
    return grid


def find_top(grid: Grid, choices: Choices, notes: list[Phrase]) -> Top:
    header, kept, ragged = choices.header, choices.kept, choices.ragged
    if not any(tidy(cell) for row in grid.head for cell in row):
        raise InputError("The file is empty." if grid.sep else "The sheet is empty.")
    if header and header > len(grid.head):
        raise InputError(t"`header=` must be from 1 to {len(grid.head):,}, or none; got {header}.")
    head = Head(grid, header or 0, ragged, choices.missing)
    row = _header_row(head, ragged) if header is None else header - 1 if header else None
    if row is None:
        start = top = _first_row(head, is_given=header == 0)
        headings = None
        if header is None and not ragged:
            notes.append(Phrase("Found no header (`header=` gives its line)."))
    else:
        headings, top, start = _headings(head, row)
        if header is None and not ragged and head.is_data[row]:
            template = 'Took the numbers in line {line} for the header (`header="none"` overrides).'
            notes.append(Phrase(template, line=row + 1))
        start = _below_header(head, row, start, kept, notes)
    titles = [i + 1 for i in range(top) if head.filled[i]]
    notes += lines_note("Skipped the title (line {lines}; `header=` overrides).", titles)

    sample = [head.rows[i] for i in head.sample if i >= start]
    # A column whose first cells all say None holds categories, and the other categories are rare.
    rows = [cells for cells in sample if not words.NONE.isdisjoint(cells)]
    nones = {j for cells in rows for j, cell in enumerate(cells) if cell in words.NONE}
    texts = np.flatnonzero(head.is_text).tolist()
    texts += [j for j in sorted(nones) if not (head.is_numeric[j] or head.is_text[j] or ragged)]
    if row is not None and headings and grid.sep and not ragged:
        headings = _aligned(head, row, headings, start, grid.sep, notes)
    passed = [line for line in titles if head.is_data[line - 1]]
    return Top(row, start, headings, texts, head.used, sample, passed)


def _below_header(head: Head, row: int, start: int, kept: list[range], notes: list[Phrase]) -> int:
    """The first row of data from `start` on: past empty rows, units and further headings."""
    units, further = [], []
    while start < len(head.rows) and not is_among(start + 1, kept):
        if head.filled[start]:
            if is_units(head, start):
                units.append(start + 1)
            elif not head.ragged and repeats_header(head, start, row):
                further.append(start + 1)
            else:
                break
        start += 1
    notes += lines_note("Skipped further rows of the header (line {lines}).", further)
    notes += lines_note("Skipped the units under the header (line {lines}).", units)
    if units or further:
        notes.append(HOW_TO_KEEP)
    return start


def _header_row(head: Head, ragged: bool) -> int | None:
    if not head.is_data.any():
        wide = np.flatnonzero(2 * head.spelt > head.width).tolist()
        row = next((i for i in wide if not head.is_remark[i]), None)
        return None if row is None or (not ragged and _recurs(head, row)) else row
    full = np.flatnonzero(head.is_data & (ragged | (2 * head.filled > head.width)))
    first = int(full[0] if len(full) else head.is_data.argmax())
    best = _best_fit(head, range(first), ragged)
    if best is None:  # Settings such as "Station,12" may stand apart above the header.
        for i in range(first + 1, min(20, len(head.rows) // 2 + 1)):
            if not head.filled[i - 1] and head.words[i] and _best_fit(head, [i], ragged):
                return i
    if (best is None or head.spelt[best] < head.spelt[first]) and names_columns(head, first, best):
        return first
    return best


def _recurs(head: Head, i: int) -> bool:
    """Whether most words of a row come again in their columns, so that it holds categories."""
    own = head.texts(i)
    others = [row for j in head.sample if j > i and (row := head.texts(j)) != own]
    count = sum(bool(word) and any(row[j] == word for row in others) for j, word in enumerate(own))
    return bool(2 * count > head.filled[i])


def _best_fit(head: Head, rows: Iterable[int], ragged: bool) -> int | None:
    """The row of words whose length best fits the data's. A header may lack its first name."""

    def misfit(i: int) -> tuple[int, ...]:
        excess = int(head.spelt[i]) - head.width
        is_title = head.is_title(i)
        distance = -excess if ragged else excess if excess > 0 else max(0, -1 - excess)
        if head.is_spaced:  # Each word of a title is a cell here, so prefer the lowest row.
            return distance, is_units(head, i, False), -i
        is_known = bool(words.CORNER.fullmatch(head.texts(i)[head.corner]))
        is_known &= not (is_units(head, i, False) or (i > 0 and _holds_short_names(head, i - 1)))
        return distance, is_title, -excess, not is_known, -i if is_title or head.width == 1 else i

    def could_be(i: int) -> bool:
        if head.is_data[i] or not (head.kinds[i] == Kind.TEXT).any():
            return False
        if head.spelt[i] == 1:
            lacks_corner = head.words[i] or len(head.rows[i]) == 1
            is_prose = head.is_remark[i] or (head.width > 1 and head.is_title(i))
            return not (ragged or is_prose) and head.width <= 1 + lacks_corner
        return bool(ragged or 2 * head.spelt[i] >= head.width) and not head.is_remark[i]

    return min(filter(could_be, rows), key=misfit, default=None)


def _holds_short_names(head: Head, i: int) -> bool:
    """Whether a row names each column as a database does: in one word, such as Stkcd."""
    names = {name for name in head.texts(i) if name.isascii() and name.isidentifier()}
    return len(names) >= max(2, head.width)


def _first_row(head: Head, is_given: bool) -> int:
    """Where a table without a header begins: below the remarks and the lone words."""
    for i, kinds in enumerate(head.kinds):
        is_entry = head.is_data[i] or Kind.MISSING in kinds or head.filled[i] >= head.width
        if head.ragged and head.filled[i : i + 2].tolist() == [1, 2] and kinds[0] == Kind.TEXT:
            # A label without numbers is the first row of a triangle that has no diagonal.
            ends = {end for j in head.sample if j > i for end in head.values(j)[-1:]}
            is_entry = head.is_text[0] and ends not in ({0}, {1})
        if head.filled[i] and not head.is_remark[i] and (is_entry or (is_given and head.words[i])):
            return i
    return len(head.rows)


def _headings(head: Head, row: int) -> tuple[list[str], int, int]:
    """The column names, the header's first row, and the row after its last.

    A header has several rows where merged cells name groups of columns.
    """
    names = head.texts(row)
    wanted = [names[j] for j in head.used[1:]]
    is_complete = "" not in wanted[:-1] and len(set(wanted)) == len(wanted)
    for upper, lower in [] if is_complete else [(row, row + 1), (row - 1, row)]:
        other = upper + lower - row
        if not 0 <= other < len(head.rows) or head.spelt[other] < 2 or is_units(head, other, False):
            continue
        if other < row or (head.words[other] and not head.numbers[other]):
            levels = [head.texts(upper), head.texts(lower)]
            while _needs_another_level(head, _joined(levels), upper + len(levels)):
                levels.append(head.texts(upper + len(levels)))
            while upper and _repeat(head, _joined(levels)) and _heads_groups(head, upper - 1):
                upper -= 1
                levels.insert(0, head.texts(upper))
            return _joined(levels), upper, upper + len(levels)
    below = row + 1
    if not names[head.corner] and below < len(head.rows) and head.filled[below] == 1:
        corner = head.texts(below)[head.corner]
        if words.CORNER.fullmatch(corner):  # As pandas prints the name of an index
            names[head.corner] = corner
            return names, row, below + 1
    return names, row, below


def _joined(levels: list[list[str]]) -> list[str]:
    """Each column's name after those of its groups. A group spans up to the next group's name."""
    names, path = [], [""] * len(levels)
    for column in zip(*levels, strict=True):
        first = next((level for level, name in enumerate(column) if name), len(levels))
        path[first:] = column[first:]
        names.append(" ".join(filter(None, path)) if any(column) else "")
    return names


def _repeat(head: Head, names: list[str]) -> bool:
    """Whether some columns still lack a name of their own."""
    wanted = [names[j] for j in head.used[1:]]
    return "" in wanted or len(set(wanted)) < len(wanted)


def _heads_groups(head: Head, i: int) -> bool:
    return bool(head.spelt[i] > 1 and not head.is_remark[i])


def _needs_another_level(head: Head, names: list[str], i: int) -> bool:
    """Whether row `i`, below the header so far, has words that tell its columns apart."""
    if i >= len(head.rows) or not _repeat(head, names):
        return False
    is_nameless = head.kinds[i, head.corner] == Kind.EMPTY
    has_words = head.words[i] > 1 and not head.numbers[i]
    return bool(is_nameless and has_words and not is_units(head, i, False))


def _aligned(
    head: Head, row: int, names: list[str], start: int, sep: str, notes: list[Phrase]
) -> list[str]:
    """The names, shifted right if the header of a text file lacks its first field."""
    rows = [i for i in head.sample if i >= start]
    if not rows:
        return names
    count = len(head.rows[row])
    reaches = {i: int(np.flatnonzero(head.kinds[i])[-1]) + 1 for i in rows}
    usual = int(np.median(list(reaches.values())))
    lines = [",".join(map(str, head.rows[i])) for i in rows]
    if count == 1 and sep == "," and all(re.search(r"\d,\d+$", line) for line in lines):
        raise InputError(
            t"Line {rows[0] + 1} may hold two fields, or a number with a decimal comma. For the "
            t'first, give the header a name for each column. For the second, give `sep="space"`.'
        )
    if usual == count + 1 == max(reaches.values()) and names[0]:
        notes.append(Phrase("The header is one name short, so the first column has none."))
        return ["", *names]
    if usual > count + 1 or (sep == " " and usual != count):
        raise InputError(
            t"The header in line {row + 1} has {counted(count, 'name')}, but the rows have "
            t"{counted(usual, 'field')}. Put quotes around cells that hold the separator, or give "
            t"the right `header=` or `sep=`."
        )
    return names
