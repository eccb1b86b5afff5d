"""`Model`: classifies new rows. It scales them as the old rows were, and finds their cluster."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.compute.on_dask import by_rows, is_dask, is_frame
from julei.data.checks.gaps import NoRowsError
from julei.data.new_rows import new_rows
from julei.data.table import Table, with_placeable_rows
from julei.measure.pairs.formulas import Formula
from julei.measure.pairs.targets import nearest_targets, to_centers, to_nearest
from julei.measure.space import Embedding, check_directions, check_magnitude
from julei.partition.discriminant import Normals
from julei.partition.readonly import ReadOnly
from julei.text.errors import InputError, check_choice
lazy from julei.data.on_dask import lazily

Rule = Literal["nearest", "linear", "quadratic"]


@dataclass(frozen=True, eq=False)
class Model(ReadOnly):
    embedding: Embedding
    centers: Floats  # (k, v), as `Embedding.located` gives them
    normals: Normals | None = None  # In the same units; for the discriminant rules

    def predict(self, new: Any, rule: Rule = "nearest") -> Ints:
        """For Dask data the labels are lazy."""
        check_choice("rule", rule, get_args(Rule))
        if is_dask(new):
            return self.lazily(new, partial(self.predict, rule=rule), "cluster", -1)
        table, values = self.located(new)
        if rule == "nearest":
            return table.rows.spread(self._nearest(values, table))
        if self.normals is None or table.has_gaps:
            raise InputError(
                t"The {rule} rule needs numeric rows without missing values, both old and new, and "
                t'covariance matrices small enough to keep. Use `rule="nearest"`.'
            )
        return table.rows.spread(self.normals.classify(values, quadratic=rule == "quadratic"))

    def reordered(self, order: Ints) -> Model:
        """As `Partition.reordered`."""
        normals = self.normals
        if normals is not None:
            normals = Normals(normals.sizes[order], normals.means[order], normals.products[order])
        return Model(self.embedding, self.centers[order], normals)

    def lazily(
        self, new: Any, task: Callable[[Any], Any], names: str | list[str], left_out: float
    ) -> Any:
        """Run a task lazily on each Dask block. Wrong columns are refused at once."""
        new = by_rows(new)
        header = new._meta if is_frame(new) else np.empty((0, new.shape[1]))
        with suppress(NoRowsError):
            new_rows(header, self.embedding.variables, self.embedding.missing)
        return lazily(new, task, names, left_out)

    @np.errstate(over="ignore", invalid="ignore")  # What overflows is refused at the end.
    def located(self, new: Any) -> tuple[Table, Floats]:
        """New rows, checked and scaled."""
        table = new_rows(new, self.embedding.variables, self.embedding.missing)
        return with_placeable_rows(self._located, table, self.embedding.missing)

    def _located(self, table: Table) -> tuple[Table, Floats]:
        values, metric = self.embedding.located(table), self.embedding.metric
        check_magnitude(values, may_be_tiny=True)
        if metric.traits.angle is not None and self.embedding.missing == "drop":
            check_directions(metric.embed(values, False), table.rows, metric.traits.centered)
        return table, values

    def distances(self, new: Any) -> Floats:
        """(rows, k): from each new row to each centre; NaN for a row that is left out."""
        table, values = self.located(new)
        return table.rows.spread_values(to_centers(*self._embedded(values, table)))

    def least_distances(self, new: Any) -> Floats:
        """From each new row to its nearest centre. Rows that cannot be measured are left out."""
        table, values = self.located(new)
        least = to_nearest(*self._embedded(values, table))
        return least[least < np.inf] if least.max() == np.inf else least

    def _nearest(self, values: Floats, table: Table) -> Ints:
        points, centers, formula = self._embedded(values, table)
        if function := self.embedding.metric.function:
            return np.argmin([[function(x, center) for center in centers] for x in points], axis=1)
        return nearest_targets(points, centers, formula)

    def _embedded(self, values: Floats, table: Table) -> tuple[Floats, Floats, Formula]:
        """The rows and the centres in the metric's units, and its formula."""
        metric = self.embedding.metric
        has_gaps = table.has_gaps or bool(np.isnan(self.centers).any())
        points, centers = metric.embed(values, has_gaps), metric.embed(self.centers, has_gaps)
        if metric.traits.angle is not None:
            check_directions(points, table.rows, metric.traits.centered)
        return points, centers, metric.formula(has_gaps)
