"""PHYLIP's matrices and lists of pairs, and the line that spoils a matrix."""

import itertools

import numpy as np
import pytest

import julei as jl

SQUARE = np.triu(np.random.default_rng(0).integers(11, 99, (5, 5)), 1) / 100
SQUARE += SQUARE.T
SHAPES = {
    "square": lambda i: slice(None),
    "lower": lambda i: slice(i),
    "lower with diagonal": lambda i: slice(i + 1),
    "upper": lambda i: slice(i + 1, None),
    "upper with diagonal": lambda i: slice(i, None),
}
NAMES = {
    "short": (["elm", "oak", "fir", "yew", "ash"], "{:<10} "),
    "long": ([f"gi|{i}|Escherichia_coli.fna" for i in range(5)], "{}\t"),
    "Chinese": (["北京", "天津", "河北", "山西", "内蒙古"], "{} "),
    "numbers": (["101", "102", "103", "104", "105"], "{:<10} "),
    "strict": (["Homo sapie", "Pan troglo", "Gorilla", "Orangutan_", "Mus 2"], "{:<10}"),
    "strict and full": ([f"Sequence{letter}_" for letter in "ABCDE"], "{}"),
    "numbered": ([f"Strain {i}" for i in range(1, 6)], "{:<10} "),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize("per_line", [2, 9])
def test_phylip(saved, shape, names, per_line):
    names, form = NAMES[names]
    text = "    5\n"
    for i, name in enumerate(names):
        cells = [f"{value:.4f}" for value in SQUARE[i, SHAPES[shape](i)]]
        lines = map(" ".join, itertools.batched(cells, per_line, strict=False))
        text += form.format(name) + "\n ".join(lines) + "\n"
    found = jl.Distances.from_file(saved(text))
    assert found.names.tolist() == names
    np.testing.assert_array_equal(found.square, SQUARE)


@pytest.mark.parametrize(
    "header", ["", "from,to,distance\n", "样品1,样品2,距离\n", ",Var1,Var2,value\n"]
)
@pytest.mark.parametrize("sep", [",", "\t", " "])
@pytest.mark.parametrize(
    "names", [["elm", "oak", "fir", "yew", "ash"], list("甲乙丙丁戊"), list("12345")]
)
@pytest.mark.parametrize("kept", [int.__lt__, int.__ne__, int.__le__, lambda i, j: True])
def test_pairs(saved, header, sep, names, kept):
    pairs = [(i, j) for i in range(5) for j in range(5) if kept(i, j)]
    lines = [f"{names[i]},{names[j]},{SQUARE[i, j]}\n" for i, j in pairs]
    if header.startswith(","):
        lines = [f"{number},{line}" for number, line in enumerate(lines, 1)]
        header = f'""{header}'
    found = jl.Distances.from_file(saved((header + "".join(lines)).replace(",", sep)))
    assert found.names.tolist() == names
    np.testing.assert_array_equal(found.square, SQUARE)


@pytest.mark.parametrize(
    "text",
    [
        "a b 1\na c 2\nb c 3\n",
        "1 2 1\n1 3 2\n2 3 3\n",
        "x,y,n,dist\na,b,9,1\nc,a,8,2\nc,b,7,3\n",
        "a;b;1,0\na;c;2,0\nb;c;3,0\n",
        "3\n a b c\na 0 1 2\nb 1 0 3\nc 2 3 0\n",
        "3\na,0,1,2\nb,1,0,3\nc,2,3,0\n",
        "2020\na 0 1 2\nb 1 0 3\nc 2 3 0\n",
        "1\n2 3\n",
    ],
)
def test_small_matrices(saved, text):
    assert jl.Distances.from_file(saved(text)).condensed.tolist() == [1, 2, 3]


def test_pairs_in_a_sheet(workbook):
    rows = [["one", "other", "r"], ["a", "b", 0.5], ["a", "c", -0.2], ["c", "b", 0.1]]
    square = jl.Similarities.from_file(workbook(a=rows)).square
    assert square.tolist() == [[1, 0.5, -0.2], [0.5, 1, 0.1], [-0.2, 0.1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b 1\na c 2\nb c 3\na d 4\nc d 5\n", "no value for the pair 'b', 'd'"),
        ("a b 1\na c 2\nb c NA\n", "no value for the pair 'b', 'c'"),
        ("a b 1\na c 2\nb c 3\nb a 4\n", "'a', 'b' has 1 in line 1, but 4 in line 4"),
        ("a b 1\na c far\nb c 3\n", "Line 2 has 'far'"),
        ("a b 1 5\na c 2 6\nb c 3 7\n", "Name the right one"),
        ("4\na\nb 1\nc 2 3\n", "gives 4 objects, but the matrix has 3 rows"),
        ("4\na\nb 1\nc 2\nd 4 5 6\n", r"Line 4 \('c'\) has 1 number, .* needs 2"),
        ("3\na 0 1 2\nb 1 0 3\nc 2 3 x\n", r"line 4 \('c'\) has 'x'"),
        ("a\nb 1\nc 2 3\nd 4 5\ne 6 7 8 9\n", r"Line 4 \('d'\) has 2 numbers, .* needs 3"),
        ("a 0\nb 1 0\nc 2 0\nd 4 5 6 0\n", r"Line 3 \('c'\)"),
        ("a 0\nb 1 0\nc 2 3 3 0\nd 4 5 6 0\n", r"Line 3 \('c'\) has 4"),
        ("0 1 2 4\n0 3\n0 6\n0\n", "Line 2 has 2"),
        (",a,b,c,d\na,0,1,2,4\nb,1,0,3\nc,2,3,0,6\nd,4,5,6,0\n", r"Line 3 \('b'\) .* square"),
    ],
)
def test_the_fault_is_named(saved, text, message):
    with pytest.raises(jl.InputError, match=message):
        jl.Distances.from_file(saved(text))
