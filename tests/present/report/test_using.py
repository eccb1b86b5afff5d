"""Sliding, searching, copying, saving and printing the report, in a real browser."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.metrics import silhouette_score

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.drawing.colors import PALETTE
from julei.present.handout import Handout
from tests.cli.test_startup import modules_after_command
from tests.conftest import absent
from tests.present.gallery import EXAMPLES, HOSTILE, hostile_table, result

STATES = jl.read(EXAMPLES / "us_arrests.csv")
TREE = jl.hierarchical(STATES, scale="zscore")
CLIPBOARD = "async (type) => (await (await navigator.clipboard.read())[0].getType(type)).text()"


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    jl.save(TREE, path := tmp_path_factory.mktemp("report") / "states.html", k=2)
    return path


def slide_to(page, k):
    page.locator("#k").fill(str(k - 1))
    page.wait_for_selector(f"body[data-drawn='{k}']")


def copied(page, table):
    """The cells that the table's button copies."""
    page.context.grant_permissions(["clipboard-read"])
    page.locator(f"{table} .copy:visible").click()
    return [line.split("\t") for line in page.evaluate(CLIPBOARD, "text/plain").splitlines()]


def downloaded(page, button):
    with page.expect_download() as download:
        page.click(button)
    return download.value


def test_every_figure_and_table_follows_the_slider(opened, states):
    page, cut = opened(states), TREE.cut(6)
    slide_to(page, 6)
    titles = page.locator("figure .headline").all_text_contents()
    assert [title.split()[-1] for title in titles] == ["6)"] * 6
    assert set(page.locator("h3 small:visible").all_inner_texts()) == {"k = 6"}
    assert page.locator("#profile .curve").count() == page.locator("#heatmap .band").count() == 6
    assert f"mean {silhouette_score(jl.standardize(STATES), cut.labels):.3f}" in titles[-1]
    means = np.array(copied(page, "[data-table=centers_in_original_units]")[1:], float)[:, 1:]
    assert means == pytest.approx(STATES.groupby(cut.labels).mean().to_numpy(), abs=0.006)
    pasted = page.evaluate(CLIPBOARD, "text/html")
    assert [pasted.count(each) for each in ("border-top", "border-bottom", "padding")] == [
        5,
        10,
        35,
    ]
    gaps = re.findall(r"\(([-+][\d.]+)σ\)", page.content())
    assert min(abs(float(gap)) for gap in gaps) >= 0.5


def test_what_cannot_follow_the_slider_states_its_k(opened, without_pictures, tmp_path):
    jl.save(result("segments"), tmp_path / "r.html", k=2)
    page = opened(tmp_path / "r.html")
    slide_to(page, 4)
    assert page.inner_text("figcaption") == "Segments (k = 2)"


def test_the_slider_keeps_the_least_size(julei, opened):
    flags = ["--scale", "zscore", "--method", "average", "--min-size", 5, "-k", 2, "-o", "r.html"]
    julei("hierarchical", EXAMPLES / "us_arrests.csv", *flags)
    page = opened("r.html")
    slide_to(page, 4)
    assert [row[1] for row in copied(page, ".members")[1:]] == ["7", "12", "23", "7"]


def test_the_slider_reaches_the_recommended_k():
    corners = 100 * np.repeat(np.eye(14), 4, axis=0)
    tree = jl.hierarchical(corners + np.random.default_rng(0).normal(size=corners.shape))
    assert list(Handout(analysis_of(tree, 3)).cuts) == [*range(1, 13), 14]


def test_the_figure_on_show_can_be_saved(opened, states):
    page = opened(states)
    slide_to(page, 5)
    svg = downloaded(page, "#tree + div [data-save=svg]")
    assert svg.suggested_filename == "tree-k5.svg"
    names = ElementTree.parse(svg.path()).findall(".//{*}text[@class='leaf']")
    colors = dict(zip(STATES.index, np.take(PALETTE, TREE.cut(5).labels), strict=True))
    assert {name.text: name.get("fill") for name in names} == colors
    with Image.open(downloaded(page, "#heatmap + div [data-save=png]").path()) as png:
        assert png.width == 3 * page.locator("#heatmap").bounding_box()["width"]
        drawn = {bytes(color).hex().upper() for _, color in png.convert("RGB").getcolors(10**6)}
    assert [color[1:] in drawn for color in PALETTE[:6]] == [True] * 5 + [False]
    assert "67001F" in drawn  # The reddest cell


def test_long_tables_and_large_clusters_can_be_had_whole(opened, tmp_path):
    tree = jl.hierarchical(np.random.default_rng(0).normal(size=(1100, 1)))
    jl.save(tree, tmp_path / "r.html", k=2)
    page = opened(tmp_path / "r.html")
    slide_to(page, 3)
    labels = tree.cut(3).labels + 1
    assert len(copied(page, "[data-table=history]")) == 1 + 1099
    assert [int(row[1]) for row in copied(page, "#labels")[1:]] == labels.tolist()
    assert page.inner_text("#labels output") == "Rows copied: 1,100."
    page.select_option("#only", label="Cluster 2")
    members = pd.read_csv(downloaded(page, "#download").path())
    assert members.iloc[:, 0].tolist() == (np.flatnonzero(labels == 2) + 1).tolist()


def test_names_of_rows_and_clusters_stay_text(opened, tmp_path):
    names = ["=high, <b>", "low"]
    partition = jl.hierarchical(hostile_table()).cut(2).renamed(names)
    jl.save(partition, tmp_path / "r.html")
    page = opened(tmp_path / "r.html")
    assert f"{names[0]} (n = 3)" in page.text_content("#profile")
    assert f"1: {names[0]}" in page.text_content("#scatter")
    assert copied(page, "#labels")[1] == [HOSTILE[0], names[0]]
    saved = pd.read_csv(downloaded(page, "#download").path())
    assert saved.iloc[1].tolist() == ["'=1+1", f"'{names[0]}"]


def test_a_phone_shows_readable_names_that_can_be_searched(opened, states):
    page = opened(states)
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_selector("#tree[width='366']")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    heights = "(leaves) => leaves.map((leaf) => leaf.getBoundingClientRect().height)"
    assert min(page.locator("#tree .leaf").evaluate_all(heights)) >= 12
    page.fill("#search", "DAKOTA")
    assert "North Dakota: Cluster 2" in page.inner_text("#matches")
    assert page.locator("#scatter .found").count() == page.locator("#labels tbody tr").count() == 2


def test_the_scatter_takes_keys(opened, states):
    page = opened(states)
    across = "(points) => points.map((point) => [point.cx.baseVal.value, point.textContent])"
    from_left = sorted(page.locator("#scatter .point").evaluate_all(across))
    for key, place in [("ArrowRight", 0), ("ArrowRight", 1), ("ArrowLeft", 0)]:
        page.press("#scatter", key)
        assert page.text_content("#current") == from_left[place][1]
    page.check("[name=view][value='1']")
    before = page.inner_html("#scatter")
    page.press("#scatter", "ArrowRight")
    assert page.inner_html("#scatter") != before


@pytest.mark.parametrize("width", [390, 1200])
def test_every_cell_is_printed_and_the_slider_is_not(opened, states, tmp_path, width):
    if not shutil.which("pdftotext"):
        absent("pdftotext")
    page = opened(states)
    page.set_viewport_size({"width": width, "height": 800})
    page.locator("#labels").scroll_into_view_if_needed()
    page.pdf(path=tmp_path / "r.pdf", format="A4")
    subprocess.run(["pdftotext", "-layout", tmp_path / "r.pdf"], check=True)
    text = Path(tmp_path / "r.txt").read_text("utf-8")
    history = text[text.index("History") : text.index("Members for each k")]
    for clusters, row in TREE.tables()["history"].set_index("clusters").iterrows():
        assert re.search(rf"^\W*{clusters} .*{row['height']:.4f}", history, re.M)
        if clusters > 1:
            assert re.search(rf"^\W*{clusters} .* {row['pseudo_f']:.2f}\b", history, re.M)
    assert page.locator(".part").count() == 0
    page.emulate_media(media="print")
    assert not page.locator("#k").is_visible()
    positions = "(all) => all.map((each) => getComputedStyle(each).position)"
    assert "sticky" not in page.locator("body *").evaluate_all(positions)


def test_the_report_of_a_tree_needs_no_matplotlib(tmp_path):
    arguments = [str(EXAMPLES / "us_arrests.csv"), "-o", str(tmp_path / "r.html")]
    assert "matplotlib" not in modules_after_command("hierarchical", *arguments)
