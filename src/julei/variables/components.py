"""The component that stands for a cluster of variables: the first principal, or the centroid."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from julei.compute.arrays import Floats, Ints, frozen
from julei.compute.threads import interruptibly
from julei.partition.readonly import ReadOnly
from julei.variables import secular

BATCH = 32  # `gains` is computed for so many variables at once.


@dataclass(frozen=True, eq=False)
class Component(ReadOnly):
    matrix: Floats  # The correlations, or covariances, of all the variables
    members: Ints
    centroid: bool
    _gains_by_batch: dict[int, Floats] = field(default_factory=dict)

    @property
    def eigen(self) -> tuple[Floats, Floats]:
        """The eigenvalues of the members' matrix, largest first, and vectors with positive sums."""
        return frozen(self._eigen[0]), frozen(self._eigen[1])

    @cached_property
    def _eigen(self) -> tuple[Floats, Floats]:
        own = self.matrix[np.ix_(self.members, self.members)]
        values, vectors = interruptibly(lambda: np.linalg.eigh(own), len(own) ** 3)
        sums = vectors.sum(axis=0) + 1e-9 * vectors[0]
        return values[::-1], (vectors * np.where(sums < 0, -1, 1))[:, ::-1]

    @cached_property
    def variation(self) -> float:
        return float(self.matrix.diagonal()[self.members].sum())

    @cached_property
    def explained(self) -> float:
        return float(self._sums[self.members].mean() if self.centroid else self.eigen[0][0])

    @property
    def share(self) -> float:
        return self.explained / self.variation

    @property
    def second_eigenvalue(self) -> float:
        return np.nan if self.centroid or len(self.members) == 1 else float(self.eigen[0][1])

    @cached_property
    def coefficients(self) -> Floats:
        """The members' weights in a component of variance 1; zeros if the members cancel out."""
        m = len(self.members)
        if self.explained <= 1e-12 * self.variation:
            return frozen(np.zeros(m))
        direction = np.full(m, m**-0.5) if self.centroid else self.eigen[1][:, 0]
        return frozen(direction / self.explained**0.5)

    @cached_property
    def structure(self) -> Floats:
        """Every variable's correlation with the component."""
        covariances = np.einsum("i,ij->j", self.coefficients, self.matrix[self.members])
        return frozen(covariances / np.sqrt(self.matrix.diagonal()))

    def gains(self, first: int) -> Floats:
        """For a batch of variables, how much more the cluster explains with each than without."""
        if first not in self._gains_by_batch:
            self._gains_by_batch[first] = self._gains(slice(first, first + BATCH))
        return self._gains_by_batch[first]

    def _gains(self, batch: slice) -> Floats:
        m, own = len(self.members), self.matrix.diagonal()[batch]
        places = slice(*self.members.searchsorted([batch.start, batch.stop]))
        inside = self.members[places] - batch.start
        if self.centroid:
            total, sums = m * self.explained, self._sums[batch]
            gain = (total + 2 * sums + own) / (m + 1) - self.explained
            lost = self.explained - (total - 2 * sums + own)[inside] / max(m - 1, 1)
        else:
            values, vectors = self.eigen
            gain = secular.rises(values, (self.matrix[batch, self.members] @ vectors) ** 2, own)
            lost = secular.falls(values, vectors[places] ** 2) if m > 1 else own[inside]
        gain[inside] = lost if m > 1 else np.inf  # A cluster's only member may not leave.
        return gain

    @cached_property
    def _sums(self) -> Floats:
        return self.matrix[self.members].sum(axis=0)
