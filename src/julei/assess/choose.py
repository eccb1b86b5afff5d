"""`choose_k`: advice on the number of clusters, for any result that can be cut."""

from dataclasses import replace
from typing import Any

import numpy as np

from julei.assess import groups, sequences
from julei.assess.advice import Advice
from julei.assess.candidates import SAMPLE, sample_in
from julei.compute.duplicates import first_copies
from julei.compute.threads import serial_blas
from julei.hierarchy.tree import Tree
from julei.measure.space import Space
from julei.ordered.breaks import Breaks
from julei.ordered.segmentation import Segmentation
from julei.text.errors import InputError, check_count
from julei.text.wording import Phrase

USUAL_MAX_K = 12
_FARTHEST_K = 150


def choose_k(result: Any, *, max_k: int | None = None) -> Advice:
    """Advise on the number of clusters, which may be 1.

    Parameters
    ----------
    result
        Any result that has `cut`.
    max_k
        The most clusters to consider. By default all that the result holds, or for a tree 12, or
        beyond a clear peak of pseudo F; but no more than leaves two distinct objects per cluster,
        or three rows per run.

    Returns
    -------
    Advice
        With `k`, `reason`, each criterion's pick in `picks`, and its `values`.

    Examples
    --------
    >>> import julei as jl
    >>> choose_k(jl.hierarchical([0, 1, 2, 3, 50, 51, 52, 53, 90, 91, 92, 93])).k
    3
    """
    if not hasattr(result, "cut") or not hasattr(result, "space"):
        raise InputError(
            "choose_k needs a result that can be cut, such as a tree or a kmeans_path; "
            f"got a {type(result).__name__}."
        )
    n = len(result.space)
    is_sequence = isinstance(result, Segmentation) and not isinstance(result, Breaks)
    is_sequence = is_sequence or getattr(result, "ordered", False)
    usual = getattr(result, "max_k", USUAL_MAX_K)
    if max_k is None:
        distinct = n if is_sequence else _distinct(result.space)
        if isinstance(result, Tree) and not is_sequence:
            usual = max(usual, _clear_peak(result, min(_FARTHEST_K, distinct // 2)) + 3)
        few = min(3, distinct, max(1, int(result.space.objects.total) - 1))
        max_k = min(usual, max(distinct // (3 if is_sequence else 2), few))
    max_k = check_count("max_k", max_k, getattr(result, "max_k", n), "partitions in the result")
    with result.job.running(), serial_blas:
        advice = (sequences if is_sequence else groups).advice_on(result, max_k)
    if 1 < advice.k == max_k >= usual:
        limit = Phrase("That is the most that was tried. Raise max_k to look further.")
        advice = replace(advice, notes=(limit, *advice.notes))
    return advice


def _clear_peak(tree: Tree, most: int) -> int:
    """The last k whose pseudo F is the highest up to 1.5 k, and well above that at k/2; else 0.

    Without groups, F only drifts: it is level in two dimensions, and rises for ever in one. It
    also peaks where stray objects have been split off, so most of the clusters must be groups.
    """
    values = np.append(np.nan, tree.statistics["pseudo_f"][::-1][:most])
    k = np.arange(USUAL_MAX_K - 2, 2 * (len(values) - 1) // 3 + 1)
    is_clear = values[k] >= np.fmax.accumulate(values)[3 * k // 2]
    for each in k[is_clear & (values[k] > 1.25 * values[k // 2])][::-1].tolist():
        if np.quantile(tree.of_leaves.cut(each).sizes, 0.25) >= 4:
            return int(each)
    return 0


def _distinct(space: Space) -> int:
    if space.coordinates is None:
        return len(space)
    points = space.coordinates.points[sample_in(space, SAMPLE)]
    return len(np.unique(first_copies(np.nan_to_num(points, nan=np.inf))))
