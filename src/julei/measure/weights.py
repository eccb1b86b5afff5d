"""The weights of the variables. A variable of weight 0 is left out before the table is checked."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.compute.on_dask import is_dask
from julei.data.choice import choose
from julei.data.columns import Columns, Selection, as_frame, positions
from julei.data.foreign import in_pandas
from julei.data.missing_codes import without_codes
from julei.data.on_dask import block_table
from julei.data.roles import Use
from julei.data.table import Variables
from julei.text.errors import InputError, check_number, shown

Weights = Sequence[float] | Mapping[Hashable, float] | Floats | None


def checked_weights(weights: Weights, variables: Variables) -> Floats:
    """One weight per variable. Those that a mapping does not name are 1."""
    result = np.ones(len(variables))
    if weights is None:
        return result
    places: Any = slice(None)
    if isinstance(weights, Mapping | pd.Series):
        named = dict(weights)
        places, weights = (
            positions("variable_weights", named, variables.names),
            list(named.values()),
        )
    elif np.ndim(weights) != 1 or len(weights) != len(result):
        raise InputError(
            f"variable_weights needs a number for each of the {len(result):,} variables; got "
            f"{shown(weights)[:60]}."
        )
    result[places] = [check_number("Each of variable_weights", x) for x in in_pandas(weights)]
    for variable in np.flatnonzero((result < 0) | np.isinf(result)):
        raise InputError(
            f"A weight must be finite and at least 0; {variables.name(variable)} has "
            f"{result[variable]:g}."
        )
    if not result.any():
        raise InputError("variable_weights are all 0, so there is nothing to measure.")
    return result


def without_weightless(
    data: Any,
    columns: Columns,
    weights: Weights,
    freq: Any,
    use: Use = "numbers",
    typed: Iterable[Hashable] = (),
) -> tuple[Columns, Weights]:
    """The same choice of columns less those of weight 0, and the weights of the rest.

    `use` says what the method works on, and `typed` names the columns whose types were stated.
    """
    if not _has_zero(weights):
        return columns, weights
    wanted = Selection.of(columns)
    names = _names_of_variables(data, wanted, freq, use, typed)
    every = checked_weights(weights, Variables(names))
    excluded = [] if wanted.exclude is None else wanted.exclude
    others = [excluded] if np.isscalar(excluded) else list(excluded)
    rest = every[every > 0]  # If all are 1, even a metric that takes no weights can go on.
    return replace(wanted, exclude=[*others, *names[every == 0]]), None if (
        rest == 1
    ).all() else rest


def _has_zero(weights: Any) -> bool:
    listed = list(weights.values()) if isinstance(weights, Mapping) else weights
    return np.ndim(listed) == 1 and any(np.isscalar(x) and x == 0 for x in in_pandas(listed))


def _names_of_variables(
    data: Any, wanted: Selection, freq: Any, use: Use, typed: Iterable[Hashable]
) -> pd.Index:
    """Those that the table would have, without checking their values."""
    if is_dask(data):
        lenient = replace(wanted, na="none") if wanted.na is None else wanted
        return block_table(data, lenient, freq, "zero", keep=False).probe.variables.names
    frame = without_codes(as_frame(data), wanted.na)
    counting = [freq] if freq is not None and np.ndim(freq) == 0 else []
    choice = choose(frame, wanted, "sequence" if wanted.is_sequence else use, [*typed, *counting])
    names = frame.columns[choice.used]
    return names[~names.isin(counting)] if wanted.columns is None else names
