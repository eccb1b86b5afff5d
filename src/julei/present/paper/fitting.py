"""Fitting a table to the page. Numbers never wrap, so a wide table is split between its columns.

Lengths are in points. Text is measured as if in DejaVu Serif, which stands in where Times New
Roman is absent, and is wider than it and than LaTeX's Latin Modern.
"""

from functools import cache
from itertools import batched
from typing import NamedTuple

from rich.cells import cell_len

from julei.present.paper.blocks import Table
from julei.text.tables import Column, visible

TEXT_WIDTH = 453.0  # A4, less margins of 2.5 cm
TYPE_SIZE = 9.0
PADDING = 3.0  # On each side of a cell
_WIDEST_NAME = 120.0  # Longer text wraps.
_WIDEST_WORD = 80.0  # A longer word in a heading is broken.
# Rather than be split, these tables wrap their cells, and try these widths for the rows' names.
_SQUEEZED = {"mean_sd": (120.0, 80.0), "crosstabs": (120.0, 80.0), "anova": (120.0, 80.0, 50.0)}


class Part(NamedTuple):
    """Some columns of a table, which fit the page together."""

    places: list[int]  # Their positions in the table
    widths: list[float]  # With their padding


def parts_of(table: Table) -> list[Part]:
    """As few parts as will fit. Each repeats the columns that name the rows."""
    least, wanted = zip(*map(_widths, table.columns), strict=True)
    for widest in _SQUEEZED.get(table.key, ()) if sum(least) > TEXT_WIDTH else ():
        tight = [_squeezed(x, widest, j < table.stubs) for j, x in enumerate(table.columns)]
        if sum(tight) <= TEXT_WIDTH:
            return [Part(list(range(len(tight))), _stretched(tight, list(wanted)))]
    stubs, others = range(table.stubs), range(table.stubs, len(least))
    groups = [[*stubs]]
    for place in others:
        if sum(least[j] for j in groups[-1]) + least[place] > TEXT_WIDTH:
            groups.append([*stubs])
        groups[-1].append(place)
    if len(groups) > 1:  # Parts of equal size look better than a full one and a remnant.
        size = -(-len(others) // len(groups))
        even = [[*stubs, *group] for group in batched(others, size, strict=False)]
        if all(sum(least[j] for j in group) <= TEXT_WIDTH for group in even):
            groups = even
    return [
        Part(group, _stretched([least[j] for j in group], [wanted[j] for j in group]))
        for group in groups
    ]


def turned(columns: list[Column], corner: str) -> list[Column]:
    """The table with its rows as columns."""
    names, *others = columns
    is_number = all(column.is_number for column in others)
    return [
        Column(corner, [column.heading for column in others], False),
        *(
            Column(name, [column.cells[row] for column in others], is_number)
            for row, name in enumerate(names.cells)
        ),
    ]


def fits(columns: list[Column]) -> bool:
    return sum(_widths(column)[0] for column in columns) <= TEXT_WIDTH


def _stretched(least: list[float], wanted: list[float]) -> list[float]:
    """Fill the page's width. The columns that lack least get what they want first."""
    widths, spare = list(least), TEXT_WIDTH - sum(least)
    by_lack = sorted(range(len(least)), key=lambda j: wanted[j] - least[j])
    for done, j in enumerate(by_lack):
        added = min(wanted[j] - least[j], spare / (len(least) - done))
        widths[j] += added
        spare -= added
    return [width + spare / len(widths) for width in widths]


def _widths(column: Column) -> tuple[float, float]:
    """The least that a column needs, and what it needs for nothing to wrap."""
    body = max(map(_width, column.cells), default=0.0)
    heading = _width(column.heading)
    # Chinese wraps anywhere, so it needs only room for a few lines.
    words = [_width(word) if word.isascii() else min(_width(word), 5.1 * TYPE_SIZE)
             for word in column.heading.split()]  # fmt: skip
    head = min(max([*words, heading / 3]), _WIDEST_WORD)
    # A name may wrap between its words, but not a number, nor a cell such as 1.5 ± 0.2.
    whole = (x for cell in column.cells for x in (cell.split() if cell[:1].isalpha() else [cell]))
    needed = body if body > _WIDEST_NAME else max(map(_width, whole), default=0.0)
    least = max(head, min(needed, 1.4 * _WIDEST_NAME if column.is_number else _WIDEST_NAME))
    return least + 2 * PADDING + 1, max(least, body, heading) + 2 * PADDING + 1


def _squeezed(column: Column, widest: float, is_stub: bool) -> float:
    """The least that a column needs if its cells wrap at every space, as after the ± of a mean."""
    body = max((_width(x) for cell in column.cells for x in cell.split(" ")), default=0.0)
    words = [_width(word) if word.isascii() else min(_width(word), 3.1 * TYPE_SIZE)
             for word in column.heading.split()]  # fmt: skip
    head = min(max(words, default=0.0), widest)
    return max(head, min(body, widest) if is_stub else body) + 2 * PADDING + 1


def _width(text: str) -> float:
    return TYPE_SIZE * sum(map(_ems, visible(text[:400])))


@cache
def _ems(character: str) -> float:
    if cell_len(character) == 2 or character in "—…MW%@m":
        return 1.0
    if character in " \N{NO-BREAK SPACE}.,:;'|ijl-":
        return 0.33
    if character in "()[]!frtI⁰¹²³⁴⁵⁶⁷⁸⁹":
        return 0.44
    return 0.85 if character.isupper() or character in "w±+<>=&#×−" else 0.64
