"""What the first rows of a grid hold, counted by row and by column.

A column is numeric if, in the rows that hold any number, it holds more numbers than words.
"""

import numpy as np

from julei.data.files import words
from julei.data.files.cells import Kind, kind, number, tidy
from julei.data.files.grid import Grid


class Head:
    """The first rows of a grid, with counts of what each holds."""

    def __init__(self, grid: Grid, since: int, ragged: bool, missing: frozenset[str]) -> None:
        self.rows, self.ragged = grid.head, ragged
        self.is_spaced = grid.sep == " " and not ragged
        self.kinds = np.zeros((len(self.rows), max(map(len, self.rows))), np.int8)
        for kinds, row in zip(self.kinds, self.rows, strict=True):
            kinds[: len(row)] = list(map(kind, row))
            if missing:
                kinds[[j for j, cell in enumerate(row) if tidy(cell) in missing]] = Kind.MISSING
        is_number, is_text = self.kinds == Kind.NUMBER, self.kinds == Kind.TEXT
        self.filled = (self.kinds != Kind.EMPTY).sum(axis=1)
        self.spelt = (is_number | is_text).sum(axis=1)  # Cells that are neither empty nor missing

        self.usual_fill = np.median(self.filled)
        self.is_remark = np.array([self._reads_like_remark(i) for i in range(len(self.rows))])
        is_pair = (self.filled == 2) & is_number[:, 1:].any(axis=1)
        if 2 * (self.is_remark & is_pair).sum() > max(2, is_number.any(axis=1).sum()):
            self.is_remark &= ~is_pair  # Names such as Table 1 or #ff0000 are no remarks here.
        eligible = ~self.is_remark & (np.arange(len(self.rows)) >= since)
        sample = eligible & is_number.any(axis=1)
        if 4 * sample.sum() < (eligible & (self.filled > 1)).sum() - 8 or not sample.any():
            sample = eligible & (self.filled > 0)  # A table of text
        self.sample: list[int] = np.flatnonzero(sample).tolist()
        numbers, texts = is_number[sample].sum(axis=0), is_text[sample].sum(axis=0)
        self.is_numeric = (numbers >= texts) & (numbers > 0)
        self.is_text = texts > numbers
        self.numbers = is_number[:, self.is_numeric].sum(axis=1)
        self.words = is_text[:, self.is_numeric].sum(axis=1)  # Words in the numeric columns
        self.is_data = eligible & (self.numbers > 0) & (self.numbers >= self.words)

        fills = (self.kinds[sample] != Kind.EMPTY).sum(axis=0)
        self.used = np.flatnonzero(2 * fills >= max(1, sample.sum())).tolist() or [0]
        self.corner = int((self.kinds[sample] != Kind.EMPTY).any(axis=0).argmax())
        self.width = int(np.median(self.filled[sample])) if sample.any() else 0
        if grid.sep != " " and sample.any():  # Space-aligned text cannot show an empty cell.
            self.width = max(self.width, int((fills > 1).sum()))

    def texts(self, i: int) -> list[str]:
        cells = list(map(tidy, self.rows[i]))
        return cells + [""] * (self.kinds.shape[1] - len(cells))

    def _reads_like_remark(self, i: int) -> bool:
        is_entry = self.filled[i] > 2 and self.filled[i] >= self.usual_fill
        if is_entry and i:
            return False
        line = " ".join(filter(None, map(tidy, self.rows[i][:4])))
        first = tidy(self.rows[i][0]) if self.rows[i] else ""
        if first.startswith("# ") and self.kinds[i, 1:2].tolist() != [Kind.NUMBER]:
            return bool(self.spelt[i] > 0)
        return not is_entry and bool(words.REMARK.match(line) or first.endswith((":", "：")))

    def is_title(self, i: int) -> bool:
        """Whether a possible header looks like a title: long, or above a blank line."""
        is_apart = i + 1 < len(self.rows) and not any(map(str.strip, map(str, self.rows[i + 1])))
        first = self.texts(i)[self.corner]
        return is_apart or bool(self.is_remark[i]) or len(first.split()) > 2 or len(first) > 20

    def values(self, i: int) -> list[float]:
        """The numbers in a row, with either decimal mark."""
        values = (
            number(cell, ",") if (value := number(cell, ".")) is None else value
            for cell in self.rows[i]
        )
        return [value for value in values if value is not None]
