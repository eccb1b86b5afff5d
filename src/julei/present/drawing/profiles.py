"""What a figure of profiles shows: which variables, which clusters, and their means."""

from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.partition.partition import Partition
from julei.present.drawing.colors import PALETTE
from julei.present.traits import Standard, cluster_means, most_separating, table_of_rows
from julei.text.errors import InputError
from julei.text.wording import Phrase

_MOST_VARIABLES = 40


class Profiles(NamedTuple):
    scores: Floats  # (k, variables shown): the means, as standard scores
    names: list[str]  # Of the variables shown
    variable_count: int  # Of all the numeric variables
    clusters: Ints  # Those that are drawn: the largest, up to one for each colour
    note: Phrase | None  # Says so, if some clusters are not drawn


def profiles_of(partition: Partition) -> Profiles:
    table = table_of_rows(partition)
    if table is None or not (standard := Standard.of(partition.space)).names:
        raise InputError("A profile needs clusters of rows, and variables that are numbers.")
    shown = most_separating(partition, table, standard.columns, _MOST_VARIABLES)
    drawn = np.sort(np.argsort(-partition.sizes, kind="stable")[: len(PALETTE)])
    largest = Phrase("The {count} largest of {k:,} clusters", count=len(drawn), k=partition.k)
    return Profiles(
        standard.scores(cluster_means(partition, table))[:, shown],
        [standard.names[place] for place in shown],
        len(standard.names),
        drawn,
        largest if len(drawn) < partition.k else None,
    )
