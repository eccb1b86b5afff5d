"""Text that is aligned by spaces, where a space may separate two fields or lie within a name."""

import re
from itertools import takewhile

import numpy as np

from julei.compute.arrays import Bools
from julei.data.files.cells import Kind, is_number, kind
from julei.data.files.formats.separator import GAP, fields, first_lines, unevenness
from julei.data.files.formats.source import (
    Bytes,
    Source,
    content,
    holds,
    is_ascii_without,
    lines_of,
)

_TAB, _SPACE = b"\t "
_FEEDS = b"\f\v"  # Form feed and vertical tab, which pandas does not take for white space
_PADDED = re.compile(r"\s*([\u3400-\u9fff])\s+([\u3400-\u9fff])(?=\s)")  # 北  京
_WIDE_GAP = re.compile(r"[^\S\r\n]{2,}")
_LINE = re.compile(r"[^\r\n]+")
_LONE_SPACE = re.compile(r" (?=\S)(?<=\S )")


def with_names_joined(data: Source) -> Source:
    """The text with each space within a name made a no-break space, so that it splits no field."""
    if not is_ascii_without(data, _FEEDS):
        text = content(data).translate(bytes.maketrans(_FEEDS, b"  "))
        return content(_joined(_unpadded(text), is_ascii=False)).replace("\u3000".encode(), b" ")
    has_gaps = holds(data, lambda _, byte, __: (byte == _SPACE) | (byte == _TAB))
    return _joined(data, is_ascii=True) if has_gaps else data


def is_padded(data: Source) -> bool:
    """Whether there is a tab, or any space but a single one between two fields."""
    return holds(data, _is_padding)


def _is_padding(before: Bytes, byte: Bytes, after: Bytes) -> Bools:
    return (byte == _TAB) | ((byte == _SPACE) & (np.minimum(before, after) <= _SPACE))


def _is_lone_space(before: Bytes, byte: Bytes, after: Bytes) -> Bools:
    return (byte == _SPACE) & (np.minimum(before, after) > _SPACE)


def _unpadded(data: bytes) -> bytes:
    """Close up padded names such as 北  京, unless the two characters are separate fields."""
    rows = [(line.split(), _PADDED.match(line)) for line in first_lines(data)]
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
    lines = (_PADDED.sub(r"\1\2", x, 1) if _PADDED.match(x) else x for x in lines_of(data))
    return "".join(lines).encode()


def _joined(data: Source, is_ascii: bool) -> Source:
    sample = first_lines(data)
    by_space = fields((" ".join(line.split()) for line in sample), " ")
    by_gap = [GAP.split(line.strip()) for line in sample]
    entries = [row for row in by_gap if any(map(is_number, row))]
    has_runs = any(sum(map(is_number, cell.split())) > 1 for row in by_gap for cell in row)
    gaps_part_fields = bool(entries) and not unevenness(entries) and not has_runs
    is_words = all(len(r) == 1 for r in by_gap) and not any(is_number(r[-1]) for r in by_space)
    is_gapped = gaps_part_fields and unevenness(by_gap) <= unevenness(by_space)
    width = _width_if_names_vary(by_space)
    if not (is_words or is_gapped or width):
        return data
    if is_gapped and is_ascii and not (is_words or holds(data, _is_lone_space)):
        return data
    text = content(data).decode()
    if '"' in text:  # Quotes already hold the names together.
        return data
    if is_words:
        text = _LINE.sub(lambda line: "\xa0".join(line[0].split()), text)
    elif is_gapped:
        text = text if text.isascii() else _WIDE_GAP.sub("\t", text)
        text = _LONE_SPACE.sub("\xa0", text.replace("\u3000", " "))
    else:
        text = _LINE.sub(lambda line: _with_one_name(line[0].split(), width), text)
    return text.encode()


def _leading_words(row: list[str]) -> int:
    return len(list(takewhile(lambda cell: kind(cell) == Kind.TEXT, row)))


def _width_if_names_vary(rows: list[list[str]]) -> int:
    """The length of the rows whose name is one word, if others have longer names."""
    lengths = {_leading_words(row): len(row) for row in rows if any(map(is_number, row))}
    return lengths.get(1, 0) if max(lengths, default=0) > 1 else 0


def _with_one_name(row: list[str], width: int) -> str:
    """Join the words of a row's name, if they are why the row has more than `width` fields."""
    count = len(row) - width + 1
    if count > 1 and _leading_words(row) == count:
        row = ["\xa0".join(row[:count]), *row[count:]]
    return " ".join(row)
