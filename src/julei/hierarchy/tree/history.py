"""The statistics of each merge, as SAS's PROC CLUSTER prints them.

All follow from B = W_M - W_K - W_L, the sum of squares that a merge adds. From coordinates it is
‖mean_K - mean_L‖² / (1/N_K + 1/N_L). From distances, W is Σ d² over a cluster's pairs, over N.
"""

from typing import Any

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree import shape
from julei.partition.statistics import cubic_clustering, principal_variances, pseudo_f, ratio


def between_from_squares(children: Ints, cross_squares: Floats, sizes: Floats) -> Floats:
    """From Σ d² between the two sides of each merge, and the size of every node."""
    n = len(children) + 1
    within = shape.totals(children, np.zeros(n), cross_squares) / sizes
    return within[n:] - within[children].sum(axis=1)


def variances(points: Floats, weights: Floats, of_rows: Floats | None) -> Floats:
    """The covariance eigenvalues. The rows' own sums of squares are shared out evenly."""
    found, v = principal_variances(points, weights), points.shape[1]
    if of_rows is None:
        return found
    return np.pad(found, (0, v - len(found))) + of_rows.sum() / (v * (weights.sum() - 1))


def statistics(
    children: Ints,
    between: Floats,
    sizes: Floats,
    v: int,
    eigenvalues: Floats | None,
    of_rows: Floats | None,
) -> dict[str, Any]:
    """The columns of the history that rest on sums of squares, given those within the rows."""
    rows, n = len(children) + 1, sizes[-1]
    clusters, size = np.arange(rows - 1, 0, -1), sizes[rows:]
    of_nodes = shape.totals(children, np.zeros(rows) if of_rows is None else of_rows, between)
    of_parts = of_nodes[children[:, 0]] + of_nodes[children[:, 1]]
    within = of_nodes[:rows].sum() + np.cumsum(between)
    total = within[-1]
    explained = np.append(np.cumsum(between[:0:-1])[::-1], 0.0)
    r2 = ratio(explained, total)
    if eigenvalues is None:
        expected_r2 = ccc = np.full(len(r2), np.nan)
    else:
        expected_r2, ccc = cubic_clustering(eigenvalues, n, clusters, r2)
    return {
        "between_ss": between,
        "within_ss": within,
        "rmsstd": np.sqrt(of_nodes[rows:].clip(0) / (v * (size - 1))),
        "semipartial_r2": ratio(between, total),
        "r2": r2,
        "expected_r2": expected_r2,
        "ccc": ccc,
        "pseudo_f": pseudo_f(explained, within, n, clusters),
        "pseudo_t2": np.where(of_parts > 0, ratio(between * (size - 2), of_parts), np.nan),
    }
