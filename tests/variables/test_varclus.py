import numpy as np
import pytest
from pytest import approx

import julei as jl
from julei.variables.components import Component
from julei.variables.varclus import level_tables
from tests.support import as_printed, as_sets, case

HISTORY = {
    "TotalExplained": "explained",
    "Proportion": "proportion",
    "MinProportion": "least_proportion",
    "MaxSecondEigenvalue": "largest_second_eigenvalue",
    "MinRSquared": "least_r2",
    "MaxRatio": "largest_ratio",
}


def check(frame, rows, skip):
    for values, printed in zip(frame.to_numpy(float), rows, strict=True):
        assert all(map(as_printed, values, printed[skip:], strict=True)), (values, printed)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("iris", {"proportion": 0.95}),
        ("protein_centroid", {"centroid": True, "hierarchy": True, "max_k": 4}),
    ],
)
def test_sas_listings(shared, name, options):
    table, expected = case(shared, f"sas_varclus_{name}")
    result = jl.varclus(table, **options)
    columns = [HISTORY[column] for column in expected["history"]["columns"][1:]]
    check(result.tables()["history"][columns], expected["history"]["rows"], 1)
    for k, listing in expected["levels"].items():
        tables = level_tables(result.levels[int(k) - 1], result.space.objects.names)
        unprinted = ["variation", *(["second_eigenvalue"] if options.get("centroid") else [])]
        check(tables["clusters"].drop(columns=unprinted), listing["summary"]["rows"], 1)
        assert tables["r2_with_components"].index.tolist() == [
            row[1] for row in listing["rsquared"]["rows"]
        ]
        check(tables["r2_with_components"].drop(columns="cluster"), listing["rsquared"]["rows"], 2)
        if "scoring" in listing:
            check(tables["scoring_coefficients"], listing["scoring"]["rows"], 1)
            check(tables["structure"], listing["structure"]["rows"], 1)
            check(tables["correlations_of_components"], listing["intercluster"]["rows"], 0)


def test_harman_from_correlations(shared):
    table, expected = case(shared, "sas_varclus_harman8", index_col=0)
    result = jl.varclus(jl.Similarities.from_matrix(table))
    assert as_sets(result.members) == as_sets(expected["members"].values())
    check(100 * result.tables()["history"][["proportion"]], expected["history"]["rows"], 1)


def explained(matrix, members, centroid):
    block = matrix[np.ix_(members, members)]
    return block.sum() / len(members) if centroid else np.linalg.eigvalsh(block)[-1]


@pytest.mark.parametrize("centroid", [False, True])
def test_the_gain_of_a_variable_is_what_it_adds(centroid):
    matrix, members = np.cov(np.random.default_rng(0).normal(size=(8, 12))), [0, 2, 3, 7]
    expected = [
        explained(matrix, sorted({*members, j}), centroid)
        - explained(matrix, sorted({*members} - {j}), centroid)
        for j in range(8)
    ]
    assert Component(matrix, np.array(members), centroid).gains(0) == approx(expected)


@pytest.mark.parametrize("r", [0, 1e-9, 0.5, 1])
def test_gains_among_equal_eigenvalues_and_unrelated_variables(r):
    matrix = np.kron(np.eye(4), r + (1 - r) * np.eye(3))
    members = [0, 1, 3, 4, 6, 7, 8] if r == 1e-9 else [0, 1, 3, 4, 6]
    expected = [
        explained(matrix, sorted({*members, j}), False)
        - explained(matrix, sorted({*members} - {j}), False)
        for j in range(12)
    ]
    assert Component(matrix, np.array(members), False).gains(0) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(4))
def test_no_single_move_explains_more(seed):
    x = np.random.default_rng(seed).normal(size=(25, 12))
    result, r = jl.varclus(x, max_k=4), np.corrcoef(x.T)

    def total(labels):
        return sum(explained(r, np.flatnonzero(labels == c), False) for c in set(labels))

    assert (result.k, result.loss) == approx((4, 12 - total(result.labels)))
    for variable, cluster in np.ndindex(12, 4):
        assert (
            total(np.where(np.arange(12) == variable, cluster, result.labels))
            <= 12 - result.loss + 1e-8
        )


def test_covariances_from_data_equal_those_given():
    x = np.random.default_rng(0).normal(size=(30, 5)) * [1, 2, 3, 4, 5]
    given = jl.varclus(jl.Similarities.from_matrix(np.cov(x.T)), covariance=True, max_k=2)
    assert jl.varclus(x, covariance=True, max_k=2).loss == approx(given.loss)


def test_opposite_variables_that_cancel_out_are_split():
    assert jl.varclus({"a": [1, 2, 4], "b": [-1, -2, -4]}, centroid=True).members == [["a"], ["b"]]


@pytest.mark.parametrize("centroid", [False, True])
@pytest.mark.parametrize(("max_iter", "max_search"), [(1, 0), (3, 0), (0, 1), (0, 2), (1, 1)])
def test_each_pass_is_the_one_defined(centroid, max_iter, max_search):
    x = np.random.default_rng(3).normal(size=(30, 40))
    r, options = np.corrcoef(x.T), {"max_k": 2, "centroid": centroid}
    labels = jl.varclus(x, max_iter=0, max_search=0, **options).labels.copy()

    def total(labels):
        return sum(explained(r, np.flatnonzero(labels == c), centroid) for c in (0, 1))

    def fit(own):
        block = r[np.ix_(own, own)]
        weights = np.ones(len(block)) if centroid else np.linalg.eigh(block)[1][:, -1]
        return (weights @ r[own]) ** 2 / (weights @ block @ weights)

    for _ in range(max_iter):
        labels = np.argmax([fit(labels == c) for c in (0, 1)], axis=0)
    for _, variable in np.ndindex(max_search, 40):
        labels = max(labels, labels ^ (np.arange(40) == variable), key=total)
    result = jl.varclus(x, max_iter=max_iter, max_search=max_search, **options)
    assert result.loss == approx(40 - total(labels))


@pytest.mark.parametrize("name", ["max_iter", "max_search"])
@pytest.mark.parametrize("count", [-1, 1.5, "2"])
def test_passes_are_counts(name, count):
    with pytest.raises(jl.InputError, match=name):
        jl.varclus({"a": [1, 2, 4], "b": [1, 3, 2]}, **{name: count})
