import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.spatial.distance import cdist

import julei as jl
from julei.partition.merged import merged
from julei.partition.plain import PlainPartition
from julei.partition.tables import listed_members
from julei.text.wording import Phrase

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(20, 3)) * [1, 10, 100] + 1e4, columns=list("abc"))
NEW = pd.DataFrame(RANDOM.normal(size=(50, 3)) * [1, 10, 100] + 1e4, columns=list("abc"))
LABELS = np.tile(list("zyxz"), 5)


def test_members_centres_and_sums_of_squares(kernels):
    partition = jl.Partition.from_labels(FRAME.assign(kind=LABELS), "kind", scale="zscore")
    groups = ((FRAME - FRAME.mean()) / FRAME.std()).groupby(LABELS, sort=False)
    assert partition.labels[:4].tolist() == [0, 1, 2, 0]
    assert partition.members[1] == [1, 5, 9, 13, 17]
    assert partition.sizes.tolist() == [10, 5, 5]
    assert partition.centers == approx(groups.mean().to_numpy())
    assert partition.within_ss == approx(
        (groups.var().sum(axis=1) * (groups.size() - 1)).to_numpy()
    )
    assert partition.total_ss == approx(19 * 3)
    original = partition.tables()["centers_in_original_units"]
    assert original.to_numpy() == approx(FRAME.groupby(LABELS, sort=False).mean().to_numpy())


@pytest.mark.parametrize("metric", ["euclidean", "cityblock", "mahalanobis", "cosine", "canberra"])
def test_predict_uses_the_fits_scaling_and_metric_and_matches_columns_by_name(metric):
    partition = jl.Partition.from_labels(FRAME, LABELS, scale="zscore", metric=metric)
    options = {"VI": np.linalg.inv(FRAME.corr())} if metric == "mahalanobis" else {}
    expected = cdist(
        (NEW - FRAME.mean()) / FRAME.std(), partition.centers, metric, **options
    ).argmin(1)
    assert partition.predict(NEW[["c", "a", "b"]].assign(extra=1)).tolist() == expected.tolist()
    assert partition.predict(NEW.to_numpy()[7]).tolist() == [expected[7]]


def test_mixed_data_has_modes_for_centres():
    frame = pd.DataFrame(
        {"size": [1, 2, 3, 10, 11], "color": ["red", "red", "blue", "green", "green"]}
    )
    partition = jl.hierarchical(frame, metric="gower").cut(2)
    assert partition.tables()["centers"].to_dict("list") == {
        "size": [2, 10.5],
        "color": ["red", "green"],
    }
    assert partition.predict({"size": [7, 7, 9], "color": ["red", "green", "pink"]}).tolist() == [
        0,
        1,
        1,
    ]


def test_rows_without_a_label_are_left_out():
    partition = jl.Partition.from_labels([1, 3, 50, 7], [5, 5, -1, None])
    assert (partition.labels.tolist(), partition.loss) == ([0, 0, -1, -1], 2)


def test_what_cannot_be_predicted():
    partition = jl.Partition.from_labels(FRAME, LABELS)
    for new, message in [
        (NEW[["a"]], "lack these columns: 'b', 'c'"),
        ([[1, 2]], "2 columns"),
        (NEW * np.nan, "missing"),
    ]:
        with pytest.raises(jl.InputError, match=message):
            partition.predict(new)
    with pytest.raises(jl.InputError, match="No coordinates"):
        jl.hierarchical(jl.Distances.from_matrix([1, 2, 3])).cut(2).predict([[1]])


@pytest.mark.parametrize("metric", ["abs_cosine", "abs_correlation", "sine", "correlation_sine"])
def test_opposite_rows_do_not_cancel_under_a_metric_blind_to_sign(metric):
    random = np.random.default_rng(1)
    x = np.tile(random.normal(size=(3, 6)), (20, 1)) * np.repeat([1, -1], 30)[:, None]
    partition = jl.hierarchical(x + random.normal(0, 0.05, x.shape), metric=metric).cut(3)
    assert partition.predict(x).tolist() == partition.labels.tolist() == [0, 1, 2] * 20


def test_merged_clusters_answer_as_their_labels_would():
    freq, parts = 1 + np.arange(20) % 3, np.arange(20) % 7 - 1
    groups, method = np.array([0, 1, -1, 0, 2, 1]), Phrase("given classes")
    joined = merged(jl.Partition.from_labels(FRAME, parts, freq=freq), groups, method)
    plain = PlainPartition(joined.space, np.append(groups, -1)[parts], method)
    assert listed_members(joined, 2) == listed_members(plain, 2)
    assert listed_members(joined, 2)[0] == "2, 5, … (+4)"
    assert joined.sizes.tolist() == plain.sizes.tolist()
    assert (joined.k, joined.n_clustered, joined.r2) == (3, 14, approx(plain.r2))
    assert "assigned" not in vars(joined)  # A report holds a dozen of these, of any length.
    assert pickle.loads(pickle.dumps(joined)).labels.tolist() == plain.labels.tolist()
