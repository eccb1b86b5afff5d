"""A random table, written in a random ordinary form, reads back as it was."""

import csv
import io
import random

import numpy as np
import pytest

import julei as jl

NAMES = {
    "en": [
        "Bern",
        "Zürich",
        "New York",
        "Oslo",
        "São Paulo",
        "Rome",
        "Málaga",
        "St. Louis",
        "Köln",
    ],
    "zh": ["北京", "天津", "内蒙古", "黑龙江", "上海", "江苏", "浙江", "安徽", "福建"],
}
WORDS = {
    "en": {
        "key": ["town", "year"],
        "columns": ["rain", "income", "x1", "area_km2", "share", "pH"],
        "titles": ["Table 3: Towns compared", "Annual figures for some towns", "Unit: various"],
        "units": ["mm", "%", "(km)", "kg/ha"],
        "total": ["Total", "TOTAL", "Mean"],
        "notes": ["Source: Statistical Office, 2021", "* provisional", "Note: rounded"],
    },
    "zh": {
        "key": ["地区", "年份"],
        "columns": ["收入", "支出", "人口", "面积", "产量", "比重"],
        "titles": ["数据库：分省年度数据", "表1 各地区主要指标", "单位：亿元"],
        "units": ["亿元", "%", "万人", "（吨）"],
        "total": ["合计", "总计", "平均"],
        "notes": ["数据来源：国家统计局", "注：按当年价格计算。"],
    },
}
FULL_WIDTH = str.maketrans("0123456789", "０１２３４５６７８９")


def speller(draw, decimal, is_chinese, may_be_blank):
    grouped, full_width = draw.random() < 0.3, is_chinese and draw.random() < 0.2
    gap = draw.choice(["NA", "n/a", "-", "."] + [""] * 3 * may_be_blank)

    def spell(value):
        text = gap if np.isnan(value) else format(value, ",.2f" if grouped else ".2f")
        if decimal == "," and text != gap:
            text = text.translate(str.maketrans(".,", ",."))
        return text.translate(FULL_WIDTH) if full_width else text

    return spell


@pytest.mark.parametrize("seed", range(300))
def test_round_trip(saved, workbook, seed):
    draw, numbers = random.Random(seed), np.random.default_rng(seed)
    language, sep = draw.choice(["en", "zh"]), draw.choice([",", ";", "\t", " ", None])
    words, n, v = WORDS[language], draw.randint(4, 9), draw.randint(1, 6)
    key, columns = draw.choice(words["key"]), draw.sample(words["columns"], v)
    by_year = key == words["key"][1]
    names = list(range(1990, 1990 + n)) if by_year else draw.sample(NAMES[language], n)
    values = (numbers.normal(size=(n, v)) * 10.0 ** numbers.integers(0, 6, v)).round(2)
    for _ in range(draw.randint(0, 2)):
        values[draw.randrange(n), draw.randrange(v)] = np.nan

    def sometimes(chance=0.4):
        return draw.random() < chance

    decimal = draw.choice(".,") if sep in (";", "\t") else "."
    spell = speller(draw, decimal, language == "zh", sep != " ")
    if sep is None and sometimes(0.7):
        spell = lambda value: None if np.isnan(value) else value  # noqa: E731
    padding = draw.choice(["", "  ", "　"]) if language == "zh" and not by_year else ""
    rows = [
        [padding.join(name) if padding and len(name) == 2 else name, *map(spell, row)]
        for name, row in zip(names, values, strict=True)
    ]
    if sometimes(0.2):
        rows.insert(draw.randrange(1, n), [])
    if sometimes():
        rows.append([draw.choice(words["total"]), *map(spell, np.nansum(values, axis=0))])
    if sometimes():
        rows.insert(0, ["", *draw.choices(words["units"], k=v)])
    rows.insert(0, [key if sometimes(0.8) else "", *columns])
    if sometimes():
        titles = draw.sample(words["titles"], draw.randint(1, 3))
        rows = [[title] for title in titles] + [[]] * sometimes() + rows
    if sometimes():
        rows += [[]] * sometimes() + [[note] for note in draw.sample(words["notes"], 2)]
    if sep != " " and sometimes():  # As a spreadsheet saves it
        margin = [""] * sometimes()
        rows = [margin + row + [""] * (v + 1 - len(row)) for row in rows]

    if sep is None:
        path, text = workbook(sheet=rows), rows
    else:
        end = draw.choice(["\n", "\r\n", "\r"])
        if sep == " ":
            text = "".join("  ".join(f"{cell:>10}" for cell in row) + end for row in rows)
        else:
            quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
            stream = io.StringIO()
            csv.writer(stream, delimiter=sep, lineterminator=end, quoting=quoting).writerows(rows)
            text = stream.getvalue()
        legacy = "gbk" if language == "zh" else "cp1252"
        path = saved(text, draw.choice(["utf-8", "utf-8-sig", "utf-16", legacy]))

    frame = jl.read(path)
    assert (frame.index.tolist(), frame.columns.tolist()) == (names, columns), text
    assert all(dtype.kind in "if" for dtype in frame.dtypes), text
    np.testing.assert_allclose(frame, values, rtol=1e-14)
