"""The types of a kernel's arguments.

Annotations give the numbers and the tuples, but not how many dimensions an array has. So a
*signature* describes each array among the arguments, in order, as in `f8:2C i8:1Cr`: NumPy's code
for its items, its dimensions, its layout (C, Fortran or Any), and `r` if it is read-only.
`signatures.txt` lists the signatures that the build compiles.
"""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple, TypeAliasType, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

LIST = Path(__file__).with_name("signatures.txt")


class Single(NamedTuple):
    """A parameter, or a field of one, that holds one number or one array."""

    name: str
    type: type  # bool, int, float or np.ndarray
    is_optional: bool


class Group(NamedTuple):
    """A tuple, or all the parameters of a kernel."""

    name: str
    type: type
    members: tuple[Single | Group, ...]


class ArrayType(NamedTuple):
    dtype: str
    ndim: int
    layout: str
    is_readonly: bool

    def __str__(self) -> str:
        return f"{self.dtype}:{self.ndim}{self.layout}{'r' if self.is_readonly else ''}"


type Signature = tuple[ArrayType | None, ...]  # None is an optional array that was not given.
type Arrays = list[NDArray[Any] | None]


def parameters(function: Callable[..., Any]) -> Group:
    names = _parameter_names(function)
    members = tuple(_declared(name, function.__annotations__[name]) for name in names)
    return Group(function.__name__, tuple, members)


def singles(part: Single | Group) -> Iterator[Single]:
    if isinstance(part, Single):
        yield part
    else:
        for member in part.members:
            yield from singles(member)


def arrays_in(part: Single | Group, value: Any, path: str = "") -> Arrays:
    """The arrays among the arguments. Raises TypeError if any argument is not as annotated."""
    path += part.name
    if isinstance(part, Group):
        if not isinstance(value, tuple) or len(value) != len(part.members):
            raise TypeError(f"{path} takes {len(part.members)} values.")
        pairs = zip(part.members, value, strict=True)
        return [array for member, item in pairs for array in arrays_in(member, item, f"{path}.")]
    if not (part.is_optional if value is None else _is_a(part.type, value)):
        given = f"an array of {value.dtype}" if isinstance(value, np.ndarray) else repr(value)
        raise TypeError(f"{path} takes {part.type.__name__}, and cannot be {given}.")
    return [value] if part.type is np.ndarray else []


def of(arrays: Arrays) -> Signature:
    return tuple(None if array is None else _type_of(array) for array in arrays)


def fits(signature: Signature, arrays: Arrays) -> bool:
    """Whether the types match. Only the compiled code knows which arrays must be writable."""
    return all(
        array is None
        or (
            wanted is not None
            and (wanted.dtype, wanted.ndim) == (array.dtype.str[1:], array.ndim)
            and {"C": array.flags.c_contiguous, "F": array.flags.f_contiguous, "A": True}[
                wanted.layout
            ]
        )
        for wanted, array in zip(signature, arrays, strict=True)
    )


def listed(function: Callable[..., Any]) -> list[Signature]:
    """Its lines in `signatures.txt`, but for those from when it took more or fewer arrays."""
    count = sum(single.type is np.ndarray for single in singles(parameters(function)))
    lines = [words.split() for name, words in _lines() if name == heading(function)]
    return [tuple(map(_parsed, words)) for words in lines if len(words) == count]


def heading(function: Callable[..., Any]) -> str:
    """How its lines start. The module is left out, so that a kernel can move."""
    return f"{function.__name__}({', '.join(_parameter_names(function))})"


@cache
def _lines() -> list[list[str]]:
    return [line.split(" = ") for line in LIST.read_text("utf-8").splitlines() if " = " in line]


def _parsed(word: str) -> ArrayType | None:
    if word == "None":
        return None
    dtype, rest = word.split(":")
    return ArrayType(dtype, int(rest[0]), rest[1], rest.endswith("r"))


def _type_of(array: NDArray[Any]) -> ArrayType:
    layout = "C" if array.flags.c_contiguous else "F" if array.flags.f_contiguous else "A"
    return ArrayType(array.dtype.str[1:], array.ndim, layout, not array.flags.writeable)


def _is_a(wanted: type, value: Any) -> bool:
    if wanted is np.ndarray:
        return isinstance(value, np.ndarray) and value.dtype.isnative and value.dtype.kind in "biuf"
    if wanted is int:
        return isinstance(value, int | np.integer) and -(2**63) <= int(value) < 2**63
    return isinstance(value, int | float | np.integer | np.floating | np.bool_)


def _parameter_names(function: Callable[..., Any]) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def _declared(name: str, annotation: Any) -> Single | Group:
    if isinstance(annotation, TypeAliasType):
        return _declared(name, annotation.__value__)
    if get_origin(annotation) is tuple:
        items = enumerate(get_args(annotation))
        return Group(name, tuple, tuple(_declared(str(place), item) for place, item in items))
    if isinstance(annotation, type) and issubclass(annotation, tuple):
        fields = annotation.__annotations__.items()
        return Group(name, annotation, tuple(_declared(field, item) for field, item in fields))
    is_optional = NoneType in get_args(annotation)
    if is_optional:
        (annotation,) = set(get_args(annotation)) - {NoneType}
    return Single(name, annotation if annotation in (bool, int, float) else np.ndarray, is_optional)
