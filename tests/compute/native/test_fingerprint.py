from types import ModuleType

import pytest

from julei.compute.native.fingerprint import fingerprint

CALLEE = """
import numpy as np
LIMIT, STEP, UNUSED = 2.5, np.float32(0.1), 1
def clip(value, floor=0.0):
    return max(min(value, LIMIT), floor) + STEP
def shift(value):
    return value + 1000
"""

ENTRY = """
from typing import NamedTuple
class Span(NamedTuple):
    low: float
    high: float
class Step(NamedTuple):
    size: float
    count: int = 1
def high():
    return 'unrelated'
def entry(span: Span, count: int) -> float:
    # A comment
    return clip(span.high * 0.5) + callee.shift(count) + Step(1.5).size
"""


def fingerprint_after(old="", new="", optimize=0):
    assert old in CALLEE + ENTRY
    callee = ModuleType(f"package.callee{len(new)}")
    exec(compile(CALLEE.replace(old, new), "callee", "exec", optimize=optimize), vars(callee))
    namespace = {"clip": callee.clip, "callee": callee, "__name__": f"entry{len(new)}"}
    exec(compile(ENTRY.replace(old, new), "entry", "exec", optimize=optimize), namespace)
    return fingerprint(namespace["entry"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("* 0.5", "* 0.25"),
        ("* 0.5", "/ 0.5"),
        ("span.high", "span.low"),
        ("min(value", "max(value"),
        ("2.5,", "3.5,"),
        ("float32(0.1)", "float64(0.1)"),
        ("floor=0.0", "floor=1.0"),
        ("+ 1000", "+ 1001"),
        ("low: float\n    high: float", "high: float\n    low: float"),
        ("count: int)", "count: float)"),
        ("count: int = 1", "count: int = 2"),
    ],
)
def test_an_edit_to_what_is_compiled_changes_it(old, new):
    assert fingerprint_after(old, new) != fingerprint_after()


@pytest.mark.parametrize("optimize", [0, 2])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("# A comment", "# Another,\n    # of two lines"),
        ("# A comment", '"""A docstring."""'),
        ("'unrelated'", "'still unrelated'"),
        ("(0.1), 1", "(0.1), 2"),
        ("def clip", "\n\ndef clip"),
    ],
)
def test_other_edits_and_moves_do_not(old, new, optimize):
    assert fingerprint_after(old, new, optimize) == fingerprint_after()
