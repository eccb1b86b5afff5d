"""`julei choose-k`: fit, and then advise. In Python these are two calls."""

import inspect
from collections.abc import Callable
from typing import Any, Literal

import julei as jl
from julei.assess.advice import Advice
from julei.data.columns import Columns
from julei.data.objects import Of
from julei.hierarchy.linkage import Method
from julei.measure.metrics import MetricName, Weights
from julei.measure.scaling import Scale
from julei.measure.similarities import Measure
from julei.text.keywords import documented

Family = Literal["hierarchical", "kmeans", "segment", "breaks", "fuzzy-equivalence"]

_FITS: dict[str, Callable[..., Any]] = {
    "hierarchical": jl.hierarchical,
    "kmeans": jl.kmeans_path,
    "segment": jl.segment,
    "breaks": jl.breaks,
    "fuzzy-equivalence": jl.fuzzy_equivalence,
}


@documented
def choose_k(
    data: Any,
    *,
    family: Family = "hierarchical",
    max_k: int | None = None,
    method: Method | None = None,
    metric: MetricName | None = None,
    measure: Measure | None = None,
    of: Of | None = None,
    columns: Columns = None,
    scale: Scale | None = None,
    variable_weights: Weights = None,
    freq: Any = None,
    missing: Literal["error", "drop"] = "error",
) -> Advice:
    """Show what each criterion picks for the number of clusters, and recommend one.

    Parameters
    ----------
    family
        How to cluster.
    max_k
        The most clusters to consider.
    method
        The linkage, for hierarchical.
    metric
        The distance, for hierarchical.
    measure
        The similarity, for fuzzy-equivalence.
    missing
        With missing values: stop with an error, or drop those rows.

    Returns
    -------
    Advice
    """
    given = {
        "method": method, "metric": metric, "measure": measure, "of": of, "columns": columns,
        "scale": scale, "variable_weights": variable_weights, "freq": freq, "missing": missing,
    }  # fmt: skip
    fit = _FITS[family]
    taken = inspect.signature(fit).parameters
    keywords = {name: value for name, value in given.items() if value is not None}
    for name in keywords.keys() - taken:
        raise jl.InputError(f"`{name}=` does not apply to {family}.")
    if "max_k" in taken and (max_k or family == "kmeans"):
        keywords["max_k"] = max_k or min(10, len(data.select_dtypes("number").drop_duplicates()))
    return jl.choose_k(fit(data, **keywords), max_k=max_k)
