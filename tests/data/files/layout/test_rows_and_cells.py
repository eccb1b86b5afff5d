"""Which lines are data, and what their cells mean. In the texts, | ends a line."""

import csv
import io
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import julei as jl
from julei.present.formats.rows import write_csv


def stored(cell):
    try:
        return float(cell)
    except ValueError:
        return cell or None


@pytest.fixture(params=["csv", "xlsx"])
def read(request, saved, workbook):
    """Reads the text as a CSV file, or as the workbook that Excel would make of it."""

    def read(text, **options):
        lines = text.split("|")
        if request.param == "csv":
            return jl.read(saved("\n".join(lines) + "\n"), **options)
        return jl.read(workbook(a=[list(map(stored, row)) for row in csv.reader(lines)]), **options)

    return read


PARTS = "name,x,y|a,10,5|b,12,7|c,13,6|d,15,8"


@pytest.mark.parametrize(
    ("end", "set_aside"),
    [
        ("Total,50,26", ["Total"]),
        ("全省,50,26|平均,12.5,6.5", ["全省", "平均"]),
        ("各地合计,50,26", ["各地合计"]),
        ("|,,99", ["line 7"]),
        ("Source: us", []),
    ],
)
def test_the_rows_that_are_set_aside_are_listed(read, end, set_aside):
    frame = read(f"{PARTS}|{end}")
    assert (len(frame), frame.attrs["set_aside_rows"]) == (4, set_aside)


@pytest.mark.parametrize("end", ["e,50,26", "西藏,50,26", "Total Energies,9,9"])
def test_an_ordinary_last_row_stays(read, end):
    assert len(read(f"{PARTS}|{end}")) == 5


@pytest.mark.parametrize("end", [",50,26", ",12.5,6.5"])
def test_a_summary_without_a_name_is_refused_with_both_ways_out(read, end):
    with pytest.raises(jl.InputError, match=r"`skip_lines=6`.*`keep_lines=6`"):
        read(f"{PARTS}|{end}")
    assert len(read(f"{PARTS}|{end}", keep_lines=6)) == 5
    assert read(f"{PARTS}|{end}", skip_lines=6).attrs["set_aside_rows"] == ["line 6"]


def test_the_file_is_recorded(saved, monkeypatch):
    path = saved("0 1\n1 0\n")
    monkeypatch.chdir(path.parent)
    for reader in (jl.read, jl.data.files.read.read_matrix):
        assert reader(path.name).attrs["file"] == str(path.resolve())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x\n1\n")))
    assert "file" not in jl.read("-").attrs


def test_skip_lines(read):
    frame = read("1,2,3,4,5|name,x,y|a,1,2|junk,here,3,4,5|b,3,4|c,5,6|d,7,", skip_lines="1,4,6")
    np.testing.assert_array_equal(frame, [[1, 2], [3, 4], [7, np.nan]])
    assert len(read(f"{PARTS}|Total,50,26", keep_lines="all")) == 5
    assert len(read(PARTS, skip_lines="4-999")) == 2


def test_skipped_lines_may_hold_line_ends_and_open_quotes(saved):
    text = 'name,"x\n(kg)"\n"oops,1\na,1\nb,2\nc,3\n'
    assert jl.read(saved(text), skip_lines="2,4").index.tolist() == ["a", "c"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"skip_lines": 9}, "the last is 5"),
        ({"skip_lines": "x"}, "`skip_lines=` takes lines"),
        ({"skip_lines": "2-4", "keep_lines": 3}, "Line 3 is in both"),
        ({"skip_lines": 1, "header": 1}, "Line 1 is in both"),
        ({"na": [None]}, "numbers or words"),
        ({"order": "low"}, "two or more"),
        ({"order": "low,high"}, "no column holds text"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(jl.InputError, match=message):
        read(PARTS, **options)


@pytest.mark.parametrize("na", ["-999,BDL", [-999, "BDL"], ["-999.0", "BDL,拒答"]])
def test_na(read, na):
    frame = read(
        "name,x,y,z,job|BDL,BDL,BDL,BDL,BDL|b,-999,BDL,1.5,vet|c,2,BDL,2,-999|d,3,4,3,vet", na=na
    )
    assert frame.index.tolist() == ["BDL", "b", "c", "d"]
    assert frame.isna().sum().tolist() == [2, 3, 1, 2]
    assert frame.select_dtypes("number").sum().tolist() == [5, 4, 6.5]


def test_na_none(read):
    frame = read("name,x|a,-999|b,1", na="none")
    assert (frame["x"].tolist(), frame.attrs["has_no_codes"]) == ([-999, 1], True)
    assert "na" not in read(PARTS).attrs


def test_options_on_data_sets(tmp_path):
    table = pd.DataFrame({"x": np.float32([1, -999.9, 3, 4]), "q": [1, 2, 9, 1]})
    table.to_parquet(tmp_path / "a.parquet")
    frame = jl.read(tmp_path / "a.parquet", na=-999.9, skip_lines=4)
    np.testing.assert_array_equal(frame["x"], [1, np.nan, 3])
    labels = {"q": {1: "good", 2: "bad", 9: "refused"}}
    pyreadstat.write_sav(table, tmp_path / "a.sav", variable_value_labels=labels)
    frame = jl.read(tmp_path / "a.sav", na=9, order="bad,good", id="none")
    assert frame["q"].cat.codes.tolist() == [1, 0, -1, 1]
    assert frame.attrs["codes"]["q"]["bad"] == 2


ANSWERS = "name,食堂,宿舍,size,kids|a,好,中,S,0|b,差,,L,3+|c,中,好,S,1"


@pytest.mark.parametrize("order", [["差,中,好", "S,M,L"], [["差", "中", "好"], ["S", "M", "L"]]])
def test_order(read, order):
    frame = read(ANSWERS, order=order)
    codes = [frame[name].cat.codes.tolist() for name in ("食堂", "宿舍", "size")]
    assert codes == [[2, 0, 1], [1, -1, 2], [0, 2, 0]]
    assert frame["size"].cat.ordered


@pytest.mark.parametrize("order", ["0,1,2,3+", ["0", "1", "2", "3+"]])
def test_one_order(read, order):
    assert read(ANSWERS, order=order)["kids"].cat.codes.tolist() == [0, 3, 1]


def test_an_order_that_fits_no_column(read):
    with pytest.raises(jl.InputError, match="nearest, 'size', has 'L'"):
        read(ANSWERS, order="S,M,XL")


@pytest.mark.parametrize(
    "text",
    [
        "protein,0,2,8,24|KinA,1.0,1.4,2.2,2.9|PhoA,3.2,2.4,1.6,1.0",
        "compound,0.1,1,10|aspirin,95,60,12|caffeine,99,80,71",
        "菌株,0,6,12|甲,10,52,310|乙,12,40,95",
        "enzyme,0,0,5,5,10,10|a,1.5,1.4,2.2,2.9,3.1,3.3|b,3.2,2.4,1.6,1.1,0.4,0.3",
        "lake,1,5,10,20|L1,14,9,12,7|L2,18,16,17,6",
        "strain,24,0,24,0|x,1.5,1.4,2.2,2.9|y,3.2,2.4,1.6,1.1",
    ],
)
def test_a_word_over_the_row_names_marks_a_header_of_numbers(read, text):
    assert read(text).columns[0] == text.split(",")[1]


@pytest.mark.parametrize(
    "text",
    [
        "Ann,1,2,3|Bo,2,5,4|Cy,7,1,1",
        "control,1,2,4,8|T1,1,3,6,9|T2,2,4,5,7",
        "protein,12,3,8|fat,4,9,2|sugar,1,7,7",
        "Site 1,1,2,3|Site 2,5,2,4|Site 3,3,3,1",
    ],
)
def test_a_first_row_that_rises_may_be_data(read, text):
    assert len(read(text)) == 3


@pytest.mark.parametrize(
    "text",
    [
        'StartDate,Q1|Start Date,How good|"{""ImportId"":""a""}","{""ImportId"":""b""}"|p,1|q,2',
        'id,Q1,Q2|Who,Food,Books|"{""a"":1}","{""a"":2}","{""a"":3}"|p,yes,no|q,no,no',
        "ResponseId,Q1,Q2|Response ID,The canteen is good,The library is good|R_1,1,2|R_2,2,1",
        "Stkcd,Accper,A001|证券代码,会计期间,总资产|没有单位,没有单位,元|600000,2020-12-31,5|600004,2020-12-31,7",
        "ShortName,roa,lev|证券简称,资产收益率,资产负债率|平安银行,1.5,2|万科,3,4",
        "name,score|姓名,得分|张三,1|李四,2",
        "who,q1,q2,q3|Who,Taste,Price,Service|Ann,1,2,3|Bo,3,1,2",
        "name,q1,q2|姓名,性别,专业|张三,男,数学|李四,女,数学",
    ],
)
def test_further_rows_of_words_under_the_header(read, text):
    frame = read(text, id="none")
    assert (len(frame), frame.columns.tolist()) == (2, text.split("|")[0].split(","))


@pytest.mark.parametrize(
    "first", ["s1,BDL,trace", "s1,未检出,未测", "s1,not measured,not sampled", "s1,one,two"]
)
def test_words_in_the_first_row_of_data_do_not_make_it_a_header(read, first):
    assert len(read(f"site,x,y|{first}|s2,1,2|s3,4,3")) == 3


@pytest.mark.parametrize(
    "choices",
    [["1,3", "2", "2,4"], ["1,2,5", "2,3", "4"], ["2,14", "9", "3"]],
)
@pytest.mark.parametrize("hours", [[1.5, 2, 7.5], [1, 2, 7]])
def test_lists_of_choices_are_text(read, choices, hours):
    rows = (f'{name},"{c}",{h}' for name, c, h in zip("abc", choices, hours, strict=True))
    frame = read("name,apps,hours|" + "|".join(rows))
    assert (frame["apps"].tolist(), frame["hours"].tolist()) == (choices, hours)


@pytest.mark.parametrize("beside", [["1.5", "2", "7.5"], ['"1,2,5"', "2", '"3,4"']])
def test_ranked_choices_are_text_beside_points_or_longer_lists(read, beside):
    ranked = ["3,1", "2,4", "1,2"]
    rows = (f'{name},"{c}",{x}' for name, c, x in zip("abc", ranked, beside, strict=True))
    assert read("name,apps,other|" + "|".join(rows))["apps"].tolist() == ranked


def test_a_falling_pair_shows_that_the_commas_are_decimal(read, workbook):
    rows = [["A", "1,5", "2,3"], ["B", "2,1", "2,4"], ["C", "8,2", "1,2"], ["D", "9,1", "3,5"]]
    text = read("name,h,w|" + "|".join(f'{name},"{h}","{w}"' for name, h, w in rows))
    for frame in (text, jl.read(workbook(data=[["name", "h", "w"], *rows]))):
        assert frame.to_dict("list") == {"h": [1.5, 2.1, 8.2, 9.1], "w": [2.3, 2.4, 1.2, 3.5]}


def test_a_column_of_only_rising_pairs_needs_decimal(read):
    text = 'name,h,age|A,"1,5",30|B,"1,6",32|C,"1,8",51|D,"1,9",55'
    with pytest.raises(jl.InputError, match=r"'h', '1,5' may be 1\.5 or a list.*`decimal="):
        jl.kmeans(read(text), 2)
    assert jl.kmeans(read(text), 2, columns=["age"]).labels.tolist() == [0, 0, 1, 1]
    assert read(text, decimal=",")["h"].tolist() == [1.5, 1.6, 1.8, 1.9]
    as_lists = read(text, decimal=".")
    assert as_lists["h"].tolist() == ["1,5", "1,6", "1,8", "1,9"]
    assert jl.hierarchical(as_lists, metric="gower").cut(2).labels.tolist() == [0, 0, 1, 1]


def test_decimal_commas_between_commas_need_proof(read):
    assert read('name,x,y|a,"1,3","0,5"|b,"2,4",2')["x"].tolist() == [1.3, 2.4]
    assert read('name,x|a,"1,3"|b,"2,4"', decimal=",")["x"].tolist() == [1.3, 2.4]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("n\tx\ty\na\t1,500\t2\nb\t3\t4\nc\t5\t9\n", "1500 or 1.5.*`decimal="),
        ("n;x;y\na;1.500;2\nb;3;4\nc;5;9\n", "1.5 or 1500.*`decimal="),
        ("n;x;y\na;1,5;2\nb;3.5;4\nc;5;9\n", "'1,5'"),
    ],
)
def test_an_unclear_number_matters_only_if_its_column_is_used(saved, text, message):
    frame = jl.read(saved(text))
    assert jl.kmeans(frame, 2, columns=["y"]).labels.tolist() == [0, 0, 1]
    with pytest.raises(jl.InputError, match=message):
        jl.kmeans(frame, 2)


def test_each_column_has_the_mark_that_it_shows(saved):
    frame = jl.read(saved("n;x;y\na;10,25;2.5\nb;3;4\n"))
    assert frame.to_numpy().tolist() == [[10.25, 2.5], [3, 4]]


@pytest.mark.parametrize("mark", ";,|")
def test_tabs_separate_however_long_the_lists_within_a_field(saved, mark):
    rows = "".join(f"g{n}\t{mark.join(['10000099'] * n)}\t{n}\n" for n in (3, 20_000, 4, 500))
    assert jl.read(saved("Counts\ngene\tstarts\tx\n" + rows))["x"].tolist() == [3, 20_000, 4, 500]


def test_percentages_are_the_floats_of_their_fractions(read):
    frame = read("name,x|a,12.5%|b,1.1%|c,0.7％|d,-57%|e,4.1‰|f,1e1%")
    assert frame["x"].tolist() == [0.125, 0.011, 0.007, -0.57, 0.0041, 0.1]


def test_names_come_back_from_a_guarded_csv_file(saved):
    names = ["-CH3", "=O", "+ctrl", "@home", "'-x", "'tis", "-甲基"]
    frame = pd.DataFrame({"-OH": range(7), "=": names[::-1]}, pd.Index(names, name="+name"))
    write_csv(frame, stream := io.BytesIO())
    pd.testing.assert_frame_equal(jl.read(saved(stream.getvalue())), frame)


def test_reading_in_threads_leaves_the_warning_filters(saved):
    path = saved("name,x,y\n" + "a,1,2\nb,3,4\n" * 500)
    jl.read(path)
    before = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        assert set(map(len, pool.map(jl.read, [path] * 24))) == {1000}
    assert warnings.filters == before
