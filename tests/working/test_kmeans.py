import itertools

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import julei as jl


def points(seed, n=14):
    return np.random.default_rng(seed).normal(size=(n, 2))


def labels_in(table):
    return np.array([column for _, column in table.attrs["marks"]])


def said(table):
    return " ".join(map(str, table.attrs["sentences"]))


def last_labels(tables):
    return labels_in([table for key, table in tables.items() if "assignment" in key][-1])


def means(rows, labels):
    return np.array([rows[labels == cluster].mean(axis=0) for cluster in range(3)])


def loss(rows, labels):
    return ((rows - means(rows, labels)[labels]) ** 2).sum()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("algorithm", ["lloyd", "sequential", "macqueen", "hartigan", "auto"])
def test_each_table_follows_by_hand_from_the_one_before(algorithm, seed):
    rows = points(seed)
    result = jl.kmeans(rows, 3, algorithm=algorithm, init="first")
    tables = jl.steps(result).tables()
    centers, labels = tables.pop("first_centers").to_numpy(), np.full(len(rows), -1)
    assert centers == pytest.approx(result.initial_centers)
    for table, new in itertools.batched(tables.values(), 2, strict=True):
        values = table.to_numpy()
        if "Each row joins" in said(table):
            assert values == pytest.approx(cdist(rows, centers))
            labels = values.argmin(axis=1)
        else:
            if labels.max() < 0:
                labels[:3] = cdist(rows[:3], centers).argmin(axis=1)
            for i in range(len(rows)):
                if (labels == labels[i]).sum() == 1 and labels[i] >= 0:
                    continue
                expected = cdist(rows[[i]], means(rows, labels))[0]
                if "sums of squares" in said(table):
                    without = loss(np.delete(rows, i, 0), np.delete(labels, i))
                    moved = [np.where(np.arange(len(rows)) == i, to, labels) for to in range(3)]
                    expected = np.array([loss(rows, each) - without for each in moved])
                assert values[i] == pytest.approx(expected)
                labels[i] = expected.argmin()
        assert (labels_in(table) == labels).all()
        centers = new.to_numpy()
        assert centers == pytest.approx(means(rows, labels))
    assert (labels == result.labels).all()
    assert list(tables)[-1] == f"new_centers_{result.n_iter}"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"p": 1},
        {"components": 1},
        {"p": 1.5, "init": "maximin"},
        {"scale": "zscore", "variable_weights": [1, 3]},
        {"algorithm": "hartigan", "freq": [1, 2] * 7},
        {"algorithm": "lloyd", "max_iter": 1},
        {"algorithm": "macqueen", "max_iter": 0},
        {"algorithm": "macqueen", "tol": 0.5},
        {"algorithm": "lloyd", "init": np.array([[0, 0], [1, 1], [99, 99]])},
        {"algorithm": "sequential", "init": np.array([[0, 0], [1, 1], [99, 99]])},
        {"algorithm": "macqueen", "init": np.array([[0, 0], [1, 1], [99, 99]])},
    ],
    ids=str,
)
def test_the_steps_end_in_the_results_clusters(options):
    for rows in (points(1), points(2).round()):
        result = jl.kmeans(rows, 3, **options)
        for each in (result, result.reordered(np.array([2, 0, 1]))):
            assert (last_labels(jl.steps(each).tables()) == each.labels).all()


def test_distances_with_gaps_and_scaling_are_the_results_own():
    rows = points(5)
    rows[3, 0] = np.nan
    result = jl.kmeans(rows, 3, algorithm="lloyd", missing="pairwise", scale="zscore")
    last = jl.steps(result).tables()[f"assignment_{result.n_iter}"].to_numpy()
    assert last[np.arange(len(rows)), result.labels] == pytest.approx(result.distances)


def test_a_run_that_stands_in_for_the_search_says_so():
    def opening(**options):
        return said(jl.steps(jl.kmeans([1, 2, 6, 8, 11], 2, **options)).tables()["first_centers"])

    assert "came from a search" in opening()
    assert "came from a search" not in opening(algorithm="lloyd", init="first")


def test_each_row_is_measured_to_the_leaders_before_it():
    (table,) = jl.steps(jl.leader([0, 2, 3, 9, 2], radius=2)).tables().values()
    assert table.fillna(-1).to_numpy().tolist() == [
        [0, -1, -1], [2, -1, -1], [3, 0, -1], [9, 6, 0], [2, 1, 7],
    ]  # fmt: skip
    assert labels_in(table).tolist() == [0, 0, 1, 2, 1]
