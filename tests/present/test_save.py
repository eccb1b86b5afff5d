import errno

import pandas as pd
import pytest

import julei as jl
from julei.present.atomic import write_all

NAMES = ["=1+1", "$x^$", "<script>", "-5", "\x1b[2J北京"]
TREE = jl.hierarchical(pd.Series([1, 2, 4, 8, 16], NAMES, name="@x"))


def test_a_full_disk_leaves_every_earlier_file_as_it_was(tmp_path):
    def fail(stream):
        stream.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    for name in "ab":
        (tmp_path / name).write_text("old")
    with pytest.raises(jl.InputError, match="No space"):
        write_all({tmp_path / "a": lambda stream: stream.write(b"new"), tmp_path / "b": fail})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old", "old"]


def test_no_cell_of_a_csv_file_is_a_formula(tmp_path):
    jl.save(TREE, tmp_path / "g.csv", k=2)
    lines = (tmp_path / "g.csv").read_text("utf-8").splitlines()
    assert lines[:5] == ["\ufeff,'@x,cluster", "'=1+1,1,1", "$x^$,2,1", "<script>,4,1", "-5,8,1"]


def test_a_column_named_cluster_is_not_overwritten(tmp_path):
    jl.save(jl.hierarchical({"x": [1, 2, 9], "cluster": list("abc")}), tmp_path / "g.csv", k=2)
    assert pd.read_csv(tmp_path / "g.csv").iloc[2].to_dict() == {
        "x": 9,
        "cluster": "c",
        "cluster_new": 2,
    }


def test_names_stay_text_in_the_terminal_a_notebook_and_a_figure(tmp_path):
    assert "\x1b" not in repr(TREE)
    assert "&lt;script&gt;" in TREE._repr_html_()
    jl.save(TREE, tmp_path / "t.svg", k=2)
    assert "<!-- $x^$ -->" in (tmp_path / "t.svg").read_text("utf-8")
