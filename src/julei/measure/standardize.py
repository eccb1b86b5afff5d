"""`standardize`: the scaled table, of the kind that was given."""

from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.compute.on_dask import is_dask, is_frame
from julei.data import foreign
from julei.data.selection import Missing
from julei.data.table import Table, as_table
from julei.measure.keywords import (
    CellKeywords,
    Shared,
    documented,
)
from julei.measure.scaling import Scale, Scaling, scaling_for
lazy from julei.data.on_dask import Reading, block_table
lazy from julei.measure.on_dask import scaling_of_blocks


@documented
def standardize(
    data: Any,
    scale: Scale = "zscore",
    *,
    missing: Missing = "error",
    **keywords: Unpack[CellKeywords],
) -> Any:
    """Scale the variables of a table.

    Parameters
    ----------
    data
        Rows by variables.
    scale
        How to scale each variable.

    Returns
    -------
    The same kind of table. Columns that were not scaled are as they were. A Dask table is read
    now for its means and spreads, and scaled when it is computed.

    Examples
    --------
    >>> standardize([1, 2, 3]).tolist()
    [-1.0, 0.0, 1.0]
    """
    shared = Shared(scale=scale, missing=missing, **keywords)
    if is_dask(data):
        return _lazily_scaled(data, scale, shared)
    table = as_table(data, shared)
    return _like(data, table, scaling_for(table, scale))


def _like(data: Any, table: Table, scaling: Scaling) -> Any:
    scaled, kept = scaling.scaled(table), table.rows.kept
    if foreign.kind_of(data):
        return foreign.with_values(data, kept, table.variables.names, scaled)
    if isinstance(data, np.ndarray) and table.used == list(range(table.given.shape[1])):
        return scaled.reshape(-1, *data.shape[1:])
    result = table.source.copy(deep=False) if kept is None else table.source.iloc[kept]
    result.isetitem(table.used, scaled)
    if isinstance(data, pd.Series):
        return result.iloc[:, 0].rename(data.name)
    if isinstance(data, pd.DataFrame | dict):
        return result
    return result.to_numpy(copy=True).reshape(-1, *np.shape(data)[1:])


def _lazily_scaled(data: Any, scale: Scale, shared: Shared) -> Any:
    table = block_table(data, shared, keep=False)
    scaling, whole = scaling_of_blocks(table, scale), table.data
    if is_frame(whole):
        empty = whole._meta.astype(dict.fromkeys(table.probe.variables.names, float))
        scaled = whole.map_partitions(partial(_block, table.reading, scaling, empty), meta=empty)
        return scaled if data.ndim == 2 else scaled[scaled.columns[0]].rename(data.name)
    empty = np.empty((0, whole.shape[1]))
    is_whole = table.counts.sum() == table.given
    chunks = whole.chunks if is_whole else ((np.nan,) * whole.numblocks[0], whole.chunks[1])
    task = partial(_block, table.reading, scaling, empty)
    scaled = whole.map_blocks(task, chunks=chunks, meta=empty)
    return scaled if data.ndim == 2 else scaled[:, 0]


def _block(reading: Reading, scaling: Scaling, empty: Any, block: Any) -> Any:
    table = reading.table(block)
    return empty if table is None else _like(block, table, scaling)
