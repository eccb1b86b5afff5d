"""Text files as grids. The head is split cell by cell, and the rest at the speed of pandas."""

import codecs
import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from julei.data.files import words
from julei.data.files.cells import Kind, is_number, kind
from julei.data.files.grid import Grid, head_length
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
SEPARATORS = "\t;|,，"
_SPELT = {"tab": "\t", "\\t": "\t", "space": " ", "\\s+": " ", "comma": ",", "semicolon": ";"}
_SAMPLE = 200_000  # Bytes
_GAP = re.compile(r"\s*\t\s*|\s{2,}")
_PADDED = re.compile(r"\s*([\u3400-\u9fff])\s+([\u3400-\u9fff])(?=\s)")  # 北  京

Source = Path | bytes


def content(source: Source, count: int = -1) -> bytes:
    with _stream(source) as stream:
        return stream.read(count)


def _stream(source: Source) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def text_grid(source: Source, encoding: str | None, sep: str | None, notes: list[Phrase]) -> Grid:
    """A file that is UTF-8 already stays on disk, where pandas can read it on several threads."""
    data = source
    # As signed bytes, only those of ASCII text are positive.
    if encoding or isinstance(source, bytes) or np.memmap(source, np.int8, "r").min() <= 0:
        raw = content(source)
        text = as_utf8(raw, encoding, notes)
        if b"\0" in text:
            raise InputError("The file is not text, or its encoding is unusual: give `encoding=`.")
        data = source if text is raw else text
        del raw, text
    if re.match(rb'\s*(<[?!a-zA-Z][^>]*>\s*<|\{\s*"|\[\s*[\[{])', content(data, _SAMPLE)):
        raise InputError("The file holds HTML, XML or JSON. Save its table as CSV or xlsx.")
    sep = _separator(_sample(data)) if sep is None else _SPELT.get(sep, sep)
    if len(sep) != 1 or sep in '"\r\n':
        raise InputError(f"`sep=` takes one character, or tab or space; got {shown(sep)}.")
    if sep == " ":
        data = _evenly_spaced(_unpadded(content(data)))
    elif not sep.isascii():
        data, sep = content(data).replace(sep.encode(), b","), ","
    return _split(data, sep)


def as_utf8(raw: bytes, encoding: str | None, notes: list[Phrase]) -> bytes:
    is_ascii = raw.isascii()
    if encoding is None:
        import chardet

        # Lines of plain ASCII say nothing about the encoding, and there may be very many.
        first = 0 if is_ascii else int((np.frombuffer(raw, np.uint8) > 127).argmax())
        start = raw.rfind(b"\n", 0, first) + 1
        encoding = chardet.detect(raw[start : start + _SAMPLE], include_encodings=ENCODINGS)[
            "encoding"
        ]
        if encoding is None:
            raise InputError(
                "The file is not text, a workbook, or a Parquet, SAS, SPSS or Stata file. If it is "
                "compressed, unpack it. If it is text, give `encoding=`."
            )
        if not encoding.lower().startswith(("ascii", "utf")):
            notes.append(Phrase("Decoded as {name} (`encoding=` overrides).", name=encoding))
    try:
        if is_ascii and encoding == "ascii":
            return raw
        text = raw.decode(encoding)
        is_utf8 = codecs.lookup(encoding).name == "utf-8"
        return (raw if is_utf8 else text.encode()).removeprefix(codecs.BOM_UTF8)
    except LookupError:
        raise InputError(f"`encoding=` names no known encoding: {shown(encoding)}.") from None
    except UnicodeError as error:
        line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not valid {encoding}. The file is cut short or damaged, or has "
            "another encoding: give `encoding=`."
        ) from None


def _lines(data: Source) -> Iterator[str]:
    with io.TextIOWrapper(_stream(data), "utf-8", newline="") as lines:
        yield from lines


def _fields(lines: Iterable[str], sep: str) -> list[list[str]]:
    """Each line split on its own, so that a quote left open spoils only one."""
    return [next(_records([line.strip(" \r\n")], sep), []) for line in lines]


def _records(lines: Iterable[str], sep: str) -> Any:
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def _sample(data: Source) -> list[str]:
    """The beginnings of the first lines, without the remarks."""
    lines = (line[:2000] for line in islice(_lines(data), 200))
    return [line for line in lines if line.strip() and not words.REMARK.match(line)]


def _separator(lines: list[str]) -> str:
    """The likeliest mark, unless another splits all the lines alike and it does not."""
    best = _likeliest_separator(lines)
    if not _unevenness(_fields(lines, best)):
        return best
    splits = ((sep, _fields(lines, sep)) for sep in SEPARATORS)
    even = (sep for sep, rows in splits if len(rows[0]) > 1 and not _unevenness(rows))
    is_headed = not any(map(is_number, _fields(lines[:1], best)[0]))
    return next(even, best) if is_headed else best


def _likeliest_separator(lines: list[str]) -> str:
    """Of the marks that split most lines, the one that leaves the most digits in whole numbers."""

    def digits(rows: list[list[str]]) -> int:
        numbers = "".join(cell for row in rows for cell in row[:30] if is_number(cell))
        return sum(map(str.isdigit, numbers))

    numbered = (line for line in reversed(lines) if re.search(r"\d\W*$|\d\W+\d", line))
    lines = list(islice(numbered, 30)) or lines
    splits = {sep: _fields(lines, sep) for sep in SEPARATORS + " "}
    usual = [s for s in SEPARATORS if 2 * sum(len(row) > 1 for row in splits[s]) >= len(lines)]
    if not usual:
        return " "
    best = max(usual, key=lambda sep: digits(splits[sep]))
    has_runs = any(sum(map(is_number, row)) > 1 for row in splits[" "])
    if best == "," and has_runs and digits(splits[" "]) > digits(splits[best]):
        return " "  # The commas are within the numbers.
    if best == "\t" and _unevenness(splits["\t"]) and _is_tab_aligned(lines):
        return " "
    return best


def _unevenness(rows: list[list[str]]) -> int:
    """How many rows differ from the usual length."""
    return len(rows) - max(Counter(map(len, rows)).values(), default=0)


def _is_tab_aligned(lines: list[str]) -> bool:
    return not _unevenness([_GAP.split(line.strip()) for line in lines])


def _unpadded(data: bytes) -> bytes:
    """Aligned text with names such as 北  京 closed up, unless they are two fields."""
    rows = [(line.split(), _PADDED.match(line)) for line in _sample(data)]
    entries = [i for i, (row, _) in enumerate(rows) if any(map(is_number, row[1:]))]
    if not any(rows[i][1] for i in entries):
        return data
    rows = [rows[i] for i in (max(0, entries[0] - 1), *entries)]  # With the header
    pairs = {found.groups() for _, found in rows if found}
    length = max(len(row) for row, found in rows if found)
    others = [len(row) for row, found in rows if not found]
    is_category = 2 * len({second for _, second in pairs}) <= len(pairs)
    if is_category or length in others:
        return data
    lines = (_PADDED.sub(r"\1\2", x, 1) if _PADDED.match(x) else x for x in _lines(data))
    return "".join(lines).encode()


def _evenly_spaced(data: bytes) -> bytes:
    """Aligned text with spaces between its fields, and none but no-break spaces within them."""
    sample = _sample(data)
    by_space = _fields((" ".join(line.split()) for line in sample), " ")
    by_gap = [_GAP.split(line.strip()) for line in sample]
    entries = [row for row in by_gap if any(map(is_number, row))]
    has_runs = any(sum(map(is_number, cell.split())) > 1 for row in by_gap for cell in row)
    gaps_part_fields = bool(entries) and not _unevenness(entries) and not has_runs
    lines: Iterable[str] = _lines(data)
    if b'"' in data:  # Quotes already hold the names together.
        pass
    elif all(len(row) == 1 for row in by_gap) and not any(is_number(r[-1]) for r in by_space):
        lines = ("\xa0".join(line.split()) for line in lines)
    elif _unevenness(by_gap) <= _unevenness(by_space) and gaps_part_fields:
        lines = (re.sub("[ \u3000]", "\xa0", _GAP.sub("\t", line.strip())) for line in lines)
    elif width := _width_if_names_vary(by_space):
        lines = (_with_one_name(line.split(), width) for line in lines)
    text = "\n".join(line.strip() for line in lines) + "\n" * data.endswith((b"\n", b"\r"))
    return text.replace("\t", " ").replace("\u3000", " ").encode()


def _leading_words(row: list[str]) -> int:
    return len(list(takewhile(lambda cell: kind(cell) == Kind.TEXT, row)))


def _width_if_names_vary(rows: list[list[str]]) -> int:
    """The length of the rows whose name is one word, if others have longer names."""
    lengths = {_leading_words(row): len(row) for row in rows if any(map(is_number, row))}
    return lengths.get(1, 0) if max(lengths, default=0) > 1 else 0


def _with_one_name(row: list[str], width: int) -> str:
    """A line that is too long by the spaces in its name, with the name made one field."""
    count = len(row) - width + 1
    if count > 1 and _leading_words(row) == count:
        row = ["\xa0".join(row[:count]), *row[count:]]
    return " ".join(row)


def _split(data: Source, sep: str) -> Grid:
    with _stream(data) as stream:
        stream.seek(max(0, stream.seek(0, io.SEEK_END) - _SAMPLE))
        end = stream.read().decode(errors="ignore")
    tail = _fields(end.splitlines()[-20:], sep)
    # Skipping spaces slows pandas by a quarter, and a few padded cells are tidied anyway.
    is_padded = sep == " " or f"{sep} " in end or f"{sep} ".encode() in content(data, _SAMPLE)
    reader = _records(_lines(data), sep)
    head, ends, width = [], [0], max(map(len, tail), default=0)
    for row in reader:
        head.append(row)
        ends.append(reader.line_num)  # A quoted cell may span lines.
        width = max(width, len(row))
        if len(head) >= head_length(width):
            break

    def below(start: int, verbatim: Collection[int], decimal: str) -> pd.DataFrame:
        # From a file with a plain top, pandas reads on several threads.
        is_plain = isinstance(data, Path) and ends[start] == start <= 1
        skipped = start if is_plain else 0
        missing: Any = ["", *words.MISSING]
        if verbatim:
            missing = {j: [""] if j in verbatim else missing for j in range(width)}
        with _stream(data) as stream, warnings.catch_warnings():
            stream.seek(sum(len(line.encode()) for line in islice(_lines(data), ends[start])))
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                cells = pd.read_csv(
                    data if is_plain else stream,
                    skiprows=skipped,
                    compression=None,
                    sep=sep,
                    decimal="." if decimal == sep else decimal,
                    names=range(width),
                    index_col=False,
                    dtype=dict.fromkeys(verbatim, "str") or None,
                    na_values=missing,
                    keep_default_na=False,
                    skipinitialspace=is_padded,
                    skip_blank_lines=False,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                raise _unsplittable(str(error), start - skipped) from None
        return cells.set_axis(cells.index + start + 1)

    def lengths() -> list[int]:
        return list(map(len, _records(_lines(data), sep)))

    is_short = len(tail) > 2 and len(tail[-1]) < len(tail[-2]) == len(tail[-3])
    return Grid(head, below, sep, is_short and not end.endswith(("\n", "\r")), lengths)


def _unsplittable(reason: str, start: int) -> InputError:
    if found := re.search(r"in line (\d+), saw (\d+)", reason):
        return InputError(
            f"Line {start + int(found[1]):,} has {found[2]} fields, more than the others. Put "
            "quotes around a cell that holds the separator, or name another with `sep=`."
        )
    if found := re.search(r"EOF inside string starting at row (\d+)", reason):
        return InputError(
            f"The quote opened in line {start + int(found[1]) + 1:,} is never closed. The file "
            "may be cut short."
        )
    return InputError(f"The lines cannot be split into fields ({reason.strip()}). Check `sep=`.")
