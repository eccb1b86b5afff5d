import math
import os
import shutil
import subprocess
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest

from julei.cli.app import run
from julei.compute import kernel, progress
from tests.signatures import only_listed_signatures, unlisted_calls  # noqa: F401  Fixtures

ROOT = Path(__file__).parent.parent
mpl.use("Agg")
progress._seconds_compiling = math.inf  # As if said already: no test's stderr may depend on it.


def pytest_addoption(parser):
    purpose = "add the kernels' calls in these tests to those that the build compiles"
    parser.addoption("--list-signatures", action="store_true", help=purpose)


def absent(what):
    """What a developer may lack, CI must have."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is absent")


@pytest.fixture(scope="session")
def shared():
    """The folder of published cases and real files, which belong to others and lie outside."""
    folder = ROOT.parent / "shared"
    if not (folder / "cases").is_dir():
        absent("../shared")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture
def r(tmp_path):
    """Evaluates an R expression to numbers. Data frames are passed by name."""
    if not shutil.which("Rscript"):
        absent("R")

    def evaluate(expression, **frames):
        script = ""
        for name, frame in frames.items():
            frame.to_csv(tmp_path / f"{name}.csv", index=False)
            script += (
                f"{name} <- read.csv('{name}.csv', stringsAsFactors = TRUE, na.strings = '')\n"
            )
        script += f"cat(sprintf('%.17g', as.numeric({{{expression}}})))"
        printed = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, text=True)
        return np.array(printed.replace("NA", "nan").split(), float)

    return evaluate


@pytest.fixture(params=["interpreted", "compiled"])
def kernels(request, monkeypatch):
    """Runs a test with every kernel interpreted, and again with every kernel compiled."""
    monkeypatch.setattr(kernel.Kernel, "__call__", getattr(kernel.Kernel, request.param))


@pytest.fixture
def julei(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder. Returns its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def command(*arguments):
        status = run([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return command
