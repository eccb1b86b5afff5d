from pathlib import Path

import pytest
from PIL import Image

import julei as jl


def test_several_figures_from_one_run(julei, examples):
    file, look = examples / "us_cities.csv", "--style gray --size 8x6cm --dpi 127 --title T"
    run = ["hierarchical", file, "--input", "distances", "-k", "2", *look.split()]
    run += ["--figure", "elbow", "--figure", "dendrogram"]
    assert julei(*run, "-o", "f.png", "-o", "f.csv")[0] == 0
    assert julei(*run, "-o", "a.png", "-o", "b.png")[0] == 0
    tree = jl.hierarchical(jl.Distances.from_file(file))
    jl.save(
        tree,
        "g.png",
        k=2,
        figure=["elbow", "dendrogram"],
        style="gray",
        size=(8, 6),
        dpi=127,
        title="T",
    )
    for name, paired in {"elbow": "a.png", "dendrogram": "b.png"}.items():
        assert len({Path(x).read_bytes() for x in (f"f-{name}.png", f"g-{name}.png", paired)}) == 1
    with Image.open("a.png") as image:
        assert image.size == (400, 300)


def test_k_means_with_a_k_still_has_an_elbow(julei, examples):
    run = ["-k", "3", "--figure", "elbow", "-o", "e.svg"]
    assert julei("kmeans", examples / "us_arrests.csv", *run)[0] == 0
    assert "Within-cluster sum of squares" in Path("e.svg").read_text("utf-8")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--figure elbow --figure scatter -o a.png -o b.png -o c.png", "2 different ones; got 3"),
        ("--size big -o a.png", "--size takes a width"),
    ],
)
def test_a_bad_request_is_refused_before_the_file_is_read(julei, flags, message):
    status, _, err = julei("hierarchical", "absent.csv", *flags.split())
    assert (status, message in err) == (2, True)
