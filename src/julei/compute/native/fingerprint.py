"""A digest of all that a kernel's machine code is made from.

It covers the bytecode of the kernel and of the functions that it calls, the constants that they
read, the names and types of its parameters, and the source of the compiler. It leaves out comments,
docstrings, line numbers and module names, so editing those recompiles nothing.
"""

import hashlib
from collections.abc import Callable, Iterator
from functools import cache
from opcode import opmap
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from julei.compute.native.signatures import Group, Single, parameters

_COMPILER = ("compiler.py", "entry.py", "loader.py", "runtime.py", "vectors.py")


def fingerprint(function: Callable[..., Any]) -> str:
    described = _compiler_digest(), _outline(parameters(function)), _described(function, [])
    return hashlib.sha256(repr(described).encode()).hexdigest()


@cache
def _compiler_digest() -> str:
    sources = (Path(__file__).with_name(name).read_bytes() for name in _COMPILER)
    return hashlib.sha256(b"".join(sources)).hexdigest()


def _outline(part: Single | Group) -> Any:
    if isinstance(part, Single):
        return part.name, part.type.__name__, part.is_optional
    return part.name, [_outline(member) for member in part.members]


def _described(value: Any, seen: list[Any]) -> Any:
    """Plain data whose `repr` is the same in every process."""
    if isinstance(value, FunctionType):
        if value in seen:
            return seen.index(value)
        seen.append(value)
        cells = tuple(cell.cell_contents for cell in value.__closure__ or ())
        given = _described((value.__defaults__, cells), seen)
        return _code(value.__code__, value.__globals__, seen), given
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), [_described(item, seen) for item in value]
    if isinstance(value, type):
        fields = getattr(value, "_fields", ())
        return value.__name__, fields, _described(value.__new__.__defaults__, seen) if fields else 0
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype.str, value.shape, value.tobytes()
    return repr(value)


def _code(code: CodeType, namespace: dict[str, Any], seen: list[Any]) -> Any:
    """Constants go in by value, not by their place in the table, which a docstring shifts."""
    instructions, used = bytearray(code.co_code), []
    for place, argument in _uses("LOAD_CONST", code):
        instructions[place + 1] = 0
        constant = code.co_consts[argument]
        is_code = isinstance(constant, CodeType)
        used.append(_code(constant, namespace, seen) if is_code else repr(constant))
    names = dict.fromkeys(code.co_names[number >> 1] for _, number in _uses("LOAD_GLOBAL", code))
    for name in names:
        value = eval(name, namespace)  # This also resolves a lazy import, which Numba cannot do.
        if not isinstance(value, ModuleType):
            used.append(_described(value, seen))
        elif value.__name__ not in ("math", "numpy"):
            used += [_described(vars(value).get(member), seen) for member in code.co_names]
    return bytes(instructions), code.co_names, code.co_varnames[: code.co_argcount], used


def _uses(operation: str, code: CodeType) -> Iterator[tuple[int, int]]:
    """The place and argument of each such instruction. `dis` would take fifty times as long."""
    operations, arguments = code.co_code[::2], code.co_code[1::2]
    at = -1
    while (at := operations.find(opmap[operation], at + 1)) >= 0:
        is_extended = operations[at - 1] == opmap["EXTENDED_ARG"]
        yield 2 * at, arguments[at] + (arguments[at - 1] << 8 if is_extended else 0)
