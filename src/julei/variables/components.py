"""The component that stands for a cluster of variables: the first principal, or the centroid."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from julei.compute.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Component:
    matrix: Floats  # The correlations, or covariances, of all the variables
    members: Ints
    centroid: bool

    @cached_property
    def eigen(self) -> tuple[Floats, Floats]:
        """Of the cluster's block, largest first. Each vector leans the positive way."""
        values, vectors = np.linalg.eigh(self.matrix[np.ix_(self.members, self.members)])
        lean = vectors.sum(axis=0) + 1e-9 * vectors[0]
        return values[::-1], (vectors * np.where(lean < 0, -1, 1))[:, ::-1]

    @cached_property
    def variation(self) -> float:
        return float(self.matrix.diagonal()[self.members].sum())

    @cached_property
    def explained(self) -> float:
        return float(self._sums[self.members].mean() if self.centroid else self.eigen[0][0])

    @property
    def second_eigenvalue(self) -> float:
        return np.nan if self.centroid or len(self.members) == 1 else float(self.eigen[0][1])

    @cached_property
    def coefficients(self) -> Floats:
        """Those of the members that give a component of variance 1; zeros if they cancel out."""
        m = len(self.members)
        if self.explained <= 1e-12 * self.variation:
            return np.zeros(m)
        return (np.full(m, m**-0.5) if self.centroid else self.eigen[1][:, 0]) / self.explained**0.5

    @cached_property
    def structure(self) -> Floats:
        """Every variable's correlation with the component."""
        return self.coefficients @ self.matrix[self.members] / np.sqrt(self.matrix.diagonal())

    @cached_property
    def worth(self) -> Floats:
        """For every variable, how much more the cluster explains with it than without it."""
        m, own = len(self.members), self.matrix.diagonal()
        if self.centroid:
            total = m * self.explained
            joined = (total + 2 * self._sums + own) / (m + 1)
            left = (total - 2 * self._sums + own)[self.members] / max(m - 1, 1)
        else:
            # The new first eigenvalues are roots of secular equations, found for all at once.
            values, vectors = self.eigen
            pull = (self.matrix[self.members].T @ vectors) ** 2
            joined = _root(
                lambda x: x - own - (pull / (x[:, None] - values)).sum(axis=1),
                np.full(len(own), values[0]),
                np.maximum(values[0], own) + np.sqrt(pull.sum(axis=1)),
            )
            left = _root(
                lambda x: (vectors**2 / (values - x[:, None])).sum(axis=1),
                np.full(m, values[min(1, m - 1)]),
                np.full(m, values[0]),
            )
        worth = joined - self.explained
        worth[self.members] = self.explained - left if m > 1 else np.inf  # The last one stays.
        return worth

    @cached_property
    def _sums(self) -> Floats:
        return self.matrix[self.members].sum(axis=0)


def _root(rising: Callable[[Floats], Floats], low: Floats, high: Floats) -> Floats:
    """Where each of some rising functions crosses 0, by bisection."""
    with np.errstate(all="ignore"):
        for _ in range(45):
            middle = (low + high) / 2
            is_below = rising(middle) < 0
            low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
    return (low + high) / 2
