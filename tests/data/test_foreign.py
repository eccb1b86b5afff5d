"""Polars and Arrow tables must give what the same table gives in pandas."""

import datetime as dt
import subprocess
import sys
import tracemalloc
from decimal import Decimal

import dask.array
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import julei as jl
from julei import sas
from julei.data.frame import as_frame
from julei.data.table import as_table

NAMES = ["甲", "乙", "丙", "丁", "戊", "己", "庚", "辛"]
NUMBERS = {
    "a": [1.0, 2.5, 1.5, 9.0, 8.0, 9.5, 20.0, 22.0],
    "b": [3, 1, 2, 14, 11, 12, 5, 7],
    "c": [0.5, 0.1, 0.9, 0.3, 0.8, 0.2, 0.7, 0.4],
}
CLASSES = ["x", "x", None, "y", "y", "y", "z", "z"]


def in_two_chunks(values):
    return pa.chunked_array([pa.array(values)[:3], pa.array(values)[3:]])


TABLES = {"polars": pl.DataFrame, "arrow": pa.table, "batch": pa.RecordBatch.from_pydict}
COLUMNS = {"polars": pl.Series, "arrow": pa.array, "chunks": in_two_chunks}
tables = pytest.mark.parametrize("table", TABLES.values(), ids=TABLES)
columns = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)

CALLS = {
    "adaptive_kmeans": lambda data: jl.adaptive_kmeans(data, 3),
    "breaks": lambda data: jl.breaks(data, 3, columns="a"),
    "choose_k": lambda data: jl.choose_k(jl.hierarchical(data)),
    "compare": lambda data: jl.compare(data, 3, methods=["single", "ward"]),
    "distances": jl.distances,
    "evaluate": lambda data: jl.evaluate(data, "b"),
    "from_labels": lambda data: jl.Partition.from_labels(data, CLASSES),
    "fuzzy_cmeans": lambda data: jl.fuzzy_cmeans(data, 3),
    "fuzzy_equivalence": jl.fuzzy_equivalence,
    "hierarchical": lambda data: jl.hierarchical(data, freq="b", rmsstd="c"),
    "of_variables": lambda data: jl.hierarchical(data, of="variables"),
    "kmeans": lambda data: jl.kmeans(data, 2, init=["甲", "辛"], variable_weights={"c": 2}),
    "kmeans_path": lambda data: jl.kmeans_path(data, 3),
    "leader": lambda data: jl.leader(data, 5),
    "segment": lambda data: jl.segment(data, 3),
    "similarities": jl.similarities,
    "spanning_tree": jl.spanning_tree,
    "varclus": jl.varclus,
}


def assert_same_tables(result, expected):
    result, expected = result.tables(), expected.tables()
    assert list(result) == list(expected)
    for name in expected:
        pd.testing.assert_frame_equal(result[name], expected[name], check_exact=True)


@tables
@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_every_function_keeps_the_names_of_rows_and_columns(call, table):
    expected = call(pd.DataFrame(NUMBERS, pd.Index(NAMES, name="name")))
    assert_same_tables(call(table({"name": NAMES, **NUMBERS})), expected)


@tables
def test_text_that_repeats_names_no_rows(table):
    tree = jl.hierarchical(table({"kind": list("aabbccdd"), **NUMBERS}))
    assert tree.cut(3).members[0] == [0, 1, 2]


@pytest.mark.parametrize("index", [NAMES, [10, 20, 30, 5000, 50, 60, 70, 80]])
def test_an_arrow_table_from_pandas_gets_its_index_back(index):
    frame = pd.DataFrame(NUMBERS, index)
    assert_same_tables(jl.kmeans(pa.table(frame), 3), jl.kmeans(frame, 3))


@tables
def test_new_rows_are_matched_by_name(table):
    groups = jl.kmeans(table(NUMBERS), 3, scale="zscore")
    new = table({"note": ["p", "q"], "c": [0.6, 0.5], "b": [6, 2], "a": [21, 1]})
    assert groups.predict(new).tolist() == groups.labels[[7, 0]].tolist()
    centers = table({"b": [6, 2], "a": [21, 1], "c": [0.6, 0.5]})
    assert jl.kmeans(table(NUMBERS), 2, init=centers).labels[[7, 0]].tolist() == [0, 1]


@tables
def test_a_column_that_could_name_the_new_rows_is_still_a_variable(table):
    old = table({"kind": list("aabb"), "size": [1, 2, 1, 2]})
    groups = jl.Partition.from_labels(old, [0, 0, 1, 1], metric="gower")
    assert groups.predict(table({"kind": ["b", "a"], "size": [1, 1]})).tolist() == [1, 0]


@tables
def test_a_matrix_brings_its_names(table):
    matrix = {"p": [0, 1, 4], "q": [1, 0, 2], "r": [4, 2, 0]}
    for given in (matrix, {"from": list("pqr"), **matrix}):
        found = jl.Distances.from_matrix(table(given))
        assert (found.names.tolist(), found.condensed.tolist()) == (list("pqr"), [1, 4, 2])
    found = jl.Similarities.from_matrix(table({"p": [1.0, 0.5], "q": [None, 1.0]}))
    assert (found.names.tolist(), found.square[0, 1]) == (["p", "q"], 0.5)


@tables
def test_the_names_are_written_once(table, tmp_path):
    data = table({"name": NAMES, **NUMBERS})
    jl.save(jl.hierarchical(data), tmp_path / "groups.csv", k=3)
    assert list(pd.read_csv(tmp_path / "groups.csv")) == ["name", "a", "b", "c", "cluster"]
    output = sas.run("proc sort data=given out=sorted; by b;", {"given": data})
    assert list(output.datasets["sorted"]) == ["name", "a", "b", "c"]


@tables
def test_standardize_gives_the_same_kind_of_table(table):
    data = table({"name": list("pqrs"), "a": [1, 2, None, 3]})
    assert jl.standardize(data, missing="drop").equals(
        table({"name": list("pqs"), "a": [-1.0, 0.0, 1.0]})
    )


@columns
def test_standardize_gives_the_same_kind_of_column(column):
    scaled = jl.standardize(column([1, 2, None, 3]), missing="drop")
    assert scaled.equals(column([-1.0, 0.0, 1.0]))


@columns
def test_a_column_serves_wherever_a_list_does(column):
    frame = pd.DataFrame(NUMBERS, NAMES)
    for call in (
        lambda make: jl.hierarchical(make(NUMBERS["a"])),
        lambda make: jl.breaks(make([*NUMBERS["b"], None]), 3, missing="drop"),
        lambda make: jl.evaluate(frame, make(CLASSES)),
        lambda make: jl.kmeans(frame, 2, freq=make([1, 2, None, 4, 1, 1, 0, 3]), missing="drop"),
        lambda make: jl.kmeans(frame, 4, init=make(["乙", "辛", "丁", "甲"])),
        lambda make: jl.distances(
            frame, columns=make(list("cab")), variable_weights=make([1, 2, 3])
        ),
        lambda make: jl.Distances.from_matrix(make([1, 4, 2]), names=make(list("pqr"))),
    ):
        assert_same_tables(call(column), call(list))
    assert jl.kmeans(frame, 3).predict(column([21.0, 6.0, 0.5])).tolist() == [2]


def test_a_polars_series_keeps_its_name():
    assert list(jl.kmeans(pl.Series("depth", [1, 2, 9]), 2).tables()["centers"]) == ["depth"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (pl.Series(["q", None, "p", "q"], dtype=pl.Categorical), ["q", "p"]),
        (pl.Series(["q", None, "p", "q"], dtype=pl.Enum(list("pqr"))), ["q", "p"]),
        (pa.chunked_array([pa.array(["q", None, "p", "q"]).dictionary_encode()]), ["q", "p"]),
        (pl.Series([2**60, None, 2**60 + 1, 2**60]), [2**60, 2**60 + 1]),
        (pa.array([2**60, None, 2**60 + 1, 2**60]), [2**60, 2**60 + 1]),
        (pl.Series([True, None, False, True]), [True, False]),
    ],
)
def test_a_null_label_leaves_its_row_out(labels, classes):
    groups = jl.Partition.from_labels([1, 2, 3, 4], labels)
    assert groups.labels.tolist() == [0, -1, 1, 0]
    assert groups.tables()["members"]["class"].tolist() == classes


def test_mixed_types_with_nulls_measure_as_in_pandas():
    grades, days = ["low", "high", None, "mid", "low"], [1, 5, 2, None, 30]
    dates = [day and dt.date(2020, 1, day) for day in days]
    times = [day and dt.datetime(2020, 1, 1, day % 24, tzinfo=dt.UTC) for day in days]
    plain = {
        "count": [1, None, 3, 9, 4],
        "flag": [True, False, None, True, False],
        "word": ["u", "v", "u", None, "w"],
        "price": [Decimal("1.25"), Decimal("0.50"), None, Decimal("7.00"), Decimal("2.75")],
        "day": dates,
        "time": times,
        "wait": [day and dt.timedelta(day) for day in days],
    }
    levels, kinds = ["low", "mid", "high"], ["s", None, "t", "s", "t"]
    expected = pd.DataFrame(plain).assign(
        flag=pd.array(plain["flag"], "boolean"),
        price=[1.25, 0.5, np.nan, 7, 2.75],
        day=pd.to_datetime(dates),
        grade=pd.Categorical(grades, levels, ordered=True),
        kind=pd.Categorical(kinds),
    )
    polars = pl.DataFrame(plain).with_columns(
        grade=pl.Series(grades, dtype=pl.Enum(levels)), kind=pl.Series(kinds, dtype=pl.Categorical)
    )
    arrow = pa.table(plain | {name: pa.array(expected[name]) for name in ("grade", "kind")})
    for data in (polars, arrow, arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        found, wanted = (jl.distances(x, "gower", missing="pairwise") for x in (data, expected))
        assert found.condensed.tolist() == wanted.condensed.tolist()
        assert as_frame(data)["time"][1] == times[1]


@tables
def test_a_null_does_not_hide_integers_that_floats_would_round(table):
    with pytest.raises(jl.InputError, match="such as 1152921504606846977"):
        jl.kmeans(table({"id": [2**60, None, 2**60 + 1]}), 2, missing="drop")


@tables
def test_nested_columns_are_only_carried(table):
    data = table({"a": [1, 2, 9], "list": [[1, 2], [3, 4], [5, 6]], "map": [{"x": 1}] * 3})
    assert "only carried along: list, map." in str(as_table(data).remarks[0])


@pytest.mark.parametrize("lazy", [pl.LazyFrame(NUMBERS), pa.table(NUMBERS).to_reader()])
def test_a_lazy_table_is_refused_with_the_way_out(lazy):
    with pytest.raises(jl.InputError, match=r"lazy .* Load it first"):
        jl.hierarchical(lazy)


def test_dask_data_is_not_loaded_unasked():
    with pytest.raises(jl.InputError, match=r"pass data.compute\(\)"):
        jl.segment(dask.array.ones((9, 2)))


@tables
def test_a_large_table_is_copied_once(table):
    values = np.random.default_rng(0).normal(size=(20, 400_000))
    data = table({f"x{j}": column for j, column in enumerate(values)})
    tracemalloc.start()
    checked = as_table(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(checked.values, values.T)
    assert peak < 1.4 * values.nbytes


def test_polars_needs_no_arrow(tmp_path):
    (tmp_path / "pyarrow.py").write_text("raise ModuleNotFoundError")
    code = """if True:
        import julei as jl, polars as pl
        data = pl.DataFrame({"name": list("pqr"), "a": [1, None, 9], "b": [1.0, 2.0, 9.0]})
        data = data.with_columns(kind=pl.Series(list("sst"), dtype=pl.Categorical))
        print(jl.hierarchical(data, metric="gower", missing="pairwise").cut(2).members)
    """
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed == "[['p', 'q'], ['r']]\n"
