"""Finding the table in a grid, for text files and sheets alike, and reading its cells."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

import pandas as pd

from julei.data.files import cells
from julei.data.files.grid import Choices, Grid, line_names, lines_note
from julei.data.files.layout.coded import coded_at_top, coded_below
from julei.data.files.layout.decimals import Choice, Marks, decimal_marks, doubt_about, spelling
from julei.data.files.layout.footer import data_rows
from julei.data.files.layout.header import Top, find_top, uncommented
from julei.data.objects import joined
from julei.text.errors import InputError, shown
from julei.text.wording import Phrase


class Found(NamedTuple):
    body: pd.DataFrame  # Indexed by line, and by column of the grid
    headings: list[str] | None  # By column of the grid; "" where there is none
    set_aside: Sequence[str] = ()  # The rows that were skipped though they hold numbers
    attrs: Mapping[str, Any] = {}  # For the frame that `read` returns
    doubts: Mapping[int, Phrase] = {}  # Why some columns of numbers were left as text


def find_table(grid: Grid, choices: Choices, notes: list[Phrase]) -> Found:
    grid = uncommented(grid)
    top = find_top(grid, choices, notes)
    codes = coded_at_top(top)
    texts = {*top.texts, *codes}
    first_rows = enumerate(zip_longest(*grid.head[top.start :], fillvalue=""))
    at_top = {j: column for j, column in first_rows if j not in texts}
    marks = _marks(at_top, grid, choices)
    # pandas reads the plain numbers, with one mark. Columns with another are read cell by cell.
    decimal = marks.usual or "."
    others = {j for j, mark in marks.by_column.items() if mark != decimal} | {*marks.doubts}
    body = grid.below(top.start, texts | others, decimal)
    if late := coded_below(body.drop(columns=[*texts], errors="ignore"), grid, top, choices.id):
        texts.update(late)
        body = grid.below(top.start, texts | others, decimal)
    body, empty = _filled(body, grid, top)
    if body.empty:
        raise InputError("There are no rows of data under the header. Check `header=`.")
    headings = top.headings and (top.headings + [""] * (body.columns[-1] + 1))
    if headings and grid.sep:
        headings = list(map(cells.unguarded, headings))
    last_line, count = body.index[-1], len(body) + len(empty)

    # `spelt` has the distinct cells of each numeric column that pandas left with some text in it.
    unread = [j for j, dtype in body.dtypes.items() if dtype.kind == "O" and j not in texts]
    worded = [j for j in unread if str in map(type, body[j].tolist())]
    spelt = {j: dict.fromkeys(body[j].tolist()) for j in worded}
    if spelt:
        marks = _marks(at_top | {j: (*at_top.get(j, ()), *spelt[j]) for j in spelt}, grid, choices)
    notes += marks.notes
    doubts = {j: doubt_about(cell) for j, cell in marks.doubts.items() if j in spelt}
    lists = [j for j in marks.lists if j in spelt]
    for j in unread:
        body[j] = body[j].astype(object)
        if j in spelt:
            body[j] = body[j].mask(body[j].isin(choices.missing))
        if j in spelt and j not in lists and j not in doubts:
            body[j] = cells.as_numbers(body[j], marks.by_column[j])

    rest = body.columns[1:].tolist() or body.columns.tolist()
    texts.update(lists, doubts)
    variables = [j for j in rest if j not in texts] or rest
    body, set_aside = data_rows(body, variables, headings, choices.kept, grid.blanked, notes)
    gaps = empty[empty < body.index[-1]].difference(list(grid.blanked))
    notes += lines_note("Skipped empty rows (line {lines}).", gaps)
    for j in body.columns[body.dtypes == "object"]:
        body[j] = cells.as_text(body[j]) if j in texts else body[j].infer_objects()
    if len(body) < count:  # The skipped rows may be all that made floats of whole numbers.
        for j in body.columns[(body.dtypes == "float64") & (body.iloc[0].map(cells.is_whole))]:
            body[j] = cells.as_integers(body[j])
    if not choices.ragged:
        _check_lengths(body, grid, top, last_line)

    shares = [j for j in spelt if j not in texts and any(map(_is_share, spelt[j]))]
    codes = sorted({*codes, *late} & set(body.columns[1:]))
    for columns, note in (
        (shares, Phrase("Read percentages as fractions, so that 5% is 0.05, in: {names}.")),
        (lists, Phrase('Read as lists of choices (`decimal=","` overrides): {names}.')),
        (doubts, Phrase("Left as text, as the decimal mark is unclear (see `decimal=`): {names}.")),
        (codes, Phrase("Read as text, because of codes such as 007 or 1.10: {names}.")),
    ):
        if columns:
            names = pd.Index([(headings and headings[j]) or j + 1 for j in columns])
            notes.append(Phrase(note.template, names=joined(names, 8)))
    return Found(body, headings, [*line_names(top.passed), *set_aside], doubts=doubts)


def _marks(columns: Mapping[int, Sequence[cells.Cell]], grid: Grid, choices: Choices) -> Marks:
    if choices.decimal:
        return Marks(choices.decimal, dict.fromkeys(columns, choices.decimal), [], {}, [])
    spellings = {j: spelling(column) for j, column in columns.items()}
    if choices.ragged:  # A matrix holds no lists.
        spellings = {j: x._replace(is_list=False, choices=Choice.NO) for j, x in spellings.items()}
    return decimal_marks(spellings, grid.sep)


def _is_share(cell: cells.Cell) -> bool:
    return isinstance(cell, str) and cell[-1] in "%％‰" and cells.is_number(cell)


def _filled(body: pd.DataFrame, grid: Grid, top: Top) -> tuple[pd.DataFrame, pd.Index]:
    """The tidied cells without empty rows and unnamed empty columns, and the empty rows' lines."""
    for j, dtype in body.dtypes.items():
        if dtype.kind == "O":
            body[j] = cells.tidied(body[j], cells.unguarded if grid.sep else cells.tidy)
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
            t"The file stops in the middle of line {last_line:,}, so it seems cut short. If it is "
            t"whole, complete that line or delete it."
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
            t"Line {line:,} ({shown(cells.tidy(body.loc[line].iloc[0]))}) does not have {usual} "
            t"fields like the others. Put quotes around a cell that holds the separator, and write "
            t"NA for a missing value. If the file holds a triangle, use "
            t"`jl.Distances.from_file(path)`; if the separator is wrong, give `sep=`."
        )
