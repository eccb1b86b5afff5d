"""Outside tables mean what they mean in SAS, whatever the rest of Julei would make of them."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.cluster.hierarchy import linkage

import julei as jl
from julei.sas import run
from tests.sas.programs import figures, made, points, table

ROWS = [["a", 1, 20], ["b", 2, 30], ["c", 4, 50], ["d", 8, 70]]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("place", [0, 2, 4])
@pytest.mark.parametrize(
    "row", [["Total", 15, 170], ["Mean", 3.75, 42.5], ["Note: rounded", None, None]], ids=str
)
def test_import_skips_no_row(tmp_path, suffix, place, row):
    frame = pd.DataFrame([*ROWS[:place], row, *ROWS[place:]], columns=["name", "x", "y"])
    getattr(frame, f"to_{suffix.replace('xlsx', 'excel')}")(tmp_path / f"a.{suffix}", index=False)
    output = run(f"proc import datafile='a.{suffix}' out=a;", folder=tmp_path)
    pd.testing.assert_frame_equal(output.datasets["a"], frame, check_dtype=False)
    assert any("is an observation" in note for note in output.notes) == (row[0] == "Total")


def test_a_row_of_units_makes_text_with_a_note(tmp_path):
    (tmp_path / "a.csv").write_text("name,x,y\n,kg,cm\na,1,2\nb,3,4\nc,5,6\n")
    output = run("proc import datafile='a.csv' out=a;", folder=tmp_path)
    assert output.datasets["a"]["x"].tolist() == ["kg", "1", "3", "5"]
    assert any("makes them text: 'x', 'y'" in note for note in output.notes)


def test_import_makes_names_valid_and_divides_percentages(tmp_path):
    (tmp_path / "a.csv").write_text("Sepal Length,2nd.try,a b,a_b\n1,12.5%,3,4\n5,50%,7,8\n")
    program = """proc import datafile='a.csv' out=a;
    data b; set a; keep sepal_length '2nd.try'n 'a b'n;"""
    output = run(program, folder=tmp_path)
    assert list(output.datasets["a"]) == ["Sepal_Length", "_2nd_try", "a b", "a_b"]
    assert output.datasets["b"].values.tolist() == [[1, 0.125, 3], [5, 0.5, 7]]


def test_import_reads_what_a_sheet_hides(tmp_path):
    frame = pd.DataFrame(ROWS, columns=["name", "x", "y"])
    with pd.ExcelWriter(tmp_path / "a.xlsx", engine="xlsxwriter") as writer:
        frame.to_excel(writer, index=False)
        writer.sheets["Sheet1"].set_row(2, options={"hidden": True})
        writer.sheets["Sheet1"].set_column(1, 1, options={"hidden": True})
    output = run("proc import datafile='a.xlsx' out=a;", folder=tmp_path)
    assert output.datasets["a"].values.tolist() == ROWS


@pytest.mark.parametrize("others", [{}, {9: "widowed"}])
@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_labelled_codes_are_numbers(tmp_path, suffix, others):
    frame = pd.DataFrame({"marital": [5, 1, np.nan, 9, 5], "x": [1.5, 2, 3, 4, 5]})
    labels, path = {"marital": {1: "single", 5: "married", **others}}, tmp_path / f"a.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(frame, str(path), variable_value_labels=labels)
    assert run(f"proc import datafile='{path}' out=a;").datasets["a"].equals(frame)
    given = jl.read(path, id="none")
    assert (given["marital"].dtype == "category") == bool(others)
    assert made("data a; set b;", b=given).equals(frame)
    assert given.equals(jl.read(path, id="none"))


def with_every_role():
    """The library would set aside all but x1 and x2, and refuse the -999."""
    data = points(30)
    data.loc[7, "x1"] = -999
    return data.assign(
        id=range(1, 31),
        year=range(1990, 2020),
        total=data["x1"] + data["x2"],
        cluster=[1, 2, 3] * 10,
        distance=np.linspace(0, 2, 30) ** 2,
    )


@pytest.mark.parametrize("source", ["", "proc import datafile='p.csv' out=p;"])
def test_without_var_every_number_is_analysed(tmp_path, source):
    data = with_every_role()
    data.to_csv(tmp_path / "p.csv", index=False)
    output = run(
        source
        + """proc cluster data=p m=single nonorm outtree=t; proc tree n=2 out=o;
        proc fastclus data=p maxc=1; proc varclus data=p maxc=1 outstat=s;""",
        {} if source else {"p": data},
        folder=tmp_path,
    )
    heights = output.datasets["t"].query("_FREQ_ > 1")["_HEIGHT_"]
    assert sorted(heights) == pytest.approx(linkage(data.to_numpy(), "single")[:, 2])
    means = table(output, "Cluster Means").iloc[0, 1:]
    assert figures(means) == pytest.approx(data.mean().to_numpy(), abs=1e-5)
    correlations = output.datasets["s"].query("_TYPE_ == 'CORR'")[list(data)]
    assert correlations.to_numpy() == pytest.approx(data.corr().to_numpy())


@pytest.mark.parametrize("options", ["ward std", "eml", "twostage k=4", "average trim=5 k=3"])
def test_every_route_takes_the_numbers_as_they_are(options):
    data = with_every_role()
    disguised = data.set_axis(list("abcdefg"), axis=1) + 0.5
    ours, plain = (made(f"proc cluster m={options} outtree=a;", p=x) for x in (data, disguised))
    assert ours["_NAME_"].equals(plain["_NAME_"])
    assert ours["_HEIGHT_"].tolist() == pytest.approx(plain["_HEIGHT_"].tolist(), nan_ok=True)
