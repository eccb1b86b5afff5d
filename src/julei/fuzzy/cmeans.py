"""`fuzzy_cmeans`: it checks the table and the options, and reports the best run."""

from typing import Any, Unpack, get_args

import numpy as np

from julei.compute.on_dask import is_dask
from julei.data.selection import MissingRows
from julei.dynamic.rows.problem import problem_for
from julei.dynamic.starts.choice import Init, generator, start_for
from julei.fuzzy.memberships.iteration import best_fit, require_memberships, starts_for
from julei.fuzzy.memberships.partition import FuzzyPartition, method_of
from julei.measure.keywords import Shared, UnweightedKeywords, documented
from julei.measure.metrics import Weights
from julei.partition.numbering import appearance_order, renumbered
from julei.text.errors import InputError, check_choice, check_count, check_number
lazy from julei.dynamic.on_dask.problem import block_problem
lazy from julei.dynamic.on_dask.seeds import is_drawn
lazy from julei.fuzzy.memberships.on_dask import cmeans_of_blocks


@documented
def fuzzy_cmeans(
    data: Any,
    k: int,
    *,
    m: float = 2.0,
    init: Init = "k-means++",
    n_init: int | None = None,
    max_iter: int = 1000,
    tol: float = 1e-6,
    variable_weights: Weights = None,
    missing: MissingRows = "error",
    seed: int = 0,
    **keywords: Unpack[UnweightedKeywords],
) -> FuzzyPartition:
    """Give each row a degree of membership in each of k clusters (模糊C均值).

    Parameters
    ----------
    data
        Rows by variables. For a Dask array or DataFrame the labels and memberships are lazy.
    k
        The number of clusters.
    m
        The fuzzifier, above 1. Near 1 the clusters are crisp.
    init
        The first centres: any start that kmeans takes.
    n_init
        How many random starts to make. By default from 5 on a small table to 1 on a large one.
    max_iter
        The most times that the centres move.
    tol
        Stop once no membership changes by more than this, nor the loss by this share of it.
    missing
        With missing values: stop with an error, drop those rows, or fill in 0, the variable's mean
        or its median.

    Returns
    -------
    FuzzyPartition
        A `Partition` with `memberships`.

    Examples
    --------
    >>> fuzzy_cmeans([0, 1, 9, 10], 2).memberships[1].round(2).tolist()
    [1.0, 0.0]
    """
    shared = Shared(variable_weights=variable_weights, missing=missing, **keywords)
    if not 1 < check_number("m", m) < np.inf:
        raise InputError(
            t"m must be above 1 and finite; got {m:g}. For crisp clusters, use kmeans."
        )
    if check_number("tol", tol) < 0:
        raise InputError(t"tol must be at least 0; got {tol:g}.")
    check_choice("missing", missing, get_args(MissingRows))
    limits, random = (float(m), check_count("max_iter", max_iter), float(tol)), generator(seed)
    with shared.job.running():
        if is_dask(data):
            is_drawn(init)
            blocks = block_problem(data, shared)
            return cmeans_of_blocks(blocks, blocks.checked_k("k", k), init, n_init, random, *limits)
        problem = problem_for(data, shared, borrow=False)
        require_memberships(len(problem.space), problem.checked_k("k", k), copies=3)
        start = start_for(problem, k, init)
        count = start.count(n_init, starts_for(problem.sample, k))
        best = best_fit(problem.sample, (start.draw(random) for _ in range(count)), *limits)
    labels = best.memberships.argmax(axis=1)
    if not start.keeps_order:
        order = appearance_order(labels, k)
        best = best._replace(centers=best.centers[order], memberships=best.memberships[:, order])
        labels = renumbered(labels, order)
    return FuzzyPartition(problem.space, labels, method_of(m), best, float(m), start.note)
