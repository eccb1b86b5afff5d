"""Optimal partitions, against ruptures and the Rust ckmeans."""

from functools import partial

import numpy as np

from benchmarks.jobs import Contender, Job, Lazy, close, noise

jl, ruptures, ckmeans = Lazy("julei"), Lazy("ruptures"), Lazy("ckmeans")


def steps(n, v):
    random = np.random.default_rng(5)
    return (
        noise(n, v)
        + 3
        * random.normal(size=(10, v))[np.searchsorted(np.sort(random.random(9)), np.arange(n) / n)]
    )


def walk(n, v):
    return noise(n, v).cumsum(axis=0)


def trend(n, v):
    return np.linspace(0, 1, n)[:, None] ** np.linspace(1.5, 2, v)


def season(n, v):
    return 2 * np.sin(2 * np.pi * (np.arange(n)[:, None] / n + np.arange(v) / 20)) + noise(n, v)


def with_losses(result):
    return result, result.losses


def ours(k=10, **options):
    return Contender(
        lambda x: with_losses(jl.segment(x, k, **options)), lambda found: found[0].starts(k)[1:]
    )


def kernel_cpd(**options):
    return Contender(
        lambda x: ruptures.KernelCPD("linear", min_size=1).fit(x).predict(9),
        lambda ends: ends[:-1],
        **options,
    )


def every_rotation(x):
    return np.min(
        [jl.segment(np.roll(x, shift, axis=0), 8).losses for shift in range(len(x))], axis=0
    )


def median_loss(x, starts):
    return sum(abs(run - np.median(run)).sum() for run in np.split(x, starts))


def breaks(k):
    return Job(
        f"breaks 1,000,000, k {k}",
        lambda: np.exp(noise(1_000_000, 1)[:, 0] / 2),
        Contender(lambda x: jl.breaks(x, k).cut(k), lambda classes: classes.loss),
        {
            "ckmeans": Contender(
                lambda x: ckmeans.ckmeans(x, k),
                lambda classes: sum(len(each) * np.var(each) for each in classes),
            )
        },
        2,
        lambda ours, theirs: abs(ours / theirs - 1) < 1e-7,
    )


JOBS = [
    *(
        Job(
            f"segment 20,000 × {v} {shape.__name__}",
            partial(shape, 20_000, v),
            ours(),
            {"ruptures KernelCPD": kernel_cpd()},
            target,
            # On a smooth trend, neighbouring cuts differ by less than the peer's rounding.
            (lambda ours, theirs: np.abs(ours - theirs).max() <= 2) if shape is trend else close,
        )
        for shape, target in [(steps, 40), (walk, 40), (noise, 8), (trend, 8)]
        for v in (1, 8)
    ),
    Job(
        "segment 1,000,000 × 1 steps",
        partial(steps, 1_000_000, 1),
        ours(),
        {"ruptures KernelCPD on 20,000 rows": kernel_cpd(prepare=lambda x: x[::50].copy())},
        1,
        lambda ours, theirs: np.median(np.abs(ours / 50 - theirs)) < 5,
    ),
    Job(
        "segment 500 × 1 median",
        partial(steps, 500, 1),
        ours(cost="median"),
        {
            "ruptures Dynp": Contender(
                lambda x: ruptures.Dynp("l1", min_size=1, jump=1).fit(x).predict(9),
                lambda ends: ends[:-1],
            )
        },
        200,
        # The peer allows no run of one row, so its loss may be higher.
        lambda ours, theirs: (
            median_loss(steps(500, 1), ours) <= median_loss(steps(500, 1), theirs) * (1 + 1e-12)
        ),
    ),
    Job(
        "segment 100,000 × 1 median",
        partial(steps, 100_000, 1),
        ours(cost="median"),
    ),
    *(
        Job(f"segment 20,000 × 4 {cost}", partial(steps, 20_000, 4), ours(cost=cost))
        for cost in ("median", "absolute")
    ),
    Job(
        "segment circular 365 × 5, k 8",
        partial(season, 365, 5),
        Contender(lambda x: jl.segment(x, 8, circular=True).losses),
        {"every rotation in Julei": Contender(every_rotation)},
    ),
    *map(breaks, (10, 50)),
    Job(
        "ordered ward 1,000,000 × 2",
        partial(walk, 1_000_000, 2),
        Contender(lambda x: jl.hierarchical(x, ordered=True), lambda _: None),
    ),
]
