"""The report and the workbook of Ward's tree: writing them, and opening the page in Chromium."""

import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks.jobs import Contender, Job, Lazy, blobs

jl, playwright = Lazy("julei"), Lazy("playwright.sync_api")
FOLDER = tempfile.TemporaryDirectory()
PAGE, BOOK = Path(FOLDER.name, "report.html"), Path(FOLDER.name, "tables.xlsx")
STATES = Path(__file__).parent.parent / "examples/us_arrests.csv"


def tree(n):
    return jl.hierarchical(blobs(n, 3))


def saved_as(path):
    """A copy of the tree, without what the last run left cached in it."""
    return Contender(lambda tree: jl.save(replace(tree), path))


def whole_command(_):
    arguments = ["hierarchical", STATES, "--scale", "zscore", "-o", PAGE]
    subprocess.run([sys.executable, "-m", "julei", *arguments], capture_output=True, check=True)


def seconds_to_slide(_):
    """From asking for the page to its first answer to the slider. The browser is running."""
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        page.goto(PAGE.as_uri())
        page.press("#k", "Home")
        page.wait_for_selector("body[data-drawn='1']")
        return time.perf_counter() - started


JOBS = [
    Job("report of 50 × 4, the whole command", lambda: None, Contender(whole_command)),
    Job("report of ward 1,000,000 × 3", partial(tree, 1_000_000), saved_as(PAGE)),
    Job(
        "report of ward 1,000,000 × 3, until its slider answers",
        partial(tree, 1_000_000),
        Contender(seconds_to_slide, prepare=lambda tree: jl.save(tree, PAGE), seconds=float),
    ),
    Job("workbook of ward 100,000 × 3", partial(tree, 100_000), saved_as(BOOK)),
]
