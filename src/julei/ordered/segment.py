"""`segment`: check the arguments, solve, and build the `Segmentation`."""

from dataclasses import replace
from typing import Any, Literal, Unpack, get_args

import numpy as np

from julei.compute.arrays import Ints
from julei.data.selection import MissingRows
from julei.data.table import Table, as_table
from julei.measure.given import is_matrix
from julei.measure.keywords import Shared, UnweightedKeywords, documented
from julei.measure.metrics import Weights
from julei.measure.space import place
from julei.measure.table import without_weightless
from julei.ordered.costs.weights import derived_weights
from julei.ordered.segmentation import Segmentation
from julei.ordered.solvers import circle, sequence
from julei.ordered.solvers.problem import Cost, Problem, traced
from julei.partition.cuttable import DEFAULT_MAX_K
from julei.text.errors import InputError, check_choice, check_count


@documented
def segment(
    data: Any,
    max_k: int | None = None,
    *,
    cost: Cost = "squared",
    min_size: int = 1,
    circular: bool = False,
    sort: bool | None = None,
    variable_weights: Weights | Literal["entropy", "cv"] = None,
    missing: MissingRows = "error",
    **keywords: Unpack[UnweightedKeywords],
) -> Segmentation:
    """Cut a sequence into runs with the least total diameter: Fisher's method (最优分割法).

    The rows keep their order, and every partition is the true optimum.

    Parameters
    ----------
    data
        Rows by variables, or one variable.
    max_k
        Partitions are found for every k up to this. By default 10, or as many as are possible.
    cost
        A run's diameter: squared deviations from its mean, absolute deviations from its median,
        or absolute deviations from its mean.
    min_size
        The fewest rows in a run.
    circular
        Let a run wrap round from the last row to the first, as a season does.
    sort
        Whether to put the rows in the order of their dates, years or depths first. By default,
        rows that are out of that order are refused.
    variable_weights
        A weight per variable, in order or by name, which multiplies its term in the diameter; or
        entropy or cv, for weights from the data.
    missing
        With missing values: stop with an error, drop those rows, or fill in 0, the variable's mean
        or its median.

    Returns
    -------
    Segmentation

    Examples
    --------
    >>> result = segment([9.3, 1.8, 1.9, 1.7, 1.5, 1.3, 1.4, 2.0, 1.9, 2.3, 2.1], 4)
    >>> result.starts(3).tolist(), result.losses[2].round(4).item()
    ([0, 1, 7], 0.3675)
    """
    shared = Shared(missing=missing, is_sequence=True, sort=sort, **keywords)
    check_choice("cost", cost, get_args(Cost))
    with shared.job.running():
        if not isinstance(variable_weights, str) and not is_matrix(data):
            shared = without_weightless(data, replace(shared, variable_weights=variable_weights))
        table = complete_table(data, shared)
        n = len(table.rows)
        min_size = check_count("min_size", min_size, n, t"rows")
        if max_k is None:
            max_k = min(DEFAULT_MAX_K, n // min_size)
        max_k = check_count("max_k", max_k, n, t"rows")
        if max_k * min_size > n:
            raise InputError(
                t"{max_k:,} runs of at least {min_size:,} rows need {max_k * min_size:,} rows, "
                t"and there are {n:,}. Lower `max_k=` to {n // min_size:,}, or lower `min_size=`."
            )
        rule, weights = None, shared.variable_weights
        if isinstance(variable_weights, str):
            rule, weights = variable_weights, derived_weights(variable_weights, table)
        metric = "euclidean" if cost == "squared" else "cityblock"
        space = place(
            table, metric, scale=shared.scale, variable_weights=weights, missing=missing,
            components=shared.components,
        )  # fmt: skip
        assert space.coordinates is not None
        values = space.coordinates.points
        if cost != "squared":
            values = values * space.coordinates.embedding.metric.weights
        problem = Problem(np.ascontiguousarray(values), table.rows.weights, min_size, n - 1)
        optima = _optima(problem, cost, max_k, circular)
        return Segmentation(
            space, problem, cost, bool(circular), optima, shared.job, weighting=rule
        )


def _optima(problem: Problem, cost: Cost, max_k: int, circular: bool) -> tuple[Ints, ...]:
    """The starts for each k."""
    if circular:
        return tuple(circle.optimal_starts(problem, cost, max_k))
    last_start = sequence.solve(problem, cost, max_k).last_start
    return tuple(traced(last_start, k, len(problem.values)) for k in range(1, max_k + 1))


def complete_table(data: Any, shared: Shared) -> Table:
    if is_matrix(data):
        raise InputError(
            "Optimal partitions need the data, not a matrix. For distances, use hierarchical with "
            "`ordered=True`."
        )
    check_choice("missing", shared.missing, get_args(MissingRows))
    return as_table(data, shared)
