"""Showing a table as aligned text or as HTML. Users' text is shown as written, never parsed."""

import html
import math
import re
import shutil
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

lazy import numpy as np
lazy import pandas as pd
lazy from rich.cells import cell_len

from julei.text.wording import OPTION_NAMES, Phrase, heading, term

MOST_ROWS, MOST_COLUMNS = 60, 40
MARK = "*"
DAGGER = "†"

_DECIMALS = {
    "r2": 4,
    "semipartial_r2": 4,
    "expected_r2": 4,
    "ccc": 2,
    "pseudo_f": 2,
    "pseudo_t2": 2,
    "f": 2,
    "chi2": 2,
    "eta2": 3,
}
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


class Column(NamedTuple):
    heading: str
    cells: list[str]
    is_number: bool
    marked: frozenset[int] = frozenset()  # The rows whose cells end in the `MARK`


def headed_by_user(frame: pd.DataFrame) -> pd.DataFrame:
    """Mark a table whose column names are the user's own, so that they are not reworded."""
    frame.attrs["headed_by_user"] = True
    return frame


def with_daggers(frame: pd.DataFrame, names: frozenset[str]) -> pd.DataFrame:
    """Have a dagger shown after these rows' names. The index itself stays as it is."""
    if names:
        frame.attrs["daggers"] = names
    return frame


def as_step(
    frame: pd.DataFrame,
    sentences: Iterable[Phrase],
    marks: Iterable[tuple[int, int]] = (),
    brackets: Mapping[tuple[int, int], int] | None = None,
) -> pd.DataFrame:
    """Make a table one step of a calculation. Its cells stay numbers; the rest goes in `attrs`.

    The sentences are shown below it. The cells in `marks` are shown with a star, and those in
    `brackets` with a number after them. A cell is given by the positions of its row and column.
    """
    numbers = frame.select_dtypes(float).to_numpy().ravel()
    frame.attrs |= {
        "sentences": tuple(sentences),
        "marks": tuple((int(row), int(column)) for row, column in marks),
        "brackets": dict(brackets or {}),
        "decimals": _common_decimals(np.abs(numbers[np.isfinite(numbers)])),
    }
    return frame


def _common_decimals(sizes: np.ndarray) -> int | None:
    """The fewest that show all exactly, or else four or more. None if they need exponents."""
    largest = sizes.max(initial=0.0)
    if largest >= 1e10 or 0 < largest < 1e-4:
        return None
    most = 4 if largest >= 0.1 else 7
    exact = (d for d in range(most) if np.allclose(sizes.round(d), sizes, rtol=1e-12, atol=1e-14))
    return next(exact, most)


def is_step(frame: pd.DataFrame) -> bool:
    return "sentences" in frame.attrs


def sentences_of(frame: pd.DataFrame) -> list[Phrase]:
    """What is said below a step's table. Other tables have nothing."""
    return list(frame.attrs.get("sentences", ()))


def suffixes_of(frame: pd.DataFrame) -> dict[tuple[int, int], str]:
    """What follows a step's numbers, by the positions of row and column: (2), a star, or both."""
    suffixes = {cell: f" ({number})" for cell, number in frame.attrs.get("brackets", {}).items()}
    for cell in frame.attrs.get("marks", ()):
        suffixes[cell] = suffixes.get(cell, "") + MARK
    return suffixes


def headings(frame: pd.DataFrame) -> list[str]:
    """The headings of the index and of each column."""
    as_given = term if frame.index.name in OPTION_NAMES else str
    reword = as_given if frame.attrs.get("headed_by_user") else heading
    titles = [heading(str(frame.index.name or "")), *(reword(str(key)) for key in frame.columns)]
    if frame.attrs.get("indexed_by_user"):  # The index is one of the user's columns.
        titles[0] = str(frame.index.name)
    elif frame.index.name == "k" and titles[1:2] == ["cluster"]:  # Clusters' tables, stacked by k
        titles[1] = heading("cluster")
    return titles


def worded_index(frame: pd.DataFrame) -> pd.Index:
    """The index, in the textbooks' terms if it holds the values of an option, with any daggers."""
    if names := frame.attrs.get("daggers"):
        return frame.index.map(lambda name: name + DAGGER if name in names else name)
    return frame.index.map(term) if frame.index.name in OPTION_NAMES else frame.index


def texts(values: pd.Index) -> list[str]:
    """Names as people write them: a date without its midnight, 3 for 3.0."""
    if values.dtype.kind == "f":
        return [f"{value:.15g}" for value in values]
    if values.dtype.kind == "M":
        return values.astype(str).fillna("").tolist()
    return [" ".join(map(str, x)) if type(x) is tuple else str(x) for x in values.tolist()]


def printable(text: str) -> str:
    """Text with its control characters spelt out, so that a terminal does not obey them."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)


def visible(text: str) -> str:
    """Printable text that any file can hold: code points that XML forbids are spelt out too."""
    return re.sub("[\ud800-\udfff\ufffe\uffff]", lambda x: ascii(x[0])[1:-1], printable(text))


def clipped(text: str, most: int = 30) -> str:
    """Printable text of at most so many characters."""
    return printable(text if len(text) <= most else f"{text[: most - 1]}…")


def shortened(names: Sequence[str], most: int = 30) -> list[str]:
    """The names clipped, so that different names stay different.

    Names that start alike lose their middle instead of their end. If that fails, they stay whole.
    """
    short = {name: clipped(name, most) for name in names}
    for alike in _colliding(short):
        shared = next(i for i, letters in enumerate(zip_longest(*alike)) if len(set(letters)) > 1)
        head = most // 3
        room = most - head - 1
        for name in alike:
            start = max(head, min(shared - 2, len(name) - room))
            short[name] = printable(f"{name[:head]}…") + clipped(name[start:], room)
    for alike in _colliding(short):
        short |= {name: printable(name) for name in alike}
    return [short[name] for name in names]


def _colliding(short: dict[str, str]) -> list[list[str]]:
    """The groups of names that share a short form."""
    groups: dict[str, list[str]] = {}
    for name, form in short.items():
        groups.setdefault(form, []).append(name)
    return [group for group in groups.values() if len(group) > 1]


def p_value(p: float) -> str:
    """As papers show it.

    >>> p_value(0.0004), p_value(0.0312)
    ('<0.001', '0.031')
    """
    return "" if math.isnan(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def is_p_value(key: object, frame: pd.DataFrame) -> bool:
    return (key == "p" or str(key).endswith("_p")) and not frame.attrs.get("headed_by_user")


def decimals_for(key: str, frame: pd.DataFrame) -> int | None:
    """The decimals that one of Julei's own statistics is shown with."""
    if "decimals" in frame.attrs:
        return frame.attrs["decimals"]
    return None if frame.attrs.get("headed_by_user") else _DECIMALS.get(key)


def columns_of(frame: pd.DataFrame) -> list[Column]:
    """A table's cells as text, with its index first if that has a name."""
    first, *others = headings(frame)
    form = _form_of_matrix(frame)
    columns = [
        Column(title, list(map(p_value, values)), True)
        if is_p_value(key, frame)
        else Column(
            title, _cells(values, decimals_for(key, frame), form), values.dtype.kind in "iuf"
        )
        for title, (key, values) in zip(others, frame.items(), strict=True)
    ]
    for (row, place), suffix in suffixes_of(frame).items():
        if row < len(frame) and place < len(columns):  # The frame may be a part of the table.
            column = columns[place]
            column.cells[row] += suffix
            if suffix.endswith(MARK):
                columns[place] = column._replace(marked=column.marked | {row})
    index = Column(first, texts(worded_index(frame)), frame.index.dtype.kind in "iuf")
    return [index, *columns] if first else columns


def _form_of_matrix(frame: pd.DataFrame) -> str | None:
    """If the rows and columns are the same things, all the entries share one format."""
    count = min(frame.shape)
    is_matrix = count > 1 and frame.index[:count].equals(frame.columns[:count])
    if is_matrix and all(dtype.kind == "f" for dtype in frame.dtypes):
        return _form(frame.to_numpy(float, na_value=np.nan), frame.attrs.get("decimals"))
    return None


def _cells(values: pd.Series, decimals: int | None, form: str | None) -> list[str]:
    if values.dtype.kind == "b":
        return [str(Phrase("T")) if value else "" for value in values.fillna(False)]
    if values.dtype.kind != "f":
        return texts(pd.Index(values)) if values.notna().all() else [_any(x) for x in values]
    numbers = values.to_numpy(float, na_value=np.nan)
    form = form or _form(numbers, decimals)
    return [number_text(number, form) for number in numbers]


def number_text(number: float, form: str = "") -> str:
    """
    >>> number_text(0.5, ".2f"), number_text(-math.inf), number_text(math.nan)
    ('0.50', '-∞', '')
    """
    return "" if math.isnan(number) else format(number, form).replace("inf", "∞")


def _form(numbers: np.ndarray, decimals: int | None) -> str:
    sizes = np.abs(numbers[np.isfinite(numbers) & (numbers != 0)])
    largest = sizes.max(initial=0.0)
    if largest >= 1e10 or (decimals is None and 0 < largest < 1e-4):
        return ".5g"
    if decimals is not None:
        return f"z.{decimals}f"
    if (sizes == np.round(sizes)).all():
        return "z.0f"
    return f"z.{2 if sizes.min() >= 100 else 4 if largest >= 0.1 else 7}f"


def _any(value: Any) -> str:
    return "" if pd.isna(value) else str(value)


def _abridged(
    frame: pd.DataFrame, rows: int = MOST_ROWS, columns: int = MOST_COLUMNS, from_end: bool = False
) -> tuple[list[Column], str]:
    if is_step(frame):
        return columns_of(frame), ""
    shown = frame.iloc[slice(-rows, None) if from_end else slice(rows), :columns]
    note = Phrase(
        "The last {shown} of {whole} (rows × columns)."
        if from_end
        else "The first {shown} of {whole} (rows × columns).",
        shown=_size(shown),
        whole=_size(frame),
    )
    return columns_of(shown), "" if shown.shape == frame.shape else str(note)


def _size(frame: pd.DataFrame) -> str:
    return f"{frame.shape[0]:,} × {frame.shape[1]:,}"


def as_text(frame: pd.DataFrame, whole: bool = False) -> str:
    """Aligned by display width, which is double for Chinese. A last column of text wraps."""
    columns, note = (columns_of(frame), "") if whole else _abridged(frame)
    lines, indent = [""] * (len(columns[0].cells) + 1), 0
    for column in columns:
        cells = [printable(cell) for cell in (column.heading, *column.cells)]
        if column.marked:  # The stars stand to the right of the digits, which stay aligned.
            cells = [x if row in column.marked else f"{x} " for row, x in enumerate(cells, -1)]
        width = max(map(_width, cells))
        for row, cell in enumerate(cells):
            padding = " " * (width - _width(cell))
            if column is columns[-1] and not column.is_number:
                lines[row] += _wrapped(cell.split(", "), indent)
            else:
                lines[row] += f"{padding}{cell}  " if column.is_number else f"{cell}{padding}  "
        indent += width + 2
    below = [printable(str(sentence)) for sentence in sentences_of(frame)]
    return "\n".join([*(line.rstrip() for line in lines), *below, note]).rstrip()


def _width(text: str) -> int:
    return len(text) if text.isascii() else cell_len(text)


def _wrapped(items: Sequence[str], indent: int) -> str:
    room = max(40, shutil.get_terminal_size().columns - indent)
    lines = [items[0]]
    for item in items[1:]:
        if _width(lines[-1]) + _width(item) + 3 > room:
            lines.append(item)
        else:
            lines[-1] += f", {item}"
    return f",\n{' ' * indent}".join(lines)


def as_html(
    frame: pd.DataFrame, rows: int = MOST_ROWS, columns: int = MOST_COLUMNS, from_end: bool = False
) -> str:
    """Numbers are left to the page, which like Jupyter aligns cells to the right."""
    shown, note = _abridged(frame, rows, columns, from_end)
    sides = ["" if column.is_number else ' style="text-align:left"' for column in shown]

    def row(tag: str, cells: Sequence[str]) -> str:
        return "<tr>{}</tr>".format(
            "".join(f"<{tag}{side}>{cell}</{tag}>" for side, cell in zip(sides, cells, strict=True))
        )

    head = row("th", [_escaped(column.heading) for column in shown])
    body = "".join(row("td", cells) for cells in zip(*map(_html_cells, shown), strict=True))
    below = "".join(f'<p class="step">{_escaped(str(each))}</p>' for each in sentences_of(frame))
    return f"<table><thead>{head}</thead><tbody>{body}</tbody></table>{below}" + (
        note and f"<p>{note}</p>"
    )


def _html_cells(column: Column) -> list[str]:
    cells = list(map(_escaped, column.cells))
    for row in column.marked:
        cells[row] = f"<mark>{cells[row]}</mark>"
    return cells


def _escaped(text: str) -> str:
    return html.escape(printable(text))
