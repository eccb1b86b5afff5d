"""`save`: one result to one file, in the format that the extension names."""

import warnings
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, Literal, get_args

from julei.hierarchy.tree import Tree
from julei.partition.blockwise import BlockPartition
from julei.present.analysis import Analysis, analysis_of
from julei.present.atomic import Writer, check_destination, write_all
from julei.present.blockwise import write_blocks
from julei.present.models import write_model
from julei.present.rows import labelled_rows, write_csv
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
    """Write a result to a file, whole or not at all.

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
    path = Path(path).expanduser()
    check_output(path)
    analysis, extension = analysis_of(result, k), path.suffix.lower()
    with language(lang):
        if extension != ".nwk":
            analysis = analysis.with_clusters()
        write_all({path: writer_for(analysis, path, figure)})
        if analysis.follows_advice and extension not in _WITH_SUMMARY:
            warnings.warn(str(analysis.advice_note()), stacklevel=2)


def check_output(path: Path) -> None:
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
        from julei.present.workbook import write_workbook

        return partial(write_workbook, analysis)
    if extension == ".html":
        from julei.present.report.page import write_report

        return partial(write_report, analysis)
    from julei.present.figures import drawing_of, write_figure

    if figure is not None:
        check_choice("figure", figure, get_args(FigureName))
    return partial(write_figure, drawing_of(analysis, figure), extension[1:])
