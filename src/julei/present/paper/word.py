"""The paper as a Word document on A4: styles, numbered captions, and three-line tables."""

import io
from datetime import datetime
from typing import Any, BinaryIO
from xml.sax.saxutils import escape

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH as Align
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Cm, Pt

from julei.present.drawing.look import Inches, current_look
from julei.present.paper.blocks import Block, Exhibit, Heading, Paragraph, Picture, Table
from julei.present.paper.fitting import PADDING, TEXT_WIDTH, TYPE_SIZE, Part, parts_of
from julei.text.tables import visible
from julei.text.wording import Phrase, current_language
lazy from julei.present.formats.picture import write_figure

_LATIN, _SONG, _HEI = "Times New Roman", "宋体", "黑体"
_TALLEST_PICTURE = 600.0  # Points, which leave room on the page for its caption
_FIGURE_WIDTH = 5.9  # Inches
_FIGURE_HEIGHTS = {"scatter": 4.3, "profile": 3.2, "elbow": 2.8}  # Two can then share a page.
_TWIPS = 20  # To a point
_W = nsdecls("w")

# Heavy rules above and below the table, and a light one under its headings
_THREE_LINES = f"""
<w:style {_W} w:type="table" w:customStyle="1" w:styleId="ThreeLineTable">
  <w:name w:val="Three-Line Table"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders>
      <w:top w:val="single" w:sz="12" w:space="0" w:color="000000"/>
      <w:bottom w:val="single" w:sz="12" w:space="0" w:color="000000"/>
    </w:tblBorders>
    <w:tblCellMar>
      <w:left w:w="{PADDING * _TWIPS:.0f}" w:type="dxa"/>
      <w:right w:w="{PADDING * _TWIPS:.0f}" w:type="dxa"/>
    </w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders>
    <w:bottom w:val="single" w:sz="6" w:space="0" w:color="000000"/>
  </w:tcBorders></w:tcPr></w:tblStylePr>
</w:style>"""


def write_word(blocks: list[Block], stream: BinaryIO) -> None:
    document = _blank_document()
    for block in blocks:
        match block:
            case Heading(text, level):
                document.add_heading(visible(text), level)
            case Paragraph():
                pieces = (_run(x) if isinstance(x, str) else _citation(x) for x in block.pieces())
                _append(document, _paragraph("BodyText", "".join(pieces)))
            case Table():
                _add_table(document, block)
            case Picture():
                _add_picture(document, block)
    zipped = io.BytesIO()  # On a full disk, a zip file would fail again during garbage collection.
    document.save(zipped)
    stream.write(zipped.getbuffer())


def _blank_document() -> Any:
    document: Any = docx.Document()
    section, is_chinese = document.sections[0], current_language() == "zh"
    section.page_width, section.page_height = Cm(21), Cm(29.7)
    section.left_margin = section.right_margin = Cm(2.5)
    section.top_margin = section.bottom_margin = Cm(2.5)
    section.footer._element.replace(
        section.footer.paragraphs[0]._element, _parsed(_paragraph("Footer", _field("PAGE", "1")))
    )
    properties = document.core_properties
    properties.author = properties.comments = ""
    properties.created = properties.modified = datetime.now().astimezone()
    for setting in document.settings.element.iter(qn("w:compatSetting")):
        if setting.get(qn("w:name")) == "compatibilityMode":
            setting.set(qn("w:val"), "15")  # Otherwise Word opens it as an old document.
    for language in document.styles.element.iter(qn("w:lang")):
        language.set(qn("w:eastAsia"), "zh-CN")

    def style(
        name: str, size: float, align: Any, before: float, after: float, is_heavy: bool = False
    ) -> Any:
        if name not in document.styles:
            document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = normal
        found = document.styles[name]
        for old in (found.element.rPr, *found.element.xpath("w:pPr/w:pBdr")):
            if old is not None:  # The template's colours, rules and theme fonts
                old.getparent().remove(old)
        found.font.name, found.font.size = _LATIN, Pt(size)
        found.font.bold = is_heavy and not is_chinese  # 黑体 is heavy already.
        found.element.rPr.rFonts.set(qn("w:eastAsia"), _HEI if is_heavy else _SONG)
        layout = found.paragraph_format
        layout.alignment, layout.line_spacing = align, 1.0
        layout.space_before, layout.space_after = Pt(before), Pt(after)
        return layout

    normal = document.styles["Normal"]
    style("Normal", 12, Align.LEFT, 0, 0)
    style("Title", 16, Align.CENTER, 0, 12, is_heavy=True)
    style("Heading 1", 14, Align.LEFT, 14, 6, is_heavy=True)
    style("Heading 2", 12, Align.LEFT, 12, 6, is_heavy=True)
    style("Caption", 10.5, Align.CENTER, 10, 4, is_heavy=True)
    style("Footer", TYPE_SIZE, Align.CENTER, 0, 0)
    style("Table Text", TYPE_SIZE, Align.LEFT, 2, 2)
    style("Table Note", TYPE_SIZE, Align.LEFT, 3, 0)
    style("Figure", 12, Align.CENTER, 12, 0).keep_with_next = True
    body = style("Body Text", 12, Align.JUSTIFY, 6, 0)
    body.line_spacing, body.first_line_indent = 1.3, Pt(24 if is_chinese else 0)
    document.styles.element.append(parse_xml(_THREE_LINES))
    return document


def _add_table(document: Any, table: Table) -> None:
    for place, part in enumerate(parts_of(table)):
        label = _citation(table) if place else _label(table)
        caption = str(Phrase(t"{table.caption} (continued)")) if place else table.caption
        _append(document, _paragraph("Caption", label + _run(f"  {caption}"), "<w:keepNext/>"))
        _append(document, _grid(table, part))
    if table.note:
        _append(document, _paragraph("TableNote", _run(str(Phrase(t"Note: {table.note}")))))


def _grid(table: Table, part: Part) -> str:
    """Written as XML, as python-docx takes far too long over thousands of cells."""
    widths = [int(width * _TWIPS) for width in part.widths]
    count, sides = len(table.columns[0].cells), [table.side(j) for j in part.places]

    def row(i: int) -> str:
        """Row -1 holds the headings, which repeat on each page."""
        keep = "<w:keepNext/>" if table.stays_with_next(i) else ""
        cells, longest = [], 0
        for j, width, side in zip(part.places, widths, sides, strict=True):
            column = table.columns[j]
            text = column.heading if i < 0 else column.cells[i]
            longest = max(longest, len(text))
            layout = f'{keep}<w:jc w:val="{side}"/>'
            content = _paragraph("TableText", _run(text, i in column.marked), layout)
            size = f'<w:tcW w:w="{width}" w:type="dxa"/><w:vAlign w:val="center"/>'
            cells.append(f"<w:tc><w:tcPr>{size}</w:tcPr>{content}</w:tc>")
        # Word cuts off a row that is taller than the page, unless it may be split.
        rules = ("<w:cantSplit/>" if longest < 500 else "") + ("<w:tblHeader/>" if i < 0 else "")
        return f"<w:tr><w:trPr>{rules}</w:trPr>{''.join(cells)}</w:tr>"

    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        '<w:tbl><w:tblPr><w:tblStyle w:val="ThreeLineTable"/>'
        f'<w:tblW w:w="{sum(widths)}" w:type="dxa"/><w:jc w:val="center"/>'
        '<w:tblLayout w:type="fixed"/><w:tblLook w:val="0020" w:firstRow="1"/></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(map(row, range(-1, count)))}</w:tbl>"
    )


def _add_picture(document: Any, picture: Picture) -> None:
    size = current_look().size or Inches(_FIGURE_WIDTH, _FIGURE_HEIGHTS.get(picture.key))
    write_figure(picture.draw, "png", png := io.BytesIO(), title="", size=size)
    shape = document.add_paragraph(style="Figure").add_run().add_picture(png)
    shrink = min(1.0, Pt(TEXT_WIDTH) / shape.width, Pt(_TALLEST_PICTURE) / shape.height)
    shape.width, shape.height = int(shape.width * shrink), int(shape.height * shrink)
    shape._inline.docPr.set("descr", visible(picture.caption))
    _append(document, _paragraph("Caption", _label(picture) + _run(f"  {picture.caption}")))


def _label(exhibit: Exhibit) -> str:
    """Such as "Table 3", as Word's own captions have it, so that Word can renumber them."""
    mark, number = _bookmark(exhibit), _field(f"SEQ {exhibit.word} \\* ARABIC", exhibit.number)
    return (
        f'<w:bookmarkStart w:id="{mark}" w:name="_Ref{mark}"/>'
        f'{_run(exhibit.word + "\N{NO-BREAK SPACE}")}{number}<w:bookmarkEnd w:id="{mark}"/>'
    )


def _citation(exhibit: Exhibit) -> str:
    text = f"{exhibit.word}\N{NO-BREAK SPACE}{exhibit.number}"
    return _field(f"REF _Ref{_bookmark(exhibit)} \\h", text)


def _bookmark(exhibit: Exhibit) -> int:
    return (1_000_000 if isinstance(exhibit, Table) else 2_000_000) + exhibit.number


def _field(code: str, shown: object) -> str:
    return f'<w:fldSimple w:instr=" {code} ">{_run(str(shown))}</w:fldSimple>'


def _run(text: str, is_bold: bool = False) -> str:
    """The only way that text enters the XML. It is escaped, so it can never become a field."""
    style = "<w:rPr><w:b/></w:rPr>" if is_bold else ""
    return f'<w:r>{style}<w:t xml:space="preserve">{escape(visible(text))}</w:t></w:r>'


def _paragraph(style: str, content: str, layout: str = "") -> str:
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{layout}</w:pPr>{content}</w:p>'


def _parsed(xml: str) -> Any:
    return parse_xml(xml.replace(">", f" {_W}>", 1))


def _append(document: Any, xml: str) -> None:
    document.element.body[-1].addprevious(_parsed(xml))  # The last element sets up the page.
