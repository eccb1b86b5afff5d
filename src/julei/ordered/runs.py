"""The partitions that `segment` and `breaks` cut: runs of rows, and classes of values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.ordered.costs.diameters import center_of
from julei.ordered.solvers.problem import Cost
from julei.partition.centers import WithCenters
from julei.partition.squares import WithSquares
from julei.partition.tables import by_cluster, by_variable
from julei.partition.units import Units, coordinates_of
from julei.text.tables import texts


@dataclass(frozen=True, eq=False, repr=False)
class Optimum(WithCenters, WithSquares):
    """Clusters that follow one another, with the least possible sum of diameters."""

    cost: Cost
    diameters: Floats  # Of each cluster

    is_ordered = True

    @property
    def loss(self) -> float:
        """The sum of the diameters."""
        return float(self.diameters.sum())

    def centers_in(self, units: Units) -> Floats:
        if self.cost != "median":
            return super().centers_in(units)
        values, weights = units.values(self.space), self.space.objects.weights
        return np.array(
            [center_of(values[rows], weights[rows], "median") for rows in self.positions]
        )

    @property
    def means(self) -> Floats:
        """(k, v), in original units."""
        return self.moments_in(Units.ORIGINAL).means


@dataclass(frozen=True, eq=False, repr=False)
class Runs(Optimum):
    """Runs of consecutive rows. On a circle, the first may wrap round."""

    starts: Ints  # Of each run, among the rows that took part

    def highlights(self) -> dict[str, pd.DataFrame]:
        names = self.space.objects.shown_names
        ends = names[np.roll(self.starts, -1) - 1]
        runs = {
            "from": texts(names[self.starts]),
            "to": texts(ends),
            "size": self.sizes,
            "diameter": self.diameters,
        }
        variables = coordinates_of(self.space).table.variables
        means = by_variable(self.means, variables)
        return {"runs": self.named(by_cluster(runs)), "means": self.named(means)}


@dataclass(frozen=True, eq=False, repr=False)
class Classes(Optimum):
    """Classes of one variable, in ascending order."""

    bounds: Floats  # (k, 2): each class's least and greatest value

    def highlights(self) -> dict[str, pd.DataFrame]:
        lower, upper = self.bounds.T
        classes = {
            "lower": lower,
            "upper": upper,
            "size": self.sizes,
            "mean": self.means[:, 0],
            "diameter": self.diameters,
        }
        return {"classes": self.named(by_cluster(classes))}
