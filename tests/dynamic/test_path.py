import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import julei as jl
from tests.dynamic import oracle


def test_the_path_holds_the_runs_of_kmeans_and_finds_the_knee():
    x = oracle.table(90, 2, groups=1) + 20 * np.eye(3, 2).repeat(30, axis=0)
    path = jl.kmeans_path(x, 7, scale="zscore")
    assert path.knee == 3 and "knee of the loss is at k = 3" in repr(path)
    for k in range(1, 8):
        cut, alone = path.cut(k), jl.kmeans(x, k, scale="zscore")
        assert_array_equal(cut.labels, alone.labels)
        assert cut.loss == alone.loss == path.losses[k - 1]
    assert path.tables()["losses"]["pseudo_f"][7] == pytest.approx(cut.pseudo_f)
    with pytest.raises(jl.InputError, match="from 1 to 7"):
        path.cut(8)


def test_the_path_cuts_a_tree_for_each_k_and_refuses_fixed_centres():
    x = oracle.table(40, 2)
    tree = jl.hierarchical(x, "ward")
    assert (
        jl.kmeans_path(x, 5, init=tree).losses <= [tree.cut(k).loss + 1e-9 for k in range(1, 6)]
    ).all()
    assert "NOT CONVERGED for k = " in repr(jl.kmeans_path(x, 5, init="first", max_iter=1))
    with pytest.raises(jl.InputError, match="only one k"):
        jl.kmeans_path(x, 2, init=x[:2])


@pytest.mark.parametrize("max_iter", [np.int64(0), 1])
def test_the_statistics_of_a_stopped_path_refer_to_the_means(max_iter):
    x = oracle.table(40, 2)
    path = jl.kmeans_path(x, 4, init="first", max_iter=max_iter)
    within = np.array([oracle.within(x, path.cut(k).labels) for k in range(1, 5)])
    table = path.tables()["losses"]
    assert_allclose(table["r2"], 1 - within / within[0], atol=1e-12)
    assert table["pseudo_f"][4] == pytest.approx((within[0] / within[3] - 1) * 36 / 3)
