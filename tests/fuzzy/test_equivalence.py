import numpy as np
import pytest
from pytest import approx

import julei as jl
from julei.hierarchy import routes
from tests.support import as_sets, case

MEASURES = """cosine correlation abs_correlation dot max_min mean_min geometric_min exponential
exp_abs reciprocal cityblock euclidean chebyshev"""


def closed(r):
    while not np.array_equal(r, squared := np.minimum(r[:, :, None], r[None]).max(axis=1)):
        r = squared
    return r


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("measure", MEASURES.split())
def test_the_closure_equals_repeated_squaring(measure, large, kernels, monkeypatch):
    monkeypatch.setattr(routes, "TIE_RULE_UP_TO", 1 if large else 2000)
    x = np.random.default_rng(0).random((20, 4)) - 0.5 * (not measure.endswith("_min"))
    x[7] = x[3]
    tree, r = jl.fuzzy_equivalence(x, measure), jl.similarities(x, measure).square
    assert tree.relation == approx((1 + r) / 2 if r.min() < -1e-9 else r)
    assert tree.closure == approx(closed(tree.relation))
    assert tree.levels[::-1] == approx(np.unique(tree.closure.round(12)))
    for level, row in zip(tree.levels, tree.tables()["levels"].itertuples(), strict=True):
        classes = tree.cut(level=level)
        assert np.array_equal(
            np.equal.outer(classes.labels, classes.labels), tree.closure >= level - 1e-12
        )
        assert (row.clusters, row.pseudo_f) == approx((classes.k, classes.pseudo_f), nan_ok=True)


def test_farm_zones(shared):
    table, expected = case(shared, "farm_zones_fuzzy", index_col=0)
    tree, published = (
        jl.fuzzy_equivalence(table.to_numpy(), "cityblock", c=0.02),
        expected["published"],
    )
    assert np.triu(tree.relation) == approx(
        np.triu(published["similarity"])
    )  # One below is misprinted.
    assert tree.closure == approx(np.array(published["closure"]))
    for level, groups in published["cuts"].items():
        assert [
            [row + 1 for row in rows] for rows in tree.cut(level=float(level)).members
        ] == groups


def test_rain_stations_from_a_given_relation(shared):
    table, expected = case(shared, "rain_stations_fuzzy", index_col=0)
    means, spreads = table.mean(axis=1).to_numpy(), table.std(axis=1).to_numpy()
    r = np.exp(-((np.subtract.outer(means, means) / np.add.outer(spreads, spreads)) ** 2))
    tree = jl.fuzzy_equivalence(jl.Similarities.from_matrix(r, table.index))
    assert as_sets(tree.cut(level=0.998).members) == as_sets(expected["published"]["groups"])


def test_bad_input():
    for matrix, message in [
        ([[1, 0.2], [0.3, 1]], "not symmetric"),
        ([[1, -0.2], [-0.2, 1]], "from 0 to 1"),
        ([[1, 1.2], [1.2, 1]], "1.2"),
    ]:
        with pytest.raises(jl.InputError, match=message):
            jl.fuzzy_equivalence(jl.Similarities.from_matrix(matrix))
    with pytest.raises(jl.InputError, match=r"0\.1 or less"):
        jl.fuzzy_equivalence([0, 1, 10], "euclidean", c=0.5)
