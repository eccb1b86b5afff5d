import pandas as pd
from pytest import approx

import julei as jl
from tests.support import array_of, hard_inputs, holds


def tree_of(item):
    given = item["input"]
    data = jl.Distances.from_matrix(given["D"]) if "D" in given else array_of(item)
    if "labels" in given:
        data = pd.DataFrame(data, given["labels"])
    return jl.hierarchical(data, item["params"]["method"], freq=given.get("weights"))


@hard_inputs("hierarchical")
def test_hard_input(item):
    expected, params = item["expected"], item["params"]
    with holds(item):
        tree = tree_of(item)
        cut = {
            key: value
            for key, value in (expected | params).items()
            if key in ("k", "height", "min_size")
        }
        if "heights_any_of" in expected:
            heights = sorted(tree.linkage[:, 2])
            assert any(
                heights == approx(sorted(each), rel=1e-6, abs=0)
                for each in expected["heights_any_of"]
            )
        if "newick_up_to_child_order" in expected:
            assert tree.to_newick() == expected["newick_up_to_child_order"]
        elif item["op"] == "cut_many":
            assert [tree.cut(k).labels.tolist() for k in params["k"]] == expected["labels"]
        elif item["op"] == "predict":
            assert tree.cut(**cut).labels.tolist() == expected["labels"]
            assert tree.cut(**cut).predict(item["input"]["new"]).tolist() == expected["new_labels"]
        elif cut:
            assert tree.cut(**cut).labels.tolist() in expected["labels_any_of"]
