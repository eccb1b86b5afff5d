"""Telling rows of units or longer column names, under the header, from the first rows of data."""

import re

from julei.data.files import words
from julei.data.files.cells import Kind, kind
from julei.data.files.layout.head import Head

_CHINESE = re.compile(r"[\u3400-\u9fff]")
_JSON = re.compile(r'\{ ?".*\}')


def is_units(head: Head, i: int, or_other_words: bool = True) -> bool:
    """Whether a row under the header says more about the columns, and is not a row of data."""
    cells = head.texts(i)
    remarks = [
        cell for cell in cells[head.corner + 1 :][:200] or cells if kind(cell) > Kind.MISSING
    ]
    if len(remarks) > 1 and [re.sub("[(（](.*)[)）]", r"\1.", cell) for cell in remarks] in (
        [f"{j + first}." for j in range(len(remarks))] for first in (1, 2)
    ):
        return True  # The columns are numbered (1), (2), (3).
    if (
        head.is_spaced
        and head.is_numeric.any()
        and all(words.UNIT.fullmatch(cell) for cell in cells if cell)
    ):
        return True  # In space-aligned text, we cannot tell which columns the units are under.
    if set(cells) - {""} == {"-"} and not cells[head.corner]:
        return True  # A dash stands for "no unit".
    if head.words[i] <= head.numbers[i]:
        return False
    if 2 * sum(bool(words.UNIT.fullmatch(cell)) for cell in remarks) >= max(1, len(remarks)):
        return True
    is_unlabelled = head.kinds[i, head.corner] < Kind.NUMBER or words.UNIT.fullmatch(cells[0])
    # A row with an ordinary name is data. Its words (BDL, 5+) are reported later as stray cells.
    is_heading = head.is_numeric[head.corner] or words.CORNER.fullmatch(cells[head.corner])
    says_more = is_unlabelled or (is_heading and head.words[i] > 2)
    return or_other_words and not head.numbers[i] and bool(says_more)


def repeats_header(head: Head, i: int, header: int) -> bool:
    """Whether a row of words names the columns again: in full, or in another language.

    In doubt it is data, whose words are then reported as stray cells if their columns are used.
    """
    if any(_is_json(head, j) for j in range(i, min(i + 2, len(head.rows)))):
        return True  # Qualtrics writes the questions, and then a row of JSON.
    cells, headings = head.texts(i), head.texts(header)
    below = [head.texts(j) for j in head.sample if j > i and head.is_data[j] == head.is_data.any()]
    places = [j for j, each in enumerate(head.kinds[i]) if each == Kind.TEXT]
    if Kind.NUMBER in head.kinds[i] or not below or 2 * len(places) <= head.width:
        return False
    if any(row[j] == cells[j] for row in below for j in places):
        return False  # A word that comes again in its column is an answer.
    echoes = sum(
        _letters(cells[j]).startswith(_letters(headings[j])) for j in places if len(headings[j]) > 1
    )
    if 2 * echoes > len(places) > 1:
        return True
    labels = [cells[j] for j in places if head.is_numeric[j]]
    if not labels:
        is_cornered = bool(words.CORNER.fullmatch(cells[head.corner]))
        return is_cornered and len({cells[j] for j in places}) == head.width > 1
    if 2 * sum(bool(words.IN_PLACE_OF_NUMBER.fullmatch(x)) for x in labels) >= len(labels):
        return False
    if any(_is_heading(cells[j], [row[j] for row in below]) for j in places if head.is_text[j]):
        return True
    are_phrases = all(" " in label or len(_CHINESE.findall(label)) > 1 for label in labels)
    needed = 2 if are_phrases or not head.is_text.any() else 3
    return len(set(labels)) >= needed and 2 * len(set(labels)) > len(labels)


def _is_json(head: Head, i: int) -> bool:
    return (
        not head.numbers[i]
        and all(_JSON.fullmatch(cell) for cell in head.texts(i) if cell)
        and bool(head.filled[i] > 1)
    )


def _letters(text: str) -> str:
    """A heading without case and spacing, so that StartDate equals Start Date."""
    return re.sub(r"[\s_.]", "", text).lower()


def _is_heading(cell: str, below: list[str]) -> bool:
    """Whether a word over a column of text is a usual heading, or lacks the digits of all below."""
    if words.CORNER.fullmatch(cell) or words.SUBJECT.fullmatch(cell):
        return not any(map(words.SUBJECT.fullmatch, below))
    return len(below) > 1 and not re.search(r"\d", cell) and all(re.search(r"\d", x) for x in below)
