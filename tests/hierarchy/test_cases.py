"""Published results, to the printed digit."""

import numpy as np
import pytest
from pytest import approx

import julei as jl
from tests.support import as_printed, as_sets, case

SAS_COLUMNS = {
    "Freq": "size", "SPRSQ": "semipartial_r2", "RSQ": "r2", "ERSQ": "expected_r2", "CCC": "ccc",
    "PSF": "pseudo_f", "PST2": "pseudo_t2",
}  # fmt: skip


def test_provinces(shared):
    table, expected = case(shared, "wang_provinces_1999", index_col=0)
    tree = jl.hierarchical(table, "ward", scale="zscore")
    for k in (3, 5):
        assert as_sets(tree.cut(k).members) == as_sets(expected["published"][f"k{k}"])


def test_five_points(shared):
    table, expected = case(shared, "five_points_1_2_6_8_11", index_col=0)
    published = expected["published"]

    def heights(method, **options):
        return jl.hierarchical(table, method, **options).linkage[:, 2]

    assert heights("single") == approx(published["single_heights"])
    assert heights("complete")[:3] == approx(published["complete_first_three_heights"])
    for method in ("median", "centroid"):
        assert heights(method)[:3] ** 2 == approx(
            published["third_method_first_three_squared_heights"]
        )
    unsquared = published["centroid_third_height_when_distances_are_not_squared"]
    assert heights("centroid", squared=False)[2] == approx(unsquared)


@pytest.mark.parametrize(
    ("schedule", "method", "column", "power"),
    [
        ("single_euclidean", "single", "height", 1),
        ("complete_euclidean", "complete", "height", 1),
        ("centroid_squared", "centroid", "height", 2),
        ("between_groups_squared", "average", "height", 2),
        ("ward_squared", "ward", "within_ss", 1),
    ],
)
def test_spss_coefficients(shared, schedule, method, column, power):
    table, expected = case(shared, "spss_schedules_120")
    history = jl.hierarchical(table, method, scale="zscore", squared="squared" in schedule).history
    published = [stage[2] for stage in expected["published"]["schedules"][schedule]]
    assert history[column].to_numpy() ** power == approx(published, rel=1e-9)


def test_sas_survey(shared):
    table, expected = case(shared, "sas_ward_pda_survey", index_col=0)
    published = expected["published"]
    history = jl.hierarchical(table, "ward", scale="range").history.set_index("clusters")
    for k, figures in published["history_by_k"].items():
        for column, figure in zip(published["history_columns"], figures, strict=True):
            assert as_printed(history.loc[int(k), column.replace("freq", "size")], figure), (
                k,
                column,
            )


def check_listing(tree, listing):
    history = tree.history.set_index("clusters")
    for figures in listing["rows"]:
        printed = dict(zip(listing["columns"], figures, strict=True))
        row = history.loc[int(printed["NCL"])]
        assert (row["first"], row["second"]) == (printed["Joined1"], printed["Joined2"])
        assert row["tie"] == (printed.get("Tie", "T" * bool(row["tie"])) == "T")
        for name in printed.keys() & SAS_COLUMNS:
            assert as_printed(row[SAS_COLUMNS[name]], printed[name]), (printed["NCL"], name)


def test_sas_cars(shared):
    table, expected = case(shared, "sas_cars_complete_ccc")
    tree = jl.hierarchical(table, "complete")
    check_listing(tree, expected["cluster_history"])
    heights = tree.linkage[-15:, 2] / jl.distances(table).condensed.mean()
    assert all(
        map(
            as_printed,
            heights,
            [row[-1] for row in expected["cluster_history"]["rows"]],
            strict=True,
        )
    )


@pytest.mark.parametrize("method", ["ward", "average"])
def test_sas_mileages(shared, method):
    table, expected = case(shared, f"sas_mileages_{method}", index_col=0)
    tree = jl.hierarchical(jl.Distances.from_matrix(table), method, squared=True)
    check_listing(tree, expected["cluster_history"])


def test_garment_variables(shared):
    table, expected = case(shared, "garment_variables", index_col=0)
    correlations = jl.Similarities.from_matrix(table)
    for tree in (
        jl.hierarchical(correlations.to_distances("1-|r|"), "complete"),
        jl.hierarchical(correlations, "complete", metric="abs_correlation"),
    ):
        assert as_sets(tree.cut(2).members) == as_sets(expected["published"]["groups"])


def test_higher_education_from_variables_to_rows(shared):
    table, expected = case(shared, "higher_education_r_then_q", index_col=0)
    published = expected["published"]
    correlations = jl.similarities(table, of="variables").square
    assert np.round(correlations[0], 4) == approx(published["correlation_row_x1"])
    variables = jl.hierarchical(table, metric="correlation", of="variables").cut(6)
    assert as_sets(variables.members) == as_sets(published["variable_groups_k6"])
    assert jl.hierarchical(table, columns=variables.representatives).cut(2).centers.shape == (2, 6)
    chosen = ["x1", "x2", "x7", "x8", "x9", "x10"]  # The book's own pick from the six clusters
    tree = jl.hierarchical(table, "average", columns=chosen, scale="zscore")
    for k, groups in published["region_groups"].items():
        assert as_sets(tree.cut(int(k)).members) == as_sets(groups)
