import re
from string import Formatter

import docx
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.paper import word
from julei.present.paper.blocks import Picture, Table
from julei.present.paper.outline import outline
from julei.present.paper.retelling import SENTENCES, listed, spanned
from julei.text.wording import language
from tests.present.gallery import ARRESTS, KINDS, MIXED, NILE, result
from tests.present.paper.test_paper import paper, prose
from tests.text.templates import AREAS, templates


def said(found, lang="en", **cut):
    with language(lang):
        return prose(outline(analysis_of(found, **cut).with_clusters()))


@pytest.mark.parametrize(
    ("kind", "cut", "english", "chinese"),
    [
        ("tree", {"k": 2, "min_size": 5}, "at least 5 members", "不少于 5 个"),
        ("tree", {"height": 3.5, "min_size": 3}, "height 3.5.*at least 3", "3.5 处.*不少于 3"),
        ("fuzzy", {"level": 0.9}, "λ = 0.9 ", "λ = 0.9，"),
        ("spanning", {"inconsistency": 1.5}, "over 1.5 times", "1.5 倍"),
    ],
)
def test_the_methods_say_how_the_tree_was_cut(kind, cut, english, chinese):
    assert re.search(english, said(result(kind), **cut)[0])
    assert re.search(chinese, said(result(kind), "zh", **cut)[0])


def test_rows_in_no_cluster_are_accounted_for():
    tree = jl.hierarchical([0, 1, 2, 10, 11, 12, 50], "single")
    findings = said(tree, k=2, min_size=2)[1]
    assert findings.startswith("Of the 7 observations, 6 fall into 2 clusters")
    assert "leave out 1 of the objects (7)." in findings


def test_counts_agree_and_each_row_left_out_has_its_reason():
    table = pd.DataFrame({"x": [1, 2, np.nan, 9, 8, 7], "w": [3, 3, 3, 2, 2, 0]}, list("abcdef"))
    found = jl.kmeans(table, 2, freq="w", missing="drop")
    methods, findings, *_ = said(found)
    assert methods.startswith("The data were 10 observations")
    assert findings.startswith("The 10 observations")
    assert "given as 4 rows" in methods
    assert "(c) was left out because of missing values" in methods
    assert "(f) was left out for a frequency that is 0" in methods
    assert "（c）因含缺失值" in said(found, "zh")[0]


def test_named_figures_join_a_word_paper(julei, monkeypatch, tmp_path):
    monkeypatch.setattr(
        word, "write_figure", lambda _, kind, png, **__: Figure((1, 1)).savefig(png, format=kind)
    )

    def captions():
        paragraphs = docx.Document(tmp_path / "a.docx").paragraphs
        return " | ".join(each.text for each in paragraphs if each.style.name == "Caption")

    jl.save(result("tree"), tmp_path / "a.docx", k=3, figure=["silhouette", "clustermap"])
    assert re.search("Silhouette.*Heatmap with the dendrograms", captions())
    ARRESTS.assign(half=[1, 2] * 12).to_csv(tmp_path / "a.csv")
    flags = ["--by", "half", "-k", "2", "--figure", "scatter", "-o", str(tmp_path / "a.docx")]
    assert julei("kmeans", "a.csv", *flags)[0] == 0
    assert re.findall(r"Scatter plot of the clusters \(half = (\d)\)", captions()) == ["1", "2"]


def test_an_ordered_ward_tree_is_coniss_with_zones_from_and_to():
    blocks, labels = paper(result("ordered"), 3), result("ordered").cut(3).labels
    years = [NILE.index[labels == zone].astype(str) for zone in range(3)]
    tables = {block.key: block for block in blocks if isinstance(block, Table)}
    assert "members" not in tables
    ends = [column.cells for column in tables["runs"].columns[1:3]]
    assert ends == [[zone[0] for zone in years], [zone[-1] for zone in years]]
    assert "coniss" in [block.key for block in blocks if isinstance(block, Picture)]
    assert "CONISS" in prose(blocks)[0]
    assert "CONISS" in said(result("ordered"), "zh", k=3)[0]
    assert f"from {years[1][0]} to {years[1][-1]}" in prose(blocks)[1]
    assert "CONISS" not in said(jl.hierarchical(NILE, "average", ordered=True), k=3)[0]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_clustered_components_have_kmo_and_bartlett(lang):
    methods = said(jl.kmeans(ARRESTS, 2, components=0.85), lang)[0]
    n, v = ARRESTS.shape
    chi2 = -(n - 1 - (2 * v + 5) / 6) * np.log(np.linalg.det(ARRESTS.corr()))
    assert f"χ² = {chi2:.3f}" in methods
    assert f"{jl.components(ARRESTS).kmo:.3f}" in methods


def test_long_names_are_whole_and_no_full_stop_is_doubled():
    names = [f"Staurosirella leptostauron var. martyi {j} spp." for j in range(31)]
    values = np.random.default_rng(0).normal(size=(12, 31))
    values[:6, 0] += 50
    text = " ".join(said(jl.kmeans(pd.DataFrame(values, columns=names), 2)))
    assert f"most of all {names[0]}" in text
    assert not re.search(r"…|\.\.", text)


def test_each_retold_line_exists_and_keeps_its_blanks():
    def blanks(template):
        return sorted((x, form) for _, x, form, _ in Formatter().parse(template) if x is not None)

    assert set(SENTENCES) <= {template for area in AREAS for template in templates(area)}
    for line, sentence in SENTENCES.items():
        assert blanks(line) == blanks(sentence.template)


def test_no_fragment_stands_as_a_sentence():
    others = [jl.kmeans(MIXED.assign(flat=1), 2), jl.components(ARRESTS, 2, rotation="varimax")]
    for found in [*map(result, KINDS), *others]:
        text = " ".join(said(found))
        assert not re.search(r"(: [\d,]+\.( |$)|\): |, so [a-z ]+: |kept: |Rotation: )", text)


def test_a_description_has_methods():
    description = jl.describe(result("kmeans"), MIXED)
    methods, findings, *_ = said(description)
    assert re.search("24 observations.*3 clusters.*analysis of variance.*χ² test", methods)
    assert findings.startswith("The 24 observations fall into 3 clusters")
    assert "单因素方差分析" in said(description, "zh")[0]


def test_a_long_list_of_years_is_short_or_can_break():
    with language("zh"):
        assert spanned([str(year) for year in range(2005, 2025)]) == "2005–2024"
        assert spanned([str(year) for year in range(2000, 2020, 2)]).startswith("2000, 2002, ")
        assert listed(list(ARRESTS)) == "Murder, Assault, UrbanPop和Rape"
        assert listed(["甲", "乙", "丙"]) == "甲、乙和丙"
