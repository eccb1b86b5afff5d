"""How the first eigenvalue of a symmetric matrix changes when a variable joins it, or leaves.

With λ the eigenvalues, largest first, and δ_i = λ_1 - λ_i, the change d is the root of a secular
equation. Newton's method finds it for many variables at once, in a few steps of O(m) each.
"""

import numpy as np

from julei.compute.arrays import Floats

_MOST_STEPS = 100  # Beside a pole, a step only doubles the distance from it.


def rises(values: Floats, pulls: Floats, variances: Floats) -> Floats:
    """The rise when a variable joins. It solves d + λ_1 - variance = Σ pull_i / (d + δ_i).

    pull_i is the variable's squared covariance with eigenvector i. Each step replaces all terms but
    the first by their tangent, which lies below them, so d rises to its root.
    """
    gaps, first, others = values[0] - values[1:], pulls[:, 0], pulls[:, 1:]
    rise = least = np.full(len(pulls), 1e-15 * values[0])
    for _ in range(_MOST_STEPS):
        inverses = 1 / (rise[:, None] + gaps)
        terms = others * inverses
        slope = np.vecdot(terms, inverses)
        half = (values[0] - variances - terms.sum(axis=1) - slope * rise) / 2
        total = np.abs(half) + np.sqrt(half * half + (1 + slope) * first) + 1e-300
        earlier, rise = rise, np.where(half > 0, first / total, total / (1 + slope)).clip(least)
        if (rise - earlier <= 1e-7 * rise).all():
            break
    return rise


def falls(values: Floats, shares: Floats) -> Floats:
    """The fall when one leaves. It solves d = share_1 / Σ share_i / (δ_i - d), over i > 1.

    share_i is the variable's squared entry in eigenvector i. The right side is concave, so after
    one step d falls to its root, which is at most δ_2.
    """
    gaps = (values[0] - values[1:]).clip(1e-15 * values[0])
    first, others, fall = shares[:, 0], shares[:, 1:] + 1e-100, np.zeros(len(shares))
    for _ in range(_MOST_STEPS):
        inverses = 1 / (gaps - fall[:, None])
        terms = others * inverses
        total = terms.sum(axis=1)
        step = (first - fall * total) / (total + first * np.vecdot(terms, inverses) / total)
        earlier, fall = fall, np.minimum(fall + step, gaps[0] * (1 - 1e-14))
        if (np.abs(fall - earlier) <= 1e-7 * (gaps[0] - fall)).all():
            break
    return fall
