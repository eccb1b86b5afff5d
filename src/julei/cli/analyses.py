"""What every analysis does on the command line: read, run, write, print."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from julei.cli import options
from julei.cli.fitting import ADVISERS, analysed
from julei.cli.groups import analysed_by
from julei.cli.messages import note, note_written, quoted, with_flags
from julei.cli.parts import read_parts
from julei.cli.scheduler import connected
from julei.data.columns.names import positions
from julei.data.columns.roles import Role, Use, roles_of
from julei.data.files.read import read, read_matrix
from julei.data.objects import for_people, is_unnamed
from julei.dynamic.kmeans import kmeans
from julei.fuzzy.cmeans import fuzzy_cmeans
from julei.hierarchy.hierarchical import hierarchical
from julei.measure.distances import Distances
from julei.measure.metrics import FOR_CATEGORIES
from julei.measure.similarities import Similarities
from julei.ordered.segment import segment
from julei.partition.cuttable import DEFAULT_MAX_K
from julei.present.analysis import Analysis
from julei.present.formats.atomic import Writer, write_all
from julei.present.outputs import writer_for
from julei.present.save import check_outputs
from julei.text.errors import InputError, shown
from julei.text.result import as_page
from julei.text.tables import printable, texts
from julei.text.wording import Phrase, language

READ = options.options_of(read, options.READING)
_ON_DASK = (kmeans, fuzzy_cmeans, hierarchical)


def subcommand(
    function: Callable[..., Any], *extras: list[inspect.Parameter]
) -> Callable[..., None]:
    """A command named, flagged and documented like a function of the library."""
    own = options.options_of(function, options.ANALYSIS)
    own = [each for each in own if each.name != "na"]  # The file is read with it.
    if function in ADVISERS:
        own = [options.CUT[0] if each.name == "k" else each for each in own]
    parameters = [
        options.FILE,
        *own,
        *(each for extra in extras for each in extra),
        *READ,
        *[options.SCHEDULER] * (function in _ON_DASK),
        *options.COMMON,
    ]

    def command(file: str, /, **given: Any) -> None:
        def take(group: list[inspect.Parameter]) -> dict[str, Any]:
            return {each.name: given.pop(each.name) for each in group if each.name in given}

        line = options.spelt(function, file, given)
        with language(given.pop("lang", None)):
            flags = take(own), take(READ), take(options.EVERY_CUT)
            _Request(function, file, line, *flags, **given).run()

    command.__name__ = function.__name__
    command.__doc__ = (inspect.getdoc(function) or "").partition("\n\nParameters\n")[0]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


@dataclass
class _Request:
    """One command line."""

    function: Callable[..., Any]
    file: str
    line: str
    keywords: dict[str, Any]
    reading: dict[str, Any]
    cut: dict[str, Any]
    input: str = "data"
    by: str | None = None
    copy: list[str] | None = None
    scheduler: str | None = None
    output: list[Path] = field(default_factory=list)
    figure: str | None = None
    tables: bool = False

    def run(self) -> None:
        check_outputs(self.output, self.file)
        k, taken = self.cut.get("k") or 0, inspect.signature(self.function).parameters
        if "max_k" in taken and k > DEFAULT_MAX_K:
            self.keywords.setdefault("max_k", k)
        if self.scheduler is not None:
            self._on_parts(self.scheduler)
        elif self.input != "data":
            self._on_matrix()
        else:
            self._on_table()

    def _on_parts(self, scheduler: str) -> None:
        if self.by or self.input != "data":
            raise InputError("--by and --input cannot be used with --scheduler.")
        if self.function is hierarchical and "precluster" not in self.keywords:
            raise InputError("With --scheduler, a tree needs --precluster, such as 1000.")
        with connected(scheduler):
            frame, keys, said = read_parts(self.file, self.reading)
            aside = [*keys, *self._aside(frame.columns)]
            if aside and "columns" not in self.keywords:
                self.keywords["exclude"] = [*self.keywords.get("exclude", ()), *aside]
            if "na" in self.reading:
                self.keywords["na"] = options.items(self.reading["na"])
            self._deliver(self._analyse(frame, said))

    def _on_matrix(self) -> None:
        if self.by or self.copy:
            raise InputError("--by and --copy apply to a table of data, not to a matrix.")
        reader = partial(read_matrix, usual_diagonal=float(self.input == "similarities"))
        frame, said = _load(self.file, self.reading, reader)
        self.keywords = options.for_python(self.keywords, frame.columns)
        kind = Distances if self.input == "distances" else Similarities
        self._deliver(self._analyse(kind.from_matrix(frame), said))

    def _on_table(self) -> None:
        frame, said = _load(self.file, self.reading, read)
        headings = [name for name in [*frame.index.names, *frame.columns] if name is not None]
        listed = options.items([*self.keywords.get("columns", ()), *(self.copy or ())], headings)
        typed = [each.rpartition("=")[0] for each in options.items(self.keywords.get("types"))]
        named = [self.by, self.keywords.get("freq"), *listed, *typed]
        if wanted := [name for name in frame.index.names if name is not None and name in named]:
            frame = _numbered(frame.reset_index(wanted))  # They were taken for row names.
        aside = self._aside(frame.columns)
        if aside:
            _settle_roles(frame, self.keywords)
        is_segment = self.function is segment or self.keywords.get("family") == "segment"
        if is_segment and self.reading.get("id") is None and "columns" not in self.keywords:
            _refuse_a_position(
                frame.drop(columns=[*aside, *self.keywords.get("exclude", ())], errors="ignore")
            )
        if self.by is None:
            self._deliver(self._analyse(frame.drop(columns=aside), said, frame))
            return
        groups = analysed_by(
            frame,
            self.by,
            lambda rows, where: self._analyse(rows.drop(columns=aside), (*said, where), rows),
        )
        writers = dict(pair for path in self.output for pair in groups.writers(path, self.figure))
        self._write(writers, groups.analyses)

    def _aside(self, columns: pd.Index) -> list[str]:
        """Match the flags to the columns. Returns those that are only copied or grouped by."""
        self.keywords = options.for_python(self.keywords, columns)
        aside = dict.fromkeys([*options.items(self.copy, columns), *[self.by] * bool(self.by)])
        positions("--by or --copy", aside, columns)
        if "exclude" in self.keywords:  # These are gone before the function sees the table.
            self.keywords["exclude"] = [x for x in self.keywords["exclude"] if x not in aside]
        return [name for name in aside if name and name not in self.keywords.get("columns", ())]

    def _analyse(self, data: Any, said: tuple[str, ...], rows: Any = None) -> Analysis:
        has_report = any(path.suffix.lower() == ".html" for path in self.output)
        analysis = analysed(self.function, data, self.keywords, self.cut, has_report)
        return replace(analysis, reading=said, command=self.line, rows=rows)

    def _deliver(self, analysis: Analysis) -> None:
        writers = {path: writer_for(analysis, path, self.figure) for path in self.output}
        self._write(writers, {"": analysis})
        partition = analysis.partition
        if partition and partition.space.objects.of == "variables" and self.input == "data":
            names = quoted([",".join(map(str, partition.representatives))])
            template = "To cluster the rows on one variable of each cluster: --columns {names}"
            note(str(Phrase(template, names=names)))

    def _write(self, writers: dict[Path, Writer], analyses: dict[str, Analysis]) -> None:
        check_outputs(list(writers), self.file)
        write_all(writers)
        for place, (group, analysis) in enumerate(analyses.items()):
            if self.by:
                print("\n" * bool(place) + printable(f"== {self.by}: {group} =="))
            tables = analysis.tables() if self.tables else analysis.highlights()
            print(as_page(analysis.summary(), tables, whole=self.tables))
        note_written(writers)


def _settle_roles(frame: pd.DataFrame, keywords: dict[str, Any]) -> None:
    """Decide on the whole table, before `--copy` takes columns from it or `--by` splits it."""
    is_mixed = keywords.get("metric", keywords.get("measure")) in FOR_CATEGORIES
    use: Use = "mixed" if is_mixed else "numbers"
    frame.attrs["roles"] = dict(zip(frame.columns, roles_of(frame, use), strict=True))


def _refuse_a_position(frame: pd.DataFrame) -> None:
    """A depth or a time among the variables would pull every cut towards even spacing."""
    is_variable = [role is Role.MEASUREMENT for role in roles_of(frame, "sequence")]
    numbers = frame.loc[:, is_variable].select_dtypes("number")
    if numbers.shape[1] > 1 and numbers.iloc[:, 0].nunique() > 2:
        first = numbers.iloc[:, 0].dropna()
        if first.is_monotonic_increasing or first.is_monotonic_decreasing:
            raise InputError(
                f"Column {shown(first.name)} only rises or only falls. If it gives the rows' "
                f"positions, use --id {quoted([str(first.name)])}; if it is a variable, name all "
                "with --columns."
            )


def load(
    file: str, reading: dict[str, Any], reader: Callable[..., pd.DataFrame] = read
) -> pd.DataFrame:
    """Read a file and say how it was read. Unnamed rows and columns are numbered from 1."""
    return _load(file, reading, reader)[0]


def _load(
    file: str, reading: dict[str, Any], reader: Callable[..., pd.DataFrame]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    frame = reader(file, **reading)
    if notes := [with_flags(str(each)) for each in frame.attrs.pop("notes", ())]:
        note(" ".join(notes))
    size = Phrase(
        "Read {file}: {rows:,} rows, {columns:,} columns.",
        file=Path(file).name, rows=len(frame), columns=frame.shape[1],
    )  # fmt: skip
    return _numbered(frame) if reader is read else frame, (str(size), *notes)


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    if is_unnamed(frame.columns):
        frame = frame.set_axis(texts(for_people(frame.columns)), axis=1)
    return frame.set_axis(for_people(frame.index)) if frame.index.names == [None] else frame
