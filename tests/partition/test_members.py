"""Promises that hold for every public member of every kind of partition."""

import inspect
import pickle

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl
from julei.data import table
from julei.partition.merged import merged
from julei.partition.model import Model
from julei.text.wording import Phrase

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(36, 4)) + np.repeat(9 * np.eye(4)[:3], [8, 12, 16], axis=0)
ORDER = [2, 0, 1]


def blocks(x):
    return da.from_array(x, (20, 4))


KINDS = {
    "tree": lambda x: jl.hierarchical(x).cut(3),
    "matrix": lambda x: jl.hierarchical(jl.distances(x)).cut(3),
    "preclusters": lambda x: jl.hierarchical(x, precluster=9).cut(3),
    "kmeans": lambda x: jl.kmeans(x, 3),
    "kmedians": lambda x: jl.kmeans(x, 3, p=1),
    "merged": lambda x: merged(jl.kmeans(x, 4), np.array([0, 1, 2, 2]), Phrase("given classes")),
    "path": lambda x: jl.kmeans_path(x, 3).cut(3),
    "adaptive": lambda x: jl.adaptive_kmeans(x, 2, min_separation=5, max_radius=7),
    "leader": lambda x: jl.leader(x, 7),
    "fuzzy": lambda x: jl.fuzzy_cmeans(x, 3),
    "classes": lambda x: jl.Partition.from_labels(x, np.arange(36) % 4 - 1),
    "variables": lambda x: jl.hierarchical(x, of="variables").cut(3),
    "varclus": lambda x: jl.varclus(x, max_k=3),
}
ON_DASK = {
    "dask kmeans": lambda x: jl.kmeans(blocks(x), 3),
    "dask fuzzy": lambda x: jl.fuzzy_cmeans(blocks(x), 3),
    "dask tree": lambda x: jl.hierarchical(blocks(x), precluster=9).cut(3),
}
OTHERS = {
    "runs": lambda x: jl.segment(x).cut(3),
    "breaks": lambda x: jl.breaks(x[:, 0]).cut(3),
    "evaluation": lambda x: jl.evaluate(x, np.arange(36) % 3),
    "advice": lambda x: jl.choose_k(jl.hierarchical(x)),
}
UNCUT = {
    "uncut tree": jl.hierarchical,
    "uncut path": lambda x: jl.kmeans_path(x, 3),
    "uncut runs": jl.segment,
    "spanning tree": jl.spanning_tree,
    "distances": jl.distances,
}


def members(result):
    """Each public attribute, and the answer of each method that needs no argument; or its error."""
    found = {}
    for name in (each for each in dir(result) if each[0] != "_"):
        try:
            value = getattr(result, name)
            if inspect.ismethod(value):
                parameters = inspect.signature(value).parameters.values()
                if any(each.default is each.empty for each in parameters):
                    continue
                value = value()
        except jl.InputError as error:
            value = error
        found[name] = value
    return found


def leaves(value):
    if isinstance(value, Model):
        value = [value.centers, value.normals and vars(value.normals)]
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list | tuple):
        return [leaf for each in value for leaf in leaves(each)]
    return [value]


def spelt(value):
    def text(leaf):
        if isinstance(leaf, pd.DataFrame):
            return leaf.to_csv()
        if isinstance(leaf, np.ndarray):
            return str(leaf.tolist())
        return str(leaf) if isinstance(leaf, Phrase | str | int | float | Exception) else ""

    return [text(leaf) for leaf in leaves(value)]


@pytest.mark.parametrize("kind", KINDS | OTHERS | UNCUT)
def test_editing_a_large_array_changes_no_member(kind, monkeypatch):
    monkeypatch.setattr(table, "LARGE", 100)
    fit, x = (KINDS | OTHERS | UNCUT)[kind], X.copy()
    expected, result = members(fit(X.copy())), fit(x)
    x[:] = RANDOM.normal(size=x.shape) * [1, 1000, 0, 1]
    for name, value in members(result).items():
        if "has been changed" not in "".join(spelt(value)):
            assert spelt(value) == spelt(expected[name]), name


def test_the_variances_of_an_edited_array_are_refused(monkeypatch):
    monkeypatch.setattr(table, "LARGE", 100)
    result = jl.kmeans(x := X.copy(), 3)
    x *= 2
    with pytest.raises(jl.InputError, match="has been changed"):
        _ = result.principal_variances


@pytest.mark.parametrize("kind", KINDS | ON_DASK | OTHERS)
def test_arrays_are_read_only_also_after_pickling(kind):
    def writable(result):
        return [
            name
            for name, value in members(result).items()
            if any(isinstance(leaf, np.ndarray) and leaf.flags.writeable for leaf in leaves(value))
        ]

    result = (KINDS | ON_DASK | OTHERS)[kind](X)
    assert writable(result) == []
    assert writable(pickle.loads(pickle.dumps(result))) == []


@pytest.mark.parametrize("kind", KINDS | ON_DASK)
def test_reordering_moves_everything_that_goes_by_cluster(kind):
    old = (KINDS | ON_DASK)[kind](X)
    new, numbers = old.reordered(ORDER), np.array([1, 2, 0, -1])
    assert np.array_equal(np.asarray(new.labels), numbers[np.asarray(old.labels)])
    assert new.loss == approx(old.loss)
    for name, before in old.tables().items():
        after = new.tables()[name]
        if before.index.name == "cluster" and (kind, name) != ("adaptive", "initial_centers"):
            before = before.iloc[ORDER]
        if before.columns.tolist() == [1, 2, 3] and not name.endswith(("centers", "units")):
            before = before.iloc[:, ORDER]
        if name == "correlations_of_components" and before.index.tolist() == [1, 2, 3]:
            before = before.iloc[ORDER]
        if name == "r2_with_components":
            before = before.loc[after.index]
        for place, heading in enumerate(before.columns):
            expected = before.iloc[:, place]
            if heading in ("cluster", "nearest_cluster"):
                expected = (expected.dropna().map(lambda c: numbers[c - 1] + 1)).reindex_like(
                    expected
                )
            elif str(heading).startswith(("shift_", "membership_")):
                stem, number = heading.split("_")
                expected = before[f"{stem}_{ORDER[int(number) - 1] + 1}"]
            got = after.iloc[:, place].dropna().tolist()
            assert got == approx(expected.dropna().tolist()), (name, heading)
    if old.space.coordinates and old.space.objects.of == "rows":
        for rule in ("nearest", "linear"):
            assert np.array_equal(new.predict(X, rule), numbers[old.predict(X, rule)])
    if hasattr(old, "memberships"):
        assert np.array_equal(np.asarray(new.memberships), np.asarray(old.memberships)[:, ORDER])


def test_a_saved_model_can_be_reordered(tmp_path):
    jl.save(old := jl.kmeans(X, 3), tmp_path / "m.json")
    new = jl.load(tmp_path / "m.json").reordered(ORDER)
    assert new.sizes.tolist() == old.sizes[ORDER].tolist()
    assert np.array_equal(new.predict(X, "linear"), old.reordered(ORDER).labels)


@pytest.mark.parametrize("order", [[0, 1], [0, 1, 1], [1, 2, 3], [0.0, 1.0, 2.0], 1])
def test_an_order_lists_each_cluster_once(order):
    with pytest.raises(jl.InputError, match="each of the clusters 0 to 2 once"):
        jl.kmeans(X, 3).reordered(order)


def test_runs_keep_their_order():
    with pytest.raises(jl.InputError, match="cannot be renumbered"):
        jl.segment(X).cut(3).reordered(ORDER)


@pytest.mark.parametrize("metric", ["gower", "matching"])
def test_a_centre_shows_the_commonest_category(metric, tmp_path):
    marital = pd.Categorical(["wed", "wed", "alone", "parted", "parted", "alone"])
    frame = pd.DataFrame({"marital": marital, "region": [9, 9, 9, 1, 1, 2], "town": [*"aaabbb"]})
    types = {"region": "nominal"} if metric == "gower" else None
    partition = jl.Partition.from_labels(frame, [0, 0, 0, 1, 1, 1], metric=metric, types=types)
    jl.save(partition, tmp_path / "m.json")
    for each in (partition, jl.load(tmp_path / "m.json")):
        assert each.tables()["centers"].to_numpy().tolist() == [["wed", 9, "a"], ["parted", 1, "b"]]
