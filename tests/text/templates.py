"""Finding, in the source, every sentence that can be shown to people."""

import ast
import re
from pathlib import Path

import julei

SOURCE = Path(julei.__file__).parent
AREAS = sorted(path.stem for path in SOURCE.glob("[a-z]*") if path.suffix in ("", ".py"))
_TAKE_A_SENTENCE = re.compile(r"Phrase|lines_note|\w*(Input|Rows|Program)Error")


def _nodes(area):
    for path in [*SOURCE.glob(f"{area}.py"), *SOURCE.glob(f"{area}/**/*.py")]:
        yield from ((path, node) for node in ast.walk(ast.parse(path.read_text("utf-8"))))


def _literals(node):
    if isinstance(node, ast.IfExp):
        return _literals(node.body) + _literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def _takes_a_sentence(node):
    name = getattr(node.func, "id", getattr(node.func, "attr", ""))
    return node.args and _TAKE_A_SENTENCE.fullmatch(name)


def _sentences(node):
    """A t-string, the text given to `Phrase` or an error, or a value that is named `template`."""
    if isinstance(node, ast.TemplateStr):
        parts = (
            re.sub("([{}])", r"\1\1", part.value) if isinstance(part, ast.Constant) else "{}"
            for part in node.values
        )
        return ["".join(parts)]
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "counted":
        return [f"{{}} {noun}{end}" for noun in _literals(node.args[1]) for end in ("", "s")]
    if isinstance(node, ast.Call) and _takes_a_sentence(node):
        return _literals(node.args[0])
    if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "template":
        return _literals(node.value)
    return []


def templates(area):
    """Those of one package."""
    found = [text for _, node in _nodes(area) for text in _sentences(node)]
    for path in SOURCE.glob(f"{area}/**/*.html"):
        found += re.findall(r'Phrase\("(.*?)"\)', path.read_text("utf-8"))
    return list(dict.fromkeys(found))


def has_words(template):
    return bool(re.search(r"\w", re.sub(r"\{.*?\}", "", template)))


def untranslatable(area):
    """The places where an error or a phrase is built from an f-string or by adding texts."""
    return [
        f"{path.relative_to(SOURCE)}:{node.lineno}"
        for path, node in _nodes(area)
        if isinstance(node, ast.Call) and _takes_a_sentence(node)
        if _is_built(node.args[0])
    ]


def _is_built(node):
    match node:
        case ast.IfExp():
            return _is_built(node.body) or _is_built(node.orelse)
        case ast.BinOp():
            return any(_is_built(side) or _literals(side) for side in (node.left, node.right))
    return isinstance(node, ast.JoinedStr)
