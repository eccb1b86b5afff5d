"""What a paper's tables hold, how their numbers are printed, and that they fit the page."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.panel import Panel
from julei.present.paper.blocks import Table
from julei.present.paper.fitting import parts_of
from julei.present.paper.latex import escaped
from julei.present.paper.outline import outline
from julei.text.tables import as_html, as_text, columns_of
from julei.text.wording import language

LONG = ["固定资产投资到位资金增速_百分比", "Gross_regional_product_per_head"]
both_languages = pytest.mark.parametrize("lang", ["en", "zh"])


def rows(seed=0):
    """Three clear groups, in variables of very different sizes. The last two are not clustered."""
    random, level = np.random.default_rng(seed), np.repeat([-9.0, 0, 9], 8)
    values = (level[:, None] + random.normal(size=(24, 3))) * [1e9, 1e-3, 1e8]
    frame = pd.DataFrame(values, [f"p{i}" for i in range(24)], [*LONG, "other"])
    frame.iloc[::8, 2] = np.nan
    return frame.assign(kind=["a", "b"] * 12).rename_axis("name")


def clustered(seed=0):
    return jl.kmeans(rows(seed), 3, columns=LONG, scale="zscore").sorted_by()


def tables_in(result, k=None):
    return {x.key: x for x in outline(analysis_of(result, k)) if isinstance(x, Table)}


def panel(periods, name=str):
    found = {name(period): clustered(period) for period in periods}
    analyses = {group: analysis_of(each) for group, each in found.items()}
    return Panel("year", analyses, jl.transitions(found))


def cells_of(workbook):
    sheets = pd.read_excel(workbook, None, header=None, engine="calamine").values()
    return [str(cell) for sheet in sheets for cell in sheet.to_numpy().ravel()]


@both_languages
def test_means_and_anova_fit_one_width(lang):
    with language(lang):
        stacked = panel([1, 2], lambda number: f"The wave of the survey numbered {number}")
        for tables in tables_in(clustered()), tables_in(stacked):
            assert [len(parts_of(tables[key])) for key in ("mean_sd", "anova")] == [1, 1]


def test_mean_squares_have_four_digits_and_powers_of_ten():
    data = {"x": [1e4, 3e4, 9e4, 11e4], "y": [0.1, 0.3, 0.9, 1.1], "z": [1e-9, 3e-9, 9e-9, 11e-9]}
    tables = tables_in(jl.kmeans(data, 2, scale="zscore"))
    between, within = (column.cells for column in tables["anova"].columns[3:5])
    assert between == ["6.400×10⁹", "0.6400", "6.400×10⁻¹⁷"]
    assert within == ["2.000×10⁸", "0.02000", "2.000×10⁻¹⁸"]
    assert tables["mean_sd"].columns[1].cells[-1] == "2×10⁻⁹ ± 1.414×10⁻⁹"
    assert escaped(between[2] + "†").isascii()


def test_every_p_follows_one_rule():
    found = jl.components(rows()[LONG])
    assert tables_in(found)["kmo_and_bartlett"].columns[-1].cells == ["<0.001"]
    assert as_text(found.tables()["kmo_and_bartlett"]).endswith("<0.001")
    (column,) = columns_of(pd.DataFrame({"permutation_p": [0.0005, 0.25]}))
    assert column.cells == ["<0.001", "0.250"]


def test_the_entries_of_a_matrix_share_one_format():
    years = {1: jl.breaks([1, 2, 9, 20]).cut(3), 2: jl.breaks([1, 8, 9, 20]).cut(3)}
    shares = columns_of(jl.transitions(years).tables()["move_shares"])
    assert shares[3].cells == ["0.0000", "0.0000", "1.0000"]
    matrix = pd.DataFrame([[0, 1, 2], [1, 0, 0.5], [2, 0.5, 0]], list("abc"), list("abc"), float)
    assert columns_of(matrix)[0].cells == ["0.0000", "1.0000", "2.0000"]


def test_infinities_are_printed_as_signs(tmp_path):
    found = jl.segment([1.0, 2.0, 6.0, 8.0, 11.0])
    jl.save(found, tmp_path / "a.xlsx", k=3)
    cells = {x for column in tables_in(found, 3)["losses"].columns for x in column.cells}
    assert {"∞", "−∞"} <= cells
    assert {"∞", "-∞"} <= set(cells_of(tmp_path / "a.xlsx"))
    assert "inf" not in as_text(found.tables()["losses"])
    jl.save(jl.kmeans([1, 1, 5, 5], 2), tmp_path / "a.tex")
    assert not re.search(r"\binf\b", (tmp_path / "a.tex").read_text("utf-8"))


@pytest.mark.parametrize(("lang", "note"), [("en", "† marks"), ("zh", "标 † 的")])
def test_variables_that_were_not_clustered_are_marked_everywhere(lang, note, tmp_path):
    found = clustered()
    with language(lang):
        tables = tables_in(found)
        assert tables["anova"].columns[0].cells == [*LONG, "other†"]
        assert tables["crosstabs"].columns[0].cells == ["kind†", ""]
        assert [tables[x].note.count(note) for x in ("mean_sd", "anova", "crosstabs")] == [1] * 3
        for description in jl.describe(found), jl.describe(found, data=rows()):
            assert description.carried == {"other", "kind"}
            assert "other†" in str(description)
            assert note in str(description)
            assert "other†" in as_html(description.highlights()["mean_sd"])
            assert description.tables()["anova"].index[-1] == "other"
        jl.save(found, tmp_path / "a.xlsx")
    cells = cells_of(tmp_path / "a.xlsx")
    assert {"other†", "kind†"} <= set(cells)
    assert note in "".join(cells)
    assert "†" not in str(jl.describe(jl.kmeans(rows()[LONG], 3, scale="zscore")))


@both_languages
def test_a_panels_paper_leaves_the_bulk_to_the_workbook(lang):
    with language(lang):
        long = panel(range(2001, 2005))
        tables, sheet = tables_in(long), long.tables()["anova"]
        short = tables_in(panel([2001, 2002]))
    periods, variables, *_ = tables["anova"].columns
    assert (periods.cells, variables.cells) == (["2001", "2001", "2004", "2004"], LONG * 2)
    assert "crosstabs" not in tables
    assert len(tables["clusters_by_period"].columns) == 5
    assert [tables[x].note.count(".xlsx") for x in ("moves", "members", "mean_sd")] == [0, 1, 2]
    assert short["members"].note == ""
    assert sheet["variable"].tolist() == [*LONG, "other†"] * 4


@pytest.mark.parametrize(
    ("lang", "said"), [("en", "no analysis where wave is b, d."), ("zh", "wave 为 b, d 的各组")]
)
def test_a_panels_files_say_which_periods_were_skipped(lang, said, julei):
    waves = [rows()[LONG].assign(wave=wave) for wave in "abcd"]
    waves[1][LONG[0]] = waves[3][LONG[0]] = np.nan
    pd.concat(waves).to_csv("panel.csv")
    status, _, err = julei(
        "kmeans", "panel.csv", "-k", 3, "--by", "wave", "--missing", "mean", "--scale", "zscore",
        "--lang", lang, "-o", "a.tex", "-o", "a.xlsx", "-o", "a.html",
    )  # fmt: skip
    assert status == 0, err
    paper = Path("a.tex").read_text("utf-8").replace(escaped("→"), "→")
    for text in paper, " ".join(cells_of("a.xlsx")), Path("a.html").read_text("utf-8"):
        assert said in text
        assert re.search(r"a→c\D+24 ", text)


def test_a_step_longer_than_the_others_is_named():
    found = jl.breaks([1, 2, 9]).cut(2)
    uneven, even = (dict.fromkeys(x, found) for x in ([2009, 2010, 2020], [2000, 2005, 2010]))
    assert str(jl.transitions(uneven).summary()[-1]).endswith(
        "2010→2020. They make up 3 of the moves."
    )
    assert "→" not in str(jl.transitions(even))
