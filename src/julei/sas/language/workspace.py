"""What the steps of a running program share: data sets, titles, notes and output."""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path, PureWindowsPath
from string.templatelib import Template

from julei.compute.threads import Job
from julei.data.files.formats.source import as_utf8, unreadable
from julei.present.analysis import Analysis
from julei.sas.language.datasets import DataSet
from julei.sas.language.syntax import Quoted, Reference
from julei.sas.listing import Listing
from julei.text.errors import InputError, counted, suggestion
from julei.text.wording import Phrase


def key_of(name: str) -> str:
    return re.sub(r"^work\.", "", name.lower())


def text_of(path: Path, encoding: str | None = None) -> str:
    try:
        return as_utf8(path.read_bytes(), encoding, []).decode()
    except OSError as error:
        raise unreadable(path, error) from None


@dataclass
class Workspace:
    folder: Path  # Where INFILE looks
    given: dict[str, DataSet]
    job: Job
    made: dict[str, DataSet] = field(default_factory=dict)
    last: str | None = None
    titles: dict[int, str] = field(default_factory=dict)
    file_names: dict[str, str] = field(default_factory=dict)
    files_read: list[Path] = field(default_factory=list)
    listing: Listing = field(default_factory=Listing)
    figures: dict[str, Analysis] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def note(self, line: int, message: Template | str) -> None:
        if (note := str(Phrase(t"Line {line}: {message}"))) not in self.notes[-5:]:
            self.notes.append(note)

    def note_ignored(self, line: int, names: list[str]) -> None:
        self.note(line, t"Ignored, as they change no result: {', '.join(names)}.")

    def name_of(self, reference: Reference | None) -> str:
        """The data set meant, which by default is the last one made."""
        if reference is not None and key_of(reference.name) != "_last_":
            return key_of(reference.name)
        if self.last is None and len(self.given) != 1:
            raise InputError("No data set has been made yet. Name one with DATA=.")
        return self.last or next(iter(self.given))

    def fetch(self, reference: Reference | None) -> DataSet:
        name, known = self.name_of(reference), self.given | self.made
        if name not in known:
            raise InputError(
                t"There is no data set {name}.{suggestion(name, known)} If it lies outside the "
                t"program, give it with --data {name}=FILE."
            )
        return known[name] if reference is None else known[name].with_options(reference)

    def store(self, line: int, reference: Reference | None, data: DataSet) -> None:
        """Without a name, the data set is the next DATAn."""
        name = "_data_" if reference is None else key_of(reference.name)
        if name == "_null_":
            return
        if name == "_data_":
            taken = self.given | self.made
            name = next(each for n in count(1) if (each := f"data{n}") not in taken)
        data = data if reference is None else data.with_options(reference)
        self.made[name], self.last = replace(data, frame=data.frame.reset_index(drop=True)), name
        rows, columns = counted(len(data.frame), "observation"), data.frame.shape[1]
        self.note(line, t"The data set {name} has {rows} and {counted(columns, 'variable')}.")

    def draw(self, procedure: str, figure: Analysis) -> None:
        name = next(each for n in count(1) if (each := f"{procedure}{n}") not in self.figures)
        self.figures[name] = figure

    def located(self, line: int, name: str) -> Path:
        """The file that a quoted path or a FILENAME names, or else its namesake in `folder`."""
        if not isinstance(name, Quoted):
            if name.lower() not in self.file_names:
                raise InputError(t"No FILENAME statement defines {name}. Put a path in quotes.")
            name = self.file_names[name.lower()]
        path, beside = self.folder / name, self.folder / PureWindowsPath(name).name
        try:
            if not path.is_file() and beside.is_file():
                self.note(line, t"There is no file {name}, so {beside} was read instead.")
                path = beside
            if not path.is_file():
                raise InputError(t"There is no file {name}. Put it beside the program.")
        except OSError as error:
            raise unreadable(name, error) from None
        self.files_read.append(path)
        return path
