"""`WithCenters`: a partition whose clusters have centres, and that predicts by the nearest."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, frozen
from julei.compute.threads import serial_blas
from julei.measure.metrics import FOR_CATEGORIES
from julei.measure.pairs import formulas
from julei.partition.discriminant import Normals
from julei.partition.model import Model
from julei.partition.partition import Partition
from julei.partition.sums import moments
from julei.partition.tables import by_variable, centers_table
from julei.partition.units import Units, coordinates_of
from julei.text.errors import InputError


class WithCenters(Partition):
    """A kind whose centres are not means, such as medians or medoids, overrides `centers_in`."""

    @property
    def centers(self) -> Floats:
        """(k, v), in scaled units."""
        offset = coordinates_of(self.space).embedding.offset
        return frozen(self.located_centers + (offset if self.space.objects.of == "rows" else 0))

    @cached_property
    def located_centers(self) -> Floats:
        """(k, v), as `Embedding.located` gives them."""
        return frozen(self.centers_in(Units.SCALED))

    def centers_in(self, units: Units) -> Floats:
        """Each variable's mean in each cluster, or its commonest value if it is a category."""
        values, weights = units.values(self.space), self.space.objects.weights
        metric = coordinates_of(self.space).embedding.metric
        if units is Units.SCALED and metric.traits.angle in (formulas.UNSIGNED, formulas.SINE):
            return moments(values * self._signs()[:, None], self.assigned, weights, self.k).means
        centers = self.moments_in(units).means.copy()
        is_category = np.isin(metric.terms, [formulas.MISMATCH, formulas.ASYMMETRIC])
        for variable in np.flatnonzero(is_category):
            counts = pd.Series(weights).groupby([self.assigned, values[:, variable]]).sum()
            for cluster, value in counts.groupby(level=0).idxmax():
                if cluster >= 0:
                    centers[cluster, variable] = value
        return centers

    def _signs(self) -> Floats:
        """-1 for each member that points away from the first of its cluster, and otherwise 1.

        A metric such as 1 - |r| puts opposite members together, and their mean would cancel.
        """
        coordinates = coordinates_of(self.space)
        points, signs = coordinates.points, np.ones(len(self.assigned))
        if coordinates.table.has_gaps and coordinates.embedding.metric.traits.centered:
            points = points - np.nanmean(points, axis=1, keepdims=True)
        with serial_blas:
            for rows in self.positions:
                scores = np.linalg.svd(np.nan_to_num(points[rows]), full_matrices=False)[0][:, 0]
                signs[rows] = np.where(scores * scores[0] < 0, -1.0, 1.0)
        return signs

    @cached_property
    def model(self) -> Model:
        if self.space.objects.of != "rows":
            raise InputError("These are clusters of variables, so they cannot classify rows.")
        return Model(coordinates_of(self.space).embedding, self.located_centers)

    @cached_property
    def model_with_normals(self) -> Model:
        model = self.model
        if self.space.has_gaps or model.embedding.metric.name in FOR_CATEGORIES:
            return model
        return replace(model, normals=self._normals())

    def _normals(self) -> Normals:
        self.check_unchanged()
        values, weights = Units.SCALED.values(self.space), self.space.objects.weights
        return Normals.of(values, self.assigned, weights, self.k)

    def _details(self) -> dict[str, pd.DataFrame]:
        return super()._details() | self._center_tables()

    def _center_tables(self) -> dict[str, pd.DataFrame]:
        if self.space.coordinates is None or self.space.objects.of != "rows":
            return {}
        embedding = self.space.coordinates.embedding
        original = self.named(centers_table(self.centers_in(Units.ORIGINAL), embedding.variables))
        if embedding.scaling.name is None:
            return {"centers": original}
        scaled = self.named(by_variable(self.centers, embedding.variables))
        return {"centers": scaled, "centers_in_original_units": original}
