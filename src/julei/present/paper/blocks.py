"""What a paper is made of. All text is already in the paper's language."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from julei.text.tables import Column
from julei.text.wording import Phrase, current_language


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

    def side(self, place: int) -> str:
        """Numbers line up on the right, and the names of the rows on the left."""
        if place < self.stubs:
            return "left"
        if self.columns[place].is_number:
            return "right"
        return "left" if max(map(len, self.columns[place].cells)) > 25 else "center"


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
                yield text
                continue
            yield text[:-1]
            for order, exhibit in enumerate(cited):
                yield comma if order else left
                yield exhibit
            yield right + text[-1]


type Block = Heading | Paragraph | Table | Picture
