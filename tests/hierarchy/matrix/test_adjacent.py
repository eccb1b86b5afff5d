import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import pdist, squareform

import julei as jl
from tests.hierarchy.oracle import Oracle, pairs_of
from tests.support import as_printed, case


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(
    "method", ["ward", "single", "complete", "average", "centroid", "flexible"]
)
def test_equals_the_oracle(method, tied, kernels):
    x = np.random.default_rng(0).normal(size=(40, 2))
    x = np.round(x) if tied else x
    pairs, heights, ties = Oracle(squareform(pdist(x)), method, ordered=True).run()
    for data in (x, jl.Distances.from_matrix(pdist(x))):
        tree = jl.hierarchical(data, method, ordered=True)
        assert (pairs_of(tree), tree.history["tie"].tolist()) == (pairs, ties)
        assert tree.linkage[:, 2] == approx(heights, abs=1e-7)
        assert (np.diff(tree.cut(5).labels) >= 0).all()


def test_frequencies_act_as_copies():
    x, freq = np.random.default_rng(1).normal(size=(20, 2)), np.arange(20) % 3 + 1
    copies = jl.hierarchical(x.repeat(freq, axis=0), ordered=True).linkage[-19:, 2]
    assert jl.hierarchical(x, freq=freq, ordered=True).linkage[:, 2] == approx(copies)


def test_zones_of_a_lake_core(shared):
    table, expected = case(shared, "ioannina_core_zones", index_col=0)
    zones = jl.hierarchical(table, scale="hellinger", ordered=True).cut(12)
    recomputed = expected["recomputed"]
    assert [depths[0] for depths in zones.members[1:]] == recomputed["first_depth_of_zones_2_to_12"]
    assert as_printed(zones.loss, recomputed["coniss_within_ss_k12"])
    assert as_printed(zones.total_ss, recomputed["total_ss"])
    for above, boundary, below in zip(
        zones.members, expected["published"]["boundary_depths"], zones.members[1:], strict=False
    ):
        assert above[-1] < boundary < below[0]


def test_rows_out_of_date_order_are_refused_or_sorted():
    days = pd.date_range("2020-01-01", periods=8, name="date")
    table = pd.DataFrame({"flow": [1.5, 2.5, 1.0, 9.0, 8.5, 9.5, 1.2, 2.2]}, days)
    shuffled = table.iloc[[3, 0, 7, 5, 1, 6, 2, 4]]
    with pytest.raises(jl.InputError, match="sort=True"):
        jl.hierarchical(shuffled, ordered=True)
    found = jl.hierarchical(shuffled, ordered=True, sort=True).cut(3)
    assert found.members == jl.hierarchical(table, ordered=True).cut(3).members
    assert found.labels.tolist() == [1, 0, 2, 1, 0, 2, 0, 1]
    with pytest.raises(jl.InputError, match="ordered=True"):
        jl.hierarchical(table, sort=True)
