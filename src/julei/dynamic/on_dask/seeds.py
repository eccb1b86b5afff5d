"""k-means‖ (Bahmani and others): two rounds draw candidates, which are then clustered in memory.

Each round draws rows by their scores from the nearest candidate so far: the first a few, and the
second thousands, which are weighted by their inverse chances. Each earlier candidate and those of
them nearest to it are then made to weigh as much as all the rows that are nearest to it.
"""

from dataclasses import replace

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.data.on_dask import Part
from julei.dynamic.assign.tiles import nearest_of_few
from julei.dynamic.on_dask.problem import BlockProblem, Placing
from julei.dynamic.problem import Problem, distinct_rows
from julei.dynamic.sample import Sample, filled, loss_of, own_scores, stacked
from julei.dynamic.search.draws import drawn_rows, with_whole_weights
from julei.dynamic.search.search import stand_in_size
from julei.dynamic.starts.choice import Init, generator
from julei.dynamic.starts.plusplus import drawn
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase

_MOST_AT_FIRST = 15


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
    if problem.table.counts.sum() <= size:
        return stacked(problem.gather(_all_rows))
    progress.report("Choosing seeds")
    centers = _first_round(problem, min(k, _MOST_AT_FIRST), random)
    draw = _second_round(problem, centers, size, random)
    if len(distinct_rows(draw.rows, k)) < k:
        draw = stacked([draw, problem.distinct(k)])
    return with_whole_weights(draw)


def _first_round(problem: BlockProblem, count: int, random: np.random.Generator) -> Floats:
    """Any row, and so many more by their scores from it."""
    probe = problem.probe.sample
    first = filled(probe, drawn(probe.weights, 1, random))
    blocks = problem.gather(_far_rows, first, count, each=(_seeds(problem, random),))
    losses = np.array([loss for loss, _ in blocks])
    shares = np.bincount(drawn(losses, count, random), minlength=len(blocks))
    found = [rows[:share] for (_, rows), share in zip(blocks, shares, strict=True)]
    return np.vstack([first, *found])


def _second_round(
    problem: BlockProblem, centers: Floats, size: int, random: np.random.Generator
) -> Sample:
    """Half the draws are shared among the blocks by their rows, and half by their losses."""
    counts = problem.table.counts
    losses, of_cells = map(np.array, zip(*problem.gather(_cells, centers), strict=True))
    shares = counts / counts.sum() + (losses / losses.sum() if losses.any() else 0.0)
    each = np.ceil(shares * size / 2).astype(int).tolist(), _seeds(problem, random)
    samples, labels = zip(*problem.gather(_draw, centers, each=each), strict=True)
    draw, cells, weights = stacked(samples), np.concatenate(labels), of_cells.sum(axis=0)
    drawn_weights = np.bincount(cells, draw.weights, len(centers))
    own = np.where(drawn_weights > 0, 1.0, weights)  # What each candidate weighs itself
    draw = draw._replace(weights=draw.weights * (weights - own)[cells] / drawn_weights[cells])
    draw = stacked([draw, Sample(centers, own)])
    return draw.only(np.flatnonzero(draw.weights))


def _all_rows(placing: Placing, part: Part) -> Sample:
    return placing.of(part).sample


def _far_rows(
    placing: Placing, first: Floats, count: int, part: Part, seed: int
) -> tuple[float, Floats]:
    """The block's loss, and as many rows as it may be asked for."""
    sample = placing.of(part).sample
    chances = own_scores(sample, first, np.zeros(len(sample.rows), np.int64))
    chances *= sample.weights
    return float(chances.sum()), filled(sample, drawn(chances, count, generator(seed)))


def _cells(placing: Placing, centers: Floats, part: Part) -> tuple[float, Floats]:
    """The block's loss, and the weight of its rows nearest to each candidate."""
    sample = placing.of(part).sample
    labels, scores = part.cache["nearest"] = nearest_of_few(sample, centers)
    weights = np.bincount(labels, sample.weights, len(centers)).astype(float)
    return loss_of(sample, scores), weights


def _draw(
    placing: Placing, centers: Floats, part: Part, size: int, seed: int
) -> tuple[Sample, Ints]:
    sample = placing.of(part).sample
    labels, scores = part.cache.pop("nearest", None) or nearest_of_few(sample, centers)
    rows, weights = drawn_rows(sample.weights, scores, size, generator(seed))
    return sample.only(rows, weights), labels[rows]


def _seeds(problem: BlockProblem, random: np.random.Generator) -> list[int]:
    """One for each block, so that a task that is repeated draws the same."""
    return random.integers(1 << 62, size=len(problem.table.parts)).tolist()
