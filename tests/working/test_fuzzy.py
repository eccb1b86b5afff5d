import json

import numpy as np
import pytest

import julei as jl


def split(tree):
    tables = jl.steps(tree).tables()
    cuts = {key: tables.pop(key) for key in list(tables) if "λ" in key}
    return tables, cuts


def classes(table):
    return sorted(map(list, {tuple(np.flatnonzero(row) + 1) for row in table.to_numpy()}))


def case(shared, name):
    folder = shared / "cases" / name
    return jl.read(folder / "data.csv"), json.loads((folder / "expected.json").read_text("utf-8"))


def test_each_power_is_the_square_of_the_last_and_the_cuts_are_of_the_closure():
    tree = jl.fuzzy_equivalence(np.random.default_rng(0).random((9, 3)))
    powers, cuts = split(tree)
    expected = tree.relation
    for table in powers.values():
        r = table.to_numpy()
        assert r == pytest.approx(expected)
        expected = np.array([[np.minimum(a, b).max() for b in r.T] for a in r])
    assert expected == pytest.approx(r)
    assert r == pytest.approx(tree.closure)
    for table, level in zip(cuts.values(), np.unique(r)[::-1], strict=True):
        assert (table.to_numpy() == (r >= level)).all()


def test_the_published_farm_zones(shared):
    data, expected = case(shared, "farm_zones_fuzzy")
    powers, cuts = split(jl.fuzzy_equivalence(data, "cityblock", c=0.02))
    assert list(powers) == ["R", "R²", "R⁴"]
    assert powers["R⁴"].to_numpy() == pytest.approx(np.array(expected["published"]["closure"]))
    assert powers["R⁴"].attrs["marks"] == ((0, 3), (3, 0))
    assert {key: classes(table) for key, table in cuts.items()} == {
        f"R(λ = {level})": groups for level, groups in expected["published"]["cuts"].items()
    }


def test_the_published_rain_stations(shared):
    data, expected = case(shared, "rain_stations_fuzzy")
    mean, sd = data.to_numpy().mean(axis=1), data.to_numpy().std(axis=1, ddof=1)
    r = np.exp(-(((mean[:, None] - mean) / (sd[:, None] + sd)) ** 2))
    tree = jl.fuzzy_equivalence(jl.Similarities.from_matrix(r))
    powers, cuts = split(tree)
    assert 2 ** (len(powers) - 1) == expected["recomputed"]["closure_power"]
    assert len(cuts) == len(tree.levels)  # Levels that agree to four decimals stay apart.
    at_level = list(cuts.values())[(tree.levels >= expected["published"]["lambda"]).sum() - 1]
    assert classes(at_level) == expected["published"]["groups"]
