"""Kernels: plain Python functions over arrays and numbers, which run as machine code.

    @inner
    def gap(values: Floats, i: int) -> float: ...

    @kernel
    def widest_gap(values: Floats) -> float: ...

They are compiled when the package is built; `native` says how. One that was not, or that has been
edited since, is compiled at its first call. No fast-math flag is set, so compiled and interpreted
kernels give the same bits. They are serial and release the GIL; `threads` runs them side by side.
"""

import gc
import inspect
import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from julei.compute import progress
from julei.compute.native import signatures
from julei.compute.native.signatures import Signature

_SECONDS_PER_WAIT = 0.1

unregistered: list[Callable[..., Any]] = []  # The inner functions that Numba does not know yet
_compiling, _loading = threading.Lock(), threading.Lock()
if hasattr(os, "register_at_fork"):
    for _lock in _loading, _compiling:
        os.register_at_fork(
            before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
        )


def inner[**P, R](function: Callable[P, R]) -> Callable[P, R]:
    """Mark a function that kernels call. It may not create arrays, nor return them."""
    unregistered.append(function)
    return function


class Kernel[**P, R]:
    """An entry from Python into a loop over arrays and numbers."""

    def __init__(self, function: Callable[P, R]) -> None:
        self.function = function
        self.__module__ = function.__module__
        # Replaced, never changed, since other threads may be reading it.
        self._entries: dict[Signature, Callable[[tuple[Any, ...]], Any]] = {}

    def __reduce__(self) -> str:
        return self.function.__qualname__

    def interpreted(self, *args: P.args, **kwargs: P.kwargs) -> R:
        with np.errstate(all="ignore"):
            return self.function(*args, **kwargs)

    def compiled(self, *args: P.args, **kwargs: P.kwargs) -> R:
        given = inspect.signature(self.function).bind(*args, **kwargs).args if kwargs else args
        for entry in self._entries.values():
            if (result := entry(given)) is not NotImplemented:
                return result
        for signature in self._signatures_for(given):
            if signature not in self._entries:
                self._prepare(signature)
            if (result := self._entries[signature](given)) is not NotImplemented:
                return result
        raise TypeError(f"{self.function.__name__} cannot take these arguments.")

    __call__ = interpreted if os.environ.get("NUMBA_DISABLE_JIT") == "1" else compiled

    def _signatures_for(self, arguments: tuple[Any, ...]) -> Iterator[Signature]:
        """Those that the build compiles and that may fit, and then the arguments' own."""
        arrays = signatures.arrays_in(signatures.parameters(self.function), arguments)
        for signature in signatures.listed(self.function):
            if signatures.fits(signature, arrays):
                yield signature
        yield self._unlisted(arrays)

    def _unlisted(self, arrays: signatures.Arrays) -> Signature:
        """The tests watch this, to keep the list of signatures complete."""
        return signatures.of(arrays)

    def _prepare(self, signature: Signature) -> None:
        from julei.compute.native import store

        if not self._load(signature):
            folder = store.writable_folder()
            _aside(lambda: self._compile(signature, folder), is_kept=folder is not None)

    def _load(self, signature: Signature) -> bool:
        """Link the fastest stored code that this machine can run, if there is any."""
        from julei.compute.native import loader, processors, store

        with _loading:
            if signature in self._entries:
                return True
            for processor in processors.supported():
                if code := store.find(store.file_name(self.function, signature, processor)):
                    with suppress(OSError, RuntimeError):
                        self._entries = self._entries | {signature: loader.load(code)}
                        return True
        return False

    def _compile(self, signature: Signature, folder: Path | None) -> None:
        from julei.compute.native import compiler, loader, processors, store

        if self._load(signature):  # Another thread or process has compiled it meanwhile.
            return
        best = processors.supported()[0]
        try:
            code = compiler.compile_kernel(self.function, signature, best)
            entry = loader.load(code)
        except OSError, RuntimeError:
            entry = compiler.just_in_time(self.function)
        else:
            if folder is not None:
                with suppress(OSError):  # The disk is full.
                    store.write(folder, store.file_name(self.function, signature, best), code)
        with _loading:
            self._entries = self._entries | {signature: entry}


def kernel[**P, R](function: Callable[P, R]) -> Kernel[P, R]:
    """Make a `Kernel` of a plain function, whose parameters must all be annotated."""
    return Kernel(function)


def _aside(work: Callable[[], None], is_kept: bool) -> None:
    """The compiler cannot be interrupted, so it gets a thread that Ctrl-C may abandon."""
    done: Future[None] = Future()

    def run() -> None:
        try:
            with _compiling, _without_collecting():
                work()
        except Exception as error:
            done.set_exception(error)
        else:
            done.set_result(None)

    threading.Thread(target=run, daemon=True).start()
    while wait([done], timeout=_SECONDS_PER_WAIT).not_done:
        progress.report_compiling(_SECONDS_PER_WAIT, is_kept)
    done.result()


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
