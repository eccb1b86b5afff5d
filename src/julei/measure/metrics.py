"""The metrics: each is a transform of the points, and one of the formulas in `formulas`."""

import math
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.compute.threads import in_blocks, interruptibly, serial_blas
from julei.data.columns.names import with_ranges
from julei.data.objects import Objects
from julei.measure.decompose import decomposed, rank_of, triangular
from julei.measure.pairs import formulas as f
from julei.measure.pairs.formulas import Formula
from julei.measure.weights import Weights as Weights
from julei.text.errors import InputError, check_choice, check_number
from julei.text.wording import Phrase

MetricName = Literal[
    "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "seuclidean", "mahalanobis",
    "oblique", "lance", "canberra", "matching", "jaccard", "gower", "cosine", "correlation",
    "abs_cosine", "abs_correlation", "sine", "correlation_sine", "braycurtis", "spearman",
]  # fmt: skip
Function = Callable[[Floats, Floats], float]
Types = Mapping[Hashable, str] | None


class Traits(NamedTuple):
    kind: int
    exponent: float = 1.0  # Of the formula's sum
    euclidean: int = 0  # The power of a Euclidean distance that this is: 1, 2, or 0 for none
    differences: bool = True  # Depends only on x - y
    averaged: bool = False
    angle: int | None = None
    centered: bool = False


def _angle(angle: int, centered: bool) -> Traits:
    exponent, euclidean = {f.SIGNED: (1.0, 2), f.UNSIGNED: (1.0, 0), f.SINE: (0.5, 1)}[angle]
    return Traits(f.ANGLE, exponent, euclidean, False, False, angle, centered)


_EUCLIDEAN = Traits(f.SQUARE, 0.5, euclidean=1)
TRAITS = {
    "euclidean": _EUCLIDEAN,
    "seuclidean": _EUCLIDEAN,
    "mahalanobis": _EUCLIDEAN,
    "oblique": _EUCLIDEAN,
    "sqeuclidean": Traits(f.SQUARE, euclidean=2),
    "cityblock": Traits(f.ABSOLUTE),
    "chebyshev": Traits(f.LARGEST),
    "minkowski": Traits(f.MINKOWSKI),
    "lance": Traits(f.RELATIVE, differences=False, averaged=True),
    "canberra": Traits(f.RELATIVE, differences=False),
    "matching": Traits(f.MISMATCH, differences=False, averaged=True),
    "jaccard": Traits(f.ASYMMETRIC, differences=False, averaged=True),
    "gower": Traits(f.ABSOLUTE, euclidean=2, differences=False, averaged=True),
    "cosine": _angle(f.SIGNED, False),
    "correlation": _angle(f.SIGNED, True),
    "abs_cosine": _angle(f.UNSIGNED, False),
    "abs_correlation": _angle(f.UNSIGNED, True),
    "sine": _angle(f.SINE, False),
    "correlation_sine": _angle(f.SINE, True),
    "braycurtis": Traits(f.SHARES, differences=False),
    "spearman": _angle(f.SIGNED, True),
    # These underlie similarities only.
    "dot": Traits(f.PRODUCT, differences=False),
    "shares": Traits(f.SHARES, differences=False),
    "root_shares": Traits(f.ROOT_SHARES, differences=False),
    "gaussian": Traits(f.GAUSSIAN, averaged=True),
    "function": Traits(f.ABSOLUTE, differences=False),
}
# Any square root of the correlation matrix gives the oblique metric. The one along the principal
# axes suits the k-d tree best, but with more variables than this it costs more than it saves.
_MOST_ROTATED = 100
_CACHED = 60_000  # Values that stay in the cache over several passes
FOR_CATEGORIES = ("gower", "matching", "jaccard")
FOR_COMPONENTS = ("euclidean", "sqeuclidean", "seuclidean", "mahalanobis")


@dataclass(frozen=True, eq=False)
class Metric:
    """A metric with all that it has learnt from the data, so that it can measure new rows too."""

    name: str
    weights: Floats
    terms: Ints
    p: float = 2.0
    stretch: Floats | None = None  # Multiplies each variable; or, as a matrix, mixes them
    origin: Floats | None = None  # Subtracted first
    ranks: Mapping[int, Floats] | None = None  # The levels of numeric ordinal variables
    function: Function | None = None

    @property
    def traits(self) -> Traits:
        return TRAITS[self.name]

    @property
    def weight_stretch(self) -> Floats:
        """What each variable would be multiplied by, for its term to grow by its weight."""
        if self.traits.kind == f.MINKOWSKI:
            return self.weights ** (1 / self.p)
        is_squared = self.traits.kind in (f.SQUARE, f.ANGLE, f.GAUSSIAN, f.PRODUCT)
        return np.sqrt(self.weights) if is_squared else self.weights

    def formula(self, has_gaps: bool, squared: bool = False) -> Formula:
        """How to measure embedded points. Squares that the formula sums are never rooted first."""
        traits = self.traits
        kind = f.SQUARE if traits.angle == f.SIGNED and not has_gaps else traits.kind
        exponent = traits.exponent * (2 if squared else 1)
        has_terms = kind not in (f.MINKOWSKI, f.ANGLE) and (kind != f.SQUARE or has_gaps)
        return Formula(
            kind, self.terms if has_terms else None, self.weights, traits.averaged, has_gaps,
            self.p if kind == f.MINKOWSKI else None, traits.angle if kind == f.ANGLE else None,
            traits.centered, exponent, traits.angle is not None and not has_gaps,
        )  # fmt: skip

    def embed(self, values: Floats, has_gaps: bool) -> Floats:
        """Transform scaled values into the points that the formula measures."""
        if self.name == "spearman":
            values = _ranked(values, self.weights)
        if self.traits.angle is not None:
            return _directions(values, self.weights, self.traits.centered, has_gaps)
        if self.ranks:
            values = values.copy()
            for variable, levels in self.ranks.items():
                values[:, variable] = np.interp(values[:, variable], levels, np.arange(len(levels)))
        if self.origin is not None:
            values = values - self.origin
        if self.stretch is None:
            return values
        if self.stretch.ndim == 1:
            return values * self.stretch
        # Unlike BLAS, einsum rounds equal rows alike wherever they stand, so ties stay ties.
        product = partial(np.einsum, "ij,jk->ik", values, self.stretch, order="C")
        return interruptibly(product, len(values) * self.stretch.size)

    def __str__(self) -> str:
        if self.function:
            return getattr(self.function, "__name__", "function")
        return f"minkowski (p = {self.p:g})" if self.name == "minkowski" else self.name


def metric_name(metric: str | Function, p: float | None) -> str:
    """Check the user's choice. Minkowski's at 1, 2 and infinity go by their own names."""
    if not callable(metric):
        check_choice("metric", metric, get_args(MetricName))
    if metric != "minkowski":
        if p is not None:
            raise InputError('p applies only to `metric="minkowski"`.')
        return "function" if callable(metric) else metric
    if p is not None and check_number("p", p) < 1:
        raise InputError(t"p must be at least 1; got {p:g}.")
    return {1: "cityblock", None: "euclidean", 2: "euclidean", math.inf: "chebyshev"}.get(
        p, "minkowski"
    )


def fit_metric(
    name: str, values: Floats, objects: Objects, weights: Floats, p: float | None
) -> Metric:
    """A metric for numeric values, with one row per object."""
    traits = TRAITS[name]
    metric = Metric(name, weights, np.full(len(weights), traits.kind), float(p or 2))
    stretch = None
    if traits.kind in (f.SQUARE, f.MINKOWSKI) and (weights != 1).any():
        stretch = metric.weight_stretch
    if name in ("seuclidean", "gaussian", "mahalanobis", "oblique"):
        with serial_blas:  # Its idle threads would spin against those that measure next.
            stretch = _standardizing(
                name, values, objects, np.ones(len(weights)) if stretch is None else stretch
            )
    return replace(metric, stretch=stretch)


def _standardizing(name: str, values: Floats, objects: Objects, own: Floats) -> Floats:
    """The stretch of a metric that rests on the variables' spreads or correlations."""
    scores, deviations = standard_scores(values, objects.weights)
    if name == "mahalanobis":
        return _whitening(scores, objects) / deviations[:, None]
    if name == "oblique":
        units = (own * (np.ptp(scores, axis=0) > 0))[:, None]
        if len(own) > _MOST_ROTATED:
            return units * triangular(scores).T / len(own)
        roots, axes = decomposed(scores)
        return units * axes.T * roots / len(own)
    return own / deviations


def standard_scores(values: Floats, freq: Floats) -> tuple[Floats, Floats]:
    """Columns Z with Z'Z the correlation matrix; and the standard deviations, 1 where constant."""
    present = ~np.isnan(values)
    counts = np.einsum("i,ij->j", freq, present)
    shifted = np.where(
        present, values - values[present.argmax(axis=0), np.arange(len(counts))], 0.0
    )
    extents = np.abs(shifted).max(axis=0)
    shifted /= np.where(extents > 0, extents, 1.0)
    means = np.einsum("i,ij->j", freq, shifted) / np.maximum(counts, 1)
    scores = (shifted - means) * present * np.sqrt(freq)[:, None]
    lengths = np.linalg.norm(scores, axis=0)
    deviations = np.where(lengths > 0, lengths * extents / np.sqrt(np.maximum(counts - 1, 1)), 1.0)
    return scores / np.where(lengths > 0, lengths, 1.0), deviations


def _whitening(scores: Floats, objects: Objects) -> Floats:
    """The matrix that makes z-scores uncorrelated, within the subspace that they span."""
    roots, axes = decomposed(scores)
    rank = rank_of(roots)
    if rank >= objects.total - 1 > 0:
        raise InputError(
            t"With {len(objects):,} {Phrase(objects.of)} in {rank:,} dimensions, all Mahalanobis "
            t'distances are equal. Use fewer variables, or `metric="seuclidean"`.'
        )
    return axes[:rank].T / roots[:rank] if rank else np.zeros((len(axes.T), 1))


def _ranked(values: Floats, weights: Floats) -> Floats:
    """The ranks within each row, less ½. Ties share their mean rank; weights count as copies."""
    order = np.argsort(values, axis=1)
    ordered, through = np.take_along_axis(values, order, 1), weights[order].cumsum(axis=1)
    steps = ordered[:, 1:] != ordered[:, :-1]
    # The weight of the smaller values, and of those that are not larger
    below, up_to = np.zeros(values.shape), through.copy()
    below[:, 1:] = np.maximum.accumulate(np.where(steps, through[:, :-1], 0.0), axis=1)
    up_to[:, :-1][~steps] = np.inf
    up_to = np.minimum.accumulate(up_to[:, ::-1], axis=1)[:, ::-1]
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, (below + up_to) / 2, 1)
    return ranks


def _directions(values: Floats, weights: Floats, centered: bool, has_gaps: bool) -> Floats:
    """Rows as vectors of length √½, or zeros if they have no direction.

    Rows with gaps are only shrunk to within ±1, since their lengths differ from pair to pair.
    """
    points, counts = np.empty(values.shape), weights > 0
    is_whole, total = not has_gaps and counts.all(), weights.sum()
    roots = np.sqrt(weights) if (weights != 1).any() else None

    @np.errstate(over="ignore", invalid="ignore")  # What overflows is refused later.
    def fill(first: int, last: int) -> None:
        rows = values[first:last]
        usable = np.ones((1, 1), bool) if is_whole else ~np.isnan(rows) & counts
        # Subtracting one of its own values first makes a constant row exactly 0.
        firsts = rows[np.arange(len(rows)), usable.argmax(axis=1)][:, None]
        rows = np.subtract(rows, firsts if centered else 0.0, out=points[first:last])
        counted = rows if is_whole else np.where(usable, rows, 0.0)
        extents = np.maximum(counted.max(axis=1), -counted.min(axis=1))[:, None]
        rows /= np.where(extents > 0, extents, np.inf)
        if has_gaps:
            return
        if centered:
            rows -= np.einsum("ij,j->i", rows, weights)[:, None] / total
        if roots is not None:
            rows *= roots
        lengths = np.sqrt(2 * np.einsum("ij,ij->i", rows, rows))[:, None]
        rows /= np.where(lengths > 0, lengths, 1.0)

    in_blocks(fill, len(values), _CACHED / values.shape[1], t"Measuring angles")
    return points


def spelt_out(types: Types, columns: pd.Index) -> dict[Hashable, str]:
    """The types, with an entry for each column of a range such as `q1-q9`."""
    pairs = (types or {}).items()
    return {name: kind for key, kind in pairs for name in with_ranges([key], columns)}
