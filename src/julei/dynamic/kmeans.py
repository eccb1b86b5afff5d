"""`kmeans`: it checks the table and the options, and reports the best run."""

from typing import Any

from julei.compute.on_dask import is_dask
from julei.compute.threads import Job
from julei.data.columns import Codes, Columns, selection
from julei.data.table import Missing
from julei.dynamic.on_dask.kmeans import check_options, kmeans_of_blocks
from julei.dynamic.on_dask.problem import block_problem
from julei.dynamic.problem import problem_for
from julei.dynamic.result import CenteredPartition
from julei.dynamic.routes import Algorithm, checked_options, reported, solve, with_run_options
from julei.dynamic.starts.choice import Init
from julei.measure.metrics import Weights
from julei.measure.scaling import Scale
from julei.text.keywords import documented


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
    columns: Columns = None,
    exclude: Columns = None,
    scale: Scale | None = None,
    variable_weights: Weights = None,
    freq: Any = None,
    missing: Missing = "error",
    na: Codes = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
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
        or a list of row names. In Python also a table of centres in the data's own units, a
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
    columns = selection(columns, exclude, na)
    options = checked_options(algorithm, init, p, n_init, max_iter, tol, seed)
    with Job(threads, progress).running():
        if is_dask(data):
            check_options(p, options)
            blocks = block_problem(data, columns, scale, variable_weights, freq, missing)
            return kmeans_of_blocks(blocks, blocks.checked_k("k", k), options)
        problem = problem_for(data, p, columns, scale, variable_weights, freq, missing)
        return reported(problem, solve(problem, problem.checked_k("k", k), options), options)
