"""A file, or its bytes, as UTF-8 text."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
SAMPLE = 200_000  # Bytes

Source = Path | bytes


def content(source: Source, count: int = -1) -> bytes:
    with opened(source) as stream:
        return stream.read(count)


def opened(source: Source) -> BinaryIO:
    return source.open("rb") if isinstance(source, Path) else io.BytesIO(source)


def as_utf8(raw: bytes, encoding: str | None, notes: list[Phrase]) -> bytes:
    is_ascii = raw.isascii()
    if encoding is None:
        import chardet

        # Lines of plain ASCII say nothing about the encoding, and there may be very many.
        first = 0 if is_ascii else int((np.frombuffer(raw, np.uint8) > 127).argmax())
        start = raw.rfind(b"\n", 0, first) + 1
        encoding = chardet.detect(raw[start : start + SAMPLE], include_encodings=ENCODINGS)[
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


def lines_of(data: Source) -> Iterator[str]:
    with io.TextIOWrapper(opened(data), "utf-8", newline="") as lines:
        yield from lines
