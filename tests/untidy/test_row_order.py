"""The order of the rows must not cost a table its real links."""

import numpy as np
import pandas as pd
import pytest

import graphoid as gd
from tables_of import links


def athletes(rng, rows=400):
    sport, age = rng.integers(8, size=rows), rng.integers(18, 40, size=rows)
    height = rng.normal(size=8)[sport] + rng.normal(size=rows)
    weight = height + (age - 29) / 6 + rng.normal(size=rows)
    names = np.array(list("abcdefgh"))[sport]
    return pd.DataFrame({"sport": names, "age": age, "height": height, "weight": weight})


def with_strays(table):
    table = table.sort_values("sport")
    return pd.concat([table.drop(table.index[::20]), table.iloc[::20]])


def in_two_stretches(table):
    return pd.concat(table.iloc[start::2].sort_values("age") for start in (0, 1))


@pytest.mark.parametrize("reordered", [with_strays, in_two_stretches])
def test_a_table_that_is_nearly_sorted_keeps_its_graph(reordered):
    tables = [athletes(np.random.default_rng(seed)) for seed in range(10)]
    assert sum(gd.learn(reordered(t)).graph == gd.learn(t).graph for t in tables) >= 9


def test_two_causes_that_drift_keep_their_effect_and_gain_no_link():
    right = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        a, b = np.repeat(rng.normal(size=(2, 60)), 10, axis=1)
        found = gd.learn({"a": a, "b": b, "c": a + 0.3 * b + rng.normal(size=600)}).graph
        right += links(found) == {frozenset("ac"), frozenset("bc")}
    assert right >= 8
