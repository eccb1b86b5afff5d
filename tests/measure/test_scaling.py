import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import julei as jl

X = np.random.default_rng(0).integers(1, 200, size=(12, 3)) / 8
MEDIAN = np.median(X, axis=0)
DEFINITIONS = {
    "zscore": (X - X.mean(0)) / X.std(0, ddof=1),
    "center": X - X.mean(0),
    "range": (X - X.min(0)) / np.ptp(X, axis=0),
    "centered_range": (X - X.mean(0)) / np.ptp(X, axis=0),
    "robust": (X - MEDIAN) / np.median(abs(X - MEDIAN), axis=0),
    "max": X / X.max(0),
    "log": np.log(X),
    "hellinger": np.sqrt(X / X.sum(1, keepdims=True)),
}


@pytest.mark.parametrize("scale", DEFINITIONS)
def test_definitions_and_frequencies(scale):
    assert jl.standardize(X, scale) == approx(DEFINITIONS[scale])
    freq = np.arange(12) % 3 + 1
    copies = jl.standardize(X.repeat(freq, axis=0), scale)
    assert jl.standardize(X, scale, freq=freq).repeat(freq, axis=0) == approx(copies)


@pytest.mark.parametrize("scale", ["zscore", "range", "centered_range", "robust"])
def test_offsets_units_and_constant_columns_change_nothing(scale):
    for changed in (X + 1e12, X * 1e170, X * 1e-170):
        assert jl.standardize(changed, scale) == approx(DEFINITIONS[scale], abs=1e-13)
    assert not jl.standardize(np.full((12, 1), 0.1), scale).any()


def test_the_same_kind_of_table_comes_back():
    columns = {"name": list("abc"), "x": [1, 2, 3]}
    assert jl.standardize(pd.DataFrame(columns)).to_dict("list") == columns | {"x": [-1, 0, 1]}
    assert jl.standardize(pl.DataFrame(columns)).to_dict(as_series=False) == columns | {
        "x": [-1, 0, 1]
    }
    assert jl.standardize(pd.Series([1, 2, 3], list("abc"))).to_dict() == {"a": -1, "b": 0, "c": 1}


@pytest.mark.parametrize(
    ("values", "scale", "message"),
    [
        ([1, 0], "log", "row 1, column 0 is 0"),
        ([1, 1, 1, 9], "robust", "MAD"),
        ([1, 0], "hellinger", "row 1 adds up to 0"),
    ],
)
def test_what_cannot_be_scaled(values, scale, message):
    with pytest.raises(jl.InputError, match=message):
        jl.standardize(values, scale)
