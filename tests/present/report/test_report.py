"""The report, in a real browser."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import PALETTE
from julei.present.figures import figures_of
from julei.present.plot.canvas import offscreen
from julei.text.wording import title
from tests.present.gallery import ARRESTS, HOSTILE, KINDS, hostile_table, result

POINTS = """() => [...document.querySelectorAll("#scatter .point")].map((point) =>
    [point.textContent.split("\\n")[0],
     ...["fill", "cx", "cy"].map((key) => point.getAttribute(key))])"""
LEAVES = """() => [...document.querySelectorAll("#tree .leaf")].map((leaf) =>
    [leaf.textContent, leaf.getAttribute("fill")])"""


def slide(page, key, k):
    page.press("#k", key)
    page.wait_for_selector(f"body[data-drawn='{k}']")


def colors(page, script):
    return {name: color for name, color, *_ in page.evaluate(script)}


def colors_of(groups):
    return {str(name): PALETTE[cluster] for cluster, names in enumerate(groups) for name in names}


def places(page):
    return np.array([place for _, _, *place in sorted(page.evaluate(POINTS))], float)


def members(page):
    cells = page.locator(".members:visible tbody td:last-child").all_inner_texts()
    return [cell.split(", ") for cell in cells]


def test_the_slider_moves_the_cut_the_members_and_the_scatter(opened, tmp_path):
    tree = result("tree")
    jl.save(tree, tmp_path / "r.html", k=3)
    page = opened(tmp_path / "r.html")
    for key, k in [("ArrowRight", 4), ("End", 12), ("Home", 1), ("ArrowRight", 2)]:
        slide(page, key, k)
        groups = tree.cut(k).members
        assert members(page) == groups
        assert colors(page, POINTS) == colors(page, LEAVES) == colors_of(groups)
        assert page.locator("#tree .box").count() == k
    assert f"Recommended number of clusters: {jl.choose_k(tree).k}" in page.inner_text("#advice")

    scores = PCA(2).fit_transform(jl.standardize(ARRESTS))
    assert pdist(places(page)) / pdist(places(page)).max() == pytest.approx(
        pdist(scores) / pdist(scores).max(), abs=1e-3
    )

    page.check("[name=view][value='1']")
    page.hover("#scatter")
    before, box = places(page), page.locator("#scatter").bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 50, box["y"] + 200, steps=3)
    page.mouse.up()
    assert np.abs(places(page) - before).max() > 50


def test_names_are_shown_as_written_and_tables_copy_as_tables(opened, without_pictures, tmp_path):
    jl.save(jl.hierarchical(hostile_table().iloc[:, 1:]), tmp_path / "r.html", k=2, lang="zh")
    page = opened(tmp_path / "r.html")
    assert members(page) == [HOSTILE[:3], HOSTILE[3:]]
    assert set(page.locator("#tree .leaf").all_text_contents()) > set(HOSTILE[1:])
    assert page.locator("#scatter .title").all_text_contents() == ["$x^$", "=1+1"]
    assert "离差平方和法" in page.title()
    page.context.grant_permissions(["clipboard-read"])
    page.locator("#tables .copy").first.click()
    copied = page.evaluate(
        "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"
    )
    assert copied.count("<tr") == 6
    assert "<table" in copied
    assert "半偏R²" in copied


def test_a_long_history_opens_at_its_last_merges(opened, without_pictures, tmp_path):
    jl.save(jl.hierarchical(np.arange(90.0)[:, None] ** 2), tmp_path / "r.html", k=2)
    frame = opened(tmp_path / "r.html").locator("#tables .rows").first
    box, last = frame.bounding_box(), frame.locator("tr").last.bounding_box()
    assert 0 < box["y"] + box["height"] - last["y"] < 50
    assert frame.locator("tbody tr").first.bounding_box()["y"] < box["y"]


@pytest.mark.parametrize(
    "kind", ["segments", "spanning", "fuzzy", "path", "of-distances", "breaks"]
)
def test_other_methods_follow_the_slider(opened, without_pictures, tmp_path, kind):
    jl.save(result(kind), tmp_path / "r.html", k=2)
    page = opened(tmp_path / "r.html")
    slide(page, "ArrowRight", 3)
    assert colors(page, POINTS) == colors_of(result(kind).cut(3).members)


@pytest.mark.parametrize("kind", KINDS)
def test_every_result_has_a_report_with_its_tables(without_pictures, tmp_path, kind):
    jl.save(result(kind), tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8").replace("&#39;", "'")
    assert all(re.search(f"<h3>{re.escape(title(key))} ?<", text) for key in result(kind).tables())


@pytest.mark.parametrize("kind", KINDS)
def test_every_figure_that_is_offered_can_be_drawn(kind):
    figures = figures_of(analysis_of(result(kind)).with_clusters())
    assert figures
    with offscreen():
        assert all(draw().has_data() for draw in figures.values())


def test_rows_that_are_all_alike_have_a_report_without_criteria(without_pictures, tmp_path):
    jl.save(jl.hierarchical(np.ones((5, 2))), tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8")
    assert "Recommended number of clusters: 1" in text
    assert 'id="criteria"' not in text


def test_a_million_rows_stay_under_ten_megabytes(tmp_path):
    n = 1_000_000
    labels = np.arange(n) % 400
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 3)) + labels[:, None])
    jl.save(jl.Partition.from_labels(data, labels), tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 10_000_000
    text = (tmp_path / "r.html").read_text("utf-8")
    assert "of 1,000,000 × 1 (rows × columns)" in text
    assert "Copy the part shown" in text


def test_the_command_in_the_report_repeats_it(julei, opened, without_pictures):
    Path("my data.csv").write_text("name,x,y\na,1,1\nb,2,1\nc,9,8\nd,9,9\ne,20,1\n")
    flags = ["--method", "flexible", "--beta=-0.5", "--no-squared", "-k", 2, "-o", "r.html"]
    first, saved = julei("hierarchical", "my data.csv", *flags), Path("r.html").read_bytes()
    page = opened("r.html")
    assert "Row names are from column name" in page.inner_text("#done")
    Path("r.html").unlink()
    assert julei(*shlex.split(page.inner_text("#command pre"))[1:]) == first
    assert Path("r.html").read_bytes() == saved
