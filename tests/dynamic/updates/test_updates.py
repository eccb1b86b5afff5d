import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans

import julei as jl
from julei.dynamic.assign import center_groups, float32_bounds
from tests.dynamic import oracle

POWERS = [1, 1.1, 1.5, 2, 3, np.inf]
ROW_BY_ROW = ["sequential", "macqueen", "hartigan"]


def check_lloyd(x, seeds, p=2, max_iter=60):
    result = jl.kmeans(
        x, len(seeds), algorithm="lloyd", init=seeds, p=p, max_iter=max_iter, missing="pairwise"
    )
    labels, centers, losses, shifts = oracle.lloyd(x, seeds, p, max_iter)
    assert_array_equal(result.labels, labels)
    unit = np.nanmedian(np.abs(x - np.nanmedian(x, axis=0)))
    assert_allclose(result.centers, centers, rtol=1e-12, atol=1e-9 * unit)
    assert_allclose(result.losses, losses, rtol=1e-8)
    assert_allclose(result.shifts, shifts, rtol=1e-8, atol=1e-9 * unit)
    assert_allclose(result.loss, oracle.loss(x, labels, centers, p), rtol=1e-8)
    return result


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("p", POWERS)
def test_lloyd_follows_the_definition(kernels, p, has_gaps):
    x = oracle.table(70, 5)
    check_lloyd(oracle.with_gaps(x, 4) if has_gaps else x, x[:4], p)


@pytest.fixture(params=["one group", "several groups"])
def layout(request, monkeypatch):
    if request.param == "several groups":
        monkeypatch.setattr(center_groups, "MOST_TOGETHER", 0)


@pytest.mark.parametrize("p", [1, 2])
def test_lloyd_with_many_centres(kernels, layout, p):
    x = oracle.table(120, 3)
    check_lloyd(x, x[:37], p)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("k", [3, 21])
def test_medians_and_the_first_of_equals_on_tied_data(layout, k, seed):
    x = np.random.default_rng(seed).integers(6, size=(301, 3)).astype(float)
    check_lloyd(x, pd.DataFrame(x).drop_duplicates().to_numpy()[:k], p=1)


HARDSHIPS = {
    "plain": lambda x: x,
    "tiny units": lambda x: x * 1e-60,
    "huge units": lambda x: x * 1e60,
    "near ties": lambda x: np.sign(x) + 1e-6 * x,
    "two far halves": lambda x: x + 1e5 * (np.arange(len(x)) % 2)[:, None],
    "one far row": lambda x: np.vstack([x, np.full(x.shape[1], 1e25)]),
}


@pytest.mark.parametrize("hardship", HARDSHIPS)
def test_the_float32_screen_changes_nothing(hardship, monkeypatch):
    screened, renew = [], float32_bounds.renew
    monkeypatch.setattr(float32_bounds, "renew", lambda *given: screened.append(renew(*given)))
    monkeypatch.setattr(center_groups, "MOST_TOGETHER", 0)
    monkeypatch.setattr(float32_bounds, "most_direct", lambda *given: 0)
    x = HARDSHIPS[hardship](oracle.table(1500, 9))
    check_lloyd(x, x[:70], max_iter=12)
    assert len(screened) > 1


@pytest.mark.parametrize(("n", "v", "k"), [(150_000, 4, 16), (8000, 40, 90)])
def test_lloyd_equals_scikit_learn_on_any_number_of_threads(n, v, k):
    x = oracle.table(n, v, groups=10)
    theirs = KMeans(k, init=x[:k], n_init=1, max_iter=30, tol=0).fit(x)
    one, two = (
        jl.kmeans(x, k, algorithm="lloyd", init=x[:k], max_iter=30, threads=t) for t in (1, 2)
    )
    assert_array_equal(one.labels, theirs.labels_)
    assert (one.n_iter, one.loss) == (theirs.n_iter_, pytest.approx(theirs.inertia_))
    assert_allclose(one.centers, theirs.cluster_centers_)
    assert_array_equal(one.centers, two.centers)
    assert_array_equal(one.losses, two.losses)


@pytest.mark.parametrize("has_gaps", [False, True])
@pytest.mark.parametrize("algorithm", ROW_BY_ROW)
def test_row_by_row_follows_the_definition(kernels, algorithm, has_gaps):
    whole = oracle.table(60, 3, seed=3)
    x = oracle.with_gaps(whole, 5) if has_gaps else whole
    for seeds in (whole[:5], whole[:5] + 0.1):
        result = jl.kmeans(x, 5, algorithm=algorithm, init=seeds, missing="pairwise")
        labels, losses = getattr(oracle, algorithm)(x, seeds)
        assert_array_equal(result.labels, labels)
        first = (oracle.distances(x, seeds).min(axis=1) ** 2).sum()
        assert_allclose([*result.losses, result.loss], [first, *losses])
        assert result.converged


def test_hartigan_with_many_centres(kernels, layout):
    x = oracle.table(55, 6, seed=1)
    result = jl.kmeans(x, 18, algorithm="hartigan", init=x[:18])
    assert_array_equal(result.labels, oracle.hartigan(x, x[:18])[0])


@pytest.mark.parametrize("algorithm", ["hartigan", "auto"])
def test_no_single_move_improves_on_hartigan(layout, algorithm):
    x, freq = oracle.table(6000, 12), np.random.default_rng(0).integers(1, 9, 6000)
    result = jl.kmeans(x, 50, algorithm=algorithm, init="first", freq=freq)
    squares, sizes, rows = oracle.distances(x, result.centers) ** 2, result.sizes, np.arange(6000)
    own = sizes[result.labels]
    staying = squares[rows, result.labels] * own / np.maximum(own - freq, 1)
    squares[rows, result.labels] = np.inf
    assert (staying <= (squares * sizes / (sizes + freq[:, None])).min(axis=1) + 1e-9).all()
    assert (np.diff([*result.losses, result.loss]) <= 0).all()


def test_hartigan_skips_no_move_among_many_rows_of_uneven_weight(layout):
    x, k = oracle.table(17_000, 2, groups=1), 7
    freq = np.ceil(np.random.default_rng(0).pareto(0.8, len(x)))
    labels = oracle.distances(x, x[:k]).argmin(axis=1)
    sizes, sums = np.bincount(labels, freq), (labels == np.arange(k)[:, None]) * freq @ x
    for i in [*range(len(x))] * 3:
        own, w, squares = labels[i], freq[i], ((sums / sizes[:, None] - x[i]) ** 2).sum(axis=1)
        costs = squares * sizes / (sizes + w)
        costs[own] = squares[own] * sizes[own] / (sizes[own] - w)
        labels[i] = costs.argmin()
        for cluster, change in ((own, -w), (labels[i], w)):
            sizes[cluster] += change
            sums[cluster] += change * x[i]
    result = jl.kmeans(x, k, algorithm="hartigan", init=x[:k], freq=freq, max_iter=3)
    assert_allclose(result.centers, sums / sizes[:, None], rtol=1e-9)


@pytest.mark.parametrize("algorithm", ROW_BY_ROW)
def test_a_stopped_run_on_many_rows_ends_with_the_nearest_centres(algorithm):
    x = oracle.table(20_000, 2, groups=1)
    result = jl.kmeans(x, 9, algorithm=algorithm, init=x[:9], max_iter=3)
    assert_array_equal(result.labels, oracle.distances(x, result.centers).argmin(axis=1))


@pytest.mark.parametrize("k", [6, 45])
def test_macqueen_equals_r(r, layout, k):
    x = oracle.table(20_000, 5).round(6)
    fit = f"f <- kmeans(x, x[1:{k}, ], 500, algorithm = 'MacQueen')"
    n_iter, loss, *labels = r(f"{fit}; c(f$iter, f$tot.withinss, f$cluster)", x=pd.DataFrame(x))
    result = jl.kmeans(x, k, algorithm="macqueen", init=x[:k])
    assert_array_equal(result.labels + 1, labels)
    assert (result.n_iter, result.loss) == (n_iter, pytest.approx(loss))


@pytest.mark.parametrize("p", [1, 1.5, 2])
def test_empty_clusters_take_the_farthest_rows(kernels, p):
    x = oracle.table(40, 2)
    result = check_lloyd(x, np.vstack([x[:2], [[1e11, 0], [0, -1e3]]]), p)
    assert "reseeded with the row farthest from its centre: 2." in repr(result)


@pytest.mark.parametrize("max_iter", [0, 1, 100])
@pytest.mark.parametrize("algorithm", ["auto", "lloyd", *ROW_BY_ROW])
def test_every_update_ends_with_k_clusters_about_their_nearest_centres(algorithm, max_iter):
    x = oracle.table(50, 2)
    seeds = np.vstack([x[:2], x[:1], [[500, 500]]])
    result = jl.kmeans(x, 4, algorithm=algorithm, init=seeds, max_iter=max_iter)
    assert result.sizes.all() and result.k == 4
    assert_array_equal(result.labels, oracle.distances(x, result.centers).argmin(axis=1))
    assert result.loss == pytest.approx(oracle.loss(x, result.labels, result.centers))
    assert result.n_iter <= max_iter


@pytest.mark.parametrize("algorithm", ["auto", "lloyd", *ROW_BY_ROW])
def test_a_run_that_did_not_converge_says_so(algorithm):
    x = oracle.table(300, 2, groups=1)
    stopped, done = (
        jl.kmeans(x, 7, algorithm=algorithm, init="first", max_iter=m) for m in (2, 99)
    )
    assert (stopped.converged, stopped.n_iter, done.converged) == (False, 2, True)
    assert "NOT CONVERGED" in repr(stopped) and "NOT CONVERGED" not in repr(done)
    assert_allclose(stopped.losses, done.losses[:2])


def test_tol_is_a_share_of_the_smallest_distance_between_the_seeds():
    x = oracle.table(300, 2, groups=1)
    shifts = np.max(oracle.lloyd(x, x[:5])[3], axis=1)
    smallest = np.sort(oracle.distances(x[:5], x[:5]), axis=1)[:, 1].min()
    result = jl.kmeans(x, 5, algorithm="lloyd", init=x[:5], tol=0.3)
    assert 1 < result.n_iter == np.argmax(shifts <= 0.3 * smallest) + 1 < len(shifts)
    assert result.converged


@pytest.mark.parametrize(("algorithm", "p"), [*(("lloyd", p) for p in POWERS), ("macqueen", 2)])
def test_a_frequency_is_so_many_copies(algorithm, p):
    x, freq = oracle.table(50, 3), np.random.default_rng(1).integers(4, size=50)
    options = {"algorithm": algorithm, "init": x[:3] + 0.01, "p": p, "scale": "zscore"}
    counted, copied = (
        jl.kmeans(x, 3, freq=freq, **options),
        jl.kmeans(x.repeat(freq, 0), 3, **options),
    )
    assert_array_equal(counted.labels.repeat(freq), copied.labels)
    assert_array_equal(counted.labels[freq == 0], -1)
    assert_allclose(counted.centers, copied.centers, atol=1e-10)
    assert_allclose(counted.losses, copied.losses)
    assert_allclose(counted.tables()["variables"], copied.tables()["variables"])


@pytest.mark.parametrize("p", POWERS)
def test_a_weight_multiplies_its_variables_term(p):
    x, weights = oracle.table(60, 3), np.array([4, 0.5, 0])
    stretch = weights ** (1 if p == np.inf else 1 / p)
    result = jl.kmeans(x, 3, algorithm="lloyd", init=x[:3], p=p, variable_weights=weights)
    labels, centers, *_ = oracle.lloyd(x * stretch, x[:3] * stretch, p)
    assert_array_equal(result.labels, labels)
    assert_array_equal(result.predict(x), labels)
    assert result.loss == pytest.approx(oracle.loss(x * stretch, labels, centers, p))
    assert_allclose(result.centers, oracle.centers_of(x, labels, centers, p)[:, :2], atol=1e-9)
    assert_allclose(result.center_distances, oracle.distances(centers, centers, p))
