"""`kmeans`: it checks the table and the options, and reports the best run."""

from typing import Any

from julei.compute.threads import Job
from julei.data.columns import Columns
from julei.data.table import Missing
from julei.dynamic.problem import problem_for
from julei.dynamic.result import CenteredPartition
from julei.dynamic.routes import Algorithm, checked_options, reported, solve
from julei.dynamic.starts.choice import Init
from julei.measure.metrics import Weights
from julei.measure.scaling import Scale
from julei.text.keywords import documented


@documented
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
    scale: Scale | None = None,
    variable_weights: Weights = None,
    freq: Any = None,
    missing: Missing = "error",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | None = None,
) -> CenteredPartition:
    """Split the rows into k clusters about centres (动态聚类, k-means).

    Parameters
    ----------
    data
        Rows by variables.
    k
        The number of clusters.
    algorithm
        How rows change cluster: all at once (lloyd), or one by one (sequential, macqueen,
        hartigan). By default, a search for the lowest loss, which is exact for one variable.
    init
        The first centres: k-means++, random, random_partition, first, maximin, density, fastclus,
        or a list of row names. In Python also a table of centres in the data's own units, a
        `Partition`, or `DensitySeeds`.
    p
        The loss is the sum of |x - centre|^p. Centres are medians for 1, means for 2, and
        midranges for inf.
    n_init
        How many random starts to make. By default from 16 on a small table to 1 on a large one.
    max_iter
        The most iterations of a run. After them the rows are assigned to the last centres.
    tol
        Stop once no centre moves farther than this share of the smallest distance between the
        first centres. With 0, stop when no row changes cluster.
    missing
        With missing values: stop with an error, drop those rows, or use the values present.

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
    options = checked_options(algorithm, init, p, n_init, max_iter, tol, seed)
    with Job(threads, progress).running():
        problem = problem_for(data, p, columns, scale, variable_weights, freq, missing)
        return reported(problem, *solve(problem, problem.checked_k("k", k), options), options)
