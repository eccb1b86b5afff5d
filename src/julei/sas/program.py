"""A whole program: every step is parsed before any runs, and all run before anything is shown."""

import re
from collections import UserDict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from julei.compute.threads import Job
from julei.present.analysis import Analysis
from julei.sas.language import source
from julei.sas.language.datasets import DataSet
from julei.sas.language.datastep import DataStep
from julei.sas.language.procstep import ProcedureStep
from julei.sas.language.source import Statement, at_line, check_ended
from julei.sas.language.syntax import Quoted, parsed, unquoted
from julei.sas.language.workspace import Workspace, key_of, text_of
from julei.sas.procedures.cluster.procedure import CLUSTER
from julei.sas.procedures.fastclus.procedure import FASTCLUS
from julei.sas.procedures.freq import FREQ
from julei.sas.procedures.importing import ImportStep, data_set_of
from julei.sas.procedures.means import MEANS
from julei.sas.procedures.print import PRINT
from julei.sas.procedures.sort import SORT
from julei.sas.procedures.standard import STANDARD
from julei.sas.procedures.tree import TREE
from julei.sas.procedures.varclus import VARCLUS
from julei.text.errors import InputError, shown, suggestion

PROCEDURES = {
    each.name.lower(): each
    for each in (CLUSTER, TREE, FASTCLUS, VARCLUS, STANDARD, SORT, PRINT, MEANS, FREQ)
}
type Step = DataStep | ImportStep | ProcedureStep

_TITLE = re.compile(r"title([1-9]|10)?")
# ODS and OPTIONS statements are ignored, except for these forms, which would change the data.
_NOT_COSMETIC = re.compile(
    r"^ods\s+output\b|^options?\b.*\b(firstobs\s*=(?!\s*1\b)|obs\s*=(?!\s*max)|_last_\s*=)",
    re.IGNORECASE | re.DOTALL,
)


class _Frames(UserDict[str, pd.DataFrame]):
    """The data sets as DataFrames. Slow variables are computed only when a frame is asked for."""

    def __getitem__(self, name: str) -> pd.DataFrame:
        entry = self.data[name]
        return entry.completed.frame if isinstance(entry, DataSet) else entry

    def __repr__(self) -> str:
        return repr(dict(self))


@dataclass(frozen=True, eq=False)
class Output:
    """All that a program produced."""

    listing: str = field(repr=False)
    tables: list[tuple[str, pd.DataFrame]] = field(repr=False)  # The listing's, cell for cell
    datasets: UserDict[str, pd.DataFrame] = field(repr=False)  # By name in lower case
    figures: dict[str, Analysis] = field(repr=False)  # For `plot.dendrogram` or `save`
    notes: list[str]
    files_read: list[Path]

    def __str__(self) -> str:
        return self.listing


def run(
    program: str,
    data: Mapping[str, Any] | None = None,
    *,
    folder: str | PathLike[str] = ".",
    threads: int | None = None,
    progress: bool | None = None,
) -> Output:
    """Run the text of a SAS program.

    `data` holds the tables that it uses but does not make, by their SAS names. INFILE's paths
    start from `folder`.

    >>> output = run("data a; input x @@; cards;\\n3 1 2\\n; proc sort; by x;")
    >>> output.datasets["a"]["x"].tolist()
    [1.0, 2.0, 3.0]
    """
    steps = list(_steps(program))
    if all(isinstance(step, _Global) for step in steps):
        raise InputError("The program has no DATA or PROC step.")
    given = {key_of(name): data_set_of(x) for name, x in (data or {}).items()}
    workspace = Workspace(Path(folder), given, Job(threads, progress))
    with workspace.job.running(), np.errstate(all="ignore"):  # As in SAS, 0/0 is missing.
        for step in steps:
            with at_line(step.line):
                step.run(workspace)
    return Output(
        str(workspace.listing), workspace.listing.tables, _Frames(workspace.made),
        workspace.figures, workspace.notes, workspace.files_read,
    )  # fmt: skip


def run_file(
    path: str | PathLike[str],
    data: Mapping[str, Any] | None = None,
    *,
    encoding: str | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Output:
    """Run the SAS program in a file, whose encoding is recognised as `read` does it."""
    path = Path(path).expanduser()
    return run(
        text_of(path, encoding), data, folder=path.parent, threads=threads, progress=progress
    )


class _Global(NamedTuple):
    """A statement such as TITLE. Within a step, it takes effect before that step runs."""

    line: int
    keyword: str
    value: Any = None

    def run(self, workspace: Workspace) -> None:
        if title := _TITLE.fullmatch(self.keyword):
            level = int(title[1] or 1)
            workspace.titles = {n: text for n, text in workspace.titles.items() if n < level}
            workspace.titles |= {level: self.value} if self.value else {}
        elif self.keyword == "filename":
            workspace.file_names |= self.value
        elif self.keyword == "libname":
            workspace.note(self.line, t"LIBNAME is ignored. Give outside data with --data.")
        else:
            workspace.note_ignored(self.line, [self.keyword.upper()])


def _steps(program: str) -> Iterator[Step | _Global]:
    step: Step | None = None
    for statement in source.statements(program):
        keyword = statement.keyword
        with at_line(statement.line):
            if keyword in ("data", "proc", "run", "quit", "endsas"):
                if step:
                    yield step
                if keyword == "endsas":
                    return
                step = _opened_by(statement)
            elif found := _global(statement):
                yield found
            elif step is None:
                what = keyword.upper() or shown(statement.text[:30])
                raise InputError(t"{what} is not supported outside a DATA or PROC step.")
            else:
                step.add(statement)
                if keyword in source.CARDS:
                    yield step
                    step = None
    if step:
        yield step


def _opened_by(statement: Statement) -> Step | None:
    if statement.keyword == "data":
        return DataStep.opened_by(statement)
    if statement.keyword != "proc":
        if rest := statement.text.strip():
            raise InputError(t"{statement.keyword.upper()} cannot have {shown(rest[:30])}.")
        return None
    name = re.split(r"\W", statement.text.strip().lower())[0]
    if name == "import":
        return ImportStep.opened_by(statement)
    if name not in PROCEDURES:
        known = [*PROCEDURES, "import"]
        raise InputError(
            t"PROC {name.upper() or t'without a name'} is not supported; the procedures are "
            t"{', '.join(known).upper()}.{suggestion(name, known)} Delete the step, and if it "
            t"makes a data set, give that with --data NAME=FILE."
        )
    return ProcedureStep.opened_by(statement, PROCEDURES[name])


def _global(statement: Statement) -> _Global | None:
    line, keyword, text, _ = statement
    if _TITLE.fullmatch(keyword):
        check_ended(statement)
        quoted = [unquoted(part) for part in re.findall(source.STRING, text)]
        return _Global(line, keyword, "".join(quoted) if quoted else " ".join(text.split()))
    if keyword == "filename":
        name, _, rest = " ".join(text.split(maxsplit=1)).partition(" ")
        path, options = parsed(statement._replace(text=rest), "file")
        if options or not isinstance(path, Quoted):
            raise InputError("FILENAME is supported only as: FILENAME name 'path'.")
        return _Global(line, keyword, {name.lower(): path})
    if keyword != "libname" and not re.fullmatch(source.COSMETIC, keyword):
        return None
    if _NOT_COSMETIC.search(keyword + text):
        raise InputError(t"This {keyword.upper()} statement changes data, and is not supported.")
    check_ended(statement)
    return _Global(line, keyword)
