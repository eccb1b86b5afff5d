"""Rows that a scaling or a metric cannot place are all named, and `missing="drop"` drops them."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest

import julei as jl

FLAT = ["c", "f", "i"]
COUNTS = pd.DataFrame(
    np.random.default_rng(0).integers(1, 50, (12, 4)).astype(float),
    list("abcdefghijkl"),
    list("wxyz"),
)
COUNTS.loc[FLAT] = 0
REST = COUNTS.drop(FLAT)
SCALINGS = [{"scale": "hellinger"}, {"scale": "row_zscore"}]
METRICS = [{"metric": name} for name in ("cosine", "correlation", "spearman", "braycurtis")]


@pytest.mark.parametrize("options", [*SCALINGS, *METRICS, {"metric": "cosine", "scale": "max"}])
def test_the_error_lists_them_and_its_advice_works(options):
    with pytest.raises(jl.InputError, match=r'There are 3 such rows: c, f, i\..*missing="drop"'):
        jl.hierarchical(COUNTS, "average", **options)
    tree = jl.hierarchical(COUNTS, "average", missing="drop", **options)
    assert tree.heights == pytest.approx(jl.hierarchical(REST, "average", **options).heights)
    assert "cannot place them (3): c, f, i." in " ".join(map(str, tree.summary()))
    groups = tree.cut(2)
    assert COUNTS.index[groups.labels < 0].tolist() == FLAT
    # Bray-Curtis fails only between two rows of zeros, and a new row meets only the centres.
    unplaced = [] if options == {"metric": "braycurtis"} else FLAT
    assert COUNTS.index[groups.predict(COUNTS) < 0].tolist() == unplaced


@pytest.mark.parametrize("options", SCALINGS)
def test_every_method_drops_them(options):
    for fit in (
        lambda x, **more: jl.kmeans(x, 2, **more),
        lambda x, **more: jl.segment(x, 3, **more).cut(2),
        lambda x, **more: jl.hierarchical(x, ordered=True, **more).cut(2),
    ):
        labels = pd.Series(fit(COUNTS, missing="drop", **options).labels, COUNTS.index)
        assert (labels[FLAT] == -1).all()
        assert labels.drop(FLAT).tolist() == fit(REST, **options).labels.tolist()
    wanted = jl.standardize(REST, **options)
    pd.testing.assert_frame_equal(jl.standardize(COUNTS, missing="drop", **options), wanted)
    blocks = da.from_array(COUNTS.to_numpy(), chunks=(1, 4))
    assert jl.standardize(blocks, missing="drop", **options).compute() == pytest.approx(
        wanted.values
    )


def test_similarities_drop_them():
    with pytest.raises(jl.InputError, match="3 such rows: c, f, i"):
        jl.similarities(COUNTS, "max_min")
    found = jl.similarities(COUNTS, "max_min", missing="drop")
    assert found.values == pytest.approx(jl.similarities(REST, "max_min").values)


@pytest.mark.parametrize("missing", ["error", "drop"])
@pytest.mark.parametrize("options", [SCALINGS[0], METRICS[0]])
def test_dropping_is_not_advised_if_it_leaves_nothing(options, missing):
    with pytest.raises(jl.InputError, match="Use another scaling or another metric"):
        jl.distances(0 * COUNTS, missing=missing, **options)


def test_constant_variables_are_all_named():
    with pytest.raises(jl.InputError, match=r"2 such variables: p, q\..*exclude="):
        jl.distances(REST.assign(p=1.0, q=2.0), of="variables", missing="drop")


def test_a_paper_tells_them_from_rows_with_gaps(tmp_path):
    data = COUNTS.assign(w=COUNTS["w"].drop("a"))
    jl.save(jl.kmeans(data, 2, scale="hellinger", missing="drop"), tmp_path / "p.tex")
    sentences = (tmp_path / "p.tex").read_text("utf-8").split(". ")
    assert any("all zeros" in each and "c, f" in each for each in sentences)
    assert any("missing values" in each and "(a)" in each for each in sentences)
