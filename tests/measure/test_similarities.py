import numpy as np
import pandas as pd
import pytest
from pytest import approx

import julei as jl

X = np.random.default_rng(0).random((9, 4))
A, B = X[:, None], X[None]
APART = ~np.eye(9, dtype=bool)
CITYBLOCK, EUCLIDEAN = abs(A - B).sum(2), np.sqrt(((A - B) ** 2).sum(2))
UNIT = X / np.linalg.norm(X, axis=1, keepdims=True)
DEFINITIONS = {
    "correlation": np.corrcoef(X),
    "abs_correlation": abs(np.corrcoef(X)),
    "cosine": UNIT @ UNIT.T,
    "dot": X @ X.T / (X @ X.T)[APART].max(),
    "max_min": np.minimum(A, B).sum(2) / np.maximum(A, B).sum(2),
    "mean_min": 2 * np.minimum(A, B).sum(2) / (A + B).sum(2),
    "geometric_min": np.minimum(A, B).sum(2) / np.sqrt(A * B).sum(2),
    "exponential": np.exp(-0.75 * (A - B) ** 2 / X.var(0, ddof=1)).mean(2),
    "exp_abs": np.exp(-CITYBLOCK),
    "reciprocal": CITYBLOCK[APART].min() / (CITYBLOCK + np.eye(9)),
    "cityblock": 1 - CITYBLOCK / CITYBLOCK.max(),
    "euclidean": 1 - EUCLIDEAN / EUCLIDEAN.max(),
    "chebyshev": 1 - abs(A - B).max(2) / abs(A - B).max(),
}


@pytest.mark.parametrize("measure", DEFINITIONS)
def test_definitions(measure, kernels):
    assert jl.similarities(X, measure).square == approx(np.where(APART, DEFINITIONS[measure], 1))


def test_a_constant_of_ones_own():
    assert jl.similarities(X, "cityblock", c=0.1).square == approx(1 - 0.1 * CITYBLOCK)


def test_data_correlations_and_covariances_cluster_the_variables_alike():
    frame = pd.DataFrame(
        X.T @ X @ np.random.default_rng(1).normal(size=(4, 7)), columns=list("abcdefg")
    )
    from_data = jl.hierarchical(frame, of="variables")
    squares = frame.corr() ** 2
    for matrix in (frame.corr(), frame.cov()):
        tree = jl.hierarchical(jl.Similarities.from_matrix(matrix))
        assert tree.linkage == approx(from_data.linkage)
        assert tree.cut(2).representatives == from_data.cut(2).representatives
        with pytest.raises(jl.InputError, match=r"Similarities\.from_matrix"):
            jl.hierarchical(matrix, of="variables")
    assert from_data.cut(1).representatives == [squares.sum().idxmax()]


def test_conversions():
    similarities = jl.Similarities.from_matrix([[1], [-0.6, 1]])
    found = [similarities.to_distances(way).condensed[0] for way in ("1-r", "1-|r|", "sqrt(1-r^2)")]
    assert found == approx([1.6, 0.4, 0.8])


def test_bad_input():
    with pytest.raises(jl.InputError, match=r"\(0, 1\) is 1.2"):
        jl.Similarities.from_matrix([[1, 1.2], [1.2, 1]])
    with pytest.raises(jl.InputError, match=r"Distances\.from_matrix"):
        jl.Similarities.from_matrix([[0, 3], [3, 0]])
    with pytest.raises(jl.InputError, match="negative once scaled"):
        jl.similarities(X, "max_min", scale="zscore")


def test_a_triangle_that_may_or_may_not_have_its_diagonal_needs_names():
    triangle = [[0.04], [0.01, 0.09], [0.005, 0.02, 0.16]]
    with pytest.raises(jl.InputError, match="names="):
        jl.Similarities.from_matrix(triangle)
    assert jl.Similarities.from_matrix(triangle, list("abc")).square[2, 2] == 0.16
    assert jl.Similarities.from_matrix(triangle, list("abcd")).square[3, 2] == 0.16


@pytest.mark.parametrize("measure", ["correlation", "cosine", "abs_correlation", "abs_cosine"])
def test_products_across_blocks_keep_symmetry_copies_and_perfect_pairs(measure):
    x = np.random.default_rng(0).normal(size=(301, 7))
    x[[130, 300]], x[200] = x[5], -3 * x[6]
    square = jl.similarities(x, measure).square
    by_differences = 1 - jl.distances(x, measure).square
    np.testing.assert_allclose(square, by_differences, rtol=0, atol=2e-15)
    assert (square == square.T).all() and np.abs(square).max() == 1 == square[5, 300]
    assert (square[5] == square[130]).all() and (square[5] == square[300]).all()
    assert (jl.similarities(x, measure, threads=1).square == square).all()


@pytest.mark.parametrize("measure", ["cosine", "abs_correlation"])
@pytest.mark.parametrize("distinct", [1, 40, 250])
def test_multiples_of_a_row_share_its_cosines_and_near_rows_keep_their_own(measure, distinct):
    random = np.random.default_rng(1)
    sources = random.permutation(np.arange(300) % distinct)
    x = random.normal(size=(distinct, 9))[sources] * random.choice([1, 3, 0.7], (300, 1))
    x[-3:] += random.normal(size=(3, 9)) * [[1e-6], [1e-7], [1e-13]]
    square = jl.similarities(x, measure).square
    np.testing.assert_allclose(square, 1 - jl.distances(x, measure).square, rtol=0, atol=2e-15)
    assert (square == square.T).all() and np.abs(square).max() == 1
    assert (square[:-3, :-3][sources[:-3, None] == sources[:-3]] == 1).all()
    assert (square[-3, :-3] < 1).all()


def test_values_that_are_equal_wherever_both_are_present_have_no_correlation():
    rows = [[7, *[0.1] * 30], [np.nan, *np.sqrt(range(30))], [1, *range(30)]]
    with pytest.raises(jl.InputError, match="share too few"):
        jl.similarities(rows, missing="pairwise")


@pytest.mark.parametrize("parallel", [4, 30, 40])
def test_cosines_stay_symmetric_however_many_rows_are_nearly_parallel(parallel):
    x = np.random.default_rng(0).normal(size=(40, 5))
    x[:parallel] = 1 + 1e-8 * x[:parallel]
    found, units = jl.similarities(x, "cosine").square, x / np.linalg.norm(x, axis=1)[:, None]
    assert (found == found.T).all()
    assert np.abs(found - units @ units.T).max() < 2e-15
