"""How well a partition describes the data as a mixture of normal distributions.

The score is the integrated completed likelihood (Biernacki, Celeux and Govaert, 2000): the log
likelihood of the rows with their likeliest labels, less BIC's penalty. Unlike pseudo F and the
silhouette it exists for k = 1, and it allows for clusters that are unequal or elongated.
"""

import math
from functools import reduce

import numpy as np

from julei.compute.arrays import Floats, Ints, narrowed, transposed

MOST_DIMENSIONS = 20
_COLUMNS_AT_ONCE = 2000


def spread_out(points: Floats) -> tuple[Floats, Ints]:
    """Undo rounding: add uniform noise, as wide as each variable's smallest step, to the points.

    Otherwise every value of a rounded variable would look like a cluster without spread. A few
    points are repeated. Returns their principal scores, and the point that each came from.
    """
    owners = np.tile(np.arange(len(points)), max(1, 400 // len(points)))
    random = np.random.default_rng(0)

    def scattered(columns: Floats) -> Floats:
        steps = np.diff(np.sort(columns, axis=0), axis=0)
        cells = np.nan_to_num(
            steps.min(axis=0, where=steps > 1e-9 * steps.max(axis=0), initial=np.inf), posinf=0
        )
        scatter = random.uniform(-0.5, 0.5, (len(owners), len(cells)))
        scatter *= cells
        scatter += (columns - columns[0])[owners]
        return narrowed(scatter)  # Now, so that only one wide set of columns is held at a time

    blocks = np.hsplit(points, range(_COLUMNS_AT_ONCE, points.shape[1], _COLUMNS_AT_ONCE))
    spread = reduce(lambda *both: narrowed(np.hstack(both)), map(scattered, blocks))
    return _principal_scores(spread, len(points)), owners


def _principal_scores(points: Floats, n: int) -> Floats:
    """The scores on the first principal components, scaled to a total variance of 1."""
    centered = points - np.median(points, axis=0)
    centered -= centered.mean(axis=0)
    left, roots, _ = np.linalg.svd(centered, full_matrices=False)
    count = min(MOST_DIMENSIONS, max(1, n // 3), int((roots > 1e-12 * roots[0]).sum()))
    return left[:, :count] * roots[:count] / np.linalg.norm(roots) * np.sqrt(len(points))


def completed_likelihood(points: Floats, labels: Ints, weights: Floats) -> float:
    """The best score of four models: spherical or full covariances, each shared or separate."""
    members = (labels == np.unique(labels)[:, None]) * weights
    k, v, n, sizes = len(members), points.shape[1], weights.sum(), members.sum(axis=1)
    gaps = transposed(points) - (members @ points / sizes[:, None])[:, :, None]  # (k, v, n)
    products = (gaps * members[:, None]) @ gaps.mT
    # Adding one row's share of the total variance keeps every covariance matrix invertible.
    floor = np.diag(points.var(axis=0)) / k ** (2 / v)
    pooled = (products.sum(axis=0) + floor) / (n - k + 1)
    own = (products + (v + 1) * pooled) / (sizes + v)[:, None, None]
    full, round_pooled = v * (v + 1) / 2, pooled.trace() / v
    spreads = (products.trace(axis1=1, axis2=2) + 2 * pooled.trace()) / (v * (sizes + 1))
    squares = _squares(gaps)
    models = [
        (squares / round_pooled + v * np.log(round_pooled), 1),
        (squares / spreads[:, None] + v * np.log(spreads)[:, None], k),
        (_deviances(gaps, pooled[None]), full),
        (_deviances(gaps, own), k * full),
    ]
    priors = np.log(sizes / n)[:, None]
    return max(
        float(weights @ (priors - deviances / 2).max(axis=0))
        - (k * v + k - 1 + parameters) / 2 * math.log(n)
        for deviances, parameters in models
    )


def _deviances(gaps: Floats, covariances: Floats) -> Floats:
    """(k, n): -2 times the normal log density at (k, v, n) gaps from the means, less a constant."""
    roots = np.linalg.cholesky(covariances)
    log_determinants = 2 * np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1, keepdims=True)
    return _squares(np.linalg.inv(roots) @ gaps) + log_determinants


def _squares(gaps: Floats) -> Floats:
    return np.einsum("kvn,kvn->kn", gaps, gaps)
