"""Files whose data look like titles, units, keys or summaries. In the texts, | ends a line."""

import numpy as np
import pandas as pd
import pytest

import julei as jl


@pytest.fixture
def read(saved):
    return lambda text, **options: jl.read(saved(text.replace("|", "\n") + "\n"), **options)


def notes(frame):
    return " ".join(frame.attrs["notes"])


@pytest.mark.parametrize(
    "text",
    [
        "name,height|Ann,170|Bob,160|Cy,181|Max,180",
        "name,r2,x|mean,1,2|sd,4,1|skew,7,3",
        "variable,cluster|a,1|b,1|total,2",
        "row,cluster|Total,1|b,1|合计,2|Mean,1",
        "row,cluster|3,1|9,2|4,1",
        "name,x,rating|a,1,Good|b,3,Poor|c,5,Good|d,3,Average",
        "name,type,x|a,Total,1|b,Partial,3|c,Partial,5",
        "name,scope,x|a,全国,1|b,地方,3|c,全国,5|d,地方,2",
        "name,rooms,kids,cars|Ann,5+,3+,2+|Bo,2,1,1|Cy,3,0,1|Di,4,2,0",
        "name,sex,job,x|Ann,f,cook,1|Bo,m,vet,2|Cy,m,cook,3|Maximilian,m,vet,",
        "name,x|Table 1,4|Table 2,5|Table 3,9",
        "tag,n|#ai,4|#ml,5|#datascience,9",
        "site,NO,NO2|a,12,3|b,5,9|c,7,7",
        "country,index,x|a,105,3|b,99,4|c,120,3",
        "color,size,shape|red,S,round|blue,M,square|red,L,round|green,M,round",
        "name,test,x|Al,+,1|Bo,-,2|Cy,+++,5|Di,++,4",
        "name,remark,x|a,one; two; 3,1|b,u; v; 4,2",
        "name,x|a b 1 2,1|c d 3 4,2",
        "wine,400.5,410.5,420.5|a,0.5,0.3,0.2|b,0.1,0.9,0.7|c,0.1,0.2,0.3",
        "customer,202001,202002,202003|a,5,3,2|b,1,9,7|c,1,2,3",
        "name,x,pain|a,1,无|b,2,无",
        "row,0,1|a,1,5|b,2,2",
        "name,a,b|p,1,0|q,1,1|r,0,1|s,1,1|t,3,3",
        "year,a,b|1990,10.5,20|1991,10,30|1992,5,10|1993,5,40|1994,30.5,100",
    ],
)
def test_a_clean_file_reads_as_it_was_written(read, tmp_path, text):
    frame = read(text)
    written = pd.read_csv(tmp_path / "table.csv", index_col=0)
    assert frame.index.tolist() == written.index.tolist()
    pd.testing.assert_frame_equal(frame.astype(str), written.astype(str), check_index_type=False)


@pytest.mark.parametrize(
    "text",
    [
        "1,2|1.5,1.8|5,8.5|8,8.2|1,0.6",
        "1850,1900,2000|1500,1700,1650|2200,2500,2100",
        "red,S,round|blue,M,square|red,L,round|green,M,round",
    ],
)
def test_a_first_row_of_data_is_no_header(read, text):
    assert len(read(text)) == text.count("|") + 1


def test_a_header_of_numbers_is_pointed_out(read):
    frame = read("400,410,420|0.1,0.5,0.3|0.4,0.1,0.9")
    assert frame.columns.tolist() == ["400", "410", "420"]
    assert "numbers in line 1 for the header" in notes(frame)


@pytest.mark.parametrize("sep", [",", " "])
def test_the_header_that_numpy_writes(tmp_path, sep):
    np.savetxt(tmp_path / "a.txt", [[1, 2], [5, 3]], delimiter=sep, header=f"x{sep}y")
    assert jl.read(tmp_path / "a.txt").to_dict("list") == {"x": [1, 5], "y": [2, 3]}


def test_a_total_among_the_rows_is_skipped_if_it_adds_up(read):
    text = "name,a,b|x,1,2|y,3,4|Total,{},6|w,1,1|z,2,2|Total,3,3"
    assert read(text.format(4)).index.tolist() == ["x", "y", "w", "z"]
    kept = read("name,a,b|x,1,2|y,3,4|Total,9,6|w,1,1")
    assert len(kept) == 4
    assert "may be a summary of other rows: line 4" in notes(kept)


@pytest.mark.parametrize(
    ("keep_lines", "names"),
    [
        (None, ["a", "b"]),
        (6, ["a", "b", "Total"]),
        ("2", ["", "a", "b"]),
        ("4, 6-7", ["a", "小计", "b", "Total", "Mean"]),
    ],
)
def test_keep_lines(read, keep_lines, names):
    text = "name,x,y|,kg,m|a,1,2|小计,1,2|b,3,4|Total,4,6|Mean,2,3|Source: us"
    frame = read(text, keep_lines=keep_lines)
    assert frame.index.tolist() == names
    assert notes(frame).count("`keep_lines=`") == 1


@pytest.mark.parametrize("keep_lines", [0, "3-2", "Total"])
def test_keep_lines_takes_lines(read, keep_lines):
    with pytest.raises(jl.InputError, match="counted from 1"):
        read("x|1|2", keep_lines=keep_lines)


def test_categories_spelt_like_units(read):
    assert read("sex|m|m|f|m")["sex"].tolist() == list("mmfm")


def test_a_rare_category_below_the_head(read):
    frame = read("x,pain|" + "3,None|" * 300 + "5,Mild", id="none")
    assert frame["pain"].value_counts().to_dict() == {"None": 300, "Mild": 1}


def test_a_last_row_without_its_category_is_no_minimum(read):
    assert len(read("sex,kids|f,0|m,1|f,0|m,0|,0")) == 5


def test_a_leading_zero_below_the_head(read):
    rows = "".join(f"s{i},{500 + i},{10 + i % 7}|" for i in range(300))
    frame = read(f"name,area,x|{rows}late,007,5")
    assert frame.loc[["s0", "late"]].to_numpy().tolist() == [["500", 10], ["007", 5]]
    assert "007 or 1.10: area" in notes(frame)


@pytest.mark.parametrize("header", ["地区 x y|", "地  区  x  y|", "x y|", ""])
@pytest.mark.parametrize("sep", [" ", "  "])
def test_aligned_text_in_which_every_name_is_padded(read, header, sep):
    frame = read(header + "北  京,1,2|天　津,3,4|河 北,5,7".replace(",", sep))
    assert frame.index.tolist() == ["北京", "天津", "河北"]
    assert frame.to_numpy().tolist() == [[1, 2], [3, 4], [5, 7]]


def test_two_columns_of_single_characters_are_not_one_name(read):
    frame = read("性别 婚否 x|男 是 1|女 否 2|男 否 4", id="none")
    assert frame["婚否"].tolist() == ["是", "否", "否"]


def test_what_was_read_can_be_saved_as_parquet(read, tmp_path):
    frame = read("name,x|a,1|b,2")
    frame.to_parquet(tmp_path / "a.parquet")
    pd.testing.assert_frame_equal(jl.read(tmp_path / "a.parquet"), frame)


def test_small_covariances_need_names(saved):
    triangle = "0.5\n0.1 0.4\n0.2 0.1 0.3\n"
    with pytest.raises(jl.InputError, match=r"covariances of 3 .* line that names"):
        jl.Similarities.from_file(saved(triangle))
    for names, diagonal in [("a b c", [0.5, 0.4, 0.3]), ("a b c d", [1] * 4)]:
        found = jl.Similarities.from_file(saved(f"{names}\n{triangle}"))
        assert found.square.diagonal().tolist() == diagonal
