"""The user's names for clusters. They are text, and are shown exactly as given."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from julei.compute.arrays import Ints
from julei.text.errors import InputError, shown

type Names = tuple[str, ...] | None


def checked_names(given: Iterable[Any] | Mapping[Any, Any], old: Sequence[str]) -> tuple[str, ...]:
    """A name for each cluster, from a list of all or a mapping from some of the `old` ones."""
    if isinstance(given, Mapping):
        changes = {str(key): name for key, name in given.items()}
        if unknown := [key for key in changes if key not in old]:
            raise InputError(
                t"There is no cluster {shown(unknown[0])}. The clusters are: {', '.join(old)}."
            )
        given = [changes.get(name, name) for name in old]
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError("`names=` must be a list, with one name for each cluster.")
    names = tuple("" if pd.isna(name) is True else str(name) for name in given)
    if len(names) != len(old):
        raise InputError(
            t"`names=` needs one name for each cluster. Names: {len(names):,}; "
            t"clusters: {len(old):,}."
        )
    if not all(name.strip() for name in names):
        raise InputError("A name in `names=` is empty. Give every cluster a name.")
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(t"Two clusters are named {shown(repeated[0])}. Give each its own name.")
    return names


def cluster_column(labels: Ints, names: Names) -> Any:
    """Labels as a table holds them: by name or counted from 1, and empty for -1."""
    if names is None:
        return pd.arrays.IntegerArray(labels + 1, labels < 0)
    return pd.Categorical.from_codes(labels, pd.Index(names), ordered=True)
