"""The INPUT statement: what it asks for, and reading that from lines of text."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import cycle
from string.templatelib import Template
from typing import NamedTuple
from unicodedata import east_asian_width

from julei.sas.language.datasets import spelt_out
from julei.sas.language.source import ProgramError
from julei.sas.language.syntax import Entry, unquoted
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase

_INFORMAT = re.compile(r"(\$?)(char|f|best|comma|dollar|percent|)([0-9]*)\.([0-9]*)", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")
_FILLER = "\0"  # The second column of a wide character


class Field(NamedTuple):
    name: str
    is_text: bool = False
    start: int | None = None  # Its column, from 0
    width: int | None = None  # None for list input, which reads up to a delimiter
    decimals: int = 0  # Implied, where a value has no point
    has_blanks: bool = False  # `&`: only two blanks end it
    has_commas: bool = False  # COMMA, DOLLAR or PERCENT: it may be written as $1,200 or (500)
    is_percent: bool = False  # PERCENT: a % after it divides it by 100
    is_lenient: bool = False  # `??`: a value that is not a number becomes missing


type Item = Field | str  # Or a pointer: "@5", "+2", "#2", "/", "@" or "@@"


def items_of(entries: list[Entry], informats: Mapping[str, str]) -> Iterator[Item]:
    """The fields and pointers of INPUT. `informats` are the defaults from INFORMAT statements."""
    for entry in entries:
        names = [name for variables in entry.variables for name in spelt_out(variables)]
        if not names:
            yield from entry.words
        elif entry.is_group and any("." in word for word in entry.words):
            yield from _grouped(names, entry.words)
        elif any(word[0] in "@+#/" for word in entry.words):
            raise InputError("In INPUT, the brackets after a list of variables need an informat.")
        else:  # What follows x1-x8 applies to them all.
            is_plain = not any("." in word or word[0].isdigit() for word in entry.words)
            for name in names:
                informat = informats.get(name.lower()) if is_plain else None
                yield _field(name, [*entry.words, ":", informat] if informat else entry.words)


def _grouped(names: list[str], words: list[str]) -> Iterator[Item]:
    """`(a b c) (+1 5.)`: the list of informats repeats until each variable has one."""
    supply = cycle(words)
    for name in names:
        own: list[str] = []
        while not own or "." not in own[-1]:
            if (word := next(supply))[0] in "@+#/":
                yield word
            else:
                own.append(word)
        yield _field(name, own)


def _field(name: str, words: list[str]) -> Field:
    result = Field(name, "$" in words, has_blanks="&" in words, is_lenient="?" in "".join(words))
    for word in words:
        if "." in word:
            if not (informat := _INFORMAT.fullmatch(word)):
                raise InputError(t"The informat {word} is not supported. Read {name} as text, $.")
            is_listed = ":" in words or "&" in words
            result = result._replace(
                is_text=result.is_text or bool(informat[1]),
                width=result.width or (None if is_listed else int(informat[3] or 0) or None),
                decimals=int(informat[4] or 0),
                has_commas=informat[2].lower() in ("comma", "dollar", "percent"),
                is_percent=informat[2].lower() == "percent",
            )
        elif word[0].isdigit():
            first, last = int(word.partition("-")[0]), int(word.rpartition("-")[2])
            if not 1 <= first <= last or result.width:
                raise InputError(t"{word} cannot be the columns of {name}.")
            result = result._replace(start=first - 1, width=last - first + 1)
    return result


def _without_punctuation(text: str) -> str:
    """As the COMMA informat reads a number: an opening bracket is a minus sign."""
    digits = re.sub("[,$% )]", "", text)
    return f"-{digits[1:]}" if digits.startswith("(") else digits


class Layout(NamedTuple):
    """What INFILE says about the lines."""

    delimiters: str = " "
    is_csv: bool = False  # DSD: quotes are removed, and two delimiters enclose a missing value
    stays_on_line: bool = False  # MISSOVER or TRUNCOVER
    file: str | None = None


class _NoMoreLines(Exception):
    pass


@dataclass
class Reader:
    """Reads observations from numbered lines, moving a pointer through them as SAS does."""

    lines: Sequence[tuple[int, str]]
    layout: Layout
    notes: dict[str, int] = field(default_factory=dict)  # Each with the line where it first arose
    _row: int = -1
    _text: str = ""
    _column: int = 0

    def __post_init__(self) -> None:
        gap = f"[{re.escape(self.layout.delimiters)}]"
        other = f"[^{gap[1:]}"
        if self.layout.is_csv:
            quoted = f' *"(?:[^"]|"")*" *(?={gap}|$)'
            self._word = self._phrase = re.compile(f"({quoted}|{other}*){gap}?")
        else:
            self._word = re.compile(f"{gap}*+({other}+){gap}?")
            self._phrase = re.compile(f"{gap}*+({other}+(?:{gap}{other}+)*){gap}?")

    def rows(self, inputs: list[list[Item]]) -> Iterator[dict[str, float | str]]:
        """Carry out the INPUT statements until the lines run out. `@` and `@@` hold a line."""
        is_held = False
        while True:
            row: dict[str, float | str] = {}
            before = (self._row, self._column)
            try:
                if is_held and not self._text[self._column :].strip():
                    is_held = False
                for items in inputs:
                    if not is_held:
                        self._go_to(self._row + 1)
                    self._carry_out(items, row)
                    is_held = bool(items) and items[-1] in ("@", "@@")
            except _NoMoreLines:
                if row:
                    self._note(t"The data end in the middle of an observation, which is left out.")
                return
            is_held = is_held and inputs[-1][-1] == "@@"
            if (self._row, self._column) <= before:
                raise InputError("With @@, this INPUT would read the same columns for ever.")
            yield row

    def _carry_out(self, items: list[Item], row: dict[str, float | str]) -> None:
        first = furthest = self._row
        for item in items:
            if isinstance(item, Field):
                row[item.name] = self._value(item, is_flowing=items[-1] == "@@" or not row)
            elif item == "/" or item[0] == "#":
                self._go_to(self._row + 1 if item == "/" else first + max(1, int(item[1:])) - 1)
            elif item[-1] != "@":
                offset = int(item[1:])
                self._column = self._column + offset if item[0] == "+" else max(0, offset - 1)
            furthest = max(furthest, self._row)
        if furthest > self._row:
            self._go_to(furthest)

    def _go_to(self, row: int) -> None:
        if row >= len(self.lines):
            raise _NoMoreLines
        text = self.lines[row][1]
        if not text.isascii():  # A Chinese character takes two columns, as it does in GBK.
            text = text.replace("\u3000", "  ").replace("\xa0", " ")
            text = "".join(x + _FILLER if east_asian_width(x) in "WF" else x for x in text)
        self._text = text if "\t" in self.layout.delimiters else text.expandtabs()
        self._row, self._column = row, 0

    def _value(self, wanted: Field, is_flowing: bool) -> float | str:
        if wanted.width is None:
            text = self._listed(wanted, is_flowing)
        else:
            start = self._column if wanted.start is None else wanted.start
            self._column = start + wanted.width
            text = self._text[start : self._column]
        text = text.replace(_FILLER, "").strip()
        if text in ("", "."):
            return "" if wanted.is_text else math.nan
        if wanted.is_text:
            return text
        digits = _without_punctuation(text) if wanted.has_commas else text
        if _NUMBER.fullmatch(digits) and math.isfinite(value := float(digits)):
            places = wanted.decimals if digits.lstrip("+-").isdigit() else 0
            if wanted.is_percent and "%" in text:
                places += 2
            return float(Decimal(repr(value)).scaleb(-places)) if places else value
        if wanted.is_lenient:
            return math.nan
        line = self.lines[self._row][0]
        problem = (
            t"{wanted.name} is numeric, but its value is {shown(text[:40])}. For text, write $ "
            t"after the name in INPUT; for a missing value, write a point."
        )
        if self.layout.file:
            raise InputError(t"In line {line:,} of {self.layout.file}, {problem}")
        raise ProgramError.at(line, problem)

    def _listed(self, wanted: Field, is_flowing: bool) -> str:
        pattern, is_csv = self._phrase if wanted.has_blanks else self._word, self.layout.is_csv
        while True:
            match = pattern.match(self._text, self._column)
            if match and self._column <= len(self._text) and self._text.strip():
                break
            if self.layout.stays_on_line:
                return ""
            if not is_flowing:
                self._note(t"A line has too few values, so INPUT went on to the next, as SAS does.")
            self._go_to(self._row + 1)
        text = match[1].strip()
        self._column = match.end() + (is_csv and match.end() == match.end(1))
        return unquoted(text) if is_csv and len(text) > 1 and text[0] == text[-1] == '"' else text

    def _note(self, message: Template) -> None:
        self.notes.setdefault(str(Phrase(message)), self.lines[self._row][0])
