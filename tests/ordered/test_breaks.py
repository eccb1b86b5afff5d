import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl
from tests.ordered.oracle import KINDS, Oracle, sequence
from tests.support import array_of, hard_inputs, holds


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("cost", ["squared", "median"])
@pytest.mark.parametrize("kind", KINDS)
def test_equals_the_recurrence_on_sorted_values(kind, cost, sign, kernels):
    x, freq = sign * sequence(kind, 37)[:, 0], 1 + np.arange(37) % 4
    result, order = jl.breaks(x, cost=cost, freq=freq), np.argsort(x)
    oracle = Oracle(x[order], cost, freq[order])
    assert result.max_k == min(10, len(set(x)))
    assert result.losses == approx(
        [oracle.least(k, 37) for k in range(1, result.max_k + 1)], rel=1e-9, abs=1e-12
    )
    classes = result.cut(result.max_k)
    assert (np.diff(classes.labels[order]) >= 0).all()
    assert classes.predict(x).tolist() == classes.labels.tolist()


@pytest.mark.parametrize(("cost", "n"), [("squared", 6000), ("median", 900)])
@pytest.mark.parametrize("kind", KINDS)
def test_many_values_equal_the_general_solver(kind, cost, n):
    x = sequence(kind, n)[:, 0]
    x = np.round(np.exp(x), 1) if kind == "noise" else x
    result = jl.breaks(x, cost=cost)
    general = jl.segment(np.sort(x), result.max_k, cost=cost)
    assert result.losses == approx(general.losses, rel=1e-10, abs=1e-12)


def test_tables():
    result = jl.breaks([5, 1, 1, 9, 6], 3)
    assert result.starts(3).tolist() == [0, 2, 4]
    assert result.cut(3).tables()["classes"].to_numpy().tolist() == [
        [1, 1, 2, 1, 0],
        [5, 6, 2, 5.5, 0.5],
        [9, 9, 1, 9, 0],
    ]
    assert result.tables()["loss_table"].iloc[-1].to_numpy() == approx(result.losses)
    with pytest.raises(jl.InputError, match="one variable"):
        jl.breaks([[1, 2], [3, 4]])


@hard_inputs("breaks")
def test_hard_input(item):
    k, cost = item["params"]["k"], {"l2": "squared", "l1": "median"}[item["params"]["cost"]]
    with holds(item):
        result, expected = jl.breaks(array_of(item), k, cost=cost), item["expected"]
        assert pd.factorize(result.cut(k).labels)[0].tolist() in expected["labels_any_of"]
        assert result.bounds(k)[:, 1].tolist() == expected["class_maxima"]
        assert result.cut(k).loss == approx(expected["loss"], rel=1e-12)
