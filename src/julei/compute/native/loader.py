"""Linking a compiled kernel into this process. LLVM's linker does it, so no other is needed."""

import ctypes
import pickle
import sys
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from llvmlite import binding as llvm

from julei.compute.native.processors import supported
from julei.compute.native.store import Code

ENTRY = "julei_entry"

type Entry = Callable[[tuple[Any, ...]], Any]  # Gives NotImplemented for arguments of other types


def _copied(result: Any) -> Any:
    """An array comes as a list that describes it, and its memory is freed afterwards."""
    if isinstance(result, list):
        dtype, address, shape, strides = result
        interface = {"typestr": dtype, "data": (address, True), "shape": shape, "strides": strides}
        return np.array(SimpleNamespace(__array_interface__=interface))
    return tuple(map(_copied, result)) if isinstance(result, tuple) else result


def _raise(pickled: bytes) -> NoReturn:
    """Numba pickles each error that a kernel can raise."""
    error, arguments, _ = pickle.loads(pickled)
    raise error(*arguments)


class Tools(NamedTuple):
    """The Python objects that an entry uses."""

    interface: str = "__array_struct__"
    refusal: Any = NotImplemented
    copied: Callable[[Any], Any] = _copied
    fail: Callable[[bytes], NoReturn] = _raise


_PROTOTYPE = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.py_object)


def load(code: Code) -> Entry:
    """Raises OSError or RuntimeError where this system cannot link it."""
    for name in code.imports:  # LLVM would end the process for a name that it cannot find.
        llvm.add_symbol(name, _address(name))
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), supported()[0].machine())
    engine.add_object_file(llvm.ObjectFileRef.from_data(code.image))
    engine.finalize_object()
    address = engine.get_function_address(ENTRY)
    if not address:
        raise OSError(f"The compiled code has no {ENTRY}.")
    engine.detach()  # It is never freed, since a thread may be in the code as Python exits.
    return partial(_PROTOTYPE(address), Tools())


def _address(name: str) -> int | None:
    """Mathematics must come from Python's own C library, to round as `math` does."""
    is_apart = sys.platform == "win32" and not name.startswith("Py")
    library = ctypes.cdll.ucrtbase if is_apart else ctypes.pythonapi
    try:
        return ctypes.cast(library[name], ctypes.c_void_p).value
    except AttributeError as error:
        raise OSError(f"The compiled code calls {name}, which is not available.") from error
