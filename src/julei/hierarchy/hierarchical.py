"""`hierarchical`: check the arguments, merge, and build the `Tree`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, Unpack, get_args

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.threads import Job
from julei.data.objects import Of
from julei.data.selection import Missing
from julei.data.table import Table
from julei.dynamic.preclusters import preclusters
from julei.hierarchy import routes, spreads
from julei.hierarchy.density.density import density_tree
from julei.hierarchy.density.graph import ball_for
from julei.hierarchy.density.trim import trimmed
from julei.hierarchy.eml import likelihood_tree
from julei.hierarchy.linkage import LanceWilliams, Linkage, Method, linkage_for
from julei.hierarchy.merges import children_of
from julei.hierarchy.tree.tree import Tree
from julei.measure.given import is_matrix, space_of
from julei.measure.keywords import (
    Keywords,
    Shared,
    documented,
)
from julei.measure.metrics import Function, MetricName, Types, spelt_out
from julei.measure.space import Space, place
from julei.measure.table import without_gaps
from julei.text.errors import InputError, check_choice, check_count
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
    sort: bool | None = None,
    neighbors: int | None = None,
    radius: float | None = None,
    dim: float | None = None,
    mode: int | None = None,
    penalty: float | None = None,
    trim: float | None = None,
    rmsstd: Any = None,
    precluster: int | None = None,
    seed: int = 0,
    **keywords: Unpack[Keywords],
) -> Tree:
    """Merge the two closest clusters, again and again, into a tree (系统聚类).

    Parameters
    ----------
    data
        Rows by variables, or `Distances`, or `Similarities`.
    method
        The linkage. By default ward for rows under a Euclidean metric or gower, and otherwise
        average.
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
    sort
        With ordered: whether to put the rows in the order of their dates, years or depths first.
        By default, rows that are out of that order are refused.
    neighbors
        Estimate a row's density from the smallest ball that holds so many rows, itself included.
    radius
        Estimate it from a ball of this radius instead.
    dim
        The dimension of those balls. By default the number of variables, or 1 for a matrix.
    mode
        How many rows make a modal cluster; twostage merges two of those only at the end. By
        default the number of neighbours, or 2.
    penalty
        How strongly eml favours clusters of unequal size. By default 2.
    trim
        Leave out this share of the rows, those of lowest density; from 1 up, this percentage.
    rmsstd
        For rows that are the means of clusters, with their sizes as freq: a column's name, or the
        values, of their root-mean-square standard deviations. With it alone, density and twostage
        take Wong's hybrid form.
    precluster
        For a very large table: put the rows in at most so many small clusters by k-means, and
        build the tree on those. It is an approximation, whose statistics and cuts cover all rows.
    seed
        Fixes the random choices of precluster, so that a run repeats exactly.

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
    shared = Shared(metric=metric, p=p, types=types, of=of, **keywords)
    if isinstance(data, np.ndarray) and data.ndim == 1:
        raise InputError(
            "A 1-D array could be condensed distances or one variable. For distances pass "
            "jl.Distances.from_matrix(data); for one variable, data[:, None]."
        )
    if ordered and of == "rows" and not is_matrix(data):
        shared = replace(shared, is_sequence=True, sort=sort)
    elif sort is not None:
        raise InputError("`sort=` applies only to the rows of a table, with `ordered=True`.")
    if precluster is not None:
        _check_precluster(
            precluster, is_matrix(data), metric, shared.missing, p=p, types=types, trim=trim,
            rmsstd=rmsstd, ordered=ordered or None, of=None if of == "rows" else of,
        )  # fmt: skip
    data, rmsstd = spreads.column_of(data, rmsstd, shared.columns)
    job, clusters = shared.job, None
    refuse_idle = partial(
        _refuse_idle, trim=trim, beta=beta, squared=squared, ordered=ordered or None,
        neighbors=neighbors, radius=radius, dim=dim, mode=mode, penalty=penalty,
    )  # fmt: skip
    with job.running():
        if precluster is None:
            space = space_of(data, shared)
            check_enough(space)
            if method is None:
                is_plain = space.euclidean and of == "rows" and not is_matrix(data)
                method = "ward" if is_plain or space.is_gower else "average"
            refuse_idle(method)
        else:
            method = "ward" if method is None else method
            refuse_idle(method)
            clusters = preclusters(data, precluster, shared, seed)
            if clusters.k < 2:
                raise InputError("A tree of preclusters needs at least 2 distinct rows.")
            space = spreads.space_of_means(clusters)
        count = len(space)
        if trim is not None:
            again = None
            if of == "rows" and not is_matrix(data):
                again = _placing_as(space, types)
            space = trimmed(space, trim, ball_for(space, neighbors, radius, dim), again)
            check_enough(space)
        within = None if rmsstd is None else spreads.sums_of_squares(space, rmsstd)
        if clusters:
            within = clusters.within_ss.copy()
        tree: Tree
        if method == "density" or method == "twostage":
            is_hybrid = within is not None and neighbors is None and radius is None
            ball = ball_for(space, neighbors, radius, dim, is_hybrid)
            tree = density_tree(space, method, ball, mode, within, job)
        elif method == "eml":
            tree = likelihood_tree(space, penalty, within, job)
        else:
            tree = tree_in(space, linkage_for(method, beta, squared), job, ordered, within)
        if clusters:
            approximate = Phrase(
                "{method}, approximated on {count:,} preclusters", method=tree.method, count=count
            )
            tree = replace(tree, method=approximate, preclusters=clusters)
        return replace(tree, within=within, trimmed=count - len(space))


def _placing_as(space: Space, types: Types) -> Callable[[Table], Space]:
    """What scales and measures other rows by the options of this space."""
    assert space.coordinates is not None
    embedding = space.coordinates.embedding
    metric, names = embedding.metric, embedding.variables.names
    stated = spelt_out(types, space.coordinates.table.given.columns)
    return partial(
        place, name=metric.name, p=metric.p, scale=embedding.scaling.name,
        types={name: kind for name, kind in stated.items() if name in names},
        variable_weights=metric.weights if (metric.weights != 1).any() else None,
        missing=embedding.missing, function=metric.function,
    )  # fmt: skip


def _check_precluster(
    count: int, is_given: bool, metric: object, missing: Missing, **unsupported: Any
) -> None:
    if check_count("precluster", count) < 2:
        raise InputError("`precluster=` must be at least 2; 1,000 is usual.")
    if is_given:
        raise InputError("`precluster=` runs k-means, so it needs a table of data, not a matrix.")
    if metric not in (None, "euclidean"):
        raise InputError(
            "`precluster=` runs k-means, so it needs the euclidean metric. Leave `metric=` out."
        )
    if missing == "pairwise":
        raise InputError(
            '`precluster=` needs complete rows. Use `missing="drop"` if few rows have gaps, or '
            "leave out the columns with gaps with `exclude=`."
        )
    for name, value in unsupported.items():
        if value is not None:
            raise InputError(f"`{name}=` cannot be used with `precluster=`. Leave one of them out.")


def _refuse_idle(method: Method | LanceWilliams, trim: float | None, **keywords: Any) -> None:
    """Refuse the keywords that were set, but mean nothing to the method."""
    if not isinstance(method, LanceWilliams):
        check_choice("method", method, get_args(Method))
    is_density, is_eml = method in ("density", "twostage"), method == "eml"
    estimates = (is_density or trim is not None, "to density, twostage and `trim=`")
    recurs = (not (is_density or is_eml), "to other methods than density, twostage and eml")
    uses = {
        **dict.fromkeys(("neighbors", "radius", "dim"), estimates),
        **dict.fromkeys(("beta", "squared", "ordered"), recurs),
        "mode": (is_density, "to density and twostage"),
        "penalty": (is_eml, "to eml"),
    }
    for name, (applies, where) in uses.items():
        if keywords[name] is not None and not applies:
            raise InputError(f"`{name}=` applies only {where}.")


def tree_in(
    space: Space, linkage: Linkage, job: Job, ordered: bool = False, within: Floats | None = None
) -> Tree:
    """The tree of a linkage that follows the Lance-Williams recurrence."""
    if linkage.is_geometric and not space.euclidean:
        distances, instead = f"{space.metric} distances", "a Euclidean metric"
        if (coordinates := space.coordinates) and coordinates.embedding.metric.traits.euclidean:
            distances, instead = f"{distances} with missing values", without_gaps(coordinates.table)
        raise InputError(
            f"The {linkage.name} method needs Euclidean distances, and {distances} are not. Use "
            f'`method="average"`, or {instead}.'
        )
    merged = space
    if within is not None and linkage.name == "average" and linkage.squared:
        merged = spreads.between_members(space, within)
    merges, ties = (routes.merges_of_neighbors if ordered else routes.merges)(merged, linkage)
    description = linkage.description()
    if ordered:
        description = Phrase("{linkage}, of neighbours only", linkage=description)
    is_rooted = space.euclidean == 2 and linkage.is_geometric and linkage.squared
    return Tree(
        space,
        children_of(merges),
        merges.values,
        ties,
        description,
        job,
        ordered,
        is_rooted=is_rooted,
    )


def check_enough(space: Space) -> None:
    if len(space) < 2:
        raise InputError(f"A tree needs at least 2 {space.objects.of}; there is only 1.")
