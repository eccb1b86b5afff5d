"""The table of output formats, which `save` and the command read.

A new format is its file under `formats/`, and one entry here. The imports are lazy and the writers
are lambdas, so that listing the formats loads none of their libraries.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

lazy import pandas as pd

from julei.present.drawing.look import current_look
from julei.present.formats.atomic import Writer
from julei.text.errors import InputError
from julei.text.wording import Phrase
lazy from julei.present.analysis import Analysis
lazy from julei.present.figures import drawing_of
lazy from julei.present.formats.datasets import dataset_writer, write_dataset
lazy from julei.present.formats.models import write_model
lazy from julei.present.formats.newick import newick_writer
lazy from julei.present.formats.picture import write_figure
lazy from julei.present.formats.rows import csv_writer, write_csv
lazy from julei.present.formats.workbook import write_workbook
lazy from julei.present.paper.latex import write_latex
lazy from julei.present.paper.outline import outline
lazy from julei.present.paper.word import write_word
lazy from julei.present.report.page import write_report

# A class evaluates its annotations, which would run the lazy imports. An alias does not.
type _ForAnalysis = Callable[[Analysis, Sequence[str]], Writer]
type _ForRows = Callable[[pd.DataFrame], Writer]


class Format(NamedTuple):
    """A kind of output file. `writer` takes an analysis and the names of any figures."""

    description: Phrase
    writer: _ForAnalysis
    # For a format that holds one table of rows. All the groups of `--by` then share one file.
    rows_writer: _ForRows | None = None
    needs_clusters: bool = True  # Without a k, the result is cut at the recommended one.
    holds_summary: bool = False  # It says how k was chosen, so `save` need not warn.
    holds_groups: bool = False  # All the groups of `--by` go into one file, as a `Panel`.
    is_report: bool = False  # It shows other values of k too, so k-means is fitted for each.
    is_picture: bool = False  # It holds one figure.
    holds_figures: bool = False  # It holds all the figures that are named.


def _picture(kind: str, description: Phrase) -> Format:
    def writer(analysis: Analysis, figures: Sequence[str]) -> Writer:
        look, draw = current_look(), drawing_of(analysis, next(iter(figures), None))
        return partial(write_figure, draw, kind, title=look.title, size=look.size)

    return Format(description, writer, is_picture=True)


def _dataset(form: str, description: Phrase) -> Format:
    return Format(
        description,
        lambda analysis, _: dataset_writer(analysis, form),
        rows_writer=lambda rows: partial(write_dataset, rows, form),
    )


FORMATS = {
    ".csv": Format(
        Phrase("The rows with their clusters, or a matrix"),
        lambda analysis, _: csv_writer(analysis),
        rows_writer=lambda rows: partial(write_csv, rows),
    ),
    ".xlsx": Format(
        Phrase("An Excel workbook with the summary and every table"),
        lambda analysis, _: partial(write_workbook, analysis),
        holds_groups=True,
        holds_summary=True,
    ),
    ".html": Format(
        Phrase("A report with figures, tables and a slider for k"),
        lambda analysis, _: partial(write_report, analysis),
        holds_summary=True,
        is_report=True,
    ),
    ".docx": Format(
        Phrase("A Word paper with methods, results, tables and figures"),
        lambda analysis, figures: lambda stream: write_word(outline(analysis, figures), stream),
        holds_figures=True,
        holds_groups=True,
        holds_summary=True,
    ),
    ".tex": Format(
        Phrase("The paper's text and booktabs tables, for LaTeX"),
        lambda analysis, _: lambda stream: write_latex(outline(analysis), stream),
        holds_groups=True,
        holds_summary=True,
    ),
    ".sav": _dataset("sav", Phrase("The rows with their clusters and labels, for SPSS")),
    ".dta": _dataset("dta", Phrase("The rows with their clusters and labels, for Stata")),
    ".json": Format(
        Phrase("A model that classifies new rows"),
        lambda analysis, _: partial(write_model, analysis.clusters(t"A model")),
    ),
    ".nwk": Format(
        Phrase("A tree in the Newick format"),
        lambda analysis, _: newick_writer(analysis),
        needs_clusters=False,
    ),
    ".png": _picture("png", Phrase("A figure, as an image")),
    ".tif": _picture("tiff", Phrase("A figure, as a TIFF image for a journal")),
    ".tiff": _picture("tiff", Phrase("A figure, as a TIFF image for a journal")),
    ".svg": _picture("svg", Phrase("A figure, as an editable vector drawing")),
    ".pdf": _picture("pdf", Phrase("A figure, as a PDF for print")),
}


def format_of(path: Path) -> Format:
    """The format that a file's extension names."""
    if path.suffix.lower() not in FORMATS:
        raise InputError(t"Cannot write {path}: its extension must be one of {', '.join(FORMATS)}.")
    return FORMATS[path.suffix.lower()]


def with_figures(paths: Sequence[Path], figures: Sequence[str]) -> dict[Path, Sequence[str]]:
    """The files to write, each with the named figures that it shows. A paper shows them all.

    Several figures are paired with the picture files in order. If there is only one such file,
    each figure gets a file of its own, with the figure's name added to the stem.
    """
    pictures = [path for path in paths if format_of(path).is_picture]
    papers = [path for path in paths if format_of(path).holds_figures]
    if len(figures) <= 1 or (papers and not pictures):
        return dict.fromkeys(paths, figures)
    files = {path: figures for path in paths if path not in pictures}
    if len(pictures) == 1:
        pictures = [pictures[0].with_stem(f"{pictures[0].stem}-{name}") for name in figures]
    elif len(set(pictures)) != len(pictures) or len(pictures) != len(figures):
        raise InputError(
            t"{len(figures)} figures need one picture file, or {len(figures)} different ones; "
            t"got {len(set(pictures))}."
        )
    return files | {path: [name] for path, name in zip(pictures, figures, strict=True)}


def writer_for(analysis: Analysis, path: Path, figures: Sequence[str] = ()) -> Writer:
    """Refuses a format that does not suit the result now, before any file is written."""
    return format_of(path).writer(analysis, figures)
