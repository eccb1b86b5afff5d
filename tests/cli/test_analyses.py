import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl

PANEL = """city,zone,x,y,code
a,北,1,1,900
b,南,5,2,100
c,北,2,1,5
d,南,6,2,7
e,北,9,9,3
f,南,30,2,1
"""


@pytest.fixture
def panel(tmp_path):
    (tmp_path / "panel.csv").write_text(PANEL, "utf-8")
    return "panel.csv"


def test_from_a_file_to_groups_and_a_picture(julei, examples):
    file = examples / "us_arrests.csv"
    status, out, _ = julei(
        "hierarchical",
        file,
        "--scale",
        "zscore",
        "-k",
        4,
        "-o",
        "g.csv",
        "-o",
        "t.png",
        "-o",
        "t.nwk",
    )
    tree = jl.hierarchical(jl.read(file), scale="zscore")
    assert status == 0
    assert "Last merges" in out
    assert ", ".join(tree.cut(4).members[0]) in out
    groups = pd.read_csv("g.csv", index_col=0)
    assert (groups.pop("cluster") - 1).tolist() == tree.cut(4).labels.tolist()
    assert groups.equals(pd.read_csv(file, index_col=0))
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")
    assert Path("t.nwk").read_text().strip() == tree.to_newick()


def test_by_and_copy(julei, panel):
    status, out, _ = julei(
        "hierarchical",
        panel,
        "-k",
        2,
        "--by",
        "zone",
        "--copy",
        "code",
        "-o",
        "g.csv",
        "-o",
        "t.nwk",
    )
    groups = pd.read_csv("g.csv")
    assert (status, out.count("Variables (2): x, y.")) == (0, 2)
    assert groups.columns.tolist() == ["city", "zone", "x", "y", "code", "cluster"]
    assert (groups["city"].tolist(), groups["cluster"].tolist()) == (
        list("abcdef"),
        [1, 1, 1, 1, 2, 2],
    )
    assert Path("t-南.nwk").read_text().startswith("((b:1,d:1)")


@pytest.mark.parametrize("gaps", [(",", ","), ("3,", "4,"), (",3", "4,")])
def test_a_group_without_values_is_skipped_and_its_rows_are_kept(julei, gaps):
    lines = PANEL.replace("c,北", f"g,西,{gaps[0]},7\nc,北") + f"h,西,{gaps[1]},8\n"
    Path("in.csv").write_text(lines, "utf-8")
    flags = ["--by", "zone", "--copy", "code", "--missing", "drop", "-k", 2]
    status, out, err = julei("hierarchical", "in.csv", *flags, "-o", "g.csv", "-o", "t.nwk")
    assert (status, out.count("== zone: ")) == (0, 2)
    assert "Skipped a group. Where zone is '西'" in err
    rows = pd.read_csv("g.csv", dtype=str, keep_default_na=False)
    assert rows["city"].tolist() == list("abgcdefh")
    assert rows["code"].tolist() == ["900", "100", "7", "5", "7", "3", "1", "8"]
    assert rows["cluster"].tolist() == ["1", "1", "", "1", "1", "2", "2", ""]
    assert sorted(map(str, Path().glob("*.nwk"))) == ["t-北.nwk", "t-南.nwk"]


def test_groups_that_alternate_add_no_column_of_row_numbers(julei):
    Path("in.csv").write_text("g,x\np,1\nq,2\nq,4\np,8\n")
    flags = ["--by", "g", "--id", "none", "-k", 2, "-o", "g.csv"]
    assert julei("hierarchical", "in.csv", *flags)[0] == 0
    lines = Path("g.csv").read_text("utf-8-sig").split()
    assert lines == ["g,x,cluster", "p,1,1", "q,2,1", "q,4,2", "p,8,2"]


def test_some_group_must_have_values(julei):
    Path("in.csv").write_text("name,g,x,y\na,p,1,\nb,p,2,\nc,q,,3\nd,q,,4\n")
    status, _, err = julei("hierarchical", "in.csv", "--by", "g", "-k", 2)
    assert (status, "There are no values in" in err) == (2, True)


def test_groups_whose_names_are_alike_keep_their_own_files(julei):
    groups = ["a", "A", "", "(missing)"]
    rows = [f"r{i},{group},{i * i}" for i, group in enumerate(groups * 2)]
    Path("in.csv").write_text("\n".join(["name,g,x", *rows]))
    assert julei("hierarchical", "in.csv", "--by", "g", "-k", 1, "-o", "t.nwk")[0] == 0
    assert len({path.name.casefold() for path in Path().glob("*.nwk")}) == 4


def test_a_matrix_that_is_written_reads_back(julei, panel):
    weights = ["--columns", "x,y", "--variable-weights", "y=2", "--metric", "cityblock"]
    assert julei("distances", panel, *weights, "-o", "d.csv")[0] == 0
    assert jl.Distances.from_file("d.csv").condensed[:2] == approx([6, 1])
    assert "a, b, c, d" in julei("hierarchical", "d.csv", "--input", "distances", "-k", 3)[1]
    assert "--input distances" in julei("hierarchical", "d.csv")[2]


def test_variables(julei, examples):
    assert (
        julei("similarities", examples / "us_arrests.csv", "--of", "variables", "-o", "r.csv")[0]
        == 0
    )
    for command in (["varclus", "--max-k", 2], ["hierarchical", "-k", 2]):
        assert "Murder, Assault, Rape" in julei(*command, "r.csv", "--input", "similarities")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-k", 9], "from 1 to 6"),
        (["-k", "two"], "two"),
        (["--method", "ward", "--metric", "cityblock"], "--method average"),
        (["--columns", "z"], "'z'"),
        (["--by", "zone", "-k", 4], "Where zone is '北'"),
        (["-k", 2, "-o", "panel.csv"], "it is the input"),
        (["-k", 2, "-o", "g.pptx"], "extension"),
        (["-k", 2, "-o", "no/g.csv"], "does not exist"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(julei, panel, arguments, message):
    Path("old.nwk").write_text("kept")
    status, out, err = julei("hierarchical", panel, "-o", "old.nwk", *arguments)
    assert (status, out) == (2, "")
    assert message in err
    assert {path.name: path.read_text("utf-8") for path in Path().iterdir()} == {
        panel: PANEL,
        "old.nwk": "kept",
    }


def test_help_comes_from_the_librarys_docstring(julei):
    assert "SAS and SPSS square" in " ".join(julei("hierarchical", "--help")[1].split())


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_long_work_shows_progress_and_ctrl_c_ends_it_cleanly(tmp_path):
    pd.DataFrame(np.random.default_rng(0).random((400_000, 3))).add_prefix("x").to_csv(
        tmp_path / "big.csv"
    )
    arguments = "hierarchical big.csv --method single --metric canberra --progress -k 2 -o g.csv"
    with subprocess.Popen(
        [sys.executable, "-m", "julei", *arguments.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (line := process.stderr.readline()).startswith(("Linking", "Compiling")):
            assert line.startswith("julei:")  # The note on how the file was read

        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "julei: interrupted\n"
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["big.csv"]


def test_segment_and_breaks(julei, examples):
    status, out, _ = julei(
        "segment", examples / "nile.csv", "-k", 2, "-o", "runs.png", "-o", "runs.csv"
    )
    assert status == 0
    assert "1871  1898" in out
    assert pd.read_csv("runs.csv")["cluster"].tolist() == [1] * 28 + [2] * 72
    assert julei("segment", examples / "nile.csv", "-k", 12)[0] == 0
    assert (
        "Start of the last run"
        in julei("segment", examples / "boys_weight_gain.csv", "--tables")[1]
    )
    assert (
        julei("breaks", examples / "us_arrests.csv", "--columns", "Murder", "-k", 3, "-o", "b.svg")[
            0
        ]
        == 0
    )


def test_segment_asks_whether_a_rising_column_is_a_position(julei):
    Path("core.csv").write_text("z,a\n1.5,4\n2,5\n7,1\n7.5,0\n")
    assert "--id z" in julei("segment", "core.csv")[2]
    assert julei("segment", "core.csv", "--id", "z")[0] == 0
    assert julei("segment", "core.csv", "--columns", "z,a", "--variable-weights", "cv")[0] == 0


def test_by_a_column_that_was_taken_for_row_names(julei):
    rows = [
        f"{name},{year},{x}"
        for year in (2020, 2021)
        for name, x in zip("abc", (1, 2, 90), strict=True)
    ]
    Path("panel.csv").write_text("\n".join(["name,year,x", *rows]))
    status, out, _ = julei("hierarchical", "panel.csv", "--by", "year", "-k", 2)
    assert (status, out.count("2  a, b\n")) == (0, 2)
    assert "a 2020, b 2020" in julei("hierarchical", "panel.csv", "-k", 2)[1]


def test_numbers_that_name_the_rows_are_written_out(julei):
    Path("in.csv").write_text(",a,b\n101,1,2\n205,2,2\n317,9,9\n")
    assert julei("hierarchical", "in.csv", "-k", 2, "-o", "out.csv")[0] == 0
    assert pd.read_csv("out.csv", index_col=0).index.tolist() == [101, 205, 317]


def test_columns_without_a_header_go_by_their_numbers(julei):
    Path("in.csv").write_text("1.5,2.5,7.5\n2.5,2.5,0.5\n9.5,9.5,3.5\n4.5,0.5,1.5\n")
    assert "Variables (2): 1, 3." in julei("hierarchical", "in.csv", "--columns", "1,3", "-k", 2)[1]


def test_a_matrix_of_numbered_rows_is_not_taken_for_data(julei):
    Path("in.csv").write_text("a,b\n1,2\n2,2\n9,9\n4,0\n")
    assert julei("distances", "in.csv", "-o", "d.csv")[0] == 0
    assert "--input distances" in julei("hierarchical", "d.csv")[2]
