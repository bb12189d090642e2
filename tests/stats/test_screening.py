"""The screen of pairs in wide tables, and what the search must find in spite of it."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

import graphoid as gd
from graphoid.stats.sufficient.screening import pairs_apart


def labels(codes):
    return [f"level {code}" for code in codes]


def links(table):
    return {frozenset(edge[:2]) for edge in gd.learn(table).graph.edges}


def widened(table, rng, rows):
    return table | {f"z{i}": labels(rng.integers(3, size=rows)) for i in range(120)}


def test_pairs_are_apart_as_pearsons_test_says():
    rng, size = np.random.default_rng(0), 150
    levels = np.sort(rng.integers(2, 6, size))
    codes = rng.integers(levels[:, None], size=(size, 400))
    apart = pairs_apart(codes.astype(float), levels)
    for a, b in rng.integers(size, size=(300, 2)):
        table = np.zeros((levels[a], levels[b]))
        np.add.at(table, (codes[a], codes[b]), 1)
        assert apart[a, b] == (chi2_contingency(table, correction=False).pvalue > 30 / size)


def test_a_parent_that_shows_only_beside_another_is_found():
    rng, rows = np.random.default_rng(1), 3000
    table = {}
    for i in range(5):
        a, b = rng.normal(size=rows), rng.integers(3, size=rows)
        shift = 0.015 * (b == 1)
        table |= {f"a{i}": a, f"b{i}": labels(b), f"c{i}": a + shift + 0.03 * rng.normal(size=rows)}
    found = links(widened(table, rng, rows))
    assert all({f"b{i}", f"c{i}"} in found or {f"b{i}", f"a{i}"} in found for i in range(5))


@pytest.mark.parametrize("levels", [12, 30])
def test_a_link_through_the_rarer_levels_is_found(levels):
    rng, rows = np.random.default_rng(2), 3000
    shares = 1 / np.arange(3, levels + 3)
    kind = rng.choice(levels, rows, p=shares / shares.sum())
    size = 1.5 * (kind > levels / 2) * (-1.0) ** kind + rng.normal(size=rows)
    assert {"kind", "size"} in links(widened({"kind": labels(kind), "size": size}, rng, rows))


def test_repeated_rows_do_not_link_categories_of_many_levels():
    rng = np.random.default_rng(3)
    codes = rng.integers(50, size=(1000, 5))
    codes = rng.permutation(np.vstack([codes, codes[:400]]))
    assert not links({f"c{i}": labels(column) for i, column in enumerate(codes.T)})
