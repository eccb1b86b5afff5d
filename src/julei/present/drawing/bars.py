"""The bars of a silhouette figure: cluster by cluster, and longest first within each."""

from typing import NamedTuple

import numpy as np

from julei.assess.silhouette import silhouettes
from julei.compute.arrays import Floats, Ints
from julei.partition.partition import Partition
from julei.text.tables import shortened, texts

_MOST_BARS, _MOST_NAMED = 3000, 60


class Bars(NamedTuple):
    values: Floats
    clusters: Ints
    weights: Floats
    names: list[str]  # Empty if the bars are too many to name


def bars_of(partition: Partition) -> Bars:
    positions, values = silhouettes(partition, _MOST_BARS)
    order = np.lexsort((-values, partition.assigned[positions]))
    positions, objects = positions[order], partition.space.objects
    names = shortened(texts(objects.shown_names[positions])) if len(values) <= _MOST_NAMED else []
    return Bars(values[order], partition.assigned[positions], objects.weights[positions], names)
