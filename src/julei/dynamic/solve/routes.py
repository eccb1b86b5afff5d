"""Choosing the algorithm for the options and the table, and running it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from julei.compute.arrays import Floats
from julei.dynamic.result import CenteredPartition, Origin, partition_of
from julei.dynamic.rows.problem import Problem
from julei.dynamic.rows.sample import Sample
from julei.dynamic.search import breathing, effort, one_variable, small
from julei.dynamic.solve.notes import EXACT, method_of, notes_on
from julei.dynamic.solve.options import Options
from julei.dynamic.starts.choice import generator, random_start, start_for
from julei.dynamic.updates import history
from julei.dynamic.updates.batch import lloyd
from julei.dynamic.updates.rowwise import hartigan, lloyd_then_hartigan, macqueen, sequential
from julei.dynamic.updates.run import Fit, Run, lowest
from julei.text.wording import Phrase

UPDATES = {
    "auto": lloyd_then_hartigan,
    "lloyd": lloyd,
    "sequential": sequential,
    "macqueen": macqueen,
    "hartigan": hartigan,
}


class Solution(NamedTuple):
    fit: Fit
    start_note: Phrase
    keeps_order: bool = False  # The user's `init` has numbered the clusters.


def solve(problem: Problem, k: int, options: Options) -> Solution:
    sample = problem.sample
    if options.searches and one_variable.suits(sample):
        return next(exact_solutions(sample, range(k, k + 1), options))
    if options.searches:
        return _search(sample, k, options)
    start, random = start_for(problem, k, options.init), generator(options.seed)
    count = start.count(options.n_init, effort.starts_for(sample, k))
    fit = lowest(run_from(sample, start.draw(random), options) for _ in range(count))
    return Solution(fit, start.note_for(count, options.seed), start.keeps_order)


def exact_solutions(sample: Sample, counts: range, options: Options) -> Iterator[Solution]:
    for centers in one_variable.optimal_centers(sample, counts):
        fit = run_from(sample, centers, replace(options, algorithm="lloyd"))
        yield Solution(replace(fit, is_exact=True), EXACT)


def run_from(sample: Sample, centers: Floats, options: Options) -> Fit:
    run = Run(sample, centers, options.limits)
    UPDATES[options.algorithm](run)
    return run.finish()


def _search(sample: Sample, k: int, options: Options) -> Solution:
    """A large job stops each run early, perhaps on a coreset, and then finishes on all rows."""
    random, is_cheap = generator(options.seed), effort.is_cheap(sample, k)
    fewer = effort.rows_to_search(sample, k, random)
    start = random_start(fewer, k, "k-means++")
    usual = effort.starts_for(sample, k) if fewer is sample else effort.starts_on_coreset(k)
    count = start.count(options.n_init, usual)
    limits = options.limits if is_cheap else options.limits._replace(least_fall=effort.LEAST_FALL)
    if small.suits(sample, k):
        seeds, centers, loss = small.proposals(sample, k, count, limits.max_iter, random)
        fit = breathing.descend(sample, seeds, limits)
        if loss < fit.loss * (1 - 1e-10):
            swapped = breathing.descend(sample, centers, limits)
            fit = fit if lowest([fit, swapped]) is fit else history.relocated(2, fit, swapped)
    else:
        fit = lowest(breathing.descend(fewer, start.draw(random), limits) for _ in range(count))
        tries = 3 if effort.starts_for(sample, k) > 8 else 1
        fit = breathing.improve(fewer, fit, limits, tries, random)
    if fewer is not sample:
        fit = history.estimated(fit, sample.weights.sum() / fewer.weights.sum())
    if not is_cheap:
        fit = history.continued(fit, run_from(sample, fit.centers, options))
    return Solution(fit, start.note_for(count, options.seed))


def reported(problem: Problem, solution: Solution, options: Options) -> CenteredPartition:
    fit, start_note, keeps_order = solution
    method = method_of(problem.sample.p, options.algorithm)
    origin = Origin(problem, options.algorithm, options.limits, fit.seeds, options.searches)
    return partition_of(problem, fit, method, notes_on(fit, start_note), keeps_order, origin)
