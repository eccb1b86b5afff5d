"""The table that a metric measures: which columns it holds, and what to do about its gaps."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from julei.data.columns import Columns, as_frame, positions
from julei.data.roles import Use
from julei.data.table import Missing, Table, as_table
from julei.measure.metrics import (
    FOR_CATEGORIES,
    Types,
    spelt_out,
)
from julei.measure.weights import Weights, without_weightless
from julei.text.errors import InputError


def table_for(
    data: Any,
    name: str,
    types: Types,
    columns: Columns,
    weights: Weights,
    freq: Any,
    missing: Missing,
) -> tuple[Table, Types, Weights]:
    """The checked table, with its text columns if the named metric can use them.

    The variables of weight 0 are left out of it, and of the types and weights that come with it.
    """
    if types is not None and not isinstance(types, Mapping):
        raise InputError("types must map the names of columns to their types.")
    if types:
        headings = as_frame(data).columns
        types = spelt_out(types, headings)
        positions("types", types, headings)
    typed = types or {}
    if name == "jaccard" and isinstance(data, pd.DataFrame):  # It needs codes, not their labels.
        typed = dict.fromkeys(data.attrs.get("codes", ()), "asymmetric")

    def is_nominal(column: Hashable) -> bool:
        return name == "matching" or (types or {}).get(column) == "nominal"

    is_mixed = name in FOR_CATEGORIES
    use: Use = "mixed" if is_mixed else "numbers"
    kept, weights = without_weightless(data, columns, weights, freq, use, typed)
    table = as_table(data, kept, freq, missing, is_nominal if is_mixed else None, typed=typed)
    if types and kept is not columns:
        types = {column: kind for column, kind in types.items() if column in table.variables.names}
    return table, types, weights


def without_gaps(table: Table) -> str:
    """Advice on how to be rid of missing values. Dropping rows helps only if some are left."""
    gaps = np.isnan(table.values)
    if (~gaps.any(axis=1)).sum() > 2:
        return 'use `missing="drop"`'
    worst = table.variables.name(gaps.sum(axis=0).argmax())
    return f"leave out the columns with gaps, such as {worst}, with `exclude=`"
