"""Finding, in the source, every sentence that can be shown to people."""

import ast
import re
from pathlib import Path

import julei

SOURCE = Path(julei.__file__).parent


def _literals(node):
    if isinstance(node, ast.IfExp):
        return _literals(node.body) + _literals(node.orelse)
    return [node.value] if isinstance(node, ast.Constant) and isinstance(node.value, str) else []


def _given_to_phrase(node):
    """The first argument of `Phrase` or `lines_note`, or a value that is named `template`."""
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("Phrase", "lines_note"):
        return _literals(node.args[0])
    if isinstance(node, ast.Assign) and getattr(node.targets[0], "id", "") == "template":
        return _literals(node.value)
    return []


def templates():
    """Those with any words of their own. The SAS listing stays English."""
    found = []
    for path in sorted(SOURCE.rglob("*.py")):
        if "sas" not in (path.parent.name, path.stem):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                found += _given_to_phrase(node)
    for path in SOURCE.rglob("*.html"):
        found += re.findall(r'Phrase\("(.*?)"\)', path.read_text("utf-8"))
    return [each for each in dict.fromkeys(found) if not re.fullmatch(r"\{\w+\}", each)]
