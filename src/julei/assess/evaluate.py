"""`evaluate`: how good any labelling is."""

from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from julei.assess.silhouette import silhouettes
from julei.compute.arrays import Floats
from julei.compute.threads import serial_blas
from julei.measure.keywords import MetricKeywords, Shared, documented
from julei.partition.partition import Partition
from julei.partition.readonly import ReadOnly
from julei.partition.squares import WithSquares
from julei.partition.statistics import ratio
from julei.partition.units import Units
from julei.text.result import Result
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(ReadOnly, Result):
    """The indices of a partition. Those that compare clusters are NaN if there is only one."""

    partition: Partition
    r2: float
    pseudo_f: float  # Calinski and Harabasz's index
    silhouette: float
    davies_bouldin: float  # NaN without coordinates
    silhouettes: Floats  # One per row that took part; NaN for one in no cluster

    def summary(self) -> list[Phrase]:
        return self.partition.summary()

    def tables(self) -> dict[str, pd.DataFrame]:
        indices = [[self.r2, self.pseudo_f, self.silhouette, self.davies_bouldin]]
        weights = self.partition.space.objects.weights
        clusters = self.partition.highlights()["members"]
        means = [
            np.average(self.silhouettes[rows], weights=weights[rows])
            for rows in self.partition.positions
        ]
        return {
            "indices": pd.DataFrame(
                indices, columns=["r2", "pseudo_f", "silhouette", "davies_bouldin"]
            ),
            "clusters": clusters.drop(columns="members").assign(silhouette=means),
        }


def evaluation_of(partition: WithSquares) -> Evaluation:
    positions, values = silhouettes(partition)
    every = np.full(len(partition.assigned), np.nan)
    every[positions] = values
    mean = float(np.average(values, weights=partition.space.objects.weights[positions]))
    return Evaluation(
        partition, partition.r2, partition.pseudo_f, mean, _davies_bouldin(partition), every
    )


def _davies_bouldin(partition: Partition) -> float:
    """The mean over clusters of the worst (s_i + s_j) / ‖c_i - c_j‖, with s a mean radius."""
    points, weights = partition.space.statistics_points, partition.space.objects.weights
    if points is None or partition.k < 2:
        return np.nan
    centers = partition.moments_in(Units.METRIC).means

    def distances(rows: Floats, center: Floats) -> Floats:
        gaps = rows - center
        return np.sqrt(np.einsum("ij,ij->i", gaps, gaps))

    clusters = zip(partition.positions, centers, strict=True)
    with serial_blas:
        totals = [weights[rows] @ distances(points[rows], center) for rows, center in clusters]
    radii = totals / partition.sizes
    worst = [
        np.delete(ratio(radii + radius, distances(centers, center)), i).max()
        for i, (radius, center) in enumerate(zip(radii, centers, strict=True))
    ]
    return float(np.mean(worst))


@documented
def evaluate(data: Any, labels: Any, **keywords: Unpack[MetricKeywords]) -> Evaluation:
    """Judge any labelling of the rows by R², pseudo F, the silhouette and Davies-Bouldin.

    Parameters
    ----------
    data
        Rows by variables, or `Distances`.
    labels
        The name of a column; or, from Python, a label per row. Rows with none, or -1, are left out.
    metric
        For the silhouette. By default euclidean.

    Returns
    -------
    Evaluation

    Examples
    --------
    >>> round(evaluate([0, 1, 9, 10], [0, 0, 1, 1]).silhouette, 3)
    0.889
    """
    labels = labels.labels if isinstance(labels, Partition) else labels
    with Shared(**keywords).job.running():
        return evaluation_of(Partition.from_labels(data, labels, **keywords))
