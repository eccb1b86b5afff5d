"""Density linkage against Julei's own single linkage, and EML against its Ward's.

The peers build other trees, so what is checked is a relation that must hold between the two.
"""

from functools import partial

import numpy as np

from benchmarks.jobs import Contender, Job, Lazy, blobs, chain, close, duplicates, grid, noise

jl = Lazy("julei")


def ours(method, **options):
    return Contender(lambda x: jl.hierarchical(x, method, **options), lambda tree: tree.linkage)


def density(method, shape, **ball):
    ((name, size),) = ball.items()

    def agree(ours, single):
        if name == "radius":  # The parts that never join are those of single linkage at the radius.
            return (ours[:, 2] == ours[-1, 2]).sum() == (single[:, 2] > size).sum()
        # A ball reaches at least to the nearest row, and holds `size` rows.
        return ours[:, 2].min() >= single[0, 2] / size ** (1 / 3) and ours[-1, 3] == single[-1, 3]

    return Job(
        f"{method} 200,000 × 3 {shape.__name__}, {name} {size}",
        partial(shape, 200_000, 3),
        ours(method, **ball),
        {"single linkage": ours("single")},
        1 / 3,
        agree,
    )


def eml(shape, v):
    def agree(ours, ward):
        """The first merge is as high, and the squared heights add up to the same total."""
        return close(ours[0, 2], ward[0, 2]) and close(
            *(np.sum(z[:, 2] ** 2) for z in (ours, ward))
        )

    name = f"eml 2,000 × {v} {shape.__name__}"
    return Job(name, partial(shape, 2_000, v), ours("eml"), {"ward": ours("ward")}, 1 / 20, agree)


JOBS = [
    density("density", blobs, neighbors=10),
    density("twostage", blobs, neighbors=10),
    density("density", noise, neighbors=10),
    density("density", blobs, radius=0.2),
    eml(blobs, 10),
    eml(noise, 2),
    eml(grid, 2),
    eml(chain, 2),
    eml(duplicates, 3),
]
