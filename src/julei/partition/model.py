"""What classifies new rows: the way into the clustered space, and the centres there."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.data.table import new_rows
from julei.measure.pairs import nearest_targets
from julei.measure.space import Embedding, check_directions, check_magnitude


@dataclass(frozen=True, eq=False)
class Model:
    embedding: Embedding
    centers: Floats  # (k, v), as `Embedding.located` gives them

    def predict(self, new: Any) -> Ints:
        metric = self.embedding.metric
        table = new_rows(new, self.embedding.variables, self.embedding.missing)
        has_gaps = table.has_gaps or bool(np.isnan(self.centers).any())
        points = metric.embed(self.embedding.located(table), has_gaps)
        if metric.traits.angle is not None:
            check_directions(points, table.rows, metric.traits.centered)
        check_magnitude(np.append(np.fmax.reduce(np.abs(points), axis=None), 1.0))
        if metric.function:
            table_of = [
                [metric.function(point, center) for center in self.centers] for point in points
            ]
            return table.rows.spread(np.argmin(table_of, axis=1))
        centers = metric.embed(self.centers, has_gaps)
        return table.rows.spread(nearest_targets(points, centers, metric.formula(has_gaps)))
