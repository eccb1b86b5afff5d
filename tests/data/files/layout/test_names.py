import pandas as pd
import pytest

import julei as jl


def table(heading, cells):
    rows = (f"{cell},{(7 * i) % 5}.5\n" for i, cell in enumerate(cells))
    return f"{heading},x\n" + "".join(rows)


@pytest.mark.parametrize(
    ("heading", "cells", "is_key"),
    [
        ("town", ["a", "b", "a"], True),
        ("", [5, 2, 9], True),
        *(
            (key, [5, 2, 9], True)
            for key in ["ID", "Year", "编号", "序号", "年份", "site_id", "No."]
        ),
        ("lot", ["007", "012", "003"], True),
        ("w", [3, 1, 2, 5, 4], True),
        ("w", [1991, 1992, 1993, 1994, 1995], True),
        ("w", [10, 20, 30, 40, 50], False),
        ("w", [1, 2, 3, 4], False),
        ("sex", ["m", "f", "f", "m"], False),
        ("w", ["1.2万", "3.5万", "9000"], False),
        ("w", [10, 20, 30, 40, 50, 61], False),
        ("w", [3, 3, 3, 3, 3], False),
        ("Depth (cm)", [1.5, 4, 4.2], True),
        ("深度/m", [9, 4, 1], True),
        ("depth", [4, 9, 1], True),
        ("depth", [4, 9, 4], False),
        ("age", [30, 21, 45], False),
        ("age", [21, 30, 45], False),
        ("NO", [0.5, 0.25, 0.75], False),
        ("acid", [5, 2, 9], False),
        ("年收入", [5, 2, 9], False),
    ],
)
def test_whether_the_first_column_names_the_rows(saved, heading, cells, is_key):
    frame = jl.read(saved(table(heading, cells)))
    assert frame.columns.tolist() == [heading, "x"][is_key:]
    assert frame.index.tolist() == (cells if is_key else list(range(len(cells))))


@pytest.mark.parametrize(
    ("text", "index", "columns"),
    [
        ("year\n1990\n1991\n", [0, 1], ["year"]),
        ("x,name\n4,a\n2,b\n", ["a", "b"], ["x"]),
        ("x,UserId\n4,70\n2,31\n", [70, 31], ["x"]),
        ("x,kind\n4,a\n2,a\n", [0, 1], ["x", "kind"]),
        ("x,one,other\n4,a,c\n2,b,d\n", [0, 1], ["x", "one", "other"]),
        ("kind,name,x\nk,a,1\nk,b,2\n", ["a", "b"], ["kind", "x"]),
        ("序号,地区,x\n1,a,1\n2,b,2\n", [1, 2], ["地区", "x"]),
        ("town,year,x\na,1990,1\na,1991,2\n", [("a", 1990), ("a", 1991)], ["x"]),
        (
            "year,half,x\n1990,I,1\n,II,2\n1991,I,4\n",
            [(1990, "I"), (1990, "II"), (1991, "I")],
            ["x"],
        ),
    ],
)
def test_other_sources_of_row_names(saved, text, index, columns):
    frame = jl.read(saved(text))
    assert (frame.index.tolist(), frame.columns.tolist()) == (index, columns)


@pytest.mark.parametrize(
    ("id", "names"),
    [("b", ["b"]), (3, ["c"]), ("3", ["c"]), ("a,c", ["a", "c"]), ("none", [None])],
)
def test_id_overrides(saved, id, names):
    frame = jl.read(saved("a,b,c,d\np,1,2,3\nq,4,5,6\n"), id=id)
    assert frame.index.names == names
    assert frame.columns.tolist() == [name for name in "abcd" if name not in names]


def test_without_row_names_a_year_is_a_variable_but_an_identifier_is_not(saved):
    for heading, variables in [("year", ["year", "x"]), ("ID", ["x"])]:
        frame = jl.read(saved(table(heading, [1990, 1995, 1992])), id="none")
        assert jl.kmeans(frame, 2).model.embedding.variables.names.tolist() == variables


@pytest.mark.parametrize(
    "form",
    [
        *["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y年%m月%d日", "%Y%m%d", "%d.%m.%Y", "%d/%m/%Y"],
        *["%m/%d/%Y", "%m/%d/%y", "%d-%b-%Y", "%d-%b-%y", "%d %B %Y", '"%b %d, %Y"'],
        *["%Y-%m-%dT%H:%M:%S", "%Y/%m/%d %H:%M"],
    ],
)
def test_dates(saved, form):
    dates = pd.to_datetime(["2024-01-05", "2024-02-17", "2024-11-03"])
    frame = jl.read(saved(table("date", [date.strftime(form) for date in dates])))
    assert frame.index.tolist() == dates.tolist()


def test_dates_that_read_both_ways_stay_text(saved):
    frame = jl.read(saved(table("date", ["01/02/2024", "01/03/2024"])))
    assert frame.index.tolist() == ["01/02/2024", "01/03/2024"]
    assert "day or with its month" in str(frame.attrs["notes"][0])
