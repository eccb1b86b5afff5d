import io
import re
import sys

import pytest

from julei.compute import progress
from julei.text.wording import language

HIDE_CURSOR, SHOW_CURSOR, ERASE_LINE = "\x1b[?25l", "\x1b[?25h", "\x1b[2K"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def at_once(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")


def test_a_log_gets_plain_lines_in_the_language_that_is_set(capsys):
    with language("zh"), progress.shown(True):
        progress.report(t"Merging, {1200:,} clusters left", 0.5)
    assert re.fullmatch(r"正在并类，还剩 1,200 类，已用 \d+ 秒 \(50%\)\n", capsys.readouterr().err)


def test_a_terminal_gets_one_bar_which_is_erased_even_after_ctrl_c(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with pytest.raises(KeyboardInterrupt), progress.shown(None):
        with progress.shown(None):
            progress.report(t"Merging", 0.5)
        assert SHOW_CURSOR not in terminal.getvalue()
        raise KeyboardInterrupt
    drawn, after = terminal.getvalue().split(SHOW_CURSOR)
    assert drawn.count(HIDE_CURSOR) == 1
    assert "Merging" in drawn and "50%" in drawn
    assert after.endswith(ERASE_LINE)


def test_a_terminal_that_cannot_redraw_gets_plain_lines(monkeypatch):
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with progress.shown(None):
        progress.report(t"Merging")
    assert re.fullmatch(r"Merging, \d+ s\n", terminal.getvalue())
