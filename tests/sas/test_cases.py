"""SAS's published listings, cell for cell as text, from the programs that made them."""

import re

import numpy as np
import pandas as pd
import pytest

from julei.sas import run
from tests.sas.programs import cards, figures, table, value
from tests.support import as_printed, case

HISTORY = {
    "NCL": "Number of Clusters",
    "Joined1": "Clusters Joined",
    "Joined2": "With",
    "SPRSQ": "Semipartial R-Square",
    "RSQ": "R-Square",
    "ERSQ": "Approximate Expected R-Square",
    "CCC": "Cubic Clustering Criterion",
    "PSF": "Pseudo F Statistic",
    "PST2": "Pseudo t-Squared",
    "NormMaxDist": "Norm Maximum Distance",
    "NormMinDist": "Norm Minimum Distance",
    "NormRMSDist": "Norm RMS Distance",
    "NormCentDist": "Norm Centroid Distance",
    "NormFusionDensity": "Normalized Fusion Density",
    "MaxDensityLesser": "Lesser Maximum Density",
    "MaxDensityGreater": "Greater Maximum Density",
}
VALUES = {
    "rms_total_std": "Root-Mean-Square Total-Sample Standard Deviation",
    "mean_distance": "Mean Distance Between Observations",
    "rms_distance": "Root-Mean-Square Distance Between Observations",
    "modal_clusters": "Modal Clusters Formed",
    "min_seed_distance": "Minimum Distance Between Initial Seeds",
    "final_criterion": "Criterion Based on Final Seeds",
    "omitted": "Observations Omitted Due to Missing Values",
    "pseudo_f": "Pseudo F Statistic",
    "expected_rsq": "Approximate Expected Over-All R-Squared",
    "ccc": "Cubic Clustering Criterion",
}
TABLES = {
    "eigenvalues": "Eigenvalues of the Covariance Matrix",
    "initial_seeds": "Initial Seeds",
    "iteration_history": "Iteration History",
    "cluster_summary": "Cluster Summary",
    "variable_statistics": "Statistics for Variables",
    "cluster_means": "Cluster Means",
    "cluster_stds": "Cluster Standard Deviations",
}


def ran(shared, name, then=""):
    frame, expected = case(shared, f"sas_{name}")
    program = expected["sas_statement"]
    data_set = re.search(r"data=(\w+)", program)[1]
    return run(cards(frame, data_set) + program + then), expected, frame


def test_hybrid_misclassifies_22_flowers_from_some_preliminary_clusters(shared):
    """That is SAS's count. It depends on FASTCLUS's tied seeds, so the seeds are given here."""
    iris, _ = case(shared, "sas_iris_twostage_k8")
    seeds = [
        [74.3, 29.2, 62.7, 19.9], [57.7, 26.6, 41.2, 12.6], [64.5, 30.2, 46.1, 14.4],
        [52.8, 28.0, 43.5, 15.3], [76.0, 37.3, 64.0, 22.3], [52.4, 23.7, 34.4, 10.3],
        [53.7, 38.0, 15.2, 2.8], [60.3, 27.3, 50.3, 17.9], [65.7, 30.9, 55.4, 21.6],
        [48.2, 32.4, 14.3, 2.3],
    ]  # fmt: skip
    made = run(
        "proc fastclus data=iris seed=s maxc=10 maxiter=99 converge=0 mean=m out=p cluster=pre;"
        "proc cluster data=m method=twostage hybrid; var sepal: petal:; copy pre;"
        "proc tree noprint ncl=3 out=t; copy pre;",
        {"iris": iris, "s": pd.DataFrame(seeds, columns=iris.columns[:4])},
    ).datasets
    clusters = made["p"]["pre"].map(made["t"].set_index("pre")["CLUSTER"])
    assert 150 - pd.crosstab(clusters, made["p"]["Species"]).max(axis=1).sum() == 22


def assert_same(ours, theirs):
    """A case may leave out the first column, which only counts."""
    rows = ours.iloc[:, -len(theirs["columns"]) :].values.tolist()
    assert len(rows) == len(theirs["rows"])
    for row, published in zip(rows, theirs["rows"], strict=True):
        assert [None if b is None else a for a, b in zip(row, published, strict=True)] == published


def assert_listing(output, expected):
    for key in VALUES.keys() & expected.keys():
        assert value(output, VALUES[key]) == str(expected[key])
    for key in TABLES.keys() & expected.keys():
        assert_same(table(output, TABLES[key]), expected[key])


@pytest.mark.parametrize(
    "name",
    [
        "cars_complete_ccc",
        "iris_twostage_k8",
        *(f"freq_distance_{method}" for method in ("average", "centroid", "single")),
        *(f"mileages_{method}" for method in ("average", "density_k3", "single", "ward")),
    ],
)
def test_cluster(shared, name):
    output, expected, _ = ran(shared, name)
    assert_listing(output, expected)
    history, published = table(output, "Cluster History"), expected["cluster_history"]
    headings = [HISTORY.get(column, column) for column in published["columns"]]
    assert [heading for heading in history if heading not in ("", "Tie")] == [
        heading for heading in headings if heading != "Tie"
    ]
    assert_same(history[headings], published)
    if starred := expected.get("starred_modal_fusion_at_ncl"):
        assert history["Number of Clusters"][history[""] == "*"].tolist() == starred


def misclassified(members, iris):
    species = iris["Species"][members["_NAME_"].str[2:].astype(int) - 1]
    counts = pd.crosstab(members["CLUSTER"].to_numpy(), species.to_numpy())
    return len(iris) - counts.max(axis=1).sum()


def test_ward_then_tree(shared):
    output, expected, iris = ran(shared, "iris_ward_tree_out")
    assert_same(table(output, ""), expected["tree_out_first_12_rows"])
    assert misclassified(output.datasets["members"], iris) == int(
        expected["misclassified_at_3_clusters"]
    )


def test_twostage_misclassifies_six_flowers(shared):
    output, _, iris = ran(shared, "iris_twostage_k8", "proc tree n=3 out=o noprint;")
    assert misclassified(output.datasets["o"], iris) == 6
    assert value(output, "Modal Clusters Formed") == "3"


@pytest.mark.parametrize(
    "name", ["defaults", "freq_nomiss", "freq_seed_ties", "iris_3", "iris_4_unconverged", "missing"]
)
def test_fastclus(shared, name):
    has_out = name.startswith(("freq", "missing"))
    then = "proc print data=o noobs; var id cluster distance;" * has_out
    output, expected, _ = ran(shared, f"fastclus_{name}", then)
    assert_listing(output, expected)
    if "converged" in expected:
        assert ("criterion is satisfied" in output.listing) == expected["converged"]
    if "out" in expected:
        assert_same(table(output, ""), expected["out"])


def assert_fastclus(output, expected):
    """For the cases that give each table as bare rows."""
    for key, title in [
        ("initial_seeds", "Initial Seeds"),
        ("summary", "Cluster Summary"),
        ("variables", "Statistics for Variables"),
        ("means", "Cluster Means"),
        ("stds", "Cluster Standard Deviations"),
    ]:
        if key in expected:
            assert table(output, title).values.tolist() == expected[key]
    for key, name in [
        ("criterion", VALUES["final_criterion"]),
        ("pseudo_f", VALUES["pseudo_f"]),
        ("r2", "Observed Over-All R-Squared"),
        ("expected_r2", VALUES["expected_rsq"]),
        ("ccc", VALUES["ccc"]),
        ("not_assigned", "Observations Not Assigned Because of STRICT"),
    ]:
        if key in expected:
            assert value(output, name) == expected[key]


def test_fastclus_on_standardized_fish(shared):
    frame, expected = case(shared, "sas_fastclus_fish_7")
    assert_fastclus(run(expected["sas_statement"], {"fish": frame}), expected)


def outlier_steps(shared):
    """Each step reads what the earlier ones made. The DATA step's IF is done here."""
    frame, expected = case(shared, "sas_fastclus_outliers")
    data = {"x": frame}
    for name in ("preliminary", "least1", "strict", "final"):
        output = run(expected[name]["sas_statement"].split("_freq_>5;")[-1], data)
        data |= output.datasets
        data["seed"] = data["mean1"].query("_FREQ_ > 5")
        yield name, (output, expected[name])


@pytest.mark.parametrize("step", ["preliminary", "strict", "final"])
def test_outseed_passes_on_the_means(shared, step):
    assert_fastclus(*dict(outlier_steps(shared))[step])


def test_least_absolute_deviations(shared):
    """SAS finds a median only to within a bin, whose size it prints. Julei's are exact."""
    output, expected = dict(outlier_steps(shared))["least1"]
    assert_fastclus(output, {key: expected[key] for key in ("initial_seeds", "criterion")})
    assert value(output, VALUES["min_seed_distance"]) == expected["minimum_distance"]
    criteria = table(output, "Iteration History")["Criterion"].tolist()
    assert criteria == [row[1] for row in expected["iterations"][:3]]
    bin_size = float(expected["iterations"][-1][2])
    for key, title, tolerance in [
        ("summary", "Cluster Summary", bin_size),
        ("medians", "Cluster Medians", bin_size),
        ("mean_absolute_deviations", "Mean Absolute Deviations from Final Seeds", 0),
    ]:
        published = np.array(expected[key], float)
        assert table(output, title).to_numpy(float) == pytest.approx(published, abs=tolerance)


def test_standard_leaves_raw_values_for_tree_to_copy(shared):
    """Exact ties merge in another order, which shuffles rows and the names of clusters."""
    frame, expected = case(shared, "sas_teeth_std_tree_copy")
    output = run(expected["sas_statement"], {"teeth": frame})
    part = output.datasets["part"].rename(columns=str.lower)[expected["part_columns"]]
    published = [[name, *map(float, values)] for name, *values in expected["part"]]
    assert sorted(part.values.tolist()) == sorted(published)
    history = table(output, "Cluster History").values.tolist()
    for ours, theirs in zip(history, expected["history"], strict=True):
        compared = slice(5 if ours[0] in ("20", "19", "18") else 3, 7)  # Those three are tied.
        assert ours[compared] == theirs[compared]


def test_ccc_from_standard_deviations(shared):
    """The case has no rows, so some are made that have its deviations and its R²."""
    frame, expected = case(shared, "sas_ccc_from_stds")
    deviations, n = frame["TotalSTD"].to_numpy(), int(expected["n"])
    share = float(expected["rsq"]) * (deviations @ deviations) / deviations[0] ** 2
    group, sign = pd.Series(range(n)) % 3 - 1, pd.Series(range(n)) % 2 * 2 - 1
    group, sign = group / group.std(), sign / sign.std()
    columns = [share**0.5 * group + (1 - share) ** 0.5 * sign, sign, sign, sign]
    data = pd.DataFrame(dict(zip(frame["Variable"], columns, strict=True))) * deviations
    output = run(expected["sas_statement"], {"a": data})
    assert table(output, "Statistics for Variables")["R-Square"].iloc[-1] == expected["rsq"]
    assert_listing(output, expected)


def test_survey_by_ward_and_fastclus(shared):
    frame, expected = case(shared, "sas_ward_pda_survey", index_col="ID")
    output = run(
        """proc cluster data=a method=ward nonorm ccc pseudo rmsstd print=9;
        proc fastclus data=a maxclusters=4 replace=full distance;""",
        {"a": ((frame - frame.min()) / (frame.max() - frame.min())).reset_index(drop=True)},
    )
    published, history = expected["published"], table(output, "Cluster History")
    eigenvalues = table(output, TABLES["eigenvalues"])["Eigenvalue"]
    assert figures(eigenvalues[:3]).tolist() == published["first_eigenvalues"]
    assert float(value(output, VALUES["rms_total_std"])) == published["rms_total_sd"]
    for row in history.values.tolist():
        ours = [None if cell == "." else float(cell) for cell in row[3:-1]]
        assert ours == published["history_by_k"][row[0]]
    assert len(history) == 9
    fast = published["fastclus"]
    assert float(table(output, TABLES["variable_statistics"])["R-Square"].iloc[-1]) == fast["r2"]
    for ours, theirs in [("pseudo_f", "pseudo_f"), ("expected_rsq", "expected_r2"), ("ccc", "ccc")]:
        assert float(value(output, VALUES[ours])) == fast[theirs]
    apart = table(output, "Distance Between Cluster Centroids").to_numpy()[:, 1:]
    ours = [float(apart[i, j]) for i in range(4) for j in range(i + 1, 4)]
    assert ours == fast["centroid_distances_12_13_14_23_24_34"]


@pytest.mark.parametrize("name", ["iris", "protein_centroid"])
def test_varclus(shared, name):
    output, expected, _ = ran(shared, f"varclus_{name}")
    assert_same(table(output, "Summary of the Levels"), expected["history"])
    for k, level in expected["levels"].items():
        summary = table(output, f"Cluster Summary for {k} Clusters")
        assert_same(summary.drop(columns="Cluster Variation"), level["summary"])
        assert_same(table(output, f"R-squared with {k} Clusters"), level["rsquared"])
        for key, title in [
            ("scoring", "Standardized Scoring Coefficients"),
            ("structure", "Cluster Structure"),
            ("intercluster", "Inter-Cluster Correlations"),
        ]:
            if key in level:
                assert_same(table(output, title, int(k) - 2), level[key])


def test_varclus_on_correlations(shared):
    output, expected, _ = ran(shared, "varclus_harman8")
    shares = figures(table(output, "Summary of the Levels").iloc[:, 2])
    for share, (_, percent) in zip(shares, expected["history"]["rows"], strict=True):
        assert as_printed(100 * share, percent)
    fits = table(output, "R-squared with 2 Clusters")
    assert fits.groupby("Cluster")["Variable"].agg(list).to_dict() == expected["members"]
