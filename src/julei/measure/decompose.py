"""Decompositions of a centred table, for the metrics and the principal components."""

import numpy as np

from julei.compute.arrays import Floats
from julei.compute.threads import interruptibly


def triangular(scores: Floats) -> Floats:
    """The factor R of the QR decomposition."""
    steps = scores.size * min(scores.shape)
    return np.asarray(interruptibly(lambda: np.linalg.qr(scores, "r"), steps))


def decomposed(scores: Floats) -> tuple[Floats, Floats]:
    """The singular values and right vectors. Those of the factor R are equal, and cheaper."""
    r = triangular(scores)
    found = interruptibly(lambda: np.linalg.svd(r, False), r.size * len(r))
    return found.S, found.Vh


def rank_of(roots: Floats) -> int:
    """How many singular values are more than rounding errors."""
    return int((roots > 1e-13 * max(10, len(roots)) * roots[0]).sum())
