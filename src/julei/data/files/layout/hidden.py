"""The table in a sheet as its owner sees it: without the hidden rows and columns."""

from julei.data.files.formats.workbook import Sheet, sheet_grid
from julei.data.files.grid import Choices, is_among, line_names, lines_note, shortened
from julei.data.files.layout.table import Found, find_table
from julei.text.errors import InputError
from julei.text.wording import Phrase


def visible_table(
    sheet: Sheet, skipped: set[int], with_hidden: bool, choices: Choices, notes: list[Phrase]
) -> Found:
    """The table without hidden cells. A matrix is read whole, as it needs a row per column."""
    hides = not with_hidden and bool(sheet.hidden_lines or sheet.hidden_columns)
    if hides and choices.ragged:
        notes.append(Phrase("Read the whole matrix, though the sheet hides a part of it."))
    if not hides or choices.ragged:
        return find_table(sheet_grid(sheet, skipped), choices, notes)
    lines = [
        line
        for line in sheet.hidden_lines
        if line not in skipped and line != choices.header and not is_among(line, choices.kept)
    ]
    try:
        found = find_table(sheet_grid(sheet, {*skipped, *lines}), choices, notes)
    except InputError as error:
        advice = t"{error.phrase} The sheet hides some cells, which `hidden=True` reads."
        raise InputError(advice) from None
    notes += lines_note("Skipped hidden rows (line {lines}; `hidden=True` reads them).", lines)
    found = found._replace(set_aside=[*found.set_aside, *line_names(lines, are_hidden=True)])

    columns = found.body.columns.intersection(sheet.hidden_columns)
    if len(columns) == found.body.shape[1]:
        raise InputError("All the table's columns are hidden. Give `hidden=True` to read them.")
    if not len(columns):
        return found
    names = shortened([(found.headings and found.headings[j]) or f"#{j + 1}" for j in columns])
    notes.append(Phrase(t"Skipped hidden columns ({', '.join(names)}; `hidden=True` reads them)."))
    attrs = {"set_aside_columns": [str(Phrase("{name} (hidden)", name=name)) for name in names]}
    doubts = {j: doubt for j, doubt in found.doubts.items() if j not in columns}
    return found._replace(body=found.body.drop(columns=columns), attrs=attrs, doubts=doubts)
