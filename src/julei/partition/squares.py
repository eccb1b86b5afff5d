"""`WithSquares`: a partition that is judged by its sums of squares."""

from functools import cached_property

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, frozen
from julei.partition import statistics
from julei.partition.partition import Partition
from julei.partition.sums import squares_from_distances
from julei.partition.units import Units
from julei.text.wording import Phrase


class WithSquares(Partition):
    """The sums come from the coordinates, or from the distances where there are none."""

    @property
    def within_ss(self) -> Floats:
        """Each cluster's sum of squares about its mean."""
        return frozen(self._squares[0])

    @property
    def between_ss(self) -> float:
        return self._squares[1]

    @property
    def total_ss(self) -> float:
        return self.between_ss + float(self.within_ss.sum())

    @property
    def loss(self) -> float:
        """What the method minimises; for most, the sum of squares within the clusters."""
        return float(self.within_ss.sum())

    @property
    def r2(self) -> float:
        return float(statistics.ratio(self.between_ss, self.total_ss))

    @property
    def pseudo_f(self) -> float:
        within, n = self.within_ss.sum(), self.sizes.sum()
        return float(statistics.pseudo_f(self.between_ss, within, n, self.k))

    @cached_property
    def principal_variances(self) -> Floats | None:
        """The eigenvalues of the covariance matrix of all objects, which the CCC needs."""
        self.check_unchanged()
        points, weights = self.space.statistics_points, self.space.objects.weights
        return None if points is None else frozen(statistics.principal_variances(points, weights))

    @cached_property
    def _squares(self) -> tuple[Floats, float]:
        """Within each cluster, and between them."""
        if self.space.statistics_points is not None:
            sums = self.moments_in(Units.METRIC)
            return sums.squares.sum(axis=1), float(sums.between.sum())
        if not self.space.is_measurable:
            return np.full(self.k, np.nan), np.nan
        squares = self.space.pairs(squared=self.space.euclidean != 2)
        weights = self.space.objects.weights
        within, total = squares_from_distances(squares, self.assigned, weights, self.k)
        return within, float(total - within.sum()) if self.k > 1 else 0.0

    def conventions(self) -> list[Phrase]:
        return [*super().conventions(), self.space.statistics_note()]

    def findings(self) -> list[Phrase]:
        if not np.isfinite(self.pseudo_f):
            return super().findings()
        return [Phrase(t"R² = {self.r2:.4f}, pseudo F = {self.pseudo_f:.2f}."), *super().findings()]

    def _details(self) -> dict[str, pd.DataFrame]:
        tables, points = super()._details(), self.space.statistics_points
        freedom = (self.sizes - 1) * (1 if points is None else points.shape[1])
        rmsstd = np.sqrt(statistics.ratio(self.within_ss, freedom))
        tables["clusters"] = tables["clusters"].assign(within_ss=self.within_ss, rmsstd=rmsstd)
        return tables
