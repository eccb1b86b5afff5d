"""`save`: one result to one file, in the format that the extension names."""

import glob
import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from os import PathLike
from pathlib import Path

from julei.compute.warning_filters import own_warning_filters
from julei.present.drawing.look import Size, Style, look_of, using
from julei.present.formats.atomic import check_destination, real, write_all
from julei.present.outputs import FORMATS, format_of, with_figures, writer_for
from julei.text.errors import InputError
from julei.text.wording import Lang, language
lazy from julei.assess.advice import Advice
lazy from julei.assess.compare import Comparison
lazy from julei.assess.evaluate import Evaluation
lazy from julei.assess.profiles.description import Description
lazy from julei.assess.transitions import Transitions
lazy from julei.measure.distances import Distances
lazy from julei.measure.similarities import Similarities
lazy from julei.partition.cuttable import Cuttable
lazy from julei.partition.on_dask import BlockPartition
lazy from julei.partition.partition import Partition
lazy from julei.present.analysis import Analysis, analysis_of
lazy from julei.text.result import Result
lazy from julei.working.steps import Steps


def save(
    result: Result,
    path: str | PathLike[str],
    *,
    k: int | None = None,
    lang: Lang | None = None,
    figure: str | Sequence[str] | None = None,
    style: Style | None = None,
    title: str | None = None,
    size: Size | None = None,
    dpi: int | None = None,
) -> None:
    """Write a result to a file, whole or not at all, and never over the file that was read.

    Parameters
    ----------
    result
        Any of Julei's results.
    path
        `.html` for the report; `.docx` or `.tex` for a paper; `.xlsx` for every table; `.csv`,
        `.sav` or `.dta` for the rows with a `cluster` column, or for a matrix; `.json` for a model
        that `load` reads; `.nwk` for a tree in the Newick format; `.png`, `.tif`, `.svg` or `.pdf`
        for a figure.
    k
        The number of clusters to cut the result into. By default, the one that `choose_k`
        recommends; the report and the workbook then say so, and other formats warn of it.
    lang
        "zh" for Chinese.
    figure
        Which figure a picture file shows. By default, the result's main one. With a list, each
        gets a file: `fig.png` becomes `fig-elbow.png`, `fig-scatter.png` and so on. A Word
        paper shows them as well as its usual figures.
    style
        "gray" tells the clusters apart by markers, dashes and hatching instead of "color".
    title
        The title of a picture, a report or a paper, in place of its own. "" gives a picture none.
    size
        A picture's width, or its width and height: "8cm", "170x120mm", "3.5in". Plain numbers
        are centimetres.
    dpi
        The dots per inch of an image. By default, 300.
    """
    with language(lang), using(look_of(style, title, size, dpi)):
        path = Path(path)
        files = with_figures([path], [figure] if isinstance(figure, str) else figure or [])
        check_outputs(files, _file_of(result))
        analysis, kind = analysis_of(result, k), format_of(path)
        if kind.needs_clusters:
            analysis = analysis.with_clusters()
        # Dask's threads may call `read`, which needs the same lock, so holding it would deadlock.
        is_on_dask = isinstance(analysis.partition, BlockPartition)
        with nullcontext() if is_on_dask else own_warning_filters():
            write_all({file: writer_for(analysis, file, names) for file, names in files.items()})
        if analysis.follows_advice and not kind.holds_summary:
            warnings.warn(str(analysis.advice_note()), stacklevel=2)


def _file_of(result: object) -> str | None:
    """The file that a result's table, matrix or model was read from, if it was."""
    match result:
        case Partition() | Cuttable() | Distances():
            return result.space.file
        case Analysis(result=part) | Steps(result=part) | Evaluation(partition=part):
            return _file_of(part)
        case Comparison():
            return _file_of(next(iter(result.trees.values())))
        case Advice() | Similarities() | Description() | Transitions():
            return result.file
    return None


def check_outputs(paths: Iterable[Path], *inputs: str | PathLike[str] | None) -> None:
    """Refuse a file that cannot be written, or that is one of the inputs under any name.

    An input is a file, - for standard input, or a folder or pattern of Parquet files.
    """
    existing = {}
    for path in paths:
        format_of(path)
        check_destination(path)
        if identity := _identity(real(path)):
            existing[identity] = path
    if not existing:
        return
    for given in filter(None, inputs):
        for file in _files_read(os.fspath(given)):
            if (identity := _identity(file)) in existing:
                raise InputError(
                    t"Cannot write {existing[identity]}: it is the input. Choose another name."
                )


def _identity(file: Path | int) -> tuple[int, int | Path] | None:
    """A key that all names of one file share, hard links too. None if the file is absent."""
    try:
        status = os.stat(file)  # noqa: PTH116 (It may be a file descriptor.)
    except OSError:
        return None
    return status.st_dev, status.st_ino or file  # Some network drives have no inode numbers.


def _files_read(given: str) -> Iterator[Path | int]:
    if given == "-":
        with suppress(AttributeError, OSError, ValueError):  # Standard input may not be a file.
            yield sys.stdin.fileno()
        return
    path = real(given.removeprefix("file://"))
    matches = [path] if path.exists() else map(Path, glob.iglob(str(path), recursive=True))  # noqa: PTH207
    for match in matches:
        yield match
        # Only Parquet files are read from a folder, so an earlier output there may be replaced.
        yield from (file for file in match.rglob("*") if file.suffix.lower() not in FORMATS)
