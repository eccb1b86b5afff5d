"""`describe`: how the clusters differ, in the clustered variables and in all other columns."""

from typing import Any

import numpy as np
import pandas as pd

from julei.assess.profiles.columns import Columns, columns_in
from julei.assess.profiles.description import Description
from julei.assess.profiles.significance import Crosstab
from julei.compute.arrays import Floats, Ints
from julei.data.checks.missing_codes import without_codes
from julei.data.columns.names import positions, with_ranges
from julei.data.frame import as_frame, file_of
from julei.data.objects import for_people, frequencies, is_unnamed, one_per_row
from julei.data.selection import Names
from julei.partition.categories import categories_of
from julei.partition.classes import numbered_classes
from julei.partition.levels import measured_columns
from julei.partition.partition import Partition
from julei.partition.plain import GivenClasses
from julei.partition.sums import Moments, moments
from julei.partition.units import Units
from julei.text.errors import InputError
from julei.text.tables import texts


def describe(partition: Partition, data: Any = None, columns: Names = None) -> Description:
    """Describe clusters as a paper does: mean ± SD, analysis of variance, and crosstabs with χ².

    Parameters
    ----------
    partition
        Clusters of rows. Frequencies count, and rows in no cluster do not.
    data
        A table with the same rows. By default the one that was clustered, with the columns that
        were only carried.
    columns
        The columns to describe. By default all measurements and categories, but no identifiers.

    Returns
    -------
    Description
        Its `tables()` are `means`, `anova` and `categories`.

    Examples
    --------
    >>> from julei import kmeans
    >>> describe(kmeans({"x": [1, 3, 9, 11]}, 2)).tables()["anova"]["f"].tolist()
    [32.0]
    """
    if not isinstance(partition, Partition):
        raise InputError(
            t"Expected a partition; got a {type(partition).__name__}. Cut a tree first, as in "
            t"tree.cut(3). For your own classes, use Partition.from_labels(data, labels)."
        )
    has_table = partition.space.coordinates is not None
    if partition.space.objects.of != "rows":
        raise InputError("Only clusters of rows can be described.")
    if partition.why_unlisted and (data is not None or not has_table):
        raise InputError(partition.why_unlisted)
    if data is not None:
        return _by_table(partition, _aligned(as_frame(data), partition), columns)
    if not has_table:
        raise InputError("These clusters come from distances. Give the rows' values as `data=`.")
    return Describer(partition, None, columns).describe(partition)


class Describer:
    """Describes partitions of one table, such as the cuts of a tree. It reads the columns once."""

    def __init__(
        self, partition: Partition, source: pd.DataFrame | None = None, columns: Names = None
    ) -> None:
        """`source` is the input, if it has columns that the partition never saw."""
        space = partition.space
        assert space.coordinates is not None
        table, is_sample = space.coordinates.table, partition.why_unlisted is not None
        if source is None and isinstance(table.given, pd.DataFrame):
            source = table.given
        clustered = table.variables.names
        if source is None or is_sample:
            source = pd.DataFrame(columns=clustered)
        others = np.flatnonzero(~source.columns.isin(clustered)).tolist()
        own, named = list(range(len(clustered))), []
        if columns is not None:
            named = _places(columns, source)
            own = [place for place in own if clustered[place] in source.columns[named]]
            others = [place for place in named if place in others]
        others = [j for j in others if j in named or not _is_given(source.iloc[:, j], partition)]
        self.carried = columns_in(without_codes(source, table.na), _kept(partition), others, named)
        self.carried_names = _names_in(self.carried)
        self.measured = np.intersect1d(measured_columns(space), own).astype(np.int64)
        self.names = texts(for_people(clustered)[self.measured])
        unmeasured = () if is_sample else np.setdiff1d(own, self.measured).tolist()
        self.carried.categories[:0] = filter(None, (categories_of(space, j) for j in unmeasured))
        self.has_clustered = bool(own)

    def describe(self, partition: Partition) -> Description:
        sums = Moments(*(each[:, self.measured] for each in partition.moments_in(Units.ORIGINAL)))
        known = self.names, sums
        return _of_partition(partition, self.carried, self.has_clustered, self.carried_names, known)


def _names_in(columns: Columns) -> frozenset[str]:
    return frozenset(
        [*(name for name, _ in columns.numbers), *(x.name for x in columns.categories)]
    )


def _kept(partition: Partition) -> Ints | slice:
    kept = partition.space.objects.kept
    return slice(None) if kept is None else kept


def _places(columns: Names, frame: pd.DataFrame) -> list[int]:
    return positions("columns", with_ranges(columns, frame.columns), frame.columns)


def _is_given(column: pd.Series, partition: Partition) -> bool:
    """Whether a column only repeats the frequencies or the classes, or one value as under --by."""
    values, freq = column.iloc[_kept(partition)], partition.space.objects.freq
    if freq is not None and values.dtype.kind in "iuf" and values.eq(freq).all():
        return True
    if isinstance(partition, GivenClasses):
        inside = partition.assigned >= 0
        if values[inside].tolist() == partition.classes[partition.assigned[inside]].tolist():
            return True
    return values.dtype != object and values.iloc[:100].nunique() < 2 and values.nunique() < 2


def _aligned(frame: pd.DataFrame, partition: Partition) -> pd.DataFrame:
    """The rows in the partition's order: by name where both have names, and else by position."""
    names = partition.space.objects.names
    if frame.index.equals(names) or is_unnamed(names) or is_unnamed(frame.index):
        one_per_row("`data=`", np.empty(len(frame)), names)
        return frame
    if not frame.index.is_unique or not names.isin(frame.index).all():
        raise InputError(
            "The rows of `data=` are not named as the clustered rows are. Give it each of their "
            "names once, or no names, to match the rows by position."
        )
    return frame.loc[names]


def _by_table(partition: Partition, frame: pd.DataFrame, columns: Names) -> Description:
    coordinates = partition.space.coordinates
    clustered = frame.columns.isin(coordinates.table.variables.names if coordinates else ())
    if columns is None:
        named = np.flatnonzero(clustered).tolist()
        places = [
            place
            for place, is_clustered in enumerate(clustered)
            if is_clustered or not _is_given(frame.iloc[:, place], partition)
        ]
    else:
        places = named = _places(columns, frame)
    found = columns_in(frame, _kept(partition), places, named)
    if coordinates is None:  # Distances may have come from any of the columns.
        return _of_partition(partition, found, True, frozenset())
    carried = _names_in(found).difference(texts(for_people(frame.columns[clustered])))
    return _of_partition(partition, found, bool(clustered[places].any()), carried)


def _of_partition(
    partition: Partition,
    columns: Columns,
    has_clustered: bool,
    carried: frozenset[str],
    known: tuple[list[str], Moments] | None = None,
) -> Description:
    objects = partition.space.objects
    every = objects.represented if partition.why_unlisted else len(objects.names)
    # A cut of preclusters labels its rows only on request.
    labels = partition.assigned if columns.numbers or columns.categories else np.empty(0, np.int64)
    return Description(
        partition.called,
        partition.sizes.astype(float),
        *_statistics(columns, labels, objects.weights, partition.k, known),
        has_clustered and not isinstance(partition, GivenClasses),
        every - partition.n_clustered,
        tuple(columns.skipped),
        partition.space.file,
        frozenset() if isinstance(partition, GivenClasses) else carried,
    )


def _statistics(
    columns: Columns,
    labels: Ints,
    weights: Floats,
    k: int,
    known: tuple[list[str], Moments] | None = None,
) -> tuple[pd.Index, Moments, tuple[Crosstab, ...]]:
    """`known` holds the variables whose moments have been found already. They come first."""
    names, sums = known or ([], Moments(*np.empty((3, k, 0))))
    if columns.numbers:
        values = np.column_stack([each for _, each in columns.numbers])
        found = moments(np.ascontiguousarray(values), labels, weights, k)
        sums = Moments(*map(np.hstack, zip(sums, found, strict=True)))
    variables = pd.Index([*names, *(name for name, _ in columns.numbers)], name="variable")
    return variables, sums, tuple(Crosstab.of(x, labels, weights, k) for x in columns.categories)


def describe_classes(
    data: Any, labels: Any, columns: Names = None, exclude: Names = None, freq: Any = None
) -> Description:
    """Describe given classes by mean ± SD, analysis of variance, and crosstabs with χ².

    Parameters
    ----------
    data
        Rows by variables.
    labels
        The column that holds each row's class. Rows with none, or -1, are left out.
    columns
        The columns to describe. By default all measurements and categories, but no identifiers.
    exclude
        Columns not to describe.
    freq
        The column that says how many times each row counts.
    """
    frame = as_frame(data)
    (place,) = positions("labels", [labels], frame.columns)
    aside = [place, *positions("exclude", exclude or [], frame.columns)]
    weights = np.ones(len(frame))
    if freq is not None:
        aside += positions("freq", [freq], frame.columns)
        weights = np.nan_to_num(frequencies(frame[freq], frame.index))
    assigned, classes = numbered_classes(frame.iloc[:, place].where(weights > 0), sort=True)
    named = [] if columns is None else _places(columns, frame)
    places = [each for each in named or range(frame.shape[1]) if each not in aside]
    found, k = columns_in(frame, slice(None), places, named), len(classes)
    if not (found.numbers or found.categories):
        raise InputError("No other column holds measurements or categories to describe.")
    return Description(
        classes,
        np.bincount(assigned + 1, weights, k + 1)[1:],
        *_statistics(found, assigned, weights, k),
        str(labels).casefold() in ("cluster", "类"),  # As Julei heads the clusters that it found
        int((assigned < 0).sum()),
        tuple(found.skipped),
        file_of(frame),
    )
