"""`Segmentation`: the optimal partitions for every k, and the tables that textbooks show."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats, Ints, frozen
from julei.compute.threads import Job, serial_blas
from julei.measure.space import Space
from julei.ordered.costs.diameters import Diameters, row_costs
from julei.ordered.runs import Optimum, Runs
from julei.ordered.solvers import sequence
from julei.ordered.solvers.problem import Cost, Problem
from julei.partition.statistics import sequence_criteria
from julei.text.errors import InputError, check_count
from julei.text.result import Result
from julei.text.tables import headed_by_user, texts
from julei.text.wording import Phrase

TABLES_UP_TO = 400  # Rows. Beyond that, `tables()` leaves out the tables that grow with n.

_COSTS = {
    "squared": Phrase("the sum of squared deviations from its mean"),
    "median": Phrase("the sum of absolute deviations from its median"),
    "absolute": Phrase("the sum of absolute deviations from its mean"),
}
_WEIGHTINGS = {
    "entropy": Phrase("The weights come from the entropy method."),
    "cv": Phrase("The weights come from the coefficients of variation."),
}


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation(Result):
    """A sequence cut into 1, 2, ..., max_k runs, each with the least possible loss."""

    space: Space
    problem: Problem
    cost: Cost
    circular: bool
    optima: tuple[Ints, ...]  # For each k, the ascending starts within the problem
    job: Job
    weighting: str | None = field(default=None, kw_only=True)  # The rule that gave the weights

    is_sequence: ClassVar[bool] = True

    @property
    def max_k(self) -> int:
        return len(self.optima)

    @property
    def losses(self) -> Floats:
        """L(n, k) for k = 1 to max_k, summed afresh over the runs."""
        return frozen(self._losses)

    def starts(self, k: int) -> Ints:
        """The position, from 0, of the first row of each of the k runs."""
        return self._positions(self._optimum(k)).copy()

    def cut(self, k: int) -> Optimum:
        """The optimal partition into k runs."""
        starts = self._optimum(k)
        # The run that wraps round holds the first row, and so comes first.
        wraps = int(starts[0] > 0)
        lengths = np.diff([0, *starts[1 - wraps :], len(self.space)])
        labels = np.repeat(np.arange(len(lengths)) % k, lengths)
        diameters, starts = np.roll(self._diameters(starts), wraps), np.roll(starts, wraps)
        return Runs(self.space, labels, self.method, self.cost, diameters, starts)

    @property
    def criteria(self) -> pd.DataFrame:
        """For each k: the loss, L(k)/L(k + 1), R², F, BIC, the gain, and the broken stick."""
        squares = self.losses if self.cost == "squared" else self._squares
        n, v = self.space.objects.total, self.problem.values.shape[1]
        return sequence_criteria(
            self.losses, squares, len(self.problem.values), n, v, self.circular
        )

    @property
    def diameters(self) -> pd.DataFrame:
        """D(i, j), the diameter of the rows i to j, both included.

        The table is symmetric, except on a circle: there, i > j gives the run that wraps round.
        """
        values, weights, *_ = self.problem
        n, names = len(values), self._names
        memory.require_matrix(n, 32, t"The table of diameters", t"Use `cut(k).diameters`.")
        with self.job.running():
            table = Diameters(values, weights, self.cost).ending_at(range(1, n + 1)).T
            if not self.circular:
                table = table + np.triu(table, 1).T
            elif n > 1:
                twice = Diameters(np.tile(values, (2, 1)), np.tile(weights, 2), self.cost)
                table[:, :-1] += np.tril(twice.ending_at(range(n + 1, 2 * n))[:, :n].T, -1)
        return headed_by_user(pd.DataFrame(table, names, names.rename(None)))

    @property
    def loss_table(self) -> pd.DataFrame:
        """L(t, k): the least loss of the rows up to t in k runs. A circle is cut at row 1."""
        return self._recurrence[0].copy()

    @property
    def last_cuts(self) -> pd.DataFrame:
        """For each entry of `loss_table`, the row where its last run starts, counted from 1."""
        return self._recurrence[1].copy()

    @property
    def method(self) -> Phrase:
        if self.circular:
            return Phrase("Fisher's optimal partition of a circle")
        return Phrase("Fisher's optimal partition")

    def summary(self) -> list[Phrase]:
        title = Phrase(t"{self.method}: {len(self.space):,} rows, k up to {self.max_k:,}")
        lines = [title, *(note for note in self.space.notes() if "metric" not in note.values)]
        if self.weighting:
            lines.append(_WEIGHTINGS[self.weighting])
        lines.append(Phrase("A cluster's diameter is {cost}.", cost=_COSTS[self.cost]))
        if self.problem.min_size > 1:
            lines.append(Phrase("Each run has at least {size:,} rows.", size=self.problem.min_size))
        template = "F is descriptive: the cuts were chosen to raise it, so it has no valid p-value."
        return [*lines, Phrase(template)]

    def highlights(self) -> dict[str, pd.DataFrame]:
        starts = [", ".join(texts(self._names[each])) for each in self.optima]
        return {"losses": self.criteria.assign(starts=starts)}

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = self.highlights()
        ks = np.arange(1, self.max_k + 1)
        per_k = [self.cut(k).highlights() for k in ks.tolist()]
        for key in per_k[0]:
            stacked = pd.concat([each[key].reset_index(allow_duplicates=True) for each in per_k])
            tables[f"{key}_for_each_k"] = stacked.set_axis(pd.Index(ks.repeat(ks), name="k"))
        if len(self.problem.values) <= TABLES_UP_TO:
            tables["diameters"] = self.diameters
            tables |= {"loss_table": self.loss_table, "last_cuts": self.last_cuts}
        return tables | self.space.component_tables()

    @property
    def _names(self) -> pd.Index:
        return self.space.objects.shown_names

    def _positions(self, rows: Any) -> Any:
        """The positions in the input of these rows of the problem."""
        kept = self.space.objects.kept
        return rows if kept is None else kept[rows]

    def _optimum(self, k: int) -> Ints:
        possible = len(self.problem.values) // self.problem.min_size
        if check_count("k", k, possible, t"possible clusters") > self.max_k:
            raise InputError(
                t"k is {k:,}, but partitions were found only up to {self.max_k:,}. Raise `max_k=`."
            )
        return self.optima[k - 1]

    def _diameters(self, starts: Ints) -> Floats:
        values, weights, *_ = self.problem
        n, known = len(values), self._known_diameters
        runs = list(pairwise([*starts.tolist(), int(starts[0]) + n]))
        with serial_blas:
            for s, t in set(runs) - known.keys():
                rows = slice(s, t) if t <= n else np.r_[s:n, : t - n]
                known[s, t] = row_costs(values[rows], weights[rows], self.cost).sum()
        return np.array([known[run] for run in runs])

    @cached_property
    def _known_diameters(self) -> dict[tuple[int, int], float]:
        """A cache by start and end. The optima for different k share many runs."""
        return {}

    @cached_property
    def _losses(self) -> Floats:
        return np.array([self._diameters(starts).sum() for starts in self.optima])

    @cached_property
    def _squares(self) -> Floats:
        return np.array([self.cut(k).within_ss.sum() for k in range(1, self.max_k + 1)])

    @cached_property
    def _recurrence(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        size = 60 * len(self.problem.values) * self.max_k
        memory.require(size, t"The table of losses", t"Use `losses` and `starts(k)`.")
        with self.job.running():
            loss, last_start = sequence.solve(self.problem, self.cost, self.max_k)
        columns, is_possible = pd.RangeIndex(1, self.max_k + 1), np.isfinite(loss[1:, 1:].T)
        losses = pd.DataFrame(loss[1:, 1:].T, self._names, columns).where(is_possible)
        cuts = pd.DataFrame(
            self._positions(last_start[1:, 1:].T) + 1, self._names, columns, "Int64"
        ).where(is_possible)
        return headed_by_user(losses), headed_by_user(cuts)
