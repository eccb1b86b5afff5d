"""The base of `Partition`, its optional parts, and the protocol of results that can be cut."""

import numpy as np
import pytest
from pytest import approx
from threadpoolctl import threadpool_limits

import julei as jl
from julei.partition.centers import WithCenters
from julei.partition.cuttable import Cuttable
from julei.partition.model import Model
from julei.partition.numbering import appearance_order, by_first_appearance, renumbered
from julei.partition.squares import WithSquares
from julei.partition.units import Units
from julei.text.wording import Phrase
from tests.partition.test_members import X, blocks


class Shapeless(jl.Partition):
    """Clusters with noise, and with neither centres nor sums of squares."""

    @property
    def model(self):
        coordinates = self.space.coordinates
        return Model(coordinates.embedding, coordinates.located[[0, 3]])


def test_the_base_needs_neither_centres_nor_sums_of_squares():
    space = jl.hierarchical([0, 1, 5, 9, 10]).space
    found = Shapeless(space, np.array([0, 0, -1, 1, 1]), Phrase("given classes"))
    assert found.members == [[0, 1], [3, 4]]
    assert found.reordered([1, 0]).labels.tolist() == [1, 1, -1, 0, 0]
    assert found.predict([2, 8]).tolist() == [0, 1]
    assert list(found.tables()) == ["members", "clusters", "labels"]
    assert "In no cluster (1): 3." in repr(found)
    assert "squares" not in repr(found)
    assert not {"centers", "within_ss", "r2"} & set(dir(found))


def test_a_loaded_model_has_only_what_was_saved(tmp_path):
    jl.save(jl.kmeans(X, 3), tmp_path / "m.json")
    loaded = jl.load(tmp_path / "m.json")
    assert isinstance(loaded, jl.Partition)
    assert not isinstance(loaded, WithCenters | WithSquares)
    with pytest.raises(jl.InputError, match="holds no rows"):
        _ = loaded.members


@pytest.mark.parametrize(
    "fit",
    [
        lambda **keywords: jl.kmeans(X, 3, **keywords),
        lambda **keywords: jl.kmeans(blocks(X), 3, **keywords),
        lambda **keywords: jl.hierarchical(X, precluster=9, **keywords).cut(3),
        lambda **keywords: jl.hierarchical(blocks(X), precluster=9, **keywords).cut(3),
    ],
)
def test_each_of_the_units_means_the_same_in_every_kind(fit):
    weights = np.array([1, 4, 9, 16])
    found = fit(scale="zscore", variable_weights=weights)
    labels, scaled = np.asarray(found.labels), (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    tables = {Units.ORIGINAL: X, Units.SCALED: scaled, Units.METRIC: scaled * np.sqrt(weights)}
    for units, table in tables.items():
        means = np.array([table[labels == cluster].mean(axis=0) for cluster in range(3)])
        for got in (found.centers_in(units), found.moments_in(units).means):
            assert got - got[0] == approx(means - means[0])  # Scaled units omit an offset.


@pytest.mark.parametrize(
    ("fit", "expected"),
    [
        (jl.hierarchical, (36, False, False)),
        (lambda x: jl.hierarchical(x, ordered=True), (36, True, False)),
        (lambda x: jl.kmeans_path(x, 4), (4, False, False)),
        (lambda x: jl.segment(x, circular=True), (10, True, True)),
        (lambda x: jl.breaks(x[:, 0]), (10, False, False)),
    ],
)
def test_what_can_be_cut_says_how(fit, expected):
    result = fit(X)
    assert isinstance(result, Cuttable)
    assert (result.max_k, result.is_sequence, result.circular) == expected
    assert not isinstance(result.cut(result.max_k), Cuttable)


def test_centres_and_labels_are_put_in_the_same_order():
    labels = np.repeat([2, 0, 3], [500, 1, 1])
    order = appearance_order(labels, 4)
    assert order.tolist() == [2, 0, 3, 1]
    assert np.array_equal(renumbered(labels, order), by_first_appearance(labels))


def test_the_number_of_blas_threads_changes_no_bit():
    x = np.random.default_rng(0).normal(size=(600, 400))

    def numbers(threads):
        with threadpool_limits(threads):
            rows = jl.Partition.from_labels(x, np.arange(600) % 2)
            variables = jl.Partition.from_labels(x, np.arange(400) % 2, of="variables")
            mean_r2 = variables.highlights()["members"]["mean_r2"]
            products = rows.model_with_normals.normals.products
            return [rows.principal_variances, products, variables.centers, mean_r2]

    assert all(map(np.array_equal, numbers(1), numbers(2), strict=True))
