"""CSV output: the rows with their clusters, or a matrix."""

import codecs
from collections.abc import Callable
from functools import partial
from typing import BinaryIO

import pandas as pd

from julei.data.frame import has_names_twice
from julei.data.objects import is_unnamed
from julei.present.analysis import Analysis
from julei.present.formats.atomic import Writer
from julei.present.formats.csv_lines import headings_of, lines_of
lazy from julei.measure.principal.components import Components
lazy from julei.partition.on_dask import BlockPartition
lazy from julei.present.formats.on_dask import write_blocks


def csv_writer(analysis: Analysis) -> Writer:
    blocks = analysis.partition
    if blocks and blocks.why_unlisted and isinstance(blocks, BlockPartition):
        classifier = blocks.classifier
        return partial(
            write_blocks, blocks.data, classifier, classifier.details, names=blocks.names
        )
    return partial(write_csv, labelled_rows(analysis))


def labelled_rows(analysis: Analysis, reword: Callable[[str], str] = str) -> pd.DataFrame:
    """The input with a column of clusters, named or counted from 1, empty for a row left out."""
    if analysis.is_matrix:
        (matrix,) = analysis.result.tables().values()
        return matrix
    if isinstance(result := analysis.result, Components):
        rows = result.source if analysis.rows is None else analysis.rows
        return with_columns(with_headings(rows), result.scores_table().rename(columns=reword))
    partition = analysis.clusters(t"A CSV file")
    objects, coordinates = partition.space.objects, partition.space.coordinates
    added = partition.labels_table().rename(columns=reword)
    if objects.of != "rows" or (coordinates is None and analysis.rows is None):
        return added
    rows = coordinates.table.source if analysis.rows is None and coordinates else analysis.rows
    assert rows is not None
    return with_columns(with_headings(rows), added)


def with_headings(rows: pd.DataFrame) -> pd.DataFrame:
    """Columns without names become x1, x2, ..."""
    return rows.rename(columns=lambda place: f"x{place + 1}") if is_unnamed(rows.columns) else rows


def with_columns(rows: pd.DataFrame, added: pd.DataFrame) -> pd.DataFrame:
    """Both side by side. An added column never takes the name of one of the user's.

    The first added column holds the clusters. If it needs the ending `_new`, the others get it
    too, so that new distances are not taken to belong to the old clusters.
    """
    rows, ending = rows.copy(deep=False), ""
    for group in (added.iloc[:, :1], added.iloc[:, 1:]):
        while any(
            f"{name}{ending}" in rows.columns or f"{name}{ending}" in rows.index.names
            for name in group
        ):
            ending += "_new"
        for name, column in group.items():
            rows[f"{name}{ending}"] = column.array
    return rows


def with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """With the rows' names, if they have any, as its first columns."""
    has_names = frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex)
    return (
        frame.reset_index(allow_duplicates=True, names=[name or "" for name in frame.index.names])
        if has_names and not has_names_twice(frame)
        else frame.copy(deep=False)
    )


def write_csv(frame: pd.DataFrame, stream: BinaryIO, is_first: bool = True) -> None:
    """In UTF-8 with a byte-order mark, so that Excel detects it. No cell can run as a formula."""
    frame = with_names(frame)
    if is_first:
        stream.write(codecs.BOM_UTF8 + headings_of(frame.columns))
    for lines in lines_of(frame):
        stream.write(lines)
