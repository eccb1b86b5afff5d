"""Agglomerative clustering straight from the table of coefficients, sharing no code with Julei."""

import numpy as np
from pytest import approx

GEOMETRIC = ("ward", "centroid", "median")


def coefficients(method, n_k, n_l, n_j, beta):
    n_m = n_k + n_l
    if not isinstance(method, str):
        return method.a_k, method.a_l, method.b, method.g
    return {
        "single": (0.5, 0.5, 0, -0.5),
        "complete": (0.5, 0.5, 0, 0.5),
        "average": (n_k / n_m, n_l / n_m, 0, 0),
        "mcquitty": (0.5, 0.5, 0, 0),
        "flexible": ((1 - beta) / 2, (1 - beta) / 2, beta, 0),
        "flexible_average": ((1 - beta) * n_k / n_m, (1 - beta) * n_l / n_m, beta, 0),
        "median": (0.5, 0.5, beta, 0),
        "centroid": (n_k / n_m, n_l / n_m, -n_k * n_l / n_m**2, 0),
        "ward": ((n_j + n_k) / (n_j + n_m), (n_j + n_l) / (n_j + n_m), -n_j / (n_j + n_m), 0),
    }[method]


class Oracle:
    """A cluster goes by its first row. With `ordered`, only neighbours may merge."""

    def __init__(self, distances, method, squared=None, beta=-0.25, ordered=False):
        self.power = 2 if (method in GEOMETRIC if squared is None else squared) else 1
        self.d = np.array(distances, float) ** self.power
        self.method, self.beta, self.ordered = method, beta, ordered
        self.live, self.sizes = list(range(len(self.d))), np.ones(len(self.d))

    def closest_pairs(self, tolerance=1e-12):
        """In SAS's order: by the later cluster, then the earlier."""
        live = np.array(self.live)
        later, earlier = np.tril_indices(len(live), -1)
        if self.ordered:
            later, earlier = later[later == earlier + 1], earlier[later == earlier + 1]
        values = self.d[live[later], live[earlier]]
        tied = values <= values.min() + abs(values.min()) * tolerance
        return list(zip(live[earlier[tied]], live[later[tied]], strict=True))

    def height(self, k, l):  # noqa: E741
        return max(self.d[k, l], 0) ** (1 / self.power)

    def merge(self, k, l):  # noqa: E741
        d, sizes = self.d, self.sizes
        a_k, a_l, b, g = coefficients(self.method, sizes[k], sizes[l], sizes, self.beta)
        d[k] = d[:, k] = a_k * d[k] + a_l * d[l] + b * d[k, l] + g * abs(d[k] - d[l])
        sizes[k] += sizes[l]
        self.live.remove(l)

    def run(self):
        """The pairs, heights and tie flags."""
        steps = []
        while len(self.live) > 1:
            pair, *others = self.closest_pairs()
            steps.append((pair, self.height(*pair), bool(others)))
            self.merge(*pair)
        return map(list, zip(*steps, strict=True))

    def replay(self, tree):
        """Check that every merge of a tree is a minimum, at the height that it states."""
        for pair, height in zip(pairs_of(tree), tree.linkage[:, 2], strict=True):
            assert self.height(*pair) == approx(height, rel=1e-9, abs=1e-12)
            assert self.height(*self.closest_pairs()[0]) == approx(height, rel=1e-9, abs=1e-12)
            self.merge(*pair)


def pairs_of(tree):
    first_row = list(range(len(tree.linkage) + 1))
    pairs = []
    for a, b in tree.linkage[:, :2].astype(int):
        pairs.append(tuple(sorted((first_row[a], first_row[b]))))
        first_row.append(pairs[-1][0])
    return pairs
