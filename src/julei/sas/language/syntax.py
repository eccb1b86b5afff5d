"""The grammar of each kind of statement, and what it is parsed into."""

import re
from functools import cache
from string.templatelib import Template
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from julei.sas.language.source import NEEDS_ASCII, STRING, ProgramError, Statement, check_ended
from julei.text.errors import InputError, shown

_NAME = rf"(?:{STRING}[nN]\b|[^\W\d]\w*)"
_BRACKETS = r"(?:\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\))?"

_GRAMMAR = rf"""
options: option*
option: NAME -> flag
      | PLOTS -> plots
      | KEY (dataset | NUMBER | STRING | settings)
settings: "(" (KEY (NAME | NUMBER | STRING))* ")"
datasets: dataset*
dataset: NAME ["." NAME] ["(" set_options ")"]
set_options: set_option*
set_option: KEY (NUMBER | STRING | settings | variables)

variables: variable_list*
variable_list: NAME | NAME DASHES NAME | NAME COLON
tables: (variable_list | crossing)* ["/" options]
crossing: NAME "*" NAME
pairs: (KEY (STRING | NAME))*
informats: declared*
declared: variables [DOLLAR] INFORMAT
lengths: length*
length: variables [DOLLAR] NUMBER
assignment: KEY (NUMBER | STRING | DOT)
file: (NAME | STRING) options

input: (field | group | pointer)*
field: new_list modifiers
group: "(" some_new ")" "(" (pointer | MODIFIER | DOLLAR | informat | ",")+ ")"
informat: [REPEAT] INFORMAT
modifiers: (MODIFIER | DOLLAR | INFORMAT | COLUMNS)*
some_new: new_list+
new_list: NAME | NAME DASHES NAME
pointer: POINTER

NAME.2: /{_NAME}/
KEY.3: /{_NAME}\s*=/
PLOTS.4: /(?:plots\b|lines(?=\s*=)){_BRACKETS}(?:\s*=\s*\w*{_BRACKETS})?/i
STRING: /{STRING}(?:[xX]\b)?/
NUMBER.1: /[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?/
DASHES: /-\s*(?:numeric|character|char)\s*-|--?/i
INFORMAT.4: /\$?[a-zA-Z]*[0-9]{{0,5}}\.[0-9]{{0,2}}/
REPEAT.5: /[0-9]{{1,5}}\s*\*/
COLUMNS: /[0-9]{{1,5}}(?:\s*-\s*[0-9]{{1,5}})?(?![0-9])/
POINTER: /@@|[@+#]\s*[0-9]{{1,5}}(?![0-9])|@|\//
MODIFIER: /[&:]|\?\??/
DOLLAR: "$"
COLON: ":"
DOT: "."
%ignore /\s+/
"""
_STARTS = [
    "options", "datasets", "variables", "pairs", "informats", "lengths", "assignment", "file",
    "input", "tables",
]  # fmt: skip
# A label needs no quotes: it then runs up to the next name that has an equals sign.
_LABEL = re.compile(rf"""\s*({_NAME})\s*=\s*+(?:({STRING})|([^='"]*?)(?=\s+{_NAME}\s*=|\s*\Z))""")


class Quoted(str):
    """Text that was written in quotes, as opposed to a name."""


class VariableList(NamedTuple):
    """`x`, `x1-x8`, `a--b`, `a-numeric-b` or `x:`; in TABLES, also `a*b`."""

    first: str
    link: str = ""
    last: str = ""


class Reference(NamedTuple):
    """A word after an equals sign, or the name of a data set with its options."""

    name: str
    options: tuple[tuple[str, Any], ...] = ()


class Entry(NamedTuple):
    """A part of INPUT: variables with the words that say how to read them, or a pointer."""

    variables: list[VariableList]
    words: list[str]
    is_group: bool = False


def unquoted(text: str) -> str:
    return text[1:-1].replace(text[0] * 2, text[0])


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def NAME(self, token: str) -> str:
        return unquoted(token[:-1]) if token[0] in "'\"" else str(token)

    def KEY(self, token: str) -> str:
        return self.NAME(token[:-1].rstrip())

    def STRING(self, token: str) -> Quoted:
        if token[-1] not in "xX":
            return Quoted(unquoted(token))
        return Quoted(bytes.fromhex(token[1:-2]).decode("latin-1"))

    def NUMBER(self, token: str) -> float:
        return float(token)

    def _listed(self, *items: Any) -> list[Any]:
        return list(items)

    options = datasets = set_options = variables = lengths = some_new = input = _listed
    informats = declared = length = assignment = file = modifiers = tables = _listed

    def _paired(self, *items: Any) -> list[tuple[str, Any]]:
        return list(zip(items[::2], items[1::2], strict=True))

    settings = pairs = _paired

    def option(self, key: str, value: Any) -> tuple[str, Any]:
        return key.lower(), value

    set_option = option

    def flag(self, name: str) -> tuple[str, bool]:
        return name.lower(), True

    def plots(self, token: str) -> tuple[str, bool]:
        return re.split(r"\W", token)[0].lower(), True

    def dataset(self, first: str, second: str | None, options: list[Any] | None) -> Reference:
        return Reference(first if second is None else f"{first}.{second}", tuple(options or ()))

    def variable_list(self, first: str, link: str = "", last: str = "") -> VariableList:
        return VariableList(first, re.sub(r"\s", "", link).lower(), last)

    new_list = variable_list

    def crossing(self, down: str, across: str) -> VariableList:
        return VariableList(down, "*", across)

    def field(self, variables: VariableList, words: list[str]) -> Entry:
        return Entry([variables], [str(word) for word in words])

    def informat(self, repeat: str | None, informat: str) -> Entry:
        return Entry([], [str(informat)] * int(repeat[:-1] if repeat else 1))

    def pointer(self, token: str) -> Entry:
        return Entry([], [re.sub(r"\s", "", token)])

    def group(self, variables: list[VariableList], *parts: Entry | str) -> Entry:
        lists = (part.words if isinstance(part, Entry) else [str(part)] for part in parts)
        return Entry(variables, [word for words in lists for word in words], is_group=True)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=_STARTS, transformer=_Builder())


def parsed(statement: Statement, form: str) -> Any:
    """The text of a statement, read as one of the grammar's starting rules."""
    text = statement.text
    what = t"The {statement.keyword.upper()} statement" if statement.keyword else t"The assignment"
    try:
        return _parser().parse(text, start=form)
    except UnexpectedInput as error:
        is_cut_short = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        place = error.pos_in_stream or 0
    except ValueError:
        raise InputError(t"{what} has a faulty hexadecimal constant.") from None
    if is_cut_short:
        raise InputError(t"{what} ends too soon.")
    rest, line = text[place:].partition("\n")[0][:30], statement.line + text.count("\n", 0, place)
    raise ProgramError.at(line, t"{what} cannot have {shown(rest)}.{_hint(rest, form)}")


def labels_in(statement: Statement) -> dict[str, str]:
    """A LABEL statement's texts, by the variables' names in lower case."""
    labels, place, text = {}, 0, statement.text
    check_ended(statement)
    while match := _LABEL.match(text, place):
        name, quoted, bare = match.groups()
        labels[_Builder().NAME(name).lower()] = unquoted(quoted) if quoted else bare
        place = match.end()
    if rest := text[place:].strip():
        raise InputError(t"The LABEL statement takes name='text'; got {shown(rest[:30])}.")
    return labels


def _hint(rest: str, form: str) -> Template:
    if rest[0] in "；，（）＝‘’“”：＄＠":
        return NEEDS_ASCII
    if form == "assignment":
        return t" Only constants can be assigned."
    if rest[0] == "&":
        return t" Macro variables are not supported."
    return t" It is misspelt or not supported, or a semicolon is missing before it."
