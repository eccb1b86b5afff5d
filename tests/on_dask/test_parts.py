import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.cli.parts import read_parts

FIRST = pd.DataFrame({"a": [5, 1, 9], "b": [1.5, 2.5, 0.5]})


def saved(folder, *frames):
    for number, frame in enumerate(frames):
        frame.to_parquet(folder / f"{number}.parquet")
    return str(folder)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (FIRST[["a"]], r"0.parquet has a column 'b', but .*1.parquet has not"),
        (FIRST.assign(c=1), r"1.parquet has a column 'c', but .*0.parquet has not"),
        (FIRST.assign(b="x"), r"'b' holds numbers in .*0.parquet, but other values in"),
    ],
)
def test_files_that_differ_are_named(tmp_path, second, message):
    with pytest.raises(jl.InputError, match=message):
        read_parts(saved(tmp_path, FIRST, second), {})


def test_a_damaged_file_is_named(tmp_path):
    folder = saved(tmp_path, FIRST, FIRST)
    (tmp_path / "1.parquet").write_bytes((tmp_path / "1.parquet").read_bytes()[:-20])
    with pytest.raises(jl.InputError, match=r"Cannot read .*1.parquet"):
        read_parts(folder, {})


@pytest.mark.parametrize(
    "frames",
    [
        (FIRST, FIRST.assign(a=[0.5, 7.25, 3.5])),
        (FIRST, FIRST[["b", "a"]] * 2),
        (FIRST.assign(b=None), FIRST),
        (FIRST, FIRST.assign(b=None)),
    ],
)
def test_files_may_differ_in_the_order_and_the_type_of_their_numbers(tmp_path, frames):
    table = read_parts(saved(tmp_path, *frames), {})[0]
    expected = np.nanmean(pd.concat(frames).astype(float), axis=0)
    assert jl.kmeans(table, 1, missing="pairwise").centers[0] == pytest.approx(expected)


def test_it_says_which_columns_are_row_names(tmp_path, capsys):
    assert read_parts(saved(tmp_path, FIRST.assign(id=[7, 8, 3])), {})[1] == ["id"]
    assert "Row names are from column id" in capsys.readouterr().err
    assert read_parts(str(tmp_path), {"id": "id"})[1] == ["id"]
