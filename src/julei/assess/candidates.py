"""The partitions that `choose_k` weighs, and the ways in which a criterion picks among them."""

from typing import Any

import numpy as np

from julei.assess.silhouette import sample_of
from julei.compute.arrays import Floats, Ints
from julei.hierarchy.tree import Tree
from julei.measure.space import Space
from julei.text.wording import Phrase

SAMPLE = 1500  # Objects, for the criteria that take more than linear time


def sample_in(space: Space, most: int) -> Ints:
    return sample_of(np.arange(len(space)), most)


def sampling_notes(rows: Ints, space: Space) -> list[Phrase]:
    note = Phrase(
        "Criteria that are slow on many objects use a sample of {count:,} of the {whole:,}.",
        count=len(rows),
        whole=len(space),
    )
    return [note] if len(rows) < len(space) else []


def cuts_of(result: Any, max_k: int, rows: Ints) -> tuple[list[Ints], Floats]:
    """For each k, the labels of some rows, and the sum of squares within over all."""
    labels, within = [], []
    for k in range(1, max_k + 1):
        partition = result.cut(k)
        labels.append(partition.assigned[rows])
        if not isinstance(result, Tree):
            within.append(partition.within_ss.sum())
    if isinstance(result, Tree):
        return labels, np.append(result.statistics["within_ss"][::-1], 0.0)[:max_k]
    return labels, np.array(within)


def peak(values: Floats) -> int:
    """The first k with the highest value; 1 if there is none."""
    return int(np.where(np.isnan(values), -np.inf, values).argmax()) + 1


def knee(losses: Floats) -> int:
    """The k whose loss lies farthest below the line from the first loss to the last."""
    return peak(np.linspace(losses[0], losses[-1], len(losses)) - losses)
