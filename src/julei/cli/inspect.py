"""`julei inspect`: how a file is read, before anything is clustered."""

from typing import Any

import pandas as pd

from julei.cli import flags
from julei.cli.messages import flagged
from julei.data.checks.missing_codes import may_hold_codes, refuse_codes
from julei.data.columns.numbers import numeric
from julei.data.columns.roles import Role, roles_of
from julei.data.files.read import read, read_matrix
from julei.data.objects import for_people
from julei.text.errors import InputError
from julei.text.result import as_page
from julei.text.tables import headed_by_user
from julei.text.wording import Phrase

_MOST_COLUMNS = 8
_ROLES = {
    Role.MEASUREMENT: Phrase("measurement"),
    Role.NOMINAL: Phrase("nominal"),
    Role.ORDINAL: Phrase("ordinal"),
    Role.DATE: Phrase("date"),
    Role.IDENTIFIER: Phrase("identifier"),
    Role.POSITION: Phrase("position"),
    Role.TOTAL: Phrase("total"),
    Role.EARLIER_RESULT: Phrase("earlier result"),
    Role.CONDITION: Phrase("condition"),
}


def _show(file: str, input: str = "data", lang: object = None, **reading: Any) -> None:
    if input == "data":
        frame = read(file, **reading)
    else:
        frame = read_matrix(file, usual_diagonal=float(input == "similarities"), **reading)
    lines = [
        Phrase("Rows: {rows:,}. Columns: {columns:,}.", rows=len(frame), columns=frame.shape[1]),
        *frame.attrs.pop("notes"),
    ]
    frame = frame.set_axis(for_people(frame.columns), axis=1)
    roles = []
    for (_, column), role in zip(frame.items(), roles_of(frame, "mixed"), strict=True):
        try:
            if role is Role.MEASUREMENT:
                _check(column, frame)
            roles.append(_ROLES[role])
        except InputError as error:
            roles.append(Phrase("faulty measurement"))
            lines.append(error.phrase)
    columns = {"missing": frame.isna().sum().to_numpy(), "role": list(map(str, roles))}
    rows = frame.set_axis(for_people(frame.index).rename("row")).iloc[:, :_MOST_COLUMNS]
    if frame.shape[1] > _MOST_COLUMNS:
        lines.append(Phrase("The rows below show the first {count} columns.", count=_MOST_COLUMNS))
    tables = {
        "columns": pd.DataFrame(columns, frame.columns.rename("column")),
        "first_rows": headed_by_user(rows.iloc[:5]),
        "last_rows": headed_by_user(rows.iloc[max(5, len(rows) - 3) :]),
    }
    said = list(map(flagged, lines))
    print(as_page(said, {key: table for key, table in tables.items() if len(table)}, whole=True))


def _check(column: pd.Series, frame: pd.DataFrame) -> None:
    """Raise what an analysis of this measurement would raise."""
    if problem := frame.attrs.get("unread_columns", {}).get(column.name):
        raise InputError(problem)
    numbers = numeric(column)
    if numbers is not None and may_hold_codes(frame):
        values = numbers.to_numpy(float, na_value=float("nan"))
        refuse_codes(values[:, None], pd.Index([column.name]), len(values))


SUBCOMMAND = flags.Subcommand(
    [flags.FILE, *flags.flags_of(read, flags.READING), flags.INPUT, flags.LANG], _show
)
