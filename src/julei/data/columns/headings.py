"""What the heading of a column says about it, in English, Chinese and a few other languages."""

import re
import unicodedata
from enum import Enum, auto
from functools import lru_cache


class Says(Enum):
    NOTHING = auto()
    CODE = auto()  # user_id, 邮编: its numbers are no quantities, even if they repeat.
    NUMBERING = auto()  # station, Trial No: an identifier, but only if its numbers are distinct.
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
    "|station|site|plot|well|borehole|store|shop|product|item|firm|company|ticket|policy|row"
    "|roll|reg|registration|loan|receipt|ref|reference|application|lab|batch|phone|mobile|tel"
)
# Quantities, and families of animals, whose names happen to end in "id".
_ENDS_IN_ID = (
    r".*((?<!ge)(?<!phot)(?<!vide)oid|paid|lipid|acid|solid|liquid|fluid|valid|humid|turbid|morbid"
    r"|covid|rapid|hybrid|plasmid|aphid|orchid|squid|pyramid|medicaid|chlorid|sulfid|oxid|cerid"
    r"|grid|monid|prinid|nomid|carabid|cichlid|annelid|arachnid|culicid|formicid|syrphid|baetid)"
    r"|(.+ )?(aid|bid|kid|lid|mid|did|arid|laid|said|raid|madrid|david|cepheid|vivid|rigid)"
)
_PATTERNS = {
    Says.TOTAL: (
        r"(.+ )?((sub)?total.*|(tot|sum|summe|overall|gesamt|insgesamt)( .+)?)"
        r"|.*([总總]|[合小共][计計]).*"
    ),
    Says.NOTHING: r".+ (per|to) .+|(?!id ).+ of .+",  # GDP per person, sales to date, lines of code
    Says.CLUSTER: r"((.+ )?cluster|类)( new)*|(clu\d+|qcl|tsc) \d+",
    Says.BESIDE_CLUSTER: r"(到类中心的距离|(membership|隶属度) \d+)( new)*|distance( new)+",
    Says.CODE: (
        r"(.+ )?(u?u?id|i d|guid|identifier|objectid|geoid)\d*( .+)?|(.+ )?code( no| number)?"
        rf"|id(no|num|code|{_THINGS})|(.+ )?({_THINGS}) ?(id|code|key|no|nr|num|number)"
        r"|fips|(zip|post|postal|bar)code|zip|sku|isbn|ssn|mrn|stkcd|seqn|gvkey|permno"
        r"|.*([编編序代学學工站账帐卡单证样井孔点户考][号號]|[代编編号][码碼]|样[本品]号|邮编|标识符?)"
        r"|.*[^\x00-\x7f]id号?|id号"
    ),
    Says.NUMBERING: (
        rf"(?!({_ENDS_IN_ID})$)(.+ )?[a-z]+id|(.+ )?key|{_THINGS}|.+ (no|nr)"
        r"|no|nr|s n|sn|index|idx|obs|row ?names?|variable"
        r"|.*(?<![\d一二三四五六七八九十信鞋挂])号|样[本品方地]|[测站采]+点|[测台]站|电话"
    ),
    Says.YEAR: (
        r"((fiscal|calendar|water|survey) )?(year|yr)|jahr|année|año|(.+ )?date|datum|datetime"
        r"|timestamp|年|年度|年月|.*(日期|年份)"
    ),
    Says.SEASON: r"month|quarter|月|月份|季度",
    Says.DEPTH: (
        r"((sample|sampling|core|top|mid|measured) )?depth( \w{1,4})?"
        r"|(采样|取样)?深度|[井孔]深|层位"
    ),
    Says.STEP: r"day|week|hour|period|position|t|fy|.+ year|日|周|旬|时刻",
    Says.AXIS: (
        r"(.+ )?(age|time|day|week|hour|period|depth|distance|position|elevation|altitude)( .+)?"
        r"|.*(年龄|年代|时间|深度|距离|海拔)"
    ),
}
_MEANINGS = re.compile("|".join(f"(?P<{says.name}>{text})" for says, text in _PATTERNS.items()))
_UNIT = re.compile(r"(?<=.)\s*[(\[](?!total).*|(?<=..)/.*", re.IGNORECASE)
_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_PADDING = re.compile(r"(?<=[一-鿿])\s+(?=[一-鿿])")
_ALSO_A_QUANTITY = re.compile(
    r"no|sn|index|obs|key|row|variable|account|order|product|ticket|store|shop|case|household"
    r"|person|loan|policy|phone|mobile|transaction|(seed|leaf|cell|pod|fruit|grain|tiller) no"
)
_NO_HEADING = re.compile(r"|#|unnamed: [\d.]+", re.IGNORECASE)  # As pandas names a blank heading


@lru_cache(maxsize=1 << 16)
def says(heading: str) -> Says:
    """Case, punctuation and a unit in brackets make no difference.

    >>> [says(each).name for each in ("USERID", "ID#", "站号", "Depth (cm)", "paid")]
    ['CODE', 'CODE', 'CODE', 'DEPTH', 'NOTHING']
    """
    found = _MEANINGS.fullmatch(_words(heading))
    return Says[found.lastgroup] if found and found.lastgroup else Says.NOTHING


def _words(heading: str) -> str:
    plain = _PADDING.sub("", _UNIT.sub("", unicodedata.normalize("NFKC", heading)))
    return _BETWEEN_WORDS.sub(" ", plain.replace("#", " no")).strip().lower()


def may_be_quantity(heading: str) -> bool:
    """Whether a heading that numbers the rows may as well head nitric oxide or a price index."""
    return bool(_ALSO_A_QUANTITY.fullmatch(_words(heading)))


def is_blank(heading: object) -> bool:
    return bool(_NO_HEADING.fullmatch(str(heading)))
