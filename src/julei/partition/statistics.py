"""The statistics that judge a number of clusters, as SAS defines them."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import serial_blas


def ratio(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """A quotient that may be infinite, or NaN for 0/0, without a warning."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.divide(numerator, denominator)


def pseudo_f(between: ArrayLike, within: ArrayLike, n: ArrayLike, k: ArrayLike) -> Floats:
    """(B / (k - 1)) / (W / (n - k)); NaN for one cluster, and for as many as there are rows."""
    k = np.asarray(k)
    value = ratio(ratio(between, k - 1), ratio(within, np.subtract(n, k)))
    return np.where((k > 1) & (k < np.asarray(n)), value, np.nan)


def principal_variances(points: Floats, weights: Floats) -> Floats:
    """The eigenvalues of the covariance matrix, largest first."""
    (n, v), total = points.shape, weights.sum()
    size = max(v, 200_000 // v)  # Rows at a time, so that the table is never copied whole
    blocks = [slice(start, start + size) for start in range(0, n, size)]
    with serial_blas:
        mean = sum(weights[rows] @ (points[rows] - points[0]) for rows in blocks) / total
        centered = ((points[b] - points[0] - mean) * np.sqrt(weights[b])[:, None] for b in blocks)
        products = sum(each.T @ each if n >= v else each @ each.T for each in centered)
    return variances_from(products, total)


def variances_from(products: Any, n: float) -> Floats:
    """The covariance eigenvalues, largest first, from n rows' sums of squares and products."""
    with serial_blas:
        return np.linalg.eigvalsh(products)[::-1].clip(0) / max(n - 1, 1)


def peak(values: Floats) -> int:
    """The first k with the highest value; 1 if there is none."""
    return int(np.where(np.isnan(values), -np.inf, values).argmax()) + 1


def knee(losses: Floats) -> int:
    """The k whose loss lies farthest below the line from the first loss to the last."""
    return peak(np.linspace(losses[0], losses[-1], len(losses)) - losses)


def cubic_clustering(variances: Floats, n: float, k: Ints, r2: Floats) -> tuple[Floats, Floats]:
    """The R² expected of uniform data, and the cubic clustering criterion (Sarle, 1983).

    The data are taken to fill a box with sides s = √variances. It is cut into k cubes of side c
    in its p longest dimensions, where p is the most, below k, for which no side is shorter than c.
    Both results are 0 for one cluster, and NaN beyond n/5 clusters.
    """
    expected, ccc = np.where(k == 1, 0.0, np.nan), np.where(k == 1, 0.0, np.nan)
    sides = np.sqrt(np.sort(variances[variances > 0])[::-1])
    usable = (k > 1) & (k <= n / 5)
    if not len(sides) or not usable.any():
        return expected, ccc
    q = k[usable]
    log_q, log_volumes = np.log(q), np.cumsum(np.log(sides))
    # The p-th side is at least c when log k reaches a threshold, which rises with p.
    thresholds = log_volumes - np.arange(1, len(sides) + 1) * np.log(sides)
    p = np.minimum(
        np.searchsorted(np.maximum.accumulate(thresholds), log_q + 1e-12, side="right"), q - 1
    )
    cube = np.exp((log_volumes[p - 1] - log_q) / p)
    unexplained = np.zeros(len(q))
    for j, side in enumerate(sides):
        u = side / cube
        unexplained += np.where(j < p, 1.0, u * u) / (n + u)
    unexplained *= cube**2 / (sides @ sides) * (n - q) ** 2 / n * (1 + 4 / n)
    expected[usable] = 1 - unexplained
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = np.log(unexplained / (1 - r2[usable]))
        ccc[usable] = gain * np.sqrt(n * p / 2) / (0.001 + expected[usable]) ** 1.2
    return expected, ccc


def _harmonic(n: int) -> float:
    """1 + 1/2 + ... + 1/n. For a large n, Euler's approximation is exact to rounding."""
    if n < 10_000:
        return float((1 / np.arange(n, 0, -1)).sum())
    return float(np.log(n) + np.euler_gamma + 1 / (2 * n) - 1 / (12 * n**2))


def sequence_criteria(
    losses: Floats, squares: Floats, rows: int, n: float, v: int, circular: bool = False
) -> pd.DataFrame:
    """The criteria for k = 1, 2, ... runs, from their losses and their sums of squares within.

    BIC counts v means per run and one parameter per cut. The broken stick (Bennett, 1996) is what
    the k-th run would gain if the total loss were broken at random into rows - 1 pieces.
    """
    k = np.arange(1, len(losses) + 1)
    cuts = np.where(k > 1, k - 1 + circular, 0)
    pieces = (_harmonic(rows - 1) - (np.cumsum(1 / k) - 1 / k)[:-1]) / max(rows - 1, 1)
    pieces[rows - 1 :] = np.nan
    with np.errstate(divide="ignore"):
        bic = n * v * np.log(squares / (n * v)) + (k * v + cuts) * np.log(n)
    columns = {
        "loss": losses,
        "loss_ratio": np.append(ratio(losses[:-1], losses[1:]), np.nan),
        "r2": 1 - ratio(squares, squares[0]),
        "pseudo_f": pseudo_f(squares[0] - squares, squares, n, k),
        "bic": bic,
        "gain": np.append(np.nan, losses[:-1] - losses[1:]),
        "broken_stick": np.append(np.nan, losses[0] * pieces),
    }
    return pd.DataFrame(columns, pd.Index(k, name="k"))
