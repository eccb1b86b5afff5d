"""k-means‖ (Bahmani and others): a few passes draw candidates, which are then clustered in memory.

Each round draws rows with chances in proportion to their scores from the nearest candidate so far.
The last draws thousands. Those are weighted by their inverse chances, which spares the pass that
would count the rows nearest to each.
"""

from dataclasses import replace

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats
from julei.data.blockwise import Part
from julei.dynamic.assignment import Assignment
from julei.dynamic.blockwise.problem import BlockProblem, Placing
from julei.dynamic.draws import weighted_draw, with_whole_weights
from julei.dynamic.problem import Problem, distinct_rows
from julei.dynamic.sample import Sample, filled, own_scores, stacked
from julei.dynamic.search import stand_in_size
from julei.dynamic.starts.choice import Init, generator
from julei.dynamic.starts.plusplus import drawn
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase

_ROUNDS = 2  # Before the last
_MOST_PER_ROUND = 15


def is_drawn(init: Init) -> bool:
    """Whether the start is left to k-means‖, and is not a table of centres."""
    if isinstance(init, str) and init == "k-means++":
        return True
    if isinstance(init, str | Result) or (
        not hasattr(init, "columns") and np.asarray(init, object).ndim != 2
    ):
        raise InputError(
            "With Dask data, the start is k-means‖ or a table of centres, with a row for each. "
            "Leave `init=` out, or pass such a table."
        )
    return False


def stand_in_for(
    problem: BlockProblem, k: int, random: np.random.Generator
) -> tuple[Problem, Phrase]:
    """The candidates, in which to search for k centres; and the sentence that says so."""
    draw = candidates(problem, k, stand_in_size(int(problem.table.counts.sum()), k), random)
    how = Phrase(
        "Start: k-means‖, and a search among its {count:,} candidates.", count=len(draw.rows)
    )
    return replace(problem.probe, sample=draw), how


def candidates(problem: BlockProblem, k: int, size: int, random: np.random.Generator) -> Sample:
    """About `size` weighted rows that stand in for all. If the table has k distinct, so do they."""
    table, probe = problem.table, problem.probe.sample
    if table.counts.sum() <= size:
        return stacked(problem.gather(_all_rows))
    centers, count = filled(probe, drawn(probe.weights, 1, random)), min(k, _MOST_PER_ROUND)
    for done in range(_ROUNDS):
        progress.report("Choosing seeds", done / (_ROUNDS + 1))
        blocks = problem.gather(_far_rows, centers, count, each=(_seeds(problem, random),))
        totals = np.array([total for total, _ in blocks])
        shares = np.bincount(drawn(totals, count, random), minlength=len(blocks))
        found = [rows[:share] for (_, rows), share in zip(blocks, shares, strict=True)]
        centers = np.vstack([centers, *found])
    each = table.shares(size), _seeds(problem, random)
    draw = stacked(problem.gather(_draw, centers, each=each))
    if len(distinct_rows(draw.rows, k)) < k:
        draw = stacked([draw, problem.distinct(k)])
    return with_whole_weights(draw)


def _all_rows(placing: Placing, part: Part) -> Sample:
    return placing.of(part).sample


def _far_rows(
    placing: Placing, centers: Floats, count: int, part: Part, seed: int
) -> tuple[float, Floats]:
    """The block's loss, and as many rows as it may be asked for."""
    sample = placing.of(part).sample
    chances = sample.weights * _least_scores(part, sample, centers)
    return float(chances.sum()), filled(sample, drawn(chances, count, generator(seed)))


def _draw(placing: Placing, centers: Floats, part: Part, size: int, seed: int) -> Sample:
    sample = placing.of(part).sample
    scores = _least_scores(part, sample, centers)
    part.cache.pop("scores", None)
    return weighted_draw(sample, scores, size, generator(seed))


def _seeds(problem: BlockProblem, random: np.random.Generator) -> list[int]:
    """One for each block, so that a task that is repeated draws the same."""
    return random.integers(1 << 62, size=len(problem.table.parts)).tolist()


def _least_scores(part: Part, sample: Sample, centers: Floats) -> Floats:
    """From each row to the nearest of the centres, which only grow in number."""
    known, scores = part.cache.pop("scores", (0, np.inf))
    if len(centers) - known == 1:
        scores = np.minimum(
            scores, own_scores(sample, centers[known:], np.zeros(len(sample.rows), np.int64))
        )
    elif len(centers) > known:
        scores = np.minimum(scores, Assignment(sample, centers[known:]).scores())
    part.cache["scores"] = len(centers), scores
    return scores
