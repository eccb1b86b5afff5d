"""Text files as grids. The csv module splits the first rows, and pandas reads the rest faster."""

import io
import re
import warnings
from collections.abc import Collection, Iterable
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pandas as pd

from julei.compute.warning_filters import own_warning_filters
from julei.data.files import words
from julei.data.files.cells import Kind, kind
from julei.data.files.formats.aligned import is_padded, with_names_joined
from julei.data.files.formats.separator import fields, records, separator
from julei.data.files.formats.source import SAMPLE, Source, content, holds, lines_of, opened
from julei.data.files.grid import Grid, head_length, lines_to_skip
from julei.text.errors import InputError, shown

_BYTES_PER_COLUMN = 5_000  # Shorter columns are read whole, as pandas is slow to join many pieces.
_QUOTED = rb'(?<![^\s,;|])"(?:[^"]++|"")*+"(?![^\s,;|])'
_ROW = re.compile(rb'(?!\Z)(?:[^"\r\n]++|%b|")*+(?:\r\n?|\n)?' % _QUOTED)
_SPELT = {"tab": "\t", "\\t": "\t", "space": " ", "\\s+": " ", "comma": ",", "semicolon": ";"}


def text_grid(data: Source, sep: str | None, skipped: list[range]) -> Grid:
    """`data` is UTF-8 text. The `skipped` lines are emptied, so the others keep their numbers."""
    sep = sep if sep is None else _SPELT.get(sep, sep)
    if sep is not None and (len(sep) != 1 or sep in '"\r\n'):
        raise InputError(t"`sep=` takes one character, or tab or space; got {shown(sep)}.")
    blanked: set[int] = set()
    if skipped:
        data, blanked = _without_lines(data, skipped)
    sep = sep or separator(data)
    if sep == " ":
        data = with_names_joined(data)
    elif not sep.isascii():
        data, sep = content(data).replace(sep.encode(), b","), ","
    return _split(data, sep)._replace(blanked=blanked)


def _without_lines(data: Source, skipped: list[range]) -> tuple[bytes, set[int]]:
    """Lines are counted as a spreadsheet shows them: a quoted cell may hold line ends."""
    rows = _ROW.findall(content(data))
    blanked = lines_to_skip(skipped, len(rows))
    for line in blanked:
        rows[line - 1] = b"\r\n"
    return b"".join(rows), blanked


def _split(data: Source, sep: str) -> Grid:
    def trimmed(lines: Iterable[str]) -> Iterable[str]:
        return (x.replace("\t", " ").strip(" \r\n") + "\n" for x in lines) if sep == " " else lines

    with opened(data) as stream:
        size = stream.seek(0, io.SEEK_END)
        stream.seek(max(0, size - SAMPLE))
        end = stream.read().decode(errors="ignore").rstrip(" \t" if sep == " " else "")
    tail = fields(trimmed(end.splitlines()[-20:]), sep)
    # Skipping spaces slows pandas by a quarter or more, and a few padded cells are tidied anyway.
    if sep == " ":
        splitting: dict[str, Any] = {"sep": r"\s+" if is_padded(data) else sep}
    else:
        has_spaces = f"{sep} " in end or f"{sep} ".encode() in content(data, SAMPLE)
        splitting = {"sep": sep, "skipinitialspace": has_spaces}
    reader = records(trimmed(lines_of(data)), sep)
    head, ends, width = [], [0], max(map(len, tail), default=0)
    for row in reader:
        head.append(row)
        ends.append(reader.line_num)  # A quoted cell may span lines.
        width = max(width, len(row))
        if len(head) >= head_length(width):
            break

    def below(start: int, verbatim: Collection[int], decimal: str) -> pd.DataFrame:
        # pandas reads text twice as fast if it is left to see for itself that it is text.
        first = dict(enumerate(head[start] if start < len(head) else []))
        evident = [j for j in verbatim if kind(first.get(j, "")) == Kind.TEXT]
        cells = parsed(start, verbatim, set(verbatim) - set(evident), decimal)
        if all(isinstance(cells[j].dtype, pd.StringDtype) for j in evident):
            return cells
        return parsed(start, verbatim, verbatim, decimal)

    def parsed(
        start: int, verbatim: Collection[int], forced: Collection[int], decimal: str
    ) -> pd.DataFrame:
        # Given a path, pandas reads on several threads. It must then skip the top lines itself.
        top = "".join(islice(lines_of(data), ends[start]))
        is_plain = isinstance(data, Path) and ends[start] == start == top.count("\n")
        is_plain &= start <= 1 or '"' not in top
        skipped = start if is_plain else 0
        missing: Any = ["", *words.MISSING]
        if verbatim:  # pandas is slow to take a list per column, so many columns get short ones.
            if width > 100:
                missing = ["", *words.MISSING.intersection(chain(*head))]
            missing = {j: [""] if j in verbatim else missing for j in range(width)}
        with opened(data) as stream, own_warning_filters():
            stream.seek(len(top.encode()))
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                cells = pd.read_csv(
                    data if is_plain else stream,
                    skiprows=skipped,
                    compression=None,
                    decimal="." if decimal == sep else decimal,
                    names=range(width),
                    index_col=False,
                    dtype=dict.fromkeys(forced, "str") or None,
                    na_values=missing,
                    keep_default_na=False,
                    skip_blank_lines=False,
                    low_memory=size > _BYTES_PER_COLUMN * width,
                    **splitting,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                raise _unsplittable(str(error), start - skipped) from None
        cells.index += start + 1
        return cells.copy() if width > 100 else cells  # A copy stores like columns together.

    def lengths() -> list[int]:
        return list(map(len, records(trimmed(lines_of(data)), sep)))

    is_short = len(tail) > 2 and len(tail[-1]) < len(tail[-2]) == len(tail[-3])
    ends_abruptly = is_short and not end.endswith(("\n", "\r"))
    return Grid(head, below, sep, ends_abruptly, lengths, partial(_has_leading_zero, data, sep))


def _has_leading_zero(data: Source, sep: str) -> bool:
    """Whether some field begins with 0 and another digit."""
    quote, mark, zero = f'"{sep}0'.encode()
    return holds(data, lambda a, b, c: ((a <= quote) | (a == mark)) & (b == zero) & (c - zero < 10))


def _unsplittable(reason: str, start: int) -> InputError:
    if found := re.search(r"in line (\d+), saw (\d+)", reason):
        return InputError(
            t"Line {start + int(found[1]):,} has {found[2]} fields, more than the others. Put "
            t"quotes around a cell that holds the separator, or name another with `sep=`."
        )
    if found := re.search(r"EOF inside string starting at row (\d+)", reason):
        return InputError(
            t"The quote opened in line {start + int(found[1]) + 1:,} is never closed. The file "
            t"may be cut short."
        )
    return InputError(t"The lines cannot be split into fields ({reason.strip()}). Check `sep=`.")
