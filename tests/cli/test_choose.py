from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.fitting import analysed
from julei.methods import METHODS


@pytest.mark.parametrize(
    ("flags", "fit", "keywords"),
    [
        ("--method average --squared", jl.hierarchical, {"method": "average", "squared": True}),
        ("--family segment --circular --min-size 3", jl.segment, {"circular": True, "min_size": 3}),
        ("--family kmeans --max-k 4 --init first", jl.kmeans_path, {"max_k": 4, "init": "first"}),
        (
            "--family fuzzy-equivalence --measure cosine",
            jl.fuzzy_equivalence,
            {"measure": "cosine"},
        ),
    ],
)
def test_choose_k_takes_the_flags_of_its_family(julei, examples, flags, fit, keywords):
    file = examples / "us_arrests.csv"
    status, out, _ = julei("choose-k", file, *flags.split())
    advice = jl.choose_k(fit(jl.read(file), **keywords), max_k=keywords.get("max_k"))
    assert (status, out) == (0, f"{advice}\n")


def test_a_flag_of_another_family_names_that_family(julei, examples):
    status, _, err = julei("choose-k", examples / "nile.csv", "--circular")
    assert status == 2
    assert "--circular does not apply to hierarchical, but to segment. Set --family." in err


@pytest.mark.parametrize("family", ["kmeans", "segment", "breaks"])
def test_a_family_that_needs_rows_refuses_a_matrix(julei, examples, family):
    flags = ("--input", "distances", "--family", family)
    assert julei("choose-k", examples / "us_cities.csv", *flags)[0] == 2


def test_k_means_is_tried_up_to_the_distinct_rows_of_the_chosen_columns(julei, tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{i % 3},{i * i}\n" for i in range(12)))
    status, out, _ = julei("choose-k", "a.csv", "--family", "kmeans", "--columns", "x")
    assert status == 0
    assert "Recommended number of clusters: 3" in out


@pytest.mark.parametrize(
    "command", ["hierarchical", "kmeans", "fuzzy-cmeans", "segment", "spanning-tree"]
)
def test_without_k_there_are_at_least_two_clusters(julei, command):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 2)), columns=["x", "y"])
    noise.to_csv("a.csv", index=False)
    status, out, _ = julei(command, "a.csv", "-o", "b.csv")
    assert (status, "The evidence for groups is weak" in out) == (0, True)
    assert pd.read_csv("b.csv")["cluster"].nunique() >= 2
    assert "Recommended number of clusters: 1" in julei("choose-k", "a.csv")[1]


@pytest.mark.parametrize(
    "flags", ["--exclude y --missing zero", "--variable-weights y=0 --missing zero"]
)
def test_k_is_chosen_on_the_cells_that_are_clustered(julei, flags):
    rows = [f"r{i},{['', 5, 9][i % 3]},{i * i}" for i in range(12)]
    Path("a.csv").write_text("\n".join(["name,x,y", *rows]))
    assert julei("kmeans", "a.csv", *flags.split(), "-o", "b.csv")[0] == 0
    assert pd.read_csv("b.csv")["cluster"].tolist() == [1, 2, 3] * 4


@pytest.mark.parametrize("left_out", [{"exclude": ["z"]}, {"variable_weights": [1, 1, 0]}])
def test_a_sample_of_dask_rows_has_the_same_variables(left_out):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(90, 3)) * [1, 1, 1000], columns=["x", "y", "z"])
    frame = frame.assign(x=frame["x"] + np.tile([0, 20, 40], 30), count=2)
    frame.loc[3, "y"] = np.nan
    keywords = {"freq": "count", "missing": "zero", **left_out}
    analysis = analysed(METHODS["kmeans"], dd.from_pandas(frame, 2), keywords)
    assert analysis.partition.sizes.tolist() == [60, 60, 60]
