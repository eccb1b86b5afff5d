"""The PROC step: the options, statements, input and BY groups that all procedures share."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from string.templatelib import Template
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Floats
from julei.compute.threads import Job
from julei.sas.language.datasets import DataSet, as_columns, stacked, with_columns
from julei.sas.language.options import COSMETIC, INPUT, Kind, checked
from julei.sas.language.source import ProgramError, Statement, at_line
from julei.sas.language.syntax import VariableList, labels_in, parsed
from julei.sas.language.workspace import Workspace
from julei.sas.listing import Listing, cells_of
from julei.text.errors import InputError, counted, listed, shown, suggestion

_RESULT = re.compile(r"cluster|distance|_[a-z0-9]+_", re.IGNORECASE)
_SYNONYMS = {"variables": "var", "frequency": "freq", "table": "tables"}
_TABLES_OPTIONS = {"nocol norow nopercent nocum nocellpercent plots": COSMETIC}


class Procedure(NamedTuple):
    name: str
    run: Callable[[Call], None]
    options: Mapping[str, Kind]  # Besides DATA=
    statements: tuple[str, ...]  # Each takes variables. BY and LABEL are always allowed.
    reads_only_named: bool = False  # It uses only the variables that its statements name.


@dataclass
class ProcedureStep:
    line: int
    procedure: Procedure
    options: dict[str, Any]
    cosmetic: list[str]
    lists: dict[str, tuple[int, list[VariableList]]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def opened_by(cls, statement: Statement, procedure: Procedure) -> ProcedureStep:
        kinds, given = {"data": INPUT, **procedure.options}, parsed(statement, "options")[1:]
        return cls(statement.line, procedure, *checked(given, kinds, f"PROC {procedure.name}"))

    def add(self, statement: Statement) -> None:
        keyword = _SYNONYMS.get(statement.keyword, statement.keyword)
        known = (*self.procedure.statements, "by", "label")
        if keyword not in known:
            what = t"the {keyword.upper()} statement" if keyword else shown(statement.text[:30])
            raise InputError(
                t"PROC {self.procedure.name} does not support {what}.{suggestion(keyword, known)}"
            )
        if keyword == "label":
            self.labels |= labels_in(statement)
            return
        if keyword == "tables":
            *lists, options = parsed(statement, "tables")
            self.cosmetic += checked(options or [], _TABLES_OPTIONS, "TABLES")[1]
        else:
            lists = parsed(statement, "variables")
        if not lists:
            raise InputError(t"{keyword.upper()} names no variable.")
        self.lists.setdefault(keyword, (statement.line, []))[1].extend(lists)

    def run(self, workspace: Workspace) -> None:
        if self.cosmetic:
            workspace.note_ignored(self.line, self.cosmetic)
        data = workspace.fetch(self.options.get("data"))
        data = data if self.procedure.reads_only_named else data.completed
        self.procedure.run(Call(self, workspace, replace(data, labels=data.labels | self.labels)))


class Call:
    """One run of a procedure: its data set, its variables, its BY groups and its output."""

    def __init__(self, step: ProcedureStep, workspace: Workspace, data: DataSet) -> None:
        self.step, self.workspace, self.data, self.options = step, workspace, data, step.options
        self.prints = "noprint" not in step.options
        self.listing = workspace.listing if self.prints else Listing()
        self.by = self._by()  # Each variable, with whether it descends
        self._group: dict[str, Any] = {}
        self._outputs: dict[str, list[pd.DataFrame]] = {}
        self._deferred: dict[str, dict[str, list[Callable[[], Floats]]]] = {}

    def _by(self) -> dict[str, bool]:
        line, lists = self.step.lists.get("by", (0, []))
        by: dict[str, bool] = {}
        descends = False
        for variables in lists:
            word = variables.first.lower()
            if word not in ("descending", "notsorted"):
                with at_line(line):
                    by |= dict.fromkeys(self._names([variables]), descends)
            descends = word == "descending"
        return by

    def _names(self, lists: list[VariableList]) -> list[str]:
        names = self.data.names(lists)
        if self.data.deferred.keys() & names:
            self.data = self.data.completed
        return names

    def note(self, message: Template) -> None:
        self.workspace.note(self.step.line, message)

    def variables(self, statement: str, numeric: bool = False) -> list[str]:
        line, lists = self.step.lists.get(statement, (0, []))
        with at_line(line):
            names = self._names(lists)
            if numeric and (texts := [name for name in names if self.data.is_text(name)]):
                raise InputError(t"{statement.upper()} takes numbers, not text: {listed(texts)}.")
        return names

    def variable(self, statement: str, numeric: bool = False, usual: str = "") -> str | None:
        """The one variable of a statement, or else the one with the usual name."""
        names = self.variables(statement, numeric)
        if len(names) > 1:
            problem = t"{statement.upper()} takes one variable; got {len(names)}."
            raise ProgramError.at(self.step.lists[statement][0], problem)
        if names or not usual:
            return names[0] if names else None
        name = self.data.find(usual)
        return None if name is None or (numeric and self.data.is_text(name)) else name

    def frequency(self, usual: str = "") -> str | None:
        """The variable of FREQ, for a procedure that drops the fractions of its values."""
        name = self.variable("freq", numeric=True, usual=usual)
        if name and (self.data.frame[name] % 1 > 0).any():
            self.note(t"Only the whole part of {name} counts as a frequency.")
        return name

    def analysed(self, *others: str | None) -> list[str]:
        """The variables of VAR; by default, the numeric ones that no other statement names."""
        if self.data.type == "tree" and "data" not in self.options:
            self.note(
                t"Without DATA=, this step reads the last data set, {self.workspace.last}, as SAS "
                t"does. That is a tree, whose rows include its clusters."
            )
        if "var" in self.step.lists:
            names = self.variables("var", numeric=True)
        else:
            taken = {name for key in self.step.lists if key != "by" for name in self.variables(key)}
            taken |= {*self.by, *filter(None, others)}
            numeric = self.data.names([VariableList("_numeric_")])
            names = [name for name in numeric if name not in taken]
            if results := list(filter(_RESULT.fullmatch, names)):
                self.note(t"Without VAR, these are analysed too, as in SAS: {listed(results)}.")
        if not names:
            raise InputError("There is no numeric variable to analyse.")
        return names

    def heading(self, *lines: str) -> None:
        """Start a page: the titles, the procedure's own lines, and the BY group."""
        titles = [title for _, title in sorted(self.workspace.titles.items())]
        if page := [*titles, *lines, *([self._group_name()] if self.by else [])]:
            self.listing.say("=" * 78, *page)

    def _group_name(self) -> str:
        values = (cells_of(pd.Series([value]))[0] for value in self._group.values())
        return " ".join(f"{name}={value}" for name, value in zip(self.by, values, strict=True))

    def for_each_group(self, analyse: Callable[[pd.DataFrame], None]) -> None:
        if self.data.frame.empty:
            raise InputError("The data set has no observations.")
        for frame in self._groups():
            self._group = {name: frame[name].iloc[0] for name in self.by}
            try:
                analyse(frame)
            except InputError as error:
                if isinstance(error, ProgramError) or not self.by:
                    raise
                raise InputError(t"Where {self._group_name()}: {error.phrase}") from None

    def _groups(self) -> Iterator[pd.DataFrame]:
        frame = self.data.frame
        if not self.by:
            yield frame
            return
        codes = frame.groupby(list(self.by), sort=False, dropna=False).ngroup().to_numpy()
        line, lists = self.step.lists["by"]
        if (np.diff(codes) < 0).any() and all(each.first.lower() != "notsorted" for each in lists):
            problem = t"The data are not sorted by {' '.join(self.by)}. Use PROC SORT first."
            raise ProgramError.at(line, problem)
        for rows in np.split(np.arange(len(frame)), np.flatnonzero(np.diff(codes)) + 1):
            yield frame.iloc[rows]

    def in_group(self, other: DataSet) -> pd.DataFrame:
        """The rows of another data set in the current group, or all if it lacks the variables."""
        frame = other.frame
        for name, value in self._group.items():
            if own := other.find(name):
                frame = frame[frame[own].isin([value])]
        return frame

    def output(self, option: str, frame: pd.DataFrame) -> None:
        """Add this group's rows to an output data set. They get the BY variables if need be."""
        frame = frame.reset_index(drop=True)
        lacking = {name: value for name, value in self._group.items() if name not in frame}
        if lacking:
            frame = with_columns(pd.DataFrame(lacking, frame.index), dict(frame.items()))
        self._outputs.setdefault(option, []).append(as_columns(frame))

    def defer(self, option: str, name: str, compute: Callable[[], Floats]) -> None:
        """Register how to compute a slow variable of this group's output, if it is ever read."""
        self._deferred.setdefault(option, {}).setdefault(name, []).append(compute)

    def store(self, option: str, type: str = "data") -> None:
        """Make the data set that an option names, or DATAn, if it has been given rows."""
        if option in self._outputs:
            deferred: dict[str, Callable[[], Floats]] = {
                name: partial(_of_all_groups, parts, self.workspace.job)
                for name, parts in self._deferred.get(option, {}).items()
            }
            data = DataSet(stacked(self._outputs[option]), type, self.data.labels, deferred)
            self.workspace.store(self.step.line, self.options.get(option), data)

    def note_omitted(self, is_omitted: Bools) -> None:
        if count := int(is_omitted.sum()):
            self.note(
                t"Left out for missing values or frequencies: {counted(count, 'observation')}."
            )


def _of_all_groups(parts: list[Callable[[], Floats]], job: Job) -> Floats:
    with job.running():
        return np.concatenate([compute() for compute in parts])


def weights_in(frame: pd.DataFrame, name: str | None) -> Floats:
    """The values of the FREQ variable, with 0 for a missing or negative one."""
    if name is None:
        return np.ones(len(frame))
    return np.nan_to_num(frame[name].to_numpy()).clip(0)


def frequencies_in(frame: pd.DataFrame, name: str | None) -> Floats:
    """The whole parts of the FREQ values. Every procedure but FASTCLUS counts only these."""
    return np.floor(weights_in(frame, name))
