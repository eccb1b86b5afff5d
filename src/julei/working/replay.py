"""Running k-means again with the library's own updates, keeping the state at each iteration."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from julei.compute.arrays import Floats, Ints
from julei.dynamic.result import CenteredPartition, Origin
from julei.dynamic.rows.problem import distinct_rows
from julei.dynamic.rows.sample import Sample, filled
from julei.dynamic.solve.routes import UPDATES
from julei.dynamic.updates.batch import centers_of
from julei.dynamic.updates.run import Fit, Limits, Run
from julei.text.errors import InputError

_RANDOM_STARTS = 30


class State(NamedTuple):
    """The clusters at the end of an iteration."""

    labels: Ints
    centers: Floats
    is_pass: bool = False  # The iteration moved rows one by one from cluster to cluster.


class Replay(NamedTuple):
    origin: Origin
    first: State | None  # The clusters that the first row-by-row pass began with
    states: list[State]
    fit: Fit


class _RecordedRun(Run):
    def __init__(self, sample: Sample, seeds: Floats, limits: Limits) -> None:
        super().__init__(sample, seeds, limits)
        self.states: list[State] = []
        self.first: State | None = None

    def fill_empty(self) -> Floats:
        """Row-by-row passes begin with this. Batch iterations never call it."""
        centers, labels = super().fill_empty(), self.assignment.labels.astype(np.int64)
        self.first = State(labels, centers_of(self.sample, labels, centers))
        return centers

    def record(self, centers: Floats, loss: float, fall: float) -> None:
        del self.states[len(self.shifts) :]  # An update may take back an idle iteration.
        labels = self.assignment.labels.astype(np.int64)
        self.states.append(State(labels, centers.copy(), self.first is not None))
        super().record(centers, loss, fall)


def replayed(origin: Origin) -> Replay:
    run = _RecordedRun(origin.problem.sample, origin.seeds, origin.limits)
    UPDATES[origin.algorithm](run)
    return Replay(origin, run.first, run.states, run.finish())


def replay_to(result: CenteredPartition) -> tuple[Replay, Ints]:
    """A run that ends in the result's clusters, and the result's number for each of its own."""
    for origin in _origins(result):
        replay = replayed(origin)
        numbers = np.zeros(result.k, np.int64)
        numbers[replay.fit.labels] = result.assigned
        centers = origin.problem.as_rows(result.fitted_centers[numbers])
        is_same = (numbers[replay.fit.labels] == result.assigned).all()
        slack = 1e-6 * np.abs(centers).max()  # For p other than 1 and 2, centres are iterated.
        if is_same and np.allclose(replay.fit.centers, centers, 0, slack):
            return replay, numbers
    raise InputError(
        "These clusters come from a search that no single run repeats. For a calculation that "
        'can be followed by hand, use `algorithm="lloyd"` and `init="first"`.'
    )


def _origins(result: CenteredPartition) -> Iterator[Origin]:
    """The run that gave the result. After a search, runs that may end in the same clusters."""
    origin = result.origin
    assert origin is not None
    if not origin.is_search:
        yield origin
    starts = list(_starts(result, origin))
    for algorithm in ("lloyd", "auto") if origin.algorithm == "auto" else (origin.algorithm,):
        for seeds in starts:
            yield replace(origin, algorithm=algorithm, seeds=seeds, is_search=True)


def _starts(result: CenteredPartition, origin: Origin) -> Iterator[Floats]:
    """The search's own, then the first rows, then one member of each cluster."""
    sample, random = origin.problem.sample, np.random.default_rng(0)
    if not result.is_exact:
        yield origin.seeds
    yield filled(sample, distinct_rows(sample.rows, result.k))
    central = [rows[result.own_distances[rows].argmin()] for rows in result.positions]
    yield filled(sample, np.array(central))
    for _ in range(_RANDOM_STARTS):
        yield filled(sample, np.array([random.choice(rows) for rows in result.positions]))
