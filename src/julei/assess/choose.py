"""`choose_k`: advice on the number of clusters, for any result that can be cut."""

from dataclasses import replace

import numpy as np

from julei.assess.advice import Advice
from julei.assess.criteria import groups, sequences
from julei.assess.criteria.copies import Copies, copies_in
from julei.compute.threads import serial_blas
from julei.hierarchy.tree.tree import Tree
from julei.partition.cuttable import CUTS_COMPARED, Cuttable
from julei.partition.statistics import pseudo_f, ratio
from julei.text.errors import InputError, check_count
from julei.text.wording import Phrase

_FARTHEST_K = 150


def choose_k(result: Cuttable, *, max_k: int | None = None) -> Advice:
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
    if not isinstance(result, Cuttable):
        raise InputError(
            t"choose_k needs a result that can be cut, such as a tree or a kmeans_path; "
            t"got {type(result).__name__}."
        )
    is_sequence, held = result.is_sequence, result.max_k
    usual = CUTS_COMPARED if isinstance(result, Tree) else held
    with result.job.running(), serial_blas:
        copies = copies_in(result)
        distinct = len(copies.rows)
        if max_k is None:
            if isinstance(result, Tree) and not is_sequence:
                usual = max(usual, _clear_peak(result, copies) + 3)
            supported = copies.total // 3 if is_sequence else distinct // 2
            max_k = min(usual, distinct, max(supported, min(3, copies.total - 1), 1))
        max_k = check_count("max_k", max_k, held, t"partitions in the result")
        advice = (sequences if is_sequence else groups).advice_on(result, copies, max_k)
    notes = list(advice.notes)
    if 1 < advice.k == max_k >= usual:
        notes.insert(0, Phrase("No larger k was tried. Raise max_k to try more clusters."))
    if copies.unit > 1:
        note = Phrase(t"All rows are repeated, so every {copies.unit:,} copies count as one row.")
        notes.append(note)
    divided = max(advice.k_if_divided, min(2, distinct, held))
    return replace(advice, notes=tuple(notes), k_if_divided=divided, file=result.space.file)


def _clear_peak(tree: Tree, copies: Copies) -> int:
    """The largest k at which pseudo F has a clear peak, or 0 if it has none.

    A peak is clear if F is the highest of all up to 1.5 k, and 25% above F at k/2. Without groups
    F stays level or keeps rising, and fails one of these tests. F also peaks where outliers have
    been split off, so three quarters of the clusters must have four rows or more.
    """
    most = min(_FARTHEST_K, len(copies.rows) // 2)
    between, within = tree.statistics["r2"][::-1][:most], tree.statistics["within_ss"][::-1][:most]
    tried = pseudo_f(between, ratio(within, within[:1]), copies.total, np.arange(1, most + 1))
    values = np.append(np.nan, tried)
    k = np.arange(CUTS_COMPARED - 2, 2 * most // 3 + 1)
    is_clear = values[k] >= np.fmax.accumulate(values)[3 * k // 2]
    for each in k[is_clear & (values[k] > 1.25 * values[k // 2])][::-1].tolist():
        if np.quantile(tree.of_leaves.cut(each).sizes, 0.25) >= 4 * copies.unit:
            return int(each)
    return 0
