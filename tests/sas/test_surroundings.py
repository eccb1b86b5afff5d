"""The steps that a course program has around its analysis, and long data."""

import numpy as np
import pandas as pd
import pytest

from julei import InputError
from julei.sas import run, run_file
from julei.sas.formats import fixed
from julei.sas.language import plain_records
from tests.sas.programs import figures, made, points, table, value


def test_import(tmp_path):
    (tmp_path / "省.csv").write_text("地区,x\n北京,1.5\n天津,\n上海,4\n合计,5.5\n", "gbk")
    (tmp_path / "b.txt").write_text("1:2\n3:4\n")
    (tmp_path / "a.sas").write_text(
        """proc import datafile="d:\\data\\省.csv" out=a dbms=csv replace; getnames=yes; run;
        filename f 'b.txt'; proc import datafile=f out=b(drop=var1); delimiter=':'; getnames=no;""",
        "utf-8",
    )
    output = run_file(tmp_path / "a.sas")
    assert output.datasets["a"].fillna(-1).to_dict("list") == {
        "地区": ["北京", "天津", "上海", "合计"],
        "x": [1.5, -1, 4, 5.5],
    }
    assert output.datasets["b"].to_dict("list") == {"VAR2": [2, 4]}
    assert "合计" in " ".join(output.notes) and len(output.files_read) == 2


def test_means():
    data = points(12).assign(g=[2, 1, np.nan] * 4)
    data.loc[0, "x1"] = np.nan
    found = table(run("proc means; class g;", {"p": data}), "")
    expected = data.groupby("g").agg(["count", "mean", "std", "min", "max"]).to_numpy()
    assert found["g"].tolist() == ["1", "1", "2", "2"]
    assert figures(found.iloc[:, 2:].to_numpy().ravel()) == pytest.approx(
        expected.ravel(), abs=1e-7
    )
    output = run(
        "proc means sum var max maxdec=1; freq f;", {"p": {"x": [0, 3, 9], "f": [2, 1, 0]}}
    )
    assert table(output, "").to_numpy().tolist() == [["x", "3.0", "3.0", "3.0"]]


def test_a_fraction_of_a_frequency_is_dropped_with_a_note():
    output = run("proc means n; freq f;", {"p": {"x": [0, 3], "f": [2.9, 1]}})
    assert table(output, "")["N"].tolist() == ["3"] and "whole part of f" in output.notes[0]


def test_freq():
    data = {"c": [2, 1, 2, 2, 1], "kind": ["b", "a", "a", "b", ""]}
    output = run("proc freq; tables c c*kind / nocol;", {"p": data})
    assert table(output, "Table of c").to_numpy().tolist() == [
        ["1", "2", "40.00", "2", "40.00"],
        ["2", "3", "60.00", "5", "100.00"],
    ]
    assert table(output, "Table of c by kind").to_dict("list") == {
        "c": ["1", "2", "Total"],
        "a": ["1", "1", "2"],
        "b": ["0", "2", "2"],
        "Total": ["1", "3", "4"],
    }
    assert value(output, "Frequency Missing") == "1"


@pytest.mark.parametrize(
    ("infile", "mark"),
    [
        ("", " "),
        ("missover", " "),
        ("dsd", ","),
        ("dlm=','", ","),
        ("dsd missover dlm='09'x", "\t"),
    ],
)
@pytest.mark.parametrize(
    "odd",
    [
        "b 1 2", "", "b 1", "b", "b 1 2 3", ". . .", "007 +1 .5e1", "北京 1. -0", '"b" 1 2', "b  2",
        " 1 2", "b nan 2", "b inf 2", "b 1e999 2", "b 0x1 2", "b\t1 2", "NA 1 2", "b 1_0 2", "b 1 ",
    ],
)  # fmt: skip
def test_many_lines_read_as_few_do(monkeypatch, infile, mark, odd):
    lines = "\n".join(["a 1.25 2"] * 3 + [odd] + ["c 3 4"] * 3).replace(" ", mark)

    def outcome(fewest):
        monkeypatch.setattr(plain_records, "_SHORTEST", fewest)
        try:
            return made(f"data a; infile cards {infile}; input n $ x y; cards;\n{lines}\n;")
        except InputError as error:
            return pd.DataFrame([str(error)])

    pd.testing.assert_frame_equal(outcome(1), outcome(100))


def test_halves_round_away_from_zero():
    values = [0.125, -0.125, 2.675, 1.005, 0.1249, -0.001]
    assert list(map(fixed(2), values)) == ["0.13", "-0.13", "2.68", "1.01", "0.12", "0.00"]
