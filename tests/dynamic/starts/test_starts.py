from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import julei as jl
from julei.dynamic.rows.sample import Sample
from julei.dynamic.starts.fastclus import fastclus_rows
from julei.dynamic.starts.maximin import maximin_rows
from julei.dynamic.starts.plusplus import plusplus_rows
from tests.dynamic import oracle
from tests.support import as_printed, case


def seeds(x, k, init, **options):
    result = jl.kmeans(x, k, init=init, max_iter=0, n_init=1, **options)
    return sorted(result.initial_centers.tolist())


def sample(x, p=2):
    return Sample(x, np.ones(len(x)), float(p), bool(np.isnan(x).any()))


def circle(n):
    points = np.random.default_rng(0).normal(size=(n, 2))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def lattice(n):
    return np.random.default_rng(0).integers(7, size=(n, 2)).astype(float)


@pytest.mark.parametrize("p", [1, 1.5, 2, np.inf])
def test_maximin(kernels, p):
    for x in (oracle.table(90, 3), circle(90)):
        assert maximin_rows(sample(x, p), 6).tolist() == oracle.maximin(x, 6, p)


@pytest.mark.parametrize("p", [1, 2, np.inf])
@pytest.mark.parametrize("shape", [circle, lattice])
def test_maximin_with_a_deep_tree_and_with_ties(shape, p):
    x = shape(1100)
    assert seeds(x, 8, "maximin", p=p) == sorted(x[oracle.maximin(x, 8, p)].tolist())


@pytest.mark.parametrize("p", [1, 2, 3])
def test_density(kernels, p):
    x = oracle.table(100, 2)
    rows = oracle.density(x, 0.8, 1.6, 3, p)
    rule = jl.DensitySeeds(0.8, min_density=3)
    assert seeds(x, len(rows), rule, p=p) == sorted(x[rows].tolist())
    with pytest.raises(jl.InputError, match=f"give {len(rows)} seeds, but k is"):
        seeds(x, len(rows) + 1, rule, p=p)


@pytest.mark.parametrize("radius", [0, 1, 2**0.5, 13**0.5])
def test_density_counts_frequencies_and_rows_at_exactly_the_radius(radius):
    x = lattice(1000)
    expected = sorted(x[oracle.density(x, radius, 2, 0, 2)[:4]].tolist())
    counts = pd.DataFrame(x).value_counts(sort=False).reset_index(name="f")
    assert seeds(x, 4, jl.DensitySeeds(radius, 2)) == expected
    assert seeds(counts, 4, jl.DensitySeeds(radius, 2), freq="f") == expected


@pytest.mark.parametrize("k", [1, 4, 30])
def test_density_picks_a_radius_and_names_it(k):
    x = oracle.table(30, 2)
    radius = jl.kmeans(x, k, init="density").notes[0].values["start"].values["radius"]
    assert seeds(x, k, "density") == sorted(
        x[oracle.density(x, radius, 2 * radius, 0, 2)[:k]].tolist()
    )


@pytest.mark.parametrize("replace", ["none", "part", "full"])
def test_fastclus(kernels, replace):
    tables = [oracle.table(120, 2), oracle.with_gaps(oracle.table(80, 3), 0), lattice(80)]
    for x, k, radius in product(tables, [1, 2, 9], [0, 2.5]):
        found = fastclus_rows(sample(x), k, radius, replace)
        assert found.tolist() == oracle.fastclus(x, k, radius, replace)


def test_fastclus_gives_the_listing_of_sas(shared):
    data, expected = case(shared, "sas_fastclus_iris_4_unconverged")
    x = data[expected["initial_seeds"]["columns"]]
    printed = np.array(expected["initial_seeds"]["rows"], float)
    assert seeds(x, 4, "fastclus") == sorted(printed.tolist())
    result = jl.kmeans(x, 4, algorithm="lloyd", init=printed, max_iter=2)
    changes = result.shifts / float(expected["min_seed_distance"])
    history = np.column_stack([np.sqrt(result.losses / x.size), changes])
    for ours, (_, *theirs) in zip(history, expected["iteration_history"]["rows"], strict=True):
        assert all(map(as_printed, ours, theirs, strict=True))
    assert as_printed(np.sqrt(result.loss / x.size), expected["final_criterion"])
    assert as_printed(result.pseudo_f, expected["pseudo_f"])
    assert not result.converged


def test_missing_values_give_the_listing_of_sas(shared):
    data, expected = case(shared, "sas_fastclus_missing")
    result = jl.kmeans(data[["x", "y"]], 2, algorithm="lloyd", init="fastclus", missing="pairwise")
    assert all(
        map(as_printed, result.distances, [row[2] for row in expected["out"]["rows"]], strict=True)
    )
    tables = result.tables()
    ours = tables["variables"][["total_std", "within_std", "r2"]].to_numpy()
    for row, theirs in zip(ours, expected["variable_statistics"]["rows"][:2], strict=True):
        assert all(map(as_printed, row, theirs[1:4], strict=True))
    ours = tables["clusters"].drop(columns="within_ss").to_numpy()
    for row, theirs in zip(ours, expected["cluster_summary"]["rows"], strict=True):
        assert all(map(as_printed, row, theirs[1:], strict=True))


def test_plusplus_draws_with_the_chances_of_its_definition(kernels):
    x, weights, draws = np.array([[0.0], [1], [3], [7]]), np.array([3.0, 1, 2, 1]), 1500
    squares, chances = oracle.distances(x, x) ** 2, Counter()
    for first, a, b in product(range(4), repeat=3):
        each = weights * squares[first] / (weights @ squares[first])
        best = min(a, b, key=lambda row: weights @ np.minimum(squares[first], squares[row]))
        chances[first, best] += weights[first] / weights.sum() * each[a] * each[b]
    random = np.random.default_rng(0)
    seen = Counter(tuple(plusplus_rows(Sample(x, weights), 2, random)) for _ in range(draws))
    for pair, chance in chances.items():
        assert abs(seen[pair] - draws * chance) <= 4 * np.sqrt(draws * chance)


@pytest.mark.parametrize("init", ["k-means++", "random", "first", "maximin", "density", "fastclus"])
def test_seeds_are_distinct_rows_among_many_copies(init):
    distinct = oracle.table(9, 5)
    assert seeds(distinct.repeat([90] + [2] * 8, axis=0), 9, init) == sorted(distinct.tolist())


def test_first_takes_the_first_distinct_rows():
    assert seeds([5, 5, 5, 5, 5, 5, 5, 2, 5, 9, 1], 3, "first") == [[2], [5], [9]]


def test_random_rows_follow_the_frequencies():
    drawn = Counter(seeds([0, 1], 1, "random", freq=[1, 4], seed=seed)[0][0] for seed in range(200))
    assert 140 <= drawn[1] <= 180


def test_a_random_partition_gives_the_means_of_its_parts():
    sums = [3 * np.ravel(seeds(2.0 ** np.arange(9), 3, "random_partition", seed=s)) for s in (0, 1)]
    for parts in np.round(sums).astype(int).tolist():
        assert sum(parts) == 511 and [part.bit_count() for part in parts] == [3, 3, 3]
    assert sums[0].tolist() != sums[1].tolist()


@pytest.fixture
def arrests(examples):
    return pd.read_csv(examples / "us_arrests.csv", index_col=0)


def test_given_rows_and_centres_are_scaled_and_keep_their_order(arrests):
    names = ["Vermont", "Texas", "Ohio"]
    scaled = (arrests - arrests.mean()) / arrests.std()
    labels = oracle.lloyd(scaled.to_numpy(), scaled.loc[names].to_numpy())[0]
    assert labels[0] != 0
    for init in (names, arrests.loc[names].iloc[:, ::-1], arrests.loc[names].to_numpy().tolist()):
        result = jl.kmeans(arrests, 3, algorithm="lloyd", init=init, scale="zscore")
        assert_array_equal(result.labels, labels)
        assert_allclose(result.initial_centers, scaled.loc[names])


def test_with_one_variable_floats_are_centres_and_whole_numbers_are_rows():
    assert seeds([10, 0, 30, 1], 2, [0.0, 2.0]) == [[0], [2]]
    assert seeds([10, 0, 30, 1], 2, [0, 2]) == [[10], [30]]


@pytest.mark.parametrize("p", [1, 2])
def test_a_partition_gives_the_centres_of_its_clusters(arrests, p):
    tree = jl.hierarchical(arrests, "ward")
    own = jl.Partition.from_labels(arrests[::-1], [-1, *(np.arange(49) % 3)])
    for init, labels in ((tree, tree.cut(3).labels), (own, own.labels[::-1])):
        expected = oracle.centers_of(arrests.to_numpy(), labels, np.zeros((3, 4)), p)
        assert_allclose(jl.kmeans(arrests, 3, init=init, p=p, max_iter=0).initial_centers, expected)


@pytest.mark.parametrize(
    ("init", "message"),
    [
        ("maxmin", "Did you mean 'maximin'"),
        (["Ohio", "texass"], "no row in use has that name. Did you mean 'Texas'"),
        (["Ohio", "Ohio"], "'Ohio' twice"),
        (["Ohio"], "gives 1 centre, but k is 2"),
        ([], "gives 0 centres"),
        ([[1, 2], [3, 4]], "centres in `init=` cannot be read.* have 2 columns"),
        ([[1, 2, 3, 4], [1, 2, 3, np.nan]], "A value is missing"),
        ([[1, 2, 3, 4], [1, 2, 3, 1e200]], "magnitudes"),
        (3, "takes the name of a start"),
        (jl.Partition.from_labels([1, 2, 3], [0, 0, 1]), "is of 3 rows, but the table has 50"),
    ],
)
def test_a_bad_start_is_refused(arrests, init, message):
    with pytest.raises(jl.InputError, match=message):
        jl.kmeans(arrests, 2, init=init)
