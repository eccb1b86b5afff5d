"""Every space knows the file that it came from, so that no output replaces it."""

import numpy as np
import pandas as pd
import pytest

import julei as jl

VALUES = np.random.default_rng(0).random((12, 4))

FROM_TABLE = {
    "distances": jl.distances,
    "tree": jl.hierarchical,
    "cut": lambda table: jl.hierarchical(table).cut(2),
    "preclusters": lambda table: jl.hierarchical(table, precluster=4),
    "trimmed": lambda table: jl.hierarchical(table, trim=0.2, neighbors=3),
    "trimmed distances": lambda table: jl.hierarchical(jl.distances(table), trim=0.2, neighbors=3),
    "frequencies": lambda table: jl.hierarchical(jl.distances(table), freq=np.arange(12)),
    "converted": lambda table: jl.similarities(table).to_distances(),
    "named leaves": lambda table: jl.Tree.from_linkage(
        jl.hierarchical(VALUES).linkage, table, names=list("abcdefghijkl")
    ),
    "spanning tree": jl.spanning_tree,
    "varclus": jl.varclus,
    "c-means": lambda table: jl.fuzzy_cmeans(table, 2),
    "equivalence": jl.fuzzy_equivalence,
    "dot": lambda table: jl.fuzzy_equivalence(table, "dot"),
}


@pytest.mark.parametrize("name", FROM_TABLE)
def test_a_table_s_file_reaches_the_result(name, tmp_path):
    path = tmp_path / "table.csv"
    pd.DataFrame(VALUES, columns=list("wxyz")).to_csv(path, index=False)
    assert FROM_TABLE[name](jl.read(path)).space.file == str(path.resolve())
    assert FROM_TABLE[name](VALUES).space.file is None


def test_a_matrix_s_file_reaches_the_result(tmp_path):
    near, far = tmp_path / "near.csv", tmp_path / "far.csv"
    near.write_text(",a,b,c\na,1,.5,.2\nb,.5,1,.3\nc,.2,.3,1\n")
    far.write_text(",a,b,c\na,0,5,2\nb,5,0,4\nc,2,4,0\n")
    similarities, distances = jl.Similarities.from_file(near), jl.Distances.from_file(far)
    assert similarities.file == str(near.resolve())
    for method in (jl.hierarchical, jl.varclus, jl.fuzzy_equivalence):
        assert method(similarities).space.file == str(near.resolve())
    for freq in (None, [1, 2, 3], [1, 0, 3]):
        assert jl.hierarchical(distances, freq=freq).space.file == str(far.resolve())
