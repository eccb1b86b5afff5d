"""What `init=` may be, and the first centres that each choice gives."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from julei.compute.arrays import Floats, Ints
from julei.data.foreign import in_pandas
from julei.data.new_rows import new_rows
from julei.data.objects import one_per_row
from julei.dynamic.rows.problem import Problem, distinct_rows
from julei.dynamic.rows.sample import Sample, filled
from julei.dynamic.starts.density import DensitySeeds, density_rows
from julei.dynamic.starts.fastclus import fastclus_rows
from julei.dynamic.starts.maximin import maximin_rows
from julei.dynamic.starts.plusplus import plusplus_rows
from julei.dynamic.updates.batch import centers_of
from julei.measure.space import check_magnitude
from julei.partition.cuttable import Cuttable
from julei.partition.on_dask import BlockPartition
from julei.partition.partition import Partition
from julei.text.errors import InputError, check_choice, check_count, counted, shown, suggestion
from julei.text.result import Result
from julei.text.tables import texts
from julei.text.wording import Phrase
lazy from julei.dynamic.starts.ward import ward_centers

InitName = Literal[
    "k-means++", "random", "random_partition", "first", "maximin", "density", "fastclus", "ward"
]
type Init = InitName | DensitySeeds | Result | Sequence[Any] | Floats | pd.DataFrame

_DESCRIPTIONS = {
    "k-means++": Phrase("greedy k-means++"),
    "random": Phrase("random rows"),
    "random_partition": Phrase("a random partition"),
    "first": Phrase("the first distinct rows"),
    "maximin": Phrase("the max-min rule"),
    "fastclus": Phrase("the seeds of SAS's FASTCLUS"),
}


@dataclass(frozen=True, eq=False)
class Start:
    description: Phrase
    draw: Callable[[np.random.Generator], Floats]  # (k, v), in the space of the sample
    is_random: bool = False
    keeps_order: bool = False  # The clusters keep the order of the user's centres.

    @property
    def note(self) -> Phrase:
        return Phrase("Start: {start}.", start=self.description)

    def note_for(self, count: int, seed: int) -> Phrase:
        """A random start also says how many were made, and from which seed."""
        if not self.is_random:
            return self.note
        template = "Start: {start} (starts: {count:,}, seed: {seed})."
        return Phrase(template, start=self.description, count=count, seed=seed)

    def count(self, n_init: int | None, default: int) -> int:
        """How many starts to make."""
        if n_init is None:
            return default if self.is_random else 1
        if check_count("n_init", n_init) > 1 and not self.is_random:
            raise InputError(
                "This start is the same every time, so `n_init=` cannot help. Leave it out, or "
                'use `init="k-means++"`.'
            )
        return int(n_init)


def generator(seed: object) -> np.random.Generator:
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(t"seed must be a whole number from 0 up; got {shown(seed)}.")
    return np.random.default_rng(seed)


def start_for(problem: Problem, k: int, init: Init) -> Start:
    """k is at most the number of distinct rows."""
    sample = problem.sample
    if isinstance(init, str):
        check_choice("init", init, get_args(InitName))
        if init in _RANDOM:
            return random_start(sample, k, init)
    complete = _without_gaps(sample)
    if isinstance(init, DensitySeeds) or (isinstance(init, str) and init == "density"):
        rows, rule = density_rows(complete, k, None if isinstance(init, str) else init)
        description = Phrase("the densest rows, within radius {radius:.4g}", radius=rule.radius)
        return Start(description, lambda _: complete.rows[rows])
    if isinstance(init, str) and init == "ward":
        description, centers = ward_centers(problem, complete, k)
        return Start(description, lambda _: centers)
    if isinstance(init, str):
        rows = _chosen_rows(sample, complete, k, init)
        return Start(_DESCRIPTIONS[init], lambda _: complete.rows[rows])
    description, centers = _given(problem, complete, k, init)
    if len(centers) != k:
        raise InputError(t"`init=` gives {counted(len(centers), 'centre')}, but k is {k:,}.")
    return Start(description, lambda _: centers, keeps_order=True)


def suits_any_k(init: Init) -> bool:
    return isinstance(init, str | DensitySeeds | Cuttable)


def random_start(sample: Sample, k: int, name: str) -> Start:
    complete = _without_gaps(sample)
    return Start(_DESCRIPTIONS[name], lambda random: _RANDOM[name](complete, k, random), True)


def _without_gaps(sample: Sample) -> Sample:
    return sample._replace(rows=filled(sample), has_gaps=False)


def _random_rows(sample: Sample, k: int, random: np.random.Generator) -> Floats:
    """Without replacement, and with chances in proportion to the frequencies."""
    order = np.argsort(random.exponential(size=len(sample.rows)) / sample.weights)
    return sample.rows[np.resize(distinct_rows(sample.rows, k, order), k)]


def _random_partition(sample: Sample, k: int, random: np.random.Generator) -> Floats:
    """The rows are shuffled and dealt out, so that no cluster is empty."""
    return centers_of(sample, random.permutation(len(sample.rows)) % k, sample.rows[:k])


_RANDOM: dict[str, Callable[[Sample, int, np.random.Generator], Floats]] = {
    "k-means++": lambda sample, k, random: sample.rows[plusplus_rows(sample, k, random)],
    "random": _random_rows,
    "random_partition": _random_partition,
}


def _chosen_rows(sample: Sample, complete: Sample, k: int, name: str) -> Ints:
    if name == "maximin":
        return maximin_rows(complete, k)
    if name == "first":
        return np.resize(distinct_rows(complete.rows, k), k)
    rows = fastclus_rows(sample, k)
    if len(rows) < k:
        raise InputError(
            t"FASTCLUS takes only complete rows as seeds, and found {len(rows):,} for {k:,} "
            t"clusters. Lower `k=`, or use another `init=`."
        )
    return rows


def _given(problem: Problem, complete: Sample, k: int, init: Any) -> tuple[Phrase, Floats]:
    if isinstance(init, Cuttable):
        init = init.cut(k)
    if isinstance(init, Partition):
        return Phrase("the centres of given clusters"), _centers_of_partition(
            problem, complete, init
        )
    init = in_pandas(init)
    is_table = isinstance(init, pd.DataFrame)
    is_list = isinstance(init, list | tuple | range | np.ndarray | pd.Index | pd.Series)
    if not is_table and not (is_list and np.iterable(init)):
        raise InputError(
            t"`init=` takes the name of a start, a table of centres, a list of row names or a "
            t"Partition; got {shown(init)[:40]}."
        )
    if not is_table and _lists_rows(problem, init):
        if len(init) == len(problem.space.objects.names) > k:
            raise InputError(
                t"`init=` lists {len(init):,} rows, but k is {k:,}. To start from a class for each "
                t"row, pass `jl.Partition.from_labels(data, classes)`."
            )
        return Phrase("given rows"), complete.rows[_named_rows(problem, list(init))]
    embedding = problem.coordinates.embedding
    try:
        table = new_rows(init, embedding.variables, "pairwise")
        if table.has_gaps or table.rows.kept is not None:
            raise InputError("A value is missing.")
        centers = problem.as_rows(embedding.located(table))
        check_magnitude(np.append(centers, 1.0))
    except InputError as error:
        raise InputError(
            t"The centres in `init=` cannot be read as new rows of the table. {error.phrase}"
        ) from None
    return Phrase("given centres"), np.ascontiguousarray(centers)


def _lists_rows(problem: Problem, init: Any) -> bool:
    """Whether a list names rows. With one variable, a flat list of floats gives centres."""
    has_tuples = isinstance(problem.space.objects.names, pd.MultiIndex)
    if not all(np.ndim(x) == 0 or (has_tuples and type(x) is tuple) for x in init):
        return False
    has_floats = any(isinstance(x, float | np.floating) for x in init)
    return problem.sample.rows.shape[1] > 1 or not has_floats


def _named_rows(problem: Problem, wanted: list[Hashable]) -> Ints:
    """Numbers and dates that name rows may be given as text, as on the command line."""
    objects, rows = problem.space.objects, []
    names = objects.kept_names.to_flat_index()
    for name in wanted:
        is_text = isinstance(name, str) and names.dtype.kind in "iufM"
        known = pd.Index(texts(names)) if is_text else names
        found = np.flatnonzero(known.isin([name]))
        if len(found) > 1:
            raise InputError(
                t"`init=` lists the row {shown(name)}, but several rows have that name. To give "
                t"centres, pass a table with a row for each."
            )
        if not len(found):
            raise InputError(
                t"`init=` lists the row {shown(name)}, but no row in use has that name."
                t"{suggestion(name, names[:10_000])} To give centres, pass a table of them."
            )
        if found[0] in rows:
            raise InputError(t"`init=` lists the row {shown(name)} twice.")
        rows.append(found[0])
    return np.array(rows, np.int64)


def _centers_of_partition(problem: Problem, complete: Sample, partition: Partition) -> Floats:
    if isinstance(partition, BlockPartition):
        raise InputError(
            "The clusters in `init=` are of Dask data, whose labels are not in memory. Pass a "
            "table of their centres, in the data's own units."
        )
    objects, theirs = problem.space.objects, partition.space.objects
    if theirs.of != "rows":
        raise InputError("The partition in `init=` clusters variables. It must cluster rows.")
    if len(theirs.names) != len(objects.names):
        raise InputError(
            t"The partition in `init=` is of {counted(len(theirs.names), 'row')}, but the "
            t"table has {counted(len(objects.names), 'row')}."
        )
    labels = one_per_row("init", pd.Series(partition.labels, theirs.names), objects.names)
    labels = labels.to_numpy()[slice(None) if objects.kept is None else objects.kept]
    rows = np.flatnonzero(labels >= 0)
    clusters, firsts = np.unique(labels[rows], return_index=True)
    if len(clusters) < partition.k:
        raise InputError("A cluster of the partition in `init=` has only rows that are left out.")
    sample = problem.sample.only(rows) if len(rows) < len(labels) else problem.sample
    return centers_of(sample, labels[rows], complete.rows[rows[firsts]])
