from itertools import combinations

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pytest import approx
from scipy.spatial.distance import pdist, squareform

import julei as jl
from tests.support import array_of, case, hard_inputs, holds

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(14, 7)) * [1, 2, 3, 1, 5, 1, 9]
WEIGHTS = np.array([1, 2, 0.5, 0, 3, 1, 1])
GAPPY = np.where(RANDOM.random(X.shape) < 0.12, np.nan, X)


def pairwise(function, rows=X):
    return [function(x, y) for x, y in combinations(rows, 2)]


@pytest.mark.parametrize(
    ("metric", "options"),
    [
        *(
            (name, {})
            for name in [
                "euclidean",
                "sqeuclidean",
                "cityblock",
                "chebyshev",
                "canberra",
                "cosine",
                "correlation",
                "seuclidean",
                "mahalanobis",
            ]
        ),
        *(("minkowski", {"p": p}) for p in (1, 1.25, 1.5, 1.7, 1.75, 2, 3, 40)),
    ],
    ids=str,
)
def test_equals_scipy(metric, options, kernels):
    assert jl.distances(X, metric, **options).condensed == approx(
        pdist(X, metric, **options), rel=1e-11
    )
    if metric not in ("seuclidean", "mahalanobis", "chebyshev"):
        weighted = jl.distances(X, metric, variable_weights=WEIGHTS, **options).condensed
        assert weighted == approx(pdist(X, metric, w=WEIGHTS, **options), rel=1e-11)


@pytest.mark.parametrize("v", range(1, 10))
def test_any_number_of_variables_and_several_tiles(v):
    x = np.random.default_rng(v).normal(size=(600, v))
    for metric in ("euclidean", "cityblock"):
        np.testing.assert_allclose(jl.distances(x, metric).condensed, pdist(x, metric), rtol=1e-12)


def test_the_definitions_that_scipy_lacks(kernels):
    def measured(metric, **options):
        return jl.distances(X, metric, **options).condensed

    r = np.corrcoef(X.T)
    assert measured("oblique") == approx(pairwise(lambda x, y: np.sqrt((x - y) @ r @ (x - y)) / 7))
    assert measured("lance") == approx(
        pairwise(lambda x, y: np.mean(abs(x - y) / (abs(x) + abs(y))))
    )
    assert measured("chebyshev", variable_weights=WEIGHTS) == approx(
        pairwise(lambda x, y: max(WEIGHTS * abs(x - y)))
    )
    for base, unsigned, sine in [
        ("cosine", "abs_cosine", "sine"),
        ("correlation", "abs_correlation", "correlation_sine"),
    ]:
        c = 1 - pdist(X, base)
        assert measured(unsigned) == approx(1 - abs(c))
        assert measured(sine) == approx(np.sqrt(1 - c * c))


def test_binary_and_nominal(kernels):
    binary = np.vstack([X > 1, np.zeros((2, 7), bool)])
    assert jl.distances(binary, "jaccard").condensed == approx(pdist(binary, "jaccard"))
    assert jl.distances(binary, "matching").condensed == approx(pdist(binary, "hamming"))
    people = [
        ["男", "英", "统计", "非教师", "校外", "本科"],
        ["女", "英", "金融", "教师", "校外", "本科以下"],
    ]
    assert jl.distances(people, "matching").condensed == approx([2 / 3])


@pytest.mark.parametrize(
    ("metric", "in_r"),
    [
        ("euclidean", "dist(x)"),
        ("cityblock", "dist(x, 'manhattan')"),
        ("chebyshev", "dist(x, 'maximum')"),
        ("minkowski", "dist(x, 'minkowski', p = 3)"),
        ("seuclidean", "dist(scale(x))"),
        ("correlation", "as.dist(1 - cor(t(x), use = 'pairwise'))"),
        ("correlation_sine", "as.dist(sqrt(1 - cor(t(x), use = 'pairwise')^2))"),
    ],
)
def test_pairwise_missing_values_equal_r(metric, in_r, r):
    found = jl.distances(GAPPY, metric, missing="pairwise", p=3 if metric == "minkowski" else None)
    assert found.condensed == approx(r(in_r, x=pd.DataFrame(GAPPY)))


def test_gower_equals_daisy(r, kernels):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(GAPPY[:, :2], columns=["a", "b"]).assign(
        color=random.choice(["red", "green", "blue", None], 14),
        grade=random.choice([1, 2, 10], 14),
        rare=random.integers(2, size=14),
        flag=random.random(14) < 0.4,
        same=3.0,
    )
    types = {"grade": "ordinal", "rare": "asymmetric"}
    found = jl.distances(frame, "gower", types=types, missing="pairwise", variable_weights={"a": 2})
    expected = r(
        "x$grade <- ordered(x$grade); x$flag <- x$flag == 'True'; suppressWarnings(cluster::daisy("
        "x, 'gower', type = list(asymm = 'rare'), weights = c(2, 1, 1, 1, 1, 1, 1)))",
        x=frame,
    )
    assert found.condensed == approx(expected)


def test_flowers(shared):
    table, expected = case(shared, "flower_mixed_types", index_col=0)
    types = dict.fromkeys(["V1", "V2", "V3", "V4"], "nominal") | {"V5": "ordinal", "V6": "ordinal"}
    for key, extra in [
        ("gower_condensed", {}),
        ("gower_v3_asymmetric_condensed", {"V3": "asymmetric"}),
    ]:
        found = jl.distances(table, "gower", types=types | extra).condensed
        assert found == approx(expected["published"][key], abs=5e-8)


def test_a_function_is_a_metric_for_the_matrix_the_tree_and_predict():
    def own(x, y):
        return np.abs(x - y).sum()

    assert jl.distances(X, own).condensed == approx(pdist(X, "cityblock"))
    labels = [
        jl.hierarchical(X, metric=metric).cut(3).predict(-X).tolist()
        for metric in (own, "cityblock")
    ]
    assert labels[0] == labels[1]
    with pytest.raises(jl.InputError, match="-1 between row 0 and row 1"):
        jl.distances(X, lambda x, y: -1)


@pytest.mark.parametrize(
    "metric", ["correlation", "cosine", "euclidean", "cityblock", "lance", "seuclidean"]
)
def test_between_variables_a_frequency_is_as_many_copies(metric):
    freq = np.arange(14) % 4
    found = jl.distances(X, metric, of="variables", freq=freq, scale="range").condensed
    assert found == approx(
        jl.distances(jl.standardize(X.repeat(freq, axis=0), "range").T, metric).condensed
    )


def test_mahalanobis_ignores_units_and_redundant_columns():
    padded = np.column_stack(
        [X * 10.0 ** np.arange(-9, 12, 3), X[:, 0] - X[:, 1], np.full(14, 0.1)]
    )
    assert jl.distances(padded, "mahalanobis").condensed == approx(pdist(X, "mahalanobis"))


@hard_inputs("distance")
def test_hard_input(item):
    with holds(item):
        if item["op"] == "gower":
            given = item["input"]
            frame = pd.DataFrame({"a": np.array(given["numeric"], float), "b": given["category"]})
            found = jl.distances(frame, "gower", missing="pairwise")
        else:
            found = jl.distances(array_of(item), item["params"]["metric"])
        assert found.condensed == approx(item["expected"]["condensed"], rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("data", "keywords", "message"),
    [
        (X[:8], {"metric": "mahalanobis"}, "all Mahalanobis distances are equal"),
        ([[1, 2], [0, 0], [3, 1]], {"metric": "cosine"}, "row 1 is all zeros"),
        ({"a": [1, 2, 3], "b": [5, 5, 5]}, {"of": "variables"}, "variable 'b' is constant"),
        (
            [[1, None], [None, 2], [1, 1]],
            {"missing": "pairwise"},
            "row 0 and the row 1 share too few",
        ),
        (X, {"metric": "jaccard"}, "only 0 and 1, but row 0, column 0"),
        (X, {"metric": "minkowski", "p": 0.5}, "at least 1"),
        (X, {"p": 3}, "only to"),
        (X, {"variable_weights": [1, 2]}, "each of the 7"),
        (X, {"variable_weights": {1: -1}}, "column 1 has -1"),
        ({"a": list("xyz")}, {"metric": "gower", "types": {"a": "ordinal"}}, "no order"),
    ],
)
def test_bad_input(data, keywords, message):
    with pytest.raises(jl.InputError, match=message):
        jl.distances(data, **keywords)


def test_every_form_of_a_matrix():
    square = squareform(pdist(X[:5]))
    forms = [
        square, squareform(square), np.tril(square), np.triu(square),
        np.where(np.tri(5, k=-1), square, np.nan),
        [row[: i + 1].tolist() for i, row in enumerate(square)],
        [row[:i].tolist() for i, row in enumerate(square)][1:],
        [row[i + 1 :].tolist() for i, row in enumerate(square)],
        pd.DataFrame(square, list("abcde"), list("abcde"))[list("edcba")],
    ]  # fmt: skip
    for form in forms:
        assert np.array_equal(jl.Distances.from_matrix(form).square, square)


@pytest.mark.parametrize(
    ("value", "mirrored", "message"),
    [
        (9, False, "not symmetric"),
        (-1, True, "negative"),
        (np.nan, True, "missing"),
        (np.inf, True, "infinite"),
    ],
)
def test_a_bad_matrix_is_refused_by_its_cell(value, mirrored, message):
    frame = pd.DataFrame(squareform(pdist(X[:4])), list("abcd"), list("abcd"))
    frame.loc["b", "d"] = value
    if mirrored:
        frame.loc["d", "b"] = value
    with pytest.raises(jl.InputError, match=message) as error:
        jl.Distances.from_matrix(frame)
    assert "('b', 'd')" in str(error.value)


def test_gower_takes_its_types_from_the_values_however_they_are_held():
    for flags in ([True, None, False, False], pd.array([True, None, False, False])):
        frame = pd.DataFrame({"flag": flags, "x": [1, 2, 3, 4]})
        assert jl.distances(frame, "gower", missing="pairwise").condensed[-1] == approx(1 / 3)
    assert jl.distances({"code": ["1", "2", "5"]}, "gower").condensed.tolist() == [1, 1, 1]
    children = {"children": ["1", "2", "3+", "1"]}
    declared = jl.distances(children, "gower", types={"children": "nominal"})
    assert declared.condensed.tolist() == jl.distances(children, "matching").condensed.tolist()
    with pytest.raises(jl.InputError, match="holds numbers, except"):
        jl.distances(children, "gower")


def test_a_square_of_several_bands_mirrors_its_triangle():
    found = jl.distances(np.random.default_rng(0).normal(size=(300, 2)))
    assert (found.square == found.square.T).all()
    assert (found.square[np.triu_indices(300, 1)] == found.condensed).all()


@pytest.mark.parametrize("metric", ["oblique", "lance", "matching", "gower"])
def test_a_constant_column_adds_no_term_but_counts_among_the_variables(metric):
    x = np.random.default_rng(0).integers(1, 5, size=(9, 3))
    wider = jl.distances(np.column_stack([x, np.full(9, 7)]), metric)
    assert wider.condensed == approx(jl.distances(x, metric).condensed * 3 / 4)


@pytest.mark.parametrize("metric", ["correlation", "cosine", "abs_cosine", "correlation_sine"])
def test_long_variables_measured_by_products_keep_every_digit(metric, monkeypatch):
    x = np.random.default_rng(0).normal(size=(300, 140))
    x[:, 139], x[:, 7], x[:, 9] = x[:, 0], x[:, 1] + 1e-7 * x[:, 2], 1e-5 * x[:, 4] - x[:, 3]
    found, tree = jl.distances(x, metric, of="variables"), jl.hierarchical(x.T, metric=metric)
    assert (found.square[0] == found.square[139]).all()
    monkeypatch.setattr("julei.measure.pairs.triangle.PRODUCTS_FROM", np.inf)
    direct = jl.distances(x, metric, of="variables").condensed
    assert found.condensed == approx(direct, rel=1e-13, abs=0)
    assert tree.heights == approx(jl.hierarchical(x.T, metric=metric).heights, rel=1e-12, abs=0)


@pytest.mark.parametrize("n", [12, 130])
def test_the_oblique_metric_on_many_variables_is_its_definition_and_keeps_copies_at_0(n):
    x = np.random.default_rng(n).normal(size=(n, 110)).cumsum(axis=1)
    x[-1] = x[0]
    r, found = np.corrcoef(x.T), jl.distances(x, "oblique")
    assert found.condensed == approx(pairwise(lambda a, b: np.sqrt((a - b) @ r @ (a - b)) / 110, x))
    assert found.square[0, -1] == 0


def test_jaccard_takes_the_codes_of_labelled_answers(tmp_path):
    codes = pd.DataFrame({"tea": [1.0, 0, 1, 0], "milk": [1.0, 1, 0, 0]})
    labels = {name: {0: "no", 1: "yes"} for name in codes}
    pyreadstat.write_sav(codes, tmp_path / "drinks.sav", variable_value_labels=labels)
    found = jl.distances(jl.read(tmp_path / "drinks.sav"), "jaccard").condensed
    assert found.tolist() == jl.distances(codes, "jaccard").condensed.tolist()
