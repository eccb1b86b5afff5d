"""No edit to an array that a result hands out can reach the result."""

import copy
import pickle
from contextlib import suppress

import numpy as np
import pytest

import julei as jl
from julei.text.result import Result
from julei.variables.components import Component

X = np.random.default_rng(0).random((20, 4))
SIZES = np.full(20, 3)

RESULTS = {
    "distances": lambda: jl.distances(X),
    "given distances": lambda: jl.Distances.from_matrix([1, 2, 3]),
    "similarities": lambda: jl.similarities(X),
    "tree": lambda: jl.hierarchical(X, freq=SIZES),
    "cut": lambda: jl.hierarchical(X).cut(2),
    "given tree": lambda: jl.Tree.from_linkage(jl.hierarchical(X).linkage),
    "eml": lambda: jl.hierarchical(X, "eml"),
    "density": lambda: jl.hierarchical(X, "twostage", neighbors=3),
    "preclusters": lambda: jl.hierarchical(X, precluster=5),
    "cut of preclusters": lambda: jl.hierarchical(X, precluster=5).cut(2),
    "cut of means": lambda: jl.hierarchical(X, freq=SIZES, rmsstd=X[:, 0]).cut(2),
    "spanning tree": lambda: jl.spanning_tree(X),
    "equivalence": lambda: jl.fuzzy_equivalence(X),
    "given relation": lambda: jl.fuzzy_equivalence(jl.similarities(X, "max_min")),
    "c-means": lambda: jl.fuzzy_cmeans(X, 2),
    "weighted c-means": lambda: jl.fuzzy_cmeans(X, 2, variable_weights=[1, 2, 3, 4]),
    "varclus": lambda: jl.varclus(X, max_k=2),
}


def arrays_in(value, path="result", depth=2):
    """Every array among the public attributes, with the way to it."""
    if isinstance(value, np.ndarray):
        yield path, value
    elif isinstance(value, list | tuple | dict):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from arrays_in(each, f"{path}[{key}]", depth)
    elif isinstance(value, Result | Component) and depth:
        for name in (name for name in dir(value) if not name.startswith("_")):
            with suppress(jl.InputError):  # Such as the centres of a matrix
                yield from arrays_in(getattr(value, name), f"{path}.{name}", depth - 1)


def pickled(result):
    return pickle.loads(pickle.dumps(result))


@pytest.mark.parametrize("again", [lambda result: result, copy.copy, copy.deepcopy, pickled])
@pytest.mark.parametrize("name", RESULTS)
def test_every_array_is_read_only_or_built_anew(name, again):
    result = RESULTS[name]()
    assert dict(arrays_in(result))  # This also fills what is cached.
    result = again(result)
    first, second = dict(arrays_in(result)), dict(arrays_in(result))
    shared = [path for path in first if np.shares_memory(first[path], second[path])]
    assert shared
    assert [path for path in shared if first[path].flags.writeable] == []


def test_a_read_only_tree_still_works(kernels):
    tree = pickled(jl.hierarchical(X))
    with pytest.raises(ValueError, match="read-only"):
        tree.children[0, 0] = 10**9
    assert tree.cut(3).labels.tolist() == jl.hierarchical(X).cut(3).labels.tolist()
