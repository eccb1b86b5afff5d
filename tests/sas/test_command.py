"""`julei sas`, as a user runs it."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest


def test_the_listing_data_sets_and_pictures(julei, examples):
    status, out, err = julei("sas", examples / "arrests.sas", "--out-dir", "out")
    assert status == 0 and "Ward's Minimum Variance" in out and "HORIZONTAL" in err
    assert {path.name for path in Path("out").iterdir()} == {
        *(f"{name}.csv" for name in ("arrests", "scores", "tree", "groups", "quick")),
        "cluster1.png",
        "tree1.png",
    }
    assert Path("out/tree1.png").read_bytes().startswith(b"\x89PNG")
    groups = pd.read_csv("out/groups.csv")
    assert list(groups) == ["State", "CLUSTER", "CLUSNAME"] and groups["CLUSTER"].dtype == int
    assert sorted(groups["CLUSTER"].value_counts()) == [7, 12, 12, 19]


def test_outside_data(julei, examples):
    status, out, _ = julei(
        "sas", examples / "cities.sas", "--data", f"MILES={examples}/us_cities.csv"
    )
    assert status == 0 and "96.106" in out
    status, out, err = julei("sas", examples / "cities.sas")
    assert (status, out) == (2, "") and "Line 5" in err and "--data miles=FILE" in err


def test_a_late_error_leaves_no_output(julei):
    Path("a.sas").write_text("data a; x=1; proc print;\nproc print; var y;")
    status, out, err = julei("sas", "a.sas", "--out-dir", "out")
    assert (status, out) == (2, "") and "Line 2" in err and not Path("out").exists()


def test_no_input_is_overwritten(julei):
    Path("a.csv").write_text("1\n2\n")
    Path("a.sas").write_text("data a; infile 'a.csv'; input x;")
    status, _, err = julei("sas", "a.sas", "--out-dir", ".")
    assert status == 2 and "it is the input" in err and Path("a.csv").read_text() == "1\n2\n"


@pytest.mark.parametrize(
    ("name", "program", "flags"),
    [
        ("a.csv", "data a; set b;", ["--data", "b=~/a.csv"]),
        ("a.csv", "proc import datafile='a.csv' out=a;", []),
        ("job.csv", "data job; x=1;", []),
    ],
)
def test_inputs_are_known_by_any_path(julei, monkeypatch, name, program, flags):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(Path.cwd()))
    Path("a.csv").write_text("x\n1.0\n2.0\n")
    Path("job.csv").write_text(program)
    before = Path(name).read_text()
    status, _, err = julei("sas", "~/job.csv", *flags, "--out-dir", "~")
    assert status == 2 and "it is the input" in err and Path(name).read_text() == before
    assert julei("sas", "~/job.csv", *flags, "--out-dir", "~/out")[0] == 0
    assert Path("out", name).exists() and not Path("~").exists()


def test_outside_data_keep_every_row(julei):
    Path("b.csv").write_text("地区,人 口 (万)\n全国,60\n甲,10\n乙,20\n丙,30\n", "utf-8")
    Path("a.sas").write_text("data a; set b(firstobs=2);")
    status, _, err = julei("sas", "a.sas", "--data", "b=b.csv", "--out-dir", "out")
    assert status == 0 and "全国" in err
    assert pd.read_csv("out/a.csv")["地区"].tolist() == ["甲", "乙", "丙"]


def test_a_small_program_needs_no_compiler_and_other_commands_no_parser(examples):
    script = f"""
import sys
from julei.cli.app import run
assert "lark" not in sys.modules
assert run(["sas", {str(examples / "arrests.sas")!r}]) == 0
assert not {{"numba", "matplotlib"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
