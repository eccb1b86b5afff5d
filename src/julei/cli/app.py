"""The subcommands, and how the process ends."""

import os
import signal
import sys
import threading
import warnings
from _thread import interrupt_main
from collections.abc import Sequence
from functools import partial
from typing import Any

from cyclopts import App, CycloptsError, Parameter

import julei as jl
from julei.cli.analyses import subcommand
from julei.cli.choose import choose_k
from julei.cli.inspect import inspect
from julei.cli.messages import note, with_flags
from julei.cli.options import CUT, CUT_EDGES, CUT_LEVEL, CUT_TREE, MATRIX_INPUT
from julei.cli.predict import predict
from julei.cli.sas import sas
from julei.cli.usage import explained, refuse_fractions
from julei.compute.warning_filters import own_warning_filters

app = App(
    name="julei",
    help="Cluster analysis (聚类分析) of a table in a file.",
    version=jl.__version__,
    default_parameter=Parameter(negative_iterable=(), negative_none=()),
    suppress_keyboard_interrupt=False,
    help_format="markdown",
    config=refuse_fractions,  # It sees the flags as they were typed.
)
app.command(inspect)
app.command(sas)
app.command(subcommand(jl.hierarchical, CUT_TREE, MATRIX_INPUT))
app.command(subcommand(jl.kmeans))
app.command(subcommand(jl.kmeans_path, CUT))
app.command(subcommand(jl.adaptive_kmeans))
app.command(subcommand(jl.leader, MATRIX_INPUT))
app.command(subcommand(jl.segment, CUT))
app.command(subcommand(jl.breaks, CUT))
app.command(subcommand(jl.fuzzy_equivalence, CUT, CUT_LEVEL, MATRIX_INPUT))
app.command(subcommand(jl.fuzzy_cmeans))
app.command(subcommand(jl.spanning_tree, CUT_TREE, CUT_EDGES, MATRIX_INPUT))
app.command(subcommand(jl.evaluate))
app.command(subcommand(jl.compare, MATRIX_INPUT))
app.command(subcommand(choose_k, MATRIX_INPUT))
app.command(predict)
app.command(subcommand(jl.distances))
app.command(subcommand(jl.similarities))
app.command(subcommand(jl.varclus, MATRIX_INPUT))
app.register_install_completion_command(help="Let the shell complete commands and flags on Tab.")


def run(arguments: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    try:
        with own_warning_filters(), warnings.catch_warnings(record=True) as warned:
            app(arguments, exit_on_error=False, print_error=False, result_action="return_value")
        for message in dict.fromkeys(str(warning.message) for warning in warned):
            note(message)
        sys.stdout.flush()
    except (jl.InputError, CycloptsError) as error:
        message = explained(error, app) if isinstance(error, CycloptsError) else str(error)
        note(f"error: {with_flags(message)}")
        return 2
    except MemoryError:
        note("error: There is not enough memory for this job.")
        return 2
    return 0


class _Terminated(KeyboardInterrupt):
    """`kill` ends the command as Ctrl-C does, so that no draft of an output stays behind."""


def _terminate(*_: object) -> None:
    raise _Terminated


def _interrupt_again(lost: Any, is_ending: bool = False) -> None:
    """Python ignores what is raised in a finalizer or a callback of the garbage collector."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        number = signal.SIGTERM if isinstance(lost.exc_value, _Terminated) else signal.SIGINT
        threading.Timer(0.01, interrupt_main, [number]).start()
        sys.unraisablehook = partial(_interrupt_again, is_ending=True)
    elif not is_ending:
        sys.__unraisablehook__(lost)


def main() -> None:
    if hasattr(sys.stdout, "reconfigure"):  # A console may lack some of the characters.
        sys.stdout.reconfigure(errors="replace")
    signal.signal(signal.SIGTERM, _terminate)
    sys.unraisablehook = _interrupt_again
    try:
        sys.exit(run())
    except KeyboardInterrupt as stop:
        note("interrupted")
        os._exit(143 if isinstance(stop, _Terminated) else 130)  # Not waiting for other threads.
    except BrokenPipeError:  # As after `| head`.
        os._exit(141)
    except OSError as error:  # As when stdout is a file on a full disk.
        note(f"error: {error}")
        os._exit(2)
