import numpy as np
import pandas as pd
import pyreadstat
import pytest

import julei as jl

FORMS = pytest.mark.parametrize("form", ["sav", "dta"])


def written(path):
    return getattr(pyreadstat, f"read_{path.suffix[1:]}")(path)


@pytest.fixture
def survey(tmp_path):
    frame = pd.DataFrame({
        "name": list("abcdefgh"),
        "wave": [1.0, 2] * 4,
        "income": [1.5, 2.5, 1.25, 2.25, 30.5, 31.5, 32.5, 33.5],
        "sex": [0.0, 5, 5, 0, 0, np.nan, 5, 5],
        "mood": [10.0, 30, 10, 30, 30, 10, 10, 30],
    })  # fmt: skip
    pyreadstat.write_sav(
        frame,
        tmp_path / "survey.sav",
        column_labels={"income": "月收入（千元）", "sex": "Sex of the respondent"},
        variable_value_labels={
            "sex": {0: "男", 5: "女", 9: "refused"},
            "mood": {10: "low", 20: "middling", 30: "high"},
        },
        variable_measure={"wave": "scale", "income": "scale", "sex": "nominal", "mood": "ordinal"},
    )
    return tmp_path / "survey.sav"


@FORMS
@pytest.mark.parametrize("by", [(), ("--by", "wave")], ids=["whole", "by"])
def test_labels_codes_and_levels_come_back_with_the_named_clusters(form, by, survey, julei):
    out = survey.with_name(f"out.{form}")
    options = ("--columns", "income", "-k", 2, "--sort-by", "income", "--names", "贫,富")
    status, _, err = julei("kmeans", survey, *options, *by, "-o", out)
    assert status == 0, err
    (old, old_meta), (new, meta) = written(survey), written(out)
    pd.testing.assert_frame_equal(new[old.columns], old, check_dtype=False)
    names = meta.variable_value_labels.pop("cluster")
    assert meta.variable_value_labels == old_meta.variable_value_labels
    assert meta.column_labels[:5] == old_meta.column_labels
    assert set(names.values()) == {"贫", "富"}
    assert new["cluster"].nunique() == 2 == len(set(zip(new.cluster, new.income > 9, strict=True)))
    if form == "sav":
        levels = [meta.variable_measure[name] for name in ("income", "sex", "mood", "cluster")]
        assert levels == ["scale", "nominal", "ordinal", "nominal"]
    again = jl.read(out)
    assert again["cluster"].tolist() == new["cluster"].map(names).tolist()
    assert again.attrs["codes"]["sex"] == {"男": 0, "女": 5}


@FORMS
def test_forbidden_headings_become_labels(form, tmp_path):
    headings = [
        "2017年",
        "GDP (亿元)",
        "GDP_亿元",
        "with",
        "a b",
        "a-b",
        "长" * 40,
        "长" * 41,
        "X",
        "x",
    ]
    values = np.random.default_rng(0).normal(size=(6, len(headings)))
    names = pd.Index(["a\x00b", "北京", "=1+1", "d", "e", "f" * 300], name="the id")
    jl.save(jl.kmeans(pd.DataFrame(values, names, headings), 2), path := tmp_path / f"a.{form}")
    frame, meta = written(path)
    shown = [label or name for name, label in meta.column_names_to_labels.items()]
    assert shown == ["the id", *headings, "Cluster", "distance"]
    assert meta.column_names[1:7] == ["v2017年", "GDP_亿元_2", "GDP_亿元", "vwith", "a_b", "a_b_2"]
    assert frame.iloc[:, 0].tolist() == ["a\\x00b", *names[1:]]
    np.testing.assert_array_equal(frame.iloc[:, 1:11], values)
    assert jl.read(path).shape == (6, 12)


@FORMS
def test_carried_columns_of_every_type_keep_their_values(form, tmp_path):
    frame = pd.DataFrame({
        "x": [1.0, 2, np.nan, 9],
        "day": pd.to_datetime(["2020-01-02", None, "2021-03-04", "2022-05-06"]),
        "card": [2**60 + 1, 2**60 + 2, 3, 4],
        "flag": [True, False, True, True],
        "note": ["a", None, "c", "d"],
    })  # fmt: skip
    partition = jl.kmeans(frame, 2, columns=["x"], missing="drop")
    jl.save(partition, path := tmp_path / f"a.{form}")
    back, _ = written(path)
    assert pd.to_datetime(back["day"]).tolist() == frame["day"].tolist()
    assert back["card"].tolist() == list(map(str, frame["card"]))
    assert back["flag"].tolist() == [1, 0, 1, 1]
    assert back["note"].tolist() == ["a", "", "c", "d"]
    assert back["cluster"].fillna(0).tolist() == (partition.labels + 1).tolist()


def test_text_that_stata_cannot_hold_is_refused(tmp_path):
    frame = pd.DataFrame({"x": [1.5, 2, 9], "essay": ["a" * 3000, "b", "c"]})
    with pytest.raises(jl.InputError, match="3,000 bytes"):
        jl.save(jl.kmeans(frame, 2, columns=["x"]), tmp_path / "a.dta")
    assert list(tmp_path.iterdir()) == []
