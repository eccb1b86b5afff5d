import itertools

import numpy as np
import pytest

import julei as jl

LABELS = {"words": ["p", "q", "r", "s", "t"], "numbers": ["1", "2", "3", "4", "5"]}
KEPT = {
    "square": lambda i, j: True,
    "lower": lambda i, j: j <= i,
    "upper": lambda i, j: j >= i,
    "strictly lower": lambda i, j: j < i,
    "strictly upper": lambda i, j: j > i,
}


def matrix(diagonal, whole=False):
    values = np.triu(np.random.default_rng(0).integers(11, 99, (5, 5)), 1) / (1 if whole else 100)
    return values + values.T + diagonal * np.eye(5)


def written(values, shape, sep, padded, down, across, corner=""):
    lines = [sep.join([corner] * bool(down) + across)] if across else []
    for i, row in enumerate(values):
        cells = [f"{value:g}" if KEPT[shape](i, j) else "" for j, value in enumerate(row)]
        lines.append(sep.join(down[i : i + 1] + [cell for cell in cells if cell or padded]))
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("shape", KEPT)
@pytest.mark.parametrize(("sep", "padded"), [(",", True), (",", False), (" ", False)])
@pytest.mark.parametrize("labels", ["none", "down", "across", "both", "corner", "numbers"])
def test_every_layout(saved, shape, sep, padded, labels):
    names = LABELS["numbers" if labels == "numbers" else "words"]
    down = names if labels not in ("none", "across") else []
    across = names if labels not in ("none", "down") else []
    for kind, values in [(jl.Distances, matrix(0, whole=True)), (jl.Similarities, matrix(1))]:
        text = written(values, shape, sep, padded, down, across, "town" * (labels == "corner"))
        found = kind.from_file(saved(text))
        np.testing.assert_array_equal(found.square, values, text)
        assert found.names.tolist() == (down or across or list(range(5))), text


@pytest.mark.parametrize(
    "text",
    [
        "  a b\nb 1\nc 2 3\n",  # As R prints a dist
        "  b c\na 1 2\nb   3\n",
        "3\na 0 1 2\nb 1 0 3\nc 2 3 0\n",  # PHYLIP
        "3\na\nb 1\nc 2 3\n",
        "Distances in km\n,a,b,c\na,-,1,2\nb,1,-,3\nc,2,3,-\nSource: an atlas\n",
        ",c,a,b\na,2,0,1\nb,3,1,0\nc,0,2,3\n",
        ";a;b;c\na;0;;\nb;1,0;0;\nc;2,0;3,0;0\n",
    ],
)
def test_usual_printouts(saved, text):
    found = jl.Distances.from_file(saved(text))
    assert (found.names.tolist(), found.condensed.tolist()) == (["a", "b", "c"], [1, 2, 3])


def test_small_whole_numbers_are_not_taken_for_labels(saved):
    for n, shape in itertools.product([2, 3, 4], KEPT):
        on_a_line = np.abs(np.subtract.outer(np.arange(n), np.arange(n)))
        text = written(on_a_line, shape, " ", False, [], [])
        frame = jl.data.files.read.read_matrix(saved(text), usual_diagonal=0)
        np.testing.assert_array_equal(jl.Distances.from_matrix(frame).square, on_a_line, text)


def test_a_triangle_longer_than_the_head(saved):
    values = np.abs(np.subtract.outer(*[np.random.default_rng(1).permutation(300)] * 2))
    text = written(values, "lower", " ", False, [], [])
    np.testing.assert_array_equal(jl.Distances.from_file(saved(text)).square, values)


def test_a_triangle_in_a_sheet(workbook):
    rows = [[], [None, None, "a", "b", "c"], [None, "a"], [None, "b", 1], [None, "c", 2, 3]]
    assert jl.Distances.from_file(workbook(a=rows)).condensed.tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0 1 2 5 4\n1 0 3 5 4\n", "neither a square nor a triangle"),
        ("5 1 2\n7 8 3\n", "neither a square nor a triangle"),
        (",a,b,c\na,0,1,2\nb,1,0,x\nc,2,3,0\n", "'x'"),
        (",a,b,c\na,0,1,2\nb,1,0,3\nc,2,4,0\n", "not symmetric"),
    ],
)
def test_refusals(saved, text, message):
    with pytest.raises(jl.InputError, match=message):
        jl.Distances.from_file(saved(text))
