"""The printed output: SAS's tables as aligned text. It is in English, as SAS prints it."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from rich.cells import cell_len

from julei.sas.formats import WHOLE, Format, best
from julei.text.tables import printable


class Column(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool


def numbers(heading: str, values: ArrayLike, form: Format, missing: str = ".") -> Column:
    floats = np.asarray(values, float).tolist()
    return Column(heading, [missing if math.isnan(x) else form(x) for x in floats], True)


def words(heading: str, values: Iterable[object]) -> Column:
    return Column(heading, [str(value) for value in values], False)


def counting(heading: str, count: int) -> Column:
    return numbers(heading, range(1, count + 1), WHOLE)


def matrix(headings: Iterable[object], values: Any, form: Format) -> list[Column]:
    columns = zip(headings, np.asarray(values, float).T, strict=True)
    return [numbers(str(heading), column, form) for heading, column in columns]


def cells_of(values: pd.Series) -> list[str]:
    """A variable's values as names: text as it is, and numbers in SAS's default format."""
    return numbers("", values, best(12)).cells if values.dtype.kind == "f" else values.tolist()


@dataclass
class Listing:
    """Paragraphs of text, and the same tables again for a program to read."""

    paragraphs: list[str] = field(default_factory=list)
    tables: list[tuple[str, pd.DataFrame]] = field(default_factory=list)

    def say(self, *lines: str) -> None:
        self.paragraphs.append("\n".join(map(printable, lines)))

    def value(self, name: str, text: str) -> None:
        self.say(f"{name} = {text}")
        self.tables.append((name, pd.DataFrame({name: [text]})))

    def table(self, title: str, columns: Sequence[Column]) -> None:
        """Add a table. Each heading wraps at its spaces, to about the width of its cells."""
        headings = [_folded(column) for column in columns]
        depth, padded = max(map(len, headings)), []
        for column, heading in zip(columns, headings, strict=True):
            cells = [""] * (depth - len(heading)) + heading + [""] + column.cells
            padded.append(_justified(cells, column.is_number))
            padded[-1][depth] = "-" * len(padded[-1][depth])
        lines = ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
        self.paragraphs.append("\n".join([printable(title), "", *lines] if title else lines))
        table = np.array([column.cells for column in columns], object).T
        self.tables.append((title, pd.DataFrame(table, None, [c.heading for c in columns], object)))

    def __str__(self) -> str:
        return "\n\n".join(self.paragraphs)


def _justified(cells: list[str], to_right: bool) -> list[str]:
    """The cells padded to the same width on screen, where a Chinese character takes two columns."""
    justify = str.rjust if to_right else str.ljust
    if (text := "".join(cells)).isascii() and text.isprintable():
        width = max(map(len, cells))
        return [justify(cell, width) for cell in cells]
    cells = list(map(printable, cells))
    width = max(map(cell_len, cells))
    return [justify(cell, width + len(cell) - cell_len(cell)) for cell in cells]


def _folded(column: Column) -> list[str]:
    first, *others = printable(column.heading).split(" ")
    room, lines = max(8, *map(len, [first, *others, *column.cells])), [first]
    for word in others:
        if len(lines[-1]) + len(word) < room:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines
