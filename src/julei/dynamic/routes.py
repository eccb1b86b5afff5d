"""From checked options to the best run, and the sentences that say how it was found."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Literal, NamedTuple, get_args

import numpy as np

from julei.compute.arrays import Floats
from julei.dynamic.problem import Problem
from julei.dynamic.result import CenteredPartition, partition_of
from julei.dynamic.sample import Sample
from julei.dynamic.search import line, search, swaps
from julei.dynamic.starts.choice import Init, Start, generator, random_start, start_for
from julei.dynamic.updates import history
from julei.dynamic.updates.batch import lloyd
from julei.dynamic.updates.rowwise import hartigan, macqueen, sequential
from julei.dynamic.updates.run import Fit, Limits, Run, ending, lowest
from julei.text.errors import InputError, check_choice, check_count, check_number
from julei.text.wording import Phrase

Algorithm = Literal["auto", "lloyd", "sequential", "macqueen", "hartigan"]

_UPDATES: dict[str, tuple[Callable[[Run], None], Phrase]] = {
    "auto": (search.descend, Phrase("batch updates, then Hartigan's")),
    "lloyd": (lloyd, Phrase("batch updates (Lloyd)")),
    "sequential": (sequential, Phrase("sequential updates")),
    "macqueen": (macqueen, Phrase("MacQueen's updates")),
    "hartigan": (hartigan, Phrase("Hartigan's updates")),
}


_RUN_OPTIONS = """
algorithm
    How rows change cluster: all at once (lloyd), or one by one (sequential, macqueen,
    hartigan). By default, a search for the lowest loss, which is exact for one variable.
p
    The loss is the sum of |x - centre|^p. Centres are medians for 1, means for 2, and
    midranges for inf.
n_init
    How many random starts to make. By default from 16 on a small table to 1 on a large job.
max_iter
    The most iterations of a run. After them the rows are assigned to the last centres.
tol
    Stop once no centre moves farther than this share of the smallest distance between the
    first centres. With 0, stop when no row changes cluster.
missing
    With missing values: stop with an error, drop those rows, or use the values present.
"""


def with_run_options[F: Callable[..., object]](function: F) -> F:
    """Describe the options that `kmeans` and `kmeans_path` share, at the end of the Parameters."""
    text = inspect.cleandoc(function.__doc__ or "")
    function.__doc__ = text.replace("\n\nReturns\n", f"{_RUN_OPTIONS}\nReturns\n")
    return function


class Solution(NamedTuple):
    fit: Fit
    how: Phrase  # How it started
    keeps_order: bool = False  # The user has numbered the clusters.


@dataclass(frozen=True, eq=False)
class Options:
    algorithm: Algorithm
    init: Init
    n_init: int | None
    limits: Limits
    seed: int

    @property
    def searches(self) -> bool:
        """Whether the centres are left wholly to Julei. Any other start is followed as it is."""
        is_default = isinstance(self.init, str) and self.init == "k-means++"
        return self.algorithm == "auto" and is_default and self.limits.max_iter > 0


def checked_options(
    algorithm: Algorithm,
    init: Init,
    p: float,
    n_init: int | None,
    max_iter: int,
    tol: float,
    seed: int,
) -> Options:
    check_choice("algorithm", algorithm, get_args(Algorithm))
    if check_number("p", p) != 2 and algorithm not in ("auto", "lloyd"):
        raise InputError(
            f"The {algorithm} update moves means, so it needs p = 2. For another p, use "
            '`algorithm="lloyd"`.'
        )
    if not 0 <= check_number("tol", tol) < float("inf"):
        raise InputError(f"tol must be finite and at least 0; got {tol:g}.")
    if isinstance(max_iter, bool) or not isinstance(max_iter, int | np.integer) or max_iter:
        check_count("max_iter", max_iter)
    if n_init is not None:
        check_count("n_init", n_init)
    generator(seed)
    return Options(algorithm, init, n_init, Limits(int(max_iter), float(tol)), seed)


def solve(problem: Problem, k: int, options: Options) -> Solution:
    sample = problem.sample
    if options.searches and line.is_line(sample):
        return next(exact_solutions(sample, range(k, k + 1), options))
    if options.searches:
        return _searched(sample, k, options)
    start, random = start_for(problem, k, options.init), generator(options.seed)
    count = start.count(options.n_init, search.starts_for(sample, k))
    fit = lowest(follow(sample, start.draw(random), options) for _ in range(count))
    return Solution(fit, _how_started(start, count, options), start.keeps_order)


def exact_solutions(sample: Sample, counts: range, options: Options) -> Iterator[Solution]:
    how = Phrase(
        "This is the exact optimum. With one variable it needs no start and no iterations."
    )
    for centers in line.optimal_centers(sample, counts):
        fit = follow(sample, centers, replace(options, algorithm="lloyd"))
        yield Solution(replace(fit, is_exact=True), how)


def follow(sample: Sample, centers: Floats, options: Options) -> Fit:
    run = Run(sample, centers, options.limits)
    _UPDATES[options.algorithm][0](run)
    return run.finish()


def _searched(sample: Sample, k: int, options: Options) -> Solution:
    random, is_cheap = generator(options.seed), search.is_cheap(sample, k)
    fewer = search.fewer_rows(sample, k, random)
    start = random_start(fewer, k, "k-means++")
    usual = search.starts_for(sample, k) if fewer is sample else search.starts_on_stand_in(k)
    count = start.count(options.n_init, usual)
    limits = options.limits if is_cheap else options.limits._replace(patience=search.PATIENCE)
    if swaps.suits(sample, k):
        fit = _best_of(sample, swaps.proposals(sample, k, count, limits.max_iter, random), options)
    else:
        fit = lowest(search.explore(fewer, start.draw(random), limits) for _ in range(count))
        patience = 3 if search.starts_for(sample, k) > 8 else 1
        fit = search.breathe(fewer, fit, limits, patience, random)
    if fewer is not sample:
        fit = history.estimated(fit, sample.weights.sum() / fewer.weights.sum())
    if not is_cheap:
        fit = history.continued(fit, follow(sample, fit.centers, options))
    return Solution(fit, _how_started(start, count, options))


def _best_of(sample: Sample, found: swaps.Proposals, options: Options) -> Fit:
    """An ordinary run from the proposed centres, with the history that led to them."""
    runs = [follow(sample, centers, options) for centers in found.centers]
    fit = lowest(runs)
    if found.swapped:
        return reduce(partial(history.relocated, 2), [*found.swapped[:-1], fit], found.start)
    if fit is runs[0]:  # It began one iteration after the seeds.
        return history.continued(history.through(sample, [found.start.seeds, fit.seeds]), fit)
    return history.continued(found.start, fit)


def _how_started(start: Start, count: int, options: Options) -> Phrase:
    if not start.is_random:
        return start.note
    return Phrase(
        "Start: {start} (starts: {count:,}, seed: {seed}).",
        start=start.description,
        count=count,
        seed=options.seed,
    )


def method_of(p: float, options: Options) -> Phrase:
    if p == 2:
        name = Phrase("k-means")
    else:
        name = Phrase("k-medians") if p == 1 else Phrase("L_p clustering with p = {p:g}", p=p)
    if options.algorithm == "auto":
        return name
    return Phrase("{name} by {updates}", name=name, updates=_UPDATES[options.algorithm][1])


def reported(problem: Problem, solution: Solution, options: Options) -> CenteredPartition:
    method = method_of(problem.sample.p, options)
    return partition_of(problem, solution.fit, method, notes_on(solution), solution.keeps_order)


def notes_on(solution: Solution) -> list[Phrase]:
    fit, how, _ = solution
    if fit.is_exact:
        return [how]
    notes = [how]
    if fit.estimated:
        template = "Up to iteration {count:,} a draw of the rows is used, and losses are estimates."
        notes.append(Phrase(template, count=fit.estimated))
    if fit.relocations:
        notes.append(
            Phrase(
                "The best start ended at a loss of {loss:.6g}. A search then lowered it by "
                "relocating centres, which counts as one iteration each time: {iterations}.",
                loss=fit.losses[fit.relocations[0] - 1],
                iterations=", ".join(map(str, fit.relocations)),
            )
        )
    notes.append(ending(fit.converged, len(fit.losses)))
    if fit.reseeded:
        notes.append(
            Phrase(
                "Empty clusters reseeded with the row farthest from its centre: {count:,}.",
                count=fit.reseeded,
            )
        )
    return notes
