"""Tables from outside the program: PROC IMPORT, `--data`, and the tables given to `run`."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from julei.data.columns.numbers import as_codes
from julei.data.files import words
from julei.data.files.read import read
from julei.data.frame import as_frame
from julei.sas.language.datasets import DataSet, as_columns, valid_name
from julei.sas.language.options import COSMETIC, NAME, OUTPUT, TEXT, Kind, among, checked, word_of
from julei.sas.language.source import Statement
from julei.sas.language.syntax import parsed
from julei.sas.language.workspace import Workspace
from julei.text.errors import InputError, listed, shown
from julei.text.wording import Phrase

_OPTIONS = {
    "datafile file": Kind(t"a path in quotes", lambda x: x if TEXT.value_of(x) else word_of(x)),
    "out": OUTPUT,
    "dbms": NAME,
    "replace": COSMETIC,
}
_STATEMENTS = {
    "sheet": TEXT,
    "delimiter": TEXT,
    "getnames": among(t"YES or NO", yes=True, no=False),
    "guessingrows mixed scantext usedate scantime": COSMETIC,
}


def data_set_of(table: Any) -> DataSet:
    """Any table as a data set. A labelled variable from SPSS or Stata holds its numeric codes."""
    frame, attrs = (
        as_frame(table),
        table.attrs if isinstance(table, pd.DataFrame | pd.Series) else {},
    )
    for name in frame.columns.intersection(list(attrs.get("codes", {}))):
        frame[name] = as_codes(frame[name], attrs)
    return DataSet(as_columns(frame))


def imported(path: str | Path, stem: str, **options: Any) -> tuple[DataSet, list[str]]:
    """A file as SAS imports it, and notes on that. Every row under the header is data.

    Without a header, the variables are named by the stem and their numbers.
    """
    frame = read(path, id="none", keep_lines="all", hidden=True, **options)
    if frame.columns.dtype.kind == "i":
        frame = frame.rename(columns=lambda place: f"{stem}{place + 1}")
    notes = [*map(str, frame.attrs["notes"]), *_surprises(frame)]
    data = data_set_of(frame)
    valid = {name: valid_name(name) for name in data.frame.columns}
    uses = Counter(name.lower() for name in valid.values())
    changed = {old: new for old, new in valid.items() if old != new and uses[new.lower()] == 1}
    return data.renamed(changed.items()) if changed else data, notes


def _surprises(frame: pd.DataFrame) -> list[str]:
    """Notes on the rows and cells that `read` would have skipped or refused, but SAS takes."""
    notes, spoilt = [], []
    for name, column in frame.select_dtypes(["object", "str"]).items():
        if len(totals := column[column.isin(words.TOTALS | words.SUBTOTALS)]):
            notes.append(
                t"As in SAS, the row {shown(totals.iloc[0])} is an observation. If it is a total, "
                t"delete it from the file, or leave it out with FIRSTOBS= or OBS=."
            )
        if column.dtype == object and pd.api.types.infer_dtype(column).startswith("mixed"):
            spoilt.append(name)
    if spoilt:
        notes.append(t"As in SAS, a word among numbers makes them text: {listed(spoilt)}.")
    return [str(Phrase(note)) for note in notes]


@dataclass
class ImportStep:
    line: int
    options: dict[str, Any]

    @classmethod
    def opened_by(cls, statement: Statement) -> ImportStep:
        options = checked(parsed(statement, "options")[1:], _OPTIONS, "PROC IMPORT")[0]
        if not options.keys() >= {"datafile", "out"}:
            raise InputError("PROC IMPORT needs DATAFILE= and OUT=.")
        return cls(statement.line, options)

    def add(self, statement: Statement) -> None:
        given = parsed(statement._replace(text=statement.keyword + statement.text), "options")
        self.options |= checked(given, _STATEMENTS, "PROC IMPORT")[0]

    def run(self, workspace: Workspace) -> None:
        options, has_names = self.options, self.options.get("getnames", True)
        data, notes = imported(
            workspace.located(self.line, options["datafile"]),
            "VAR",
            sheet=options["sheet"].removesuffix("$") if "sheet" in options else None,
            sep=options.get("delimiter"),
            header=None if has_names else "none",
        )
        for note in notes:
            workspace.note(self.line, note)
        workspace.store(self.line, options["out"], data)
