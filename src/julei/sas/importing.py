"""PROC IMPORT, on `read`, which tells a file's format from its content."""

from dataclasses import dataclass
from typing import Any

from julei.data.files.read import read
from julei.sas.datasets import DataSet, as_columns
from julei.sas.options import COSMETIC, NAME, OUTPUT, TEXT, Kind, checked, word_of
from julei.sas.source import Statement
from julei.sas.syntax import parsed
from julei.sas.workspace import Workspace
from julei.text.errors import InputError

_OPTIONS = {
    "datafile file": Kind("a path in quotes", lambda x: x if TEXT.value_of(x) else word_of(x)),
    "out": OUTPUT,
    "dbms": NAME,
    "replace": COSMETIC,
}
_STATEMENTS = {
    "sheet": TEXT,
    "delimiter": TEXT,
    "getnames": Kind(
        "YES or NO", lambda x: {"yes": True, "no": False}.get(f"{word_of(x)}".lower())
    ),
    "guessingrows mixed scantext usedate scantime": COSMETIC,
}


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
        frame = read(
            workspace.located(self.line, options["datafile"]),
            id="none",
            sheet=options["sheet"].removesuffix("$") if "sheet" in options else None,
            sep=options.get("delimiter"),
            header=None if has_names else "none",
        )
        for note in frame.attrs.pop("notes"):
            workspace.note(self.line, note)
        if frame.columns.dtype.kind == "i":
            frame = frame.rename(columns=lambda place: f"VAR{place + 1}")
        workspace.store(self.line, options["out"], DataSet(as_columns(frame)))
