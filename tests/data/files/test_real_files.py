"""Files as their owners saved them, against the readings in their manifest."""

import json

import pytest

import julei as jl
from julei.data.files.read import read_matrix


@pytest.mark.parametrize("number", range(10))
def test_real_file(shared, number):
    entry = json.loads((shared / "files/manifest.json").read_text("utf-8"))["files"][number]
    path, right = shared / "files" / entry["file"], entry["reading"]
    if "kind" in right:
        frame = read_matrix(path)
        assert jl.Similarities.from_file(path).square.sum() == pytest.approx(right["sum"])
    else:
        frame = jl.read(path, sheet=right.get("sheet"))
        assert frame.select_dtypes("number").isna().sum().sum() == right["missing_cells"]
    numbers = frame.select_dtypes("number")
    assert numbers.shape == (right["rows"], right["n_numeric_columns"])
    assert numbers.sum().sum() == pytest.approx(right.get("sum_as_stored", right["sum"]), rel=1e-10)
    assert frame.columns.drop(numbers.columns).tolist() == right["text_columns"]
    if right["first_id"]:
        assert str(frame.index.get_level_values(0)[0]) == right["first_id"]
        assert numbers.columns.tolist() == right.get("numeric_columns", numbers.columns.tolist())
