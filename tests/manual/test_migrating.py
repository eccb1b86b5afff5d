"""The pairs of calls in docs/migrating.md, run as they are written, and its other claims."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn import cluster, metrics, preprocessing

import julei as jl
from tests.support import case

PAGE = (Path(__file__).parents[2] / "docs" / "migrating.md").read_text("utf-8")
X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 4)) * [1, 2, 3, 4], columns=[*"abcd"])
NAMES = {"jl": jl, "x": X, "labels": np.arange(40) % 3, "zscore": stats.zscore}
for module in (hierarchy, distance, cluster, metrics, preprocessing):
    NAMES |= {name: getattr(module, name) for name in module.__all__}


def section(heading):
    return PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def pairs(heading):
    found = re.findall(r"^\| `(.+)` \| `(.+)` \|$", section(heading), re.MULTILINE)
    assert len(found) == section(heading).count("\n|") - 2
    return pytest.mark.parametrize(("theirs", "ours"), found, ids=[pair[0] for pair in found])


def numbers(expression):
    return np.asarray(eval(expression, NAMES), float).ravel("F")


@pairs("R")
def test_both_sides_agree_with_r(r, theirs, ours):
    assert numbers(ours) == approx(r(f"d <- dist(x); {theirs}", x=X), rel=1e-9)


@pairs("SciPy and scikit-learn")
def test_both_sides_agree_with_scipy_and_scikit_learn(theirs, ours):
    assert numbers(ours) == approx(numbers(theirs), rel=1e-9)


def test_the_defaults_of_r_and_scikit_learn(r):
    found = r("""f <- formals(kmeans)
        c(f$iter.max, f$nstart, eval(f$algorithm)[1] == "Hartigan-Wong", mad(c(0, 1, 2)))""")
    assert found.tolist() == [10, 1, 1, 1.4826]
    theirs = cluster.KMeans().fit(X)
    assert (theirs.init, theirs.algorithm, theirs.max_iter) == ("k-means++", "lloyd", 300)
    seeded = [cluster.KMeans(n_init=count, random_state=0).fit(X) for count in ("auto", 1)]
    assert seeded[0].inertia_ == approx(seeded[1].inertia_)


def test_r_and_scipy_merge_tied_pairs_in_another_order(r):
    line = [0, 10, 11, 1]
    assert jl.hierarchical(line, "complete").linkage[0, :2].tolist() == [1, 2]
    assert hierarchy.linkage(np.c_[line], "complete")[0, :2].tolist() == [0, 3]
    assert r("hclust(dist(c(0, 10, 11, 1)))$merge[1, ]").tolist() == [-1, -4]


def test_fcluster_numbers_by_place_in_the_tree():
    merges = hierarchy.linkage(X, "ward")
    labels = hierarchy.fcluster(merges, 4, "maxclust")
    assert sorted(labels[hierarchy.leaves_list(merges)]) == [*labels[hierarchy.leaves_list(merges)]]
    assert labels.min() == 1


def test_only_r_scales_canberra_up_for_zeros(r):
    rows = [[1, 0, -2], [3, 0, 1]]
    assert jl.distances(rows, "canberra").condensed == distance.pdist(rows, "canberra") == 1.5
    assert r('dist(x, "canberra")', x=pd.DataFrame(rows)) == 1.5 * 3 / 2


def test_spss_gives_these_coefficients(shared):
    table, expected = case(shared, "spss_schedules_120")
    rows = re.findall(r"\| `(\".+)` \| `(\w+)`( squared)? \|", section("SPSS"))
    schedules = ["between_groups_squared", "single_euclidean", "complete_euclidean",
                 "centroid_squared", "ward_squared"]  # fmt: skip
    for (arguments, column, squared), name in zip(rows, schedules, strict=True):
        tree = eval(f"jl.hierarchical(x, {arguments}, scale='zscore')", {"jl": jl, "x": table})
        published = expected["published"]["schedules"][name]
        coefficients = tree.history[column].to_numpy() ** (2 if squared else 1)
        assert coefficients == approx([stage[2] for stage in published])
        assert (tree.linkage[0, :2] + 1).tolist() != published[0][:2]  # Ties go otherwise.


def test_quick_cluster_is_lloyds_update_from_the_seeds_of_fastclus(shared):
    table, expected = case(shared, "spss_schedules_120")
    published = expected["published"]["kmeans"]
    result = jl.kmeans(table, 4, init="fastclus", algorithm="lloyd")
    assert result.labels.tolist() == pd.factorize(np.array(published["membership"]))[0].tolist()
    f = result.tables()["variables"]["descriptive_f"].to_numpy()[:5]
    assert f == approx([row[4] for row in published["anova"]])
