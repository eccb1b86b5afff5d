"""Building the tables that have a row for each cluster."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from julei.compute.arrays import Floats
from julei.data.columns.encoding import Variables, is_time_axis
from julei.data.objects import for_people, joined
from julei.text.tables import headed_by_user

if TYPE_CHECKING:
    from julei.partition.partition import Partition

_MOST_NAMES = 200  # Per cluster, in the table of members. The table of labels has every name.


def by_cluster(columns: Any) -> pd.DataFrame:
    """A table whose rows are the clusters 1, 2, ..."""
    table = pd.DataFrame(columns)
    table.index = pd.RangeIndex(1, len(table) + 1, name="cluster")
    return table


def by_variable(values: Floats, variables: Variables) -> pd.DataFrame:
    """A table of clusters by variables."""
    return headed_by_user(by_cluster(values).set_axis(for_people(variables.names), axis=1))


def centers_table(centers: Floats, variables: Variables) -> pd.DataFrame:
    """As `by_variable`, with categories and dates in place of their codes."""
    table = by_variable(centers, variables)
    for variable, levels in variables.levels.items():
        codes = table.iloc[:, variable]
        if is_time_axis(levels):
            table.isetitem(variable, levels[0] + pd.to_timedelta(codes, unit="s"))
        else:
            whole = codes.round().fillna(-1).astype(int)
            table.isetitem(variable, pd.Categorical.from_codes(whole, levels))
    return table


def listed_members(partition: Partition, most: int = _MOST_NAMES) -> list[str]:
    """For each cluster, one text with its first names and a count of the others."""
    names = partition.space.objects.shown_names
    clusters = zip(partition.first_positions(most), partition.head_counts.tolist(), strict=True)
    return [joined(names[rows], most, count) for rows, count in clusters]
