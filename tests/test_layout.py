import ast
from pathlib import Path

import julei

LAYERS = """cli sas estimators fitting present working methods assess variables fuzzy
hierarchy dynamic ordered partition measure data compute text"""


def test_imports_point_down():
    rank, root = (
        {name: place for place, name in enumerate(LAYERS.split())},
        Path(julei.__file__).parent,
    )
    upwards = []
    for path in [*root.glob("*/**/*.py"), *root.glob("[a-z]*.py")]:
        own = rank[path.relative_to(root).parts[0].removesuffix(".py")]
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("julei."):
                upwards += [(path.name, node.module)] * (rank[node.module.split(".")[1]] < own)
    assert upwards == []
