import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

import julei as jl

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(RANDOM.gamma(3, size=(60, 3)) * [1, 10, 100], columns=["甲", 1990, "c"])
NEW = pd.DataFrame(RANDOM.gamma(3, size=(300, 3)) * [1, 10, 100], columns=TABLE.columns)
VERSION_1 = Path(__file__).with_name("version-1.json")


class Unbiased:
    """Tells scikit-learn to use the textbooks' divisor."""

    def __init__(self, correction):
        self.correction = correction

    def fit(self, x):
        self.covariance_ = np.cov(x.T, ddof=0) * self.correction(len(x))


@pytest.mark.parametrize(
    ("rule", "theirs"),
    [
        (
            "linear",
            LinearDiscriminantAnalysis(
                solver="lsqr", covariance_estimator=Unbiased(lambda n: 60 / 57)
            ),
        ),
        (
            "quadratic",
            QuadraticDiscriminantAnalysis(
                solver="eigen", covariance_estimator=Unbiased(lambda n: n / (n - 1))
            ),
        ),
    ],
)
def test_discriminant_rules_equal_scikit_learn(rule, theirs):
    partition = jl.hierarchical(TABLE, scale="zscore").cut(3)
    expected = theirs.fit(TABLE.to_numpy(), partition.labels).predict(NEW.to_numpy())
    assert partition.predict(NEW, rule).tolist() == expected.tolist()
    assert (expected != partition.predict(NEW)).any()


def test_singular_covariances():
    padded = TABLE.assign(same=1, double=2 * TABLE["c"])
    labels = np.arange(60) % 3
    expected = jl.Partition.from_labels(TABLE, labels).predict(TABLE, "quadratic")
    assert (
        jl.Partition.from_labels(padded, labels).predict(padded, "quadratic").tolist()
        == expected.tolist()
    )
    with pytest.raises(jl.InputError, match="Cluster 1 of 2 has too few"):
        jl.Partition.from_labels(TABLE, np.arange(60) > 1).predict(NEW, "quadratic")
    with pytest.raises(jl.InputError, match="singular in a direction in which the clusters differ"):
        jl.Partition.from_labels(TABLE.assign(level=labels), labels).predict(
            TABLE.assign(level=0), "linear"
        )


@pytest.mark.parametrize(
    "fit",
    [
        lambda x: jl.hierarchical(x, scale="robust", variable_weights=[1, 2, 3]).cut(2),
        lambda x: jl.hierarchical(x.to_numpy(), metric="mahalanobis", scale="log").cut(2),
        lambda x: jl.hierarchical(x, "complete", metric="minkowski", p=3).cut(2),
        lambda x: jl.hierarchical(x, metric="correlation", scale="zscore").cut(2),
        lambda x: jl.kmeans(x, 3, p=1, scale="range"),
        lambda x: jl.fuzzy_cmeans(x, 3, scale="zscore"),
        lambda x: jl.segment(x, 3, min_size=10).cut(3),
    ],
)
def test_a_saved_model_predicts_as_the_partition_did(fit, tmp_path):
    partition = fit(TABLE)
    jl.save(partition, tmp_path / "first.json")
    jl.save(jl.load(tmp_path / "first.json"), tmp_path / "second.json")
    loaded = jl.load(tmp_path / "second.json")
    assert isinstance(loaded, jl.Partition)
    assert (loaded.k, loaded.loss, loaded.sizes.tolist()) == (
        partition.k,
        partition.loss,
        partition.sizes.tolist(),
    )
    assert np.array_equal(loaded.centers, partition.centers)
    assert "saved model" in repr(loaded)
    for rule in ("nearest", "linear", "quadratic"):
        assert loaded.predict(NEW, rule).tolist() == partition.predict(NEW, rule).tolist()


def test_a_model_of_mixed_data(tmp_path):
    def mixed(table):
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(table["c"].round(), unit="D")
        return table.mask(table > 500).assign(
            kind=np.where(table["甲"] > 3, "高", "low"), grade=table[1990] // 20, day=days
        )

    partition = jl.hierarchical(
        mixed(TABLE), metric="gower", types={"grade": "ordinal"}, missing="pairwise"
    ).cut(4)
    jl.save(partition, tmp_path / "model.json")
    assert (
        jl.load(tmp_path / "model.json").predict(mixed(NEW)).tolist()
        == partition.predict(mixed(NEW)).tolist()
    )


def test_format_version_1_opens(examples):
    table, model = jl.read(examples / "us_arrests.csv"), jl.load(VERSION_1)
    partition = jl.hierarchical(table, "ward", scale="zscore").cut(3)
    assert model.centers == approx(partition.centers)
    for rule in ("nearest", "linear", "quadratic"):
        assert model.predict(table, rule).tolist() == partition.predict(table, rule).tolist()
    with pytest.raises(jl.InputError, match="lack these columns: 'Rape'"):
        model.predict(table.drop(columns="Rape"))


def test_a_damaged_file_is_refused(tmp_path):
    whole = json.loads(VERSION_1.read_text())
    damaged = [VERSION_1.read_text()[:300], "[]", json.dumps(whole | {"version": 2})]
    damaged += [
        json.dumps({key: value for key, value in whole.items() if key != lost}) for lost in whole
    ]
    for key in ("centers", "sizes", "scaling", "metric", "columns", "normals"):
        damaged += [json.dumps(whole | {key: wrong}) for wrong in ([[1, None]], "x", {})]
    for text in damaged:
        (tmp_path / "model.json").write_text(text)
        with pytest.raises(jl.InputError, match=r"model\.json"):
            jl.load(tmp_path / "model.json")


def test_the_commands(julei, examples):
    file = examples / "us_arrests.csv"
    assert (
        julei("fuzzy-cmeans", file, "-k", 3, "--m", 1.5, "-o", "model.json", "-o", "fit.csv")[0]
        == 0
    )
    assert julei("predict", "model.json", file, "-o", "new.csv")[0] == 0
    assert pd.read_csv("new.csv")["cluster"].equals(pd.read_csv("fit.csv")["cluster"])
    assert "Wyoming" in julei("predict", "model.json", file, "--rule", "linear")[1]
    assert "Davies-Bouldin" in julei("evaluate", "new.csv", "--labels", "cluster")[1]
    assert "lack these columns" in julei("predict", "model.json", examples / "nile.csv")[2]
    assert "Members" in julei("fuzzy-equivalence", file, "--level", 0.9)[1]
    assert "Longest edges" in julei("spanning-tree", file, "--inconsistency", 2)[1]
    assert "Dilation" in julei("compare", file, "-k", 3, "--methods", "ward,single")[1]
    assert "clusters: 2" in julei("choose-k", examples / "nile.csv", "--family", "segment")[1]
    assert "Recommended number" in julei("choose-k", file, "--family", "kmeans")[1]


def test_categories_and_names_are_matched_as_they_are_written(tmp_path):
    day = pd.Period("2020-01")
    table = pd.DataFrame({"code": list("AABB22"), day: pd.cut([1, 1, 1, 9, 9, 9], 2)})
    partition = jl.Partition.from_labels(table, [0, 0, 1, 1, 2, 2], metric="gower")
    jl.save(partition, tmp_path / "model.json")
    for model in (partition, jl.load(tmp_path / "model.json")):
        assert model.predict(table[4:].assign(code=2)).tolist() == [2, 2]
