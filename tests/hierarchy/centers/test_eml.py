"""EML against every pair's D, worked out afresh at each step."""

import itertools
import math

import numpy as np
import pytest

import julei as jl
from julei.compute.kernel import Kernel
from julei.hierarchy.centers import eml


def squares(x):
    return ((x - x.mean(axis=0)) ** 2).sum()


def oracle(x, penalty=2.0, freq=None, start=0.0):
    """The nodes of each merge, whether it was tied, and its D."""
    freq = np.ones(len(x), int) if freq is None else freq
    clusters = {i: ([i], np.repeat(x[i : i + 1], freq[i], axis=0)) for i in range(len(x))}
    values, within = freq.sum() * x.shape[1], start
    for step in range(len(x) - 1):
        found = []
        for k, j in itertools.combinations(clusters, 2):
            (rows_a, a), (rows_b, b) = clusters[k], clusters[j]
            m, n = len(a), len(b)
            between = ((a.mean(axis=0) - b.mean(axis=0)) ** 2).sum() * m * n / (m + n)
            reward = (m + n) * math.log(m + n) - m * math.log(m) - n * math.log(n)
            d = values * math.log1p(between / within) - penalty * reward if within else between
            found.append((d, sorted([min(rows_a), min(rows_b)])[::-1], k, j, between))
        least = min(each[0] for each in found)
        tied = [each for each in found if each[0] <= least + 1e-12 * (100 + abs(least))]
        _, _, k, j, between = min(tied, key=lambda each: each[1])
        yield {k, j}, len(tied) > 1, least if within else np.nan
        (rows_a, a), (rows_b, b) = clusters.pop(k), clusters.pop(j)
        clusters[len(x) + step], within = (rows_a + rows_b, np.vstack([a, b])), within + between


def assert_same(tree, expected):
    pairs, ties, values = zip(*expected, strict=True)
    assert [set(pair) for pair in tree.children.tolist()] == list(pairs)
    assert tree.ties.tolist() == list(ties)
    assert tree.history["log_likelihood_ratio"].tolist() == pytest.approx(values, nan_ok=True)


@pytest.mark.parametrize("penalty", [0, 2, 30, 100_000])
@pytest.mark.parametrize("kind", ["noise", "grid"])
def test_merges(kind, penalty, kernels):
    random = np.random.default_rng(penalty)
    x = random.normal(size=(40, 2)) if kind == "noise" else 1.0 * random.integers(6, size=(40, 2))
    assert_same(jl.hierarchical(x, "eml", penalty=penalty), oracle(x, penalty))


def test_a_full_grid():
    x = np.random.default_rng(4).permutation(np.indices((7, 8)).reshape(2, -1).T) / 10
    assert_same(jl.hierarchical(x, "eml"), oracle(x))


def test_rows_that_are_clusters():
    random = np.random.default_rng(5)
    x, freq = random.normal(size=(25, 3)), random.integers(1, 30, 25)
    assert_same(jl.hierarchical(x, "eml", freq=freq), oracle(x, freq=freq))
    tree = jl.hierarchical(x, "eml", freq=freq, rmsstd=np.full(25, 0.2))
    assert_same(tree, oracle(x, freq=freq, start=3 * 0.04 * (freq - 1).sum()))


def test_without_a_penalty_it_is_ward():
    x = np.random.default_rng(6).normal(size=(600, 4)) + 1e6
    ours, ward = jl.hierarchical(x, "eml", penalty=0), jl.hierarchical(x, "ward")
    assert (ours.children == ward.children).all()
    assert ours.heights == pytest.approx(ward.heights)


def test_the_log_likelihood_is_that_of_the_mixture():
    x = np.random.default_rng(7).normal(size=(30, 2))
    tree = jl.hierarchical(x, "eml")
    groups = [x[rows] for rows in tree.cut(4).positions]
    variance = sum(map(squares, groups)) / x.size
    expected = sum(
        len(g) * math.log(len(g) / 30 / (2 * math.pi * variance)) - squares(g) / (2 * variance)
        for g in groups
    )
    assert tree.history.set_index("clusters").loc[4, "log_likelihood"] == pytest.approx(expected)


def test_refusals():
    with pytest.raises(jl.InputError, match="needs complete coordinates"):
        jl.hierarchical(jl.Distances.from_matrix([1, 2, 3]), "eml")
    with pytest.raises(jl.InputError, match="`penalty=` must be"):
        jl.hierarchical([1, 2, 4], "eml", penalty=-1)
    with pytest.raises(jl.InputError, match="applies only to eml"):
        jl.hierarchical([1, 2, 4], "ward", penalty=1)


def test_a_far_group_keeps_its_digits(kernels):
    x = np.random.default_rng(7).integers(-4096, 4096, size=(30, 2)) / 1024
    far, near = (x + offset * (np.arange(30) % 2)[:, None] for offset in (2.0**42, 64))
    tree, expected = jl.hierarchical(far, "eml"), jl.hierarchical(near, "eml")
    assert (tree.children == expected.children).all()
    assert tree.heights[:-1] == pytest.approx(expected.heights[:-1], rel=1e-12)


def test_a_step_may_pause_among_its_first_scans(monkeypatch):
    monkeypatch.setattr(eml, "_WORK_PER_CALL", 1)
    monkeypatch.setattr(Kernel, "__call__", Kernel.interpreted)
    x = np.random.default_rng(8).integers(4, size=(25, 2)).astype(float)
    assert_same(jl.hierarchical(x, "eml"), oracle(x))
