import re
from string import Formatter
from typing import get_args

import pytest
from rich.cells import cell_len

import julei as jl
from julei.hierarchy.linkage import Method
from julei.measure.metrics import MetricName
from julei.measure.similarities import Measure
from julei.present.analysis import analysis_of
from julei.present.handout import Handout
from julei.text.wording import Phrase, catalogue, heading, language
from tests.present.gallery import KINDS, result
from tests.text.templates import templates

CHINESE = catalogue("zh")


def blanks(template):
    return sorted((name, form) for _, name, form, _ in Formatter().parse(template) if name)


def test_every_sentence_in_the_source_has_a_translation():
    found = templates()
    assert {"Skipped empty rows (line {lines}).", "Copy the table", "cluster"} < set(found)
    assert [template for template in found if template not in CHINESE["phrases"]] == []


def test_no_translation_outlives_its_sentence():
    assert set(CHINESE["phrases"]) - set(templates()) == {"rows", "variables"}


def test_translations_keep_the_blanks_and_the_keywords():
    for english, chinese in CHINESE["phrases"].items():
        assert blanks(chinese) == blanks(english)
        assert re.findall("`.*?`", chinese) == re.findall("`.*?`", english)


def test_every_method_and_measure_has_a_term():
    names = {*get_args(Method), *get_args(MetricName), *get_args(Measure)}
    assert names - set(CHINESE["terms"]) == set()


@pytest.mark.parametrize("kind", KINDS)
def test_every_table_and_column_has_a_translation(kind):
    analysis = analysis_of(result(kind)).with_clusters()
    keys = set()
    for tables in (analysis.highlights(), Handout(analysis).tables()):
        for key, table in tables.items():
            own = [] if table.attrs.get("headed_by_user") else table.columns
            keys |= {key, table.index.name or key, *(re.sub(r"_\d+$", "", name) for name in own)}
    assert keys - set(CHINESE["headings"]) == set()


def test_the_language_lasts_for_its_block_and_falls_back_to_english():
    with language("zh"), language(None):
        assert str(Phrase("Distance: {metric}.", metric="minkowski (p = 3)")) == (
            "距离：明氏距离 (p = 3)。"
        )
        assert (heading("shift_2"), heading("not_known")) == ("移动距离 2", "Not known")
        assert str(Phrase("New {names}.", names="ward")) == "New ward."
    assert heading("semipartial_r2") == "Semipartial R²"
    with pytest.raises(jl.InputError, match="en, zh"), language("fr"):
        pass


def test_the_terminal_speaks_the_textbooks_terms_in_aligned_columns(julei, examples):
    arguments = ("--method", "average", "-k", 3, "--lang", "zh")
    status, out, err = julei("hierarchical", examples / "us_arrests.csv", *arguments)
    assert status == 0
    assert all(word in out for word in ("类平均法", "半偏R²", "伪F", "欧氏距离"))
    assert "样品名取自 State 列（可用 --id 更改" in err
    header, *rows = out.split("最后几次并类\n")[1].split("\n\n")[0].splitlines()
    assert {cell_len(row) for row in rows[-5:]} == {cell_len(header)}
    assert "类直径" in julei("segment", examples / "nile.csv", "--lang", "zh")[1]
    assert "初始凝聚点" in julei("kmeans", examples / "nile.csv", "-k", 2, "--lang", "zh")[1]


def test_a_users_column_is_never_translated():
    with language("zh"):
        text = repr(jl.kmeans({"size": [1, 2, 9], "ward": [1, 2, 9]}, 2))
    assert re.search(r"类 +size +ward", text)


@pytest.mark.parametrize("kind", KINDS)
def test_templates_that_are_chosen_at_run_time_have_translations(kind):
    waiting = analysis_of(result(kind)).with_clusters().summary()
    while waiting:
        phrase = waiting.pop()
        assert phrase.template in CHINESE["phrases"] | CHINESE["terms"]
        waiting += [value for value in phrase.values.values() if isinstance(value, Phrase)]
