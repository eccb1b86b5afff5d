"""Loading the published cases and the hard inputs."""

import json
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import julei as jl

HARD_INPUTS = json.loads(Path(__file__).with_name("hard-inputs.json").read_text("utf-8"))


def hard_inputs(family, *operations):
    items = [item for item in HARD_INPUTS if item["family"] == family]
    items = [item for item in items if not operations or item["op"] in operations]
    assert items
    return pytest.mark.parametrize("item", items, ids=[item["id"] for item in items])


@contextmanager
def holds(item):
    """Expect a refusal where the item asks for one, and accept one where it allows it."""
    expected = item["expected"]
    try:
        yield
    except jl.InputError:
        if "error" not in expected and "or_error" not in expected:
            raise
    else:
        assert "error" not in expected, f"not refused: {expected['error']}"


def array_of(item, key="X"):
    given = item["input"]
    return np.array(given[key], given.get("dtype", float))


def case(shared, name, **options):
    folder = shared / "cases" / name
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    return pd.read_csv(folder / "data.csv", **options), expected


def as_printed(value, printed):
    """Whether a value is within half a unit of a printed figure's last digit."""
    if printed in (".", "", None):
        return np.isnan(value)
    figure = Decimal(str(printed))
    return abs(value - float(figure)) <= 0.5000001 * 10.0 ** figure.as_tuple().exponent


def as_sets(groups):
    return {frozenset(group) for group in groups}
