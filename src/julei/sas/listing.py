"""The printed output: SAS's number formats, and its tables as aligned text."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from rich.cells import cell_len

from julei.text.tables import printable

Format = Callable[[float], str]

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)


def _rounded(value: float, decimals: int) -> str:
    """Halves go away from zero, as in SAS, even if they fall short by a rounding error."""
    if (
        decimals < 100
        and (scaled := abs(value) * 10.0**decimals) < 1e9
        and abs(scaled % 1 - 0.5) > 1e-4
    ):
        return f"{value:z.{decimals}f}"
    return f"{_HALF_UP.quantize(Decimal(f'{value:.15g}'), Decimal(10) ** -decimals):zf}"


def _special(value: float) -> str:
    return "." if math.isnan(value) else "Infty" if value > 0 else "-Infty"


def fixed(decimals: int, width: int = 16) -> Format:
    """SAS's w.d. To fit the width it drops a leading zero, and then decimals."""

    def text(value: float) -> str:
        if not math.isfinite(value):
            return _special(value)
        for kept in range(decimals, -1, -1):
            digits = _rounded(value, kept)
            if len(digits) > width and digits.lstrip("-").startswith("0."):
                digits = digits.replace("0.", ".", 1)
            if len(digits) <= width:
                return digits
        return digits if len(digits) <= 12 else f"{value:.4E}"

    return text


def best(width: int) -> Format:
    """SAS's BESTw.: as many digits as fit, without zeros at the end."""
    widest = fixed(width - 2, width)

    def text(value: float) -> str:
        if 0 < abs(value) < 10.0 ** -(width // 2 + 1):
            return f"{value:.{max(1, width - 6)}E}"
        digits = widest(value)
        return (
            digits.rstrip("0").rstrip(".") if "." in digits[:-1] and "E" not in digits else digits
        )

    return text


def banded(value: float) -> str:
    """SAS's D8., which keeps the decimal points of like magnitudes in line."""
    if value == 0:
        return "0"
    size = float(f"{abs(value):.6g}")
    if size < 1e-5:
        return f"{value:.2E}"
    return fixed(6 if size < 1e-3 else 4 if size < 100 else 1)(value)


def whole_digits(values: Any) -> int:
    """How many digits the largest of some values has before its point: 0 for 0.5, -1 for 0.05."""
    sizes = np.abs(np.asarray(values, float))
    largest = sizes[np.isfinite(sizes)].max(initial=0.0)
    return math.floor(math.log10(largest) + 1e-9) + 1 if largest else 1


def aligned(values: Any, digits: int) -> Format:
    """The same decimals throughout: those that give the largest value so many digits."""
    before = whole_digits(values)
    return best(digits + 2) if before < -3 else fixed(max(0, digits - max(0, before)))


def as_needed(values: Any) -> Format:
    """PROC PRINT's choice for a column: the fewest decimals that lose nothing, up to six digits."""
    before, numbers = whole_digits(values), np.asarray(values, float)
    if not -5 < before < 13:
        return best(12)
    most, numbers = max(2, 6 - before if before > 0 else 5 - before), numbers[np.isfinite(numbers)]
    is_exact = (np.allclose(numbers, numbers.round(d), rtol=1e-13, atol=0) for d in range(most))
    return fixed(next((d for d, exact in enumerate(is_exact) if exact), most))


WHOLE = fixed(0)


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
        """A heading is folded at its spaces, to about the width of its cells."""
        headings = [_folded(column) for column in columns]
        depth, blocks = max(map(len, headings)), []
        for column, heading in zip(columns, headings, strict=True):
            cells = [""] * (depth - len(heading)) + heading + [""] + column.cells
            blocks.append(_justified(cells, column.is_number))
            blocks[-1][depth] = "-" * len(blocks[-1][depth])
        lines = ["  ".join(row).rstrip() for row in zip(*blocks, strict=True)]
        self.paragraphs.append("\n".join([printable(title), "", *lines] if title else lines))
        table = np.array([column.cells for column in columns], object).T
        self.tables.append((title, pd.DataFrame(table, None, [c.heading for c in columns], object)))

    def __str__(self) -> str:
        return "\n\n".join(self.paragraphs)


def _justified(cells: list[str], to_right: bool) -> list[str]:
    """All as wide on the screen as the widest."""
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
