"""`save`: one result to one file, in the format that the extension names."""

from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from julei.hierarchy.tree import Tree
from julei.present.analysis import Analysis, analysis_of
from julei.present.atomic import Writer, check_destination, write_all
from julei.present.models import write_model
from julei.present.rows import labelled_rows, write_csv
from julei.text.errors import InputError

FORMATS = (".csv", ".json", ".nwk", ".png", ".svg", ".pdf")


def save(result: Any, path: str | PathLike[str], *, k: int | None = None) -> None:
    """Write a result to a file, whole or not at all.

    Parameters
    ----------
    result
        Any of Julei's results.
    path
        `.csv` for the rows with a `cluster` column, or for a matrix; `.json` for a model that
        `load` reads; `.nwk` for a tree in the
        Newick format; `.png`, `.svg` or `.pdf` for the result's main figure.
    k
        The number of clusters to cut the result into.
    """
    path = Path(path).expanduser()
    check_output(path)
    write_all({path: writer_for(analysis_of(result, k), path)})


def check_output(path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"Cannot write {path}: its extension must be one of {', '.join(FORMATS)}.")
    check_destination(path)


def writer_for(analysis: Analysis, path: Path) -> Writer:
    extension = path.suffix.lower()
    if extension == ".csv":
        return partial(write_csv, labelled_rows(analysis))
    if extension == ".json":
        return partial(write_model, analysis.clusters("A model"))
    if extension == ".nwk":
        tree = analysis.result
        if not isinstance(tree, Tree):
            raise InputError(f"Cannot write {path}: only a tree has a Newick form.")
        return lambda stream: stream.write(f"{tree.to_newick()}\n".encode())
    from julei.present.figures import write_figure

    return partial(write_figure, analysis, extension[1:])
