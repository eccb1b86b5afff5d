"""The partitions that `segment` and `breaks` cut: runs of rows, and classes of values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.ordered.diameters import center_of
from julei.ordered.solvers.problem import Cost
from julei.partition.partition import Partition
from julei.text.errors import InputError
from julei.text.tables import texts


@dataclass(frozen=True, eq=False, repr=False)
class Optimum(Partition):
    cost: Cost
    diameters: Floats  # Of each cluster

    @property
    def loss(self) -> float:
        """The sum of the diameters."""
        return float(self.diameters.sum())

    def typical(self, values: Floats) -> Floats:
        if self.cost != "median":
            return super().typical(values)
        weights = self.space.objects.weights
        return np.array(
            [center_of(values[rows], weights[rows], "median") for rows in self.positions]
        )

    @cached_property
    def means(self) -> Floats:
        """(k, v), in original units."""
        return frozen(self.moments_of(self.coordinates("means").table.values).means)

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        raise InputError("Runs and classes are numbered in their order, and cannot be renumbered.")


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
        return {"runs": self.by_cluster(runs), "means": self.by_variable(self.means)}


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
        return {"classes": self.by_cluster(classes)}
