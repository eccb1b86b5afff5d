import re
import shutil
import subprocess
from collections import Counter
from zipfile import ZipFile

import docx
import numpy as np
import pandas as pd
import pytest
from docx.oxml.ns import qn
from matplotlib.figure import Figure

import julei as jl
from julei.present.analysis import analysis_of
from julei.present.paper import word
from julei.present.paper.blocks import Paragraph, Table
from julei.present.paper.fitting import TEXT_WIDTH, parts_of
from julei.present.paper.latex import escaped
from julei.present.paper.outline import outline
from julei.text.wording import language
from tests.conftest import absent
from tests.present.gallery import ARRESTS, KINDS, result

AWKWARD = [
    "a\x00b\x0b\uffff", "</w:t><w:br/>&amp;", "{ DATE \\@ x }", "\x13PAGE\x15",
    r"\input{x} 5% $_^~#", "[a]", "w" * 400, "长" * 300,
]  # fmt: skip


@pytest.fixture
def blank_figures(monkeypatch):
    """Drawing takes most of the time, and the figures have tests of their own."""
    monkeypatch.setattr(
        word, "write_figure", lambda _, kind, png, **__: Figure((1, 1)).savefig(png, format=kind)
    )


def paper(result, k=None):
    return outline(analysis_of(result, k).with_clusters())


def prose(blocks):
    return [
        "".join(x if isinstance(x, str) else f"{x.word} {x.number}" for x in block.pieces())
        for block in blocks
        if isinstance(block, Paragraph)
    ]


def text_of(element):
    return "".join(each.text or "" for each in element.iter(qn("w:t")))


def awkward_table():
    values = np.random.default_rng(0).normal(size=(8, 8)) + np.repeat([[0], [9]], 4, axis=0)
    return pd.DataFrame(values, AWKWARD, [f"{name}x" for name in AWKWARD])


def test_the_methods_say_what_was_done_and_the_results_what_was_found():
    tree = jl.hierarchical(ARRESTS, "average", scale="zscore", metric="cityblock")
    methods, findings, _ = prose(paper(tree, 3))
    facts = [
        "24 observations of 4 variables: Murder, Assault, UrbanPop and Rape.", "z-scores",
        "city-block distance", "average linkage", "set to 3", "(Table 1, Figure 1)",
        f"Julei {jl.__version__}",
    ]  # fmt: skip
    places = [methods.index(fact) for fact in facts]
    assert places == sorted(places)
    cut = tree.cut(3)
    assert "with {}, {} and {} members".format(*cut.sizes) in findings
    assert f"{cut.r2:.1%}" in findings
    assert str(jl.choose_k(tree).reason) in prose(paper(tree))[0]


@pytest.mark.parametrize(("kind", "lang"), [(kind, "zh") for kind in KINDS] + [("tree", "en")])
def test_every_result_has_tables_that_fit_and_are_cited(kind, lang):
    with language(lang):
        blocks = paper(result(kind))
        text = " ".join(prose(blocks))
        tables = [block for block in blocks if isinstance(block, Table)]
        assert [table.number for table in tables] == list(range(1, len(tables) + 1))
        assert tables
        ranges = re.findall(rf"{tables[0].word} (\d+)(?:–{tables[0].word} (\d+))?", text)
        cited = {n for a, b in ranges for n in range(int(a), int(b or a) + 1)}
        for table in tables:
            assert table.number in cited
            parts = parts_of(table)
            assert all(sum(part.widths) == pytest.approx(TEXT_WIDTH) for part in parts)
            places = [j for part in parts for j in part.places[table.stubs :]]
            assert places == list(range(table.stubs, len(table.columns)))
    assert "`" not in text
    assert lang == "en" or not re.search(r"\b(the|of|was|is)\b", text)


def test_a_table_that_is_not_whole_says_so():
    rows = np.random.default_rng(0).normal(size=(120, 2))
    (matrix,) = [x for x in paper(jl.distances(rows)) if isinstance(x, Table)]
    assert "100 × 120 of 120 × 120" in matrix.note
    history = next(x for x in paper(jl.hierarchical(rows), 2) if getattr(x, "key", "") == "history")
    assert history.note == "The last 15 of 119 rows are shown."
    assert history.columns[0].cells == [str(k) for k in range(15, 0, -1)]


def test_word_has_captions_three_lines_and_fonts(blank_figures, tmp_path):
    jl.save(result("kmeans"), tmp_path / "a.docx", lang="zh")
    document = docx.Document(tmp_path / "a.docx")
    section = document.sections[0]
    assert (round(section.page_width.mm), round(section.page_height.mm)) == (210, 297)
    for name, chinese in [("Normal", "宋体"), ("Caption", "黑体"), ("Heading 1", "黑体")]:
        fonts = document.styles[name].element.rPr.rFonts
        assert (fonts.ascii, fonts.get(qn("w:eastAsia"))) == ("Times New Roman", chinese)
    for number, table in enumerate(document.tables, 1):
        caption = table._element.getprevious()
        assert caption.style == "Caption"
        assert text_of(caption).startswith(f"表\xa0{number}")
        assert caption.xpath("w:fldSimple/@w:instr") == [" SEQ 表 \\* ARABIC "]
        assert len(table._element.xpath("w:tr[1]/w:trPr/w:tblHeader")) == 1
        rules = table.style.element.xpath(".//w:tblBorders/* | .//w:tcBorders/*")
        assert [rule.tag for rule in rules] == [qn("w:top"), qn("w:bottom"), qn("w:bottom")]
    figures = document.element.xpath("//w:p[.//w:drawing]")
    assert [text_of(each.getnext())[:3] for each in figures] == ["图\xa01", "图\xa02"]


def test_users_text_stays_text_in_word(blank_figures, tmp_path):
    jl.save(jl.kmeans(awkward_table(), 2), tmp_path / "a.docx")
    body = docx.Document(tmp_path / "a.docx").element
    text = text_of(body)
    for name in [r"a\x00b\x0b\uffff", *AWKWARD[1:3], r"\x13PAGE\x15", *AWKWARD[4:]]:
        assert name in text
    assert {code.split()[0] for code in body.xpath("//@w:instr")} == {"SEQ", "REF"}
    assert body.xpath("//w:br | //w:instrText") == []


def test_users_text_stays_text_in_latex(tmp_path):
    assert escaped(r"\a{b} 5% $_^~#& [c] -- R²") == (
        r"\textbackslash{}a\{b\} 5\% \$\_\textasciicircum{}\textasciitilde{}\#\& {[}c{]} -{}- "
        r"R\textsuperscript{2}"
    )
    jl.save(jl.kmeans(awkward_table(), 2), tmp_path / "a.tex")
    text = (tmp_path / "a.tex").read_text("utf-8").split("\\begin{document}}")[1]
    assert "\\input" not in text
    assert not re.search(r"(?<!\\)[%$#_^\x00-\x09]", text)
    assert text.count("{") - text.count("\\{") == text.count("}") - text.count("\\}")


def test_latex_and_word_hold_the_same_cells(blank_figures, tmp_path):
    for name in ("a.tex", "a.docx"):
        jl.save(result("tree"), tmp_path / name, k=3)
    text = (tmp_path / "a.tex").read_text("utf-8")
    assert "ctex" not in text
    tables = docx.Document(tmp_path / "a.docx").tables
    assert text.count("\\begin{longtable}") == text.count("\\toprule") / 2 == len(tables)
    for table in tables:
        for row in table.rows:
            assert " & ".join(escaped(cell.text) for cell in row.cells) + " \\\\" in text


def test_the_working_is_shown_whole_with_its_marks(blank_figures, tmp_path):
    working = jl.steps(jl.hierarchical([1, 2, 6, 8, 11], "single"))
    jl.save(working, tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    assert len(document.tables) == len(working.tables())
    bold = document.element.xpath("//w:tc//w:r[w:rPr/w:b]")
    assert [text_of(each) for each in bold] == ["1*", "2*", "3*", "4*"]


def test_a_panel_is_one_paper(blank_figures, julei, tmp_path):
    years = [ARRESTS.assign(year=year, Rape=ARRESTS.Rape * year / 2000) for year in (2001, 2002)]
    pd.concat(years).to_csv(tmp_path / "panel.csv")
    status, _, err = julei("kmeans", "panel.csv", "-k", 2, "--by", "year", "-o", "a.docx")
    assert status == 0, err
    assert [path.name for path in tmp_path.glob("*.docx")] == ["a.docx"]
    document = docx.Document(tmp_path / "a.docx")
    assert text_of(document.element).count("All computations") == 1
    assert [cell.text for cell in document.tables[0].rows[0].cells][1:3] == ["2001", "2002"]
    assert len(document.tables[0].rows) == 25


def test_libreoffice_prints_every_entry_within_the_margins(blank_figures, tmp_path):
    if not (shutil.which("soffice") and shutil.which("pdftotext")):
        absent("LibreOffice or Poppler")
    values = np.random.default_rng(0).normal(size=(24, 50)) * 100
    partition = jl.Partition.from_labels(values, np.arange(24) % 12)  # A wide and long table
    jl.save(partition, tmp_path / "a.docx", lang="zh")
    assert "word/media/image1.png" in ZipFile(tmp_path / "a.docx").namelist()
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(
        ["soffice", profile, "--headless", "--convert-to", "pdf", "a.docx"],
        cwd=tmp_path, check=True, capture_output=True, timeout=120,
    )  # fmt: skip
    printed = subprocess.check_output(["pdftotext", "-bbox", "a.pdf", "-"], cwd=tmp_path, text=True)
    words = re.findall(r'xMin="(.*?)".*?xMax="(.*?)".*?>(.*?)</word>', printed)
    words = [(left, right, text.partition("×10")[0]) for left, right, text in words]
    numbers = [x for x in words if re.fullmatch(r"−?\d+\.\d+", x[2].replace("-", "−"))]
    cells = " ".join(map(text_of, docx.Document(tmp_path / "a.docx").element.xpath("//w:tc")))
    entries = Counter(re.findall(r"\d+\.\d+", cells))
    assert entries.total() > 50 * 12 * 2
    assert entries <= Counter(text.lstrip("−-") for _, _, text in numbers)
    assert all(float(left) > 70 and float(right) < 525 for left, right, _ in numbers)
    assert "（续）" in printed
    for page in printed.split("<page ")[1:]:
        assert ">变量<" in page or page.count("±") < 2  # The headings repeat.
