"""What a paper is made of. All text is already in the paper's language."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

from julei.text.tables import Column
from julei.text.wording import Phrase, current_language

_SHORT = 25  # Rows
_TALL = 120  # Characters in a cell. Many such rows together could be taller than the page.


class Heading(NamedTuple):
    text: str
    level: int  # 0 for the paper's title


class Table(NamedTuple):
    key: str
    number: int
    caption: str
    columns: list[Column]
    note: str = ""
    stubs: int = 1  # So many of the first columns name the rows.

    @property
    def word(self) -> str:
        return str(Phrase("Table"))

    def stays_with_next(self, row: int) -> bool:
        """A short table is kept on one page. A long one leaves no row alone, nor its note."""
        count = len(self.columns[0].cells)
        if row == count - 1:
            return bool(self.note)
        if any(len(column.cells[row]) > _TALL for column in self.columns):
            return False
        return count <= _SHORT or row < 2 or row == count - 2

    def side(self, place: int) -> str:
        """Numbers line up on the right, and the names of the rows on the left."""
        if place < self.stubs:
            return "left"
        if self.columns[place].is_number:
            is_by_text = place + 1 < len(self.columns) and self._is_long_text(place + 1)
            return "center" if is_by_text else "right"
        return "left" if self._is_long_text(place) else "center"

    def _is_long_text(self, place: int) -> bool:
        return max(map(len, self.columns[place].cells)) > 25


class Picture(NamedTuple):
    key: str
    number: int
    caption: str
    draw: Callable[[], Any]

    @property
    def word(self) -> str:
        return str(Phrase("Figure"))


type Exhibit = Table | Picture


class Sentence(NamedTuple):
    words: Phrase
    cites: tuple[str, ...] = ()  # The keys of the tables and figures that back it up


class Paragraph(NamedTuple):
    sentences: list[Sentence]
    exhibits: list[Exhibit]  # Those that it may cite

    def pieces(self, kinds: Any = (Table, Picture)) -> Iterator[str | Exhibit]:
        """Its text, with the cited exhibits in brackets before each sentence's full stop."""
        space, left, comma, right = (
            ("", "（", "、", "）") if current_language() == "zh" else (" ", " (", ", ", ")")
        )
        for place, sentence in enumerate(self.sentences):
            text = (space if place else "") + str(sentence.words)
            cited = [x for x in self.exhibits if x.key in sentence.cites and isinstance(x, kinds)]
            if not cited:
                yield text[:-1] if text.endswith("..") else text  # As after "spp."
                continue
            yield text[:-1]
            yield left
            for order, (_, alike) in enumerate(groupby(cited, type)):
                first, *others = alike
                yield from (comma, first) if order else (first,)
                if len(others) > 1 and others[-1].number - first.number == len(others):
                    yield from ("–", others[-1])
                else:
                    yield from (piece for other in others for piece in (comma, other))
            yield right + text[-1]


type Block = Heading | Paragraph | Table | Picture
