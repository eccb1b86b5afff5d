import dask.array as da
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import julei as jl

RANDOM = np.random.default_rng(2)
FRAME = pd.DataFrame(RANDOM.lognormal(size=(30, 3)), columns=list("abc"))
FRAME = FRAME.mask(RANDOM.random((30, 3)) < 0.15)


@pytest.mark.parametrize("missing", ["mean", "median"])
def test_gaps_are_filled_as_if_the_rows_were_repeated(missing, tmp_path):
    freq = np.arange(30) % 4
    fills = FRAME.loc[FRAME.index.repeat(freq)].agg(missing)
    result = jl.kmeans(FRAME, 3, missing=missing, freq=freq, scale="zscore")
    expected = jl.kmeans(FRAME.fillna(fills), 3, freq=freq, scale="zscore")
    assert_allclose(result.distances, expected.distances, atol=1e-12)
    count = FRAME[freq > 0].isna().sum(axis=None)
    assert f"Missing values ({count}) are replaced by their variable's {missing}" in repr(result)
    jl.save(result, tmp_path / "model.json")
    new = (3 * FRAME).mask(np.eye(30, 3) > 0)
    for model in (result, jl.load(tmp_path / "model.json")):
        assert_allclose(model.model.distances(new), expected.model.distances(new.fillna(fills)))


def test_a_table_without_gaps_still_fills_those_of_new_rows():
    result = jl.kmeans(np.array([[0.0, 0], [0, 1], [9, 9]]), 2, missing="median")
    assert_allclose(result.model.distances([[np.nan, np.nan]])[0, 0], 0.5)


def test_the_error_for_a_gap_offers_the_mean():
    with pytest.raises(jl.InputError, match='as `missing="mean"` does'):
        jl.kmeans(FRAME, 2)


def test_what_has_no_mean_is_refused():
    mixed = pd.DataFrame({"x": [1, None, 3, 4], "kind": ["a", "b", None, "a"]})
    with pytest.raises(jl.InputError, match="'kind' holds categories"):
        jl.distances(mixed, "gower", missing="mean")
    with pytest.raises(jl.InputError, match="compares categories"):
        jl.distances(mixed, "matching", missing="mean")
    with pytest.raises(jl.InputError, match="no values in column 'c'"):
        jl.distances(FRAME.assign(c=np.nan), missing="mean")


@pytest.mark.parametrize("keywords", [{"missing": "mean"}, {"components": 2}, {"init": "ward"}])
def test_dask_refuses_what_it_cannot_do(keywords):
    with pytest.raises(jl.InputError, match="Dask"):
        jl.kmeans(da.from_array(FRAME.dropna().to_numpy()), 2, **keywords)
