"""Each family tests its own hard inputs. This checks that none is forgotten."""

import importlib
import json
from pathlib import Path

from tests.support import HARD_INPUTS

ROOT = Path(__file__).parent.parent


def items_tested_in(path):
    module = importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
    for name, test in vars(module).items():
        for mark in getattr(test, "pytestmark", []) if name.startswith("test_") else []:
            if mark.name == "parametrize" and mark.args[0] == "item":
                yield from (item["id"] for item in mark.args[1])


def test_every_item_is_given_to_a_test():
    paths = ROOT.glob("tests/*/**/test_*.py")
    paths = [path for path in paths if "@hard_inputs(" in path.read_text("utf-8")]
    tested = {name for path in paths for name in items_tested_in(path)}
    assert tested == {item["id"] for item in HARD_INPUTS}


def test_the_copy_is_whole(shared):
    assert json.loads((shared / "hard-inputs.json").read_text("utf-8")) == HARD_INPUTS
