import numpy as np
import pandas as pd
import pyreadstat
import pytest

import julei as jl
from julei.data.columns.roles import Role, roles_of
from julei.data.selection import Selection
from julei.data.table import as_table

RAIN = [12.5, 80.1, 14.2, 84.0, 11.9, 79.3]
HEAT = [30.2, 18.4, 31.0, 17.7, 29.5, 19.1]
DISTINCT = [20411, 29377, 23790, 20458, 27115, 29306]
REPEATED = [110, 120, 110, 130, 120, 110]


def words(text):
    return text.split()


def with_column(name, values, place=1):
    frame = pd.DataFrame({"rain": RAIN, "heat": HEAT})
    frame.insert(place, name, values)
    return frame


def variables(data, **keywords):
    return jl.distances(data, **keywords).space.coordinates.table.variables.names.tolist()


def said(result):
    return "\n".join(map(str, result.summary()))


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(
    "heading",
    words(
        "Identifier I.D. ＩＤ ID1 idcustomer RollNo Reg_Number SK_ID_CURR GEOID10 學號 用户标识 "
        "USERID userid ID# Id CustomerKey customer_no OrderNumber id_cliente respid "
        "CUST_ID Stkcd station zip GEOID 客户ID 站号 学号 样品编号 序号 行政区划代码 "
    ),
)
def test_an_identifier_is_no_variable(heading, place):
    frame = with_column(heading, DISTINCT, place)
    assert variables(frame) == variables(frame, metric="gower") == ["rain", "heat"]
    assert f"Identifiers, so only carried along: {heading}." in said(jl.kmeans(frame, 2))
    assert variables(frame, columns=list(frame)) == list(frame)


@pytest.mark.parametrize(
    "heading",
    words(
        "GDP_per_person Gross_domestic_product Current_account Mobile_users Foreign_aid Offgrid "
        "Salmonid Lines_of_code Sales_to_date 门诊挂号 max_depth "
        "paid PAID amount_paid lipid Uric_Acid flavonoid COVID bid humid turkey "
        "seed_number Number identity width 信号 1号 年收入 age time distance total "
    ),
)
def test_a_quantity_is_a_variable_in_any_order_of_the_rows(heading):
    for frame in (with_column(heading, DISTINCT, 0), with_column(heading, sorted(DISTINCT), 0)):
        assert variables(frame) == list(frame)


@pytest.mark.parametrize(
    ("heading", "values", "place", "role"),
    [
        ("x", [4, 1, 6, 2, 3, 5], 2, Role.IDENTIFIER),
        ("x", [4, 1, 0, 2, 3, 5], 1, Role.IDENTIFIER),
        ("x", [4, 1, 7, 2, 3, 5], 1, Role.MEASUREMENT),
        ("Unnamed: 0", DISTINCT, 0, Role.IDENTIFIER),
        ("region_code", REPEATED, 1, Role.NOMINAL),
        ("NO", REPEATED, 1, Role.MEASUREMENT),
        ("ID (mm)", RAIN, 1, Role.MEASUREMENT),
        ("year", [2001, 2001, 2002, 2002, 2003, 2003], 0, Role.POSITION),
        ("year", [2001, 2001, 2002, 2002, 2003, 2003], 1, Role.MEASUREMENT),
        ("year", [2001, 2004, 2002, 2009, 2003, 2007], 2, Role.POSITION),
        ("Census Year", [1970, 1980, 1990, 2000, 2010, 2020], 0, Role.POSITION),
        ("时间", [1970, 1980, 1990, 2000, 2010, 2020], 0, Role.POSITION),
        ("InvoiceNo", REPEATED, 1, Role.NOMINAL),
        ("ward_cluster", [1, 2, 1, 2, 1, 2], 2, Role.EARLIER_RESULT),
        *((name, np.add(RAIN, HEAT), 2, Role.TOTAL) for name in ["合 计", "總計", "x (total)"]),
        ("年", HEAT, 2, Role.MEASUREMENT),
        ("Depth (m)", RAIN, 0, Role.POSITION),
        ("Depth (m)", RAIN, 1, Role.MEASUREMENT),
        ("when", pd.date_range("2020", periods=6), 0, Role.POSITION),
        ("when", pd.date_range("2020", periods=6), 1, Role.DATE),
        ("Cluster", [1, 2, 1, None, 1, 2], 2, Role.EARLIER_RESULT),
        ("cluster", RAIN, 2, Role.MEASUREMENT),
        ("合计", np.round(np.add(RAIN, HEAT), 1), 0, Role.TOTAL),
        ("both", np.add(RAIN, HEAT), 2, Role.MEASUREMENT),
        ("band", ["<18", "18-25", ">60", "<18", ">60", "<18"], 1, Role.NOMINAL),
    ],
)
def test_roles_do_not_depend_on_the_order_of_the_rows(heading, values, place, role):
    frame = with_column(heading, values, place)
    for seed in range(4):
        assert roles_of(frame.sample(frac=1, random_state=seed))[place] is role


def test_a_depth_beside_the_names_of_wells_is_a_measurement():
    frame = with_column("depth", DISTINCT, 0)
    assert variables(frame.set_axis(list("abcdef"))) == list(frame)
    assert variables(frame.set_axis(list("aaabbb"))) == ["rain", "heat"]


def test_rankings_are_measurements():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"judge{j}": random.permutation(8) + 1 for j in range(4)})
    assert variables(frame) == list(frame)


def test_totals_and_subtotals_among_other_measurements():
    frame = pd.DataFrame(np.random.default_rng(1).integers(9, 99, (20, 5)), columns=list("xabcd"))
    frame.insert(3, "subtotal 1", frame.a + frame.b)
    frame.insert(4, "total_rooms", frame.x[::-1].to_numpy())
    frame["小计"] = frame.c + frame.d
    frame["Total score"] = frame["subtotal 1"] + frame["小计"]
    assert variables(frame) == ["x", "a", "b", "total_rooms", "c", "d"]


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("command", ["hierarchical", "kmeans", "fuzzy-cmeans"])
def test_julei_does_not_cluster_its_own_output(julei, command, lang):
    with_column("distance", DISTINCT, 2).to_csv("0.csv", index=False)
    for run in (0, 1):
        assert julei(command, f"{run}.csv", "-k", 2, "-o", f"{run + 1}.csv", "--lang", lang)[0] == 0
    assert variables(jl.read("2.csv")) == ["rain", "heat", "distance"]
    assert jl.evaluate(jl.read("2.csv"), "cluster").silhouette == pytest.approx(
        jl.evaluate(jl.read("0.csv"), jl.read("1.csv")["cluster"]).silhouette
    )


def test_every_group_has_the_same_variables(julei):
    frame = pd.concat([with_column("rank", [4, 1, 6, 2, 3, 5]), with_column("rank", REPEATED)])
    frame.assign(part=[*"aaaaaabbbbbb"]).to_csv("parts.csv", index=False)
    assert julei("kmeans", "parts.csv", "-k", 2, "--by", "part")[1].count("rain, rank, heat") == 2


def test_the_summary_lists_the_rows_and_the_key_that_were_set_aside(tmp_path):
    (tmp_path / "t.csv").write_text("year,a,b\n1990,1,2\n1993,4,1\n1991,2,2\nTotal,7,5\n")
    summary = said(jl.hierarchical(jl.read(tmp_path / "t.csv")))
    assert "not variables: year." in summary
    assert "not read as data: Total." in summary


@pytest.mark.parametrize(
    "cells",
    [
        ["<0.01"] * 6,
        ["<0.01"] * 5 + ["2"],
        ["1.2万"] * 6,
        ["3.5k"] * 6,
        ["未检出"] * 4 + ["3", "4"],
    ],
)
def test_a_faulty_measurement_stops_only_the_job_that_uses_it(cells):
    frame = with_column("lead", cells)
    for metric in ("euclidean", "gower"):
        with pytest.raises(jl.InputError, match=cells[0]):
            jl.distances(frame, metric)
    assert variables(frame, exclude="lead") == variables(frame, columns=["rain", "heat"])
    assert variables(frame, na=cells[0], missing="zero") == list(frame)


@pytest.mark.parametrize(
    ("values", "is_refused"),
    [
        ([12, 14, -999, 80, 84, 79], True),
        ([0, 1400, -999, 800, 2000, 79], True),
        ([-12, 14, -99.9, 8, 24, -9], True),
        ([12, 14, 9999, -9999, 84, 79], True),
        (np.float32([1, 2, 999.9, 3, 4, 2]), True),
        ([-1200, 14, -999, 80, 840, 79], False),
        ([-800, 14, -999, 80, 840, 79], False),
        ([500, 700, 999, 650, 840, 790], False),
        ([1, 2, 99, 3, 4, 2], False),
        ([12, 14, -999.25, 80, 84, 79], True),
        ([12, 998, 999, 80, 84, 79], True),
        ([12, 14, -987, 80, 84, 79], False),
    ],
)
def test_a_code_for_missing_is_refused_only_far_outside_its_column(values, is_refused):
    frame = with_column("x", values)
    if is_refused:
        with pytest.raises(jl.InputError, match=r"'x' holds -?99.*`na=-?99"):
            jl.kmeans(frame, 2)
    else:
        assert variables(frame) == list(frame)
    assert variables(frame, na="none") == list(frame)
    assert variables(frame, exclude="x") == ["rain", "heat"]
    assert len(as_table(frame.to_numpy()).values) == 6


def test_na_says_what_the_code_means(julei):
    frame = with_column("x", [12, 14, -999, 80, 84, 79])
    assert jl.kmeans(frame, 2, na=-999, missing="drop").labels[2] == -1
    frame.to_csv("t.csv", index=False)
    assert "--na -999" in julei("kmeans", "t.csv", "-k", 2)[2]
    assert "taken as 0" in julei("kmeans", "t.csv", "-k", 2, "--na", -999, "--missing", "zero")[1]
    assert julei("kmeans", "t.csv", "-k", 2, "--na", "none", "-o", "model.json")[0] == 0
    assert "--na -999" in julei("predict", "model.json", "t.csv")[2]


def test_naming_one_code_does_not_let_another_through():
    frame = with_column("x", [12, -9999, -999, 80, 84, 79])
    with pytest.raises(jl.InputError, match="holds -999,"):
        jl.kmeans(frame, 2, na=-9999, missing="drop")
    assert jl.kmeans(frame, 2, na=[-9999, "none"], missing="drop").sizes.sum() == 5


@pytest.mark.parametrize("width", [5, 30])
def test_the_parts_of_a_total_may_lie_anywhere_and_be_rounded(width):
    exact = pd.DataFrame(np.random.default_rng(2).uniform(0.3, 1.3, (60, width))).add_prefix("x")
    frame = exact.assign(totalscore=exact.x0 + exact.x2 + exact.x3, total_other=exact.x1 * 3)
    assert variables(frame.round(1)) == [*exact, "total_other"]


def test_a_triangle_without_its_diagonal_is_a_matrix_of_distances():
    frame = pd.DataFrame([[3, 0, 0], [4, 5, 0], [7, 8, 2]], list("BCD"), list("ABC"))
    with pytest.raises(jl.InputError, match="matrix of distances"):
        jl.hierarchical(frame)


def test_a_code_is_found_in_a_long_table():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (9001, 3)), columns=list("abc"))
    frame.loc[9000, "b"] = 99
    with pytest.raises(jl.InputError, match="'b' holds 99"):
        as_table(frame)


def test_blanks_as_zero_in_the_fit_and_in_new_rows():
    frame = with_column("x", [None, 3, None, 9, 1, None])
    result, filled = jl.kmeans(frame, 2, missing="zero"), jl.kmeans(frame.fillna(0), 2)
    assert result.loss == filled.loss
    assert result.predict(frame).tolist() == filled.labels.tolist()
    with pytest.raises(jl.InputError, match="gaps cannot be 0"):
        jl.distances(with_column("x", [None, *"abbab"]), "gower", missing="zero")


def test_dropping_rows_is_advised_only_if_it_leaves_some():
    with pytest.raises(jl.InputError, match=r'missing="drop"` to keep only the 5 complete rows'):
        as_table(with_column("x", [None, 3, 1, 9, 1, 2]))
    frame = pd.DataFrame({"a": [1, None, None], "b": [None, 2, 3]})
    for missing in ("error", "drop"):
        with pytest.raises(jl.InputError, match="column 'a', which has 2 gaps") as refusal:
            as_table(frame, Selection(missing=missing))
        assert "drop" not in str(refusal.value)


@pytest.mark.parametrize(
    ("wanted", "found"),
    [
        ("2020-2018", ["2020", "2019", "2018"]),
        ("2018-2020", ["2020", "2019", "2018"]),
        (["x1-x2", "2019"], ["x1", "x2", "2019"]),
        ("a-b", ["a-b"]),
        ("x1-a-b", ["x1", "a-b"]),
    ],
)
def test_a_range_runs_between_any_two_headings(wanted, found):
    names = ["2020", "2019", "2018", "x1", "a-b", "x2"]
    frame = pd.DataFrame(np.random.default_rng(0).random((4, 6)), columns=names)
    assert variables(frame, columns=wanted) == found
    assert variables(frame, exclude=wanted) == [name for name in names if name not in found]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("half", [np.tril, np.triu])
def test_a_triangle_is_not_taken_for_coordinates(half, named):
    names = list("PQRST") if named else None
    frame = pd.DataFrame(half(jl.distances(RAIN[:5]).square), names, names)
    with pytest.raises(jl.InputError, match=r"Distances\.from_matrix"):
        jl.hierarchical(frame)
    assert len(jl.hierarchical(frame, columns=list(frame)).heights) == 4


@pytest.fixture
def survey(tmp_path):
    frame = pd.DataFrame(
        {
            "marital": [1, 9, 5, 1, 9, 5],
            "rain": RAIN,
            "liking": [0, 10, 20, 20, 0, 0],
            "trust": [1, 7, 4, 7, 2, 2],
        },
        dtype=float,
    )
    labels = {
        "marital": {1: "single", 5: "married", 9: "widowed"},
        "liking": {0: "low", 10: "mid", 20: "high"},
        "trust": {1: "none", 7: "full"},
    }
    levels = {"marital": "nominal", "rain": "nominal", "liking": "ordinal", "trust": "scale"}
    pyreadstat.write_sav(
        frame, tmp_path / "s.sav", variable_value_labels=labels, variable_measure=levels
    )
    pyreadstat.write_dta(frame, tmp_path / "s.dta", variable_value_labels=labels)
    return frame


@pytest.mark.parametrize("file", ["s.sav", "s.dta"])
def test_labelled_codes_are_categories_until_they_are_named(survey, tmp_path, file):
    frame = jl.read(tmp_path / file)
    assert frame["marital"].tolist()[:3] == ["single", "widowed", "married"]
    assert frame["liking"].cat.categories.tolist() == ["low", "mid", "high"]
    assert frame["liking"].cat.ordered == (file == "s.sav")
    assert variables(frame) == ["rain", "trust"]
    assert variables(frame, metric="gower") == list(survey)
    assert (
        as_table(frame, Selection(columns=list(frame))).values.tolist()
        == survey.to_numpy().tolist()
    )
    on_codes = jl.kmeans(survey, 2)
    assert on_codes.predict(frame).tolist() == on_codes.labels.tolist()
    types = {"marital": "interval", "liking": "interval"}
    assert jl.distances(frame, "gower", types=types).condensed == pytest.approx(
        jl.distances(survey, "gower").condensed
    )


def test_a_transport_file_cut_within_a_row_is_refused(tmp_path):
    path = tmp_path / "t.xpt"
    frame = pd.DataFrame(np.random.default_rng(0).random((50, 3)), columns=list("abc"))
    for version in (5, 8):
        pyreadstat.write_xport(frame, path, file_format_version=version)
        assert len(jl.read(path)) == 50
        path.write_bytes(path.read_bytes()[:-160])
        with pytest.raises(jl.InputError, match="cut short"):
            jl.read(path)
