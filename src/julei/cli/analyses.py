"""What every analysis does on the command line: read, run, write, print."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from julei.assess.choose import choose_k
from julei.assess.compare import compare
from julei.cli import options
from julei.cli.messages import note, with_flags
from julei.data.columns import positions
from julei.data.files.read import read, read_matrix
from julei.data.objects import for_people, is_unnamed
from julei.dynamic.kmeans import kmeans
from julei.dynamic.path import kmeans_path
from julei.fuzzy.cmeans import fuzzy_cmeans
from julei.hierarchy.hierarchical import hierarchical
from julei.measure.distances import Distances
from julei.measure.similarities import Similarities
from julei.ordered.segment import USUAL_MAX_K, segment
from julei.present.analysis import Analysis, analysis_of
from julei.present.atomic import Writer, write_all
from julei.present.rows import labelled_rows, write_csv
from julei.present.save import FigureName, check_output, writer_for
from julei.text.errors import InputError, shown
from julei.text.result import as_page
from julei.text.tables import printable, texts
from julei.text.wording import Phrase, language

READ = options.options_of(read, options.READING)

# For a method that fits only one k, that whose cuts `choose_k` compares.
_ADVISERS: dict[Any, Callable[..., Any]] = {
    kmeans: kmeans_path,
    fuzzy_cmeans: kmeans_path,
    compare: hierarchical,
}
_MOST_ROWS_FOR_A_PATH = 100_000  # Up to which a report on k-means also tries the other k


def subcommand(
    function: Callable[..., Any], *extras: list[inspect.Parameter]
) -> Callable[..., None]:
    """A command named, flagged and documented like a function of the library."""
    own = options.options_of(function, options.ANALYSIS)
    if function in _ADVISERS:
        own = [options.CUT[0] if each.name == "k" else each for each in own]
    parameters = [
        options.FILE,
        *own,
        *(each for extra in extras for each in extra),
        *READ,
        *options.COMMON,
    ]

    def command(file: str, /, **given: Any) -> None:
        def take(group: list[inspect.Parameter]) -> dict[str, Any]:
            return {each.name: given.pop(each.name) for each in group if each.name in given}

        line = options.spelt(function, file, given)
        with language(given.pop("lang", None)):
            _run(function, file, line, take(own), take(READ), take(options.EVERY_CUT), **given)

    command.__name__ = function.__name__
    command.__doc__ = (inspect.getdoc(function) or "").partition("\n\nParameters\n")[0]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _run(
    function: Callable[..., Any],
    file: str,
    line: str,
    keywords: dict[str, Any],
    reading: dict[str, Any],
    cut: dict[str, Any],
    input: str = "data",
    by: str | None = None,
    copy: list[str] | None = None,
    output: list[Path] | None = None,
    figure: FigureName | None = None,
    tables: bool = False,
) -> None:
    paths = output or []
    check_outputs(paths, file)
    as_matrix = partial(read_matrix, usual_diagonal=float(input == "similarities"))
    frame, said = _load(file, reading, read if input == "data" else as_matrix)
    named = [
        by,
        keywords.get("freq"),
        *options.items([*keywords.get("columns", ()), *(copy or ())]),
    ]
    if wanted := [name for name in frame.index.names if name is not None and name in named]:
        frame = _numbered(frame.reset_index(wanted))  # They were taken for row names.
    has_report = any(path.suffix.lower() == ".html" for path in paths)

    def analyse(data: Any, **details: Any) -> Analysis:
        analysis = _analysed(function, data, keywords, cut, has_report)
        return replace(analysis, reading=said, command=line, **details)

    keywords = options.for_python(keywords, frame.columns)
    if function is segment and reading.get("id") is None and "columns" not in keywords:
        _refuse_a_position(frame.drop(columns=options.items(copy, frame.columns), errors="ignore"))
    if "max_k" in inspect.signature(function).parameters and (cut.get("k") or 0) > USUAL_MAX_K:
        keywords.setdefault("max_k", cut["k"])
    if input != "data":
        if by or copy:
            raise InputError("--by and --copy apply to a table of data, not to a matrix.")
        matrix = (Distances if input == "distances" else Similarities).from_matrix(frame)
        analyses = {"": analyse(matrix)}
        order = None
    else:
        aside = dict.fromkeys([*options.items(copy, frame.columns), *([by] if by else [])])
        positions("--by or --copy", aside, frame.columns)
        aside_only = [name for name in aside if name not in (keywords.get("columns") or ())]
        analyses, places = {}, []
        for group, rows in _groups(frame, by):
            try:
                part = frame.iloc[rows]
                analyses[group] = analyse(part.drop(columns=aside_only), rows=part)
                if by:
                    where = Phrase("Only the rows where {by} is {value}.", by=by, value=group)
                    analyses[group] = replace(analyses[group], reading=(*said, str(where)))
            except InputError as error:
                raise InputError(
                    f"Where {by} is {shown(group)}: {error}" if by else error
                ) from None
            places.append(np.arange(len(frame))[rows])
        order = np.argsort(np.concatenate(places)) if by else None

    writers = dict(each for path in paths for each in _writers(path, analyses, by, order, figure))
    check_outputs(list(writers), file)
    write_all(writers)
    for place, (group, analysis) in enumerate(analyses.items()):
        if by:
            print("\n" * bool(place) + printable(f"== {by}: {group} =="))
        print(as_page(analysis.summary(), analysis.tables(), whole=True) if tables else analysis)
    if writers:
        note(str(Phrase("Wrote {files}.", files=", ".join(map(str, writers)))))


def _analysed(
    function: Callable[..., Any],
    data: Any,
    keywords: dict[str, Any],
    cut: dict[str, Any],
    has_report: bool,
) -> Analysis:
    """Run and cut, at the recommended k if none was given."""
    if function not in _ADVISERS:
        return analysis_of(function(data, **keywords), **cut).with_clusters()
    k, init = keywords.get("k"), keywords.get("init")
    if isinstance(init, list):
        return analysis_of(function(data, **{"k": len(init), **keywords}))
    if k is not None:
        analysis = analysis_of(function(data, **keywords))
        if has_report and function is kmeans and len(data) <= _MOST_ROWS_FOR_A_PATH:
            with suppress(InputError):  # The k that was asked for stands without the others.
                analysis = replace(analysis, path=_for_each_k(function, data, keywords))
        return analysis
    path = _for_each_k(function, data, keywords)
    advice = choose_k(path)
    if function is not kmeans:  # With one cluster, memberships and comparisons say nothing.
        advice = replace(advice, k=advice.k_if_divided)
    analysis = analysis_of(function(data, **{**keywords, "k": advice.k}))
    return replace(
        analysis, advice=advice, follows_advice=True, path=path if function is kmeans else None
    )


def _for_each_k(function: Callable[..., Any], data: Any, keywords: dict[str, Any]) -> Any:
    adviser = _ADVISERS[function]
    taken = inspect.signature(adviser).parameters
    shared = {name: value for name, value in keywords.items() if name in taken}
    if "max_k" in taken:
        rows = data.filter(shared.get("columns") or data.columns).select_dtypes("number")
        rows = rows.drop(columns=[shared.get("freq")], errors="ignore").dropna()
        shared["max_k"] = max(1, min(USUAL_MAX_K, len(rows.drop_duplicates())))
    return adviser(data, **shared)


def _refuse_a_position(frame: pd.DataFrame) -> None:
    """A depth or a time among the variables would pull every cut towards even spacing."""
    numbers = frame.select_dtypes("number")
    if numbers.shape[1] > 1 and numbers.iloc[:, 0].nunique() > 2:
        first = numbers.iloc[:, 0].dropna()
        if first.is_monotonic_increasing or first.is_monotonic_decreasing:
            raise InputError(
                f"Column {shown(first.name)} only rises or only falls. If it gives the rows' "
                f"positions, use --id {first.name}; if it is a variable, name all with --columns."
            )


def check_outputs(paths: list[Path], *inputs: str) -> None:
    for path in paths:
        check_output(path)
        if path.exists() and any(Path(file).exists() and path.samefile(file) for file in inputs):
            raise InputError(f"Cannot write {path}: it is the input. Choose another name.")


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


def _groups(frame: pd.DataFrame, by: str | None) -> Iterator[tuple[str, Any]]:
    """The name and the rows of each group, in order of first appearance."""
    if by is None:
        yield "", slice(None)
        return
    codes, values = pd.factorize(frame[by], use_na_sentinel=False)
    for code, name in enumerate(texts(values)):
        yield "(missing)" if pd.isna(values[code]) else name, np.flatnonzero(codes == code)


def _writers(
    path: Path, analyses: dict[str, Analysis], by: str | None, order: Any, figure: FigureName | None
) -> Iterator[tuple[Path, Writer]]:
    """With groups, their rows share one CSV file, and all else gets a file per group."""
    first = next(iter(analyses.values()))
    if by is None:
        yield path, writer_for(first, path, figure)
    elif (
        path.suffix.lower() == ".csv"
        and first.partition
        and first.partition.space.objects.of == "rows"
    ):
        yield path, partial(write_csv, pd.concat(map(labelled_rows, analyses.values())).iloc[order])
    else:
        taken: set[str] = set()
        for group, analysis in analyses.items():
            stem = path.stem + "-" + re.sub(r"[^\w.-]", "_", group)[:60]
            while stem.casefold() in taken:
                stem += "_"
            taken.add(stem.casefold())
            yield path.with_stem(stem), writer_for(analysis, path, figure)
