"""Finding what separates the fields of a text file, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from julei.data.files import words
from julei.data.files.cells import is_number
from julei.data.files.source import Source, lines_of

SEPARATORS = "\t;|,，"
_LONGEST = 2000  # Characters of a line that are examined
GAP = re.compile(r"\s*\t\s*|\s{2,}")


def fields(lines: Iterable[str], sep: str) -> list[list[str]]:
    """Each line split on its own, so that a quote left open spoils only one."""
    return [next(records([line.strip(" \r\n")], sep), []) for line in lines]


def records(lines: Iterable[str], sep: str) -> Any:
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def first_lines(data: Source) -> list[str]:
    """The beginnings of the first lines, without the remarks."""
    lines = (line[:_LONGEST] for line in islice(lines_of(data), 200))
    return [line for line in lines if line.strip() and not words.REMARK.match(line)]


def separator(data: Source) -> str:
    """The likeliest mark, unless another splits all the lines alike and it does not."""
    # Tabs are never within a field, though lists with any other mark may be, and of any length.
    whole = (line for line in islice(lines_of(data), 30) if not words.REMARK.match(line))
    tabs = [line.count("\t") for line in whole if line.strip()]
    lines = first_lines(data)
    if len(tabs) > 1 and min(tabs) == max(tabs) > 0 and _has_bare_tabs(lines[0]):
        return "\t"
    best = _likeliest_separator(lines)
    if not unevenness(fields(lines, best)):
        return best
    splits = ((sep, fields(lines, sep)) for sep in SEPARATORS)
    even = (sep for sep, rows in splits if len(rows[0]) > 1 and not unevenness(rows))
    is_headed = not any(map(is_number, fields(lines[:1], best)[0]))
    return next(even, best) if is_headed else best


def _has_bare_tabs(line: str) -> bool:
    """Whether the tabs part the fields, and do not merely pad them beside another separator."""
    return not re.search(r'[;|,，]"?\t|\t"?[;|,，]', line) and len(fields([line], "\t")[0]) > 1


def _likeliest_separator(lines: list[str]) -> str:
    """Of the marks that split most lines, the one that leaves the most digits in whole numbers."""

    def digits(rows: list[list[str]]) -> int:
        numbers = "".join(cell for row in rows for cell in row[:30] if is_number(cell))
        return sum(map(str.isdigit, numbers))

    numbered = (line for line in reversed(lines) if re.search(r"\d\W*$|\d\W+\d", line))
    lines = list(islice(numbered, 30)) or lines
    splits = {sep: fields(lines, sep) for sep in SEPARATORS + " "}
    usual = [s for s in SEPARATORS if 2 * sum(len(row) > 1 for row in splits[s]) >= len(lines)]
    if not usual:
        return " "
    best = max(usual, key=lambda sep: digits(splits[sep]))
    has_runs = any(sum(map(is_number, row)) > 1 for row in splits[" "])
    if best == "," and has_runs and digits(splits[" "]) > digits(splits[best]):
        return " "  # The commas are within the numbers.
    if best == "\t" and unevenness(splits["\t"]) and _is_tab_aligned(lines):
        return " "
    return best


def unevenness(rows: list[list[str]]) -> int:
    """How many rows differ from the usual length."""
    return len(rows) - max(Counter(map(len, rows)).values(), default=0)


def _is_tab_aligned(lines: list[str]) -> bool:
    return not unevenness([GAP.split(line.strip()) for line in lines])
