"""Clusters as normal distributions, for linear and quadratic discriminant analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import cast

import numpy as np

from julei.compute import memory
from julei.compute.arrays import Floats, Ints, transposed
from julei.compute.threads import in_blocks, serial_blas
from julei.measure.pairs.formulas import PLAIN_SQUARES
from julei.measure.pairs.targets import nearest_targets
from julei.partition.readonly import ReadOnly
from julei.partition.sums import moments
from julei.text.errors import InputError


@dataclass(frozen=True, eq=False)
class Normals(ReadOnly):
    sizes: Floats  # (k,), which also give the prior probabilities
    means: Floats  # (k, v)
    products: Floats  # (k, v, v): the sums of squares and products about each mean

    @classmethod
    def of(cls, values: Floats, labels: Ints, weights: Floats, k: int) -> Normals:
        size = 8 * (k + 4) * values.shape[1] ** 2
        memory.require(size, t"The covariance matrices", t'Use `rule="nearest"`.')
        counts, means, _ = moments(values, labels, weights, k)
        products = np.zeros((k, values.shape[1], values.shape[1]))
        step = max(1000 * k, 100_000 // values.shape[1])
        with serial_blas:
            for first, cluster in product(range(0, len(values), step), range(k)):
                rows = first + np.flatnonzero(labels[first : first + step] == cluster)
                gaps = (values.take(rows, axis=0) - means[cluster]) * np.sqrt(weights[rows, None])
                products[cluster] += gaps.T @ gaps
        return cls(counts[:, 0], np.nan_to_num(means), products)

    def classify(self, values: Floats, quadratic: bool) -> Ints:
        """The most probable cluster, with the pooled covariance or with each cluster's own."""
        present = np.flatnonzero(self.sizes)
        pooled = self.products.sum(axis=0) / max(self.sizes.sum() - len(present), 1)
        rule = self._by_own_covariances if quadratic else self._by_pooled_covariance
        with serial_blas:
            return present[rule(values, present, self._whitening(pooled, present))]

    def _by_pooled_covariance(self, values: Floats, present: Ints, whitening: Floats) -> Ints:
        """After whitening this is the nearest mean, along the directions between the means.

        One more direction carries the priors, as a squared distance of -2 ln(size).
        """
        origin, sizes = np.median(self.means[present], axis=0), self.sizes[present]
        apart = self.means[present] - origin
        axes = np.pad(whitening @ np.linalg.qr((apart @ whitening).T)[0], [(0, 0), (0, 1)])
        means = apart @ axes
        means[:, -1] = np.sqrt(2 * np.log(sizes.max() / sizes))
        points = _by_blocks(lambda rows: (rows - origin) @ axes, values)
        return nearest_targets(points, means, PLAIN_SQUARES)

    def _by_own_covariances(self, values: Floats, present: Ints, whitening: Floats) -> Ints:
        freedom = np.maximum(self.sizes[present] - 1, 1)[:, None, None]
        variances, axes = np.linalg.eigh(whitening.T @ self.products[present] @ whitening / freedom)
        if len(singular := present[variances[:, 0] < 1e-10]):
            raise InputError(
                t"Cluster {singular[0] + 1} of {len(self.sizes)} has too few distinct rows "
                t'for a covariance matrix of its own. Use `rule="linear"`.'
            )
        stretches = (whitening @ axes / np.sqrt(variances)[:, None]).transpose(0, 2, 1)
        offsets = np.log(variances).sum(axis=1) - 2 * np.log(self.sizes[present])

        def likeliest(rows: Floats) -> Ints:
            columns, costs = transposed(rows), np.empty((len(present), len(rows)))
            for cost, mean, stretch in zip(costs, self.means[present], stretches, strict=True):
                scores = stretch @ (columns - mean[:, None])
                np.einsum("ij,ij->j", scores, scores, out=cost)
            return (costs + offsets[:, None]).argmin(axis=0)

        return _by_blocks(likeliest, values)

    def _whitening(self, pooled: Floats, present: Ints) -> Floats:
        """The matrix that makes the pooled covariance the identity, dropping flat directions."""
        deviations = np.sqrt(pooled.diagonal())
        deviations[deviations == 0] = 1.0
        variances, axes = np.linalg.eigh(pooled / np.outer(deviations, deviations))
        spreads = variances > 1e-10
        apart = (self.means[present] - self.means[present[0]]) / deviations
        if (
            not spreads.any()
            or np.abs(apart @ axes[:, ~spreads]).max(initial=0) > 1e-6 * np.abs(apart).max()
        ):
            raise InputError(
                "The pooled covariance matrix is singular in a direction in which the clusters "
                'differ. There may be too few rows for so many variables. Use `rule="nearest"`.'
            )
        return axes[:, spreads] / np.sqrt(variances[spreads]) / deviations[:, None]


def _by_blocks[Array: np.ndarray](task: Callable[[Floats], Array], values: Floats) -> Array:
    """Run a task on a few rows at a time, so that they stay in the processor's cache."""
    size = max(256, 30_000 // values.shape[1])
    parts = in_blocks(lambda first, last: task(values[first:last]), len(values), size, None)
    return cast(Array, np.concatenate(parts))
