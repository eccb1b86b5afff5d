import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import julei as jl
from tests.dynamic import oracle


@pytest.mark.parametrize(
    ("metric", "radius"), [("euclidean", 2), ("cityblock", 3), ("cosine", 0.1)]
)
def test_leader_follows_the_definition(kernels, metric, radius):
    x = oracle.table(80, 3)
    between = cdist(x, x, metric)
    labels, leaders = oracle.leader(between, radius)
    for result in (jl.leader(jl.distances(x, metric), radius), jl.leader(x, radius, metric=metric)):
        assert (result.labels.tolist(), result.leaders) == (labels, leaders)
        assert_allclose(result.distances, between[:, leaders][range(80), labels], atol=1e-12)
    assert_allclose(result.tables()["centers"], x[leaders])
    assert_array_equal(result.predict(x), between[:, leaders].argmin(axis=1))


def test_leader_with_many_leaders_ties_and_rows_at_exactly_the_radius():
    x = np.random.default_rng(0).integers(50, size=(4000, 2))
    result = jl.leader(x, 2)
    assert result.labels.tolist() == oracle.leader(cdist(x, x), 2)[0] and result.k > 256
