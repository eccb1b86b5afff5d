"""How much work the default search does: how many starts it makes, and on which rows."""

import math

import numpy as np

from julei.dynamic.rows.problem import distinct_rows
from julei.dynamic.rows.sample import Sample
from julei.dynamic.rows.sampling import coreset

LEAST_FALL = 5e-4  # On a large job, a run stops once its loss falls by less than this share.
_SMALL = 10_000  # A table of up to this many rows is searched whole, from several starts.
_CHEAP = 4e6  # With up to this many steps per iteration, every run goes on until it converges.


def rows_to_search(sample: Sample, k: int, random: np.random.Generator) -> Sample:
    """A coreset of a large table, or else the table itself."""
    n = len(sample.rows)
    if n <= max(_SMALL, 3 * coreset_size(n, k)) or sample.p == math.inf:
        return sample
    fewer = coreset(sample, coreset_size(n, k), random)
    return fewer if len(distinct_rows(fewer.rows, 3 * k)) == 3 * k else sample


def coreset_size(n: int, k: int) -> int:
    return max(4000, 50 * k, min(n // 12, 500 * k))


def is_cheap(sample: Sample, k: int) -> bool:
    return len(sample.rows) <= _SMALL and _steps(sample, k) <= _CHEAP


def starts_for(sample: Sample, k: int) -> int:
    if k == 1 or len(sample.rows) > _SMALL:
        return 1
    slowness = 1 if sample.p in (1, 2) else 10
    return int(np.clip(16 * _CHEAP / (_steps(sample, k) * slowness), 3, 16))


def starts_on_coreset(k: int) -> int:
    """A small k has a few very different local minima, which new starts are quickest to find."""
    return 1 if k == 1 else int(np.clip(64 // k, 1, 8))


def _steps(sample: Sample, k: int) -> int:
    n, v = sample.rows.shape
    return n * k * (v + 10)
