from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei import fitting

FIVE = pd.DataFrame({"x": [1, 2, 6, 8, 11.5]}, pd.Index(["a", "<b>", "c", "d", "e"], name="name"))
MANY = pd.DataFrame(np.random.default_rng(0).random((51, 3)), columns=["x", "y", "z"])


@pytest.fixture
def five(tmp_path):
    FIVE.to_csv(path := tmp_path / "five.csv")
    return path


@pytest.mark.parametrize(
    ("command", "english", "chinese"),
    [
        ("hierarchical -k 2", "D²(3)", "最小元素"),
        ("kmeans -k 2", "Centers after iteration 1", "新凝聚点"),
        ("leader --radius 3", "Distances to the leaders", "到凝聚点的距离"),
        ("fuzzy-equivalence -k 2", "R(λ = 1)", "传递闭包"),
        ("segment -k 2", "Trace back for k = 2", "最小损失函数"),
        ("breaks -k 2", "Trace back for k = 2", "不同的取值"),
    ],
)
def test_the_flag_prints_the_working_in_both_languages(julei, five, command, english, chinese):
    assert english not in julei(*command.split(), five)[1]
    assert english in julei(*command.split(), five, "--steps")[1]
    assert chinese in julei(*command.split(), five, "--steps", "--lang", "zh")[1]


def test_a_workbook_keeps_numbers_as_numbers_with_the_mark_in_their_format(julei, five):
    assert julei("hierarchical", five, "--method", "single", "--steps", "-o", "a.xlsx")[0] == 0
    sheet = pd.read_excel("a.xlsx", "D(0)", index_col=0, engine="calamine")
    assert sheet.loc["G2", "G1"] == 1
    assert sheet.index[-1].endswith("merge into G6 = {a, <b>}.")
    assert 'formatCode="0.0&quot;*&quot;"' in styles_of("a.xlsx")
    jl.save(jl.steps(jl.segment(FIVE)), "b.xlsx")
    sheet = pd.read_excel("b.xlsx", "Minimum loss L P(n,k)", index_col=0, engine="calamine")
    assert sheet.loc[3, "k = 2"] == 0.5
    assert 'formatCode="0.0&quot; (3)&quot;"' in styles_of("b.xlsx")


def styles_of(workbook):
    with ZipFile(workbook) as parts:
        return parts.read("xl/styles.xml").decode()


def test_the_report_holds_the_marks_and_the_sentences(julei, five, tmp_path):
    assert julei("hierarchical", five, "--method", "single", "--steps", "-o", "a.html")[0] == 0
    jl.save(jl.steps(jl.hierarchical(FIVE, "single")), "b.html")
    for name in ("a.html", "b.html"):
        page = (tmp_path / name).read_text("utf-8")
        assert "<mark>1.0*</mark>" in page
        assert "merge into G6 = {a, &lt;b&gt;}." in page


def test_word_and_latex_hold_the_marks_and_the_sentences(julei, five, tmp_path):
    outputs = ("-o", "a.docx", "-o", "a.tex")
    assert julei("hierarchical", five, "--method", "single", "--steps", *outputs)[0] == 0
    for name in ("b.docx", "b.tex"):
        jl.save(jl.steps(jl.hierarchical(FIVE, "single")), name)
    for stem in "ab":
        with ZipFile(f"{stem}.docx") as parts:
            word = parts.read("word/document.xml").decode()
        for text in (word, (tmp_path / f"{stem}.tex").read_text("utf-8")):
            assert "1.0*" in text.replace("{*}", "*")
            assert "so G1 and G2 merge into G6" in text


def test_the_steps_are_not_saved_over_their_input(tmp_path):
    FIVE.to_excel(path := tmp_path / "five.xlsx", engine="xlsxwriter")
    with pytest.raises(jl.InputError, match="it is the input"):
        jl.save(jl.steps(jl.hierarchical(jl.read(path))), path)


def test_at_the_limit_every_column_is_printed():
    first = repr(jl.steps(jl.hierarchical(MANY[:50]))).split("D²(0)\n")[1].splitlines()[0]
    assert first.split()[-1] == "G50"


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (lambda: jl.hierarchical(MANY), "at most 50 rows, and there are 51"),
        (lambda: jl.kmeans(MANY, 2), "at most 50 rows"),
        (lambda: jl.breaks(MANY["x"]), "at most 50 distinct values"),
        (lambda: jl.hierarchical(FIVE).cut(2), "not a cut of it"),
        (lambda: jl.adaptive_kmeans(FIVE, 2), "no steps to show"),
        (lambda: jl.spanning_tree(FIVE), "This result has no steps"),
        (lambda: jl.hierarchical(FIVE, "density", neighbors=2), "do not update a matrix"),
        (lambda: jl.segment(FIVE, circular=True), "leave `circular=` out"),
        (lambda: FIVE, "no steps to show"),
    ],
)
def test_refusals(run, words):
    result = run()
    with pytest.raises(jl.InputError, match=words):
        jl.steps(result)


@pytest.mark.parametrize(
    "command",
    ["hierarchical", "kmeans", "segment", "fuzzy-equivalence", "breaks --columns x"],
)
def test_the_command_refuses_a_large_table_before_the_job(julei, command, monkeypatch):
    MANY.to_csv("many.csv", index=False)
    monkeypatch.delattr(fitting, "analysis_of")
    monkeypatch.delattr(fitting, "_at_one_k")
    status, out, err = julei(*command.split(), "many.csv", "--steps")
    assert (status, out) == (2, "")
    assert "at most 50" in err


def test_the_limit_counts_the_objects_that_are_clustered(julei):
    MANY.assign(y=MANY["y"].round(1), z=MANY["z"].mask(MANY.index < 45)).to_csv("many.csv")
    for command in (
        "hierarchical --of variables --columns x,y",
        "hierarchical --missing drop",
        "breaks --columns y",
    ):
        assert julei(*command.split(), "many.csv", "--steps", "-k", 2)[0] == 0
