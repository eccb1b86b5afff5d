"""Partitions that are given by their labels alone: the cut of a tree, or the user's classes."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from julei.compute.arrays import Ints
from julei.partition.centers import WithCenters
from julei.partition.representatives import representative
from julei.partition.squares import WithSquares
from julei.text.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class PlainPartition(WithCenters, WithSquares):
    """Clusters of rows or of variables. Their means and sums of squares are found on request."""

    @property
    def representatives(self) -> list[Hashable]:
        """For each cluster of variables, the one with the highest mean r² with the others in it."""
        if self.space.objects.of != "variables":
            raise InputError(
                'Only clusters of variables have representatives: use `of="variables"`.'
            )
        chosen = [representative(self.space, members)[0] for members in self.positions]
        return self.space.objects.kept_names[chosen].tolist()

    def highlights(self) -> dict[str, pd.DataFrame]:
        tables, space = super().highlights(), self.space
        has_correlations = space.coordinates is not None or space.correlations is not None
        if space.objects.of == "variables" and has_correlations:
            found = [representative(space, members) for members in self.positions]
            chosen, means = zip(*found, strict=True)
            tables["members"].insert(1, "representative", space.objects.shown_names[list(chosen)])
            tables["members"].insert(2, "mean_r2", means)
        return tables


@dataclass(frozen=True, eq=False, repr=False)
class GivenClasses(PlainPartition):
    """The user's own classes."""

    classes: pd.Index  # The label that each cluster was given

    @property
    def called(self) -> pd.Index:
        """The user's own labels, unless the classes have been given names."""
        return super().called if self.names else pd.Index(self.classes.tolist())

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        return super()._fields_in_order(order) | {"classes": self.classes[order]}

    def highlights(self) -> dict[str, pd.DataFrame]:
        tables = super().highlights()
        tables["members"].insert(0, "class", self.classes)
        return tables
