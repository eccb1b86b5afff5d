import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl
from julei.ordered.costs.diameters import Diameters
from julei.ordered.solvers import block_bound
from julei.ordered.solvers.problem import Problem, unsolved
from julei.ordered.solvers.sequence import solve
from tests.ordered.oracle import KINDS, Oracle, sequence
from tests.support import array_of, as_printed, case, hard_inputs, holds

COSTS = ["squared", "median", "absolute"]


def unpruned(problem, cost, max_k, opening):
    """Fisher's recurrence over the whole table of diameters."""
    values, weights, min_size, latest_start = problem
    ends = range(1, len(values) + 1)
    table, loss = (
        Diameters(values, weights, cost).ending_at(ends),
        np.full((max_k + 1, ends.stop), np.inf),
    )
    loss[0, : len(opening)] = opening
    for t in ends[min_size - 1 :]:
        count = min(t - min_size, latest_start) + 1
        loss[1:, t] = (loss[:-1, :count] + table[t - 1, :count]).min(axis=1)
    return loss


def check(result, oracle, expected):
    assert result.losses == approx(expected, rel=1e-9, abs=1e-12)
    for k, loss in enumerate(expected, 1):
        assert oracle.loss(tuple(result.starts(k))) == approx(loss, rel=1e-9, abs=1e-12)


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize("kind", KINDS)
def test_equals_exhaustive_search(kind, cost, circular, kernels):
    for seed, (n, v, min_size) in enumerate(
        [(2, 1, 1), (5, 3, 1), (9, 1, 1), (10, 2, 2), (11, 1, 3)]
    ):
        x, freq = sequence(kind, n, v), None if seed % 2 else 1 + np.arange(n) % 3
        weights, max_k = np.arange(1, v + 1) / 2, min(4, n // min_size)
        result = jl.segment(
            x,
            max_k,
            cost=cost,
            min_size=min_size,
            circular=circular,
            freq=freq,
            variable_weights=weights,
        )
        oracle = Oracle(x, cost, freq, weights, min_size)
        if kind in ("outliers", "far levels"):  # Weighting rounds values that are this large.
            result = jl.segment(
                x, max_k, cost=cost, min_size=min_size, circular=circular, freq=freq
            )
            oracle = Oracle(x, cost, freq, 1, min_size)
        check(result, oracle, [oracle.exhaustive(k, circular) for k in range(1, max_k + 1)])


@pytest.mark.parametrize("min_size", [1, 6])
@pytest.mark.parametrize(
    ("cost", "v", "functional"),
    [
        ("squared", 1, True),
        ("squared", 1, False),
        ("squared", 3, False),
        ("median", 1, False),
        ("median", 2, False),
        ("absolute", 1, False),
    ],
)
@pytest.mark.parametrize("kind", KINDS)
def test_every_route_gives_the_whole_table_of_losses(
    kind, cost, v, functional, min_size, kernels, monkeypatch
):
    monkeypatch.setattr(
        "julei.ordered.solvers.sequence.FUNCTIONAL_FROM", 0 if functional else np.inf
    )
    x, freq = sequence(kind, 50, v), 1 + np.arange(50) % 2
    result, oracle = (
        jl.segment(x, 5, cost=cost, min_size=min_size, freq=freq),
        Oracle(x, cost, freq, 1, min_size),
    )
    check(result, oracle, [oracle.least(k, 50) for k in range(1, 6)])
    expected = np.array([[oracle.least(k, t) for k in range(1, 6)] for t in range(1, 51)])
    assert result.loss_table.fillna(np.inf).to_numpy() == approx(expected, rel=1e-9, abs=1e-12)
    assert result.last_cuts.iloc[-1].tolist() == [result.starts(k)[-1] + 1 for k in range(1, 6)]


@pytest.mark.parametrize("functional", [False, True])
@pytest.mark.parametrize("kind", KINDS)
def test_a_circle_equals_the_best_of_all_rotations(kind, functional, monkeypatch):
    x = sequence(kind, 150, seed=1)
    rotations = [jl.segment(np.roll(x, shift), 6, min_size=2).losses for shift in range(150)]
    monkeypatch.setattr(
        "julei.ordered.solvers.sequence.FUNCTIONAL_FROM", 0 if functional else np.inf
    )
    assert jl.segment(x, 6, min_size=2, circular=True).losses == approx(
        np.min(rotations, axis=0), rel=1e-9
    )


@pytest.mark.parametrize("v", [1, 2])
@pytest.mark.parametrize("kind", ["noise", "steps", "walk", "trend", "ties"])
def test_long_sequences_equal_the_plain_recurrence(kind, v):
    x = sequence(kind, 2500, v)
    sums, squares = (np.vstack([np.zeros(v), each.cumsum(axis=0)]) for each in (x, x * x))
    least = np.full((8, 2501), np.inf)
    least[0, 0] = 0
    for t in range(1, 2501):
        costs = (
            squares[t] - squares[:t] - (sums[t] - sums[:t]) ** 2 / (t - np.arange(t))[:, None]
        ).sum(axis=1)
        least[1:, t] = (least[:-1, :t] + costs).min(axis=1)
    assert jl.segment(x, 7).losses == approx(least[1:, -1], rel=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_every_centre_equals_every_start(kind):
    x, freq = sequence(kind, 1200, 1), 1.0 + np.arange(1200) % 3
    problem, opening = Problem(x, freq, 1, 1100), np.arange(40.0)
    expected = unpruned(problem, "median", 6, opening)
    assert solve(problem, "median", 6, opening).loss == approx(expected, rel=1e-9)


@pytest.mark.parametrize("rule", ["entropy", "cv"])
def test_the_summary_names_the_rule_of_the_weights(rule):
    result = jl.segment([[1, 5], [2, 3], [9, 4]], 2, variable_weights=rule)
    assert {"entropy": "entropy method", "cv": "coefficients of variation"}[rule] in str(result)


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize("cost", COSTS)
def test_the_table_of_diameters(cost, circular):
    x = sequence("ties", 9, 2)
    oracle = Oracle(x, cost)
    expected = [
        [
            oracle.diameter(i, j + 1 + 9 * (j < i))
            if circular
            else oracle.diameter(min(i, j), max(i, j) + 1)
            for j in range(9)
        ]
        for i in range(9)
    ]
    assert jl.segment(x, 2, cost=cost, circular=circular).diameters.to_numpy() == approx(
        np.array(expected)
    )


def test_runs_go_by_their_rows_names_and_may_wrap():
    flow = pd.Series([1, 2, 9, np.nan, 8, 1], pd.date_range("2020-01-01", periods=6))
    result = pickle.loads(pickle.dumps(jl.segment(flow, 3, circular=True, missing="drop")))
    assert result.starts(2).tolist() == [2, 5]
    assert result.cut(2).labels.tolist() == [0, 0, 1, -1, 1, 0]
    tables = result.cut(2).tables()
    assert tables["runs"].iloc[0].tolist() == ["2020-01-06", "2020-01-02", 3, approx(2 / 3)]
    assert tables["means"].iloc[:, 0].tolist() == approx([4 / 3, 8.5])
    assert len(result.tables()["runs_for_each_k"]) == 1 + 2 + 3


def test_criteria():
    result = jl.segment(sequence("steps", 40, 2), 4)
    (total, two, three, _), row = result.losses, result.criteria.loc[2]
    assert row["loss_ratio"] == approx(two / three)
    assert row["pseudo_f"] == approx((total - two) / (two / 38))
    assert row["bic"] == approx(80 * np.log(two / 80) + 5 * np.log(40))
    assert result.criteria.loc[3, "broken_stick"] == approx(
        total / 39 * sum(1 / i for i in range(2, 40))
    )


@pytest.mark.parametrize("rule", ["cv", "entropy"])
def test_weights_from_the_data(rule):
    x = np.random.default_rng(0).gamma([1, 3, 9], size=(20, 3))
    shares = (x - x.min(0)) / (x - x.min(0)).sum(0)
    entropy = -np.array([sum(p * np.log(p) for p in column if p) for column in shares.T]) / np.log(
        20
    )
    weights = x.std(0) / x.mean(0) if rule == "cv" else 1 - entropy
    oracle = Oracle(jl.standardize(x, "range"), weights=weights / weights.sum())
    check(
        jl.segment(x, 3, scale="range", variable_weights=rule),
        oracle,
        [oracle.least(k, 20) for k in (1, 2, 3)],
    )


def test_boys(shared):
    table, expected = case(shared, "boys_weight_gain", index_col=0)
    result, recomputed = jl.segment(table, 6), expected["recomputed"]
    assert all(map(as_printed, result.losses, recomputed["loss_k1_to_6"], strict=True))
    assert {str(k): (result.starts(k) + 1).tolist() for k in range(2, 7)} == recomputed["starts"]
    for i, j in [(1, 2), (1, 3), (2, 4)]:
        assert as_printed(result.diameters.loc[i, j], expected["published"][f"D({i},{j})"])


def test_sheepdog(shared):
    table, expected = case(shared, "sheepdog_growth", index_col=0)
    result, published = jl.segment(table, 6), expected["published"]
    assert all(
        map(
            as_printed,
            result.diameters.to_numpy().ravel(),
            np.ravel(published["diameters"]),
            strict=True,
        )
    )
    for t, losses in published["loss_by_n_for_k2_to_6"].items():
        assert all(
            map(as_printed, result.loss_table.fillna(0).iloc[int(t) - 1, 1:], losses, strict=True)
        )
    assert (result.starts(4) + 1).tolist() == published["starts_k4"]


def test_flood_season(shared):
    table, expected = case(shared, "maojun_flood_season_circular", index_col=0)
    for shape in ("circular", "linear"):
        result = jl.segment(table, 5, columns=["index"], circular=shape == "circular")
        for k, figures in expected["recomputed"]["sum_of_squares_on_index"].items():
            assert (result.starts(int(k)) + 1).tolist() == figures[f"{shape}_starts"]
            assert as_printed(result.losses[int(k) - 1], figures[f"{shape}_loss"])


def test_lake_core(shared):
    table, expected = case(shared, "ioannina_core_zones", index_col=0)
    result, recomputed = jl.segment(table, 12, scale="hellinger"), expected["recomputed"]
    assert (
        table.index[result.starts(12)[1:]].tolist()
        == recomputed["optimal_partition_first_depths_k12"]
    )
    assert as_printed(result.losses[-1], recomputed["optimal_partition_within_ss_k12"])


@hard_inputs("ordered")
def test_hard_input(item):
    k, cost = item["params"]["k"], {"l2": "squared", "l1": "median"}[item["params"]["cost"]]
    with holds(item):
        result = jl.segment(x := array_of(item), k, cost=cost)
        assert [*result.starts(k)[1:], len(x)] in item["expected"]["ends_any_of"]
        assert result.losses[-1] == approx(item["expected"]["loss"], rel=1e-12)


def test_bad_input():
    with pytest.raises(jl.InputError, match="need 6 rows, and there are 5"):
        jl.segment([1, 2, 3, 4, 5], 3, min_size=2)
    with pytest.raises(jl.InputError, match="row 1, column 0 is missing"):
        jl.segment([1, None, 3])
    with pytest.raises(jl.InputError, match="only up to 2"):
        jl.segment([1, 2, 3], 2).cut(3)
    with pytest.raises(jl.InputError, match="no coefficient"):
        jl.segment([-1, 0, 1], variable_weights="cv")


def test_last_cuts_count_the_rows_that_were_dropped():
    assert jl.segment([1, np.nan, 1, 1, 9, 9], 2, missing="drop").last_cuts.iloc[-1, 1] == 5


def test_a_circle_with_room_for_one_run():
    assert jl.segment([1, 2, 3], circular=True, min_size=3).losses.tolist() == [2]


@pytest.mark.parametrize("kind", KINDS)
def test_the_block_bound_skips_no_winner(kind):
    random = np.random.default_rng(0)
    for n, v, min_size in [(300, 1, 1), (500, 8, 1), (700, 3, 20), (2100, 2, 1)]:
        freq = random.choice([1.0, 2.0, 50.0], n) if v < 8 else np.ones(n)
        problem = Problem(sequence(kind, n, v), freq, min_size, n - 40)
        pruned, expected = unsolved(n, 6, np.zeros(1)), unpruned(problem, "squared", 6, [0])
        block_bound.solve(problem, pruned)
        np.testing.assert_allclose(pruned.loss, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("cost", ["median", "absolute"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_start_bound_skips_no_winner(kind, cost):
    random = np.random.default_rng(0)
    for n, v, min_size in [(400, 1, 2), (500, 3, 1), (700, 2, 90), (1100, 2, 1)]:
        freq = random.choice([1.0, 2.0, 50.0], n) if n < 600 else np.ones(n)
        x = sequence(kind, n, v) ** (3 if n == 1100 else 1)  # Cubes are skewed.
        problem, opening = Problem(x, freq, min_size, n - 40), np.arange(n % 3 * 40 + 1.0)
        found = solve(problem, cost, 6, opening).loss
        np.testing.assert_allclose(found, unpruned(problem, cost, 6, opening), 1e-9, 1e-12)


@pytest.mark.parametrize("cost", ["median", "absolute"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_diameters_of_a_long_sequence(kind, cost):
    x, freq = sequence(kind, 300, 2), 1 + np.arange(300) % 3
    table, oracle = jl.segment(x, 1, cost=cost, freq=freq).diameters, Oracle(x, cost, freq)
    for i, j in np.sort(np.random.default_rng(0).integers(300, size=(150, 2))).tolist():
        assert table.iloc[i, j] == approx(oracle.diameter(i, j + 1), rel=1e-9, abs=1e-12)
