import os
import subprocess
import sys
from pathlib import Path

import matplotlib as mpl
import pytest
from fontTools.ttLib import TTFont

# matplotlib has listed three fonts that have 北; then the first two, one of each family, go bad.
SCRIPT = """
import sys, pathlib, matplotlib.font_manager as fonts, julei as jl, pandas as pd
fonts.findSystemFonts = lambda *_, **__: []  # Only these are installed.
manager = fonts.fontManager
manager.ttflist = [font for font in manager.ttflist if font.name.startswith(("DejaVu", "Last"))]
for name in "abc":
    manager.addfont(f"{name}.ttf")
for name in "ab":
    file = pathlib.Path(f"{name}.ttf")
    exec(sys.argv[1])
tree = jl.hierarchical(pd.Series([1, 2, 4], ["北", "b", "c"]))
for name in ("t.png", "t.pdf", "t.svg"):
    jl.save(tree, name, k=2)
"""


@pytest.mark.parametrize(
    "damage",
    [
        "file.unlink()",
        "file.write_bytes(b'')",
        "file.write_bytes(file.read_bytes()[:5000])",
        "file.write_bytes(pathlib.Path('garbled').read_bytes())",
    ],
)
def test_a_faulty_font_is_passed_over(damage, tmp_path):
    font = TTFont(Path(mpl.get_data_path(), "fonts", "ttf", "cmss10.ttf"))
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord("北")] = "A"
    for name, family in {"a": "SimHei", "b": "Spare", "c": "Spare"}.items():
        for record in font["name"].names:
            record.string = family if record.nameID in (1, 16) else record.string
        font.save(tmp_path / f"{name}.ttf")
    outlines = TTFont(tmp_path / "a.ttf").reader.tables["glyf"]
    garbled = bytearray((tmp_path / "a.ttf").read_bytes())
    garbled[outlines.offset : outlines.offset + outlines.length] = b"\x7f" * outlines.length
    (tmp_path / "garbled").write_bytes(garbled)
    ended = subprocess.run(
        [sys.executable, "-c", SCRIPT, damage], cwd=tmp_path, capture_output=True, text=True,
        env=os.environ | {"MPLCONFIGDIR": str(tmp_path)},  # matplotlib may rewrite its list there.
    )  # fmt: skip
    assert (ended.returncode, ended.stderr) == (0, "")
    assert 'id="Cmss10-' in (tmp_path / "t.svg").read_text("utf-8").replace("cmss", "Cmss")
