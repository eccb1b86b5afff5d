import warnings

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib import dates
from matplotlib.colors import to_hex
from pytest import approx
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_samples

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import NEUTRAL, PALETTE
from julei.present.figures import drawing_of
from julei.present.plot import fonts
from julei.present.plot.canvas import offscreen
from tests.present.gallery import ARRESTS, HOSTILE, NILE, hostile_table, result
from tests.support import array_of, hard_inputs

SCORES = (ARRESTS - ARRESTS.mean()) / ARRESTS.std()


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


def words(texts):
    return [text.get_text() for text in texts]


def by_id(ax, gid):
    return [artist for artist in ax.get_children() if artist.get_gid() == gid]


def hard_tree(item):
    data = pd.DataFrame(array_of(item), item["input"].get("labels"))
    return jl.hierarchical(data, item["params"]["method"])


@hard_inputs("plot", "dendro_deep")
def test_a_chain_is_drawn_whole_or_folded(item):
    tree, n = hard_tree(item), item["expected"]["n_leaves"]
    whole = jl.plot.dendrogram(tree, max_leaves=n).collections[0].get_segments()
    assert sum(line[0, 1] == 0 for line in whole) == n
    labels = words(jl.plot.dendrogram(tree, max_leaves=10).get_xticklabels())
    assert (len(labels), labels.count(f"({n - 9:,})")) == (10, 1)


@hard_inputs("plot", "dendro_col")
def test_colours_are_those_of_the_cut(item):
    ax = jl.plot.dendrogram(hard_tree(item), height=item["params"]["height"])
    leaves = sorted(ax.get_xticklabels(), key=lambda label: int(label.get_text()))
    assert [PALETTE.index(leaf.get_color()) for leaf in leaves] in item["expected"]["labels_any_of"]
    assert by_id(ax, "cut")[0].get_ydata()[0] == item["params"]["height"]


@hard_inputs("plot", "dendro_cjk")
@pytest.mark.parametrize("extension", ["png", "pdf", "svg"])
def test_chinese_has_its_glyphs(item, extension, tmp_path):
    with warnings.catch_warnings(action="error"):
        ax = jl.plot.dendrogram(hard_tree(item), 2, lang="zh")
        ax.figure.savefig(tmp_path / f"t.{extension}")
    assert ax.get_title() == "谱系聚类图：最短距离法"


@hard_inputs("plot", "dendro_cjk")
def test_without_a_font_one_message_says_what_to_install(item, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_installed", list)
    fonts._warn_once.cache_clear()
    with warnings.catch_warnings(record=True, action="always") as warned:
        jl.plot.dendrogram(hard_tree(item), lang="zh").figure.savefig(tmp_path / "t.png")
    assert ["fonts-noto-cjk" in str(warning.message) for warning in warned] == [True]


@pytest.mark.parametrize("method", ["ward", "centroid", "single"])
@pytest.mark.parametrize("sideways", [False, True])
def test_boxes_hold_exactly_the_clusters(method, sideways):
    tree = jl.hierarchical(ARRESTS, method, scale="zscore")
    for k in (1, 5, 13, 24):
        ax = jl.plot.dendrogram(tree, k, sideways=sideways)
        names = words(ax.get_yticklabels() if sideways else ax.get_xticklabels())
        spans = [box.get_xy()[:, int(sideways)] for box in ax.patches]
        boxed = [{n for i, n in enumerate(names) if s.min() < i < s.max()} for s in spans]
        numbers = [int(text) - 1 for text in words(ax.texts)]
        assert dict(zip(numbers, boxed, strict=True)) == dict(
            enumerate(map(set, tree.cut(k).members))
        )


def test_the_bars_are_at_scipys_heights_and_the_line_crosses_k_stems():
    ax = jl.plot.dendrogram(result("tree"), 4)
    lines = np.array(ax.collections[0].get_segments())
    assert lines[2::3, 0, 1] == approx(hierarchy.linkage(SCORES, "ward")[:, 2])
    height = by_id(ax, "cut")[0].get_ydata()[0]
    crossed = (lines[:, 0, 1] < height) & (height < lines[:, 1, 1])
    colors = [to_hex(color).upper() for color in ax.collections[0].get_colors()]
    assert sorted(np.array(colors)[crossed]) == sorted(PALETTE[:4])
    assert colors[-1] == NEUTRAL


def test_no_line_is_drawn_where_none_gives_the_cut():
    inverted = jl.hierarchical([[0, 0], [2, 0], [1, 1.8]], "centroid")
    ax = jl.plot.dendrogram(inverted, 2)
    assert (by_id(ax, "cut"), words(ax.get_legend().texts)) == ([], ["Inversion"])
    assert ax.lines[0].get_ydata() == approx([1.8])
    assert not by_id(jl.plot.dendrogram(jl.hierarchical([0, 1, 2], "single"), 2), "cut")


def test_a_fuzzy_tree_stands_on_a_lambda_axis():
    relation = jl.Similarities.from_matrix([[1, 0.8, 0.3], [0.8, 1, 0.4], [0.3, 0.4, 1]])
    ax = jl.plot.dendrogram(jl.fuzzy_equivalence(relation), level=0.7)
    ticks = dict(zip(words(ax.get_yticklabels()), ax.get_yticks(), strict=True))
    assert ticks == approx({"1": 0, "0.8": 0.2, "0.4": 0.6})
    assert (len(ax.patches), by_id(ax, "cut")[0].get_ydata()[0]) == (2, approx(0.3))


def drawn_points(ax, partition):
    points = np.empty((len(partition.labels), 2))
    for cluster in range(partition.k):
        (line,) = by_id(ax, f"cluster-{cluster + 1}")
        assert line.get_color() == PALETTE[cluster]
        points[partition.labels == cluster] = line.get_xydata()
    return points


def test_scatter_shows_principal_components_with_their_centres():
    groups = result("kmeans")
    ax, pca = jl.plot.scatter(groups), PCA(2).fit(SCORES)
    points = drawn_points(ax, groups)
    assert np.abs(points) == approx(np.abs(pca.transform(SCORES)))
    assert f"{pca.explained_variance_ratio_[0]:.1%}" in ax.get_xlabel()
    means = pd.DataFrame(points).groupby(groups.labels).mean().to_numpy()
    assert by_id(ax, "centers")[0].get_xydata() == approx(means)
    assert "3" in jl.plot.scatter(groups, dimensions=3).get_zlabel()


def test_two_variables_keep_their_units_and_distances_are_scaled_back():
    plane = ARRESTS[["Murder", "Rape"]]
    groups = jl.kmeans(plane, 2, scale="zscore")
    assert drawn_points(jl.plot.scatter(groups), groups) == approx(plane.to_numpy())
    groups = jl.hierarchical(jl.Distances.from_matrix(pdist(plane))).cut(3)
    assert pdist(drawn_points(jl.plot.scatter(groups), groups)) == approx(pdist(plane))


def test_a_sample_says_so_and_keeps_a_lone_outlier():
    data = np.random.default_rng(0).normal(size=(60_000, 2))
    labels = np.append(np.zeros(len(data) - 8, int), np.arange(1, 9))
    ax = jl.plot.scatter(jl.Partition.from_labels(data, labels))
    assert "of 60,000" in ax.get_title()
    assert [len(by_id(ax, f"cluster-{number}")) for number in range(1, 10)] == [1] * 9


def test_a_spanning_tree_shows_its_edges():
    ax = jl.plot.scatter(jl.spanning_tree([[0, 0], [1, 0], [5, 1], [5, 2]]), 2)
    assert by_id(ax, "cut-edges")[0].get_segments()[0].tolist() == [[1, 0], [5, 1]]
    assert len(by_id(ax, "edges")[0].get_segments()) == 2


def test_the_heatmap_is_in_the_dendrograms_order():
    ax = jl.plot.heatmap(result("tree"), 3)
    names = words(ax.get_yticklabels())
    assert names == words(jl.plot.dendrogram(result("tree")).get_xticklabels())
    assert np.asarray(ax.images[0].get_array()) == approx(SCORES.loc[names].to_numpy())
    ax = jl.plot.heatmap(result("similarities"))
    assert np.asarray(ax.images[0].get_array()) == approx(ARRESTS.corr().to_numpy())


def test_profiles_and_silhouettes():
    groups = result("kmeans")
    lines = jl.plot.profile(groups).lines[1:]
    means = SCORES.groupby(groups.labels).mean().to_numpy()
    assert np.array([line.get_ydata() for line in lines]) == approx(means)
    ax = jl.plot.silhouette(groups)
    bars = dict(zip(words(ax.get_yticklabels()), (b.get_width() for b in ax.patches), strict=True))
    assert [bars[name] for name in ARRESTS.index] == approx(
        silhouette_samples(SCORES, groups.labels)
    )


def test_criteria_share_out_the_users_axes_and_leave_the_others():
    advice = result("advice")
    figure, (left, right) = plt.subplots(1, 2)
    assert jl.plot.criteria(result("tree"), ax=left) is left
    assert len(figure.axes) == 1 + advice.values.notna().any().sum()
    assert all(ax.get_position().x1 < 0.5 for ax in figure.axes if ax is not right)
    curve, pick, choice = jl.plot.criteria(advice, 5, criterion="pseudo_f", ax=right).lines
    assert curve.get_ydata() == approx(advice.values["pseudo_f"].to_numpy(), nan_ok=True)
    assert (pick.get_xdata()[0], choice.get_xdata()[0]) == (advice.picks["pseudo_f"], 5)


def test_segments_lie_on_dates_or_run_down_depths():
    days = pd.date_range("2020-01-01", periods=4, freq="2D", tz="Asia/Shanghai")
    ax = jl.plot.segments(jl.segment(pd.Series([1, 3, 9, 9], days), 2), 2)
    assert dates.num2date(ax.patches[1].get_x()).day == 4
    assert [line.get_ydata()[0] for line in ax.lines[1:]] == [2, 9]
    core = pd.DataFrame({"a": [1, 1, 9], "b": [2, 2, 0]}, pd.Index([0.5, 1, 4], name="depth"))
    ax = jl.plot.segments(jl.segment(core, 2), 2, downward=True)
    assert (ax.yaxis_inverted(), ax.get_ylabel(), ax.patches[1].get_y()) == (True, "depth", 2.5)
    assert [panel.get_xlabel() for panel in ax.figure.axes] == ["a", "b"]


def test_a_long_series_keeps_its_spikes():
    values = np.random.default_rng(0).normal(size=30_001)
    values[[12_345, -1]] = 50, -50
    groups = jl.Partition.from_labels(values, np.arange(len(values)) // 20_000)
    drawn = jl.plot.segments(groups).lines[0].get_ydata()
    assert (drawn.min(), drawn.max(), len(drawn) < 5000) == (-50, 50, True)


def test_no_centre_hides_a_cluster_of_one():
    ax = jl.plot.scatter(jl.kmeans([[0, 0], [2, 0], [9, 9]], 2))
    assert by_id(ax, "centers")[0].get_xydata().tolist() == [[1, 0]]


def test_components_are_the_same_for_more_variables_than_rows():
    data = np.random.default_rng(0).normal(size=(8, 30))
    groups = jl.kmeans(data, 2)
    points = drawn_points(jl.plot.scatter(groups), groups)
    assert np.abs(points) == approx(np.abs(PCA(2).fit_transform(data)))


def test_crowded_chinese_names_are_written_downwards():
    names = [f"黑{chr(0x4E00 + row)}" for row in range(24)]
    ax = jl.plot.dendrogram(jl.hierarchical(ARRESTS.set_axis(names)))
    assert {(label.get_text(), label.get_rotation()) for label in ax.get_xticklabels()} == {
        ("\n".join(name), 0) for name in names
    }


def test_a_comparison_draws_every_tree():
    with offscreen():
        panels = drawing_of(analysis_of(result("comparison")), None)().figure.axes
    assert [(ax.get_title().split()[1], len(ax.patches)) for ax in panels] == [
        ("single", 3),
        ("ward", 3),
    ]


def test_of_many_variables_those_that_tell_the_clusters_apart_are_drawn():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 60))).add_prefix("v")
    data.iloc[15:, -8:] += 9
    data["v0"] = 0.0
    runs, telling = jl.segment(data, 2).cut(2), list(data.columns[-8:])
    panels = jl.plot.segments(runs).figure.axes
    assert [panel.get_ylabel() for panel in panels] == telling
    assert panels[0].lines[0].get_ydata() == approx(data[telling[0]].to_numpy())
    assert panels[0].lines[1].get_ydata()[0] == approx(data[telling[0]][:15].mean())
    ax = jl.plot.profile(runs)
    assert words(ax.get_xticklabels())[32:] == telling
    assert "The 40 of 60 variables" in ax.get_title()


def test_a_heatmap_keeps_a_season_in_order_and_a_small_cluster_apart():
    season = jl.segment([[9, 9], [0, 1], [1, 0], [8, 9]], 2, circular=True)
    assert words(jl.plot.heatmap(season, 2).get_yticklabels()) == ["1", "2", "3", "4"]
    data = np.append(np.zeros((1999, 2)), [[1, 1]], axis=0)
    bands = jl.plot.heatmap(jl.Partition.from_labels(data, data[:, 0])).images[0].get_array()
    assert np.unique(bands).tolist() == approx(np.unique(stats.zscore(data, ddof=1)).tolist())


def test_clusters_of_variables_show_their_correlations():
    ax = jl.plot.heatmap(result("of-variables"), 2)
    names = words(ax.get_yticklabels())
    assert np.asarray(ax.images[0].get_array()) == approx(ARRESTS[names].corr().to_numpy())


def test_a_few_breaks_are_named_in_ascending_order():
    ax = jl.plot.segments(result("breaks"), 3)
    assert ARRESTS["Murder"][words(ax.get_xticklabels())].tolist() == sorted(ARRESTS["Murder"])


@pytest.mark.parametrize(
    "name", sorted(set(jl.plot.__all__) - {"criteria", "elbow", "scree", "transitions"})
)
def test_names_are_drawn_as_written_on_the_given_axes(name):
    figure, ax = plt.subplots(figsize=(9, 7))
    tree = jl.hierarchical(hostile_table(), ordered=name == "coniss")
    assert getattr(jl.plot, name)(tree, 2, ax=ax) is ax
    figure.draw_without_rendering()  # Parsing $x^$ would raise.
    assert HOSTILE[2] in words(figure.findobj(plt.Text))


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: jl.plot.dendrogram(result("kmeans")), "Only a tree"),
        (lambda: jl.plot.dendrogram(result("tree"), level=0.5), "fuzzy"),
        (lambda: jl.plot.scatter(result("distances")), "objects in clusters"),
        (lambda: jl.plot.scatter(result("kmeans"), dimensions=4), "dimensions"),
        (lambda: jl.plot.scatter(jl.kmeans(NILE, 2), dimensions=3), "plane"),
        (lambda: jl.plot.profile(result("of-distances")), "variables"),
        (lambda: jl.plot.silhouette(result("tree"), 1), "at least 2"),
        (lambda: jl.plot.criteria(result("kmeans")), "no criteria"),
        (lambda: jl.plot.criteria(result("advice"), criterion="f"), "pseudo_f"),
        (lambda: jl.plot.heatmap(ARRESTS), "DataFrame"),
    ],
)
def test_what_cannot_be_drawn_is_refused(draw, message):
    with pytest.raises(jl.InputError, match=message):
        draw()
