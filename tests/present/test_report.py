"""The report, in a real browser."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.colors import PALETTE
from julei.present.figures import figures_of
from julei.present.plot.canvas import offscreen
from julei.present.report import page as report
from julei.text.wording import title
from tests.conftest import absent
from tests.present.gallery import HOSTILE, KINDS, hostile_table, result

COLORS = """() => Object.fromEntries(document.getElementById("scatter").data
    .filter((trace) => trace.meta === "members")
    .map((trace) => [trace.marker.color, trace.text.map((text) => text.split("<br>")[0])]))"""
EYE = "document.getElementById('scatter')._fullLayout.scene.camera.eye"


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        absent("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-quic", "--enable-unsafe-swiftshader"]
        )


@pytest.fixture
def opened(browser):
    """Opens a report, and in the end fails on any error, dialog or request for anything else."""
    page, problems = browser.new_page(viewport={"width": 1200, "height": 900}), []
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))

    def open_file(path):
        address = Path(path).resolve().as_uri()
        page.on("request", lambda request: request.url != address and problems.append(request.url))
        page.goto(address)
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_file
    page.close()
    assert problems == []


@pytest.fixture
def without_pictures(monkeypatch):
    """Drawing them takes most of a report's time."""
    monkeypatch.setattr(report, "_picture", lambda draw: {"png": "", "width": 1})


def slide(page, key, k):
    page.press("#k", key)
    page.wait_for_selector(f"body[data-drawn='{k}']")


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
        assert page.evaluate(COLORS) == dict(zip(PALETTE, groups, strict=False))
        assert page.locator("#tree .annotation").count() == k
    assert (
        page.evaluate("[...document.images].map((image) => image.naturalWidth > 0)") == [True] * 6
    )
    assert f"Recommended number of clusters: {jl.choose_k(tree).k}" in page.inner_text("#advice")

    page.check("[name=view][value='1']")
    canvas = page.locator("#scatter #scene canvas")
    canvas.hover()
    before, box = page.evaluate(EYE), canvas.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 50, box["y"] + 200, steps=3)
    page.mouse.up()
    page.wait_for_function(f"() => Math.abs({EYE}.x - {before['x']}) > 0.1")


def test_names_are_shown_as_written_and_tables_copy_as_tables(opened, without_pictures, tmp_path):
    jl.save(jl.hierarchical(hostile_table().iloc[:, 1:]), tmp_path / "r.html", k=2, lang="zh")
    page = opened(tmp_path / "r.html")
    assert members(page) == [HOSTILE[:3], HOSTILE[3:]]
    assert set(page.locator("#tree .xtick").all_text_contents()) > set(HOSTILE[1:])
    assert page.text_content("#scatter .ytitle") == "$x^$"
    assert "离差平方和法" in page.title()
    page.context.grant_permissions(["clipboard-read"])
    page.locator("#tables .copy").first.click()
    copied = page.evaluate(
        "async () => (await (await navigator.clipboard.read())[0].getType('text/html')).text()"
    )
    assert copied.count("<tr") == 6
    assert "<table" in copied
    assert "半偏R²" in copied


@pytest.mark.parametrize("kind", ["segments", "spanning", "fuzzy"])
def test_other_methods_follow_the_slider(opened, without_pictures, tmp_path, kind):
    jl.save(result(kind), tmp_path / "r.html", k=2)
    page = opened(tmp_path / "r.html")
    slide(page, "ArrowRight", 3)
    groups = [list(map(str, names)) for names in result(kind).cut(3).members]
    assert page.evaluate(COLORS) == dict(zip(PALETTE, groups, strict=False))


@pytest.mark.parametrize("kind", KINDS)
def test_every_result_has_a_report_with_its_tables(without_pictures, tmp_path, kind):
    jl.save(result(kind), tmp_path / "r.html")
    text = (tmp_path / "r.html").read_text("utf-8").replace("&#39;", "'")
    assert all(f"<h3>{title(key)}</h3>" in text for key in result(kind).tables())


@pytest.mark.parametrize("kind", KINDS)
def test_every_figure_that_is_offered_can_be_drawn(kind):
    figures = figures_of(analysis_of(result(kind)).with_clusters())
    assert figures
    with offscreen():
        assert all(draw().has_data() for draw in figures.values())


def test_a_million_rows_stay_under_ten_megabytes(tmp_path):
    n = 1_000_000
    labels = np.arange(n) % 400
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(n, 3)) + labels[:, None])
    jl.save(jl.Partition.from_labels(data, labels), tmp_path / "r.html")
    assert (tmp_path / "r.html").stat().st_size < 10_000_000
    assert "of 1,000,000 × 1 (rows × columns)" in (tmp_path / "r.html").read_text("utf-8")


def test_the_command_in_the_report_repeats_it(julei, opened, without_pictures):
    Path("my data.csv").write_text("name,x,y\na,1,1\nb,2,1\nc,9,8\nd,9,9\ne,20,1\n")
    flags = ["--method", "flexible", "--beta=-0.5", "--no-squared", "-k", 2, "-o", "r.html"]
    first, saved = julei("hierarchical", "my data.csv", *flags), Path("r.html").read_bytes()
    page = opened("r.html")
    assert "Row names are from column name" in page.inner_text("#done")
    Path("r.html").unlink()
    assert julei(*shlex.split(page.inner_text("#command pre"))[1:]) == first
    assert Path("r.html").read_bytes() == saved
