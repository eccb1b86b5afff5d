"""Whether one variable carries most of the distance, only because its units are large.

A variable's part is the sum of its terms in the metric over all pairs of rows. Under chebyshev a
pair's whole distance goes to the variable that sets it. A large table is judged on a fixed sample.
"""

import math
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, scattered
from julei.measure.metrics import Metric
from julei.measure.pairs import formulas

# The metrics that depend on the variables' units, each with a scaling that it can take
REMEDIES = {
    **dict.fromkeys(
        ("euclidean", "sqeuclidean", "oblique", "cityblock", "chebyshev", "minkowski"), "zscore"
    ),
    **dict.fromkeys(("shares", "root_shares"), "range"),
}
_CELLS, _MOST_ROWS, _FEWEST_ROWS = 100_000, 2000, 6
_TIMES = 4  # A dominant part is at least this many times the mean of the other parts.


class Dominant(NamedTuple):
    variable: int
    share: float


def dominant_in(values: Floats, freq: Floats | None, metric: Metric) -> Dominant | None:
    """The variable with over half of the distance, unless its weight alone makes it so."""
    n, v = values.shape
    if metric.name not in REMEDIES or n < 2 or v < 2:
        return None
    by_pairs = metric.traits.kind not in (formulas.SQUARE, formulas.ABSOLUTE, formulas.SHARES)
    most = math.isqrt(4 * _CELLS // v) if by_pairs else min(_MOST_ROWS, _CELLS // v)
    most = max(most, _FEWEST_ROWS)
    rows = scattered(n, most) if n > most else np.arange(n)
    sample, counts = values[rows], np.ones(len(rows)) if freq is None else freq[rows]
    parts_of = _parts_by_pairs if by_pairs else _parts_by_columns
    parts = unweighted = parts_of(sample, counts, metric, metric.weights)
    if (metric.weights != 1).any():
        unweighted = parts_of(sample, counts, metric, np.ones(v))
    top, varying = int(parts.argmax()), int((np.fmax.reduce(sample) > np.fmin.reduce(sample)).sum())
    others = unweighted.sum() - unweighted[top]
    stands_out = varying > 1 and unweighted[top] * (varying - 1) >= _TIMES * others
    if not (stands_out and 2 * parts[top] > parts.sum()):
        return None
    return Dominant(top, min(1.0, float(parts[top] / parts.sum())))


def _parts_by_columns(values: Floats, freq: Floats, metric: Metric, weights: Floats) -> Floats:
    """Sums of squared or absolute differences need no pass over the pairs."""
    counts = freq[:, None] * ~np.isnan(values)
    totals, values = counts.sum(axis=0), np.nan_to_num(values - np.fmin.reduce(values))
    if metric.traits.kind != formulas.SQUARE:
        # The gap between two neighbours in sorted order counts for every pair that spans it.
        order = np.argsort(values, axis=0)
        below = np.take_along_axis(counts, order, 0).cumsum(axis=0)[:-1]
        gaps = np.diff(np.take_along_axis(values, order, 0), axis=0)
        return weights * (gaps * below * (totals - below)).sum(axis=0)
    centered = values - (counts * values).sum(axis=0) / np.maximum(totals, 1)
    if metric.name != "oblique":
        return weights * totals * (counts * centered**2).sum(axis=0)
    assert metric.stretch is not None
    mixing = metric.stretch * np.sqrt(weights / np.maximum(metric.weights, 1e-300))[:, None]
    mixed = np.einsum("ik,jk->ij", np.einsum("ij,jk->ik", centered, mixing), mixing)
    return (counts * centered * mixed).sum(axis=0)


def _parts_by_pairs(values: Floats, freq: Floats, metric: Metric, weights: Floats) -> Floats:
    i, j = np.triu_indices(len(values), 1)
    x, y, counts = values[i], values[j], freq[i] * freq[j]
    if metric.name == "root_shares":
        terms = weights * np.nan_to_num(np.sqrt(x * y) - np.minimum(x, y))
        return np.einsum("i,ij->j", counts, terms)
    stretch = weights if metric.name == "chebyshev" else weights ** (1 / metric.p)
    gaps = np.nan_to_num(np.abs(x - y)) * stretch
    if metric.name == "chebyshev":
        return np.bincount(gaps.argmax(axis=1), counts * gaps.max(axis=1), len(weights))
    return np.einsum("i,ij->j", counts, (gaps / (gaps.max() or 1.0)) ** metric.p)
