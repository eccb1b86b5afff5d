"""The elbow plot, the clustered heatmap and the CONISS diagram."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.cluster import hierarchy

import julei as jl
from julei.present.plot.canvas import offscreen
from tests.present.gallery import ARRESTS, MIXED, result

SCORES = (ARRESTS - ARRESTS.mean()) / ARRESTS.std()


@pytest.fixture(autouse=True)
def without_pyplot():
    with offscreen():
        yield


def lines(ax, gid):
    (found,) = (each for each in ax.collections if each.get_gid() == gid)
    return np.array(found.get_segments())


def within(data, labels):
    return ((data - data.groupby(labels).transform("mean")) ** 2).sum().sum()


def test_the_elbow_is_the_sum_of_squares_within_the_clusters():
    k, sums = jl.plot.elbow(result("advice")).lines[0].get_xydata().T
    assert sums == approx([within(SCORES, result("tree").cut(int(each)).labels) for each in k])
    with pytest.raises(jl.InputError, match="kmeans_path"):
        jl.plot.elbow(result("kmeans"))


@pytest.mark.parametrize("kind", ["tree", "kmeans", "of-variables"])
def test_a_clustermap_puts_each_score_under_its_names(kind):
    ax = jl.plot.clustermap(result(kind), 3)
    rows, columns = ([x.get_text() for x in axis.get_ticklabels()] for axis in (ax.yaxis, ax.xaxis))
    assert np.asarray(ax.images[0].get_array()) == approx(SCORES.loc[rows, columns].to_numpy())


def test_a_clustermap_has_both_trees_and_the_carried_categories():
    ax = jl.plot.clustermap(jl.hierarchical(MIXED, scale="zscore"), 3)
    for gid, side, linkage in [
        ("row-tree", 0, hierarchy.linkage(SCORES, "ward")),
        ("column-tree", 1, hierarchy.linkage(SCORES.T, "complete")),
    ]:
        drawn = lines(ax, gid)[..., side]
        heights = drawn.max() - drawn[2::3, 0]
        assert heights / heights[-1] == approx(linkage[:, 2] / linkage[-1, 2])
    key = {text.get_text() for text in ax.figure.legends[0].texts}
    assert key == {"coast: yes", "coast: no"}


def test_a_clustermap_of_many_rows_spreads_its_tree_over_the_bands():
    data = np.random.default_rng(0).normal(size=(900, 3))
    data[:90] += 50
    ax = jl.plot.clustermap(jl.hierarchical(data, precluster=20), 2)
    is_far = ax.images[0].get_array()[:, 0] > 1
    root = np.round(lines(ax, "row-tree")[-1, :, 1]).astype(int)
    assert (is_far.sum(), sorted(is_far[root])) == (50, [False, True])


def test_coniss_draws_the_total_sum_of_squares_against_depth():
    depths = pd.Index([10, 12, 20, 21, 30, 45.0], name="depth")
    core = pd.DataFrame({"a": [1, 2, 9, 11, 30, 33], "b": [5, 5, 0, 1, 2, 2], "c": 1}, depths)
    tree = jl.hierarchical(core, ordered=True)
    ax = jl.plot.coniss(tree, 3, max_variables=2)
    *curves, side = ax.figure.axes
    assert [panel.texts[0].get_text() for panel in curves] == ["a", "b"]
    drawn = lines(side, "tree")
    assert drawn[2::3, 0, 0] == approx([within(core, tree.cut(k).labels) for k in range(5, 0, -1)])
    assert sorted(drawn[drawn[:, 0, 0] == 0, 0, 1]) == list(depths)
    assert (lines(ax, "zones")[:, 0, 1].tolist(), ax.yaxis_inverted()) == ([16, 25.5], True)
    with pytest.raises(jl.InputError, match="ordered=True"):
        jl.plot.coniss(result("tree"))
