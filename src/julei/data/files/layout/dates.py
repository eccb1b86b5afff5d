"""Row names that are dates."""

import re
import unicodedata

import pandas as pd

from julei.text.errors import shown
from julei.text.wording import Phrase

_DATE = re.compile(r"(\d{1,4}|[A-Za-z]{3,9})\W{0,2}年?\s?(\d{1,2}|[A-Za-z]{3,9})[\W月]{1,2}\d")
_DAYS = ["%Y-%m-%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y", "%Y-%b-%d"]
_EITHER_WAY = [("%d-%m-%Y", "%m-%d-%Y"), ("%d-%m-%y", "%m-%d-%y")]
_TIMES = ["", "-%H:%M", "-%H:%M:%S", "-%I:%M-%p", "-%I:%M:%S-%p", "-%H:%M:%S-%f"]
_DATED = re.compile(r".*(date|datum|day|time|日期|时间).*", re.IGNORECASE)


def as_dates(names: pd.Index, notes: list[Phrase]) -> pd.Index:
    """The names as dates, if they are all dates in the same format. Otherwise, unchanged."""
    first = unicodedata.normalize("NFKC", str(names[0]))
    is_dated = bool(_DATED.fullmatch(str(names.name)))
    if is_dated and re.fullmatch(r"(19|20)\d{6}", first):
        dates = in_format(names.astype(str), "%Y%m%d")
        return names if dates is None else dates
    if names.dtype.kind != "O" or not _DATE.match(first):
        return names
    if re.match(r"\d{4}-", first) and (dates := in_format(names, "ISO8601")) is not None:
        return dates
    plain = names.str.normalize("NFKC").str.replace(r"[-/., 年月日]+", "-", regex=True)
    plain = plain.str.strip("-")
    for time in _TIMES:
        for day in _DAYS:
            if (dates := in_format(plain, day + time)) is not None:
                return dates
        for forms in _EITHER_WAY[: 1 + is_dated]:  # 1.2.10 is a date only under a date heading.
            readings = [r for form in forms if (r := in_format(plain, form + time)) is not None]
            if not readings:
                continue
            if "." in first[:3] or readings[0].equals(readings[-1]):  # With dots, day first.
                return readings[0]
            template = "Kept the dates as text: {date} may begin with its day or with its month."
            notes.append(Phrase(template, date=shown(first)))
            return names
    return names


def in_format(names: pd.Index, form: str) -> pd.Index | None:
    """The names as dates, or None unless every one is written in this format."""
    try:
        dates = pd.to_datetime(names, format=form)
    except ValueError:
        return None
    return None if dates.hasnans else dates
