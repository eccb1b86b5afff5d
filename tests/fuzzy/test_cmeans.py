import numpy as np
import pytest
from pytest import approx

import julei as jl
from tests.support import array_of, hard_inputs, holds

X = np.random.default_rng(0).normal(size=(30, 3)) + 4 * (np.arange(30) % 3)[:, None]


def memberships(x, centers, m):
    d = np.linalg.norm(x[:, None] - centers, axis=2)
    return 1 / ((d[:, :, None] / d[:, None]) ** (2 / (m - 1))).sum(axis=2)


@pytest.mark.parametrize("m", [1.3, 2, 3])
def test_follows_bezdeks_updates(m, kernels):
    centers = start = X[:3] + 0.5
    for _ in range(4):
        masses = memberships(X, centers, m) ** m
        centers = masses.T @ X / masses.sum(axis=0)[:, None]
    result, u = (
        jl.fuzzy_cmeans(X, 3, m=m, init=start, max_iter=4, tol=0),
        memberships(X, centers, m),
    )
    loss = (u**m * ((X[:, None] - centers) ** 2).sum(axis=2)).sum()
    assert (result.n_iter, result.converged) == (4, False)
    assert "NOT CONVERGED" in repr(result)
    assert result.centers == approx(centers)
    assert result.memberships == approx(u)
    assert (result.loss, result.partition_coefficient) == approx((loss, (u**2).sum() / 30))
    assert result.xie_beni == approx(
        loss / 30 / jl.distances(centers, "sqeuclidean").condensed.min()
    )
    assert result.predict_memberships(-X) == approx(memberships(-X, centers, m))
    assert result.predict(X).tolist() == result.labels.tolist()


def test_frequencies_scaling_and_weights():
    freq, options = (
        np.arange(30) % 4,
        {"scale": "zscore", "variable_weights": [1, 4, 0], "tol": 1e-10},
    )
    result, copies = (
        jl.fuzzy_cmeans(X, 3, freq=freq, **options),
        jl.fuzzy_cmeans(X.repeat(freq, axis=0), 3, **options),
    )
    assert result.centers == approx(copies.centers)
    assert result.memberships.repeat(freq, axis=0) == approx(copies.memberships)
    assert np.isnan(result.memberships[0]).all()


@hard_inputs("fuzzy")
def test_hard_input(item):
    params, expected = item["params"], item["expected"]
    with holds(item):
        result = jl.fuzzy_cmeans(
            array_of(item), params["c"], m=params["m"], init=params.get("init", "k-means++")
        )
        assert result.memberships == approx(np.array(expected["memberships"]), abs=1e-5)
        assert result.centers == approx(
            np.array(expected["centres"]), rel=1e-4, abs=1e-4 * np.ptp(expected["centres"])
        )


@pytest.mark.parametrize("m", [1, 0.5, np.inf])
def test_m_must_be_above_1(m):
    with pytest.raises(jl.InputError, match="above 1"):
        jl.fuzzy_cmeans(X, 2, m=m)


@pytest.mark.parametrize("far", [1e12, 1e45])
@pytest.mark.parametrize("m", [1.01, 1.5])
def test_a_far_row_does_not_end_the_run_before_the_centres_settle(far, m):
    x = X * np.where(np.isin(np.arange(30), [7, 20]), far, 1)[:, None]
    for seed in range(8):
        result = jl.fuzzy_cmeans(x, 4, m=m, init="random_partition", n_init=1, seed=seed)
        masses = result.memberships**m
        masses = masses[:, masses.any(axis=0)]
        means = masses.T @ x / masses.sum(axis=0)[:, None]
        assert result.converged
        assert result.loss <= (masses * ((x[:, None] - means) ** 2).sum(axis=2)).sum() * 1.001
