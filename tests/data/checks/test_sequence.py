from functools import partial

import numpy as np
import pandas as pd
import pytest

import julei as jl

FLOW = np.array([10, 11, 9, 12, 10, 11, 50, 53, 50, 52, 50, 51.0])
SHUFFLED = [0, 9, 10, 11, 1, 2, 3, 4, 5, 6, 7, 8]
POSITIONS = {
    "date": pd.date_range("2021", periods=12, freq="MS"),
    "日期": [f"2021/{month}/15" for month in range(1, 13)],
    "month": [f"2021年{month}月" for month in range(1, 13)],
    "年份": [f"{year}年" for year in range(2001, 2013)],
    "时间": range(1950, 2010, 5),
    "day": pd.date_range("2021", periods=12).date,
    "Date": [f"{month}/1/2021" for month in range(1, 13)],
    "period": pd.date_range("2021", periods=12, freq="MS").strftime("%b %Y"),
    "月份": [f"{month}月" for month in range(1, 13)],
    "year": [1990, *range(1992, 2003)],
    "Depth (cm)": np.arange(12) ** 1.5,
}


@pytest.mark.parametrize("as_index", [True, False])
@pytest.mark.parametrize("name", POSITIONS)
@pytest.mark.parametrize("cut", [jl.segment, partial(jl.hierarchical, ordered=True)])
def test_a_sequence_is_not_cut_out_of_its_order(cut, name, as_index):
    frame = pd.DataFrame({name: POSITIONS[name], "flow": FLOW})
    frame = frame.set_index(name) if as_index else frame
    for rows in (frame, frame[::-1]):
        assert cut(rows).cut(2).labels.tolist() == [0] * 6 + [1] * 6
    mixed = frame.iloc[SHUFFLED]
    with pytest.raises(jl.InputError, match=r"not in the order of .*`sort=True`"):
        cut(mixed)
    assert cut(mixed, sort=True).cut(2).labels.tolist() == [int(i > 5) for i in SHUFFLED]
    as_they_stand = cut(FLOW[SHUFFLED, None]).cut(2).labels
    assert cut(mixed, sort=False).cut(2).labels.tolist() == as_they_stand.tolist()


def test_a_year_of_months_may_start_in_any_month():
    months = pd.date_range("2021-10", periods=12, freq="MS").strftime("%b")
    assert jl.segment(pd.Series(FLOW, months)).starts(2).tolist() == [0, 6]


@pytest.mark.parametrize("name", ["age", "Time (s)", "w"])
def test_what_a_sequence_runs_along_is_no_variable(name):
    frame = pd.DataFrame({name: np.arange(12) * 100, "flow": FLOW[SHUFFLED]})
    assert jl.segment(frame).losses.tolist() == jl.segment(FLOW[SHUFFLED]).losses.tolist()
    assert jl.kmeans(frame, 2).centers.shape == (2, 2)


def test_the_command_sorts_when_asked_and_keeps_the_order_of_the_file(julei):
    frame = pd.DataFrame({"date": POSITIONS["date"], "flow": FLOW}).iloc[SHUFFLED]
    frame.to_csv("flow.csv", index=False)
    outputs = ("-o", "runs.csv", "-o", "runs.html", "-o", "runs.xlsx")
    status, out, _ = julei("segment", "flow.csv", "-k", 2, "--sort", *outputs)
    assert (status, "Left out" in out) == (0, False)
    assert pd.read_csv("runs.csv")["cluster"].tolist() == [1 + (i > 5) for i in SHUFFLED]
