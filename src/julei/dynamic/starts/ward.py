"""The start that many papers use: the centres of the k clusters of Ward's tree."""

from importlib import import_module
from weakref import WeakKeyDictionary

import numpy as np

from julei.compute.arrays import Floats
from julei.dynamic.rows.problem import Problem
from julei.dynamic.rows.sample import Sample
from julei.dynamic.updates.batch import centers_of
from julei.partition.cuttable import Cuttable
from julei.text.wording import Phrase

_MOST_ROWS = 20_000  # The tree of a larger table is built on preclusters.
_PRECLUSTERS = 2000
# So that `kmeans_path` builds one tree for all k. An entry lasts as long as its problem.
_trees: WeakKeyDictionary[Problem, dict[int | None, Cuttable]] = WeakKeyDictionary()


def ward_centers(problem: Problem, complete: Sample, k: int) -> tuple[Phrase, Floats]:
    """How the start is described, and its centres. `complete` is the sample without gaps."""
    n, v = complete.rows.shape
    is_large = n > _MOST_ROWS and 4 * k < n
    count = max(_PRECLUSTERS, 4 * k) if is_large else None
    labels = np.zeros(n, np.int64)
    if k > 1:
        trees = _trees.setdefault(problem, {})
        if count not in trees:
            # `hierarchical` is built on this package, so it is looked up only when used.
            trees[count] = import_module("julei").hierarchical(
                complete.rows, "ward", precluster=count, columns=range(v), na="none",
                freq=problem.space.objects.freq,
            )  # fmt: skip
        labels = np.array(trees[count].cut(k).labels)
    description = Phrase("the clusters of Ward's method")
    if count:
        description = Phrase(t"the clusters of Ward's method, on up to {count:,} preclusters")
    return description, centers_of(problem.sample, labels, complete.rows[:k])
