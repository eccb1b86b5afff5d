import pickle
import re
import tomllib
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
from tests.cli.test_help import help_texts
from tests.present.gallery import KINDS, result
from tests.text.templates import AREAS, SOURCE, has_words, templates, untranslatable

CHINESE = catalogue("zh")


def blanks(template):
    """By name or by place, with their formats. `{}` takes the next place."""
    fields = [(name, form) for _, name, form, _ in Formatter().parse(template) if name is not None]
    return sorted((name or str(place), form) for place, (name, form) in enumerate(fields))


@pytest.mark.parametrize("area", AREAS)
def test_every_sentence_in_the_source_has_a_translation(area):
    assert untranslatable(area) == []
    assert [t for t in templates(area) if has_words(t) and t not in CHINESE["phrases"]] == []


def test_no_translation_outlives_its_sentence():
    found = {template for area in AREAS for template in templates(area)} | set(help_texts())
    assert {"Copy the table", "{} must be a number; got {}.", "{} rows"} < found
    assert set(CHINESE["phrases"]) - found == {"variables"}  # Looked up by the value of `of`


def test_no_sentence_has_two_translations():
    for file in SOURCE.glob("text/zh/*.toml"):
        for section, entries in tomllib.loads(file.read_text("utf-8")).items():
            assert entries.items() - CHINESE[section].items() == set(), file.name


def test_translations_keep_the_blanks_and_the_keywords():
    def keywords(text):
        return sorted(re.findall("`.*?`", re.sub(r"\{\d+\}", "{}", text)))

    for english, chinese in CHINESE["phrases"].items():
        assert blanks(chinese) == blanks(english), english
        assert keywords(chinese) == keywords(english)


def test_errors_come_in_the_language_that_is_set(monkeypatch):
    def refusal():
        with pytest.raises(jl.InputError) as refused:
            jl.kmeans([[1], [2]], 2.5)
        return refused.value

    english = refusal()
    assert str(english) == "k must be a whole number; got 2.5."
    monkeypatch.setenv("JULEI_LANG", "zh")
    assert str(refusal()) == "k 必须是整数，而不是 2.5。"
    assert str(pickle.loads(pickle.dumps(english))) == str(refusal())
    jl.set_language("en")
    try:
        assert str(refusal()) == str(english)
        with language("zh"):
            assert "整数" in str(refusal())
    finally:
        jl.set_language(None)


def test_tables_in_a_notebook_follow_the_language_but_keep_their_keys():
    tree = jl.hierarchical([[1], [2], [9]])
    with language("zh"):
        assert "伪F" in tree._repr_html_()
        assert "pseudo_f" in tree.tables()["history"]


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
