"""Cutting a program into statements, and giving errors their line numbers.

The grammar cannot do the cutting, because a quote means nothing in a comment or a data line.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from string.templatelib import Template
from typing import NamedTuple

from julei.text.errors import InputError
from julei.text.wording import Phrase

CARDS = ("cards", "datalines", "lines", "cards4", "datalines4", "lines4")
COSMETIC = r"g?options?|ods|format|dm|page|skip|(?:axis|symbol|legend|pattern|footnote)\d*"
STRING = r"""(?:'(?:[^']|'')*+'|"(?:[^"]|"")*+")"""
NEEDS_ASCII = t" SAS needs the plain ASCII form of this sign."

_BETWEEN = re.compile(r"(?:[\s;\x1a]+|/\*.*?\*/|%?\*[^;]*;)*", re.DOTALL)
_PIECE = re.compile(rf"""/\*.*?\*/|{STRING}|/\*|%[^\W\d]\w*|[^;'"/%]+|.""", re.DOTALL)
_KEYWORD = re.compile(r"\w+\b(?!\s*=)")
_SWALLOWED = re.compile(
    r"[\n；]\s*(proc|var|by|freq|id|copy|rmsstd|data|set|input|keep|drop|where|if)\s+[^\W\d]", re.I
)
# What may follow data lines in the place of a lone semicolon.
_AFTER_DATA = re.compile(rf"\s*(?:/?\*|(?:run|quit|proc|data|title\d*|{COSMETIC})\b)", re.I)
_IN_SAS = {
    "neighbors": "K=", "radius": "R=", "max_k": "MAXCLUSTERS=", "columns": "VAR",
    "k": "NCLUSTERS=", "min_size": "DOCK=", "rmsstd": "RMSSTD",
}  # fmt: skip


class Lines(NamedTuple):
    """Lines of data, which are split only if they must be read one by one."""

    text: str = ""
    first: int = 1  # The number of the first line

    def total(self) -> int:
        return self.text.count("\n") + (self.text[-1:] not in ("", "\n"))

    def numbered(self) -> list[tuple[int, str]]:
        return list(enumerate(self.text.split("\n")[: self.total()], self.first))

    def between(self, first: int, last: int | None) -> Lines:
        """The lines from `first` to `last`, both included and counted from 1."""
        text = self.text
        if last is not None:
            kept = text.split("\n", last)[: min(last, self.total())]
            text = "".join(f"{line}\n" for line in kept)
        return Lines("".join(text.split("\n", first - 1)[first - 1 :]), self.first + first - 1)


class Statement(NamedTuple):
    line: int
    keyword: str  # In lower case; empty for an assignment
    text: str  # What follows the keyword, with comments blanked out
    cards: Lines = Lines()  # The data lines that follow it


class ProgramError(InputError):
    """An error that names its line."""

    @classmethod
    def at(cls, line: int, message: Phrase | Template | str) -> ProgramError:
        return cls(t"Line {line}: {message}")


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give this line to the errors that have none, and spell the library's options as SAS does."""
    try:
        yield
    except ProgramError:
        raise
    except InputError as error:
        message = re.sub(
            r"`(\w+)=`", lambda name: _IN_SAS.get(name[1], f"{name[1].upper()}="), str(error)
        )
        raise ProgramError.at(line, message) from None


def check_ended(statement: Statement) -> None:
    """Refuse an unparsed statement that lacks its semicolon: it would hide the next statement."""
    if found := _SWALLOWED.search(re.sub(STRING, "\n", statement.text)):
        name, hint = statement.keyword.upper(), NEEDS_ASCII if found[0][0] == "；" else ""
        raise InputError(t"The {name} statement seems to lack its semicolon.{hint}")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def statements(program: str) -> Iterator[Statement]:
    text = with_line_feeds(program.removeprefix("\ufeff"))
    place, line, counted = 0, 1, 0
    while (place := _end_of(_BETWEEN, text, place)) < len(text):
        line, counted = line + text.count("\n", counted, place), place
        body, place = _up_to_semicolon(text, place, line)
        keyword = body[: _end_of(_KEYWORD, body, 0)]
        statement = Statement(line, keyword.lower(), body[len(keyword) :])
        if statement.keyword in CARDS:
            cards, place = _data_lines(statement, text, place, line + body.count("\n"))
            statement = statement._replace(cards=cards)
        yield statement


def _end_of(pattern: re.Pattern[str], text: str, place: int) -> int:
    match = pattern.match(text, place)
    return match.end() if match else place


def _up_to_semicolon(text: str, place: int, line: int) -> tuple[str, int]:
    pieces: list[str] = []
    for match in _PIECE.finditer(text, place):
        piece = match[0]
        if piece == ";":
            return "".join(pieces), match.end()
        if piece in ("'", '"', "/*"):
            raise ProgramError.at(line, t"The {piece} that opens here is never closed.")
        if piece[0] == "%" and len(piece) > 1:
            raise ProgramError.at(line, t"Macros are not supported: {piece}. Write the steps out.")
        pieces.append(" " + "\n" * piece.count("\n") if piece.startswith("/*") else piece)
        line += piece.count("\n")
    body = "".join(pieces)
    return ("run" if body.startswith("*") else body), len(text)  # A last comment needs no `;`.


def _data_lines(statement: Statement, text: str, place: int, line: int) -> tuple[Lines, int]:
    """The data lines and where they end: before the first line with `;`, or `;;;;` for CARDS4."""
    start = text.find("\n", place) + 1 or len(text)
    if statement.text.strip() or _end_of(_BETWEEN, text[place:start], 0) < start - place:
        name = statement.keyword.upper()
        raise ProgramError.at(
            line, t"{name} ends with a semicolon, and its data begin on a new line."
        )
    closing = text.find("\n;;;;" if statement.keyword.endswith("4") else ";", start - 1)
    stop = len(text) if closing < 0 else max(start, text.rfind("\n", 0, closing + 1) + 1)
    cards, last = Lines(text[start:stop], line + 1), text[stop : max(stop, closing)]
    if last.strip() and not _AFTER_DATA.match(last):
        raise ProgramError.at(
            cards.first + cards.total(),
            t"SAS does not read a line that holds a semicolon as data. End the data with a "
            t"semicolon on a line of its own.",
        )
    return cards, stop
