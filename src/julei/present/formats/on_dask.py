"""CSV output of a Dask table. The workers format its Dask blocks, a few at a time."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any, BinaryIO

import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.compute.on_dask import Blocks, by_rows, is_frame
from julei.data.frame import as_frame
from julei.data.on_dask import first_rows
from julei.partition.naming import Names, cluster_column
from julei.present.formats.rows import with_columns, with_headings, write_csv

type Classify = Callable[[Any], tuple[Ints, Floats]]


def write_blocks(
    data: Any, classify: Classify, details: list[str], stream: BinaryIO, names: Names = None
) -> None:
    """Each row with its cluster and details, as `classify(block)` gives them."""
    index = first_rows(by_rows(data)).index if is_frame(data) else pd.RangeIndex(0)
    has_names = index.name is not None or not isinstance(index, pd.RangeIndex)
    blocks = Blocks.of(data)
    task = partial(_lines, classify, details, names, has_names)
    for lines in blocks.stream(task, [number == 1 for number in blocks.numbers]):
        stream.write(lines)


def _lines(
    classify: Classify,
    details: list[str],
    names: Names,
    has_names: bool,
    block: Any,
    is_first: bool,
) -> bytes:
    labels, values = classify(block)
    added = pd.DataFrame(values, columns=details)
    added.insert(0, "cluster", cluster_column(labels, names))
    rows, stream = with_headings(as_frame(block)), io.BytesIO()
    if not has_names or isinstance(rows.index, pd.RangeIndex):  # All blocks need equal columns.
        rows = rows.set_axis(rows.index.astype(object) if has_names else range(len(rows)))
    write_csv(with_columns(rows, added), stream, is_first)
    return stream.getvalue()
