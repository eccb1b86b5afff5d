"""The tables of formats and figures."""

import re
import subprocess
import sys

import pytest

import julei as jl
from julei.methods import METHODS
from julei.present import plot
from julei.present.analysis import analysis_of
from julei.present.figures import FIGURES
from julei.present.formats.workbook import sheet_name
from julei.present.handout import Handout
from julei.present.outputs import FORMATS, Format
from julei.text.wording import Phrase, title
from tests.present.gallery import EXAMPLES, KINDS, result


def test_listing_the_formats_and_figures_loads_no_large_library():
    program = (
        "import sys, julei.present.save\n"
        "from julei.present.figures import FIGURES\n"
        "from julei.present.outputs import FORMATS\n"
        "assert FIGURES and all(str(each.description) for each in FORMATS.values())\n"
        "print(*{'numpy', 'pandas', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == []


def test_a_new_format_needs_only_its_entry(monkeypatch, tmp_path, julei):
    def writer(analysis, figure):
        return lambda stream: stream.write(str(analysis.partition.k).encode())

    monkeypatch.setitem(FORMATS, ".count", Format(Phrase("The count"), writer))
    jl.save(result("tree"), tmp_path / "a.count", k=3)
    julei("hierarchical", EXAMPLES / "us_arrests.csv", "-k", 5, "-o", tmp_path / "b.count")
    assert [(tmp_path / f"{name}.count").read_text() for name in "ab"] == ["3", "5"]


def test_the_table_has_every_figure():
    assert {name.partition("-")[0] for name in FIGURES} == set(plot.__all__)
    assert {method.figure for method in METHODS.values()} - {None} <= set(FIGURES)


@pytest.mark.parametrize("kind", KINDS)
def test_no_title_is_too_long_to_name_a_sheet(kind):
    titles = map(title, Handout(analysis_of(result(kind)).with_clusters()).tables())
    assert [each for each in titles if not sheet_name(each).startswith(each)] == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_notebook_shows_chinese_titles_and_headings(kind):
    with jl.language("zh"):
        page = result(kind)._repr_html_()
    shown = " ".join(re.findall("<(?:th|b)(?: .*?)?>(.*?)</", page))
    tables = result(kind).highlights().values()
    own = {name for table in tables if table.attrs.get("headed_by_user") for name in table}
    own = set(re.findall("[A-Za-z]{4,}", " ".join(map(str, own - {"single", "ward"}))))
    assert set(re.findall("[A-Za-z]{4,}", shown)) - own <= {"means", "Fisher", "Jenks"}


@pytest.mark.parametrize(
    ("kind", "name", "words"),
    [
        ("kmeans", "a.nwk", "只有聚类树"),
        ("kmeans", "a.docy", "扩展名必须是"),
        ("distances", "a.json", "保存模型需要分类结果"),
    ],
)
def test_a_refusal_comes_in_the_language_of_the_call(kind, name, words, tmp_path):
    with pytest.raises(jl.InputError, match=words):
        jl.save(result(kind), tmp_path / name, lang="zh")
