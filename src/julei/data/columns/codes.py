"""Telling codes, such as 007, 1E5 or 1.10, from the numbers that they could be read as."""

import re
from collections.abc import Iterable
from itertools import pairwise

from julei.data.columns.headings import Says, says

_LEADING_ZERO = re.compile(r"\n *0\d\w* *\n")
# As a number, each of these would be written back otherwise.
_RESPELT = re.compile(r"\n *(\d+[eE]\d+|\d+\.\d*[1-9]0+|\d{16,}\w?) *\n")
_NINE_THEN_TEN = re.compile(r"\n(\d+)\.9\n\1\.10\n")
_LABEL = re.compile(
    r"serial( number| no)?|name|label|sample|site|station|gene|well|plot|item|section|month|date"
    r"|.*题号|年月|日期",
    re.IGNORECASE,
)


def keeps_spelling(heading: object) -> bool:
    """Whether the cells under a heading name things, so that 1.10 is not 1.1."""
    text = str(heading)
    return bool(_LABEL.fullmatch(text)) or says(text) is Says.CODE


def are_codes(cells: Iterable[str], are_names: bool = False) -> bool:
    """Whether a column's spelling matters. 1E5 and 1.10 are codes only if they are names."""
    text = "\n".join(["", *cells, ""])
    if _LEADING_ZERO.search(text) or (are_names and _RESPELT.search(text)):
        return True
    return bool(_NINE_THEN_TEN.search(text)) and _is_outline(text.split())


def _is_outline(cells: list[str]) -> bool:
    """Whether they rise as the sections of a book do."""
    if not all(re.fullmatch(r"\d+(\.\d+)?", cell) for cell in cells):
        return False
    return all(a < b for a, b in pairwise(list(map(int, cell.split("."))) for cell in cells))
