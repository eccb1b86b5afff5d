"""The one pass that puts all rows of a Dask table in preclusters."""

from functools import partial

import numpy as np
import pandas as pd

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.data.on_dask import Part
from julei.dynamic.assign.assignment import Assignment
from julei.dynamic.on_dask.kmeans import nearest
from julei.dynamic.on_dask.problem import BlockProblem, Placing
from julei.partition.discriminant import Normals
from julei.partition.on_dask import SAMPLED, BlockPartition, Census, Classifier, normals_of_all
from julei.partition.statistics import variances_from
from julei.text.wording import Phrase


def about_centers(problem: BlockProblem, centers: Floats, method: Phrase) -> BlockPartition:
    """Clusters numbered by first appearance. A centre that gets no rows is dropped."""
    progress.report(t"Making preclusters")
    table = problem.table
    blocks = problem.gather(_census, centers, each=(table.shares(SAMPLED),))
    space, labels, _, tally = problem.gathered([census for census, _ in blocks])
    order, numbers = pd.unique(labels), np.full(len(centers), -1)
    numbers[order] = np.arange(len(order))
    whole = normals_of_all([normals for _, normals in blocks])
    variances = variances_from(whole.products[0], whole.sizes[0])
    classify = partial(nearest, problem.placing, centers, numbers)
    return BlockPartition(
        space, numbers[labels], method, data=table.data,
        classifier=Classifier(table.reading, classify, ["distance"]), tally=tally.merged(numbers),
        variances=variances,
    )  # fmt: skip


def _census(placing: Placing, centers: Floats, part: Part, share: int) -> tuple[Census, Normals]:
    """The Dask block's summary, and its sums of squares and products for the CCC."""
    problem = placing.of(part)
    sample, labels = problem.sample, Assignment(problem.sample, centers).labels
    census = Census.of(problem.space, labels, np.empty((len(labels), 0)), len(centers), share)
    return census, Normals.of(sample.rows, np.zeros_like(labels), sample.weights, 1)
