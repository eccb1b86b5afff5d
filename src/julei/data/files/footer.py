"""Finding the rows of a table that are not data: footnotes, summaries, and headers said again."""

from itertools import compress
from numbers import Real

import numpy as np
import pandas as pd

from julei.data.files import words
from julei.data.files.cells import Cell, tidy
from julei.data.files.grid import lines_note
from julei.data.objects import joined
from julei.text.wording import Phrase

_TAIL = 200  # How many rows at the end may be other than data


def data_rows(
    body: pd.DataFrame, variables: list[int], headings: list[str] | None, notes: list[Phrase]
) -> pd.DataFrame:
    """`body` is indexed by line and has no empty rows. `variables` are its columns of values."""
    end = _end(body, variables)
    below = body.iloc[end:]
    body = body.iloc[:end]
    summaries = _summaries_within(body, variables)
    remarks = _remarks_within(body, variables, headings)
    if summaries or remarks:
        body = body.drop(summaries + remarks)
    if _is_sum(body, variables):
        summaries.append(body.index[-1])
        body = body.iloc[:-1]
    notes += lines_note("Skipped as a summary of other rows: line {lines}.", sorted(summaries))
    notes += lines_note("Skipped as a remark or a repeated header: line {lines}.", remarks)
    if len(below):
        (note,) = lines_note(
            "Skipped the summaries and notes below the data (line {lines}: {starts}).", below.index
        )
        starts = [next(filter(None, map(tidy, row)), "")[:12] for row in below[:3].to_numpy(object)]
        notes.append(Phrase(note.template, **note.values, starts=joined(pd.Index(starts), 3)))
    return body


def _end(body: pd.DataFrame, variables: list[int]) -> int:
    """How many rows come before the summaries and footnotes."""
    tail = _Tail(body, variables)
    rows = range(len(tail.labels))
    end = next((i + 1 for i in reversed(rows) if tail.is_data(i)), len(rows))
    while end in rows and tail.is_named_like_data(end):
        end += 1
    return tail.offset + end


class _Tail:
    """The last rows of a table, with what marks each as data or not."""

    def __init__(self, body: pd.DataFrame, variables: list[int]) -> None:
        self.body, self.variables = body, variables
        self.offset = max(0, len(body) - max(20, min(_TAIL, 100_000 // body.shape[1])))
        tail = body.iloc[self.offset :]
        cells = tail.to_numpy(object)
        self.firsts = cells[:, 0]
        self.labels = [_label(row, body.columns[0] not in variables) for row in cells]
        self.is_labelled = 2 * sum(map(bool, self.labels)) > len(self.labels)

        values = cells[:, body.columns.get_indexer(variables)]
        self.counts = np.array([sum(map(_is_value, row)) for row in values])
        if not self.counts.any():  # A table of text
            self.counts = pd.notna(values).sum(axis=1)
        self.is_sparse = 2 * self.counts <= np.median(self.counts)
        self.is_apart = np.diff(tail.index, prepend=tail.index[0]) > 1
        names = compress(self.labels, self.counts)
        self.longest = max((len(x) for x in names if not words.REMARK.match(x)), default=0)
        self.is_summary: list[bool] = []
        for i in range(len(tail)):
            self.is_summary.append(self._summarises(i))

    def _summarises(self, i: int) -> bool:
        label, follows = self.labels[i], i > 0 and self.is_summary[i - 1]
        if follows and pd.isna(self.firsts[i]) and pd.isna(self.firsts[:i]).any():
            return True  # Under a merged cell
        if label and label in self.labels[:i] and not self.is_summary[self.labels.index(label)]:
            return False  # A category, such as Average
        if label in words.TOTALS or words.SUMMARY.fullmatch(label):
            return True
        is_suspect = words.PERHAPS_SUMMARY.fullmatch(label) or (self.is_labelled and not label)
        return bool(is_suspect) and (
            follows or _is_statistic(self.body.iloc[: self.offset + i + 1], self.variables)
        )

    def is_data(self, i: int) -> bool:
        label, is_sparse = self.labels[i], self.is_sparse[i]
        is_stray = is_sparse and (self.is_apart[i] or (self.is_labelled and not label))
        is_remark = words.REMARK.match(label) and (is_sparse or len(label) > self.longest + 4)
        return bool(self.counts[i]) and not (self.is_summary[i] or is_stray or is_remark)

    def is_named_like_data(self, i: int) -> bool:
        """Whether a row without values continues the table, and is no footnote."""
        is_apart = self.is_apart[i] and not _is_value(self.firsts[i])
        if self.counts[i] or is_apart or self.is_summary[i]:
            return False
        label = self.labels[i]
        if not isinstance(self.firsts[i], str):
            return not words.REMARK.match(label)
        if _is_value(self.firsts[i - 1]):  # A word under numbers is a stray cell or a footnote.
            return not self.longest and len(label) <= 8 and not words.REMARK.match(label)
        return len(label) <= 2 * self.longest and not words.REMARK.match(label)


def _is_value(cell: Cell) -> bool:
    return isinstance(cell, Real) and cell == cell


def _label(row: list[Cell], has_names: bool) -> str:
    """The first word among the leading cells of a row, or else the number that names it."""
    word = next((cell for cell in row[:3] if isinstance(cell, str)), None)
    return word or (tidy(row[0]) if has_names else "")


def _last_and_rest(body: pd.DataFrame, variables: list[int]) -> tuple[pd.Series, pd.DataFrame]:
    """The last row's numbers in the first few variables, and the numbers above them."""
    numbers = body[variables[:12]].apply(pd.to_numeric, errors="coerce").astype(float)
    last = numbers.iloc[-1].dropna()
    return last, numbers.iloc[:-1][last.index]


def _is_statistic(body: pd.DataFrame, variables: list[int]) -> bool:
    """Whether the last row is one statistic of the rows above it, up to rounding."""
    if len(body) < 3:
        return False
    last, rest = _last_and_rest(body, variables)
    with np.errstate(all="ignore"):
        statistics = rest.agg(["sum", "mean", "median", "min", "max", "std"]) if len(last) else rest
    return bool(len(last) and np.isclose(statistics, last, rtol=0.01, atol=0).all(axis=1).any())


def _is_sum(body: pd.DataFrame, variables: list[int]) -> bool:
    """Whether the last row, whatever its name, adds up the others too well for chance."""
    columns = [body[j].infer_objects().to_numpy() for j in variables[:12]]
    with np.errstate(all="ignore"):
        return min(len(body) - 3, len(columns)) > 1 and all(
            x.dtype.kind in "iuf"
            and np.count_nonzero(x[:-1]) > 2
            and np.isclose(np.nansum(x[:-1]), x[-1], rtol=1e-4, atol=0)
            for x in columns
        )


def _summaries_within(body: pd.DataFrame, variables: list[int]) -> list[int]:
    """The lines of totals among the data, and of a summary that stands above them."""
    lines: set[int] = set()
    for place, labels in body.iloc[:, :2].items():
        if labels.dtype.kind == "O" and len(body) > 1:
            is_total = labels.isin(words.TOTALS)
            if is_total.any() and place == body.columns[0]:  # The label may be a merged cell.
                is_total = labels.ffill().isin(words.TOTALS)
            if words.SUMMARY.fullmatch(tidy(labels.iloc[0])):
                is_total.iloc[0] |= (labels == labels.iloc[0]).sum() == 1
            lines.update(body.index[is_total] if not is_total.all() else [])
    return sorted(lines)


def _remarks_within(
    body: pd.DataFrame, variables: list[int], headings: list[str] | None
) -> list[int]:
    last = body[variables[-1]]
    is_suspect = last.isna()
    if headings and headings[variables[-1]] and last.dtype.kind == "O":
        is_suspect |= last == headings[variables[-1]]
    suspects = body[is_suspect & body.iloc[:, 0].notna()] if is_suspect.any() else body[:0]
    names = [headings[j] for j in body.columns] if headings else None
    return [
        line
        for line, row in zip(suspects.index, suspects.to_numpy(object), strict=True)
        if isinstance(row[0], str)
        and (
            (words.REMARK.match(row[0]) and not any(map(_is_value, row)))
            or (names and row[0] == names[0] and list(map(tidy, row)) == names)
        )
    ]
