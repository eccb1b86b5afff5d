"""Style, title, size, resolution and the names of things, in every figure."""

import itertools
import pickle
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text
from PIL import Image
from pytest import approx

import julei as jl
from julei.present.drawing.colors import DISTINCT_POINTS, dashes_of, fill_of, marker_of
from julei.present.drawing.look import look_of, using
from julei.text.tables import shortened
from tests.present.gallery import ARRESTS, EXAMPLES, result

FIGURES = [
    "dendrogram", "scatter", "profile", "heatmap", "clustermap", "silhouette", "segments",
    "coniss", "elbow", "criteria",
]  # fmt: skip


@pytest.fixture(autouse=True)
def closed_figures():
    yield
    plt.close("all")


def words(ax):
    return [text.get_text() for text in ax.figure.findobj(Text) if text.get_visible()]


@pytest.mark.parametrize("name", FIGURES)
def test_a_gray_figure_for_one_column(name):
    tree = jl.hierarchical(ARRESTS.iloc[:9, :2], ordered=True)
    ax = getattr(jl.plot, name)(tree, 3, style="gray", size="8cm", title="Mine $x^$")
    ax.figure.canvas.draw()
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())[..., :3]
    assert (pixels == pixels[..., :1]).all()
    assert ax.figure.get_figwidth() == approx(8 / 2.54)
    assert min(text.get_fontsize() for text in ax.figure.findobj(Text) if text.get_text()) >= 6
    assert [word.splitlines()[0] for word in words(ax) if "Mine" in word] == ["Mine $x^$"]


def test_gray_clusters_differ_in_more_than_shade():
    with using(look_of("gray")):
        points = {(marker_of(c)["marker"], marker_of(c)["mfc"]) for c in range(DISTINCT_POINTS)}
        assert len(points) == DISTINCT_POINTS
        assert len({dashes_of(c) for c in range(12)}) == 12
        assert len({fill_of(c)["hatch"] for c in range(8)}) == 8


@pytest.mark.parametrize("size", ["80x60mm", "8cm × 6cm", "8x6", (8, 6)])
def test_a_tiff_is_rgb_and_lzw_at_its_size(size, tmp_path):
    jl.save(result("advice"), tmp_path / "f.tif", figure="elbow", size=size, dpi=254)
    with Image.open(tmp_path / "f.tif") as image:
        assert (image.format, image.mode, image.size) == ("TIFF", "RGB", (800, 600))
        assert (image.info["compression"], image.info["dpi"]) == ("tiff_lzw", (254, 254))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"style": "grey"}, "Did you mean 'gray'"),
        ({"size": "wide"}, "such as 8cm"),
        ({"size": "8mm"}, "from 4 to 200 cm"),
        ({"dpi": 5}, "from 30"),
        ({"size": "200x200cm", "dpi": 2400}, "too large"),
    ],
)
def test_a_bad_look_is_refused(keywords, message, tmp_path):
    with pytest.raises(jl.InputError, match=message):
        jl.save(result("advice"), tmp_path / "f.png", figure="elbow", **keywords)
    assert not list(tmp_path.iterdir())


def test_an_empty_title_leaves_none_and_a_misspelt_keyword_is_refused():
    assert jl.plot.profile(result("kmeans"), title="").get_title() == ""
    with pytest.raises(TypeError, match="titel"):
        jl.plot.profile(result("kmeans"), titel="")


def test_a_narrow_tree_turns_or_folds_to_keep_its_names_legible():
    tree = jl.hierarchical(jl.read(EXAMPLES / "us_arrests.csv"))
    turned = jl.plot.dendrogram(tree, 3, size="8cm")
    assert {label.get_text() for label in turned.get_yticklabels()} == set(tree.names)
    assert "merges" in jl.plot.dendrogram(tree, 3, size="8x6cm").get_xlabel()


@pytest.mark.parametrize("size", [None, "6x6cm"])
def test_each_point_is_named_in_the_clear_or_counted(size):
    groups = jl.kmeans(jl.read(EXAMPLES / "us_arrests.csv"), 4, scale="zscore")
    ax = jl.plot.scatter(groups, size=size)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    if size:
        assert f"No room for {50 - len(boxes)} of 50 names" in ax.get_title()
    else:
        assert len(boxes) == 50


def test_skipped_names_on_an_axis_are_counted():
    ax = jl.plot.heatmap(result("kmeans"), size="8x5cm")
    assert f"No room for {24 - len(ax.get_yticklabels())} of 24 names" in ax.get_title()


def test_long_names_stay_distinct():
    stem = "Research station of the northern plateau, "
    names = [stem + end for end in ("plot 1", "plot 2", "a" * 40 + "1", "a" * 40 + "2", "")]
    assert shortened([*names[:2], names[0], "x"]) == [
        "Research s…ern plateau, plot 1", "Research s…ern plateau, plot 2",
        "Research s…ern plateau, plot 1", "x",
    ]  # fmt: skip
    ax = jl.plot.dendrogram(jl.hierarchical(ARRESTS.iloc[:5].set_axis(names)), 2)
    assert len({label.get_text() for label in ax.get_xticklabels()}) == 5


@pytest.mark.parametrize("name", ["scatter", "profile", "heatmap", "clustermap", "silhouette"])
def test_clusters_are_shown_by_their_names(name):
    ax = getattr(jl.plot, name)(result("kmeans").renamed(["Low", "Mid $x^$", "High"]))
    assert all(any(each in word for word in words(ax)) for each in ("Low", "Mid $x^$", "High"))


@pytest.mark.parametrize("is_own", [False, True])
def test_chinese_that_the_user_adds_is_drawn(is_own):
    ax = jl.plot.elbow(result("advice"), ax=plt.subplots()[1] if is_own else None)
    ax.set(title="聚类", xlabel="类数")
    ax.text(2, 1, "拐点")
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph.
        ax.figure.canvas.draw()
    assert pickle.loads(pickle.dumps(ax.figure)).axes[0].get_title() == "聚类"
