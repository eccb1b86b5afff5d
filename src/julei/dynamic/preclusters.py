"""Many small clusters, for a tree to be built on their means.

They need only be small, not converged. So their centres are fitted to a coreset of the rows,
and one pass gives every row its nearest centre: O(n m v) time, and O(n) memory beyond the table.
"""

from typing import Any

import numpy as np

from julei.compute import progress
from julei.compute.arrays import Floats, Ints
from julei.compute.on_dask import is_dask
from julei.dynamic.assign.assignment import Assignment
from julei.dynamic.rows.problem import distinct_rows, problem_for
from julei.dynamic.rows.sample import Sample
from julei.dynamic.rows.sampling import coreset
from julei.dynamic.starts.choice import generator
from julei.dynamic.starts.plusplus import plusplus_rows
from julei.dynamic.updates.batch import lloyd
from julei.dynamic.updates.run import Limits, Run
from julei.measure.keywords import Shared
from julei.partition.numbering import by_first_appearance
from julei.partition.plain import PlainPartition
from julei.text.wording import Phrase
lazy from julei.dynamic.on_dask.preclusters import about_centers
lazy from julei.dynamic.on_dask.problem import block_problem
lazy from julei.dynamic.on_dask.seeds import candidates

_TO_SEED, _TO_FIT = 8, 50  # Rows drawn per centre, to choose seeds and to iterate
_FEWEST = 20_000  # A table of up to this many rows is used whole.
_ITERATIONS = 8
_ROWS_AT_ONCE = 1 << 19


def preclusters(data: Any, m: int, shared: Shared, seed: int) -> PlainPartition:
    """All rows in at most m clusters, numbered by first appearance."""
    random, method = generator(seed), Phrase("preliminary clusters")
    if is_dask(data):
        blocks = block_problem(data, shared)
        draw = candidates(blocks, m, max(_FEWEST, _TO_FIT * m), random)
        return about_centers(blocks, fitted_centers(draw, m, random), method)
    problem = problem_for(data, shared, borrow=False)
    labels = _nearest(problem.sample, fitted_centers(problem.sample, m, random))
    return PlainPartition(problem.space, by_first_appearance(labels), method)


def fitted_centers(sample: Sample, m: int, random: np.random.Generator) -> Floats:
    """m centres, or fewer if the sample has fewer distinct rows."""
    many = _draw(sample, max(_FEWEST, _TO_FIT * m), random)
    if len(distinct := distinct_rows(many.rows, m + 1)) <= m:
        return many.rows[distinct]
    few = _draw(many, _TO_SEED * m, random)
    if len(distinct_rows(few.rows, m)) < m:
        few = many
    run = Run(many, few.rows[plusplus_rows(few, m, random)], Limits(_ITERATIONS))
    lloyd(run)
    return run.centers


def _draw(sample: Sample, size: int, random: np.random.Generator) -> Sample:
    return sample if len(sample.rows) <= size else coreset(sample, size, random)


def _nearest(sample: Sample, centers: Floats) -> Ints:
    labels = np.empty(len(sample.rows), np.int64)
    for start in range(0, len(labels), _ROWS_AT_ONCE):
        progress.report(t"Making preclusters", start / len(labels))
        some = slice(start, start + _ROWS_AT_ONCE)
        labels[some] = Assignment(Sample(sample.rows[some], sample.weights[some]), centers).labels
    return labels
