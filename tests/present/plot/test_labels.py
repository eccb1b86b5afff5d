"""What figures and the report say about their axes, and about the names that they leave off."""

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.present.plot.canvas import offscreen
from tests.present.gallery import EXAMPLES

STATES = jl.read(EXAMPLES / "us_arrests.csv")
CORE = pd.DataFrame(
    np.random.default_rng(0).poisson(3, (120, 210)).astype(float),
    pd.Index(100 + 0.5 * np.arange(120), name="depth"),
    [f"taxon {chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(210)],
)
MANY = CORE.iloc[:, :4].rename(index="site {}".format)


@pytest.fixture(autouse=True)
def without_pyplot():
    with offscreen():
        yield


@pytest.mark.parametrize("metric", ["euclidean", "mahalanobis"])
@pytest.mark.parametrize("components", [1, 2, 3])
def test_axes_give_shares_of_all_the_variance(components, metric):
    shares = np.linalg.eigvalsh(STATES.corr())[::-1] / 4
    wanted = [f"Principal component {i} ({x:.1%})" for i, x in enumerate(shares[:2], 1)]
    ax = jl.plot.scatter(jl.hierarchical(STATES, components=components, metric=metric), 3)
    assert [ax.get_xlabel(), ax.get_ylabel()] == (wanted if components > 1 else ["Row", wanted[0]])


@pytest.mark.parametrize("components", [1, 3])
def test_the_report_has_those_shares_and_the_title(tmp_path, components):
    groups = jl.kmeans(STATES, 3, components=components)
    jl.save(groups, tmp_path / "r.html", title="Crime <1973>")
    page = (tmp_path / "r.html").read_text("utf-8")
    assert "Principal component 1 (62.0%)" in page
    assert "<title>Crime &lt;1973&gt;</title>" in page
    assert "<h1>Crime &lt;1973&gt;</h1>" in page
    assert str(groups.summary()[0]) in page


@pytest.mark.parametrize("title", [None, "", "Mine"])
def test_no_name_is_left_off_silently(title):
    groups = jl.kmeans(MANY, 3)
    assert "Too many points to name" in jl.plot.scatter(groups, title=title).get_title()
    assert "not named" in jl.plot.scatter(groups, dimensions=3, title=title).get_title()
    for draw in (jl.plot.heatmap, jl.plot.silhouette):
        assert "Too many to name" in draw(groups, title=title).get_title()
    assert "0 of 120 rows" in jl.plot.clustermap(groups, title=title).get_xlabel()


def test_a_large_clustermap_fits_a_column():
    ax = jl.plot.clustermap(jl.hierarchical(CORE, ordered=True), 4, size="8cm")
    assert (ax.get_title(), ax.get_ylabel()) == ("Clustered heatmap", "depth")
    depths = [float(label.get_text()) for label in ax.get_yticklabels()]
    assert len(depths) > 5
    assert depths == CORE.index[ax.get_yticks()].tolist()
    counts = f"{len(depths)} of 120 rows, {len(ax.get_xticks())} of 200 columns"
    assert counts in ax.get_xlabel()
    ax.figure.draw_without_rendering()
    apart = 72 * np.ptp(ax.transData.transform([(0, 0), (1, 0)])[:, 0]) / ax.figure.dpi
    (tree,) = (each for each in ax.collections if each.get_gid() == "column-tree")
    assert tree.get_linewidth()[0] < 0.4 * apart
