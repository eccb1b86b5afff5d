"""The way out that a message names works when it is followed."""

import re

import numpy as np
import pandas as pd
import pytest

import julei as jl

TABLE = pd.DataFrame(np.random.default_rng(0).random((12, 4)), columns=list("abcd"))


@pytest.mark.parametrize("keywords", [{"method": "ward"}, {"metric": "mahalanobis"}])
def test_dropping_rows_is_advised_only_where_some_are_left(keywords):
    few = TABLE.mask(np.eye(12, 4, dtype=bool))
    with pytest.raises(jl.InputError, match='missing="drop"'):
        jl.hierarchical(few, missing="pairwise", **keywords)
    assert len(jl.hierarchical(few, missing="drop", **keywords).names) == 8
    most = TABLE.assign(c=[1, 2] + [np.nan] * 10)
    with pytest.raises(jl.InputError, match="column 'c', with `exclude=`"):
        jl.hierarchical(most, missing="pairwise", **keywords)
    assert len(jl.hierarchical(most, missing="pairwise", exclude="c", **keywords).names) == 12


def test_ward_under_cityblock_is_not_told_to_drop_rows():
    with pytest.raises(jl.InputError, match="or a Euclidean metric"):
        jl.hierarchical(TABLE.mask(TABLE < 0.05), "ward", metric="cityblock", missing="pairwise")


@pytest.mark.parametrize("largest", [1.5, 6, 10, 7e9])
def test_the_advised_constant_is_accepted(largest):
    with pytest.raises(jl.InputError) as error:
        jl.fuzzy_equivalence([0, 1, largest], "cityblock", c=5)
    c = float(re.search(r"to (\S+) or less", str(error.value))[1])
    assert c == pytest.approx(1 / largest, rel=1e-5)
    assert jl.fuzzy_equivalence([0, 1, largest], "cityblock", c=c).cut(2).k == 2


@pytest.mark.parametrize("keyword", ["columns", "exclude", "na"])
def test_a_matrix_refuses_the_keyword_that_was_given(keyword):
    with pytest.raises(jl.InputError, match=f"`{keyword}=` applies to a table"):
        jl.hierarchical(jl.distances(TABLE), **{keyword: [0]})


@pytest.mark.parametrize(
    "method",
    [
        jl.hierarchical,
        jl.varclus,
        jl.fuzzy_equivalence,
        lambda x, **how: jl.fuzzy_cmeans(x, 2, **how),
        lambda x, **how: jl.hierarchical(x, precluster=5, **how),
        lambda x, **how: jl.hierarchical(x, freq=np.full(12, 2), rmsstd="a", **how),
        lambda x, **how: jl.Tree.from_linkage(jl.hierarchical(TABLE).linkage, x, **how),
    ],
)
def test_the_other_ways_out_of_gaps_reach_every_method(method):
    gappy = TABLE.mask(np.eye(12, 4, 1, dtype=bool)).assign(e=-999.0)
    found = method(gappy, missing="zero", exclude="e", na=-999).tables()
    for key, table in method(gappy.drop(columns="e").fillna(0)).tables().items():
        pd.testing.assert_frame_equal(found[key], table)


@pytest.mark.parametrize(
    ("keyword", "known", "ours"),
    [
        ("metric", "manhattan", "cityblock"),
        ("metric", "l1", "cityblock"),
        ("metric", "maximum", "chebyshev"),
        ("metric", "hamming", "matching"),
        ("metric", "pearson", "correlation"),
        ("method", "ward.D2", "ward"),
        ("method", "upgma", "average"),
    ],
)
def test_a_name_from_other_programs_is_answered_with_ours(keyword, known, ours):
    with pytest.raises(jl.InputError) as error:
        jl.hierarchical(TABLE, **{keyword: known})
    assert f"'{ours}'" in str(error.value).rpartition(". ")[2]
