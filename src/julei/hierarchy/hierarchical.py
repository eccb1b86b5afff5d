"""`hierarchical`: check the arguments, merge, and build the `Tree`."""

from dataclasses import replace
from typing import Any, NamedTuple, Unpack, get_args

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.threads import Job
from julei.data.objects import Of
from julei.hierarchy import routes
from julei.hierarchy.leaves import cluster_means
from julei.hierarchy.linkage import LanceWilliams, Linkage, Method, linkage_for
from julei.hierarchy.merges import children_of
from julei.hierarchy.tree.tree import Tree
from julei.measure.given import is_matrix, space_of
from julei.measure.keywords import Keywords, Shared, documented
from julei.measure.metrics import Function, MetricName, Types
from julei.measure.space import Space
from julei.measure.table import without_gaps
from julei.text.errors import InputError, check_choice, check_count
from julei.text.wording import Phrase
lazy from julei.dynamic.preclusters import preclusters
lazy from julei.hierarchy.centers.eml import likelihood_tree
lazy from julei.hierarchy.density.density import density_tree
lazy from julei.hierarchy.density.graph import ball_for
lazy from julei.hierarchy.leaves.trim import trimmed


class _Options(NamedTuple):
    """The keywords that only some methods take. None where one was not set."""

    squared: bool | None
    beta: float | None
    ordered: bool | None
    neighbors: int | None
    radius: float | None
    dim: float | None
    mode: int | None
    penalty: float | None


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
    options = _Options(squared, beta, ordered or None, neighbors, radius, dim, mode, penalty)
    has_rows, job = of == "rows" and not is_matrix(data), shared.job
    if isinstance(data, np.ndarray) and data.ndim == 1:
        raise InputError(
            "A 1-D array could be condensed distances or one variable. For distances pass "
            "jl.Distances.from_matrix(data); for one variable, data[:, None]."
        )
    if ordered and has_rows:
        shared = replace(shared, is_sequence=True, sort=sort)
    elif sort is not None:
        raise InputError("`sort=` applies only to the rows of a table, with `ordered=True`.")
    with job.running():
        if precluster is not None:
            others = {"trim": trim, "rmsstd": rmsstd, "ordered": options.ordered}
            _check_precluster(precluster, data, shared, others)
            return _tree_of_preclusters(data, precluster, method, options, shared, seed)
        data, rmsstd = cluster_means.column_of(data, rmsstd, shared.columns)
        space = leaves = space_of(data, shared)
        check_enough(space)
        if method is None:
            method = "ward" if (has_rows and space.euclidean) or space.is_gower else "average"
        _check_options(method, options, trims=trim is not None)
        if trim is not None:
            leaves = trimmed(space, trim, ball_for(space, neighbors, radius, dim), has_rows, types)
            check_enough(leaves)
        within = None if rmsstd is None else cluster_means.sums_of_squares(leaves, rmsstd)
        tree = _tree(leaves, method, options, within, job)
        return replace(tree, within=within, trimmed=len(space) - len(leaves))


def _tree(
    space: Space, method: Method | LanceWilliams, options: _Options, within: Floats | None, job: Job
) -> Tree:
    """Run the method. Where the leaves are clusters, `within` has their own sums of squares."""
    if method == "density" or method == "twostage":
        is_hybrid = within is not None and options.neighbors is None and options.radius is None
        ball = ball_for(space, options.neighbors, options.radius, options.dim, is_hybrid)
        return density_tree(space, method, ball, options.mode, within, job)
    if method == "eml":
        return likelihood_tree(space, options.penalty, within, job)
    linkage = linkage_for(method, options.beta, options.squared)
    return tree_in(space, linkage, job, bool(options.ordered), within)


def _check_options(method: Method | LanceWilliams, options: _Options, trims: bool) -> None:
    """Refuse an unknown method, and the keywords that were set but mean nothing to the method."""
    if not isinstance(method, LanceWilliams):
        check_choice("method", method, get_args(Method))
    is_density, is_eml = method in ("density", "twostage"), method == "eml"
    others = t"methods other than density, twostage and eml"
    for names, apply, methods in (
        (("neighbors", "radius", "dim"), is_density or trims, t"density, twostage and `trim=`"),
        (("beta", "squared", "ordered"), not (is_density or is_eml), others),
        (("mode",), is_density, t"density and twostage"),
        (("penalty",), is_eml, "eml"),
    ):
        for name in names:
            if options._asdict()[name] is not None and not apply:
                raise InputError(t"`{name}=` applies only to {methods}.")


def _tree_of_preclusters(
    data: Any,
    count: int,
    method: Method | LanceWilliams | None,
    options: _Options,
    shared: Shared,
    seed: int,
) -> Tree:
    method = "ward" if method is None else method
    _check_options(method, options, trims=False)
    clusters = preclusters(data, count, shared, seed)
    if clusters.k < 2:
        raise InputError("A tree of preclusters needs at least 2 distinct rows.")
    means, within = cluster_means.space_of_means(clusters), clusters.within_ss.copy()
    tree = _tree(means, method, options, within, shared.job)
    description = Phrase(
        "{method}, approximated on {count:,} preclusters", method=tree.method, count=len(means)
    )
    return replace(tree, method=description, preclusters=clusters, within=within)


def _check_precluster(count: int, data: Any, shared: Shared, unsupported: dict[str, Any]) -> None:
    if check_count("precluster", count) < 2:
        raise InputError("`precluster=` must be at least 2; 1,000 is usual.")
    if is_matrix(data):
        raise InputError("`precluster=` runs k-means, so it needs a table of data, not a matrix.")
    if shared.metric not in (None, "euclidean"):
        raise InputError(
            "`precluster=` runs k-means, so it needs the euclidean metric. Leave `metric=` out."
        )
    if shared.missing == "pairwise":
        raise InputError(
            '`precluster=` needs complete rows. Use `missing="drop"` if few rows have gaps, or '
            "leave out the columns with gaps with `exclude=`."
        )
    of = None if shared.of == "rows" else shared.of
    for name, value in {"p": shared.p, "types": shared.types, **unsupported, "of": of}.items():
        if value is not None:
            raise InputError(t"`{name}=` cannot be used with `precluster=`. Leave one of them out.")


def tree_in(
    space: Space, linkage: Linkage, job: Job, ordered: bool = False, within: Floats | None = None
) -> Tree:
    """The tree of a linkage that follows the Lance-Williams recurrence."""
    if linkage.is_geometric and not space.euclidean:
        distances = t"{Phrase(space.metric)} distances"
        instead = Phrase("a Euclidean metric")
        if (coordinates := space.coordinates) and coordinates.embedding.metric.traits.euclidean:
            distances = t"{Phrase(space.metric)} distances with missing values"
            instead = without_gaps(coordinates.table)
        raise InputError(
            t"The {Phrase(linkage.name)} method needs Euclidean distances, and {distances} are "
            t'not. Use `method="average"`, or {instead}.'
        )
    merged = space_merged(space, linkage, within)
    merges, ties = (routes.merges_of_neighbors if ordered else routes.merges)(merged, linkage)
    method = linkage.description()
    if ordered:
        method = Phrase("{linkage}, of neighbours only", linkage=method)
    is_rooted = space.euclidean == 2 and linkage.is_geometric and linkage.squared
    children = children_of(merges)
    return Tree(
        space, children, merges.values, ties, method, job, ordered,
        is_rooted=is_rooted, rule=linkage,
    )  # fmt: skip


def space_merged(space: Space, linkage: Linkage, within: Floats | None) -> Space:
    """Where the leaves are clusters, the average of squares is taken over their members."""
    if within is not None and linkage.name == "average" and linkage.squared:
        return cluster_means.between_members(space, within)
    return space


def check_enough(space: Space) -> None:
    if len(space) < 2:
        raise InputError(t"A tree needs at least 2 {Phrase(space.objects.of)}; there is only 1.")
