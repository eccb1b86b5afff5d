"""What a cell holds: nothing, a missing value, a number in one of its spellings, or text."""

import math
import re
import unicodedata
from collections.abc import Callable
from enum import IntEnum

import pandas as pd

from julei.data.files import words

Cell = str | float  # Text, unless a workbook stores a number.

_RULE = re.compile(r"(?!\++$)[-=_+:─]{3,}|```\w*")
_SPACE_IN_CHINESE = re.compile(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))
_QUALIFIED = re.compile(r"[<>≤≥~]=? ?[\d.,]+|[\d.,]+[*†]+")
_PLAIN = re.compile(r"-?[0-9]{1,15}(?:([.,])[0-9]+)?")  # Most numbers; these take a fast path
# Text that `tidy` would leave unchanged. pandas matches this far faster than it could call `tidy`.
_TIDY = "[0-9A-Za-zÀ-ÿ](?: ?[!-~À-ÿ])*|[0-9A-Za-z\u4e00-\u9fff][!-~\u4e00-\u9fff]*"


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’]\d{{3}})+|[1-9]\d?(?:{thousands}\d\d)+,\d{{3}}"
    return re.compile(
        rf"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<inner_sign>-?)(?=[{decimal}]?\d)(?P<whole>\d*|{grouped})"
        rf"(?P<rest>(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?) ?(?P<unit>[%‰$€£¥]?)"
    )


_PLACES = {"%": 2, "‰": 3}
_SPELLINGS = {".": _spelling(".", ","), ",": _spelling(",", r"\.")}


class Kind(IntEnum):
    EMPTY = 0
    MISSING = 1
    NUMBER = 2
    TEXT = 3


def tidy(cell: Cell) -> str:
    """A cell as text, without padding. Spaces between Chinese characters count as padding."""
    if not isinstance(cell, str):
        return "" if cell != cell else f"{cell:.15g}" if isinstance(cell, float) else str(cell)
    if cell.isalnum() or _PLAIN.fullmatch(cell):
        return cell
    text = " ".join(unicodedata.normalize("NFC", cell).translate(_INVISIBLE).split())
    return "" if _RULE.fullmatch(text) else _SPACE_IN_CHINESE.sub("", text)


def number(cell: Cell, decimal: str) -> float | None:
    """The value of a cell that is a number when written with this decimal mark."""
    if not isinstance(cell, str):
        return cell
    if (plain := _PLAIN.fullmatch(cell)) and plain[1] in (None, decimal):
        return float(cell.replace(",", ".")) if plain[1] else int(cell)
    text = cell.strip()
    if not text.isascii():
        text = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text))
    if text.startswith("(") and text.endswith(")"):  # As accountants write a loss.
        text = f"-{text[1:-1]}"
    if not (match := _SPELLINGS[decimal].fullmatch(text)):
        return float(text) if text.lower() in ("inf", "-inf", "infinity", "-infinity") else None
    sign = "-" if "-" in (match["sign"], match["inner_sign"]) else ""
    digits = sign + "".join(filter(str.isdigit, match["whole"]))
    if places := _PLACES.get(match["unit"]):  # Dividing by 100 would round a second time.
        fraction, _, exponent = match["rest"].replace(",", ".").lower().partition("e")
        return float(f"{digits}{fraction}e{int(exponent or 0) - places}")
    if match["rest"] or len(digits) > 18:
        return float(digits + match["rest"].replace(",", "."))
    return int(digits)


def is_plain(cell: str, decimal: str) -> bool:
    """Whether a cell is only digits, perhaps with a sign and this decimal mark."""
    return bool((plain := _PLAIN.fullmatch(cell)) and plain[1] in (None, decimal))


def is_number(cell: Cell) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def kind(cell: Cell) -> Kind:
    """What a cell holds, for finding the table. A value such as <5 counts as a number."""
    if isinstance(cell, str) and _PLAIN.fullmatch(cell):
        return Kind.NUMBER
    text = tidy(cell)
    if not text:
        return Kind.EMPTY
    if text in words.MISSING:
        return Kind.MISSING
    return Kind.NUMBER if is_number(cell) or _QUALIFIED.fullmatch(text) else Kind.TEXT


def unguarded(cell: Cell) -> str:
    """A tidy cell, without the apostrophe that kept it from running as a formula."""
    text = tidy(cell)
    return text[1:].lstrip() if text.startswith("'") and words.FORMULA.match(text) else text


def tidied(column: pd.Series, clean: Callable[[Cell], str] = tidy) -> pd.Series:
    """A column with its text tidied, and NaN in its empty cells. Numbers stay as they are."""
    if isinstance(column.dtype, pd.StringDtype):
        is_tidy = column.str.fullmatch(_TIDY, na=True)
        if is_tidy.all():
            return column.astype("str")
        others = [clean(cell) or None for cell in column[~is_tidy].tolist()]
        return column.astype("str").mask(~is_tidy, pd.Series(others, column.index[~is_tidy], "str"))
    cells = [
        (clean(cell) or math.nan) if isinstance(cell, str) else cell
        for cell in column.astype(object).tolist()
    ]
    return pd.Series(cells, column.index, dtype=object)


def is_whole(cell: Cell) -> bool:
    return isinstance(cell, float) and cell.is_integer()


def as_integers(column: pd.Series) -> pd.Series:
    """A column of floats as integers, if all are whole."""
    return column.astype("int64") if ((column % 1 == 0) & (column.abs() < 2**53)).all() else column


def as_text(column: pd.Series) -> pd.Series:
    """A column as text, though a workbook may have stored some of it as numbers."""
    if pd.api.types.infer_dtype(column) != "string":
        column = column.map(tidy, na_action="ignore")
    return column.astype("str")


def as_numbers(column: pd.Series, decimal: str) -> pd.Series:
    """A tidied column with its numbers and missing values read. Other text stays as it is."""

    def value(cell: Cell) -> Cell:
        if cell in words.MISSING:
            return math.nan
        return cell if (found := number(cell, decimal)) is None else found

    return pd.Series(list(map(value, column.tolist())), column.index, dtype=object)


def as_categories(column: pd.Series) -> pd.Series:
    """A column of text with its missing values read, or of True and False if it has only those."""
    is_graded = column.isin(["+", "++", "+++"]).any()  # Then a dash is a negative result.
    column = column.mask(column.isin(words.MISSING_TEXT - set("-–－" if is_graded else "")))
    if not (column.isin(words.TRUTHS) | column.isna()).all():
        return column
    return column.map(words.TRUTHS).astype("boolean" if column.hasnans else bool)


def comma_separated(text: str) -> list[str]:
    return list(filter(None, map(tidy, re.split("[,，]", text))))
