"""Finding the rows of a table that are not data: footnotes, summaries and repeated headers."""

from collections.abc import Collection
from itertools import compress, takewhile
from numbers import Real

import numpy as np
import pandas as pd

from julei.data.files import words
from julei.data.files.cells import Cell, tidy
from julei.data.files.grid import HOW_TO_KEEP, is_among, line_names, lines_note, runs_of, shortened
from julei.data.objects import joined
from julei.text.errors import InputError
from julei.text.wording import Phrase

_TAIL = 200  # How many rows at the end may be other than data
_STATISTICS = ["sum", "mean", "median", "std", "min", "max"]


def data_rows(
    body: pd.DataFrame,
    variables: list[int],
    headings: list[str] | None,
    kept: list[range],
    blanked: Collection[int],
    notes: list[Phrase],
) -> tuple[pd.DataFrame, list[str]]:
    """The rows of data, and the names of the other rows that hold numbers.

    `body` is indexed by line and has no empty rows. `variables` are its columns of values. A row is
    a summary only if its name says so.
    """
    names_tell = not (headings and words.LISTING.fullmatch(headings[body.columns[0]]))
    tail = _Tail(body, variables, names_tell, blanked)
    end = tail.end()
    above = body.iloc[:end]
    summaries, doubtful = _summaries_within(above, variables)
    if not names_tell:
        summaries, doubtful = [], summaries + doubtful
    remarks = _remarks_within(above, variables, headings)
    rest = above.drop(summaries + remarks) if summaries or remarks else above
    if len(rest) and not is_among(rest.index[-1], kept):
        _refuse_a_nameless_summary(rest, variables)
        if _is_sum(rest, variables):
            doubtful.append(rest.index[-1])

    summaries, remarks, doubtful, last = (
        [line for line in lines if not is_among(line, kept)]
        for lines in (summaries, remarks, doubtful, body.index[end:])
    )
    below = body.loc[last]
    set_aside = _names(body.loc[sorted(summaries + last)], {*summaries, *tail.summary_lines()})
    within = summaries + remarks + (last if len(last) < len(body) - end else [])
    body = above if len(last) == len(body) - end else body
    body = body.drop(within) if within else body
    template = "Kept as data, though it may be a summary of other rows: line {lines}."
    notes += lines_note(template, sorted(set(doubtful)))
    notes += lines_note("Skipped as a summary of other rows: line {lines}.", sorted(summaries))
    notes += lines_note("Skipped as a remark or a repeated header: line {lines}.", remarks)
    if len(below):
        lines = ", ".join(shortened(runs_of(below.index)))
        starts = [next(filter(None, map(tidy, row)), "")[:12] for row in below[:3].to_numpy(object)]
        texts = joined(pd.Index(starts), 3)
        notes.append(Phrase(t"Skipped summaries and notes below the data (line {lines}: {texts})."))
    if (summaries or remarks or last) and HOW_TO_KEEP not in notes:
        notes.append(HOW_TO_KEEP)
    return body, set_aside


def _names(rows: pd.DataFrame, summaries: set[int]) -> list[str]:
    """The summaries by their names, and then the other rows with numbers by their lines."""
    names, lines = [], []
    for line, row in zip(rows.index, rows.to_numpy(object), strict=True):
        leading = [cell for cell in row[:3] if isinstance(cell, str)]
        if line in summaries and leading:
            names.append(" ".join(dict.fromkeys(leading)))
        elif any(map(_is_value, row)):
            lines.append(line)
    return [*dict.fromkeys(names), *line_names(lines)]


def _refuse_a_nameless_summary(body: pd.DataFrame, variables: list[int]) -> None:
    """Ask the user about a last row that is the sum or the mean, and the only one unnamed."""
    names = body.iloc[:, 0]
    if body.columns[0] in variables or pd.notna(names.iloc[-1]) or _label(body.iloc[-1].tolist()):
        return
    if names.count() < len(body) - 1:
        return
    # Where the first column holds categories, a row without one may well be near the mean.
    if _is_statistic(body, variables, -1, ["sum", "mean"] if names.is_unique else ["sum"]):
        line = body.index[-1]
        raise InputError(
            t"Line {line:,} has no name, and holds the sum or the mean of the rows above it. If it "
            t"is a summary, give `skip_lines={line}`. If it is data, give `keep_lines={line}`."
        )


class _Tail:
    """The last rows of a table, with the evidence on whether each is data."""

    def __init__(
        self, body: pd.DataFrame, variables: list[int], names_tell: bool, blanked: Collection[int]
    ) -> None:
        self.body, self.variables, self.names_tell = body, variables, names_tell
        self.offset = max(0, len(body) - max(20, min(_TAIL, 10_000 // body.shape[1])))
        tail = body.iloc[self.offset :]
        cells = tail.to_numpy(object)
        self.cells, self.firsts = cells, cells[:, 0]
        self.labels = [_label(row, body.columns[0] not in variables) for row in cells]
        self.is_labelled = 2 * sum(map(bool, self.labels)) > len(self.labels)

        places = body.columns.get_indexer(variables)
        is_filled = pd.notna(cells)[:, places]
        is_numeric = np.array([dtype.kind in "iuf" for dtype in body.dtypes])[places]
        self.counts = is_filled[:, is_numeric].sum(axis=1)
        self.counts += [sum(map(_is_value, row)) for row in cells[:, places[~is_numeric]]]
        if not self.counts.any():  # A table of text
            self.counts = is_filled.sum(axis=1)
        self.is_sparse = 2 * self.counts <= np.median(self.counts)
        lines = tail.index - np.searchsorted(sorted(blanked), tail.index)
        self.is_apart = np.diff(lines, prepend=lines[0]) > 1
        names = list(compress(self.labels, self.counts))
        plain = [name for name in names if not words.REMARK.match(name)]
        self.has_marked_names = len(names) > max(2, 2 * len(plain))  # Table 1, #ff0000
        self.longest = max(map(len, names if self.has_marked_names else plain), default=0)
        self.is_summary: list[bool] = []
        for i in range(len(tail)):
            self.is_summary.append(self._summarises(i))

    def end(self) -> int:
        """How many rows of the table come before the summaries and footnotes."""
        rows = range(len(self.labels))
        end = next((i + 1 for i in reversed(rows) if self.is_data(i)), len(rows))
        while end in rows and self.is_named_like_data(end):
            end += 1
        return self.offset + end

    def summary_lines(self) -> list[int]:
        return list(compress(self.body.index[self.offset :], self.is_summary))

    def _summarises(self, i: int) -> bool:
        label, follows = self.labels[i], i > 0 and self.is_summary[i - 1]
        if follows and pd.isna(self.firsts[i]) and pd.isna(self.firsts[:i]).any():
            return True  # Under a merged cell
        if label and label in self.labels[:i] and not self.is_summary[self.labels.index(label)]:
            return False  # A category, such as Average
        if label and not self.names_tell:
            return False
        if label in words.TOTALS or words.SUMMARY.fullmatch(label):
            return True
        if self.is_labelled and not label:
            return follows  # The second line of a summary
        if words.PERHAPS_SUMMARY.fullmatch(label):
            statistics = _STATISTICS
        elif words.PERHAPS_TOTAL.fullmatch(label):
            statistics = ["sum"]
        else:
            return False
        rows = self.body.iloc[: self.offset + i + 1]
        return follows or _is_statistic(rows, self.variables, -1, statistics)

    def is_data(self, i: int) -> bool:
        label, is_sparse = self.labels[i], self.is_sparse[i]
        is_stray = is_sparse and (self.is_apart[i] or (self.is_labelled and not label))
        is_unlike = (is_sparse and not self.has_marked_names) or len(label) > self.longest + 4
        is_remark = words.REMARK.match(label) and is_unlike
        return bool(self.counts[i]) and not (self.is_summary[i] or is_stray or is_remark)

    def is_named_like_data(self, i: int) -> bool:
        """Whether a row without values continues the table, and is no footnote."""
        is_apart = self.is_apart[i] and not _is_value(self.firsts[i])
        if self.counts[i] or is_apart or self.is_summary[i]:
            return False
        label = self.labels[i]
        is_known = (self.cells[:i, 1:] == self.cells[i, 1:]).any()  # A category of a row above
        if is_known or not isinstance(self.firsts[i], str):
            return not words.REMARK.match(label)
        if _is_value(self.firsts[i - 1]):  # A word under numbers is a stray cell or a footnote.
            return not self.longest and len(label) <= 8 and not words.REMARK.match(label)
        return len(label) <= 2 * self.longest and not words.REMARK.match(label)


def _is_value(cell: Cell) -> bool:
    # float and int come first, because the test for Real is slow.
    return not isinstance(cell, str) and isinstance(cell, (float, int, Real)) and cell == cell


def _label(row: list[Cell], has_names: bool = False) -> str:
    """The first word before a row's values, or else its first cell if that is the row's name."""
    leading = [row[0], *takewhile(lambda cell: not _is_value(cell), row[1:3])]
    word = next((cell for cell in leading if isinstance(cell, str)), None)
    return word or (tidy(row[0]) if has_names else "")


def _numbers(body: pd.DataFrame, variables: list[int]) -> pd.DataFrame:
    """The numbers in the first few variables."""
    return body[variables[:12]].apply(pd.to_numeric, errors="coerce").astype(float)


def _is_statistic(body: pd.DataFrame, variables: list[int], place: int, among: list[str]) -> bool:
    """Whether a row is a statistic of the others: within 1%, or exactly for `min` and `max`."""
    numbers = _numbers(body, variables)
    own = numbers.iloc[place].dropna()
    if len(body) < 3 or own.empty:
        return False
    with np.errstate(all="ignore"):
        rest = numbers.drop(body.index[place])[own.index]
        statistics = rest.agg(among)
    rounding = np.array([[1e-9 if name in ("min", "max") else 0.01] for name in among])
    return bool(np.isclose(statistics, own, rtol=rounding, atol=0).all(axis=1).any())


def _adds_up(column: pd.Series) -> bool:
    x = column.infer_objects().to_numpy()
    if x.dtype.kind not in "iuf":
        return False
    with np.errstate(all="ignore"):
        total = x[:-1].sum()
        total = np.nansum(x[:-1]) if np.isnan(total) else total
        return bool(np.isclose(total, x[-1], rtol=1e-4, atol=0) and np.count_nonzero(x[:-1]) > 2)


def _is_sum(body: pd.DataFrame, variables: list[int]) -> bool:
    """Whether the last row, whatever its name, adds up the others."""
    return len(body) > 4 and len(variables) > 1 and all(_adds_up(body[j]) for j in variables[:12])


def _summaries_within(body: pd.DataFrame, variables: list[int]) -> tuple[list[int], list[int]]:
    """The lines of summaries among or above the data, and of rows that are only named like one."""
    lines: set[int] = set()
    named: set[int] = set()
    for place, labels in body.iloc[:, :2].items():
        if labels.dtype.kind != "O" or len(body) < 2:
            continue
        is_named = labels.isin(words.TOTALS | words.SUBTOTALS)
        top = tidy(labels.iloc[0])
        is_topped = bool(words.SUMMARY.fullmatch(top)) and (labels == labels.iloc[0]).sum() == 1
        if not (is_topped or is_named.any()):
            continue
        firsts, is_first = body.iloc[:, 0], place == body.columns[0]
        # In the first column, the label may be a merged cell.
        is_total = (labels.ffill() if is_first else labels).isin(words.TOTALS)
        is_total |= _are_subtotals(_numbers(body, variables), is_named)
        if is_topped:
            is_named.iloc[0] = True
            is_total.iloc[0] |= not words.STATISTIC.fullmatch(top) or _is_statistic(
                body, variables, 0, _STATISTICS
            )
        if not is_first and labels.dropna().duplicated().any():
            # Beside a name of its own, a word in a column of categories is one of them.
            is_total &= firsts.isna() | firsts.ffill().duplicated(keep=False)
        if not is_total.all():
            lines.update(body.index[is_total])
            named.update(body.index[is_named])
    return sorted(lines), sorted(named - lines)


def _are_subtotals(numbers: pd.DataFrame, is_named: pd.Series) -> pd.Series:
    """Which of the named rows add up those since the last such row."""
    sections = is_named.shift(fill_value=False).cumsum()
    sums = numbers.mask(is_named, axis=0).groupby(sections).transform("sum")
    agrees = np.isclose(sums, numbers, rtol=1e-3, atol=0) | numbers.isna()
    return is_named & agrees.all(axis=1) & numbers.notna().any(axis=1)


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
