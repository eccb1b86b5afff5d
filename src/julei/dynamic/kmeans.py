"""`kmeans`: it checks the table and the options, and reports the best run."""

from typing import Any, Unpack

from julei.compute.on_dask import is_dask
from julei.dynamic.result import CenteredPartition
from julei.dynamic.rows.problem import problem_for
from julei.dynamic.solve.options import Algorithm, checked_options, with_run_options
from julei.dynamic.solve.routes import reported, solve
from julei.dynamic.starts.choice import Init
from julei.measure.keywords import Keywords, Shared, documented
lazy from julei.dynamic.on_dask.kmeans import check_options, kmeans_of_blocks
lazy from julei.dynamic.on_dask.problem import block_problem


@documented
@with_run_options
def kmeans(
    data: Any,
    k: int,
    *,
    algorithm: Algorithm = "auto",
    init: Init = "k-means++",
    p: float = 2,
    n_init: int | None = None,
    max_iter: int = 1000,
    tol: float = 0.0,
    seed: int = 0,
    **keywords: Unpack[Keywords],
) -> CenteredPartition:
    """Split the rows into k clusters about centres (动态聚类, k-means).

    Parameters
    ----------
    data
        Rows by variables. For a Dask array or DataFrame the labels are lazy.
    k
        The number of clusters.
    init
        The first centres: k-means++, random, random_partition, first, maximin, density, fastclus,
        ward, or a list of row names. In Python also a table of centres in the data's own units, a
        `Partition`, a tree, or `DensitySeeds`.

    Returns
    -------
    A `Partition` that also has `n_iter`, `converged`, `history`, `initial_centers`, `distances`
    and `center_distances`.

    Examples
    --------
    >>> result = kmeans([[0, 0], [0, 2], [9, 9], [9, 11]], 2)
    >>> result.labels.tolist(), result.centers.tolist(), result.loss
    ([0, 0, 1, 1], [[0.0, 1.0], [9.0, 10.0]], 4.0)
    """
    shared = Shared(**keywords)
    options = checked_options(algorithm, init, p, n_init, max_iter, tol, seed)
    with shared.job.running():
        if is_dask(data):
            check_options(p, options)
            blocks = block_problem(data, shared)
            return kmeans_of_blocks(blocks, blocks.checked_k("k", k), options)
        problem = problem_for(data, shared, p)
        return reported(problem, solve(problem, problem.checked_k("k", k), options), options)
