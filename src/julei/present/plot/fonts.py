"""Finding a font for characters that matplotlib's own lacks, such as Chinese ones."""

import warnings
from contextlib import suppress
from functools import cache, partial
from os.path import realpath
from pathlib import Path

import matplotlib as mpl
from matplotlib import font_manager
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.ft2font import LoadFlags
from matplotlib.text import Text

from julei.text.wording import Phrase

_PREFERRED = (
    "Noto Sans CJK SC", "Noto Sans SC", "Source Han Sans SC", "Microsoft YaHei", "PingFang SC",
    "Hiragino Sans GB", "SimHei", "WenQuanYi Micro Hei", "WenQuanYi Zen Hei", "Noto Sans CJK JP",
)  # fmt: skip


def families_for(text: str, first: list[str] | None = None) -> list[str]:
    """The `first` font families, or else the configured ones, and then any that the text needs."""
    families = list(first or mpl.rcParams["font.family"])
    lacking = {ord(each) for each in set(text) if each.isprintable()}
    for family in families:
        lacking -= _drawn_by(family, lacking)
    if not lacking:
        return families
    for font in _installed():
        if _drawn(font.fname, lacking) and (found := _drawn_by(font.name, lacking)):
            families.append(font.name)
            lacking -= found
        if not lacking:
            return families
    _warn_once()
    # Naming matplotlib's font of placeholders stops it from warning about each character.
    fonts = font_manager.fontManager.ttflist
    return [*families, *{font.name for font in fonts if _is_fallback(font)}]


def find_fonts_when_drawn(figure: Figure) -> None:
    """Give fonts also to the text that the user adds to this figure later.

    matplotlib has no event before it lays a figure out, so this figure's own `draw` is wrapped.
    """
    figure.draw = partial(_draw_with_fonts, figure)  # type: ignore[method-assign]


def _draw_with_fonts(figure: Figure, renderer: RendererBase) -> None:
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            text.set_fontfamily(families_for(text.get_text(), text.get_fontfamily()))
    type(figure).draw(figure, renderer)


def is_all_truetype(figure: Figure) -> bool:
    """Whether its fonts all have TrueType outlines, whose `maxp` table has version 1."""
    families = {family for text in figure.findobj(Text) for family in text.get_fontfamily()}
    tables = (font_manager.get_font(_file_of(each)).get_sfnt_table("maxp") for each in families)
    return all(table and table["version"] == (1, 0) for table in tables)


def _file_of(family: str) -> str:
    return font_manager.findfont(font_manager.FontProperties(family=[family]))


@cache
def _warn_once() -> None:
    advice = Phrase(
        "No installed font has all the characters in this figure. For Chinese, install "
        "Noto Sans CJK (on Debian or Ubuntu: apt install fonts-noto-cjk)."
    )
    warnings.warn(str(advice), stacklevel=1)


def _is_fallback(font: font_manager.FontEntry) -> bool:
    return "Last Resort" in font.name


def _drawn_by(family: str, wanted: set[int]) -> set[int]:
    """The wanted characters that a family has. If its file is faulty, another may stand in."""
    manager = font_manager.fontManager
    while True:
        path = _file_of(family)
        if (found := _drawn(path, wanted)) is not None:
            return found
        # matplotlib keeps its list of fonts between runs, and would choose this file again.
        others = [font for font in manager.ttflist if realpath(font.fname) != realpath(path)]
        if len(others) == len(manager.ttflist):
            return set()
        manager.ttflist = others
        manager._findfont_cached.cache_clear()  # type: ignore[attr-defined]


def _drawn(path: str, wanted: set[int]) -> set[int] | None:
    """The wanted characters that a file has. None if it is gone, or fails to draw one of them."""
    try:
        return {character for character in wanted if _has(path, character)}
    except OSError, RuntimeError, ValueError:
        return None


@cache
def _has(path: str, character: int) -> bool:
    """It loads the glyph too, so that a damaged one fails here."""
    font = font_manager.get_font(path)
    if index := font.get_char_index(character):
        font.load_glyph(index, LoadFlags.NO_HINTING)
    return bool(index)


@cache
def _installed() -> list[font_manager.FontEntry]:
    """Upright fonts, the preferred first, with any installed since matplotlib listed them."""
    manager = font_manager.fontManager
    for path in sorted(
        set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}
    ):
        with suppress(Exception):  # A faulty font can fail in any way as its names are read.
            manager.addfont(path)
    # Drop deleted fonts: asking for one makes matplotlib spend seconds rebuilding its list.
    manager.ttflist = [font for font in manager.ttflist if Path(font.fname).is_file()]
    fonts = [font for font in manager.ttflist if font.style == "normal" and not _is_fallback(font)]
    rank = {name: place for place, name in enumerate(_PREFERRED)}
    return sorted(fonts, key=lambda font: (rank.get(font.name, len(rank)), font.name, font.fname))
