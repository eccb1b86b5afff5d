import errno
import io
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.present.formats.atomic import write_all
from julei.present.formats.rows import write_csv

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


def written(frame):
    write_csv(frame, stream := io.BytesIO())
    return stream.getvalue().decode("utf-8-sig")


def test_cells_of_every_type_are_spelt_as_pandas_spells_them():
    frame = pd.DataFrame(
        {
            "text": ["null", 'a "b", [c]', "two\nlines", None],
            "gaps": [0.1, np.nan, -0.0, 1e15],
            "short": np.float32([0.1, 2, 3, np.nan]),
            "infinite": [np.inf, -np.inf, np.nan, 1.5],
            "long": [2**63 - 1, -(2**63), 0, 1],
            "nullable": pd.array([1, None, 3, 4]),
            "truth": [True, False, True, False],
            "day": pd.to_datetime(["2020-01-02", None, "2021-03-04", "2022-05-06"]),
            "mixed": ["007", -1.5, None, (1, 2)],
            "band": pd.cut([1, 2, 3, 9], [0, 2, 4]),
            "grade": pd.Categorical([1, None, 2, 1]),
        }
    )
    for columns in (frame.columns, *([name] for name in frame)):
        assert written(frame[columns]) == frame[columns].to_csv(index=False)


@pytest.mark.parametrize("dtype", ["str", "string", "category", object, "large_string[pyarrow]"])
def test_text_is_no_formula_however_it_is_stored(dtype):
    frame = pd.DataFrame({"a": pd.Series(["=1", None, "-5", "\u3000@x"], dtype=dtype)})
    assert written(frame).splitlines() == ["a", "'=1", '""', "-5", "'\u3000@x"]


def test_other_objects_are_no_formulas_and_numbers_among_them_stay_whole():
    cells = {"a": [b"=1", b"\xff", Path("=1")], "b": [2**60 + 1, -1e-20, None]}
    lines = written(pd.DataFrame(cells, dtype=object)).splitlines()
    assert lines[1:] == ["b'=1',1152921504606846977", "b'\\xff',-1e-20", "'=1,"]


def test_headings_of_every_level_are_written_like_cells():
    frame = pd.DataFrame({("=a", "b\r=c"): [1], ("d,", "@e"): [2]})
    assert written(frame).split(os.linesep) == ['\'=a,"d,"', '"b\r=c",\'@e', "1,2", ""]


def test_every_float_reads_back_bit_for_bit():
    bits = np.random.default_rng(0).integers(0, 2**64, (30_000, 8), np.uint64)
    values = np.nan_to_num(bits.view(float))
    text = io.StringIO(written(pd.DataFrame(values)))
    assert (np.loadtxt(text, delimiter=",", skiprows=1) == values).all()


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


def test_without_k_the_recommended_one_is_used_and_named(tmp_path):
    tree = jl.hierarchical([0, 1, 2, 3, 50, 51, 52, 53, 90, 91, 92, 93])
    with pytest.warns(UserWarning, match="recommended k = 3"):
        jl.save(tree, tmp_path / "g.csv")
    assert pd.read_csv(tmp_path / "g.csv")["cluster"].tolist() == [1] * 4 + [2] * 4 + [3] * 4


@pytest.mark.parametrize(
    "command", ["hierarchical", "kmeans", "fuzzy-cmeans", "segment", "breaks", "compare"]
)
def test_without_k_the_command_says_which_it_took(julei, command):
    pd.DataFrame({"x": [2, 0, 1, 3, 52, 50, 51, 53, 92, 90, 91, 93]}).to_csv("x.csv", index=False)
    status, out, _ = julei(command, "x.csv")
    assert status == 0
    assert "the recommended k = 3 is used" in out
    assert "recommended" not in julei(command, "x.csv", "-k", 2)[1]


def test_the_figure_can_be_chosen(julei, examples, tmp_path):
    file = examples / "us_arrests.csv"
    assert julei("kmeans", file, "-k", 2, "--figure", "profile", "-o", "f.svg")[0] == 0
    assert "Cluster profiles" in (tmp_path / "f.svg").read_text("utf-8")
    status, _, err = julei("kmeans", file, "-k", 2, "--figure", "dendrogram", "-o", "g.svg")
    assert (status, "Only a tree" in err, (tmp_path / "g.svg").exists()) == (2, True, False)


def test_a_small_job_imports_no_heavy_library(examples, tmp_path):
    script = (
        "import sys; from julei.cli.app import run; assert run(sys.argv[1:]) == 0;"
        "sys.exit(', '.join({'matplotlib', 'jinja2', 'numba', 'xlsxwriter'}"
        " & sys.modules.keys()) or 0)"
    )
    arguments = ["hierarchical", examples / "us_arrests.csv", "--lang", "zh", "-o", "g.csv"]
    subprocess.run([sys.executable, "-c", script, *arguments], cwd=tmp_path, check=True)


def test_a_pdf_embeds_truetype_fonts_as_they_are(tmp_path):
    jl.save(jl.hierarchical([1, 2, 4, 8]), tmp_path / "t.pdf", k=2)
    content = (tmp_path / "t.pdf").read_bytes()
    assert b"/FontFile2" in content
    assert b"/Type3" not in content


def test_more_files_are_written_than_may_be_open_at_once(tmp_path):
    resource = pytest.importorskip("resource")
    limits, counts = resource.getrlimit(resource.RLIMIT_NOFILE), []

    def write(stream):
        counts.append(stream.fileno())  # So that it cannot stay in memory
        stream.write(b"%d" % len(counts))

    paths = [tmp_path / str(number) for number in range(1, 301)]
    already_open = len(list(Path("/dev/fd").iterdir()))
    resource.setrlimit(resource.RLIMIT_NOFILE, (already_open + 200, limits[1]))
    try:
        write_all(dict.fromkeys(paths, write))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert {path: path.read_text() for path in tmp_path.iterdir()} == {p: p.name for p in paths}


def test_clustering_the_output_again_keeps_each_run_together(tmp_path):
    table = pd.DataFrame({"x": [1.5, 2, 9, 8, 20, 21], "distance": [5.5, 1, 4, 2, 3, 9]})
    runs = [
        (lambda x, **own: jl.hierarchical(x, **own).cut(2), ["cluster"]),
        (partial(jl.fuzzy_cmeans, k=2), ["cluster_new", "membership_1_new", "membership_2_new"]),
        (partial(jl.kmeans, k=3), ["cluster_new_new", "distance_new_new"]),
    ]
    for number, (fit, added) in enumerate(runs):
        jl.save(fit(table, columns=["x", "distance"]), path := tmp_path / f"{number}.csv")
        earlier, table = table, pd.read_csv(path)
        assert list(table) == [*earlier, *added]
        assert table[list(earlier)].equals(earlier)
