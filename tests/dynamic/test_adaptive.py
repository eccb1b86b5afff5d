import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import julei as jl
from tests.dynamic import oracle


def check_adaptive(x, k, separation, radius):
    result = jl.adaptive_kmeans(x, k, min_separation=separation, max_radius=radius)
    labels, period = oracle.adaptive(x, k, separation, radius)
    assert (result.labels.tolist(), result.converged) == (labels, period == 1)
    assert_allclose(result.centers, pd.DataFrame(x).groupby(result.labels).mean())
    assert result.loss == pytest.approx(oracle.within(x, result.labels))
    assert result.tables()["iterations"]["clusters"].iloc[-1] == result.k
    assert_array_equal(result.initial_centers, x[:k])
    return result


@pytest.mark.parametrize(
    ("k", "separation", "radius"),
    [(4, 0, np.inf), (9, 2, np.inf), (1, 0, 2), (5, 1.5, 2), (3, 2.5, 1)],
)
def test_adaptive_follows_the_definition(kernels, k, separation, radius):
    for seed in range(2):
        check_adaptive(oracle.table(50, 2, seed), k, separation, radius)


def test_adaptive_makes_room_for_many_clusters():
    assert check_adaptive(oracle.table(110, 4), 2, 0.7, 1).k > 70


def test_adaptive_detects_a_cycle():
    results = [check_adaptive(oracle.table(25, 2, seed), 3, 2, 1.2) for seed in range(15)]
    cycles = [result for result in results if not result.converged]
    assert cycles and all("clusters repeat every" in repr(result) for result in cycles)


def test_adaptive_says_when_it_was_stopped():
    assert "NOT CONVERGED: stopped" in repr(jl.adaptive_kmeans(oracle.table(50, 2), 4, max_iter=1))


def test_adaptive_weighs_frequencies_and_makes_up_for_gaps():
    assert jl.adaptive_kmeans([0, 4, 6], 1, max_radius=4, freq=[1, 1, 1]).k == 1
    assert jl.adaptive_kmeans([0, 4, 6], 1, max_radius=4, freq=[9, 1, 1]).k == 2
    x = [[0, 0], [3, np.nan]]  # The second row is 3 √2 away.
    assert [jl.adaptive_kmeans(x, 1, max_radius=r, missing="pairwise").k for r in (4.2, 4.3)] == [
        2,
        1,
    ]


def test_adaptive_shows_its_seeds_with_their_gaps_filled():
    result = jl.adaptive_kmeans([[0, np.nan], [9, 2], [1, 4]], 2, missing="pairwise")
    assert result.initial_centers.tolist() == [[0, 3], [9, 2]]


@pytest.mark.parametrize(
    "call",
    [
        lambda: jl.leader([1, 2], -1),
        lambda: jl.adaptive_kmeans([1, 2], 1, min_separation=-1),
        lambda: jl.adaptive_kmeans([1, 2], 1, max_radius=-1),
        lambda: jl.DensitySeeds(-1),
    ],
)
def test_a_negative_distance_is_refused(call):
    with pytest.raises(jl.InputError, match="is a distance, so it must be at least 0"):
        call()


@pytest.mark.parametrize(("radius", "k"), [(2.9, 2), (3.1, 1)])
def test_the_radius_makes_up_for_gaps_by_the_weights_of_the_variables(kernels, radius, k):
    x = [[0, 0], [1, np.nan]]  # The distance is √(1 × 9/1) = 3.
    options = {"max_radius": radius, "variable_weights": [1, 8], "missing": "pairwise"}
    assert jl.adaptive_kmeans(x, 1, **options).k == k
