"""`kmeans_path`: the loss against the number of clusters, for the elbow."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Unpack

import numpy as np
import pandas as pd

from julei.compute import memory
from julei.compute.arrays import Floats, frozen
from julei.compute.threads import Job, in_blocks
from julei.dynamic.result import CenteredPartition
from julei.dynamic.rows.problem import Problem, problem_for
from julei.dynamic.rows.sample import own_scores
from julei.dynamic.search import breathing, one_variable, small
from julei.dynamic.solve import routes
from julei.dynamic.solve.notes import method_of
from julei.dynamic.solve.options import Algorithm, Options, checked_options, with_run_options
from julei.dynamic.solve.routes import Solution
from julei.dynamic.starts.choice import Init, generator, suits_any_k
from julei.measure.keywords import Keywords, Shared, documented
from julei.measure.space import Space
from julei.partition.statistics import knee
from julei.text.errors import InputError, check_count
from julei.text.result import Result
from julei.text.wording import Phrase


@dataclass(frozen=True, eq=False, repr=False)
class KMeansPath(Result):
    """The best run for each k from 1 up."""

    problem: Problem
    options: Options
    solutions: tuple[Solution, ...]  # With small integer labels and no scores, to save memory
    job: Job

    is_sequence: ClassVar[bool] = False
    circular: ClassVar[bool] = False

    @property
    def space(self) -> Space:
        return self.problem.space

    @property
    def max_k(self) -> int:
        return len(self.solutions)

    @property
    def losses(self) -> Floats:
        """For k = 1 to max_k."""
        return frozen(np.array([solution.fit.loss for solution in self.solutions]))

    @property
    def knee(self) -> int:
        """The k whose loss lies farthest below the line from the first loss to the last."""
        return knee(self.losses)

    def cut(self, k: int) -> CenteredPartition:
        solution = self.solutions[check_count("k", k, self.max_k, t"clusters tried") - 1]
        labels = solution.fit.labels.astype(np.int64)
        with self.job.running():
            values = own_scores(self.problem.sample, solution.fit.centers, labels)
            fit = replace(solution.fit, labels=labels, scores=values)
            return routes.reported(self.problem, solution._replace(fit=fit), self.options)

    def summary(self) -> list[Phrase]:
        method = method_of(self.problem.sample.p, self.options.algorithm)
        title = Phrase(t"{len(self.space):,} rows in 1 to {self.max_k:,} clusters: {method}")
        lines = [title, *self.space.notes()]
        if self.knee > 1:
            lines.append(Phrase("The knee of the loss is at k = {k:,}.", k=self.knee))
        stopped = [str(k) for k, each in enumerate(self.solutions, 1) if not each.fit.converged]
        if stopped:
            lines.append(Phrase(t"NOT CONVERGED for k = {', '.join(stopped)}. Raise max_iter."))
        return lines

    def tables(self) -> dict[str, pd.DataFrame]:
        losses, index = self.losses, pd.RangeIndex(1, self.max_k + 1, name="clusters")
        table = pd.DataFrame({"loss": losses}, index)
        if self.problem.sample.p == 2:
            # A run that was stopped has a loss above its sum of squares.
            table[["r2", "pseudo_f"]] = [(cut.r2, cut.pseudo_f) for cut in map(self.cut, index)]
        table["iterations"] = [len(solution.fit.losses) for solution in self.solutions]
        return {"losses": table} | self.space.component_tables()


@documented
@with_run_options
def kmeans_path(
    data: Any,
    max_k: int,
    *,
    algorithm: Algorithm = "auto",
    init: Init = "k-means++",
    p: float = 2,
    n_init: int | None = None,
    max_iter: int = 1000,
    tol: float = 0.0,
    seed: int = 0,
    **keywords: Unpack[Keywords],
) -> KMeansPath:
    """Run k-means for every k up to max_k, to see where the loss stops falling fast (the elbow).

    Parameters
    ----------
    data
        Rows by variables.
    max_k
        The most clusters to try.
    init
        The first centres: k-means++, random, random_partition, first, maximin, density, fastclus
        or ward. In Python also `DensitySeeds`, or a tree, which is cut at each k.

    Returns
    -------
    A `KMeansPath`, with `losses`, `knee` and `cut(k)`.

    Examples
    --------
    >>> path = kmeans_path([0, 2, 10, 12, 20, 22], 5)
    >>> path.losses.tolist(), path.cut(3).labels.tolist()
    ([406.0, 106.0, 6.0, 4.0, 2.0], [0, 0, 1, 1, 2, 2])
    """
    shared = Shared(**keywords)
    options = checked_options(algorithm, init, p, n_init, max_iter, tol, seed)
    if not suits_any_k(init):
        raise InputError(
            "Given centres, rows or clusters suit only one k. Give `init=` the name of a start."
        )
    with shared.job.running():
        problem = problem_for(data, shared, p, borrow=False)
        max_k = problem.checked_k("max_k", max_k)
        size = len(problem.space) * max_k * np.min_scalar_type(max_k).itemsize
        memory.require(size, t"The labels for every k", t"Lower `max_k=`.")
        solutions = _solutions(problem, max_k, options)
        return KMeansPath(problem, options, tuple(map(_compact, solutions)), shared.job)


def _solutions(problem: Problem, max_k: int, options: Options) -> Iterator[Solution]:
    """As `kmeans` solves each k. If the loss rises, restart from the centres for k - 1."""
    sample = problem.sample
    if options.searches and one_variable.suits(sample):
        yield from routes.exact_solutions(sample, range(1, max_k + 1), options)
        return
    # A small search takes only one thread, so several run at once, the longest first.
    side_by_side = [k for k in range(max_k, 1, -1) if options.searches and small.suits(sample, k)]
    solved = in_blocks(
        lambda place, _: routes.solve(problem, side_by_side[place], options),
        len(side_by_side), 1, t"Choosing seeds",
    )  # fmt: skip
    ready, last = dict(zip(side_by_side, solved, strict=True)), None
    for k in range(1, max_k + 1):
        solution = ready.get(k) or routes.solve(problem, k, options)
        if options.searches and last and solution.fit.loss > last.loss:
            centers = breathing.with_more_centers(sample, last, 1, generator(options.seed))
            how = Phrase("Start: the centres for k = {k:,}, and one more row.", k=k - 1)
            solution = Solution(routes.run_from(sample, centers, options), how)
        last = solution.fit
        yield solution


def _compact(solution: Solution) -> Solution:
    fit = solution.fit
    labels = fit.labels.astype(np.min_scalar_type(len(fit.centers)))
    return solution._replace(fit=replace(fit, labels=labels, scores=np.empty(0)))
