"""Clusters as normal distributions, for linear and quadratic discriminant analysis."""

from dataclasses import dataclass

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.partition.sums import moments
from julei.text.errors import InputError


@dataclass(frozen=True, eq=False)
class Normals:
    sizes: Floats  # (k,), which also give the prior probabilities
    means: Floats  # (k, v)
    products: Floats  # (k, v, v): the sums of squares and products about each mean

    @classmethod
    def of(cls, values: Floats, labels: Ints, weights: Floats, k: int) -> "Normals":
        counts, means, _ = moments(values, labels, weights, k)
        products = np.zeros((k, values.shape[1], values.shape[1]))
        for cluster in range(k):
            rows = labels == cluster
            gaps = (values[rows] - means[cluster]) * np.sqrt(weights[rows])[:, None]
            products[cluster] = gaps.T @ gaps
        return cls(counts[:, 0], np.nan_to_num(means), products)

    def classify(self, values: Floats, quadratic: bool) -> Ints:
        """The most probable cluster, with the pooled covariance or with each cluster's own."""
        present = np.flatnonzero(self.sizes)
        pooled = self.products.sum(axis=0) / max(self.sizes.sum() - len(present), 1)
        whitening = self._whitening(pooled, present)
        scores = np.full((len(values), len(self.sizes)), -np.inf)
        for cluster in present:
            covariance = np.eye(whitening.shape[1])
            if quadratic:
                covariance = (
                    whitening.T
                    @ self.products[cluster]
                    @ whitening
                    / max(self.sizes[cluster] - 1, 1)
                )
                if np.linalg.eigvalsh(covariance)[0] < 1e-10:
                    raise InputError(
                        f"Cluster {cluster + 1} of {len(self.sizes)} has too few distinct rows "
                        'for a covariance matrix of its own. Use `rule="linear"`.'
                    )
            gaps = (values - self.means[cluster]) @ whitening
            scores[:, cluster] = np.log(self.sizes[cluster]) + log_density(gaps, covariance)
        return scores.argmax(axis=1)

    def _whitening(self, pooled: Floats, present: Ints) -> Floats:
        """Into the directions in which the clusters spread, with unit pooled variance in each."""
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
                "The clusters differ in a direction in which none of them spreads, as when there "
                'are too few rows for the variables. Use `rule="nearest"`.'
            )
        return axes[:, spreads] / np.sqrt(variances[spreads]) / deviations[:, None]


def log_density(gaps: Floats, covariance: Floats) -> Floats:
    """Of a normal distribution at these differences from its mean, less the constant."""
    root = np.linalg.cholesky(covariance)
    scores = gaps @ np.linalg.inv(root).T
    return -0.5 * np.einsum("ij,ij->i", scores, scores) - np.log(root.diagonal()).sum()
