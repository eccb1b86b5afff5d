"""The scalings and metrics for counts and for expression levels."""

import dask.array as da
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist, squareform

import julei as jl

RANDOM = np.random.default_rng(4)
COUNTS = RANDOM.poisson(2, (25, 8)).astype(float)
SCALED = {
    "log1p": np.log(1 + COUNTS),
    "row_zscore": stats.zscore(COUNTS, axis=1, ddof=1),
    "presence": COUNTS > 0,
}


@pytest.mark.parametrize("scale", SCALED)
def test_scalings_follow_their_formulas(scale):
    assert_allclose(jl.standardize(COUNTS, scale), SCALED[scale], atol=1e-14)
    lazy = jl.standardize(da.from_array(COUNTS, (10, 8)), scale)
    assert_allclose(lazy.compute(scheduler="sync"), SCALED[scale], atol=1e-14)
    result = jl.kmeans(COUNTS, 2, scale=scale)
    centers = result.tables()["centers_in_original_units"]
    assert_allclose(centers.iloc[0], COUNTS[result.labels == 0].mean(axis=0))


def test_jaccard_takes_presences():
    found = jl.distances(COUNTS, "jaccard", scale="presence")
    assert_allclose(found.condensed, pdist(COUNTS > 0, "jaccard"))


def test_braycurtis_agrees_with_scipy(kernels):
    assert_allclose(jl.distances(COUNTS, "braycurtis").condensed, pdist(COUNTS, "braycurtis"))
    found = jl.distances(COUNTS, "braycurtis", of="variables")
    assert_allclose(found.condensed, pdist(COUNTS.T, "braycurtis"))


@pytest.mark.parametrize("method", ["single", "average", "complete"])
def test_trees_agree_with_scipy(method):
    values = np.random.default_rng(1).random((30, 200))
    spearman = squareform(1 - stats.spearmanr(values.T).statistic, checks=False)
    for metric, expected in {
        "braycurtis": pdist(values, "braycurtis"),
        "spearman": spearman,
    }.items():
        tree = jl.hierarchical(values, method, metric=metric)
        assert_allclose(tree.linkage[:, 2], linkage(expected, method)[:, 2])


def test_spearman_agrees_with_scipy_on_ties_and_frequencies():
    rho = stats.spearmanr(COUNTS.T).statistic
    assert_allclose(jl.distances(COUNTS, "spearman").square, 1 - rho, atol=1e-12)
    freq = np.arange(25) % 4
    found = jl.similarities(COUNTS, "spearman", of="variables", freq=freq)
    assert_allclose(found.square, stats.spearmanr(COUNTS.repeat(freq, 0)).statistic, atol=1e-12)


@pytest.mark.parametrize(
    ("rows", "keywords", "words"),
    [
        ([[1, -1], [2, 3], [1, 1]], {"scale": "log1p"}, "above -1"),
        ([[1, -1], [2, 3], [1, 1]], {"scale": "presence"}, "from 0 up"),
        ([[1, -1], [2, 3], [1, 1]], {"scale": "row_zscore"}, "row 2 is constant"),
        ([[1, -1], [2, 3], [1, 1]], {"metric": "spearman"}, "row 2 is constant"),
        ([[1, -1], [2, 3], [1, 1]], {"metric": "braycurtis"}, "row 0, column 1 is -1"),
        ([[0, 0], [2, 3], [0, 0]], {"metric": "braycurtis"}, "row 0 and row 2"),
        ([[1, np.nan], [2, 3], [1, 2]], {"metric": "spearman", "missing": "pairwise"}, "complete"),
    ],
)
def test_values_without_a_meaning_are_refused(rows, keywords, words):
    with pytest.raises(jl.InputError, match=words):
        jl.distances(rows, **keywords)
