"""The words by which people mark the parts of a table, in English, Chinese and a few more."""

import re


def _in_any_case(words: str) -> frozenset[str]:
    cases = (str, str.lower, str.upper, str.capitalize, str.title)
    return frozenset(case(word) for word in words.split("|") for case in cases)


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


# Among text, only these are missing: "None" may be a category, and "Na" is sodium.
MISSING_TEXT = frozenset(
    {"NA", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "\\N"}
    | {".", "..", "...", "…", "……", "-", "--", "–", "—", "——", "－", "/", "?"}
    | {"(空)", "(跳过)"}  # How the survey site 问卷星 marks unanswered and skipped questions
)
MISSING = (
    MISSING_TEXT
    | _in_any_case("na|n.a|nan|null|none|nil|missing|nd|n.d.|no data|k.A.|:|*|**")
    | _in_any_case("缺|缺失|缺测|无|暂无|空|未知|#NA|#DIV/0!|#VALUE!|#NULL!|#NUM!|#REF!|#NAME?")
)
NONE = _in_any_case("none|无|未知")  # Missing among numbers, and otherwise a category
TRUTHS = dict.fromkeys(_in_any_case("true"), True) | dict.fromkeys(_in_any_case("false"), False)

# Labels of summary rows. TOTALS count anywhere, SUMMARY only above or below the data, and
# PERHAPS_SUMMARY only if the row's numbers are a statistic of the other rows.
TOTALS = _in_any_case("合计|总计|小计|共计|总和|全国|全国合计|全国总计|grand total|subtotal")
SUMMARY = _pattern(
    r"(totals?|sum|summe|gesamt|insgesamt|mean|avg\.?|std\.?( ?dev\.?)?|standard deviation"
    r"|(全国|多年|总)?(合计|总计|平均值?|平均数|均值)|标准差|方差|中位数|最[大小]值|汇总|总数)"
    r"( ?[(（].*[)）])?[:：]?"
)
PERHAPS_SUMMARY = _pattern(r"(average|median|max|min|maximum|minimum|sd|all|overall|count|n):?")
PERHAPS_TOTAL = _pattern(  # If it is the last row, and adds up the others
    r".*\b(totals?|totale|totaal|sum|suma|somme|summe|gesamt|insgesamt|итого|всего)\b.*|all .*|[Σ∑]"
    r"|.*([合总共累][计和]|[合總][計和]|汇总).*|总[量额体]|全[省市区县校部体年]|计"
)
SUBTOTALS = _in_any_case("total|totals|sum|summe|gesamt|insgesamt")  # If they add up the rows above
STATISTIC = _pattern(r"mean|avg|std.*|standard.*|平均[值数]|均值|标准差|方差|中位数|最[大小]值")
# Under these headings, which Julei itself writes, Total is a name like any other.
LISTING = _pattern("row|variable")

# A spreadsheet runs text that starts like this, unless it is only a number or a dash. Julei writes
# an apostrophe before it, even if it has some already, and takes one off on reading.
FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.,]*\s*%?$|-*$))")

# What people write in place of a number. A row of these is data, and no header.
IN_PLACE_OF_NUMBER = _pattern(
    r"[<>≤≥~]?=? ?[-+]?[\d.,]+ ?\S{0,2}|[<>≤≥].*|b?[dq]l|b?lo[dq]|tr|trace|absent|refused|unknown"
    r"|pending|(not|below|above|did not|don't) \w+( \w+)?|未.{1,3}|缺.|[拒免].|痕量|微量|不详"
)

REMARK = _pattern(
    r"[#*†©※]+(\s|$)|[*†©※]|#\D|//|sep=|(notes?|sources?|units?|quelle)\s*[:：]|(table|figure)\s*[\d:]"
    r"|(备?注|注释|说明|(数据|资料)?来源|单位)\s*[:：\d]|表\s*\d"
)
UNIT = _pattern(
    r"[(（\[].*[)）\]]|.*[%‰°℃/²³$€£¥].*|units?:?|单位[:：]?|[kmcµμn]?[gmls]|t|ha|h|min|pp[mb]"
    r"|[km]?wh?|h?pa|usd|eur|yuan|percent|years?|days?|count|persons?|(per|in) .*"
    r"|(没有|无)单位|[十百千万亿]*(美?元|人次?|吨|个|户|件|岁|年|天|次|家|公[里顷斤]|(平方|立方)?[千厘毫]?[米克])"
)

_KEY = (
    r"id|no|nr|#|key|code|index|obs|serial( number| no)?|row( ?names?)?|variable"
    r"|unnamed: 0|fips|zip( ?code)?"
    r"|year|yr|jahr|année|año|quarter|month|date|datum|datetime|timestamp"
    r"|.+[ _.-](id|no|code)|(?-i:.*[a-z]I[Dd])|.*(编号|序号|代码|编码|学号|日期|年份|ID号)"
    r"|年|年度|年月|季度|月|月份|样本号|样品号"
)
CORNER = _pattern(  # The usual headings of a column of row names, in a table's top left corner
    f"{_KEY}|name|label|sample|site|station|country|state|region|province|city|species|gene"
    "|地区|省份?|城市|国家|名称|姓名|指标|项目|样[本品]"
)
# Kinds of thing that rows stand for. Such a word may head the row names, or be one of them.
SUBJECT = _pattern(
    r"(protein|peptide|transcript|probe|metabolite|compound|drug|strain|genotype|variety|cultivar"
    r"|treatment|condition|group|subject|patient|participant|person|student|animal|mouse|plant"
    r"|plot|well|sensor|taxon|otu|product|item|store|customer|company|firm|town|county|district"
    r"|location|time|hour|day|week|dose|age|wavelength|sample|gene|site|station|name)s?([ _(].*)?"
    r"|(蛋白质?|基因|代谢物|化合物|药物|菌株|品种|物种|处理|组别|患者|受试者|学生|样[地方点本品]|站点"
    r"|测?站|产品|商品|门店|客户|用户|企业|公司|区?县|时间|时刻|剂量|浓度|波长)(名称?|号)?([(（].*)?|.+[/\\].+"
)
PROXIMITY = _pattern(
    r".*(dist|dissimilar|similar|correlation|距离|相似|相异|相关系数).*|value|cor|r|d"
)
