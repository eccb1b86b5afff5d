"""Telling a header of numbers, such as years or wavelengths, from a first row of data."""

import re
from itertools import groupby, pairwise

import numpy as np

from julei.data.files import words
from julei.data.files.cells import Kind
from julei.data.files.layout.head import Head


def names_columns(head: Head, i: int, rival: int | None) -> bool:
    """Whether row `i`, of numbers, is the header. `rival` is a row of words that might be."""
    values, below = head.values(i), [j for j in head.sample if j > i][:10]
    if not below:
        return False
    rows = [head.values(j) for j in below]
    corner = head.kinds[i, head.corner]
    is_cornered = corner == Kind.TEXT and (
        head.is_numeric[head.corner] or words.CORNER.fullmatch(head.texts(i)[head.corner])
    )
    if _are_years(values) and not all(_are_years(sorted(set(row))) for row in rows):
        are_alike = all(1000 <= value < 3000 for row in rows for value in row)
        are_close = len(values) > 1 and np.abs(np.diff(values)).max() <= 5
        if is_cornered or rival is not None or are_close or not are_alike:
            return len(values) > 1 or head.width == 2
    if rival is not None:
        return False
    lacks_corner = corner == Kind.EMPTY and (head.kinds[below, head.corner] != Kind.EMPTY).all()
    if is_cornered or (lacks_corner and len(values) > 1):
        return True
    if corner == Kind.TEXT and not head.ragged and _is_under_a_heading(head, i, below):
        return True
    if head.words[i]:
        return _are_whole(values)
    is_short = len(head.rows[i]) + 1 == min(len(head.rows[j]) for j in below) > 2
    if is_short and corner == Kind.NUMBER and head.is_text[head.corner]:
        return True
    is_full = bool(head.filled[i] >= head.width)
    return is_full and (_numbers_columns(values, rows) or _is_scale(values, rows))


def _is_under_a_heading(head: Head, i: int, below: list[int]) -> bool:
    """Whether a row such as `protein,0,2,8,24` is a header. Two of three signs must hold.

    Its word is unlike the row names below it. Its numbers only rise or only fall. They are whole,
    while the rows below hold fractions.
    """
    values, rows = head.values(i), [head.values(j) for j in below]
    word, names = head.texts(i)[head.corner], [head.texts(j)[head.corner] for j in below]
    if len(values) < 2 or len(rows) < 2 or head.filled[i] < head.width or word in names:
        return False
    is_subject = bool(words.SUBJECT.fullmatch(word)) and not any(
        map(words.SUBJECT.fullmatch, names)
    )
    steps = [value for value, _ in groupby(values)]  # Replicates share a heading: 0, 0, 2, 2.
    is_ordered = len(steps) > (1 if is_subject else 2) and _runs_one_way(steps)
    fractions = [sum(value % 1 > 0 for value in row) / max(1, len(row)) for row in rows]
    is_rounder = _are_whole(values) and min(fractions) > 0 and np.mean(fractions) >= 0.5
    if is_subject:
        return is_ordered or bool(is_rounder)
    # An odd name is weak evidence ("control" above T1 and T2), and so is order if all rows have it.
    is_unlike = any(
        not re.search(mark, word) and all(re.search(mark, name) for name in names)
        for mark in (r"\d", "^[A-Z]", "[A-Za-z0-9]")
    )
    stands_out = is_unlike and not any(_runs_one_way(row) and len(values) < 4 for row in rows)
    return is_ordered and bool(is_rounder or (stands_out and not all(map(_runs_one_way, rows))))


def _are_whole(values: list[float]) -> bool:
    return all(isinstance(value, int) for value in values)


def _numbers_columns(values: list[float], rows: list[list[float]]) -> bool:
    """Whether a row counts 0, 1, ... or 1, 2, 3, ... above rows with fractions."""
    counts = any(
        len(values) > first + 1 and values == list(range(first, first + len(values)))
        for first in (0, 1)
    )
    return counts and _are_whole(values) and not any(map(_are_whole, rows))


def _runs_one_way(values: list[float]) -> bool:
    steps = {(later > earlier) - (later < earlier) for earlier, later in pairwise(values)}
    return steps in ({1}, {-1}, set())


def _is_scale(values: list[float], rows: list[list[float]]) -> bool:
    """Whether a row runs one way, and mostly far outside the range of the rows below it."""
    rows = [row for row in rows if len(row) == len(values)]
    if len(values) < 3 or len(rows) < 2 or not _runs_one_way(values):
        return False
    with np.errstate(all="ignore"):
        lowest, highest = np.min(rows, axis=0), np.max(rows, axis=0)
        gaps = np.maximum(lowest - values, values - highest)
        is_far = gaps > 3 * (highest.max() - lowest.min())
    return bool(2 * is_far.sum() > len(values))


def _are_years(values: list[float]) -> bool:
    is_within = all(1800 <= value <= 2100 for value in values)
    return bool(values) and is_within and _are_whole(values) and _runs_one_way(values)
