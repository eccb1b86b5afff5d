"""Finding what separates the fields of a text file, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from julei.data.files import words
from julei.data.files.cells import is_number
from julei.data.files.formats.source import Source, lines_of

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
    """The likeliest separator, unless it splits the lines unevenly and another one does not."""
    if _is_tabbed(data):
        return "\t"
    lines = first_lines(data)
    best = _likeliest_separator(lines)
    if not unevenness(fields(lines, best)):
        return best
    splits = ((sep, fields(lines, sep)) for sep in SEPARATORS)
    even = (sep for sep, rows in splits if len(rows[0]) > 1 and not unevenness(rows))
    is_headed = not any(map(is_number, fields(lines[:1], best)[0]))
    return next(even, best) if is_headed else best


def _is_tabbed(data: Source) -> bool:
    """Whether the lines have equally many tabs. Then commas and the like lie within fields."""
    lines = [x for x in islice(lines_of(data), 30) if x.strip() and not words.REMARK.match(x)]
    tabbed = [line for line in lines if "\t" in line]
    counts = {line.count("\t") for line in tabbed}
    if len(counts) != 1 or len(tabbed) < 2:
        return False
    is_usual = len(tabbed) == len(lines) or (2 * len(tabbed) > len(lines) and min(counts) > 1)
    is_padding = re.search(r'[;|,，]"?\t|\t"?[;|,，]', tabbed[0])
    return is_usual and not is_padding and len(fields([tabbed[0][:_LONGEST]], "\t")[0]) > 1


@contextmanager
def fields_of_any_length() -> Iterator[None]:
    """Lift the csv module's limit on the length of a field, and restore it afterwards."""
    limit = csv.field_size_limit(2**31 - 1)
    try:
        yield
    finally:
        csv.field_size_limit(limit)


def _likeliest_separator(lines: list[str]) -> str:
    """Of the marks that split most lines, the one that leaves the most digits in numeric cells."""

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
