"""Finding the table in a grid, for text files and sheets alike, and reading its cells."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from julei.data.files import cells
from julei.data.files.coded import coded_at_top, coded_below
from julei.data.files.footer import data_rows
from julei.data.files.grid import Grid, line_names, lines_note
from julei.data.files.header import Top, find_top, uncommented
from julei.data.objects import joined
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase


class Found(NamedTuple):
    body: pd.DataFrame  # Indexed by line, and by column of the grid
    headings: list[str] | None  # By column of the grid; "" where there is none
    set_aside: Sequence[str] = ()  # The rows that were skipped though they hold numbers
    attrs: Mapping[str, Any] = {}  # For the frame that `read` returns


def find_table(
    grid: Grid,
    header: int | None,
    kept: list[range],
    decimal: str | None,
    id: str | int | None,
    ragged: bool,
    notes: list[Phrase],
) -> Found:
    """With `ragged`, the rows may differ in length, and the headings are left as they stand."""
    grid = uncommented(grid)
    top = find_top(grid, header, kept, ragged, notes)
    codes = coded_at_top(top)
    texts = {*top.texts, *codes}
    sample = (c for row in grid.head[top.start :] for j, c in enumerate(row) if j not in texts)
    decimal = decimal or cells.decimal_mark(sample, grid.sep, notes)
    body = grid.below(top.start, texts, decimal or ".")
    if late := coded_below(body.drop(columns=[*texts], errors="ignore"), grid, top, id):
        texts.update(late)
        body = grid.below(top.start, texts, decimal or ".")
    body, empty = _filled(body, grid, top)
    if body.empty:
        raise InputError("There are no rows of data under the header. Check `header=`.")
    headings = top.headings and (top.headings + [""] * (body.columns[-1] + 1))
    last_line, count = body.index[-1], len(body) + len(empty)

    unread = [j for j, dtype in body.dtypes.items() if dtype.kind == "O" and j not in texts]
    spelt = {j: {cell for cell in body[j].tolist() if isinstance(cell, str)} for j in unread}
    decimal = decimal or cells.decimal_mark(chain(*map(sorted, spelt.values())), grid.sep, notes)
    for j in unread:
        body[j] = cells.as_numbers(body[j], decimal or ".") if spelt[j] else body[j].astype(object)

    others = body.columns[1:].tolist() or body.columns.tolist()
    variables = [j for j in others if j not in texts] or others
    body, set_aside = data_rows(body, variables, headings, kept, grid.blanked, notes)
    notes += lines_note("Skipped empty rows (line {lines}).", empty[empty < body.index[-1]])
    for j in body.columns[body.dtypes == "object"]:
        body[j] = cells.as_text(body[j]) if j in texts else body[j].infer_objects()
    if len(body) < count:  # The skipped rows may be all that made floats of whole numbers.
        for j in body.columns[(body.dtypes == "float64") & (body.iloc[0].map(cells.is_whole))]:
            body[j] = cells.as_integers(body[j])
    if not ragged:
        _check_lengths(body, grid, top, last_line)
    shares = [j for j in unread if any(c[-1] in "%％‰" and cells.is_number(c) for c in spelt[j])]

    def listed(columns: list[int]) -> str:
        return joined(pd.Index([(headings and headings[j]) or j + 1 for j in columns]), 8)

    if shares:
        template = "Dropped the percent signs, so that 5% is 5, in: {names}."
        notes.append(Phrase(template, names=listed(shares)))
    if codes := sorted({*codes, *late} & set(body.columns[1:])):
        template = "Read as text, because of codes such as 007 or 1.10: {names}."
        notes.append(Phrase(template, names=listed(codes)))
    return Found(body, headings, [*line_names(top.passed), *set_aside])


def _filled(body: pd.DataFrame, grid: Grid, top: Top) -> tuple[pd.DataFrame, pd.Index]:
    """The cells tidied, without empty rows or nameless empty columns; and those rows' lines."""
    for j, dtype in body.dtypes.items():
        if dtype.kind == "O":
            body[j] = cells.tidied(body[j])
    if body.empty:
        return body, body.index
    empty = body.index[:0]
    if body[top.used[0]].hasnans:
        unlabelled = body[body[top.used[0]].isna()]
        written = [i + 1 for i, row in enumerate(grid.head) if any(map(cells.tidy, row))]
        empty = unlabelled.index[unlabelled.isna().all(axis=1)].difference(written)
        body = body.drop(empty) if len(empty) else body
    named = [j for j, name in enumerate(top.headings or []) if name]
    unnamed = body.columns.difference(named)
    unsure = unnamed[body[:1][unnamed].isna().all()]
    blank = unsure[body[unsure].isna().all()]
    return body.drop(columns=blank) if len(blank) else body, empty


def _check_lengths(body: pd.DataFrame, grid: Grid, top: Top, last_line: int) -> None:
    """Refuse a line of text whose cells cannot be placed, because it has too many or too few."""
    if grid.ends_abruptly and body.index[-1] == last_line:
        raise InputError(
            f"The file stops in the middle of line {last_line:,}, so it seems cut short. If it is "
            "whole, complete that line or delete it."
        )
    if not grid.sep:
        return
    may_be_short = grid.sep == " " and body.iloc[:, -1].hasnans
    lengths = pd.Series(grid.lengths() if may_be_short else list(map(len, grid.head)))
    lengths = lengths.set_axis(lengths.index + 1)
    lengths = lengths[body.index[: body.index.searchsorted(len(lengths), "right")]]
    usual = max(lengths.mode(), default=0)
    if top.header is not None:
        usual = max(usual, len(grid.head[top.header]))
    beyond = body.loc[:, usual:].notna().any(axis=1)
    wrong = [*body.index[beyond][:1], *lengths.index[(lengths < usual) & (grid.sep == " ")][:1]]
    if wrong:
        line = min(wrong)
        raise InputError(
            f"Line {line:,} ({shown(cells.tidy(body.loc[line].iloc[0]))}) does not have {usual} "
            "fields like the others. Put quotes around a cell that holds the separator, and write "
            "NA for a missing value. If the file holds a triangle, use "
            "`jl.Distances.from_file(path)`; if the separator is wrong, give `sep=`."
        )
