"""The command as a process: its signals and its exit status.

Every import here is lazy, so that it happens within `main`, where Ctrl-C is handled.
"""

lazy import _thread
lazy import atexit
lazy import gc
lazy import io
lazy import os
lazy import signal
lazy import sys
lazy import threading
lazy from functools import partial
lazy from types import FrameType
lazy from typing import NoReturn

lazy from julei.cli import app
lazy from julei.cli.messages import note
lazy from julei.text.wording import Phrase, set_language

_OBJECTS_PER_COLLECTION = 100_000  # Enough to import matplotlib without a pause


class _Terminated(KeyboardInterrupt):
    """`kill` ends the command as Ctrl-C does, so that no half-written output stays behind."""


def main() -> None:
    status = None

    def skip_cleanup() -> None:
        """Python would go on to free every object, one by one. The system does it at once."""
        if status is not None:
            os._exit(status)

    try:
        atexit.register(skip_cleanup)  # The first to be registered runs last.
        # Importing makes many objects and no garbage. Searching them for it only costs time.
        gc.disable()
        _interrupted()
        _on_signals(_end)  # Until the work starts, there is nothing to clean up.
        if isinstance(sys.stdout, io.TextIOWrapper):  # A console may lack some of the characters.
            sys.stdout.reconfigure(errors="replace")
        status = app.run(before_work=_start_work)
        sys.stdout.flush()
        _on_signals(signal.SIG_DFL)
    except KeyboardInterrupt as stop:
        _end(signal.SIGTERM if isinstance(stop, _Terminated) else signal.SIGINT)
    except BrokenPipeError:  # As after `| head`
        os._exit(141)
    except OSError as error:  # As when stdout is a file on a full disk
        note(t"error: {error}")
        os._exit(2)
    sys.exit(status)


def _interrupted() -> str:
    """The last line. `main` words it early, so that a signal handler need import nothing."""
    if lang := app.language_in(sys.argv[1:]):
        set_language(lang)
    return f"julei: {Phrase('interrupted')}"


def _end(number: int, _frame: object = None) -> NoReturn:
    _on_signals(signal.SIG_IGN)
    print(_interrupted(), file=sys.stderr, flush=True)
    os._exit(128 + number)  # Do not wait for other threads.


def _start_work() -> None:
    """From now on a signal raises an exception, so that half-written files are removed."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    gc.enable()
    sys.unraisablehook = _repeat_if_lost
    _on_signals(_stop)


def _on_signals(handler: signal._HANDLER) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:  # A background job ignores Ctrl-C.
            signal.signal(number, handler)


def _stop(number: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, but not during an import.

    A library that is being imported may swallow the exception, or print it and raise another.
    """
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    if frame is None:
        raise _Terminated if number == signal.SIGTERM else KeyboardInterrupt
    _repeat(number)


def _repeat(number: int) -> None:
    threading.Timer(0.005, _thread.interrupt_main, [number]).start()


def _repeat_if_lost(lost: sys.UnraisableHookArgs, is_ending: bool = False) -> None:
    """Python ignores what is raised in a finalizer or a callback of the garbage collector."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        _repeat(signal.SIGTERM if isinstance(lost.exc_value, _Terminated) else signal.SIGINT)
        sys.unraisablehook = partial(_repeat_if_lost, is_ending=True)
    elif not is_ending:
        sys.__unraisablehook__(lost)
