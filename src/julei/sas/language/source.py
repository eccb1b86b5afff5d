"""Cutting a program into statements, and tying errors to their lines.

No grammar can do the cutting: a quote means nothing in a comment or among data lines.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from julei.text.errors import InputError

CARDS = ("cards", "datalines", "lines", "cards4", "datalines4", "lines4")
COSMETIC = r"g?options?|ods|format|dm|page|skip|(?:axis|symbol|legend|pattern|footnote)\d*"
STRING = r"""(?:'(?:[^']|'')*+'|"(?:[^"]|"")*+")"""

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
    first: int = 1  # Its number

    def total(self) -> int:
        return self.text.count("\n") + (self.text[-1:] not in ("", "\n"))

    def numbered(self) -> list[tuple[int, str]]:
        return list(enumerate(self.text.split("\n")[: self.total()], self.first))

    def between(self, first: int, last: int | None) -> Lines:
        """Both are counted from 1, and included."""
        text = self.text
        if last is not None:
            text = "".join(
                f"{line}\n" for line in text.split("\n", last)[: min(last, self.total())]
            )
        return Lines("".join(text.split("\n", first - 1)[first - 1 :]), self.first + first - 1)


class Statement(NamedTuple):
    line: int
    keyword: str  # In lower case; empty for an assignment
    text: str  # What follows the keyword, with comments blanked out
    cards: Lines = Lines()  # The data lines that follow it


class ProgramError(InputError):
    """An error that names its line."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(f"Line {line}: {message}")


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
        raise ProgramError(line, message) from None


def check_ended(statement: Statement) -> None:
    """A statement that is not parsed would, with its semicolon lost, swallow the next unseen."""
    if found := _SWALLOWED.search(re.sub(STRING, "\n", statement.text)):
        raise InputError(
            f"The {statement.keyword.upper()} statement seems to lack its semicolon."
            + " SAS needs the plain ASCII form of this sign." * found[0].startswith("；")
        )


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
            raise ProgramError(line, f"The {piece} that opens here is never closed.")
        if piece[0] == "%" and len(piece) > 1:
            raise ProgramError(line, f"Macros are not supported: {piece}. Write the steps out.")
        pieces.append(" " + "\n" * piece.count("\n") if piece.startswith("/*") else piece)
        line += piece.count("\n")
    body = "".join(pieces)
    return ("run" if body.startswith("*") else body), len(text)  # A last comment may stay open.


def _data_lines(statement: Statement, text: str, place: int, line: int) -> tuple[Lines, int]:
    """They run from the next line up to the first that holds a semicolon, or four for CARDS4."""
    start = text.find("\n", place) + 1 or len(text)
    if statement.text.strip() or _end_of(_BETWEEN, text[place:start], 0) < start - place:
        name = statement.keyword.upper()
        raise ProgramError(line, f"{name} ends with a semicolon, and its data begin on a new line.")
    closing = text.find("\n;;;;" if statement.keyword.endswith("4") else ";", start - 1)
    stop = len(text) if closing < 0 else max(start, text.rfind("\n", 0, closing + 1) + 1)
    cards, last = Lines(text[start:stop], line + 1), text[stop : max(stop, closing)]
    if last.strip() and not _AFTER_DATA.match(last):
        raise ProgramError(
            cards.first + cards.total(),
            "SAS does not read a line that holds a semicolon as data. End the data with a "
            "semicolon on a line of its own.",
        )
    return cards, stop
