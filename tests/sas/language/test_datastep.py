"""Reading data, and the statements and procedures that surround an analysis."""

import numpy as np
import pandas as pd
import pytest

import julei as jl
from julei.sas import run, run_file
from tests.sas.programs import made, points, table


def rows(frame):
    return frame.astype(object).where(frame.notna(), None).values.tolist()


@pytest.mark.parametrize(
    ("statements", "lines", "expected"),
    [
        ("input n $ x y", "a 1 2\n\nb . -3e1", [["a", 1, 2], ["b", None, -30]]),
        ("input n$ x@@", "a 1 b\n2 c 3\n", [["a", 1], ["b", 2], ["c", 3]]),
        ("input x1-x3", "1\t2\n3\n4 5 6 7", [[1, 2, 3], [4, 5, 6]]),
        ("input n & $20. x", "New York  5\nA b c  6", [["New York", 5], ["A b c", 6]]),
        ("input n $1-4 x 5-6 y 7-9 .1", "a b 12345\nc    7", [["a b", 12, 34.5], ["c", 7, None]]),
        ("input n $ 1-6 x 7-8", "黑龙江12\n北京  34", [["黑龙江", 12], ["北京", 34]]),
        ("input n $ x", "北京\u30001", [["北京", 1]]),
        ("input (a b) (3.) @9 n $5.", "  0     x y\n 12  0  z", [[0, None, "x y"], [12, 0, "z"]]),
        ("input (a b c) (2*2.1 +1 1.)", "12.5 7", [[1.2, 0.5, 7]]),
        ("input n :$12. x :comma9.", "O'Neil 1,200", [["O'Neil", 1200]]),
        ("input (x y z) (:comma9.)", "(500) ($1,200.5) 12.5%", [[-500, -1200.5, 12.5]]),
        ("input x dollar6.2 y comma4.", "(1234)  -5", [[-12.34, -5]]),
        ("input (x y z) (:percent9.)", "12.3% (20%) 7", [[0.123, -0.2, 7]]),
        ("input x / y", "1 9\n2 9\n3\n4", [[1, 2], [3, 4]]),
        ("input #2 y #1 x", "1\n2\n3\n4", [[2, 1], [4, 3]]),
        ("input x @; input y; input z", "1 2\n3", [[1, 2, 3]]),
        ("input x ?? y", "NA 1", [[None, 1]]),
        ("infile cards missover; input x y", "1\n2 3", [[1, None], [2, 3]]),
        ("infile datalines dsd; input n $ x y", '"a,""b",,2', [['a,"b', None, 2]]),
        ("infile cards dsd; input n $ x y", "c,3,\n,4,5", [["c", 3, None], ["", 4, 5]]),
        ("infile cards dlm='09'x firstobs=2; input n $ x", "skip\na b\t1", [["a b", 1]]),
        ("length n $ 9; input x n; k = -2; t = 'it''s'", "1 /*a*/", [["/*a*/", 1, -2, "it's"]]),
        ("input x y z; drop y; keep x--y z; rename z=w", "1 2 3", [[1, 3]]),
    ],
)  # fmt: skip
def test_input(statements, lines, expected):
    assert rows(made(f"data a; {statements}; cards;\n{lines}\n;")) == expected


def test_cards4_comments_letter_case_and_no_run():
    program = """* it's a comment; /* ; " */ DATA A; Input N $ X /* x */; CARDS4;\r
a;b 2\r
c 1\r
;;;;\r
PROC SORT Data=Work.a; BY x"""
    assert rows(made(program)) == [["c", 1], ["a;b", 2]]


def test_short_lines_and_a_last_incomplete_row_are_noted():
    notes = run("data a; input x y; cards;\n1\n2\n3\n;").notes
    assert "Line 2: A line has too few values" in notes[0]
    assert "Line 4: The data end in the middle" in notes[1]


def test_set_stacks_and_selects():
    given = {"p": pd.DataFrame({"x1": [1, 2], "x2": [3, 4], "t": ["a", None]}), "q": {"X1": [5]}}
    frame = made("data a(drop=x2); g=1; set p(firstobs=2) q; x2=0; u='z';", **given)
    assert list(frame) == ["g", "x1", "t", "u"] and rows(frame) == [
        [1, 2, "", "z"],
        [1, 5, "", "z"],
    ]
    assert list(made("data a; set p(rename=(x1=y) keep=x:);", **given)) == ["y", "x2"]
    assert list(made("data a; set p; keep _character_;", **given)) == ["t"]


def test_unnamed_outputs_are_numbered_and_become_the_last():
    output = run(
        "data; set p; proc cluster m=ave; proc tree n=2 out=o; "
        "proc cluster data=data1 m=ave outtree=_null_; data b; set;",
        {"p": points(8)},
    )
    assert list(output.datasets) == ["data1", "data2", "o", "b"]
    assert output.datasets["b"].equals(output.datasets["o"])


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_files_in_chinese(tmp_path, encoding):
    (tmp_path / "省.txt").write_text("北京 1\n天津 2\n内蒙古自治区 9\n", encoding)
    (tmp_path / "a.sas").write_text(
        "title '各地区消费支出的聚类分析'; filename f 'd:\\数据\\省.txt';\n"
        "data a; infile f; input 地区 $ x; proc cluster m=sin; id 地区;",
        encoding,
    )
    output = run_file(tmp_path / "a.sas")
    assert "各地区消费支出的聚类分析" in output.listing
    assert table(output, "Cluster History")["With"].tolist() == ["天津", "内蒙古自治区"]


def test_standard():
    data = points(12).assign(g=[1] * 6 + [2] * 6, c=3.0)
    data.loc[0, "x1"] = np.nan
    frame = made("proc standard data=p mean=10 std=2 replace out=a; by g;", p=data)
    scores = data.groupby("g")[["x1", "x2"]].transform(lambda x: (x - x.mean()) / x.std())
    assert frame[["x1", "x2"]].to_numpy() == pytest.approx((10 + 2 * scores).fillna(10).to_numpy())
    assert frame["g"].tolist() == data["g"].tolist() and (frame["c"] == 10).all()
    data = {"x": [0, 3], "f": [2, 1]}
    frame = made("proc standard data=p std=1 vardef=n out=a; freq f;", p=data)
    assert frame["x"].tolist() == pytest.approx([1 - 0.5**0.5, 1 + 2**0.5])


def test_sort_and_print():
    output = run(
        """title 'One'; title2 Two; proc sort data=p; by g descending x;
        proc print label; by g; label x='Size'; run; title; proc print data=p(firstobs=4); id g;""",
        {"p": {"g": ["b", "a", "a", "a"], "x": [1, np.nan, 2.5, 3]}},
    )
    assert table(output, "").to_dict("list") == {
        "Obs": ["1", "2", "3"],
        "Size": ["3.0", "2.5", "."],
    }
    assert table(output, "", 2).to_dict("list") == {"g": ["b"], "x": ["1"]}
    assert output.listing.count("One\nTwo\ng=") == output.listing.count("One") == 2


def test_cosmetic_statements_are_noted():
    output = run(
        "goptions reset=all;\nods html;\nproc cluster m=ward plots(maxpoints=9)=den(vertical);\n"
        "format x1 5.2;",
        {"p": points(5)},
    )
    notes = [note for note in output.notes if "change no result" in note]
    assert [note.split()[-1] for note in notes] == ["GOPTIONS.", "ODS.", "FORMAT.", "PLOTS."]


@pytest.mark.parametrize(
    ("program", "line", "message"),
    [
        ("%let k=3;", 1, "Macros are not supported"),
        ("proc fastclus\nmaxc=&k;", 2, "Macro variables"),
        ("data a; set p;\ndo i=1 to 3;", 2, "DO is not supported"),
        ("data a; set p;\n\narray x(2);", 3, "ARRAY is not supported"),
        ("data a; set p;\nif x1>0;", 2, "IF is not supported"),
        ("data a; set p;\ny=x1+1;", 2, "Only constants"),
        ("data a; set p;\ny=1+x1;", 2, "Only constants"),
        ("data a; set p;\nx1='a';", 1, "both numeric and text"),
        ("proc print;\nproc discrim;", 2, "PROC DISCRIM is not supported.*Delete the step"),
        ("proc print;\nwhere x1>0;", 2, "does not support the WHERE statement"),
        ("proc print data=p(where=(x1=0));", 1, "WHERE= is not supported"),
        ("options obs=5; proc print;", 1, "changes data"),
        ("ods output ClusterHistory=h; proc print;", 1, "changes data"),
        ("proc print; format x1 5.\nvar x2;", 1, "lack its semicolon"),
        ("proc cluster m=ward; title 'a'\nvar x2;", 1, "lack its semicolon"),
        ("proc print；\nrun;", 1, "plain ASCII"),
        ("proc print; title 表；proc cluster m=ward；run;", 1, "lack its semicolon.*plain ASCII"),
        ("proc print; label x1=Size\nvar x2;", 1, "lack its semicolon"),
        ("proc print; label x1 Size;", 1, "takes name="),
        ("data a; input x;\ninformat x 5.1;", 2, "only before INPUT"),
        ("proc cluster m=ave;\nproc tree n=2 dock=5;", 2, "Lower NCLUSTERS= or DOCK="),
        ("proc varclus proportion=200;", 1, "PROPORTION= takes"),
        ("\ntitle 'a;\nproc print;", 2, "never closed"),
        ("data a; input x; cards;\n1\nx\n;", 3, "x is numeric, but its value is 'x'"),
        ("data a; input x; cards;\n1\n2;", 3, "line of its own"),
        ("data a; input x date9.;", 1, "informat date9."),
        ("data a; input @1 x @@; cards;\n1 2\n;", 1, "for ever"),
        ("data a;\ninfile 'absent.txt'; input x;", 2, "no file absent.txt"),
        ("proc print data=q;", 1, "--data q=FILE"),
        ("proc print;\nvar x1-x3;", 2, "no variable 'x3'"),
        ("proc print;\nby g;", 2, "not sorted by g"),
        ("proc cluster m=ward psuedo;", 1, "Did you mean 'pseudo'"),
        ("proc cluster m=wa;", 1, "M= takes one of"),
        ("proc cluster;", 1, "needs METHOD="),
        ("proc cluster m=den;", 1, "exactly one of K="),
        ("proc cluster m=den k=9;", 1, "K= counts the object itself"),
        ("proc cluster m=ward;\nrmsstd x1;", 1, "FREQ statement"),
        ("proc cluster data=p(type=distance) m=ave;", 1, "square matrix"),
        ("proc tree n=2;", 1, "needs _NAME_ and _PARENT_"),
        ("proc import out=a;", 1, "needs DATAFILE= and OUT="),
        ("proc import datafile='a.csv' out=a;\ndatarow=3;", 2, "not support the option DATAROW"),
        ("proc means;\noutput out=b;", 2, "does not support the OUTPUT statement"),
        ("proc freq;\ntables g / chisq;", 2, "does not support the option CHISQ"),
        ("proc freq;\ntables g*h;", 2, "no variable 'h'"),
        ("proc fastclus;", 1, "MAXCLUSTERS= or RADIUS="),
        ("proc varclus centroid maxeigen=1;", 1, "no eigenvalues"),
    ],
)
def test_refusals_name_their_line(program, line, message):
    with pytest.raises(jl.InputError, match=f"^Line {line}: .*{message}"):
        run(program, {"p": points(6).assign(g=[1, 2] * 3)})


def test_informat_serves_list_input_and_sets_the_order():
    frame = made(
        "data a; informat n $20. x1-x2 comma9. y 5.1; input y x1 x2 3. n; cards;\n"
        "25 1,200 12 Springfield\n;"
    )
    assert list(frame) == ["n", "x1", "x2", "y"] and rows(frame) == [["Springfield", 1200, 12, 2.5]]


@pytest.mark.parametrize("step", ["data a; set p; {}; proc print label;", "proc print label; {};"])
def test_labels_need_no_quotes(step):
    statement = "label A=人均 GDP(元) b = 'x=1; it''s'c=2nd, in %\n d=\"Last\" e=最后"
    output = run(step.format(statement), {"p": {name: [1] for name in "abcde"}})
    assert list(table(output, ""))[1:] == ["人均 GDP(元)", "x=1; it's", "2nd, in %", "Last", "最后"]


@pytest.mark.parametrize("then", ["options ls=80;", "goptions reset=all;", "ods html;", "quit;"])
def test_a_statement_may_end_the_data(then):
    assert rows(made(f"data a; input x; cards;\n1\n2\n{then}")) == [[1], [2]]
