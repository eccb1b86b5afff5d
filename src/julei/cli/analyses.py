"""What every analysis does on the command line: read, run, write, print."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from julei.cli import flags
from julei.cli.flags import Flag, Subcommand
from julei.cli.messages import flag_for, flagged, note, note_written, quoted, with_flags
from julei.cli.values import for_python, items
from julei.data.columns.names import positions
from julei.data.columns.roles import Role, Use, roles_of
from julei.data.files.read import read, read_matrix
from julei.data.objects import for_people, is_unnamed
from julei.fitting import analysed
from julei.measure.metrics import FOR_CATEGORIES
from julei.methods import METHODS, Method
from julei.partition.plain import PlainPartition
from julei.present.analysis import Analysis
from julei.present.drawing.look import Look, look_of, using
from julei.present.figures import FIGURES
from julei.present.formats.atomic import Writer, write_all
from julei.present.outputs import format_of, with_figures, writer_for
from julei.present.save import check_outputs
from julei.text.errors import InputError, shown
from julei.text.result import as_page
from julei.text.tables import printable, texts
from julei.text.wording import Phrase
lazy from julei.cli.groups import analysed_by
lazy from julei.cli.parts import read_parts
lazy from julei.cli.scheduler import connected
lazy from julei.measure.distances import Distances
lazy from julei.measure.similarities import Similarities
lazy from julei.present.handout import Handout

READ = flags.flags_of(read, flags.READING)


def own_flags(method: Method) -> list[Flag]:
    """Those for the keywords of a method's function, but for `na`, which the reader takes."""
    own = flags.flags_of(method.function, flags.ANALYSIS, method.rare)
    return [each for each in own if each.name != "na"]


def subcommand(method: Method, own: list[Flag] | None = None) -> Subcommand:
    """The subcommand for an entry in the table of methods."""
    details = [] if own else flags.details_of(method.function)
    own = [*(flags.CUTS[name] for name in method.cut), *(own or own_flags(method))]
    if method.cuts_from:  # The function needs k, but the command can choose it.
        own = [flags.CUTS["k"] if each.name == "k" else each for each in own]
    every = [flags.FILE, *own, *READ, *flags.COMMON]
    if method.has_clusters:
        every += flags.ARRANGING
    if method.takes_matrix:
        every.append(flags.INPUT)
    if method.has_steps:
        every.append(flags.STEPS)
    if method.runs_on_dask:
        every.append(flags.SCHEDULER)

    def run(file: str, **given: Any) -> None:
        def take(group: list[Flag]) -> dict[str, Any]:
            return {each.name: given.pop(each.name) for each in group if each.name in given}

        line = flags.command_line(method.name, file, given)
        given.pop("lang", None)
        keywords, reading = take(own), take(READ)
        with using(look_of(**{name: given.pop(name, None) for name in Look._fields})):
            _Request(method, file, line, keywords, reading, **given).run()

    return Subcommand(every, run, details)


class _AnalysisWithFlags(Analysis):
    """Its summary names flags in place of Python's keywords, on the screen and in every file."""

    def summary(self) -> list[Phrase]:
        return list(map(flagged, super().summary()))


@dataclass
class _Request:
    """One command line."""

    method: Method
    file: str
    line: str
    keywords: dict[str, Any]
    reading: dict[str, Any]
    input: str = "data"
    by: str | None = None
    copy: list[str] | None = None
    scheduler: str | None = None
    output: list[Path] = field(default_factory=list)
    figure: list[str] = field(default_factory=list)
    tables: bool = False
    sort_by: str | None = None
    ascending: bool = False
    names: list[str] | None = None
    describe: bool = False
    steps: bool = False

    @property
    def files(self) -> dict[Path, Sequence[str]]:
        """The outputs, each with the figures that it shows."""
        return with_figures(self.output, self.figure)

    def run(self) -> None:
        check_outputs(self.files, self.file)
        if self.scheduler is not None:
            self._on_parts(self.scheduler)
        elif self.input != "data":
            self._on_matrix()
        else:
            self._on_table()

    def _on_parts(self, scheduler: str) -> None:
        if self.by or self.input != "data":
            raise InputError("--by and --input cannot be used with --scheduler.")
        if self.steps:
            raise InputError("--steps is for small tables. Leave it out, or leave --scheduler out.")
        if self.method.dask_needs and self.method.dask_needs[0] not in self.keywords:
            needed, usual = self.method.dask_needs
            raise InputError(
                t"With --scheduler, {self.method.name} needs {flag_for(needed)}, such as {usual}."
            )
        with connected(scheduler):
            frame, keys, said = read_parts(self.file, self.reading)
            aside = [*keys, *self._aside(frame.columns)]
            if aside and "columns" not in self.keywords:
                self.keywords["exclude"] = [*self.keywords.get("exclude", ()), *aside]
            if "na" in self.reading:
                self.keywords["na"] = items(self.reading["na"])
            self._deliver(self._analyse(frame, said))

    def _on_matrix(self) -> None:
        if self.by or self.copy:
            raise InputError("--by and --copy apply to a table of data, not to a matrix.")
        reader = partial(read_matrix, usual_diagonal=float(self.input == "similarities"))
        frame, said = load(self.file, self.reading, reader)
        self.keywords = for_python(self.keywords, frame.columns)
        kind = Distances if self.input == "distances" else Similarities
        self._deliver(self._analyse(kind.from_matrix(frame), said))

    def _on_table(self) -> None:
        frame, said = load(self.file, self.reading)
        headings = [name for name in [*frame.index.names, *frame.columns] if name is not None]
        listed = items([*self.keywords.get("columns", ()), *(self.copy or ())], headings)
        typed = [each.rpartition("=")[0] for each in items(self.keywords.get("types"))]
        named = [self.by, *map(self.keywords.get, ("freq", "labels")), *listed, *typed]
        if wanted := [name for name in frame.index.names if name is not None and name in named]:
            frame = _numbered(frame.reset_index(wanted))  # They were taken for row names.
        aside = self._aside(frame.columns)
        if aside:
            _settle_roles(frame, self.keywords)
        family = METHODS.get(self.keywords.get("family", ""), self.method)
        if family.is_sequence and self.reading.get("id") is None and "columns" not in self.keywords:
            _refuse_a_position(
                frame.drop(columns=[*aside, *self.keywords.get("exclude", ())], errors="ignore")
            )
        data = frame.drop(columns=aside)
        if self.by is None:
            self._deliver(self._analyse(data, said, frame))
            return
        groups = analysed_by(
            frame,
            self.by,
            lambda rows, where: self._analyse(data.take(rows), (*said, where), frame.take(rows)),
            self._arranged,
            self._sorts,
        )
        writers = dict(pair for file in self.files.items() for pair in groups.writers(*file))
        is_brief = writers and not (self.tables or self.describe or self.steps)
        self._write(writers, groups.analyses, groups.overview() if is_brief else None)

    def _aside(self, columns: pd.Index) -> list[str]:
        """Match the flags to the columns. Returns those that are only copied or grouped by."""
        self.keywords = for_python(self.keywords, columns)
        aside = dict.fromkeys(items(self.copy, columns))
        positions("--copy", aside, columns)
        if self.by:
            positions("--by", [self.by], columns)
            aside[self.by] = None
        if "exclude" in self.keywords:  # These are gone before the function sees the table.
            self.keywords["exclude"] = [x for x in self.keywords["exclude"] if x not in aside]
        return [name for name in aside if name not in self.keywords.get("columns", ())]

    def _analyse(self, data: Any, said: tuple[str, ...], rows: Any = None) -> Analysis:
        has_report = any(format_of(path).is_report for path in self.output)
        has_report |= any(FIGURES[name].shows_each_k for name in self.figure)
        found = analysed(self.method, data, self.keywords, has_report, self.steps)
        analysis = _AnalysisWithFlags(*(getattr(found, each.name) for each in fields(found)))
        return replace(analysis, reading=said, command=self.line, rows=rows)

    @property
    def _sorts(self) -> bool:
        return self.sort_by is not None or self.ascending

    def _arranged(self, analysis: Analysis) -> Analysis:
        """With its clusters sorted, and then named."""
        if self._sorts:
            is_column = analysis.rows is not None and self.sort_by in analysis.rows.columns
            is_overall = self.sort_by == flags.OVERALL and not is_column
            analysis = analysis.sorted_by(None if is_overall else self.sort_by, self.ascending)
        if self.names is None:
            return analysis
        # If the flag is repeated, each gives one whole name, which may hold commas.
        names = self.names if len(self.names) > 1 else re.split("[,，、]", self.names[0])
        return analysis.renamed([name.strip() for name in names])

    def _deliver(self, analysis: Analysis) -> None:
        analysis = self._arranged(analysis)
        writers = {path: writer_for(analysis, path, names) for path, names in self.files.items()}
        self._write(writers, {"": analysis})
        partition = analysis.partition
        if self.input != "data" or not isinstance(partition, PlainPartition):
            return
        if partition.space.objects.of == "variables":
            names = quoted([",".join(map(str, partition.representatives))])
            template = "To cluster the rows on one variable of each cluster: --columns {names}"
            note(Phrase(template, names=names))

    def _write(
        self,
        writers: dict[Path, Writer],
        analyses: dict[str, Analysis],
        overview: pd.DataFrame | None = None,
    ) -> None:
        """With an `overview` of the groups, only the first is printed in full."""
        described = analyses if self.tables or self.describe else {}
        handouts = {group: Handout(each) for group, each in described.items()}
        if self.describe and not all(each.description for each in handouts.values()):
            raise InputError("--describe needs a table's rows in 2 to 100 clusters.")
        check_outputs(list(writers), self.file)
        _ = [each.working for each in analyses.values()]  # If refused, nothing is written.
        write_all(writers)
        for place, (group, analysis) in enumerate(analyses.items()):
            if self.by:
                print("\n" if place else "", printable(f"== {self.by}: {group} =="), sep="")
            tables = analysis.tables() if self.tables else analysis.highlights()
            print(as_page(analysis.summary(), tables, whole=self.tables))
            if handouts and (found := handouts[group].description):
                print(f"\n{as_page(found.summary(), found.highlights(), whole=True)}")
            if overview is not None:
                hint = Phrase("Only the first group is shown in full. --tables shows them all.")
                print(f"\n{as_page([hint], {'groups': overview}, whole=True)}")
                break
        note_written(writers)


def _settle_roles(frame: pd.DataFrame, keywords: dict[str, Any]) -> None:
    """Fix the columns' roles on the whole table, before `--copy` or `--by` takes it apart."""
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
                t"Column {shown(first.name)} only rises or only falls. If it gives the rows' "
                t"positions, use --id {quoted([str(first.name)])}; if it is a variable, name all "
                t"with --columns."
            )


def load(
    file: str, reading: dict[str, Any], reader: Callable[..., pd.DataFrame] = read
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The table, and the lines that say how it was read. Unnamed rows and columns count from 1."""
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
