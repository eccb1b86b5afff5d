"""Whatever is done to a model's file, it loads as a model that works or is refused."""

import copy
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.compute.kernel import Kernel

TABLE = pd.DataFrame(np.random.default_rng(0).gamma(3, size=(16, 3)), columns=list("abc"))
MIXED = TABLE.assign(
    b=TABLE["b"].round().mask(TABLE["a"] > 5),
    c=np.where(TABLE["c"] > 3, "high", "low"),
    day=pd.Timestamp("2020-01-01") + pd.to_timedelta(TABLE["a"].round(), unit="D"),
)
KINDS = {
    "weighted": (TABLE, {"scale": "zscore", "variable_weights": [1, 2, 0]}),
    "mahalanobis": (TABLE.assign(c=2 * TABLE["a"]), {"metric": "mahalanobis"}),
    "minkowski": (TABLE, {"metric": "minkowski", "p": 3, "scale": "log", "missing": "zero"}),
    "correlation": (TABLE, {"metric": "correlation", "missing": "pairwise"}),
    "gower": (MIXED, {"metric": "gower", "types": {"b": "ordinal"}, "missing": "pairwise"}),
}
WRONG = [
    None, True, 0, -1, 0.5, 7, 1e-320, 1e69, 1e308, 10**400, float("nan"), float("inf"), "", "1",
    "\ud800", "gower", "oblique", "cosine", "angle", "pairwise", "datetime64[ns]", [], [[]], {},
    {"9": [1]}, [1, 2, 3],
]  # fmt: skip


def saved(kind, path):
    table, keywords = KINDS[kind]
    jl.save(jl.Partition.from_labels(table, np.arange(16) % 2, **keywords), path)
    return json.loads(path.read_text("utf-8"))


def routes(entry, random, route=()):
    """To every named entry, and to one item of each list."""
    if isinstance(entry, dict | list) and entry:
        for key in entry if isinstance(entry, dict) else [int(random.integers(len(entry)))]:
            yield (*route, key)
            yield from routes(entry[key], random, (*route, key))


def mutations(document, random):
    for *way, key in routes(document, random):
        changed = holder = copy.deepcopy(document)
        for step in way:
            holder = holder[step]
        values, own = [*WRONG], holder[key]
        if isinstance(own, list):
            values += [own[1:], own + own[-1:], own[::-1], [own], [[x] * 9 for x in own]]
        for holder[key] in values:
            yield json.dumps(changed)
        del holder[key]
        yield json.dumps(changed)


@pytest.mark.parametrize("kind", KINDS)
def test_every_mutation_works_or_is_refused(kind, tmp_path, monkeypatch):
    # Interpreted, a kernel fails where compiled code would overrun an array.
    monkeypatch.setattr(Kernel, "__call__", Kernel.interpreted)
    path, new, counts = tmp_path / "model.json", KINDS[kind][0][:3], {"refused": 0, "works": 0}
    for text in mutations(saved(kind, path), np.random.default_rng(1)):
        path.write_text(text)
        try:
            model = jl.load(path)
        except jl.InputError as error:
            assert "model.json" in str(error)
            counts["refused"] += 1
            continue
        assert repr(model).encode()
        for rule in ("nearest", "linear", "quadratic"):
            with suppress(jl.InputError):
                assert set(model.predict(new, rule)) <= {0, 1}, text
                counts["works"] += 1
    assert min(counts.values()) > 20


@pytest.mark.parametrize(
    ("part", "key", "value"),
    [
        ("metric", "stretch", [[1.0] * 9] * 3),
        ("metric", "stretch", [[], [], []]),
        ("metric", "terms", ["square", "angle", "square"]),
        ("metric", "weights", [0, 0, 0]),
        ("metric", "weights", ["1", True, 1]),
        ("normals", "sizes", [-8, 8]),
        ("normals", "products", [(-np.eye(3)).tolist()] * 2),
    ],
)
def test_the_message_names_the_entry(part, key, value, tmp_path):
    document = saved("weighted", path := tmp_path / "model.json")
    document[part][key] = value
    path.write_text(json.dumps(document))
    with pytest.raises(jl.InputError, match=rf"damaged: its '{part}\.{key}' entry should"):
        jl.load(path)


def test_a_loaded_model_shows_its_categories_by_their_labels(tmp_path):
    saved("gower", path := tmp_path / "model.json")
    assert set(jl.load(path).tables()["centers"]["c"]) <= {"high", "low"}
