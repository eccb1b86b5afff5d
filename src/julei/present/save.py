"""`save`: one result to one file, in the format that the extension names."""

import glob
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from julei.assess.compare import Comparison
from julei.assess.evaluate import Evaluation
from julei.compute.warning_filters import own_warning_filters
from julei.dynamic.path import KMeansPath
from julei.hierarchy.tree.tree import Tree
from julei.partition.on_dask import BlockPartition
from julei.present.analysis import Analysis, analysis_of
from julei.present.formats.atomic import Writer, check_destination, real, write_all
from julei.present.formats.models import write_model
from julei.present.formats.on_dask import write_blocks
from julei.present.formats.rows import labelled_rows, write_csv
from julei.text.errors import InputError, check_choice
from julei.text.wording import Lang, language

FORMATS = (".csv", ".xlsx", ".html", ".json", ".nwk", ".png", ".svg", ".pdf")
FigureName = Literal[
    "dendrogram", "dendrogram-sideways", "scatter", "scatter-3d", "criteria", "heatmap",
    "profile", "silhouette", "segments", "segments-downward",
]  # fmt: skip
_WITH_SUMMARY = (".xlsx", ".html")


def save(
    result: Any,
    path: str | PathLike[str],
    *,
    k: int | None = None,
    lang: Lang | None = None,
    figure: FigureName | None = None,
) -> None:
    """Write a result to a file, whole or not at all, and never over the file that was read.

    Parameters
    ----------
    result
        Any of Julei's results.
    path
        `.html` for the report; `.xlsx` for every table; `.csv` for the rows with a `cluster`
        column, or for a matrix; `.json` for a model that `load` reads; `.nwk` for a tree in the
        Newick format; `.png`, `.svg` or `.pdf` for a figure.
    k
        The number of clusters to cut the result into. By default, that which `choose_k`
        recommends; the report and the workbook then say so, and other formats warn of it.
    lang
        "zh" for Chinese.
    figure
        Which figure a picture file shows. By default, the result's main one.
    """
    path = Path(path)
    check_outputs([path], _file_of(result))
    analysis, extension = analysis_of(result, k), path.suffix.lower()
    with language(lang):
        if extension != ".nwk":
            analysis = analysis.with_clusters()
        # Dask's threads may `read` as they are asked for rows, and would wait for this one.
        is_on_dask = isinstance(analysis.partition, BlockPartition)
        with nullcontext() if is_on_dask else own_warning_filters():
            write_all({path: writer_for(analysis, path, figure)})
        if analysis.follows_advice and extension not in _WITH_SUMMARY:
            warnings.warn(str(analysis.advice_note()), stacklevel=2)


def _file_of(result: Any) -> str | None:
    """The file that a result's table, matrix or model was read from, if it was."""
    match result:
        case Analysis(result=part) | Evaluation(partition=part) | KMeansPath(problem=part):
            return _file_of(part)
        case Comparison():
            return _file_of(next(iter(result.trees.values())))
    return getattr(getattr(result, "space", result), "file", None)


def check_outputs(paths: Iterable[Path], *inputs: str | PathLike[str] | None) -> None:
    """Refuse a file that cannot be written, or that is one of the inputs under any name.

    An input is a file, - for standard input, or a folder or pattern of Parquet files.
    """
    existing = {}
    for path in paths:
        _check_output(path)
        if identity := _identity(real(path)):
            existing[identity] = path
    if not existing:
        return
    for given in filter(None, inputs):
        for file in _files_read(os.fspath(given)):
            if (identity := _identity(file)) in existing:
                raise InputError(
                    f"Cannot write {existing[identity]}: it is the input. Choose another name."
                )


def _identity(file: Path | int) -> tuple[int, int | Path] | None:
    """What all names of one file share, hard links too. None if there is no such file."""
    try:
        status = os.stat(file)  # noqa: PTH116 (It may be the number of an open file.)
    except OSError:
        return None
    return status.st_dev, status.st_ino or file  # Some network drives number no files.


def _files_read(given: str) -> Iterator[Path | int]:
    if given == "-":
        with suppress(AttributeError, OSError, ValueError):  # Standard input may be no file.
            yield sys.stdin.fileno()
        return
    path = real(given.removeprefix("file://"))
    matches = [path] if path.exists() else map(Path, glob.iglob(str(path), recursive=True))  # noqa: PTH207
    for match in matches:
        yield match
        # Only Parquet files are read from a folder, so an earlier output there may be replaced.
        yield from (file for file in match.rglob("*") if file.suffix.lower() not in FORMATS)


def _check_output(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot write {path}: its extension must be one of {', '.join(FORMATS)}.")
    check_destination(path)


def writer_for(analysis: Analysis, path: Path, figure: FigureName | None = None) -> Writer:
    """The libraries behind a format are imported only once it is asked for."""
    extension = path.suffix.lower()
    if extension == ".csv" and isinstance(blocks := analysis.partition, BlockPartition):
        return partial(write_blocks, blocks.data, blocks.classifier, blocks.classifier.details)
    if extension == ".csv":
        return partial(write_csv, labelled_rows(analysis))
    if extension == ".json":
        return partial(write_model, analysis.clusters("A model"))
    if extension == ".nwk":
        tree = analysis.result
        if not isinstance(tree, Tree):
            raise InputError(f"Cannot write {path}: only a tree has a Newick form.")
        return lambda stream: stream.write(f"{tree.to_newick()}\n".encode())
    if extension == ".xlsx":
        from julei.present.formats.workbook import write_workbook

        return partial(write_workbook, analysis)
    if extension == ".html":
        from julei.present.report.page import write_report

        return partial(write_report, analysis)
    from julei.present.figures import drawing_of, write_figure

    if figure is not None:
        check_choice("figure", figure, get_args(FigureName))
    return partial(write_figure, drawing_of(analysis, figure), extension[1:])
