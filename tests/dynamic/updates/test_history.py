import dask.array as da
import numpy as np
import pytest
from pytest import approx

import julei as jl


def loss_about(x, centers, p=2):
    return (np.abs(x[:, None] - centers) ** p).sum(axis=2).min(axis=1).sum()


def assert_truthful(x, result, p=2):
    """It starts at rows, the losses fall from theirs, and each centre moves far enough."""
    seeds, losses = result.initial_centers, result.history["loss"].to_numpy()
    assert np.abs(x[:, None] - seeds).max(axis=2).min(axis=0) == approx(0)
    assert losses[0] == approx(loss_about(x, seeds, p))
    assert (np.diff([*losses, result.loss]) <= 1e-9 * result.loss).all()
    assert result.loss < losses[0]
    travelled = result.history.filter(like="shift").sum().to_numpy()
    assert (travelled >= np.linalg.norm(result.centers - seeds, p, axis=1) - 1e-9).all()
    assert f"Converged at iteration {len(losses)}." in repr(result)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "k", "p"), [(50, 3, 2), (120, 9, 2), (400, 9, 2), (60, 5, 1)])
def test_the_history_is_that_of_the_best_start_and_the_search(n, k, p, seed):
    x = np.random.default_rng(seed).normal(size=(n, 3))
    assert_truthful(x, jl.kmeans(x, k, p=p, seed=seed), p)


@pytest.mark.parametrize("n", [150, 400])
def test_relocations_are_told(n):
    x = np.random.default_rng(0).normal(size=(n, 3))
    result = jl.kmeans(x, 12, n_init=1)
    (note,) = (each for each in result.notes if "relocating" in str(each))
    first = int(note.values["iterations"].split(",")[0])
    assert result.history["loss"][first] == note.values["loss"] > result.loss


def test_a_path_and_dask_tell_the_same():
    x = np.random.default_rng(0).normal(size=(80, 2))
    assert_truthful(x, jl.kmeans_path(x, 4).cut(4))
    assert_truthful(x, jl.kmeans(da.from_array(x, (30, 2)), 4))


@pytest.mark.parametrize("wrap", [np.asarray, lambda x: da.from_array(x, (5000, 2))])
def test_a_search_on_a_draw_says_that_its_losses_are_estimates(wrap):
    x = np.random.default_rng(0).normal(size=(15_000, 2))
    result = jl.kmeans(wrap(x), 4)
    assert "losses are estimates" in repr(result)
    assert np.isin(result.initial_centers, x).all()
    assert result.history["loss"][1] == approx(loss_about(x, result.initial_centers), rel=0.1)


def test_an_exact_optimum_shows_no_start():
    result = jl.kmeans([0, 1, 5, 6, 20], 2)
    assert "Converged" not in repr(result)
    assert not {"initial_centers", "iterations"} & set(result.tables())
