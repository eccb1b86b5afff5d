import pandas as pd
import pytest

import julei as jl

DAYS = pd.to_datetime(["2020-01-01", "2021-06-01", "2022-03-01"]).repeat(2)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("values", [DAYS, DAYS - DAYS[0]])
def test_categories_that_are_dates_are_no_time_axis(values, ordered, tmp_path):
    table = pd.DataFrame({"x": [0.0, 1] * 3, "wave": pd.Categorical(values, ordered=ordered)})
    labels = [0, 0, 1, 1, 2, 2]
    partition = jl.Partition.from_labels(table, labels, metric="gower")
    assert partition.predict(table).tolist() == labels
    assert partition.tables()["centers"]["wave"].tolist() == values.unique().tolist()
    jl.save(partition, tmp_path / "model.json")
    assert jl.load(tmp_path / "model.json").predict(table).tolist() == labels


def test_a_wider_array_is_taken_only_if_the_variables_were_chosen_from_such_a_one():
    wide = [[0.0, 0, 5], [0, 1, 5], [9, 9, 5], [9, 8, 5]]
    assert jl.kmeans(wide, 2, columns=[0, 1]).predict(wide).tolist() == [0, 0, 1, 1]
    narrow = [row[:2] for row in wide]
    with pytest.raises(jl.InputError, match="have 3 columns"):
        jl.kmeans(narrow, 2).predict(wide)
    with pytest.raises(jl.InputError, match="have 3 columns"):
        jl.kmeans(narrow, 2, init=wide[1:3])
