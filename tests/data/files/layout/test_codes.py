"""Codes keep their spelling, and numbers that merely look like codes stay numbers."""

import pandas as pd
import pytest

import julei as jl


def table(heading, cells, sep=","):
    return f"{heading},x\n".replace(",", sep) + "".join(
        f"{cell}{sep}{(7 * i) % 5}.5\n" for i, cell in enumerate(cells)
    )


@pytest.mark.parametrize(
    ("heading", "cells", "id"),
    [
        ("well", ["1E5", "2E3", "1E7"], None),
        ("ID", ["101", "1E5", "103A", "17"], None),
        ("样品号", ["1.10", "2.5", "1.1"], None),
        ("sample_id", ["1.10", "1.11", "1.12"], None),
        ("month", ["2020.09", "2020.10", "2020.11"], None),
        ("", ["3.10", "1.2", "3.1"], None),
        ("part", ["3.10", "1.2", "7.25"], "part"),
        ("part", ["4E2", "1E5", "2E1"], 1),
        ("question", ["1.8", "1.9", "1.10", "2.1"], None),
        ("id", ["12345678901234567890123", "12345678901234567890124", "7"], None),
        ("身份证号", ["110101199003071234", "11010119900307123X", "110101199003071250"], None),
    ],
)
def test_row_names_keep_their_spelling(saved, heading, cells, id):
    assert jl.read(saved(table(heading, cells)), id=id).index.tolist() == cells


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("cells", ["1E5", "2E3", "1E7"]),
        ("price", ["1.10", "2.5", "1.1"]),
        ("price", ["1.9", "1.10", "1.5"]),
        ("price", ["1.08", "1.09", "1.10"]),
        ("dose", ["00.5", "01.5", "00.25"]),
    ],
)
def test_measurements_stay_numbers(saved, heading, cells):
    assert jl.read(saved(table(heading, cells)))[heading].tolist() == list(map(float, cells))


def test_positions_stay_numbers_as_row_names(saved):
    path = saved(table("cm", ["1.10", "1.25", "2.50"]))
    assert jl.read(path, id="cm").index.tolist() == [1.1, 1.25, 2.5]


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
@pytest.mark.parametrize(("heading", "late"), [("lot", "007"), ("lot", '"007"'), ("code", "1E5")])
def test_a_code_may_first_appear_late_among_mixed_widths(saved, sep, heading, late):
    cells = [str(i * 37 % 1009) for i in range(1, 3000)]
    cells[2501] = late
    frame = jl.read(saved(table(heading, cells, sep)), id="none")
    assert frame[heading].tolist() == [cell.strip('"') for cell in cells]
    assert jl.standardize(frame)[heading].tolist() == frame[heading].tolist()


def test_a_late_code_in_a_workbook(workbook):
    rows = [["x", "lot"], *([i % 7, i * 37 % 1009] for i in range(300)), [1, "007"]]
    assert jl.read(workbook(lots=rows), id="none")["lot"].tolist()[-2:] == [
        str(299 * 37 % 1009),
        "007",
    ]


def test_a_zero_in_other_text_makes_no_codes(saved):
    rows = "".join(f"at 0{i % 10} h,{i * 37 % 1009}\n" for i in range(300))
    assert jl.read(saved(f"when,count\n{rows}"))["count"].dtype == "int64"


def test_names_that_turn_into_digits_far_down_stay_text(saved):
    names = [f"s{i}" for i in range(300)] + [f"{i}.10" for i in range(300_000)]
    frame = jl.read(saved(table("who", names)), id="who")
    pd.testing.assert_index_equal(frame.index, pd.Index(names, name="who"))


def test_a_wide_table_keeps_its_names_and_its_late_gaps(saved):
    lines = [f"{name},{','.join(['1.5'] * 149)}," for name in ["None", "NA", *range(300)]]
    lines = [f"r{line}2" for line in lines[2:]] + [f"{lines[0]}-", f"{lines[1]}缺失"]
    frame = jl.read(saved("\n".join([",".join(f"v{j}" for j in range(151)), *lines])))
    assert frame.index[-2:].tolist() == ["None", "NA"]
    assert frame["v150"].fillna(-1).tolist()[-3:] == [2, -1, -1]
