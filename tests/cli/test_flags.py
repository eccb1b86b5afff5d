"""The flags for reading and choosing cells reach the library."""

import html
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter


def clusters(julei, *arguments):
    status, _, err = julei(*arguments, "-k", 2, "-o", "out.csv")
    assert status == 0, err
    return pd.read_csv("out.csv")["cluster"].fillna(0).tolist()


def test_order_makes_answers_ordinal(julei):
    Path("a.csv").write_text("name,q\na,ant\nb,dog\nc,cat\nd,bee\ne,yak\nf,ant\n")
    flags = "--metric", "gower", "--method", "complete", "--order", "ant,bee,cat,dog,yak"
    assert clusters(julei, "hierarchical", "a.csv", *flags) == [1, 2, 2, 1, 2, 1]


def test_skip_lines(julei):
    Path("a.csv").write_text("name,x\na,1\nb,500\nc,2\nd,600\ne,9\nf,10\n")
    assert clusters(julei, "kmeans", "a.csv", "--skip-lines", "3,5") == [1, 1, 2, 2]
    assert clusters(julei, "kmeans", "a.csv", "--skip-lines", "2-3") == [1, 2, 1, 1]


def test_hidden(julei):
    with xlsxwriter.Workbook("a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["name", *"abcde"])
        sheet.write_column(0, 1, ["x", 1, 2, 500, 9, 10])
        sheet.set_row(3, options={"hidden": True})
    assert clusters(julei, "kmeans", "a.xlsx") == [1, 1, 2, 2]
    assert clusters(julei, "kmeans", "a.xlsx", "--hidden") == [1, 1, 2, 1, 1]


@pytest.mark.parametrize("na", ["--na -999", "--na=-999", "--na -999,ND"])
def test_na_and_exclude(na, julei):
    Path("a.csv").write_text("name,x,y\na,1,0\nb,2,70\nc,-999,5\nd,9,1\ne,10,80\n")
    flags = *na.split(), "--missing", "drop", "--exclude", "y"
    assert clusters(julei, "kmeans", "a.csv", *flags) == [1, 1, 0, 2, 2]


def test_sort(julei):
    Path("a.csv").write_text("year,x\n2003,9\n2001,1\n2004,10\n2002,2\n2005,9\n")
    status, _, err = julei("segment", "a.csv", "-k", 2)
    assert (status, "--sort" in err) == (2, True)
    clusters(julei, "segment", "a.csv", "--sort")
    assert pd.read_csv("out.csv").sort_values("year")["cluster"].tolist() == [1, 1, 2, 2, 2]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_summary_names_flags_on_the_screen_and_in_the_report(lang, julei, examples):
    out = julei("kmeans", examples / "us_arrests.csv", "-k", 2, "--lang", lang, "-o", "a.html")[1]
    for text in (out, html.unescape(Path("a.html").read_text("utf-8"))):
        assert "--scale zscore" in text
        assert 'scale="zscore"' not in text
