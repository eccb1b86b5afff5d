"""A file, or its bytes, as UTF-8 text."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
lazy import chardet

from julei.compute.arrays import Bools
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
SAMPLE = 200_000  # Bytes
# In these, ASCII stands for itself, and each line can be decoded alone.
_ASCII_BY_LINES = ("utf-8", "gb18030", "gbk", "gb2312", "cp1252", "iso8859-1")

Source = Path | bytes
Bytes = NDArray[np.uint8]


def content(source: Source, count: int = -1) -> bytes:
    with opened(source) as stream:
        return stream.read(count)


def opened(source: Source) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def unreadable(path: object, error: OSError) -> InputError:
    return InputError(t"Cannot read {path}: {Phrase(str(error.strerror))}.")


def _chunks(source: Source) -> Iterator[bytes]:
    with opened(source) as stream:
        yield from iter(partial(stream.read, SAMPLE), b"")


def is_ascii_without(source: Source, unwanted: bytes) -> bool:
    return all(part.isascii() and not any(x in part for x in unwanted) for part in _chunks(source))


def holds(source: Source, test: Callable[[Bytes, Bytes, Bytes], Bools]) -> bool:
    """Whether some byte passes `test(before, byte, after)`. Both ends count as line feeds."""
    last = b"\n"
    for chunk in chain(_chunks(source), [b"\n"]):
        text = np.frombuffer(last := last[-2:] + chunk, np.uint8)
        if test(text[:-2], text[1:-1], text[2:]).any():
            return True
    return False


def as_utf8_text(source: Source, encoding: str | None, notes: list[Phrase]) -> Source:
    """A table's text in UTF-8. A file that is UTF-8 already stays on disk, for pandas to read."""
    data = source
    if encoding or not is_ascii_without(source, b"\0"):
        raw = content(source)
        text = as_utf8(raw, encoding, notes)
        if b"\0" in text:
            raise InputError("The file is not text, or its encoding is unusual: give `encoding=`.")
        data = source if text is raw else text
    if re.match(rb'\s*(<[?!a-zA-Z][^>]*>\s*<|\{\s*"|\[\s*[\[{])', content(data, SAMPLE)):
        raise InputError("The file holds HTML, XML or JSON. Save its table as CSV or xlsx.")
    return data


def as_utf8(raw: bytes, encoding: str | None, notes: list[Phrase]) -> bytes:
    is_ascii = raw.isascii()
    if encoding is None:
        # Lines of plain ASCII say nothing about the encoding, and there may be very many.
        first = 0 if is_ascii else _first_beyond_ascii(raw)
        start = raw.rfind(b"\n", 0, first) + 1
        sample = raw[start : start + SAMPLE]
        encoding = chardet.detect(sample, include_encodings=ENCODINGS)["encoding"]
        if encoding is None:
            raise InputError(
                "The file is not text, a workbook, or a Parquet, SAS, SPSS or Stata file. If it is "
                "compressed, unpack it. If it is text, give `encoding=`."
            )
        if not encoding.lower().startswith(("ascii", "utf")):
            notes.append(Phrase("Decoded as {name} (`encoding=` overrides).", name=encoding))
    try:
        return raw if is_ascii and encoding == "ascii" else _recoded(raw, encoding)
    except LookupError:
        raise InputError(t"`encoding=` names no known encoding: {shown(encoding)}.") from None


def _recoded(raw: bytes, encoding: str) -> bytes:
    """The text in UTF-8. Where the encoding allows, pieces that are pure ASCII are not decoded."""
    name, start, pieces = codecs.lookup(encoding).name, 0, []
    by_lines = name in _ASCII_BY_LINES
    while start < len(raw):
        end = (by_lines and raw.find(b"\n", start + SAMPLE) + 1) or len(raw)
        piece = raw[start:end]
        try:
            text = None if by_lines and piece.isascii() else piece.decode(encoding)
            if name != "utf-8":
                pieces.append(piece if text is None else text.encode())
        except UnicodeError as error:
            line = raw.count(b"\n", 0, start + getattr(error, "start", 0)) + 1
            raise InputError(
                t"Line {line:,} is not valid {encoding}. The file is cut short or damaged, or has "
                t"another encoding: give `encoding=`."
            ) from None
        start = end
    return (raw if name == "utf-8" else b"".join(pieces)).removeprefix(codecs.BOM_UTF8)


def _first_beyond_ascii(raw: bytes) -> int:
    start = SAMPLE * next(i for i, chunk in enumerate(_chunks(raw)) if not chunk.isascii())
    return start + int((np.frombuffer(raw[start : start + SAMPLE], np.uint8) > 127).argmax())


def lines_of(data: Source) -> Iterator[str]:
    with io.TextIOWrapper(opened(data), "utf-8", newline="") as lines:
        yield from lines
