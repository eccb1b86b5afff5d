"""What sets each cluster apart: the variables in which it differs from the other rows."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.objects import for_people, joined
from julei.data.table import Table
from julei.hierarchy.tree.tree import Tree
from julei.measure.space import Space
from julei.partition.categories import Categories, categories_in, categories_of, has_few_categories
from julei.partition.levels import measured_columns
from julei.partition.on_dask import SampledSpace
from julei.partition.partition import Partition
from julei.partition.sums import moments
from julei.partition.tables import by_cluster
from julei.partition.units import Units
from julei.present.drawing.projection import distances_among, sample_of
from julei.text.tables import clipped, shortened, texts

# A trait is a mean that lies this many standard deviations from the mean of the other rows, or a
# category whose share exceeds its share in the other rows by half this number.
NOTABLE = 0.5
_MOST_TRAITS, _MOST_COMPARED = 4, 500


class Standard(NamedTuple):
    """The variables that are numbers, with their means and standard deviations over all rows."""

    columns: Ints
    names: list[str]
    means: Floats
    deviations: Floats

    @classmethod
    def of(cls, space: Space) -> Standard:
        if space in _STANDARDS:
            return _STANDARDS[space]
        assert space.coordinates is not None
        table = space.coordinates.table
        columns = measured_columns(space)
        if isinstance(space, SampledSpace):
            overall = space.overall
        else:
            overall = moments(table.values, np.zeros(len(space), np.int64), table.rows.weights, 1)
        counts, means, squares = (each[0, columns] for each in overall)
        deviations = np.sqrt(squares / np.maximum(counts - 1, 1))
        names = shortened(texts(for_people(table.variables.names)[columns]))
        _STANDARDS[space] = cls(columns, names, means, np.where(deviations > 0, deviations, 1))
        return _STANDARDS[space]

    def scores(self, values: Floats) -> Floats:
        return (values[:, self.columns] - self.means) / self.deviations


# Cached, because a report needs them again for every k
_STANDARDS: WeakKeyDictionary[Space, Standard] = WeakKeyDictionary()
_CATEGORIES: WeakKeyDictionary[Space, list[Categories]] = WeakKeyDictionary()


def all_categories(space: Space, table: Table) -> list[Categories]:
    """The categorical variables, and then the text columns that were not clustered."""
    if space not in _CATEGORIES:
        found = [categories_of(space, variable) for variable in range(len(table.variables))]
        if isinstance(table.given, pd.DataFrame) and not isinstance(space, SampledSpace):
            rows = slice(None) if table.rows.kept is None else table.rows.kept
            has_text = np.flatnonzero([dtype.kind in "OU" for dtype in table.given.dtypes])
            for place in np.setdiff1d(has_text, table.used):
                found.append(_carried_categories(table.given.iloc[rows, place]))
        _CATEGORIES[space] = [each for each in found if each]
    return _CATEGORIES[space]


def _carried_categories(column: pd.Series) -> Categories | None:
    is_text = pd.api.types.infer_dtype(column) in ("string", "categorical")
    if not (is_text and has_few_categories(column)):
        return None
    return categories_in(column, texts(pd.Index([column.name]))[0])


def table_of_rows(result: Partition | Tree) -> Table | None:
    """The table whose rows were clustered, unless they were variables or only distances."""
    space = result.space
    return space.coordinates.table if space.coordinates and space.objects.of == "rows" else None


def cluster_means(partition: Partition, table: Table) -> Floats:
    with np.errstate(invalid="ignore"):  # A cluster may lack a variable altogether.
        return partition.moments_in(Units.ORIGINAL).means


def most_separating(partition: Partition, table: Table, columns: Ints, most: int) -> Ints:
    """The positions in `columns`, ascending, of those with the highest R² between the clusters."""
    if len(columns) <= most:
        return np.arange(len(columns))
    with np.errstate(invalid="ignore"):  # A constant has no variance to share.
        sums = partition.moments_in(Units.ORIGINAL)
        shares = sums.between / (sums.between + sums.squares.sum(axis=0))
    return np.sort(np.argsort(-shares[columns], kind="stable")[:most])


def traits(partition: Partition) -> pd.DataFrame:
    """Per cluster, its most unusual means and categories; without variables, its central member."""
    columns: dict[str, Ints | list[str]] = {"size": partition.sizes}
    table = table_of_rows(partition)
    if table is None:
        columns["most_central"] = _most_central(partition)
    else:
        columns |= _unusual_means(partition, table)
        if categories := all_categories(partition.space, table):
            columns["typically"] = _unusual_categories(partition, table, categories)
    return partition.named(by_cluster(columns))


def _from_other_rows(partition: Partition) -> Floats:
    """Per cluster, the factor that turns a difference from all rows into one from the others."""
    total = partition.space.objects.total
    return total / np.maximum(total - partition.sizes, 1)


def means_and_gaps(partition: Partition, table: Table) -> tuple[Floats, Floats]:
    """Each cluster's means, and how many standard deviations they lie from the other rows'."""
    standard, means = Standard.of(partition.space), cluster_means(partition, table)
    return means[:, standard.columns], standard.scores(means) * _from_other_rows(partition)[:, None]


def _unusual_means(partition: Partition, table: Table) -> dict[str, list[str]]:
    standard, (means, gaps) = Standard.of(partition.space), means_and_gaps(partition, table)

    def listed(cluster: int, sign: int) -> str:
        signed = sign * gaps[cluster]
        notable = np.argsort(-signed, kind="stable")[: np.count_nonzero(signed >= NOTABLE)]
        first = [
            f"{standard.names[v]} = {_rounded(means[cluster, v])} ({gaps[cluster, v]:+.2f}σ)"
            for v in notable[:_MOST_TRAITS]
        ]
        only_counted = notable[_MOST_TRAITS:]
        return joined(pd.Index([*first, *only_counted], object), _MOST_TRAITS)

    sides = {"high_in": 1, "low_in": -1} if standard.names else {}
    return {key: [listed(c, sign) for c in range(partition.k)] for key, sign in sides.items()}


def _rounded(value: float) -> str:
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:.4g}"


def _unusual_categories(partition: Partition, table: Table, every: list[Categories]) -> list[str]:
    found: list[list[tuple[float, str]]] = [[] for _ in range(partition.k)]
    weights = pd.Series(table.rows.weights)
    for name, codes, labels in every:
        known = codes >= 0
        counts = weights[known].groupby([partition.assigned[known], codes[known]]).sum()
        shares = counts / counts.groupby(level=0).transform("sum")
        excess = shares.sub(counts.groupby(level=1).sum() / counts.sum(), level=1)
        excess *= _from_other_rows(partition)[excess.index.get_level_values(0)]
        for (cluster, code), amount in excess[excess >= NOTABLE / 2].items():
            if cluster >= 0:
                value = clipped(texts(labels[[code]])[0])
                text = f"{clipped(name)} = {value} ({shares[cluster, code]:.0%})"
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
