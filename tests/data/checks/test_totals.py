import numpy as np
import pandas as pd
import pytest

import julei as jl

TABLE = pd.DataFrame({"x": [1.0, 2, 9, 11], "y": [3.0, 1, 8, 7]}, list("abcd"))


def with_row(name, values, is_last=True):
    row = pd.DataFrame([values], [name])
    return pd.concat([TABLE, row] if is_last else [row, TABLE])


@pytest.mark.parametrize("is_last", [True, False])
@pytest.mark.parametrize(
    ("name", "statistic"), [("Total", "sum"), ("All", "sum"), ("All", "mean"), ("合计", "sum")]
)
def test_a_row_of_totals_is_left_out(name, statistic, is_last):
    frame = with_row(name, TABLE.agg(statistic), is_last)
    for data in (frame, frame.reset_index(names="region")):
        tree = jl.hierarchical(data, scale="zscore")
        assert (tree.heights == jl.hierarchical(TABLE, scale="zscore").heights).all()
        assert tree.cut(2).labels.tolist() == ([0, 0, 1, 1, -1] if is_last else [-1, 0, 0, 1, 1])
        assert "named as a total" in repr(tree)


def test_the_margins_of_a_pivot_table_give_the_clusters_of_its_file(tmp_path):
    long = TABLE.melt(ignore_index=False).reset_index(names="region")
    pivot = long.pivot_table(
        "value", "region", "variable", "sum", margins=True, margins_name="Total"
    )
    pivot.to_csv(tmp_path / "pivot.csv")
    assert jl.kmeans(pivot, 2).members == jl.kmeans(jl.read(tmp_path / "pivot.csv"), 2).members
    assert jl.kmeans(pivot, 2).centers.tolist() == [[1.5, 2], [10, 7.5]]


def test_the_frequency_of_a_row_of_totals_does_not_count():
    frame = with_row("Total", TABLE.sum()).assign(n=[1, 2, 1, 2, np.nan])
    assert jl.kmeans(frame, 2, freq="n").sizes.tolist() == [3, 3]


def test_other_rows_are_data():
    for frame in (with_row("e", TABLE.sum()), with_row("All", {"x": 4.0, "y": 20.0})):
        assert jl.kmeans(frame, 2).labels.min() == 0
    frame = with_row("Total", TABLE.sum())
    assert jl.kmeans(frame, 2, columns=["x", "y"], na="none").labels.min() == 0


def test_a_margin_added_after_reading_is_left_out_but_a_kept_line_is_not(tmp_path):
    path = tmp_path / "table.csv"
    with_row("Total", TABLE.sum()).to_csv(path, index_label="region")
    pivot = jl.read(path).reset_index().pivot_table(index="region", margins=True)
    assert jl.kmeans(pivot, 2).labels.tolist() == [0, 0, 1, 1, -1]
    assert jl.kmeans(jl.read(path, keep_lines=6), 2).labels.min() == 0
