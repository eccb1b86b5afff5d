import pandas as pd
import pyreadstat
import pytest

import julei as jl

PANEL = """省份,年份,x,y,区域,day
北京,2022,1.5,10,东,2022-12-31
上海,2022,2.5,,东,2022-06-01
青海,2022,3.5,35,西,2022-06-01
北京,2023,4.5,41,东,2023-01-01
上海,2023,5.5,52,东,2023-05-31
青海,2023,6.5,68,西,2023-06-01
"""


@pytest.fixture
def panel(tmp_path):
    (path := tmp_path / "panel.csv").write_text(PANEL, "utf-8")
    return path


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("年份=2023", [4, 5, 6]),
        ("年份 ＝ 2023.0", [4, 5, 6]),
        ("省份=北京，青海", [1, 3, 4, 6]),
        ("省份!=北京,青海", [2, 5]),
        (["x>=2.5", "x<5.5"], [2, 3, 4]),
        ("省份=北京,上海,年份≤2022", [1, 2]),
        ("y!=10", [3, 4, 5, 6]),
        ("y<40", [1, 3]),
        ("day=2023", [4, 5, 6]),
        ("day=2022-06-01", [2, 3]),
        ("day<=2023-05", [1, 2, 3, 4, 5]),
        ("day>2023年5月31日", [6]),
        ({"年份": 2022, "区域": ["东"]}, [1, 2]),
    ],
)
def test_conditions_keep_their_rows(panel, where, rows):
    assert (jl.read(panel, where=where)["x"] - 0.5).tolist() == rows


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("年份=2024", "No row has 年份 = 2024. That column holds 2022, 2023"),
        ("省份!=北京,上海市", "No row has 省份 = 上海市"),
        ("year=2023", "'year', which is not among the columns '省份', '年份'"),
        (["年份=2022", "年份=2023"], "No row meets all"),
        ("年份", "takes a column, one of"),
        ("x>1+1", "must be a number"),
        ("x>1,2", "takes one value"),
        ("day>soon", "must be a date"),
        ("day>", "must be a date"),
        ("day>01/02/2023", "must be a date"),
        ("区域>东", "has no order"),
    ],
)
def test_a_wrong_condition_is_explained(panel, where, words):
    with pytest.raises(jl.InputError, match=words):
        jl.read(panel, where=where)


@pytest.mark.parametrize("id", [None, "省份", "none"])
def test_the_column_made_constant_is_only_carried(panel, id):
    frame = jl.read(panel, where="年份=2023", id=id)
    assert frame.index.tolist() == ([4, 5, 6] if id == "none" else ["北京", "上海", "青海"])
    summary = repr(jl.hierarchical(frame))
    assert "Variables (2): x, y." in summary
    assert "Rows kept (3 of 6): 年份 = 2023." in summary
    assert "The same in every row kept, so only carried along: 年份." in summary


def test_a_column_that_counts_the_rows_stays_out(tmp_path):
    lines = [f"{i * i % 7}.5,{i},{i % 2}\n" for i in range(1, 13)]
    (path := tmp_path / "t.csv").write_text("x,q,wave\n" + "".join(lines))
    assert "Variables (1): x." in repr(jl.hierarchical(jl.read(path, where="wave=1")))


@pytest.mark.parametrize("where", ["level=high", "level=3", "level>mid", "level>=3"])
def test_labels_and_codes_of_spss_both_match(tmp_path, where):
    frame = pd.DataFrame({"x": [0.5, 1.5, 2.5, 3.5], "level": [3.0, 1, 2, 3]})
    pyreadstat.write_sav(
        frame, path := tmp_path / "t.sav", variable_measure={"level": "ordinal"},
        variable_value_labels={"level": {1: "low", 2: "mid", 3: "high"}},
    )  # fmt: skip
    assert jl.read(path, where=where)["x"].tolist() == [0.5, 3.5]


def test_the_command_takes_several_conditions(julei, panel):
    status, out, _ = julei("kmeans", panel, "-k", 2, "--where", "年份=2023", "--where", "x>1")
    assert status == 0
    assert "Rows kept (3 of 6): 年份 = 2023; x > 1." in out
    assert julei("inspect", panel, "--where", "年份=2023")[0] == 0
