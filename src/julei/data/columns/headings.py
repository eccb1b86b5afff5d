"""What the heading of a column says about it, in English, Chinese and a few other languages."""

import re
from enum import Enum, auto
from functools import lru_cache


class Says(Enum):
    NOTHING = auto()
    CODE = auto()  # user_id, 邮编: its numbers are no quantities, even if they repeat.
    NUMBERING = auto()  # station, Order No: an identifier, but only if its numbers are distinct.
    YEAR = auto()  # Also a date.
    SEASON = auto()  # A month or a quarter.
    DEPTH = auto()
    STEP = auto()  # A day, a week, an hour or a period.
    AXIS = auto()  # age, time, distance: a measurement, unless a sequence runs along it.
    TOTAL = auto()
    CLUSTER = auto()
    BESIDE_CLUSTER = auto()  # What Julei writes after its column of clusters.


_THINGS = (
    "user|member|customer|cust|client|account|acct|order|invoice|transaction|employee|emp|student"
    "|patient|subject|participant|respondent|person|household|case|record|serial|sample|specimen"
    "|station|site|plot|well|borehole|store|shop|product|item|firm|company|ticket|policy|card|row"
)
# Words for quantities that happen to end in "id".
_ENDS_IN_ID = (
    r".*((?<!ge)(?<!phot)(?<!vide)oid|paid|lipid|acid|solid|liquid|fluid|valid|humid|turbid|morbid"
    r"|covid|rapid|hybrid|plasmid|aphid|orchid|squid|pyramid|medicaid|chlorid|sulfid|oxid|cerid)"
    r"|(aid|bid|kid|lid|mid|did|grid|arid|laid|said|raid|madrid|david|cepheid|vivid|rigid)"
)
_PATTERNS = {
    Says.CLUSTER: r"(cluster|类)( new)*|(clu\d+|qcl|tsc) \d+",
    Says.BESIDE_CLUSTER: r"(到类中心的距离|(membership|隶属度) \d+)( new)*|distance( new)+",
    Says.CODE: (
        rf"(.+ )?(u?u?id|guid|code)( (no|num|number))?|id .+|id(no|num|code)|({_THINGS})(id|code)"
        r"|fips|(zip|post|postal|bar) ?code|zip|sku|isbn|ssn|stkcd|seqn|geoid"
        r"|.*(编号|序号|代码|编码|号码|代号|[学工站账帐卡单证样井孔点户考]号|样[本品]号|邮编|id号?)"
        r"(?<![a-z]id)"
    ),
    Says.NUMBERING: (
        rf"(?!({_ENDS_IN_ID})$)(.+ )?[a-z]+id|(.+ )?key"
        rf"|(.+ )?({_THINGS})( ?(key|no|nr|num|number))?"
        r"|no|nr|s no|sl no|sr no|sn|index|idx|obs|row ?names?|variable|(phone|mobile|tel)( .+)?"
        r"|.*(?<![\d一二三四五六七八九十信鞋])号|样[本品方地]|[测站采]+点|测站|电话"
    ),
    Says.YEAR: (
        r"((fiscal|calendar|water|survey) )?(year|yr)|jahr|année|año|(.+ )?date|datum|datetime"
        r"|timestamp|年|年度|年月|.*(日期|年份)"
    ),
    Says.SEASON: r"month|quarter|月|月份|季度",
    Says.DEPTH: r"(.+ )?depth( .+)?|.*深度|井深|孔深|层位",
    Says.STEP: r"day|week|hour|period|position|t|日|周|旬|时刻",
    Says.TOTAL: r"(.+ )?((sub)?totals?|sum|summe|gesamt|insgesamt)( .+)?|.*(总|合计|小计|共计).*",
    Says.AXIS: (
        r"(.+ )?(age|time|day|week|hour|period|distance|position|elevation|altitude)( .+)?"
        r"|.*(年龄|年代|时间|距离|海拔)"
    ),
}
_MEANINGS = re.compile("|".join(f"(?P<{says.name}>{text})" for says, text in _PATTERNS.items()))
_UNIT = re.compile(r"(?<=.)\s*[(（\[/].*")
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_ALSO_A_QUANTITY = re.compile(r"no|sn|index|obs|key|row|variable", re.IGNORECASE)
_NO_HEADING = re.compile(r"|#|unnamed: \d+", re.IGNORECASE)  # As pandas names a blank heading


@lru_cache(maxsize=1 << 16)
def says(heading: str) -> Says:
    """Case, punctuation and a unit in brackets make no difference.

    >>> [says(each).name for each in ("USERID", "ID#", "站号", "Depth (cm)", "paid")]
    ['CODE', 'CODE', 'CODE', 'DEPTH', 'NOTHING']
    """
    words = _BETWEEN_WORDS.sub(" ", _UNIT.sub("", heading).replace("#", " no")).strip().lower()
    found = _MEANINGS.fullmatch(words)
    return Says[found.lastgroup] if found and found.lastgroup else Says.NOTHING


def may_be_quantity(heading: str) -> bool:
    """Whether a heading that numbers the rows may as well head nitric oxide or a price index."""
    return bool(_ALSO_A_QUANTITY.fullmatch(_UNIT.sub("", heading)))


def is_blank(heading: object) -> bool:
    return bool(_NO_HEADING.fullmatch(str(heading)))
