"""The quick look at all variables, against a table or a regression for each pair."""

import numpy as np
import pytest
from scipy.special import chdtrc, chdtri

import graphoid as gd
from graphoid.stats.citests.deviances import Question, deviances, g_squared
from graphoid.stats.citests.quick_look import FREEDOMS, Bounds, dull_variables, g_against_all
from graphoid.stats.preparation import statistics_of


def statistics(table):
    return statistics_of(gd.read_table(table))


def untidy_table(rng, rows, amounts, missing):
    """Weakly linked columns, whose categories have from 2 to 5 uneven levels."""
    cause, table = rng.normal(size=rows), {}
    for i in range(120):
        column = rng.normal(size=rows) + cause * rng.choice([0, 0, 0.3, 1])
        if i >= amounts:
            cuts = np.quantile(column, np.sort(rng.uniform(0.1, 0.9, rng.integers(1, 5))))
            column = rng.permutation(list("abcde"))[np.searchsorted(cuts, column)]
        table[f"v{i}"] = [None if rng.random() < missing else cell for cell in column.tolist()]
    return table


@pytest.mark.parametrize("rows", [150, 700])
def test_it_finds_each_g_squared(rows):
    rng = np.random.default_rng(0)
    sample = statistics(rng.integers(rng.integers(2, 5, 70), size=(rows, 70)))
    families = [[0], [15, 1], [3, 19, 9]]
    quick, _ = g_against_all(sample.counts, families, 20)
    for found, (child, *given) in zip(quick, families, strict=True):
        careful = g_squared(sample, child, given, np.arange(20, 70)[:, None])
        np.testing.assert_allclose(found, careful[:, 0], atol=1e-8)


@pytest.mark.parametrize(
    ("rows", "amounts", "missing"),
    [(40, 0, 0), (300, 0, 0), (2500, 0, 0), (300, 60, 0), (2500, 60, 0), (800, 60, 0.1)],
)
def test_it_passes_over_much_and_nothing_significant(rows, amounts, missing):
    rng = np.random.default_rng(0)
    sample = statistics(untidy_table(rng, rows, amounts, missing))
    everyone, chance = np.arange(sample.dataset.size), chdtrc(1, 4.0)
    families = [rng.choice(everyone, 1 + i % 3, replace=False).tolist() for i in range(40)]
    bounds = Bounds(*(chdtri((share * FREEDOMS).clip(1), chance) for share in (1, 0.9)))
    dull = dull_variables(sample, sample.counts, families, bounds)
    questions = [Question(f[0], f[1:], np.delete(everyone, f)) for f in families]
    dull = np.concatenate([row[each.others] for row, each in zip(dull, questions, strict=True)])
    significant = deviances(sample, questions).sizes() > 4
    assert significant.sum() > 20
    assert dull.mean() > 0.1
    assert not (dull & significant).any()


def test_a_family_with_a_curve_has_no_dull_variable():
    sample = statistics(untidy_table(np.random.default_rng(0), 500, 60, 0))
    terms = sample.terms.with_curves(sample.dataset.values, frozenset([(0, 1)]))
    curved, high = sample.with_terms(terms), np.full(len(FREEDOMS), 30.0)
    with_curve, without = dull_variables(curved, curved.counts, [[0, 1], [0]], Bounds(high, high))
    assert not with_curve.any()
    assert without.any()
    assert not without[1]


def test_it_allows_for_a_pair_that_groups_make_more_precise():
    rng, groups = np.random.default_rng(0), np.arange(200).repeat(10)
    level = rng.normal(size=200)[groups]
    dose = rng.permuted(np.tile(np.linspace(-1.6, 1.6, 10), (200, 1)), axis=1).ravel()
    table = {f"n{i}": rng.normal(size=2000) for i in range(32)}
    table |= {"level": level, "y": dose + 0.025 * level + 0.1 * rng.normal(size=2000)}
    table["c"] = rng.choice(list("abc"), 2000)
    fit = gd.check(gd.Dag([], table), table | {"id": groups}, group="id")
    assert [set(each.statement.variables) for each in fit.violations] == [{"level", "y"}]
