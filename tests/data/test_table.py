import numpy as np
import pandas as pd
import polars as pl
import pytest

import julei as jl
from julei.data.selection import Selection
from julei.data.table import as_table

ROWS = [[1, 2], [3, 5], [8, 13]]


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        np.asfortranarray(ROWS, "float32"),
        np.array(ROWS, ">i2"),
        np.array(ROWS, object),
        pd.DataFrame(ROWS).astype("Int64"),
        pd.DataFrame(ROWS).assign(name=["007", "008", "x"], day=pd.Timestamp("2020-01-01")),
        pl.DataFrame(ROWS, ["a", "b"], orient="row"),
        {"a": [1, 3, 8], "b": [2, 5, 13]},
    ],
    ids=lambda data: type(data).__name__,
)
def test_every_kind_of_table(data):
    assert as_table(data).values.tolist() == ROWS


def test_a_masked_value_is_missing():
    assert as_table(np.ma.masked_equal(ROWS, 5), Selection(missing="drop")).rows.kept.tolist() == [
        0,
        2,
    ]


def test_a_series_of_frequencies_is_matched_by_name():
    table = as_table(
        pd.DataFrame(ROWS, list("abc")), Selection(freq=pd.Series({"c": 3, "a": 1, "b": 2}))
    )
    assert table.rows.freq.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        ([], {}, "empty"),
        ([[1, 2], [3]], {}, "same number"),
        (np.zeros((2, 2, 2)), {}, "3 dimensions"),
        ("table.csv", {}, r"jl\.read"),
        ([[1j], [2j]], {}, "complex"),
        (
            pd.DataFrame({"gdp": [1, None]}, ["北京", "上海"]),
            {},
            "row '上海', column 'gdp' is missing",
        ),
        ([[1.0], [np.inf]], {"missing": "drop"}, "infinite"),
        ({"a": ["1", "2", "n.a", "4"]}, {}, "except 'n.a' in row 2"),
        ({"a": [1, 2], "b": ["x", "y"]}, {"columns": ["b"]}, "do not hold numbers: 'b'"),
        ({"rain": [1, 2]}, {"columns": ["rian"]}, "Did you mean 'rain'"),
        ({"a": [1, 2]}, {"columns": ["a", "a"]}, "twice"),
        ({"a": [1, 2], "b": [np.nan] * 2}, {"missing": "drop"}, "no values in column 'b'"),
        ([[0, 2], [2, 0]], {}, r"Distances\.from_matrix.*columns="),
    ],
)
def test_bad_input(data, keywords, message):
    with pytest.raises(jl.InputError, match=message):
        as_table(data, Selection(**keywords))


def test_naming_the_columns_says_that_a_square_table_is_coordinates():
    assert as_table([[0, 2], [2, 0]], Selection(columns=[0, 1])).values.tolist() == [[0, 2], [2, 0]]
