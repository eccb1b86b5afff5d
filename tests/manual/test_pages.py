"""What holds of every page: its links lead somewhere, and its commands run."""

import re
import shlex
from pathlib import Path

import pytest

from julei.cli.commands import commands as known_commands

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), ROOT / "examples" / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def commands(page):
    """Those on the example tables, whether on a line of their own or within a sentence."""
    return re.findall(r"(?:^|`)julei (.*?examples/[^`\n]*)", page.read_text("utf-8"), re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_a_file_and_a_heading(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=name)
def test_commands_run(page, julei, examples, tmp_path):
    (tmp_path / "examples").symlink_to(examples)
    for command in commands(page):
        status, _, err = julei(*shlex.split(command))
        assert status == 0, (command, err)


def test_the_page_on_the_command_has_every_subcommand_and_no_other_flags(julei):
    page = prose(ROOT / "docs" / "command.md")
    subcommands = [each for each in known_commands() if not each.startswith("-")]
    assert set(re.findall(r"\[`([a-z-]+)`\]", page)) == set(subcommands)
    helps = "".join(julei(*each, "--help")[1] for each in [(), *zip(subcommands)])
    assert set(re.findall(r"--[a-z][a-z-]+", page)) <= set(re.findall(r"--[a-z][a-z-]+", helps))
