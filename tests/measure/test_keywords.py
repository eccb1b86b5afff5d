import inspect

import pytest

import julei as jl
from julei.measure.keywords import DESCRIPTIONS, Shared, SpaceKeywords

ROWS = [[0.0, 1], [1, 0], [9, 9]]


def test_every_keyword_has_a_default_and_a_description():
    assert set(SpaceKeywords.__annotations__) <= set(vars(Shared()))
    assert set(SpaceKeywords.__annotations__) - set(DESCRIPTIONS) == {"metric"}


def test_the_keywords_are_spelt_out():
    parameters = inspect.signature(jl.kmeans).parameters
    assert list(parameters)[-4:] == ["na", "seed", "threads", "progress"]
    assert parameters["missing"].default == "error"
    assert "\nvariable_weights\n    A weight" in inspect.getdoc(jl.kmeans)


def test_an_unknown_keyword_names_the_function():
    with pytest.raises(TypeError, match=r"kmeans\(\) got .* 'colums'. Did you mean 'columns'"):
        jl.kmeans(ROWS, 2, colums=[0])
    with pytest.raises(TypeError, match=r"varclus\(\) got .* 'scale'"):
        jl.varclus(ROWS, scale="zscore")
    with pytest.raises(TypeError, match=r"Partition.from_labels\(\) got .* 'sort'"):
        jl.Partition.from_labels(ROWS, [0, 0, 1], sort=True)


def test_given_classes_and_trees_take_the_keywords_of_distances():
    keywords = {"metric": "cityblock", "exclude": 1, "threads": 1, "progress": False}
    assert jl.Partition.from_labels(ROWS, [0, 0, 1], **keywords).centers.tolist() == [[0.5], [9]]
    tree = jl.Tree.from_linkage([[0, 1, 1, 2], [2, 3, 9, 3]], ROWS, **keywords)
    assert tree.cut(2).centers.tolist() == [[0.5], [9]]
