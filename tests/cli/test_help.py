import difflib
import re
import shlex
import shutil
import tomllib

import pytest
from rich.cells import cell_len

import julei as jl
from julei.cli.commands import commands
from julei.text.wording import catalogue
from tests.text.templates import SOURCE

COMMANDS = commands()


def help_texts():
    """The English of every flag and paragraph of help, with a place where it is shown."""
    texts = {}
    for name, command in COMMANDS.items():
        flags, _, details = command.load()
        texts |= {flag.help.template: f"{name} {flag.usage}" for flag in flags}
        texts |= {paragraph.template: name for paragraph in details}
    return texts


def test_every_help_text_has_its_chinese_and_none_is_left_over():
    """After a docstring is reworded, this shows which key of help.toml must follow it."""
    texts = help_texts()
    keys = tomllib.loads((SOURCE / "text/zh/help.toml").read_text("utf-8"))["phrases"]
    left_over = [key for key in keys if key not in texts]
    missing = [
        f"{place}\n  now: {text}\n  was: {difflib.get_close_matches(text, left_over, 1, 0.4)}"
        for text, place in texts.items()
        if text not in catalogue("zh")["phrases"]
    ]
    assert not missing, "\n".join(missing)
    assert left_over == []


@pytest.mark.parametrize("lang", ["en", "zh"])
@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_help_opens_with_an_example_and_fits_80_columns(name, lang, julei, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    status, page, _ = julei(*name.split(), "--help", "--lang", lang)
    lines = page.splitlines()
    assert status == 0
    assert lines[2] == {"en": "Example:", "zh": "示例："}[lang]
    assert lines[3].startswith(f"  julei {name}")
    assert max(map(cell_len, lines)) <= 80
    assert "`" not in page
    if lang == "zh":
        assert not re.findall(r"(?i)(?<![-\w])(?:the|by|default|choices|usage)\b", page)


def test_rare_flags_come_last_and_k_first(julei):
    flags = re.findall(r"^  (-[-\w]+)", julei("hierarchical", "--help")[1], re.MULTILINE)
    wanted = ["-k", "--method", "--scale", "-o", "--sheet", "--penalty", "--threads"]
    assert [flag for flag in flags if flag in wanted] == wanted


@pytest.mark.parametrize("name", COMMANDS)
def test_the_example_runs(name, julei, examples, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copytree(examples, tmp_path, dirs_exist_ok=True)
    (tmp_path / "examples").symlink_to(examples)
    earlier = jl.kmeans(jl.read("us_arrests.csv"), 4)
    jl.save(earlier, "groups.csv")
    jl.save(earlier, "model.json")
    status, _, err = julei(name, *shlex.split(COMMANDS[name].example))
    assert status == 0, err
