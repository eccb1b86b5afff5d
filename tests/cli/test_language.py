import pytest

import julei as jl


@pytest.mark.parametrize(
    ("line", "english", "chinese"),
    [
        ("kmean a.csv", "no command 'kmean'. Did you mean 'kmeans'?", "是不是想写 'kmeans'"),
        ("kmeans a.csv --scal x", "no flag --scal. Did you mean '--scale'?", "没有 --scal 这个"),
        ("kmeans", "kmeans needs FILE.", "kmeans 需要给出 FILE。"),
        ("leader a.csv", "leader needs --radius X.", "leader 需要给出 --radius X。"),
        ("kmeans a.csv -k", "-k needs a value.", "-k 后面缺少取值。"),
        ("kmeans a.csv -k two", "-k must be a whole number; got 'two'.", "-k 必须是整数"),
        ("kmeans a.csv -k 2.5", "-k must be a whole number; got 2.5.", "-k 必须是整数"),
        ("kmeans a.csv -k inf", "-k must be a whole number; got", "-k 必须是整数"),
        ("kmeans a.csv --tol x", "--tol must be a number; got 'x'.", "--tol 必须是数"),
        ("kmeans a.csv --scale z", "--scale must be one of zscore,", "--scale 只能是 zscore,"),
        ("kmeans a.csv -k 2 -k 3", "-k is given more than once.", "-k 只能给出一次。"),
        ("kmeans a.csv --columns a b", "'b' belongs to no flag.", "'b' 不属于任何选项。"),
        ("kmeans a.csv --tables=x", "--tables takes no value.", "后面不能带值。"),
        ("sas a.sas --data x", "--data takes NAME=FILE", "--data 的格式是"),
    ],
)  # fmt: skip
def test_usage_errors(line, english, chinese, julei):
    status, out, err = julei(*line.split())
    assert (status, out, err.startswith("julei: error: ")) == (2, "", True)
    assert english in err
    status, out, err = julei("--lang", "zh", *line.split())
    assert (status, out, err.startswith("julei: 错误：")) == (2, "", True)
    assert chinese in err


@pytest.mark.parametrize("words", ["--help", "kmeans -h", "inspect nile.csv", "kmeans nile.csv -x"])
def test_every_way_to_ask_for_chinese_is_the_same(words, julei, examples, monkeypatch):
    monkeypatch.chdir(examples)
    english, chinese = julei(*words.split()), julei(*words.split(), "--lang", "zh")
    assert chinese != english
    assert julei("--lang=zh", *words.split()) == chinese
    jl.set_language("zh")
    try:
        assert julei(*words.split()) == chinese
    finally:
        jl.set_language(None)
    monkeypatch.setenv("JULEI_LANG", "zh")
    assert julei(*words.split()) == chinese
    assert julei("--lang", "en", *words.split()) == english


def test_an_unknown_language_is_refused(julei):
    assert "Did you mean 'zh'?" in julei("--lang", "chinese", "--help")[2]
    assert julei("--lang")[0] == 2
