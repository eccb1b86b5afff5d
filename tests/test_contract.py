"""What every method promises, whatever its family."""

import inspect
import multiprocessing
import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.compute import threads
from julei.dynamic.solve.options import Algorithm
from julei.hierarchy.linkage import Method as Linkage
from julei.present.analysis import analysis_of
from julei.present.formats.rows import labelled_rows


def blobs(n, v=4):
    """Three groups of whole numbers, which every dtype holds exactly. No two distances tie."""
    random = np.random.default_rng(5)
    centers = np.array([[6, 6, 7, 20], [22, 23, 9, 8], [12, 14, 24, 25]])[:, :v]
    return np.round(1000 * (centers[np.arange(n) * 3 // n] + random.normal(size=(n, v))))


X = blobs(30)
X.flags.writeable = False
NAMES = [f"row {i:02}" for i in range(len(X))]


@dataclass(frozen=True)
class Method:
    function: Callable
    keywords: dict
    lengths: dict  # The keywords that are in the data's units
    large: int  # So many rows are enough to set several threads to work; 0 if none are.
    free_of: frozenset  # The changes that it must not notice

    def __call__(self, data, unit=1, **shared):
        lengths = {name: length * unit for name, length in self.lengths.items()}
        return self.function(data, **self.keywords, **lengths, **shared)


def method(function, *, large=0, notices="", lengths=(), **keywords):
    free_of = frozenset({"order", "offset"} - set(notices.split()))
    return Method(function, keywords, dict(lengths), large, free_of)


def evaluate(data, **shared):
    second = np.asarray(data)[:, 1]
    return jl.evaluate(data, second > np.median(second), **shared)


def choose_k(data, **shared):
    return jl.choose_k(jl.hierarchical(data, **shared), max_k=4)


def standardize(data, **shared):
    return jl.distances(jl.standardize(data, **shared))


tree = partial(method, jl.hierarchical)
DENSITIES = ("density", "twostage")
METHODS = {
    **{name: tree(method=name) for name in get_args(Linkage)},
    **{name: tree(method=name, large=4000) for name in ("ward", "average", "complete")},
    "single": tree(method="single", large=20_000),
    **{name: tree(method=name, neighbors=4, large=20_000) for name in DENSITIES},
    "cityblock": tree(metric="cityblock", large=3000),
    "mahalanobis": tree(metric="mahalanobis"),
    "gower": tree(metric="gower"),
    "cosine": tree(metric="cosine", notices="offset"),
    "zscore": tree(scale="zscore"),
    "on components": tree(components=2),
    "braycurtis": tree(metric="braycurtis", notices="offset"),
    "components": method(jl.components, n=2, rotation="varimax"),
    "kmeans from ward": method(jl.kmeans, k=3, init="ward", components=2),
    "trim": tree(trim=0.1, neighbors=4),
    "coniss": tree(ordered=True, notices="order"),
    "precluster": tree(precluster=8, notices="order", large=60_000),
    "variables": tree(of="variables"),
    "spanning_tree": method(jl.spanning_tree, large=20_000),
    **{f"kmeans {name}": method(jl.kmeans, k=3, algorithm=name) for name in get_args(Algorithm)},
    "kmeans auto": method(jl.kmeans, k=3, large=100_000),
    "k-medians": method(jl.kmeans, k=3, p=1, large=100_000),
    "kmeans_path": method(jl.kmeans_path, max_k=3, large=100_000),
    "adaptive_kmeans": method(
        jl.adaptive_kmeans, k=2, notices="order",
        lengths={"min_separation": 3000, "max_radius": 9000},
    ),
    "leader": method(jl.leader, lengths={"radius": 3000}, notices="order"),
    "segment": method(jl.segment, max_k=4, notices="order"),
    "segment by medians": method(jl.segment, max_k=4, cost="median", notices="order"),
    "segment a circle": method(jl.segment, max_k=4, circular=True, notices="order"),
    "breaks": method(jl.breaks, max_k=4, columns=[0]),
    "fuzzy_cmeans": method(jl.fuzzy_cmeans, k=3, tol=1e-10, large=20_000),
    "fuzzy_equivalence": method(jl.fuzzy_equivalence, notices="offset"),
    "fuzzy by distance": method(jl.fuzzy_equivalence, measure="euclidean"),
    "varclus": method(jl.varclus, max_k=2),
    "distances": method(jl.distances, large=3000),
    "similarities": method(jl.similarities, of="variables"),
    "standardize": method(standardize),
    "evaluate": method(evaluate, large=4000),
    "compare": method(jl.compare, k=3, methods=["single", "ward"]),
    "choose_k": method(choose_k),
}  # fmt: skip


def methods(condition=lambda method: True):
    return pytest.mark.parametrize("name", [name for name in METHODS if condition(METHODS[name])])


def partition_of(result):
    result = result.cut(3) if hasattr(result, "cut") else result
    return result if isinstance(result, jl.Partition) else None


def everything(result, brief=False):
    """All that a result reports, with what it computes only on demand."""
    found = {"text": pd.DataFrame([repr(result)])}
    partition = partition_of(result)
    if isinstance(result, jl.Tree):
        found["linkage"] = pd.DataFrame(result.linkage)
    if brief and isinstance(result, jl.Distances):
        return found | {"condensed": pd.DataFrame(result.condensed)}
    found |= result.tables()
    if partition is not None:
        found |= {f"cut {name}": table for name, table in partition.tables().items()}
        found["rows"] = labelled_rows(analysis_of(partition, None))
        for rule in ("nearest", "linear"):
            with suppress(jl.InputError):  # Not every partition can predict.
                found[rule] = pd.DataFrame(partition.predict(blobs(300), rule))
    return found


def assert_identical(found, expected, **options):
    assert list(found) == list(expected)
    for name, table in expected.items():
        pd.testing.assert_frame_equal(found[name], table, check_exact=True, obj=name, **options)


@cache
def reference(name):
    return everything(METHODS[name](X.copy()))


def essence(result):
    """Numbers that depend on no unit, nor on the order of the rows or the clusters."""
    if isinstance(result, jl.Distances | jl.Similarities):
        order = np.argsort(result.names)
        return (result.square[order][:, order] / result.square.max()).ravel()
    if isinstance(result, jl.Components):
        return result.scores[np.argsort(result.space.objects.names)].ravel()
    if (partition := partition_of(result)) is None:
        tables = result.tables().values()
        indices = [table.filter(regex="r2|pseudo|silh").to_numpy().ravel() for table in tables]
        return np.sort(np.concatenate(indices))
    labels = partition.labels[np.argsort(partition.space.objects.names)]
    numbers = [pd.factorize(labels)[0], [partition.r2]]
    if isinstance(result, jl.Tree):
        numbers.append(np.sort(result.heights) / result.heights.max())
    return np.concatenate(numbers)


def assert_same_essence(found, expected):
    assert len(essence(expected))
    np.testing.assert_allclose(essence(found), essence(expected), rtol=1e-8, atol=1e-10)


def test_every_function_is_under_the_contract():
    functions = {name for name in jl.__all__ if inspect.isfunction(getattr(jl, name))}
    covered = {method.function.__name__ for method in METHODS.values()}
    of_results = {"save", "describe", "transitions", "steps"}  # They take no table to cluster.
    assert functions - covered == {"read", "load", "language", "set_language", *of_results}


@methods(lambda method: "order" in method.free_of)
def test_the_order_of_the_rows_changes_nothing(name):
    frame = pd.DataFrame(X, NAMES)
    assert_same_essence(METHODS[name](frame.sample(frac=1, random_state=1)), METHODS[name](frame))


@methods(lambda method: "offset" in method.free_of)
def test_an_offset_changes_nothing(name):
    assert_same_essence(METHODS[name](X + np.array([1e9, -1e12, 1e9, 0])), METHODS[name](X))


@methods()
def test_the_unit_changes_nothing(name):
    for unit in (1e-30, 1e25):
        assert_same_essence(METHODS[name](X * unit, unit), METHODS[name](X))


@methods()
def test_the_dtype_changes_no_bit(name):
    for dtype in (np.float32, np.int16, np.uint64, ">f8"):
        found = everything(METHODS[name](X.astype(dtype)))
        assert_identical(found, reference(name), check_dtype=False)


@methods()
def test_the_memory_layout_changes_no_bit(name):
    strided = np.repeat(X[::-1], 2, axis=1)[::-1, ::2]
    for data in (np.asfortranarray(X), strided, X):  # The last is read-only.
        assert_identical(everything(METHODS[name](data)), reference(name))


@methods(lambda method: method.large)
def test_the_number_of_threads_changes_no_bit(name, monkeypatch):
    method, pool, asked = METHODS[name], threads._pool(), []
    monkeypatch.setattr(threads, "_pool", lambda: asked.append(name) or pool)
    data = blobs(method.large) / 7
    alone, together = (everything(method(data, threads=count), brief=True) for count in (1, 3))
    assert asked
    assert_identical(together, alone)


@methods()
@pytest.mark.parametrize("kind", [np.array, pd.DataFrame])
def test_the_input_is_neither_changed_nor_needed_later(name, kind):
    data, freq = kind(X.copy()), np.ones(len(X))
    used, unused = (METHODS[name](data, freq=freq) for _ in range(2))
    expected = {key: table.copy() for key, table in everything(used).items()}
    assert np.array_equal(data, X)
    assert (freq == 1).all()
    getattr(data, "iloc", data)[:], freq[:] = X[::-1] ** 2, 5
    assert_identical(everything(unused), expected)


@methods()
def test_editing_what_a_result_hands_out_does_not_change_it(name):
    result = METHODS[name](X.copy())
    for table in result.tables().values():
        for place in range(table.shape[1]):
            table.iloc[0, place] = table.iloc[-1, place]
    for attribute in ("labels", "centers", "sizes", "linkage", "losses", "memberships", "square"):
        with suppress(AttributeError, ValueError):  # It has none, or it is read-only.
            getattr(result, attribute)[:] = 0
    assert_identical(everything(result), reference(name))


@methods()
def test_a_result_pickles_before_and_after_use(name):
    result = METHODS[name](X)
    for _ in range(2):
        assert_identical(everything(pickle.loads(pickle.dumps(result))), reference(name))
        everything(result)


def report_of(name):
    return everything(METHODS[name](X))


def test_calls_from_several_threads():
    names = [name for name in METHODS for _ in range(2)]
    with ThreadPoolExecutor(4) as callers:
        for name, found in zip(names, callers.map(report_of, names), strict=True):
            assert_identical(found, reference(name))


def large_report_of(name):
    return everything(METHODS[name](blobs(METHODS[name].large), threads=2), brief=True)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="no fork")
def test_calls_after_a_fork():
    large = ["ward", "kmeans auto", "fuzzy_cmeans"]
    expected = [*map(reference, METHODS), *map(large_report_of, large)]
    with multiprocessing.get_context("fork").Pool(1) as child:
        found = child.map_async(report_of, METHODS).get(300)
        found += child.map_async(large_report_of, large).get(300)
    for each, wanted in zip(found, expected, strict=True):
        assert_identical(each, wanted)
