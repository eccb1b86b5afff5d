"""Optimal partitions from the definitions, sharing no code with Julei."""

from functools import cache
from itertools import combinations, pairwise

import numpy as np


class Oracle:
    def __init__(self, x, cost="squared", freq=None, weights=1.0, min_size=1):
        self.x = np.asarray(x, float).reshape(len(x), -1)
        self.n, self.cost, self.weights, self.min_size = len(x), cost, weights, min_size
        self.freq = np.ones(self.n, int) if freq is None else np.asarray(freq)
        self.diameter, self.least = cache(self.diameter), cache(self.least)

    def diameter(self, start, stop):
        if stop - start < self.min_size:
            return np.inf
        rows = np.arange(start, stop) % self.n
        run = (self.x[rows] - self.x[rows[0]]).repeat(self.freq[rows], axis=0)
        gaps = run - (np.median if self.cost == "median" else np.mean)(run, axis=0)
        return (self.weights * abs(gaps) ** (2 if self.cost == "squared" else 1)).sum()

    def loss(self, starts):
        return sum(self.diameter(*run) for run in pairwise([*starts, starts[0] + self.n]))

    def exhaustive(self, k, circular=False):
        choices = combinations(range(self.n), k)
        return min(self.loss(starts) for starts in choices if circular or starts[0] == 0)

    def least(self, k, stop, first=0):
        """Fisher's recurrence."""
        if k == 1:
            return self.diameter(first, stop)
        ways = (
            self.least(k - 1, s, first) + self.diameter(s, stop) for s in range(first + 1, stop)
        )
        return min(ways, default=np.inf)


def sequence(kind, n, v=1, seed=0):
    random = np.random.default_rng([n, v, seed])
    noise = random.normal(size=(n, v))
    levels = random.normal(size=(6, v))[np.sort(random.integers(6, size=n))]
    return {
        "noise": noise,
        "steps": 3 * levels + noise,
        "walk": noise.cumsum(axis=0),
        "trend": np.linspace(0, 1, n)[:, None] ** 2 + 0 * noise,
        "ties": np.round(noise),
        "constant runs": np.round(levels, 1),
        "constant": 0 * noise + 0.1,
        "outliers": noise + 1e10 * (random.random((n, 1)) < 2 / n),
        "far levels": np.round(noise, 2) + 1e10 * (np.arange(n)[:, None] > n / 2),
    }[kind]


KINDS = [
    "noise",
    "steps",
    "walk",
    "trend",
    "ties",
    "constant runs",
    "constant",
    "outliers",
    "far levels",
]
