"""What a comma between digits means: a decimal mark, thousands, or a list of choices."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from julei.data.files.cells import Cell, is_number, is_plain, number
from julei.text.errors import shown
from julei.text.wording import Phrase

_LIST = re.compile(r"\d+(?: ?[,，] ?\d+)+")
_ONLY_POINTS = re.compile(r"(?:-?[0-9]*+(?:\.[0-9]++)?\n)*+")
_SURE_POINT = re.compile(r"\.(?![0-9]{3}\n)")  # It cannot separate thousands.
_TWO_CHOICES = re.compile(r"([1-9]\d?)[,，]([1-9]\d?)")
_MOST_CHOICES = 40
_MOST_RANKED = 12  # Of the choices that may come in any order, as 3,1


class Spelling(NamedTuple):
    """What the cells of one column show."""

    marks: frozenset[str]  # Those that some cell needs as its decimal mark
    either: str  # A cell such as 1,500 whose value depends on the mark, if there is one
    is_list: bool  # Some cell, such as 1,2,5, is a list and no number.
    may_be_choices: bool  # Like 1,3 and 2 and 2,4


class Marks(NamedTuple):
    usual: str | None  # The decimal mark of the file, if it shows one
    by_column: dict[int, str]
    lists: list[int]  # The columns that hold lists of choices
    doubts: dict[int, str]  # For each column that can be read in two ways, a cell that shows it
    notes: list[Phrase]


def spelling(column: Iterable[Cell]) -> Spelling:
    cells, marks, either, is_list = list(column), set[str](), "", False
    texts = [cell for cell in cells if isinstance(cell, str)]
    whole = "\n".join(texts) + "\n"
    if _ONLY_POINTS.fullmatch(whole) and _SURE_POINT.search(whole):  # Most columns, in one step
        return Spelling(frozenset("."), "", False, False)
    for cell in texts:
        if cell.isdigit() or any(is_plain(cell, mark) for mark in marks):
            continue
        point, comma = number(cell, "."), number(cell, ",")
        if (point is None) != (comma is None):
            marks.add("." if comma is None else ",")
        elif point is None:
            is_list = is_list or bool(_LIST.fullmatch(cell))
        elif point != comma and "," not in either:
            either = unicodedata.normalize("NFKC", cell).strip()
    return Spelling(frozenset(marks), either, is_list, marks == {","} and _may_be_choices(cells))


def _may_be_choices(cells: list[Cell]) -> bool:
    """Whether the cells are small whole numbers, alone or two different ones with a comma."""
    pairs, firsts = [], []
    for cell in dict.fromkeys(cells):
        if found := _TWO_CHOICES.fullmatch(str(cell).strip()):
            pairs.append((int(found[1]), int(found[2])))
            firsts.append(pairs[-1][0])
        elif cell == cell and is_number(cell):
            if not re.fullmatch(r"\s*(-?\d+|\d+\.0)\s*", str(cell)):
                return False
            firsts.append(int(float(cell)))
    most = _MOST_CHOICES if all(a < b for a, b in pairs) else _MOST_RANKED
    # In 1,25 and 2,35 the second numbers are far above any that comes first or alone.
    highest = min(most, max(firsts, default=0) + _MOST_RANKED)
    return bool(pairs) and max(firsts) <= most and all(a != b <= highest for a, b in pairs)


def decimal_marks(spellings: Mapping[int, Spelling], sep: str | None) -> Marks:
    """A column has the mark that it shows, and otherwise the one that the other columns show.

    No column can stop the reading, since it may never be used. `sep` is None for a sheet.
    """
    sure = [each for each in spellings.values() if not (each.is_list or each.may_be_choices)]
    shown_marks = set[str]().union(*(each.marks for each in sure))
    # Between commas and in a sheet, decimal commas are too rare to assume without better proof.
    has_choices = "," not in shown_marks and ("." in shown_marks or sep in (",", None))
    lists = [j for j, x in spellings.items() if x.is_list or (x.may_be_choices and has_choices)]
    numbers = {j: spellings[j] for j in sorted(spellings.keys() - lists)}
    shown_marks = set[str]().union(*(each.marks for each in numbers.values()))
    usual = min(shown_marks) if len(shown_marks) == 1 else None

    by_column, doubts, has_thousands = {}, {}, False
    for j, (marks, either, *_) in numbers.items():
        if (
            marks
        ):  # In a column with both, the cells with the other mark are reported if it is used.
            by_column[j] = min(marks) if len(marks) == 1 else "."
        elif usual or not either:
            by_column[j] = usual or "."
        elif "," in either and sep in (",", ";") and not shown_marks:
            by_column[j] = "." if sep == "," else ","
            has_thousands |= sep == ","
        elif "," in either or sep == ";" or shown_marks:
            doubts[j] = either
        else:
            by_column[j] = "."
    notes = []
    if "," in by_column.values():
        notes.append(Phrase('Read commas as decimal marks (`decimal="."` overrides).'))
    elif has_thousands:
        notes.append(Phrase('Read commas as separating thousands (`decimal=","` overrides).'))
    return Marks(usual, by_column, lists, doubts, notes)


def doubt_about(cell: str) -> str:
    return (
        f"{shown(cell)} may be {number(cell, '.')} or {number(cell, ',')}, and no other number "
        'settles it. Say which mark is the decimal one with `decimal="."` or `decimal=","`.'
    )
