"""What sets each cluster apart: the variables in which it differs from the other rows."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.objects import for_people, joined
from julei.data.table import Table
from julei.hierarchy.tree import Tree
from julei.measure.space import Space
from julei.ordered.runs import Runs
from julei.partition.blockwise import SampledSpace
from julei.partition.partition import Partition
from julei.partition.sums import moments
from julei.present.analysis import Analysis
from julei.present.projection import distances_among, sample_of
from julei.text.tables import clipped, texts

NOTABLE = 0.5  # Standard deviations from the other rows, or for a category half as much in share
_MOST_TRAITS, _MOST_COMPARED = 4, 500


class Standard(NamedTuple):
    """The variables that are numbers, with their means and standard deviations over all rows."""

    columns: Ints
    names: list[str]
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, space: Space) -> Standard:
        if space not in _STANDARDS:
            _STANDARDS[space] = cls._measured(space)
        return _STANDARDS[space]

    @classmethod
    def _measured(cls, space: Space) -> Standard:
        assert space.coordinates is not None
        table = space.coordinates.table
        columns = np.setdiff1d(np.arange(len(table.variables)), list(table.variables.levels))
        if isinstance(space, SampledSpace):
            overall = space.overall
        else:
            overall = moments(table.values, np.zeros(len(space), np.int64), table.rows.weights, 1)
        counts, means, squares = (each[0, columns] for each in overall)
        deviations = np.sqrt(squares / np.maximum(counts - 1, 1))
        names = [clipped(name) for name in texts(for_people(table.variables.names)[columns])]
        return cls(columns, names, means, np.where(deviations > 0, deviations, 1))

    def scores(self, values: Floats) -> Floats:
        return (values[:, self.columns] - self.means) / self.deviations


_STANDARDS: WeakKeyDictionary[Space, Standard] = WeakKeyDictionary()  # A report asks at every k.


def is_sequence(analysis: Analysis) -> bool:
    """Whether the clusters are runs of consecutive rows."""
    return isinstance(analysis.grouping, Runs) or getattr(analysis.result, "ordered", False)


def table_of_rows(result: Partition | Tree) -> Table | None:
    """The table whose rows were clustered, unless they were variables or only distances."""
    space = result.space
    return space.coordinates.table if space.coordinates and space.objects.of == "rows" else None


def cluster_means(partition: Partition, table: Table) -> Floats:
    with np.errstate(invalid="ignore"):  # A cluster may lack a variable altogether.
        return partition.moments_of(table.values).means


def most_telling(partition: Partition, table: Table, columns: Ints, most: int) -> Ints:
    """The places, ascending, of those columns whose variance lies most between the clusters."""
    if len(columns) <= most:
        return np.arange(len(columns))
    with np.errstate(invalid="ignore"):  # A constant has no variance to share.
        sums = partition.moments_of(table.values)
        shares = sums.between / (sums.between + sums.squares.sum(axis=0))
    return np.sort(np.argsort(-shares[columns], kind="stable")[:most])


def traits(partition: Partition) -> pd.DataFrame:
    """Per cluster, its most unusual means and categories; without variables, its central member."""
    columns: dict[str, Any] = {"size": partition.sizes}
    table = table_of_rows(partition)
    if table is None:
        columns["most_central"] = _most_central(partition)
    else:
        columns |= _unusual_means(partition, table)
        if table.variables.levels:
            columns["typically"] = _unusual_categories(partition, table)
    return partition.by_cluster(columns)


def _leverage(partition: Partition) -> Floats:
    """Per cluster, its gap from the other rows over its gap from all rows, itself included."""
    total = partition.space.objects.total
    return total / np.maximum(total - partition.sizes, 1)


def _unusual_means(partition: Partition, table: Table) -> dict[str, list[str]]:
    standard, means = Standard.of(partition.space), cluster_means(partition, table)
    scores, means = standard.scores(means), means[:, standard.columns]
    gaps = scores * _leverage(partition)[:, None]

    def listed(cluster: int, sign: int) -> str:
        signed = sign * gaps[cluster]
        notable = np.argsort(-signed, kind="stable")[: np.count_nonzero(signed >= NOTABLE)]
        first = [
            f"{standard.names[v]} = {_rounded(means[cluster, v])} ({scores[cluster, v]:+.2f}σ)"
            for v in notable[:_MOST_TRAITS]
        ]
        only_counted = notable[_MOST_TRAITS:]
        return joined(pd.Index([*first, *only_counted], object), _MOST_TRAITS)

    sides = {"high_in": 1, "low_in": -1} if standard.names else {}
    return {key: [listed(c, sign) for c in range(partition.k)] for key, sign in sides.items()}


def _rounded(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def _unusual_categories(partition: Partition, table: Table) -> list[str]:
    found: list[list[tuple[float, str]]] = [[] for _ in range(partition.k)]
    names, weights = texts(for_people(table.variables.names)), pd.Series(table.rows.weights)
    for variable, levels in table.variables.levels.items():
        if levels.dtype.kind in "mM":
            continue
        counts = weights.groupby([partition.assigned, table.values[:, variable]]).sum()
        shares = counts / counts.groupby(level=0).transform("sum")
        excess = shares.sub(counts.groupby(level=1).sum() / counts.sum(), level=1)
        excess *= _leverage(partition)[excess.index.get_level_values(0)]
        for (cluster, code), amount in excess[excess >= NOTABLE / 2].items():
            if cluster >= 0:
                value = clipped(texts(levels[[int(code)]])[0])
                text = f"{clipped(names[variable])} = {value} ({shares[cluster, code]:.0%})"
                found[cluster].append((-amount, text))
    return [joined(pd.Index([text for _, text in sorted(each)]), _MOST_TRAITS) for each in found]


def _most_central(partition: Partition) -> list[str]:
    """The member nearest to the others; in a large cluster, within a sample."""
    space, chosen = partition.space, []
    for members in partition.positions:
        members = members[sample_of(len(members), _MOST_COMPARED)]
        sums = distances_among(space, members) @ space.objects.weights[members]
        chosen.append(members[sums.argmin()])
    return texts(space.objects.shown_names[chosen])
