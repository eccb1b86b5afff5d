"""The pieces that the tables of every method's working share."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats
from julei.data.objects import Objects
from julei.partition.partition import Partition
from julei.text.tables import headed_by_user, texts

type Tables = dict[str, pd.DataFrame]


def names_of(objects: Objects) -> list[str]:
    return texts(objects.shown_names)


def cluster_names(partition: Partition) -> list[str]:
    """The names that the user gave, or else G1, G2, ..."""
    return list(partition.names or (f"G{cluster + 1}" for cluster in range(partition.k)))


def braced(names: Sequence[str], members: Iterable[int]) -> str:
    """A set as textbooks write it: {a, b}."""
    return f"{{{', '.join(names[member] for member in sorted(members))}}}"


def lower_triangle(square: Floats, names: pd.Index) -> pd.DataFrame:
    """The entries on and below the diagonal. The others are missing, and so are shown blank."""
    values = np.where(np.tri(len(square), dtype=bool), square, np.nan)
    return headed_by_user(pd.DataFrame(values, names, names.rename(None)))
