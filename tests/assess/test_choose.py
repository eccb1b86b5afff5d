import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import pdist
from sklearn.datasets import load_iris

import julei as jl
from julei.assess.criteria import candidates, permutation
from julei.assess.criteria.sampling import at_most
from tests.support import case

RANDOM = np.random.default_rng(0)
NOISE = RANDOM.normal(size=(90, 2))
THREE = NOISE + np.array([[10, 10], [22, 10], [10, 25]]).repeat(30, axis=0)
FITS = {
    "ward": jl.hierarchical,
    "average": lambda x: jl.hierarchical(x, "average", metric="cityblock"),
    "spanning": jl.spanning_tree,
    "fuzzy": lambda x: jl.fuzzy_equivalence(x, "euclidean"),
    "kmeans": lambda x: jl.kmeans_path(x, 6),
    "segment": jl.segment,
    "circle": lambda x: jl.segment(np.roll(x, 9, axis=0), circular=True),
    "coniss": lambda x: jl.hierarchical(x, ordered=True),
    "breaks": lambda x: jl.breaks(x @ [1, 2]),
}


@pytest.mark.parametrize("fit", FITS)
def test_three_groups_and_none(fit):
    advice = jl.choose_k(FITS[fit](THREE))
    assert advice.k == 3
    assert advice.picks.keys() - {"broken_stick_last_success"} <= set(advice.values)
    assert str(advice.reason) in repr(advice)
    assert jl.choose_k(FITS[fit](NOISE)).k == 1


def test_the_reason_names_each_criterion_and_its_pick():
    assert "Three criteria agree on 3 clusters" in str(jl.choose_k(jl.hierarchical(THREE)).reason)
    advice = jl.choose_k(jl.hierarchical(load_iris().data))
    f, silhouette = advice.picks["pseudo_f"], advice.picks["silhouette"]
    assert f"Pseudo F suggests {f} clusters, the silhouette {silhouette}," in str(advice.reason)
    assert f"The median of these three is {advice.k}." in str(advice.reason)


def test_each_criterion_of_a_tree_finds_clear_groups():
    tree = jl.hierarchical(THREE)
    advice = jl.choose_k(tree)
    assert advice.picks == dict.fromkeys(
        [
            "r2",
            "pseudo_f",
            "semipartial_r2",
            "pseudo_t2",
            "height_gap",
            "silhouette",
            "ccc",
            "icl",
            "gap",
        ],
        3,
    )
    shared = ["r2", "pseudo_f", "ccc", "pseudo_t2"]
    assert advice.values[shared].to_numpy() == approx(
        tree.history[shared][::-1][:12].to_numpy(), nan_ok=True
    )


def test_from_distances():
    assert jl.choose_k(jl.hierarchical(jl.Distances.from_matrix(jl.distances(THREE).square))).k == 3


@pytest.mark.parametrize(
    "values", [[1, 2], [1, 1, 1, 1, 1, 1], [1, 1, 1, 5, 5, 5], [1, 2, 30], [0] * 20 + [1] * 20]
)
@pytest.mark.parametrize("fit", [jl.hierarchical, jl.segment, jl.breaks])
def test_tiny_and_degenerate_data(values, fit):
    assert 1 <= jl.choose_k(fit(values)).k <= len(set(values))


def test_large_data_is_sampled_and_says_so():
    advice = jl.choose_k(jl.hierarchical(THREE.repeat(40, axis=0) + RANDOM.normal(size=(3600, 2))))
    assert advice.k == 3
    assert "sample of 1,500 out of 3,600" in repr(advice)


def test_the_permutation_test_keeps_its_level():
    noise, one_run = np.random.default_rng(1).normal(size=(300, 40, 1)), np.zeros(40, int)
    assert 0.02 < np.mean([permutation.p_value(x, one_run) <= 0.05 for x in noise]) < 0.09


def test_the_broken_stick_on_a_lake_core(shared):
    table, expected = case(shared, "ioannina_core_zones", index_col=0)
    picks = jl.choose_k(jl.hierarchical(table, scale="hellinger", ordered=True), max_k=30).picks
    assert picks["broken_stick_last_success"] == expected["published"]["significant_zones"]
    assert picks["broken_stick"] == expected["recomputed"]["broken_stick_first_failure"]


def test_a_partition_cannot_be_advised_on():
    with pytest.raises(jl.InputError, match="kmeans_path"):
        jl.choose_k(jl.kmeans(THREE, 2))


def share_right(k, fit):
    return np.mean([jl.choose_k(fit(np.random.default_rng(seed))).k == k for seed in range(10)])


@pytest.mark.parametrize(
    ("k", "fit"),
    [
        (2, lambda r: jl.segment(r.normal(size=30) + np.repeat([0, 8], 15))),
        (
            3,
            lambda r: jl.segment(
                r.normal(size=(60, 30)) + np.outer(np.repeat([0, 1.3, 0], 20), np.arange(30) < 12)
            ),
        ),
        (6, lambda r: jl.segment(r.normal(size=120) + np.tile([0, 6], 3).repeat(20))),
        (
            2,
            lambda r: jl.hierarchical(
                (r.normal(size=(200, 1)) + np.repeat([[0], [10]], 100, axis=0)).round()
            ),
        ),
        (1, lambda r: jl.hierarchical(r.normal(size=(200, 1)).round())),
        (1, lambda r: jl.hierarchical(r.integers(1, 6, (200, 2)))),
        (1, lambda r: jl.hierarchical(r.normal(size=(60, 2)), freq=r.integers(1, 30, 60))),
        (3, lambda r: jl.hierarchical(THREE[::3] + r.normal(0, 0.1, (30, 2)), freq=[20] * 30)),
        (1, lambda r: jl.hierarchical(jl.Distances.from_matrix(pdist(r.normal(size=(100, 2)))))),
        (1, lambda r: jl.hierarchical(r.normal(size=(100, 2)), metric="gower")),
    ],
)
def test_steps_rounded_values_frequencies_and_matrices(k, fit):
    assert share_right(k, fit) >= 0.8


def test_few_rows_in_plain_groups():
    values = [0, 1, 100, 101, 200, 201, 300, 301]
    for tree in (
        jl.hierarchical(values),
        jl.hierarchical(values, freq=[50] * 8),
        jl.hierarchical(values * 50),
    ):
        assert jl.choose_k(tree).k == 4
    assert jl.choose_k(jl.hierarchical([0, 50, 100], freq=[50] * 3)).k == 3


def test_it_says_when_it_has_reached_its_limit():
    grid = 20 * np.indices((4, 4)).reshape(2, -1).T.repeat(10, axis=0)
    tree = jl.hierarchical(grid + np.random.default_rng(0).normal(size=grid.shape))
    assert "Raise max_k" in repr(jl.choose_k(tree, max_k=12))
    assert jl.choose_k(tree, max_k=20).k == 16


def test_a_tree_is_tried_beyond_twelve_if_pseudo_f_peaks_there():
    corners = 30 * np.indices((3, 3, 2)).reshape(3, -1).T
    x = np.random.default_rng(1).normal(size=(18 * 8, 3)) + corners.repeat(8, axis=0)
    assert jl.choose_k(jl.hierarchical(x)).k == 18
    assert len(jl.choose_k(jl.hierarchical(NOISE)).values) == 12


def test_the_sample_takes_in_a_rare_group(monkeypatch):
    monkeypatch.setattr(candidates, "SAMPLE_SIZE", 120)
    x = np.random.default_rng(2).normal(size=(3000, 2)) + [12, 0] * (np.arange(3000) % 2)[:, None]
    rare = np.setdiff1d(np.arange(3000), at_most(np.arange(3000), 120))[:10]
    x[rare] = x[:10] % 1 + [6, 200]
    assert jl.choose_k(jl.hierarchical(x)).k == 3


def test_variables_that_move_together_are_not_more_evidence():
    x = np.random.default_rng(3).normal(size=(40, 1)) + np.repeat([[0], [6]], 20, axis=0)
    assert jl.choose_k(jl.segment(x)).k == jl.choose_k(jl.segment(np.tile(x, 12))).k == 2


WEIGHED = {
    "ward": jl.hierarchical,
    "average": lambda x, **freq: jl.hierarchical(x, "average", metric="cityblock", **freq),
    "kmeans": lambda x, **freq: jl.kmeans_path(x, 4, **freq),
    "segment": jl.segment,
    "median": lambda x, **freq: jl.segment(x, cost="median", **freq),
    "coniss": lambda x, **freq: jl.hierarchical(x, ordered=True, **freq),
    "breaks": lambda x, **freq: jl.breaks(x[:, 1], **freq),
}


def assert_same(advice, other):
    assert (advice.k, advice.k_if_divided, advice.picks) == (
        other.k,
        other.k_if_divided,
        other.picks,
    )
    # Ward's heights grow with the frequencies, and the gaps between them are the tree's own.
    values = [each.values.drop(columns="height_gap", errors="ignore") for each in (advice, other)]
    assert values[0].to_numpy() == approx(values[1].to_numpy(), nan_ok=True)


@pytest.fixture
def arrests(examples):
    x = jl.read(examples / "us_arrests.csv").to_numpy(float)
    return (x - x.mean(axis=0)) / x.std(axis=0)


@pytest.mark.parametrize("fit", WEIGHED.values(), ids=WEIGHED)
def test_repeating_every_row_is_no_more_evidence(fit, arrests):
    plain = jl.choose_k(fit(arrests))
    assert_same(jl.choose_k(fit(arrests, freq=[2] * 50)), plain)
    assert_same(jl.choose_k(fit(arrests, freq=[10**6] * 50)), plain)
    assert_same(jl.choose_k(fit(arrests.repeat(3, axis=0))), plain)


@pytest.mark.parametrize("fit", WEIGHED.values(), ids=WEIGHED)
def test_frequencies_are_copies(fit):
    x, freq = THREE[::3], np.random.default_rng(0).integers(1, 5, 30)
    copied = jl.choose_k(fit(x.repeat(freq, axis=0)))
    assert_same(jl.choose_k(fit(x, freq=freq)), copied)
    assert_same(jl.choose_k(fit(x, freq=7 * freq)), copied)


def test_the_arrests_have_two_groups_however_often_they_are_listed(arrests):
    twice = np.vstack([arrests, arrests])
    for data in (arrests, twice, jl.Distances.from_matrix(pdist(twice))):
        assert jl.choose_k(jl.hierarchical(data)).k == 2
    assert "every 2 copies count as one row" in repr(jl.choose_k(jl.hierarchical(twice)))


def test_copies_do_not_change_the_sample(monkeypatch):
    monkeypatch.setattr(candidates, "SAMPLE_SIZE", 40)
    freq = np.random.default_rng(0).integers(1, 4, 90)
    copied = jl.choose_k(jl.hierarchical(THREE.repeat(2 * freq, axis=0)))
    assert_same(jl.choose_k(jl.hierarchical(THREE, freq=freq)), copied)


def test_a_constant_frequency_on_preclusters():
    x = np.random.default_rng(0).normal(size=(300, 2)) + THREE[::30].repeat(100, axis=0)
    plain, doubled = (jl.hierarchical(x, precluster=30, freq=f) for f in (None, [2] * 300))
    assert_same(jl.choose_k(doubled), jl.choose_k(plain))


def test_a_staircase_without_noise():
    assert jl.choose_k(jl.segment(np.repeat([0, 5, 0, 5], 10))).k == 4


@pytest.mark.parametrize("fit", FITS)
def test_a_result_without_groups_is_saved_in_several(fit, tmp_path):
    result = FITS[fit](NOISE)
    with pytest.warns(UserWarning, match="evidence for groups is weak"):
        jl.save(result, tmp_path / "rows.csv")
    clusters = pd.read_csv(tmp_path / "rows.csv")["cluster"]
    assert clusters.nunique() == jl.choose_k(result).k_if_divided >= 2
