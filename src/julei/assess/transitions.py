"""`transitions`: how objects move between clusters from one period to the next."""

import re
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from julei.compute.arrays import Bools, Ints
from julei.data.objects import for_people, joined
from julei.partition.partition import Partition
from julei.partition.readonly import ReadOnly
from julei.partition.statistics import ratio
from julei.text.errors import InputError, shown
from julei.text.result import Result
from julei.text.tables import headed_by_user, texts
from julei.text.wording import Phrase

_MOST_LISTED = 12


@dataclass(frozen=True, eq=False, repr=False)
class Transitions(ReadOnly, Result):
    """The cluster of each object in each period."""

    objects: pd.Index
    periods: pd.Index
    clusters: pd.Index  # What each is called
    labels: Ints  # (objects, periods): positions in `clusters`; -1 where absent or in no cluster
    file: str | None
    after_skipped: frozenset[Hashable] = frozenset()  # The periods that follow a skipped one

    @property
    def flows(self) -> Ints:
        """(periods - 1, k, k): how many objects go from each cluster to each, at each step."""
        k = len(self.clusters)
        flows = np.zeros((len(self.periods) - 1, k + 1, k + 1), np.int64)
        for flow, (before, after) in zip(flows, pairwise(self.labels.T), strict=True):
            np.add.at(flow, (before, after), 1)
        return flows[:, :k, :k]  # The label -1 was counted in the last row and column.

    def summary(self) -> list[Phrase]:
        (n, count), moves = self.labels.shape, self.flows.sum(axis=0)
        first, last = texts(self.periods[[0, -1]])
        total, stays = int(moves.sum()), int(moves.trace())
        return [
            Phrase(t"Transitions over {count:,} periods, from {first} to {last}. Objects: {n:,}."),
            Phrase(
                "A move is counted for each object that is in a cluster in one period and in the "
                "next. Clusters with the same number or name count as the same."
            ),
            Phrase(t"Moves: {total:,}. Within the same cluster: {stays:,} ({stays / total:.1%})."),
            *self._on_long_steps(),
        ]

    def _on_long_steps(self) -> list[Phrase]:
        names = texts(self.periods)
        is_long = self.periods[1:].isin(self.after_skipped) | _longer_than_others(names)
        if not is_long.any():
            return []
        steps = pd.Index([f"{before}→{after}" for before, after in pairwise(names)])[is_long]
        return [
            Phrase(
                t"Some steps pass over other periods, yet each counts as one move: "
                t"{joined(steps, _MOST_LISTED)}. They make up {self.flows[is_long].sum():,} of "
                t"the moves."
            )
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        names = pd.array(self.clusters.tolist())
        columns = [names.take(labels, allow_fill=True) for labels in self.labels.T]
        clusters = pd.DataFrame(dict(enumerate(columns)), self.objects)
        moves, origins = self.flows.sum(axis=0), self.clusters.rename("from_cluster")
        rates = ratio(moves, moves.sum(axis=1, keepdims=True))
        shares = pd.DataFrame(rates, origins, self.clusters)
        shares.attrs["decimals"] = 4
        return {
            "clusters": headed_by_user(clusters.set_axis(self.periods, axis=1)),
            "moves": headed_by_user(pd.DataFrame(moves, origins, self.clusters)),
            "move_shares": headed_by_user(shares),
        }

    def highlights(self) -> dict[str, pd.DataFrame]:
        """The same, under a title that tells the first table from a partition's `clusters`."""
        tables = self.tables()
        by_period = tables.pop("clusters").set_axis(texts(self.periods), axis=1)
        return {"clusters_by_period": by_period, **tables}


def _longer_than_others(periods: list[str]) -> Bools:
    """For each step between years or other small whole numbers, whether it exceeds the shortest."""
    if not all(re.fullmatch(r"\d{1,4}", each) for each in periods):
        return np.zeros(len(periods) - 1, bool)
    lengths = np.abs(np.diff(list(map(int, periods))))
    return lengths > lengths.min()


def transitions(partitions: Mapping[Any, Partition]) -> Transitions:
    """Follow objects, by their names, through the clusters of several periods.

    Clusters with the same name, or else the same number, count as the same. Separate fits number
    theirs independently, so put each in order with `sorted_by` first.

    Parameters
    ----------
    partitions
        A partition for each period. Objects may come and go. Periods that are numbers, dates or
        texts like "2020 Q1" are put in order; others keep the order given.

    Returns
    -------
    Transitions
        Its `tables()` are `clusters` (object × period), `moves` (from × to) and `move_shares`.

    Examples
    --------
    >>> from julei import breaks
    >>> years = {2020: breaks([1, 2, 9]).cut(2), 2021: breaks([1, 8, 9]).cut(2)}
    >>> transitions(years).tables()["moves"].to_numpy().tolist()
    [[1, 1], [0, 1]]
    """
    if not isinstance(partitions, Mapping) or len(partitions) < 2:
        raise InputError("Transitions need a mapping from two or more periods to their partitions.")
    return transitions_in({period: partitions[period] for period in natural_order(partitions)})


def transitions_in(partitions: Mapping[Any, Partition]) -> Transitions:
    """As `transitions`, with the periods in the order given."""
    for period, each in partitions.items():
        if not isinstance(each, Partition):
            raise InputError(
                t"Period {shown(period)} has a {type(each).__name__}, not a partition. "
                t"Cut a tree first, as in tree.cut(3)."
            )
        if each.why_unlisted:
            raise InputError(each.why_unlisted)
    every = list(partitions.values())
    if len({each.names is None for each in every}) > 1:
        raise InputError("Only some periods have named clusters. Name them in all, or in none.")
    names = _without_period([each.space.objects.names for each in every])
    for period, own in zip(partitions, names, strict=True):
        if not own.is_unique:
            raise InputError(
                t"In period {shown(period)}, several rows are named "
                t"{shown(own[own.duplicated()][0])}. Name each object once, with `id=`."
            )
    objects = names[0].append(names[1:]).unique()
    by_size = sorted(every, key=lambda each: -each.k)
    clusters = by_size[0].called.append([each.called for each in by_size[1:]]).unique()
    clusters = clusters.sort_values() if clusters.dtype.kind in "iuf" else clusters
    labels = np.full((len(objects), len(every)), -1)
    for column, own, each in zip(labels.T, names, every, strict=True):
        numbers = np.append(clusters.get_indexer(each.called), -1)
        column[objects.get_indexer(own)] = numbers[each.labels]
    if not ((labels[:, :-1] >= 0) & (labels[:, 1:] >= 0)).any():
        raise InputError(
            "No object is clustered in two periods in a row. Objects are matched by their names, "
            "so name the rows alike in every period, with `id=`."
        )
    space = every[0].space
    periods = pd.Index(list(partitions), tupleize_cols=False)
    objects = objects.rename(space.objects.noun)
    return Transitions(objects, periods, clusters.rename(None), labels, space.file)


def _without_period(names: list[pd.Index]) -> list[pd.Index]:
    """Rows may be named by object and period. A part that is constant in every period goes."""
    depth = names[0].nlevels
    if all(each.nlevels == depth for each in names):
        fixed = [j for j in range(depth) if all(len(x.unique(j)) == 1 for x in names)]
        if 0 < len(fixed) < depth:
            names = [each.droplevel(fixed) for each in names]
    return list(map(for_people, names))


def natural_order[Period: Hashable](periods: Iterable[Period]) -> list[Period]:
    """Numbers and dates ascending. Texts too, if they differ only in their numbers.

    >>> natural_order(["Q1 2021", "Q4 2020"]), natural_order(["wave 10", "wave 9"])
    (['Q4 2020', 'Q1 2021'], ['wave 9', 'wave 10'])
    >>> natural_order(["before", "after"])
    ['before', 'after']
    """
    given: list[Any] = list(periods)
    if not all(isinstance(each, str) for each in given):
        with suppress(TypeError):  # They are of several kinds.
            return sorted(given)
        return given
    with suppress(ValueError):
        return sorted(given, key=float)
    if len({re.sub(r"\d+", "0", each) for each in given}) > 1:
        return given
    return sorted(given, key=_numbers_in)


def _numbers_in(text: str) -> list[int]:
    """A year comes first, wherever it is written."""
    return list(map(int, sorted(re.findall(r"\d+", text), key=lambda digits: len(digits) != 4)))
