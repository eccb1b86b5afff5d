import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.handout import Handout


@pytest.fixture
def people():
    rng = np.random.default_rng(3)
    frame = pd.DataFrame(rng.normal(size=(90, 3)), columns=["x", "y", "income"])
    frame["x"] += np.repeat([0, 4, 8], 30)
    frame.loc[::7, "income"] = np.nan
    frame["sex"] = pd.Series(rng.choice(["f", "m"], 90)).mask(frame.index % 11 == 0)
    frame["grade"] = pd.Categorical.from_codes(
        rng.integers(3, size=90), ["low", "mid", "top", "no"]
    )
    frame["CustomerID"] = rng.permutation(90) * 3 + 500
    return frame


def fit(frame, **keywords):
    return jl.kmeans(frame, 3, columns=["x", "y"], scale="zscore", **keywords)


def test_means_and_anova_equal_scipys_for_clustered_and_carried_columns(people):
    tables = jl.describe(found := fit(people)).tables()
    assert tables["anova"].index.tolist() == ["x", "y", "income"]
    for name, row in tables["anova"].iterrows():
        groups = [each.dropna() for _, each in people[name].groupby(found.labels)]
        means, test = tables["means"].loc[name], stats.f_oneway(*groups)
        assert means["n"].tolist() == list(map(len, groups))
        assert means["mean"].tolist() == approx([each.mean() for each in groups])
        assert means["sd"].tolist() == approx([each.std() for each in groups])
        assert (row["f"], row["p"]) == approx((test.statistic, test.pvalue), rel=1e-9, abs=0)
        assert (row["df_between"], row["df_within"]) == (2, people[name].count() - 3)


def test_crosstabs_equal_scipys_and_keep_the_order_of_categories(people):
    table = jl.describe(found := fit(people)).tables()["categories"]
    assert table.loc["grade", "category"].unique().tolist() == ["low", "mid", "top"]
    for name in ("sex", "grade"):
        counts = pd.crosstab(people[name], found.labels)
        test, own = stats.chi2_contingency(counts, correction=False), table.loc[name]
        assert own["count"].tolist() == counts.to_numpy().ravel().tolist()
        assert own["share"].tolist() == approx((counts / counts.sum()).to_numpy().ravel())
        assert own[["chi2", "df", "p"]].iloc[0].tolist() == approx([test[0], test[2], test[1]])


def test_the_statistics_equal_rs(people, r):
    tables = jl.describe(found := fit(people)).tables()
    expected = r(
        "{a <- anova(lm(income ~ factor(g), d)); s <- chisq.test(d$grade, d$g, correct=FALSE);"
        "c(a$Df, a$Mean, a$F[1], a$Pr[1], a$Sum[1] / sum(a$Sum), s$statistic, s$p.value)}",
        d=people.assign(g=found.labels),
    )
    crosstab = tables["categories"].loc["grade", ["chi2", "p"]].iloc[0]
    assert [*tables["anova"].loc["income"], *crosstab] == approx(list(expected))


def test_frequencies_count_as_repeated_rows(people):
    people["count"] = np.arange(90) % 4
    found, copies = fit(people, freq="count"), people.index.repeat(people["count"])
    plain = people.loc[copies].drop(columns=["count", "CustomerID"]).reset_index(drop=True)
    given = jl.Partition.from_labels(plain, found.labels[copies], columns=["x", "y"])
    expected = jl.describe(given.reordered(np.argsort(given.classes)).renamed([1, 2, 3]))
    for key, table in jl.describe(found.renamed([1, 2, 3])).tables().items():
        pd.testing.assert_frame_equal(table, expected.tables()[key])


def test_codes_for_missing_values_hold_for_carried_columns():
    frame = pd.DataFrame({"x": [0, 2, 10, 12], "age": [-999, 50, 20, 30]})
    found = jl.kmeans(frame, 2, columns=["x"], na=[-999]).sorted_by("age")
    assert jl.describe(found).tables()["means"].loc["age", "mean"].tolist() == [50, 25]


def test_rows_in_no_cluster_are_left_out():
    frame = pd.DataFrame({"x": [0, 2, 10, 12, 500], "kind": list("aabba")})
    found = jl.describe(jl.hierarchical(frame).cut(2, min_size=2))
    assert found.tables()["means"]["mean"].tolist() == [1, 11]
    assert found.tables()["categories"]["count"].tolist() == [2, 0, 0, 2]
    assert "not described: 1." in repr(found)


def test_other_data_are_matched_by_name_and_have_true_p_values(people):
    people.index = [f"p{i}" for i in range(90)]
    found = fit(people[["x", "y"]])
    other = jl.describe(found, people[["income"]].iloc[::-1])
    chosen = jl.describe(fit(people), columns=["income"])
    pd.testing.assert_frame_equal(other.tables()["anova"], chosen.tables()["anova"])
    assert "only describe" not in repr(other) + repr(chosen)
    assert repr(jl.describe(found, people)).count("only describe") == 1
    with pytest.raises(jl.InputError, match="not named as the clustered rows"):
        jl.describe(found, people.iloc[1:])


def test_what_cannot_be_described_is_refused(people):
    tree = jl.hierarchical(jl.distances(people[["x", "y"]]))
    with pytest.raises(jl.InputError, match="Cut a tree first"):
        jl.describe(tree)
    with pytest.raises(jl.InputError, match="columns names 'z'"):
        jl.describe(fit(people), columns=["z"])
    with pytest.raises(jl.InputError, match="90 rows"):
        jl.describe(fit(people), people.iloc[:5])


def test_the_handout_lays_them_out_as_a_paper_does():
    frame = pd.DataFrame({"x": [0, 2, 1, 100, 102, 101], "y": [1, 3, None, 5, None, None]})
    found = jl.kmeans(frame, 2, columns=["x"]).renamed(["a", "b"])
    assert Handout(analysis_of(found)).tables()["mean_sd"].to_dict("list") == {
        "a": ["3", "1.00 ± 1.00", "2.00 ± 1.41 (n = 2)"],
        "b": ["3", "101.00 ± 1.00", "5.00 (n = 1)"],
    }
    assert "<0.001" in repr(jl.describe(found))


def test_the_command_describes_given_classes_and_copied_columns(julei, people):
    people.to_csv("people.csv", index=False)
    status, out, _ = julei("describe", "people.csv", "--labels", "grade", "-o", "out.xlsx")
    top = people.loc[people["grade"] == "top", "x"]
    assert status == 0
    assert f"{top.mean():.2f} ± {top.std():.2f}" in out
    assert "only describe" not in out
    sheets = pd.read_excel("out.xlsx", sheet_name=None, engine="calamine")
    assert sheets["Means as numbers"]["Mean"][2] == approx(top.mean())
    out = julei("kmeans", "people.csv", "-k", 3, "--copy", "income", "--describe")[1]
    assert out.split("Analysis of variance")[1].count("income") == 1
    assert out.count("only describe") == 1
