import itertools
import json

import numpy as np
import pytest

import julei as jl

CENTERS = {"squared": (np.mean, 2), "median": (np.median, 1), "absolute": (np.mean, 1)}


@pytest.mark.parametrize("min_size", [1, 2])
@pytest.mark.parametrize("cost", CENTERS)
def test_the_tables_are_those_of_exhaustive_search(cost, min_size):
    rows, (center, power) = np.random.default_rng(1).normal(size=(8, 2)), CENTERS[cost]

    def diameter(start, end):
        return (np.abs(rows[start:end] - center(rows[start:end], axis=0)) ** power).sum()

    tables = jl.steps(jl.segment(rows, 4, cost=cost, min_size=min_size)).tables()
    for i, j in itertools.combinations_with_replacement(range(1, 9), 2):
        assert tables["diameters"].loc[j, i] == pytest.approx(diameter(i - 1, j))
    table = tables["least_losses"]
    for n, k in itertools.product(range(2, 9), range(2, 5)):
        every = [
            (sum(itertools.starmap(diameter, itertools.pairwise([0, *cuts, n]))), cuts[-1] + 1)
            for cuts in itertools.combinations(range(1, n), k - 1)
            if np.diff([0, *cuts, n]).min() >= min_size
        ]
        least = min(every, default=[np.nan])[0]
        assert table.loc[n, f"k = {k}"] == pytest.approx(least, nan_ok=True)
        starts = [start for loss, start in every if loss == pytest.approx(least)] or [None]
        assert table.attrs["brackets"].get((n - 2, k - 2)) in starts


def test_the_boys_weight_gains(shared):
    case = shared / "cases/boys_weight_gain"
    expected = json.loads((case / "expected.json").read_text("utf-8"))
    result = jl.segment(jl.read(case / "data.csv"), 6)
    tables = jl.steps(result).tables()
    for i, j in [(1, 2), (1, 3), (2, 4)]:
        assert round(tables["diameters"].loc[j, i], 3) == expected["published"][f"D({i},{j})"]
    losses = expected["recomputed"]["loss_k1_to_6"][1:]
    assert tables["least_losses"].loc[11].tolist() == pytest.approx(losses)
    for k, starts in expected["recomputed"]["starts"].items():
        assert tables[f"trace_back_{k}"]["from"].tolist() == starts[::-1]
    printed = repr(jl.steps(result, k=3))
    assert all(cell in printed for cell in ("0.9090 (2) ", "0.3675 (8)*", "0.2800 (2)*"))
    assert "L[P(11,3)] = L[P(7,2)] + D(8,11) = 0.28 + 0.0875 = 0.3675" in printed


@pytest.mark.parametrize("k", range(1, 6))
def test_tied_breaks_are_traced_back_to_the_results_own_classes(k):
    result = jl.breaks([6, 1, 2, 3, 4, 5, 7, 8, 1, 8], 5, cost="median")
    tables = jl.steps(result, k).tables()
    trace, losses = tables[f"trace_back_{k}"], tables["least_losses"]
    assert trace[["from", "to"]].to_numpy()[::-1].tolist() == result.bounds(k).tolist()
    assert trace["diameter"].sum() == pytest.approx(result.losses[k - 1])
    brackets = [losses.attrs["brackets"][cell] for cell in losses.attrs["marks"]]
    assert brackets == trace["from"].tolist()[::-1][1:]
