"""What a comma between digits means: a decimal mark, thousands, or a list of choices."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from enum import Enum, auto
from typing import NamedTuple

from julei.data.files.cells import Cell, is_number, is_plain, number
from julei.text.errors import shown
from julei.text.wording import Phrase

_LIST = re.compile(r"\d+(?: ?[,，] ?\d+)+")
_ONLY_POINTS = re.compile(r"(?:-?[0-9]*+(?:\.[0-9]++)?\n)*+")
_SURE_POINT = re.compile(r"\.(?![0-9]{3}\n)")  # It cannot separate thousands.
_TWO_CHOICES = re.compile(r"([1-9]\d?)[,，]([1-9]\d?)")
_MOST_CHOICES = 40
_MOST_RANKED = 12  # The most choices in a question whose answers are ranked, as in 3,1


class Choice(Enum):
    """Whether cells such as 1,3 could be answers to a multiple-choice question."""

    NO = auto()
    RANKED = auto()  # Only if the order matters, since some cell falls, as 2,1 does.
    PAIRS = auto()  # Every cell is a rising pair, but fixed decimals would look the same.
    LIKELY = auto()  # Rising pairs among single numbers, such as 1,3 and 2 and 2,4


class Spelling(NamedTuple):
    """What the cells of one column show."""

    marks: frozenset[str]  # The decimal marks without which some cell would be no number
    either: str  # A cell such as 1,500 whose value depends on the mark, if there is one
    is_list: bool  # Some cell, such as 1,2,5, is a list and no number.
    choices: Choice = Choice.NO
    has_floats: bool = False  # A workbook stores some of its cells as numbers with fractions.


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
        return Spelling(frozenset("."), "", False)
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
    if marks != {","} or is_list or (choices := _as_choices(cells)) is Choice.NO:
        has_floats = any(isinstance(cell, float) and cell % 1 > 0 for cell in cells)
        return Spelling(frozenset(marks), either, is_list, has_floats=has_floats)
    return Spelling(frozenset(marks), next(x for x in texts if _LIST.search(x)), False, choices)


def _as_choices(cells: list[Cell]) -> Choice:
    """Choices are small whole numbers: one alone, or two different ones with a comma between."""
    pairs, firsts = [], []
    for cell in dict.fromkeys(cells):
        if found := _TWO_CHOICES.fullmatch(str(cell).strip()):
            pairs.append((int(found[1]), int(found[2])))
            firsts.append(pairs[-1][0])
        elif cell == cell and is_number(cell):
            if not re.fullmatch(r"\s*(-?\d+|\d+\.0)\s*", str(cell)):
                return Choice.NO
            firsts.append(int(float(cell)))
    rises = all(a < b for a, b in pairs)
    most = _MOST_CHOICES if rises else _MOST_RANKED
    # In 1,25 and 2,35 the second numbers are far above any that comes first or alone.
    highest = min(most, max(firsts, default=0) + _MOST_RANKED)
    if not (pairs and max(firsts) <= most and all(a != b <= highest for a, b in pairs)):
        return Choice.NO
    if not rises:
        return Choice.RANKED
    return Choice.PAIRS if len(pairs) == len(firsts) else Choice.LIKELY


def _lists(spellings: Mapping[int, Spelling], sep: str | None) -> tuple[list[int], list[int]]:
    """The columns that hold lists of choices, and those that may hold lists or decimals."""
    lists = [j for j, each in spellings.items() if each.is_list]
    unsure = {j: each.choices for j, each in spellings.items() if each.choices is not Choice.NO}
    marks = {mark for j in spellings.keys() - {*lists, *unsure} for mark in spellings[j].marks}
    # Decimal commas are usual, except in a comma-separated file, in a sheet, and beside points.
    if "," in marks or not (marks or sep in (",", None)):
        return lists, []
    if marks or lists or (sep is None and any(each.has_floats for each in spellings.values())):
        return sorted([*lists, *unsure]), []
    if Choice.RANKED in unsure.values():  # Lists rise, so these commas are decimal marks.
        return [], []
    return (list(unsure), []) if Choice.LIKELY in unsure.values() else ([], list(unsure))


def decimal_marks(spellings: Mapping[int, Spelling], sep: str | None) -> Marks:
    """Each column's decimal mark: the one that its own cells show, or else the other columns'.

    An unclear column raises no error here, since it may never be used. `sep` is None for a sheet.
    """
    lists, unclear = _lists(spellings, sep)
    numbers = {j: spellings[j] for j in sorted(spellings.keys() - {*lists, *unclear})}
    shown_marks = set[str]().union(*(each.marks for each in numbers.values()))
    usual = min(shown_marks) if len(shown_marks) == 1 else None

    by_column, doubts, has_thousands = {}, {j: spellings[j].either for j in unclear}, False
    for j, (marks, either, *_) in numbers.items():
        if marks:  # With both marks, the cells with commas are reported if the column is used.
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


def doubt_about(cell: str) -> Phrase:
    if number(cell, ".") is None:
        return Phrase(
            t"{shown(cell)} may be {number(cell, ',')} or a list of choices. If it is a number, "
            t'give `decimal=","`. If it is a list, give `decimal="."`.'
        )
    return Phrase(
        t"{shown(cell)} may be {number(cell, '.')} or {number(cell, ',')}, and no other number "
        t'settles it. Say which mark is the decimal one with `decimal="."` or `decimal=","`.'
    )
