"""What every result can do: describe itself, and hand over its tables."""

import html
from abc import ABC, abstractmethod

import pandas as pd

from julei.text.tables import as_html, as_text, printable
from julei.text.wording import Phrase, title


class Result(ABC):
    @abstractmethod
    def summary(self) -> list[Phrase]:
        """What was done, and by which conventions. The first line is a title."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every table, by name. They count rows and clusters from 1."""

    def highlights(self) -> dict[str, pd.DataFrame]:
        """The tables, or parts of them, that are printed."""
        return self.tables()

    def __repr__(self) -> str:
        return as_page(self.summary(), self.highlights())

    def _repr_html_(self) -> str:
        first, *lines = (html.escape(printable(str(line))) for line in self.summary())
        parts = [f"<p><b>{first}</b><br>{'<br>'.join(lines)}</p>"]
        for key, table in self.highlights().items():
            parts.append(f"<p><b>{title(key)}</b></p>{as_html(table)}")
        # The classes keep Jupyter from reading $...$ in a name as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def as_page(lines: list[Phrase], tables: dict[str, pd.DataFrame], whole: bool = False) -> str:
    """Sentences, then titled tables, as plain text."""
    parts = ["\n".join(printable(str(line)) for line in lines)]
    parts += [f"{title(key)}\n{as_text(table, whole)}" for key, table in tables.items()]
    return "\n\n".join(part for part in parts if part)
