"""`hierarchical`: check the arguments, merge, and build the `Tree`."""

from typing import Any

import numpy as np

from julei.compute.threads import Job
from julei.data.columns import Columns
from julei.data.objects import Of
from julei.data.table import Missing
from julei.hierarchy import routes
from julei.hierarchy.linkage import LanceWilliams, Method, linkage_for
from julei.hierarchy.merges import children_of
from julei.hierarchy.tree import Tree
from julei.measure.given import is_matrix, space_of
from julei.measure.metrics import Function, MetricName, Types, Weights
from julei.measure.scaling import Scale
from julei.measure.space import Space
from julei.text.errors import InputError
from julei.text.keywords import documented
from julei.text.wording import Phrase


@documented
def hierarchical(
    data: Any,
    method: Method | LanceWilliams | None = None,
    *,
    metric: MetricName | Function | None = None,
    p: float | None = None,
    types: Types = None,
    of: Of = "rows",
    squared: bool | None = None,
    beta: float | None = None,
    ordered: bool = False,
    columns: Columns = None,
    scale: Scale | None = None,
    variable_weights: Weights = None,
    freq: Any = None,
    missing: Missing = "error",
    threads: int | None = None,
    progress: bool | None = None,
) -> Tree:
    """Merge the two closest clusters, again and again, into a tree (系统聚类).

    Parameters
    ----------
    data
        Rows by variables, or `Distances`, or `Similarities`.
    method
        The linkage. By default ward for rows under a Euclidean metric, and otherwise average.
    metric
        By default euclidean for rows and correlation_sine for variables. From Python, also your
        own function of two scaled rows.
    squared
        Whether the linkage runs on squared distances. By default ward, centroid and median do, and
        the others do not; SAS and SPSS square for average too. Heights are never squared.
    beta
        The β of flexible and flexible_average (below 1) and of median (-0.25 to 0).
        By default -0.25.
    ordered
        Let only neighbouring runs of rows merge. With ward, this is CONISS.

    Returns
    -------
    Tree

    Examples
    --------
    >>> tree = hierarchical([1, 2, 6, 8, 11], "single")
    >>> tree.history["height"].tolist()
    [1.0, 2.0, 3.0, 4.0]
    >>> tree.cut(2).members
    [[0, 1], [2, 3, 4]]
    """
    if isinstance(data, np.ndarray) and data.ndim == 1:
        raise InputError(
            "A 1-D array could be condensed distances or one variable. For distances pass "
            "jl.Distances.from_matrix(data); for one variable, data[:, None]."
        )
    job = Job(threads, progress)
    with job.running():
        space = space_of(
            data, metric, p=p, types=types, of=of, columns=columns, scale=scale,
            variable_weights=variable_weights, freq=freq, missing=missing,
        )  # fmt: skip
        check_enough(space)
        if method is None:
            method = (
                "ward" if space.euclidean and of == "rows" and not is_matrix(data) else "average"
            )
        linkage = linkage_for(method, beta, squared)
        if linkage.is_geometric and not space.euclidean:
            has_gaps = space.coordinates is not None and space.coordinates.table.has_gaps
            raise InputError(
                f"The {linkage.name} method needs Euclidean distances, and {space.metric} distances"
                f'{" with missing values" * has_gaps} are not. Use `method="average"`, or '
                + ('`missing="drop"`.' if has_gaps else "a Euclidean metric.")
            )
        merges, ties = (routes.merges_of_neighbors if ordered else routes.merges)(space, linkage)
        description = linkage.description()
        if ordered:
            description = Phrase("{linkage}, of neighbours only", linkage=description)
        return Tree(space, children_of(merges), merges.values, ties, description, job, ordered)


def check_enough(space: Space) -> None:
    if len(space) < 2:
        raise InputError(f"A tree needs at least 2 {space.objects.of}; there is only 1.")
