import itertools
import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

import julei as jl

POINTS = np.random.default_rng(3).normal(size=(8, 3))
FREQ = [1, 3, 1, 2, 1, 1, 4, 1]


def squares(rows):
    return ((rows - rows.mean(axis=0)) ** 2).sum()


DEFINITIONS = {
    ("single", None): lambda a, b: cdist(a, b).min(),
    ("complete", None): lambda a, b: cdist(a, b).max(),
    ("average", None): lambda a, b: cdist(a, b).mean(),
    ("average", True): lambda a, b: (cdist(a, b) ** 2).mean(),
    ("centroid", None): lambda a, b: ((a.mean(axis=0) - b.mean(axis=0)) ** 2).sum(),
    ("ward", None): lambda a, b: squares(np.vstack([a, b])) - squares(a) - squares(b),
}


def matrices(tree):
    return [table for key, table in jl.steps(tree).tables().items() if key.startswith("D")]


def marked(table):
    ((row, column),) = table.attrs["marks"]
    return table.iloc[row, column]


def said(table):
    return " ".join(map(str, table.attrs["sentences"]))


@pytest.mark.parametrize("freq", [None, FREQ])
@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(("method", "squared"), DEFINITIONS)
def test_every_entry_is_the_definition_on_the_members(method, squared, ordered, freq):
    tree = jl.hierarchical(POINTS, method, squared=squared, ordered=ordered, freq=freq)
    rows = {f"G{i + 1}": np.tile(x, (freq[i] if freq else 1, 1)) for i, x in enumerate(POINTS)}
    for step, table in enumerate(matrices(tree)):
        assert np.isnan(table.to_numpy()[np.triu_indices(len(table), 1)]).all()
        for a, b in itertools.combinations(table.index, 2):
            assert table.loc[b, a] == pytest.approx(DEFINITIONS[method, squared](rows[a], rows[b]))
        ((row, column),) = table.attrs["marks"]
        pair = table.columns[column], table.index[row]
        assert pair == tuple(f"G{node + 1}" for node in tree.children[step])
        rows[f"G{9 + step}"] = np.vstack([rows[name] for name in pair])


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize(
    ("method", "options", "height"),
    [
        ("mcquitty", {}, lambda d: d),
        ("median", {"beta": -0.1}, np.sqrt),
        ("flexible", {"squared": True}, np.sqrt),
        ("flexible_average", {"beta": 0.2}, lambda d: d),
        ("ward", {"squared": False}, lambda d: d),
        ("ward", {"metric": "sqeuclidean"}, lambda d: np.sqrt(2 * d)),
        ("average", {"squared": True, "freq": [3] * 9, "rmsstd": [0.5] * 9}, np.sqrt),
        (jl.LanceWilliams(0.7, 0.2, 0.1, 0.05), {}, lambda d: d),
    ],
)
def test_on_tied_data_the_mark_is_a_least_entry_and_the_trees_height(
    method, options, height, ordered
):
    grid = np.random.default_rng(0).integers(0, 3, (9, 2))
    tree = jl.hierarchical(grid, method, ordered=ordered, **options)
    tables = matrices(tree)
    assert [height(marked(table)) for table in tables] == pytest.approx(tree.heights)
    for table, is_tied in zip(tables, tree.ties, strict=True):
        values = table.to_numpy()
        allowed = np.diag(values, -1) if ordered else values[np.tril_indices(len(table), -1)]
        assert marked(table) == pytest.approx(allowed.min())
        assert ("It ties with" in said(table)) == is_tied


def test_the_published_five_points(shared):
    case = shared / "cases/five_points_1_2_6_8_11"
    data = jl.read(case / "data.csv")
    published = json.loads((case / "expected.json").read_text("utf-8"))["published"]
    for method, key in [
        ("single", "single_heights"),
        ("complete", "complete_first_three_heights"),
        ("median", "third_method_first_three_squared_heights"),
        ("centroid", "third_method_first_three_squared_heights"),
    ]:
        least = [marked(table) for table in matrices(jl.hierarchical(data, method))]
        assert least[: len(published[key])] == published[key]


def test_the_printed_layout():
    printed = repr(jl.steps(jl.hierarchical([1, 2, 6, 8, 11], "single")))
    assert printed.split("\n\n")[2].splitlines() == [
        "D(1)",
        "Cluster  G6  G3   G4  G5",
        "G6        0",
        "G3        4   0",
        "G4        6   2*   0",
        "G5        9   5    3   0",
        "The least entry (*) is D(G3,G4) = 2, so G3 and G4 merge into G7 = {3, 4}.",
    ]


def test_given_distances_give_the_tables_of_their_data():
    given = jl.Distances.from_matrix(cdist(POINTS, POINTS))
    for a, b in zip(*(matrices(jl.hierarchical(x, "ward")) for x in (given, POINTS)), strict=True):
        pd.testing.assert_frame_equal(a, b)


def test_variables_start_from_their_correlations():
    r = np.corrcoef(POINTS.T)
    for data in (POINTS, jl.Similarities.from_matrix(r)):
        tree = jl.hierarchical(data, "single", of="variables", metric="correlation")
        tables = jl.steps(tree).tables()
        assert tables["similarity_coefficients"].to_numpy() == pytest.approx(r)
        assert np.nan_to_num(tables["D(0)"]) == pytest.approx(np.tril(1 - r))
