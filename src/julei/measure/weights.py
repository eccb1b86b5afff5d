"""The weights of the variables."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns.encoding import Variables
from julei.data.columns.names import positions
from julei.data.foreign import in_pandas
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
            t"variable_weights needs a number for each of the {len(result):,} variables; got "
            t"{shown(weights)[:60]}."
        )
    result[places] = [check_number(t"Each of variable_weights", x) for x in in_pandas(weights)]
    if (is_wrong := (result < 0) | np.isinf(result)).any():
        variable = is_wrong.argmax()
        raise InputError(
            t"A weight must be finite and at least 0; {variables.name(variable)} has "
            t"{result[variable]:g}."
        )
    if not result.any():
        raise InputError("variable_weights are all 0, so there is nothing to measure.")
    return result
