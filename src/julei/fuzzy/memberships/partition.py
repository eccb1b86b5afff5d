"""`FuzzyPartition`: the result of fuzzy c-means."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints, frozen
from julei.compute.on_dask import is_dask
from julei.compute.threads import serial_blas
from julei.dynamic.updates.run import ending
from julei.fuzzy.memberships.iteration import Fit, iterate
from julei.partition.centers import WithCenters
from julei.partition.model import Model
from julei.partition.squares import WithSquares
from julei.partition.statistics import ratio
from julei.partition.units import Units, coordinates_of
from julei.text.wording import Phrase

_ROWS_AT_ONCE = 4096  # Rows at a time, so that no second table of memberships is made


@dataclass(frozen=True, eq=False, repr=False)
class FuzzyPartition(WithCenters, WithSquares):
    """Each row belongs to every cluster in some degree. Its label is its strongest cluster."""

    fit: Fit
    m: float
    start: Phrase

    @cached_property
    def k(self) -> int:
        return len(self.fit.centers)

    @property
    def memberships(self) -> Floats:
        """(rows, k), each row adding up to 1; NaN for a row that was left out."""
        return frozen(self.space.objects.spread_values(self.fit.memberships))

    @property
    def loss(self) -> float:
        """Σ u^m ‖x - c‖²."""
        return self.fit.loss

    @property
    def n_iter(self) -> int:
        return self.fit.n_iter

    @property
    def converged(self) -> bool:
        return self.fit.converged

    @property
    def partition_coefficient(self) -> float:
        """The mean of Σ u²: 1 for crisp clusters, and 1/k for none."""
        return float(self._crispness[0] / self.sizes.sum())

    @property
    def partition_entropy(self) -> float:
        """The mean of -Σ u ln u: 0 for crisp clusters, and ln k for none."""
        return float(self._crispness[1] / self.sizes.sum())

    @property
    def xie_beni(self) -> float:
        """The loss per row over the least squared distance between centres. Small is good."""
        centers = self.fit.centers
        squares = [((centers[:j] - centers[j]) ** 2).sum(axis=1).min() for j in range(1, self.k)]
        return float(ratio(self.loss / self.sizes.sum(), min(squares, default=np.nan)))

    def predict_memberships(self, new: Any) -> Floats:
        """(new rows, k), for these centres; lazily for Dask data."""
        task = partial(_memberships, self.model, self.fit.centers, self.m)
        if is_dask(new):
            return self.model.lazily(new, task, membership_names(self.k), np.nan)
        return task(new)

    def findings(self) -> list[Phrase]:
        lines = [self.start, ending(self.converged, self.n_iter), *super().findings()]
        if self.k > 1:
            crisp, index = self.partition_coefficient, self.xie_beni
            lines.append(Phrase(t"Partition coefficient {crisp:.4f}, Xie-Beni index {index:.4g}."))
            if crisp * self.k < 1.01:
                lines.append(
                    Phrase("All memberships are near 1/k, so the clusters say nothing. Lower m.")
                )
        return lines

    def labels_table(self) -> pd.DataFrame:
        table = super().labels_table()
        shares = pd.DataFrame(self.memberships, table.index, membership_names(self.k))
        return pd.concat([table, shares], axis=1)

    def centers_in(self, units: Units) -> Floats:
        """The means of all rows, weighted by u^m."""
        values = units.values(self.space)
        masses = self.fit.memberships**self.m * self.space.objects.weights[:, None]
        with serial_blas:
            return values[0] + ratio(masses.T @ (values - values[0]), masses.sum(axis=0)[:, None])

    def _fields_in_order(self, order: Ints) -> dict[str, Any]:
        centers, memberships = self.fit.centers[order], self.fit.memberships[:, order]
        fit = self.fit._replace(centers=centers, memberships=memberships)
        return super()._fields_in_order(order) | {"fit": fit}

    @cached_property
    def located_centers(self) -> Floats:
        """The centres that the memberships were computed from."""
        embedding = coordinates_of(self.space).embedding
        if embedding.axes:
            return frozen(embedding.from_scores(self.fit.centers, self.centers_in(Units.SCALED)))
        stretch = embedding.metric.stretch
        return frozen(self.fit.centers if stretch is None else self.fit.centers / stretch)

    @cached_property
    def _crispness(self) -> Floats:
        return crispness(self.fit.memberships, self.space.objects.weights)


def method_of(m: float) -> Phrase:
    return Phrase("fuzzy c-means (m = {m:g})", m=m)


def membership_names(k: int) -> list[str]:
    return [f"membership_{cluster}" for cluster in range(1, k + 1)]


def crispness(memberships: Floats, weights: Floats) -> Floats:
    """Σ u² and -Σ u ln u, over these rows."""
    sums, scratch = np.zeros(2), np.empty((_ROWS_AT_ONCE, memberships.shape[1]))
    for first in range(0, len(weights), _ROWS_AT_ONCE):
        u, own = memberships[first : first + _ROWS_AT_ONCE], weights[first : first + _ROWS_AT_ONCE]
        logs = np.maximum(u, 1e-300, out=scratch[: len(u)])
        terms = np.einsum("ij,ij->i", u, u), np.einsum("ij,ij->i", u, np.log(logs, out=logs))
        sums += np.abs(np.einsum("ji,i->j", terms, own))
    return sums


def _memberships(model: Model, centers: Floats, m: float, new: Any) -> Floats:
    table, values = model.located(new)
    rows = model.embedding.metric.embed(values, has_gaps=False)
    fit = iterate(rows, table.rows.weights, centers, m, 0, 0.0)
    return table.rows.spread_values(fit.memberships)
