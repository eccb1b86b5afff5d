import pickle
import re

import pytest

import julei as jl
from julei.sas import run
from julei.text.wording import language
from tests.sas.programs import points


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("proc cluster data=a;", "第 1 行：PROC CLUSTER 需要 METHOD="),
        ("proc cluster data=a method=ward k=1;", "第 1 行：K= 后面应写：不小于 2 的整数。"),
        ("proc print data=a;\nvar x1，x2;", "第 2 行：VAR 语句中不能有 '，x2'。这个符号"),
        ("data b; input x; cards;\n1\n甲\n;", "第 3 行：x 是数值型变量"),
        ("proc cluster data=a method=ward; by x1;", "这一组中：PROC CLUSTER 至少需要"),
    ],
)
def test_errors_come_in_chinese(program, message):
    with language("zh"):
        with pytest.raises(jl.InputError, match=re.escape(message)) as refused:
            run(program, {"a": points(12)})
        assert str(pickle.loads(pickle.dumps(refused.value))) == str(refused.value)
    assert not re.search("[a-z]{3}", str(refused.value))


def test_notes_are_translated_but_the_listing_is_not():
    program = """
        proc cluster data=a method=ward trim=10 k=3 plots=all;
        proc fastclus data=a maxc=2;
        proc varclus data=a maxc=2;
    """
    english = run(program, {"a": points(20, 3)})
    with language("zh"):
        chinese = run(program, {"a": points(20, 3)})
    assert chinese.listing == english.listing
    assert chinese.notes[0] == "第 2 行：以下各项不影响结果，已忽略：PLOTS。"
    assert "数据集 data1 有 37 个观测" in chinese.notes[1]
