"""Kernels: plain functions that run interpreted while the work is small, and compiled after.

    @inner
    def gap(values, i): ...

    @kernel
    def widest_gap(values): ...

    widest_gap.sized(len(values))(values)

No fast-math flag is set, so both ways round alike and give the same bits. Kernels are serial and
release the GIL; `threads` runs them side by side.
"""

import gc
import hashlib
import inspect
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from julei.compute import progress

# The seconds that one kernel may run interpreted, over all its calls. The first allowance is about
# what importing Numba costs, and the second what loading a cached kernel does.
SECONDS_BEFORE_IMPORT = 0.5
SECONDS_AFTER_IMPORT = 0.005
_SECONDS_PER_STEP = 5e-7
_SECONDS_PER_WAIT = 0.1
_LANES = "julei.compute.lanes_compiled"

_unregistered: list[Callable[..., Any]] = []
_compiling = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_compiling.acquire,
        after_in_parent=_compiling.release,
        after_in_child=_compiling.release,
    )


def inner[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. It may not create arrays, nor return them."""
    _unregistered.append(function)
    return function


class Kernel[**P, R]:
    """An entry from Python into a loop over arrays and scalars."""

    def __init__(self, function: Callable[P, R]) -> None:
        self._function = function
        self._dispatcher: Any = None
        self._seconds = 0.0

    def sized(self, steps: float) -> Callable[P, R]:
        """The function to call for a job of about this many inner-loop steps."""
        allowance = SECONDS_AFTER_IMPORT if "numba" in sys.modules else SECONDS_BEFORE_IMPORT
        is_small = self._seconds + steps * _SECONDS_PER_STEP < allowance
        return self.interpreted if is_small and self._dispatcher is None else self.compiled

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        started = time.thread_time()
        with np.errstate(all="ignore"):
            result = self._function(*args, **kwargs)
        self._seconds += time.thread_time() - started
        return result

    def compiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        if self._dispatcher is None:
            _aside(self._prepare, lambda: None)
        try:
            return self._dispatcher(*args, **kwargs)
        except SystemError as error:
            # Numba runs Python code to return an array, and wraps what a signal raises there.
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            raise cause from None

    def _prepare(self) -> None:
        if self._dispatcher is None:
            try:
                self._dispatch(cache=True)
            except RuntimeError:  # There is nowhere to write the cache.
                self._dispatch(cache=False)

    def _dispatch(self, cache: bool) -> None:
        """Numba calls `compile` for each new set of argument types, and gets ours."""
        import numba

        from julei.compute.cache import CheckedCache

        jit = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)
        dispatcher = jit(_named(self._function))
        if cache:
            dispatcher._cache = CheckedCache(dispatcher.py_func)
        self._numbas_compile, dispatcher.compile = dispatcher.compile, self._compile
        self._dispatcher = dispatcher

    def _compile(self, types: Any) -> Any:
        def work() -> Any:
            _register_inners()
            try:
                return self._numbas_compile(types)
            except OSError:  # The cache cannot be read, or its disk is full.
                self._dispatch(cache=False)
                return self._numbas_compile(types)

        def tell() -> None:
            stats = self._dispatcher.stats
            if types in stats.cache_misses:
                progress.report_compiling(_SECONDS_PER_WAIT, is_kept=stats.cache_path is not None)

        return _aside(work, tell)


def kernel[**P, R](function: Callable[P, R]) -> Kernel[P, R]:
    """Make a `Kernel` of a plain function."""
    return Kernel(function)


def _aside[R](work: Callable[[], R], meanwhile: Callable[[], None]) -> R:
    """The compiler cannot be interrupted, so it gets a thread that Ctrl-C may abandon."""
    done: Future[R] = Future()

    def run() -> None:
        try:
            with _compiling, _without_collecting():
                result = work()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(result)

    threading.Thread(target=run, daemon=True).start()
    while wait([done], timeout=_SECONDS_PER_WAIT).not_done:
        meanwhile()
    return done.result()


@contextmanager
def _without_collecting() -> Iterator[None]:
    """Searching the compiler's many objects for cycles would add a seventh to its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _register_inners() -> None:
    from numba.extending import register_jitable

    import_module(_LANES)
    while _unregistered:
        # Counting references to arrays would cost more than most inner functions do.
        register_jitable(_nrt=False, forceinline=True, error_model="numpy")(_unregistered.pop())


def _named(function: Callable[..., Any]) -> FunctionType:
    """Numba names its cache after the function, and watches only that function's file.

    With the callees' source in the name, an edit to any of them misses the cache.
    """
    named = FunctionType(function.__code__, function.__globals__)
    named.__qualname__ = f"{function.__name__}_{_fingerprint(sys.modules[function.__module__])}"
    return named


def _fingerprint(start: ModuleType) -> str:
    """A digest of a module and of all that it takes from its own package, at any remove."""
    package = start.__name__.partition(".")[0]
    digest = hashlib.sha256(Path(inspect.getfile(import_module(_LANES))).read_bytes())
    modules = [start]
    for module in modules:
        digest.update(Path(inspect.getfile(module)).read_bytes())
        for name, value in sorted(vars(module).items()):
            if name.isupper() and isinstance(value, int | float):
                digest.update(repr(value).encode())
            elif isinstance(value, FunctionType | ModuleType | type):
                home = inspect.getmodule(value)
                if home and home.__name__.partition(".")[0] == package and home not in modules:
                    modules.append(home)
    return digest.hexdigest()[:12]
