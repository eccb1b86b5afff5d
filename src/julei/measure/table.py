"""The table that a metric measures: which columns it holds, and what to do about its gaps."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.on_dask import is_dask
from julei.data.checks.filling import FROM_THE_DATA
from julei.data.checks.missing_codes import without_codes
from julei.data.checks.totals import total_rows, without_rows
from julei.data.columns.choice import choose
from julei.data.columns.encoding import Variables
from julei.data.columns.names import positions
from julei.data.foreign import in_pandas
from julei.data.frame import as_frame
from julei.data.selection import MixedTypes, Selection
from julei.data.table import Table, as_table
from julei.measure.keywords import (
    Shared,
)
from julei.measure.metrics import (
    FOR_CATEGORIES,
    spelt_out,
)
from julei.measure.weights import checked_weights
from julei.text.errors import InputError
from julei.text.wording import Phrase
lazy from julei.data.on_dask import block_table


def table_for(data: Any, name: str, shared: Shared) -> tuple[Table, Shared]:
    """The checked table, with its text columns if the named metric can use them.

    The variables of weight 0 are left out of it, and of the keywords that come back with it.
    """
    types = shared.types
    if types is not None and not isinstance(types, Mapping):
        raise InputError("types must map the names of columns to their types.")
    if types:
        headings = as_frame(data).columns
        types = spelt_out(types, headings)
        positions("types", types, headings)
    if name in ("jaccard", "matching") and shared.missing in FROM_THE_DATA:
        raise InputError(
            t"The {name} metric compares categories, which have no mean or median to fill a gap. "
            t'Use `missing="pairwise"` or `missing="drop"`.'
        )
    mixed = None
    if name == "jaccard" and isinstance(data, pd.DataFrame):  # It needs codes, not their labels.
        mixed = MixedTypes(dict.fromkeys(data.attrs.get("codes", ()), "asymmetric"))
    elif name in FOR_CATEGORIES:
        mixed = MixedTypes(types or {}, all_nominal=name == "matching")
    kept = without_weightless(data, shared, mixed)
    table = as_table(data, kept, mixed)
    if types and kept is not shared:
        types = {column: kind for column, kind in types.items() if column in table.variables.names}
    return table, replace(kept, types=types) if shared.types else kept


def without_weightless(data: Any, shared: Shared, mixed: MixedTypes | None = None) -> Shared:
    """The same keywords, but with the variables of weight 0 excluded, so that none is checked."""
    if not _has_zero(shared.variable_weights):
        return shared
    names = _names_of_variables(data, shared, mixed)
    every = checked_weights(shared.variable_weights, Variables(names))
    excluded = [] if shared.exclude is None else shared.exclude
    others = [excluded] if np.isscalar(excluded) else list(excluded)
    rest = every[every > 0]  # If all are 1, even a metric that takes no weights can go on.
    weights = None if (rest == 1).all() else rest
    return replace(shared, exclude=[*others, *names[every == 0]], variable_weights=weights)


def _has_zero(weights: Any) -> bool:
    listed = list(weights.values()) if isinstance(weights, Mapping) else weights
    return np.ndim(listed) == 1 and any(np.isscalar(x) and x == 0 for x in in_pandas(listed))


def _names_of_variables(data: Any, wanted: Selection, mixed: MixedTypes | None) -> pd.Index:
    """The variables that the table would have. Their values are not checked."""
    if is_dask(data):
        lenient = replace(wanted, na="none" if wanted.na is None else wanted.na, missing="zero")
        return block_table(data, lenient, keep=False).probe.variables.names
    frame = without_codes(as_frame(data), wanted.na)
    body = without_rows(frame, total_rows(frame, wanted))
    return frame.columns[choose(body, wanted, mixed).used]


def without_gaps(table: Table) -> Phrase:
    """Advice on how to be rid of missing values. Dropping rows helps only if some are left."""
    gaps = np.isnan(table.values)
    if (~gaps.any(axis=1)).sum() > 2:
        return Phrase('use `missing="drop"`')
    worst = table.variables.name(gaps.sum(axis=0).argmax())
    return Phrase(t"leave out the columns with gaps, such as {worst}, with `exclude=`")
