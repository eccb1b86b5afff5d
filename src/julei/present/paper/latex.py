"""The paper as LaTeX. Compiled alone it has its prose; within `\\input` it has only its tables."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest
from textwrap import wrap
from typing import BinaryIO

from julei.present.paper.blocks import Block, Heading, Paragraph, Table
from julei.present.paper.fitting import PADDING, TEXT_WIDTH, TYPE_SIZE, Part, parts_of
from julei.text.tables import visible
from julei.text.wording import Phrase, current_language

_CHINESE = re.compile("[\u2e80-\u9fff\uff00-\uffef]")
_LONG_WORD = re.compile(r"[^\s\u2e80-\uffef]{16,}")
_MOST_LINES = 20  # In one row of a table
_BREAK = "\N{ZERO WIDTH SPACE}"
_RAGGED = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
_GREEK = {
    letter: f"\\{unicodedata.name(letter).split()[-1].lower().replace('lamda', 'lambda')}"
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_MATHEMATICS = {
    **_GREEK,
    **{letter.upper(): "\\" + _GREEK[letter][1:].title() for letter in "γδθλξπσυφψω"},
    "−": "-", "±": r"\pm", "×": r"\times", "√": r"\surd", "≤": r"\leq", "≥": r"\geq",
    "≈": r"\approx", "∞": r"\infty", "→": r"\rightarrow", "∘": r"\circ", "‖": r"\Vert",
}  # fmt: skip
_ESCAPES = str.maketrans({
    **{special: f"\\{special}" for special in "#$%&_{}"},
    # In braces, these form no ligature, and are not taken for an option of a preceding \\.
    **{special: f"{{{special}}}" for special in "[]*"},
    **{symbol: f"\\ensuremath{{{command}}}" for symbol, command in _MATHEMATICS.items()},
    **{raised: f"\\textsuperscript{{{digit}}}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{low: f"\\textsubscript{{{digit}}}" for digit, low in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "⁻": r"\textsuperscript{\ensuremath{-}}", "†": r"\dag{}", "\N{NO-BREAK SPACE}": "~",
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}",
    '"': r"\textquotedbl{}", _BREAK: r"\allowbreak{}",
})  # fmt: skip

# After \begin{document}, LaTeX has set \@nodocument to \relax. That tells \input from compiling.
_OPENING = r"""% Compile this file with xelatex, or \input it for its tables alone.
% To \input it, the preamble needs: \usepackage{PACKAGES}
\expandafter\ifx\csname @nodocument\endcsname\relax
  \long\def\juleialone#1{}
\else
  \long\def\juleialone#1{#1}
\fi
\juleialone{\documentclass[a4paper]{article}
  \usepackage[margin=2.5cm]{geometry}
  \usepackage{PACKAGES}
  \begin{document}}
"""


def write_latex(blocks: list[Block], stream: BinaryIO) -> None:
    body = "\n\n".join(filter(None, map(_block, blocks)))
    opening = _OPENING
    if _CHINESE.search(body):
        scheme = "chinese" if current_language() == "zh" else "plain"
        opening = opening.replace("PACKAGES}", f"PACKAGES}}\\usepackage[scheme={scheme}]{{ctex}}")
    opening = opening.replace("PACKAGES", "array,booktabs,longtable")
    stream.write(f"{opening}\n{body}\n\n\\juleialone{{\\end{{document}}}}\n".encode())


def escaped(text: str) -> str:
    """Text that TeX prints as it is written. A very long word may break anywhere."""
    text = _LONG_WORD.sub(lambda word: _BREAK.join(word[0]), visible(text))
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(_ESCAPES))


def _block(block: Block) -> str:
    match block:
        case Heading(text, 0):
            return rf"\juleialone{{\begin{{center}}\Large\bfseries {escaped(text)}\end{{center}}}}"
        case Heading(text, level):
            return rf"\juleialone{{\{'sub' * (level - 1)}section*{{{escaped(text)}}}}}"
        case Paragraph():
            pieces = (
                escaped(piece) if isinstance(piece, str) else f"{piece.word}~{piece.number}"
                for piece in block.pieces(Table)
            )
            return rf"\juleialone{{{''.join(pieces)}}}"
        case Table():
            return _table(block)
    return ""  # A figure would need a file of its own.


def _table(table: Table) -> str:
    """Each part is a longtable, whose widths are shares of the line, so it fits any page."""
    lines = [rf"\begingroup\fontsize{{{TYPE_SIZE:g}}}{{12}}\selectfont"]
    lines.append(rf"\setlength{{\tabcolsep}}{{{PADDING:g}pt}}")
    caption, parts = escaped(table.caption), parts_of(table)
    continued = rf"\caption[]{{{escaped(str(Phrase(t'{table.caption} (continued)')))}}}\\"
    count = len(table.columns[0].cells)
    for place, part in enumerate(parts):
        layout = "".join(
            rf">{{{_RAGGED[table.side(j)]}\arraybackslash}}"
            rf"p{{\dimexpr{width / TEXT_WIDTH - 1e-4:.4f}\linewidth-2\tabcolsep\relax}}"
            for j, width in zip(part.places, part.widths, strict=True)
        )
        headings = " & ".join(escaped(table.columns[j].heading) for j in part.places)
        head = [r"\toprule", rf"{headings} \\", r"\midrule"]
        first = rf"\caption{{{caption}}}\label{{tab:{_label(table)}}}\\"
        if place:
            lines.append(r"\addtocounter{table}{-1}")
        lines += [rf"\begin{{longtable}}{{{layout}}}", continued if place else first, *head]
        lines += [r"\endfirsthead", continued, *head, r"\endhead", r"\bottomrule", r"\endfoot"]
        if table.note and part is parts[-1]:
            note = escaped(str(Phrase(t"Note: {table.note}")))
            across = rf"\multicolumn{{{len(part.places)}}}{{@{{}}p{{0.99\linewidth}}@{{}}}}"
            lines += [r"\bottomrule", rf"{across}{{{note}}}\\", r"\endlastfoot"]
        lines += (line for i in range(count) for line in _row(table, i, part))
        lines.append(r"\end{longtable}")
    return "\n".join([*lines, r"\endgroup"])


def _row(table: Table, i: int, part: Part) -> Iterator[str]:
    """LaTeX never breaks a row between pages, so a very long cell goes on in further rows."""
    cells = []
    for j, width in zip(part.places, part.widths, strict=True):
        text, most = table.columns[j].cells[i], int(_MOST_LINES * width / TYPE_SIZE)
        pieces = map(escaped, wrap(visible(text), most) if len(text) > most else [text])
        cells.append([rf"\textbf{{{x}}}" if i in table.columns[j].marked else x for x in pieces])
    ending = r" \\*" if table.stays_with_next(i) else r" \\"
    return (" & ".join(row) + ending for row in zip_longest(*cells, fillvalue=""))


def _label(table: Table) -> str:
    return f"{re.sub('[^a-z0-9]+', '-', table.key.lower())}-{table.number}"
