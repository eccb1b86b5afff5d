"""One line on stderr that says what a long job is doing. A short job shows nothing."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

QUIET_SECONDS = 1.0
_BAR = 20
_COMPILING = "Compiling Julei's loops. This takes some seconds, once after installing."
_COMPILING_AGAIN = (
    "Compiling Julei's loops. To have that done only once, set NUMBA_CACHE_DIR to a folder that "
    "can be written."
)


class _Line:
    """Redrawn in place on a terminal; in a log, a new line now and then."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.due = self.started + QUIET_SECONDS
        self.width = 0

    def draw(self, activity: str, fraction: float | None) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        bar = "" if fraction is None else f" [{'#' * int(fraction * _BAR):<{_BAR}}] {fraction:.0%}"
        text = f"{activity}{bar} {now - self.started:.0f} s"
        if sys.stderr.isatty():
            print(f"\r{text:<{self.width}}", end="", file=sys.stderr, flush=True)
            self.width, self.due = len(text), now + 0.1
        else:
            print(text, file=sys.stderr, flush=True)
            self.due = now + 5

    def erase(self) -> None:
        if self.width:
            print(f"\r{'':<{self.width}}\r", end="", file=sys.stderr, flush=True)


_line: ContextVar[_Line | None] = ContextVar("line", default=None)
_is_muted = ContextVar("is_muted", default=False)
_seconds_compiling = 0.0


@contextmanager
def shown(wanted: bool | None) -> Iterator[None]:
    """Show the reports made within. With None, only if stderr is a terminal."""
    muting = _is_muted.set(wanted is False)
    if wanted is None:
        wanted = sys.stderr is not None and sys.stderr.isatty()
    line = _Line() if wanted else None
    token = _line.set(line)
    try:
        yield
    finally:
        _line.reset(token)
        _is_muted.reset(muting)
        if line:
            line.erase()


def mute() -> None:
    """Say nothing from this thread, which only helps the caller's."""
    _is_muted.set(True)


def report(activity: str, fraction: float | None = None) -> None:
    """Say what is being done, and how much of it is done. An empty activity says nothing."""
    if activity and (line := _line.get()):
        line.draw(activity, fraction)


def report_compiling(seconds: float, is_kept: bool) -> None:
    """Count this wait for the compiler, and say once why the job waits, unless `progress=False`.

    It is said in a notebook or a log too, since the wait would pass for Julei's speed.
    """
    global _seconds_compiling
    if _is_muted.get() or sys.stderr is None:
        return
    before, _seconds_compiling = _seconds_compiling, _seconds_compiling + seconds
    if before <= QUIET_SECONDS < _seconds_compiling:
        if line := _line.get():
            line.erase()
        print(_COMPILING if is_kept else _COMPILING_AGAIN, file=sys.stderr, flush=True)
    report("Compiling")
