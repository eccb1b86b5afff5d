"""Saying on stderr what a long job is doing. A short job shows nothing, and never imports Rich."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from string.templatelib import Template

lazy from rich.console import Console
lazy from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

lazy from julei.text.wording import Phrase

type Activity = Template | None  # A t-string, so that it can be translated. None shows nothing.

QUIET_SECONDS = 1.0


class _Display:
    """Rich's bar on a terminal. A log or a notebook gets a plain line every five seconds."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.due = self.started + QUIET_SECONDS
        self.bar: Progress | None = None

    def draw(self, activity: Template, fraction: float | None) -> None:
        now = time.monotonic()
        if now < self.due:
            return
        text = _worded(t"{activity}, {now - self.started:.0f} s")
        self.bar = self.bar or _new_bar()
        if self.bar is None:
            share = "" if fraction is None else f" ({fraction:.0%})"
            print(text + share, file=sys.stderr, flush=True)
            self.due = now + 5
            return
        for task in self.bar.task_ids:  # Rich cannot take a task's total back to unknown.
            self.bar.remove_task(task)
        percent = int(100 * (fraction or 0))
        self.bar.add_task(text, total=None if fraction is None else 100, completed=percent)
        self.bar.start()
        self.due = now + 0.1

    def erase(self) -> None:
        if self.bar:
            self.bar.stop()
            self.bar = None


def _new_bar() -> Progress | None:
    """None where stderr cannot redraw a line."""
    if not (sys.stderr.isatty() and (console := Console(stderr=True)).is_interactive):
        return None
    return Progress(
        BarColumn(20), TaskProgressColumn(), TextColumn("{task.description}", markup=False),
        console=console, auto_refresh=False, transient=True,
        redirect_stdout=False, redirect_stderr=False,  # Other threads use these streams too.
    )  # fmt: skip


def _worded(words: Template) -> str:
    return str(Phrase(words))


_display: ContextVar[_Display | None] = ContextVar("display", default=None)
_is_muted = ContextVar("is_muted", default=False)
_seconds_compiling = 0.0


@contextmanager
def shown(wanted: bool | None) -> Iterator[None]:
    """Show the reports made within. With None, only if stderr is a terminal."""
    muting, outer = _is_muted.set(wanted is False), _display.get()
    if wanted is None:
        wanted = sys.stderr is not None and sys.stderr.isatty()
    display = (outer or _Display()) if wanted else None  # A job within a job shares its bar.
    token = _display.set(display)
    try:
        yield
    finally:
        _display.reset(token)
        _is_muted.reset(muting)
        if display and not outer:
            display.erase()


def mute() -> None:
    """Silence a worker thread, so that only the caller's thread reports."""
    _is_muted.set(True)


def report(activity: Activity, fraction: float | None = None) -> None:
    """Say what is being done, and how much of it is done."""
    if activity and (display := _display.get()):
        display.draw(activity, fraction)


def report_compiling(seconds: float, is_kept: bool) -> None:
    """Count this wait for the compiler, and say once why the job waits, unless `progress=False`.

    It is said in a notebook or a log too, or users would think that Julei is always so slow.
    """
    global _seconds_compiling
    if _is_muted.get() or sys.stderr is None:
        return
    before, _seconds_compiling = _seconds_compiling, _seconds_compiling + seconds
    if before <= QUIET_SECONDS < _seconds_compiling:
        if display := _display.get():
            display.erase()
        note = t"Compiling Julei's loops. This takes some seconds, once after installing."
        if not is_kept:
            note = (
                t"Compiling Julei's loops. To have that done only once, set NUMBA_CACHE_DIR to a "
                t"folder that can be written."
            )
        print(_worded(note), file=sys.stderr, flush=True)
    report(t"Compiling")
