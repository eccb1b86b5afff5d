import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.handout import Handout

FRAME = pd.DataFrame({
    "x": [5, 6, 5.5, 20, 21, 22, 0, 1, 0.4],
    "y": [4, 5, 4.2, 9, 8, 9.5, 1, 0, 0.2],
    "age": [70, 71, 70, 30, None, 31, 50, 52, 50],
})  # fmt: skip
DATA, NAMES = FRAME[["x", "y"]], ["=高", "007", "$a, b$"]
FITS = {
    "tree": lambda: jl.hierarchical(DATA).cut(3),
    "preclusters": lambda: jl.hierarchical(DATA, precluster=5).cut(3),
    "kmeans": lambda: jl.kmeans(DATA, 3, scale="zscore"),
    "leader": lambda: jl.leader(DATA, radius=3),
    "fuzzy": lambda: jl.fuzzy_cmeans(DATA, 3),
    "given": lambda: jl.Partition.from_labels(DATA, list("aaabbbccc")),
}


@pytest.mark.parametrize("kind", FITS)
def test_every_table_and_the_saved_model_follow(kind, tmp_path):
    found = FITS[kind]().sorted_by().renamed(NAMES)
    assert found.labels.tolist() == [1, 1, 1, 0, 0, 0, 2, 2, 2]
    tables = Handout(analysis_of(found)).tables()
    indexes = [each.index.tolist() for each in tables.values() if each.index.name == "cluster"]
    assert indexes == [NAMES] * max(3, len(indexes))
    assert tables["labels"]["cluster"].tolist() == np.take(NAMES, found.labels).tolist()
    jl.save(found, tmp_path / "model.json")
    loaded = jl.load(tmp_path / "model.json")
    assert loaded.shown_names == NAMES
    assert loaded.predict(DATA).tolist() == found.labels.tolist()


def test_names_move_with_their_clusters():
    found = jl.kmeans(FRAME, 3, columns=["x", "y"]).renamed(["mid", "high", "low"])
    assert found.sorted_by("x", ascending=True).names == ("low", "mid", "high")
    assert found.sorted_by("age").names == ("mid", "low", "high")
    assert found.renamed({"mid": "m"}).names == ("m", "high", "low")
    assert jl.kmeans(DATA, 3).renamed({2: "b"}).names == ("1", "b", "3")


def test_the_overall_level_does_not_depend_on_units():
    frame = pd.DataFrame({"a": [1, 1, 2, 2], "b": [1, 1, 2, 2], "c": [9e6, 9e6, 0, 0]})
    assert jl.kmeans(frame, 2).sorted_by().labels.tolist() == [1, 1, 0, 0]


@pytest.mark.parametrize(
    ("names", "message"),
    [("abc", "a list"), (["a"], "Names: 1"), (["a", "a", "b"], "Two"), (["a", " ", "b"], "empty"),
     ({0: "a"}, "no cluster '0'")],
)  # fmt: skip
def test_bad_names_are_refused(names, message):
    with pytest.raises(jl.InputError, match=message):
        jl.kmeans(DATA, 3).renamed(names)


def test_a_model_may_lack_names_but_not_have_damaged_ones(tmp_path):
    jl.save(jl.kmeans(DATA, 3), path := tmp_path / "model.json")
    document = json.loads(path.read_text("utf-8"))
    del document["names"]
    path.write_text(json.dumps(document))
    assert jl.load(path).names is None
    path.write_text(json.dumps(document | {"names": ["a", "b"]}))
    with pytest.raises(jl.InputError, match="'names' entry"):
        jl.load(path)


def test_the_command_sorts_and_names_and_predict_follows(julei):
    FRAME.to_csv("in.csv", index=False)
    flags = "-k", 3, "--copy", "age", "--sort-by", "age", "--ascending", "--names", "少，中，老"
    assert julei("hierarchical", "in.csv", *flags, "-o", "out.csv", "-o", "model.json")[0] == 0
    assert julei("predict", "model.json", "in.csv", "-o", "new.csv")[0] == 0
    for path in map(Path, ("out.csv", "new.csv")):
        assert "".join(pd.read_csv(path)["cluster"]) == "老老老少少少中中中"


def test_the_other_cuts_are_sorted_too():
    analysis = analysis_of(jl.hierarchical(DATA, precluster=5), 3).sorted_by("x", False)
    for cut in Handout(analysis).cuts.values():
        assert (np.diff(cut.centers[:, 0]) < 0).all()
        assert analysis.on_leaves(cut).sizes.tolist() == cut.sizes.tolist()
