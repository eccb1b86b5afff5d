"""k-means‖ (Bahmani and others): two rounds draw candidates, which are then clustered in memory.

Each round draws rows by their scores from the nearest candidate so far. The first draws a few, and
each of these defines a *cell*: the rows nearest to it. The second draws thousands, weighted by
their inverse chances. The weights are then scaled so that each cell keeps its true total.
"""

from dataclasses import replace

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.data.foreign import in_pandas
from julei.data.on_dask import Part
from julei.dynamic.assign.row_tiles import nearest_of_few
from julei.dynamic.on_dask.problem import BlockProblem, Placing
from julei.dynamic.rows.problem import Problem, distinct_rows
from julei.dynamic.rows.sample import Sample, filled, loss_of, scores_to, stacked
from julei.dynamic.rows.sampling import drawn, drawn_rows, with_whole_weights
from julei.dynamic.search.effort import coreset_size
from julei.dynamic.starts.choice import Init, generator
from julei.text.errors import InputError
from julei.text.result import Result
from julei.text.wording import Phrase

_MOST_AT_FIRST = 15  # Candidates in the first round


def is_drawn(init: Init) -> bool:
    """True for the default start, False for a table of centres. Any other start is refused."""
    if isinstance(init, str) and init == "k-means++":
        return True
    if isinstance(init, str | Result) or np.asarray(in_pandas(init), object).ndim != 2:
        raise InputError(
            "With Dask data, the start is k-means‖ or a table of centres, with a row for each. "
            "Leave `init=` out, or pass such a table."
        )
    return False


def coreset_problem(
    problem: BlockProblem, k: int, random: np.random.Generator
) -> tuple[Problem, Phrase]:
    """The candidates as a problem in memory, and the note that describes this start."""
    draw = candidates(problem, k, coreset_size(int(problem.table.counts.sum()), k), random)
    how = Phrase(
        "Start: k-means‖, and a search among its {count:,} candidates.", count=len(draw.rows)
    )
    return replace(problem.probe, sample=draw), how


def candidates(problem: BlockProblem, k: int, size: int, random: np.random.Generator) -> Sample:
    """A coreset of about `size` rows. If the table has k distinct rows, so does the coreset."""
    if problem.table.counts.sum() <= size:
        return stacked(problem.gather(_all_rows))
    progress.report(t"Choosing seeds")
    centers = _first_round(problem, min(k, _MOST_AT_FIRST), random)
    draw = _second_round(problem, centers, size, random)
    if len(distinct_rows(draw.rows, k)) < k:
        draw = stacked([draw, problem.distinct(k)])
    return with_whole_weights(draw)


def _first_round(problem: BlockProblem, count: int, random: np.random.Generator) -> Floats:
    """One random row, and `count` more that are drawn by their scores from it."""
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
    """Half the draws are shared among the Dask blocks by their rows, and half by their losses."""
    counts = problem.table.counts
    losses, of_cells = map(np.array, zip(*problem.gather(_cells, centers), strict=True))
    shares = counts / counts.sum() + (losses / losses.sum() if losses.any() else 0.0)
    each = np.ceil(shares * size / 2).astype(int).tolist(), _seeds(problem, random)
    samples, labels = zip(*problem.gather(_draw, centers, each=each), strict=True)
    draw, cells, weights = stacked(samples), np.concatenate(labels), of_cells.sum(axis=0)
    drawn_weights = np.bincount(cells, draw.weights, len(centers))
    own = np.where(drawn_weights > 0, 1.0, weights)  # The weight of each first candidate
    draw = draw._replace(weights=draw.weights * (weights - own)[cells] / drawn_weights[cells])
    draw = stacked([draw, Sample(centers, own)])
    return draw.only(np.flatnonzero(draw.weights))


def _all_rows(placing: Placing, part: Part) -> Sample:
    return placing.of(part).sample


def _far_rows(
    placing: Placing, first: Floats, count: int, part: Part, seed: int
) -> tuple[float, Floats]:
    """The Dask block's loss, and `count` drawn rows, of which the caller takes its share."""
    sample = placing.of(part).sample
    chances = scores_to(sample, first) * sample.weights
    return float(chances.sum()), filled(sample, drawn(chances, count, generator(seed)))


def _cells(placing: Placing, centers: Floats, part: Part) -> tuple[float, Floats]:
    """The Dask block's loss, and the weight of its rows nearest to each candidate."""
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
    """A random seed for each Dask block, so that a repeated task draws the same rows."""
    return random.integers(1 << 62, size=len(problem.table.parts)).tolist()
