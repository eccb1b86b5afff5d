"""Matrices in PHYLIP's format: a count, and then a name and its numbers for each object.

The matrix is square or either triangle, and a row may go on over several lines. A name ends at a
blank or, in the strict form, after ten characters.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.files import words
from julei.data.files.formats.source import Source, lines_of
from julei.data.files.grid import is_among
from julei.data.files.layout.triangle import faulty_line, row_lengths, triangle
from julei.text.errors import InputError, counted, shown

_STRICT = 10
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|(?i:nan?|inf)"
_STARTS_WITH_NUMBER = re.compile(rf"\s*(?:{_NUMBER})(?!\S)")
_WORDS = re.compile(rf"\s*\S+(?: +(?!(?:{_NUMBER})(?!\S))\S+)*")
_GLUED = re.compile(r"-?\d\.\d{3,}")  # The first number, right after a name of ten characters


class _Row(NamedTuple):
    line: int
    name: str
    numbers: list[str]


def phylip(data: Source, skipped: list[range], usual_diagonal: float | None) -> pd.DataFrame | None:
    """The square matrix, or None if the text is not in this format."""
    numbered = enumerate(lines_of(data), 1)
    lines = ((i, x.rstrip()) for i, x in numbered if x.strip() and not is_among(i, skipped))
    first, second = next(lines, (0, "")), next(lines, (0, ""))
    if not re.fullmatch(r"\s*[1-9]\d*", first[1]) or not second[0]:
        return None
    n, rest = int(first[1]), [second, *lines]
    if n < 2 or _is_another_layout([text for _, text in rest[:3]]):
        return None
    records = _records(rest, n)
    if len(records) != n:
        if 1800 <= n <= 2100 and len(records) < 1000:
            return None  # A year as a title
        raise InputError(
            t"Line {first[0]} gives {counted(n, 'object')}, but the matrix has "
            t"{counted(len(records), 'row')}. The file may be cut short, or hold several matrices. "
            t"If that line is no count, give `skip_lines={first[0]}`."
        )
    heads = [text for _, text, _ in records]
    is_glued = any(
        " " not in text[:_STRICT] and _GLUED.fullmatch(text[_STRICT:].split(" ", 1)[0])
        for text in heads
    )
    ends: list[Callable[[str], int]] = [_end_of_words, lambda _: _STRICT]
    readings: list[list[_Row]] = []
    for end in ends[::-1] if is_glued else ends:
        rows = [
            _Row(i, text[: end(text)].strip(), f"{text[end(text) :]} {more}".split())
            for i, text, more in records
        ]
        if (frame := _matrix(rows, usual_diagonal)) is not None:
            return frame
        readings.append(rows)
    raise _fault(readings[0])


def _is_another_layout(lines: list[str]) -> bool:
    """Whether the first line's lone number is a title, or the top of an unlabelled triangle."""
    rows = [line.split() for line in lines]
    if any(re.search(r"[,;，]\s*-?\d", line) for line in lines):
        return True
    below = {row[0] for row in rows[1:]}
    if len(below) == 2 and below <= set(rows[0]) and not _STARTS_WITH_NUMBER.match(lines[0]):
        return True  # A header, which names the rows below it
    are_numbers = all(map(_STARTS_WITH_NUMBER.match, lines))
    has_diagonal = are_numbers and not any(
        float(row[-1]) for row in rows if _STARTS_WITH_NUMBER.match(row[-1])
    )
    return are_numbers and not has_diagonal and [len(row) for row in rows] == [2, 3, 4][: len(rows)]


def _records(lines: list[tuple[int, str]], n: int) -> list[tuple[int, str, str]]:
    """For each object, the number and text of its first line, and the text of the further ones."""
    starts = [i for i, (_, text) in enumerate(lines) if not _STARTS_WITH_NUMBER.match(text)]
    if len(starts) != n:  # Some names are numbers. Further lines are then indented.
        flush = [i for i, (_, text) in enumerate(lines) if not text[0].isspace()]
        if len(lines) == n:
            starts = list(range(n))
        elif len(flush) == n or not starts:
            starts = flush
    return [
        (*lines[start], " ".join(text for _, text in lines[start + 1 : stop]))
        for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False)
    ]


def _end_of_words(text: str) -> int:
    start = len(text) - len(text.lstrip())
    if (tab := text.find("\t", start)) > 0:
        return tab
    found = _WORDS.match(text)
    return found.end() if found else 0


def _matrix(rows: list[_Row], usual_diagonal: float | None) -> pd.DataFrame | None:
    """None if the rows, as they were split, form no matrix."""
    names, lengths = pd.Index([row.name for row in rows]), [len(row.numbers) for row in rows]
    if lengths not in row_lengths(len(rows)):
        return None
    numbers = list(map(_numbers, rows))
    if min(lengths) == max(lengths):
        values = np.array(numbers)
    else:
        has_diagonal, is_lower = min(lengths) == 1, lengths[0] < lengths[-1]
        values = triangle([row for row in numbers if len(row)], is_lower, has_diagonal)
        # Names such as `Strain 1` can make a triangle seem to have a diagonal.
        if names.has_duplicates and has_diagonal and (values.diagonal() != usual_diagonal).any():
            return None
    return pd.DataFrame(values, names, names)


def _numbers(row: _Row) -> Floats:
    try:
        return np.array(row.numbers, float)
    except ValueError:
        cells = ["nan" if cell in words.MISSING else cell for cell in row.numbers]
    for cell in cells:
        if not re.fullmatch(_NUMBER, cell):
            raise InputError(
                t"A matrix holds only numbers, but the row in line {row.line:,} "
                t"({shown(row.name)}) has {shown(cell)}."
            )
    return np.array(cells, float)


def _fault(rows: list[_Row]) -> InputError:
    lengths = [len(row.numbers) for row in rows]
    lines, names = [row.line for row in rows], [row.name for row in rows]
    return faulty_line(lines, names, lengths) or InputError(
        t"The rows have {lengths[0]:,} to {lengths[-1]:,} numbers, which form neither a "
        t"square nor a triangle."
    )
