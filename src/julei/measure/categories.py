"""Fitting the metrics for mixed and categorical variables: gower, matching and jaccard."""

from dataclasses import replace

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns.names import positions
from julei.data.table import Table
from julei.measure.metrics import TRAITS, Metric, Types
from julei.measure.pairs import formulas as f
from julei.measure.weights import Weights as Weights
from julei.text.errors import InputError, check_choice, shown

_TERMS = {
    "interval": f.ABSOLUTE,
    "ordinal": f.ABSOLUTE,
    "nominal": f.MISMATCH,
    "asymmetric": f.ASYMMETRIC,
}


def fit_categories(
    name: str, table: Table, values: Floats, weights: Floats, types: Types
) -> Metric:
    """Gower's metric, or its cases with every variable nominal or every one asymmetric."""
    if name != "gower":
        if name == "jaccard":  # The values may have been scaled to presences.
            _check_binary(replace(table, values=values), list(range(len(table.variables))))
        return Metric(name, weights, np.full(len(weights), TRAITS[name].kind))
    kinds = _variable_types(table, types)
    _check_binary(table, [variable for variable, kind in enumerate(kinds) if kind == "asymmetric"])
    ranks, low, high = {}, np.fmin.reduce(values), np.fmax.reduce(values)
    for variable, kind in enumerate(kinds):
        if kind == "ordinal" and variable not in table.variables.levels:
            ranks[variable] = np.unique(values[~np.isnan(values[:, variable]), variable])
            low[variable], high[variable] = 0, len(ranks[variable]) - 1
    terms = np.array([_TERMS[kind] for kind in kinds])
    is_ranged = (terms == f.ABSOLUTE) & (low <= high)
    origin = np.where(is_ranged, low, 0.0)
    stretch = 1 / np.where(is_ranged & (low < high), high - low, 1.0)
    return Metric(name, weights, terms, stretch=stretch, origin=origin, ranks=ranks)


def _variable_types(table: Table, types: Types) -> list[str]:
    kinds = []
    for variable, dtype in enumerate(table.source.dtypes.iloc[table.used]):
        if variable in table.variables.levels and dtype.kind not in "mM":
            kinds.append(
                "ordinal" if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else "nominal"
            )
        elif dtype.kind in "iuf":
            kinds.append("interval")
        else:
            held = pd.api.types.infer_dtype(table.source.iloc[:, table.used[variable]])
            kinds.append("asymmetric" if held == "boolean" else "interval")
    chosen = dict(types or {})
    for variable, kind in zip(
        positions("types", chosen, table.variables.names), chosen.values(), strict=True
    ):
        check_choice(t"The type of {table.variables.name(variable)}", kind, _TERMS)
        levels = table.variables.levels.get(variable)
        if (
            kinds[variable] == "nominal" != kind
            and levels is not None
            and levels.dtype.kind not in "biuf"
        ):
            raise InputError(
                t"The categories of {table.variables.name(variable)} have no order, so it cannot "
                t"be {kind}. Give their order with `order=` when the file is read, or make it an "
                t"ordered pandas Categorical."
            )
        kinds[variable] = kind
    return kinds


def _check_binary(table: Table, variables: list[int]) -> None:
    reason = t"An asymmetric binary variable holds only 0 and 1"
    for variable in variables:
        levels = table.variables.levels.get(variable)
        if levels is not None and levels.tolist() not in ([0], [0, 1]):
            raise InputError(
                t"{reason}, but {table.variables.name(variable)} holds {shown(levels[-1])}."
            )
    values = table.values
    is_asked = np.isin(np.arange(values.shape[1]), variables)
    table.refuse(is_asked & (values != 0) & (values != 1) & ~np.isnan(values), reason)
