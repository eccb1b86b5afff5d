"""The DATA step. Only reading, selecting and labelling are supported, not computing."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from julei.sas.language import datasets
from julei.sas.language.datasets import DataSet, check_options, check_same_type, spelt_out
from julei.sas.language.options import COSMETIC, FLAG, TEXT, checked, whole
from julei.sas.language.plain_records import plain_table
from julei.sas.language.records import Field, Item, Layout, Reader, items_of
from julei.sas.language.source import CARDS, Lines, Statement, at_line, with_line_feeds
from julei.sas.language.syntax import Quoted, Reference, labels_in, parsed
from julei.sas.language.workspace import Workspace, text_of
from julei.text.errors import InputError

_INFILE_OPTIONS = {
    "delimiter dlm": TEXT,
    "encoding": TEXT,
    "dsd": FLAG,
    "missover truncover": FLAG,
    "firstobs": whole(1),
    "obs": whole(0),
    "flowover expandtabs pad lrecl": COSMETIC,  # Always in force, or without effect
}


@dataclass
class DataStep:
    line: int
    outputs: list[Reference]
    # Each variable's spelling and whether it is text, in order of first mention. The key None
    # marks where the variables of SET come.
    mentioned: dict[str | None, tuple[str, bool]] = field(default_factory=dict)
    sources: tuple[int, list[Reference]] | None = None
    inputs: list[list[Item]] = field(default_factory=list)
    informats: dict[str, str] = field(default_factory=dict)  # By name in lower case
    input_line: int = 0
    cards: Lines | None = None
    file: tuple[int, str] | None = None
    file_options: dict[str, Any] = field(default_factory=dict)
    constants: dict[str, float | str] = field(default_factory=dict)
    set_overrides: set[str] = field(default_factory=set)  # Constants assigned before SET
    selections: list[tuple[Statement, list[Any]]] = field(default_factory=list)
    labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def opened_by(cls, statement: Statement) -> DataStep:
        outputs = [check_options(each, False) for each in parsed(statement, "datasets")]
        return cls(statement.line, outputs or [Reference("_data_")])

    def add(self, statement: Statement) -> None:
        keyword = statement.keyword
        if keyword in CARDS:
            self.cards = statement.cards
        elif keyword == "input":
            self._add_input(statement)
        elif keyword == "infile":
            name, options = parsed(statement, "file")
            self.file_options = checked(options, _INFILE_OPTIONS, "INFILE")[0]
            is_inline = name.lower() in CARDS and not isinstance(name, Quoted)
            self.file = None if is_inline else (statement.line, name)
        elif keyword == "set" and self.sources is None:
            references = [check_options(each, True) for each in parsed(statement, "datasets")]
            self.sources = (statement.line, references or [Reference("_last_")])
            self.mentioned[None], self.set_overrides = ("", False), set(self.constants)
        elif keyword in ("keep", "drop", "rename"):
            form = "pairs" if keyword == "rename" else "variables"
            self.selections.append((statement, parsed(statement, form)))
        elif keyword == "label":
            self.labels |= labels_in(statement)
        elif keyword == "informat":
            self._add_informats(statement)
        elif keyword == "length":
            for lists, dollar, _ in parsed(statement, "lengths"):
                for name in (name for variables in lists for name in spelt_out(variables)):
                    self._mention(name, bool(dollar))
        elif not keyword:
            name, value = parsed(statement, "assignment")
            is_text = isinstance(value, Quoted)
            if isinstance(value, str):
                value = value.rstrip() if is_text else np.nan
            self.constants[self._mention(name, is_text)] = value
        else:
            what = t"A second SET" if keyword == "set" else keyword.upper()
            raise InputError(
                t"{what} is not supported in a DATA step, which here only reads, selects and "
                t"labels. Prepare the data beforehand, and give them with --data NAME=FILE."
            )
        if self.inputs and self.sources:
            raise InputError("A DATA step with both SET and INPUT is not supported.")

    def _add_informats(self, statement: Statement) -> None:
        if self.inputs:
            raise InputError("INFORMAT is supported only before INPUT. Move it there.")
        for lists, dollar, informat in parsed(statement, "informats"):
            informat = f"{dollar or ''}{informat}"
            for name in (name for variables in lists for name in spelt_out(variables)):
                self._mention(name, informat.startswith("$"))
                self.informats[name.lower()] = informat

    def _add_input(self, statement: Statement) -> None:
        items = list(items_of(parsed(statement, "input"), self.informats))
        if "@" in items[:-1] or "@@" in items[:-1]:
            raise InputError("@ needs a column number, unless it or @@ ends the INPUT statement.")
        for place, item in enumerate(items):
            if isinstance(item, Field):
                is_text = item.is_text or self.mentioned.get(item.name.lower(), ("", False))[1]
                name = self._mention(item.name, is_text)
                items[place] = item._replace(name=name, is_text=is_text)
                self.constants.pop(name, None)
        self.inputs.append(items)
        self.input_line = self.input_line or statement.line

    def _mention(self, name: str, is_text: bool) -> str:
        """Record a variable, and return its name as it was first spelt."""
        spelling, was_text = self.mentioned.setdefault(name.lower(), (name, is_text))
        check_same_type(name, was_text, is_text)
        return spelling

    def run(self, workspace: Workspace) -> None:
        labels: dict[str, str] = {}
        if self.sources:
            with at_line(self.sources[0]):
                sources = [workspace.fetch(reference).completed for reference in self.sources[1]]
                frame = datasets.stacked([source.frame for source in sources])
            labels = {name: text for each in sources[::-1] for name, text in each.labels.items()}
        elif self.inputs:
            with at_line(self.input_line):
                frame = self._read(workspace)
        elif self.cards is not None or self.file:
            raise InputError("The DATA step has data, but no INPUT statement to read them.")
        else:
            frame = pd.DataFrame(index=range(1))
        data = self._selected(DataSet(self._completed(frame), labels=labels | self.labels))
        for reference in self.outputs:
            workspace.store(self.line, reference, data)

    def _read(self, workspace: Workspace) -> pd.DataFrame:
        options, lines, path = self.file_options, self.cards, None
        if self.file:
            line, name = self.file
            with at_line(line):
                text = text_of(workspace.located(line, name), options.get("encoding"))
            path = name if isinstance(name, Quoted) else workspace.file_names[name.lower()]
            lines = Lines(with_line_feeds(text))
        if lines is None:
            raise InputError("INPUT has nothing to read: there is no CARDS, DATALINES or INFILE.")
        is_csv = "dsd" in options
        delimiters = options.get("delimiter", "," if is_csv else " ")
        lines = lines.between(options.get("firstobs", 1), options.get("obs"))
        layout = Layout(delimiters, is_csv, "missover" in options, path)
        if (frame := plain_table(lines, self.inputs, layout)) is not None:
            return frame
        reader = Reader(lines.numbered(), layout)
        rows = list(reader.rows(self.inputs))
        for message, number in reader.notes.items():
            if path:
                workspace.note(self.input_line, t"{path}, line {number:,}: {message}")
            else:
                workspace.note(number, message)
        fields = [item for items in self.inputs for item in items if isinstance(item, Field)]
        columns = {
            each.name: np.array([row[each.name] for row in rows], object if each.is_text else float)
            for each in fields
        }
        return pd.DataFrame(columns, pd.RangeIndex(len(rows)))

    def _completed(self, frame: pd.DataFrame) -> pd.DataFrame:
        """With the constants and the variables that are only declared, all in SAS's order."""
        read, added, order = DataSet(frame), {}, []
        for key, (name, is_text) in self.mentioned.items():
            if key is None:
                order += frame.columns.tolist()
                continue
            own = read.find(name)
            if own:
                check_same_type(name, read.is_text(own), is_text)
            if not own or (name in self.constants and name not in self.set_overrides):
                added[name] = self.constants.get(name, "" if is_text else np.nan)
            order.append(own or name)
        return datasets.as_columns(datasets.with_columns(frame, added)[list(dict.fromkeys(order))])

    def _selected(self, data: DataSet) -> DataSet:
        """All KEEP statements count as one, and RENAME comes last."""
        names: dict[str, list[str]] = {}
        for statement, lists in self.selections:
            if statement.keyword != "rename":
                with at_line(statement.line):
                    names.setdefault(statement.keyword, []).extend(data.names(lists))
        columns = data.frame.columns
        is_kept = columns.isin(names.get("keep", columns)) & ~columns.isin(names.get("drop", []))
        data = DataSet(data.frame.loc[:, is_kept], labels=data.labels)
        for statement, pairs in self.selections:
            if statement.keyword == "rename":
                with at_line(statement.line):
                    data = data.renamed(pairs)
        return data
