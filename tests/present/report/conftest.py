"""One browser for all the tests of the report."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from julei.present.report import page as report
from tests.conftest import absent


@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        absent("Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])


@pytest.fixture
def opened(browser):
    """Opens a report, and in the end fails on any error, dialog or request for anything else."""
    page, problems = browser.new_page(viewport={"width": 1200, "height": 900}), []
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))

    def open_file(path):
        address = Path(path).resolve().as_uri()

        def note_request(request):
            if not request.url.startswith((address, "blob:")):
                problems.append(request.url)

        page.on("request", note_request)
        page.goto(address)
        page.wait_for_selector("body[data-drawn]")
        return page

    yield open_file
    page.close()
    assert problems == []


@pytest.fixture
def without_pictures(monkeypatch):
    """The figures that matplotlib draws take most of the time of a report that has any."""
    monkeypatch.setattr(report, "_picture", lambda draw: {"png": "", "width": 1})
