"""Running blocks of work on one shared pool of threads.

Blocks are fixed by the size of the problem, never by the number of threads, and their results come
back in order: so the thread count changes no result. A block should take under 0.1 s, since Ctrl-C
and progress are served between blocks.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any

lazy from threadpoolctl import ThreadpoolController

from julei.compute import progress
from julei.compute.progress import Activity
from julei.text.errors import check_count

_threads: ContextVar[int | None] = ContextVar("threads", default=None)


@dataclass(frozen=True)
class Job:
    """The caller's `threads` and `progress`. A result keeps them for what it computes later."""

    threads: int | None = None
    progress: bool | None = None

    @contextmanager
    def running(self) -> Iterator[None]:
        count = _threads.get() if self.threads is None else check_count("threads", self.threads)
        token = _threads.set(count)
        try:
            with progress.shown(self.progress):
                yield
        finally:
            _threads.reset(token)


def in_blocks[R](
    task: Callable[[int, int], R], count: int, size: float, activity: Activity
) -> list[R]:
    """Call `task(start, stop)` on each block of `range(count)`, and list the results in order."""
    step = max(1, int(size))
    if 0 < count <= step:
        return [task(0, count)]
    starts = range(0, count, step)
    results: list[Any] = [None] * len(starts)
    waiting = list(reversed(range(len(starts))))

    def work() -> None:
        while True:
            try:
                block = waiting.pop()
            except IndexError:
                return
            results[block] = task(starts[block], min(starts[block] + step, count))
            progress.report(activity, (block + 1) / len(starts))  # Silent in the pool

    workers = min(_threads.get() or os.process_cpu_count() or 1, len(starts))
    helpers = [_pool().submit(work) for _ in range(workers - 1)]
    try:
        work()
    finally:
        waiting.clear()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return results


def in_waves[R](
    task: Callable[[int, int], R], count: int, size: float, activity: Activity
) -> Iterator[R]:
    """As `in_blocks`, but eight blocks at a time, where all results at once would be too large.

    Progress is reported as if each item were paired with the later ones.
    """
    step = max(1, int(size))
    for wave in range(0, count, 8 * step):
        progress.report(activity, 1 - (1 - wave / count) ** 2)

        def block(first: int, last: int, wave: int = wave) -> R:
            return task(wave + first, wave + last)

        yield from in_blocks(block, min(8 * step, count - wave), step, None)


def interruptibly[R](task: Callable[[], R], steps: float) -> R:
    """Call what cannot be cut into blocks, such as LAPACK, so that Ctrl-C need not wait for it."""
    if steps < 1e8:
        return task()
    worker = ThreadPoolExecutor(1, "julei", initializer=progress.mute)
    try:
        return worker.submit(task).result()
    finally:
        worker.shutdown(wait=False)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(os.cpu_count(), "julei", initializer=progress.mute)


class _SerialBlas:
    """Holds BLAS to one thread while any caller is inside, so that the pool has the cores."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit = _blas().limit(limits=1, user_api="blas")
            self._callers += 1

    def __exit__(self, *error: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.restore_original_limits()


@cache
def _blas() -> Any:
    return ThreadpoolController()


serial_blas = _SerialBlas()

if hasattr(os, "register_at_fork"):  # Threads do not survive a fork.
    os.register_at_fork(after_in_child=_pool.cache_clear)
    os.register_at_fork(after_in_child=serial_blas.reset)
