"""Tables that lack whole blocks of cells, against EM as a textbook has it."""

import numpy as np
import pytest

import graphoid as gd
from graphoid.stats.preparation import statistics_of
from graphoid.stats.sufficient.em import guess_of, shrunk
from graphoid.stats.sufficient.incomplete import IncompleteRows
from graphoid.stats.sufficient.terms import Terms
from tables_of import random_table


def test_rows_of_one_pattern_add_up_as_they_would_one_by_one():
    rng, size = np.random.default_rng(0), 60
    cells = random_table(0, size=size, degree=3, rows=2500)[1].to_numpy().copy()
    mean, covariance = cells.mean(axis=0) + 0.1, np.cov(cells.T)
    cells[:1500, 5:30] = cells[1500:1540, 20:58] = cells[1540:2400, [3, 7]] = np.nan
    cells[np.arange(2400, 2500), rng.integers(1, 50, 100)] = np.nan
    cells[:1500, 59] = 1.0  # a constant within its pattern
    incomplete = IncompleteRows(Terms(size, {}), cells.T.copy())
    totals = incomplete.totals(guess_of(mean, covariance, 2500, incomplete.holed), True)

    correlations, scale = shrunk(covariance, 2500)
    covariance, spread, seen = correlations * np.outer(scale, scale), 0 * covariance, cells == cells
    for row, m in zip(cells, ~seen, strict=True):
        slopes = np.linalg.solve(covariance[np.ix_(~m, ~m)], covariance[np.ix_(~m, m)])
        row[m] = mean[m] + (row - mean)[~m] @ slopes
        spread[np.ix_(m, m)] += covariance[np.ix_(m, m)] - covariance[np.ix_(m, ~m)] @ slopes
    assert incomplete.has_patterns
    assert totals.rows == 2500
    np.testing.assert_allclose(totals.sums, cells.sum(axis=0), atol=1e-6)
    np.testing.assert_allclose(totals.gram, cells.T @ cells + spread, atol=1e-4)
    np.testing.assert_array_equal(totals.together, seen.T @ seen.astype(int))


def test_a_curve_of_tiny_variance_keeps_it():
    """A bend near a column's end is almost 0 everywhere, and EM must not start far above that."""
    rng = np.random.default_rng(0)
    x = rng.random(4000)
    cells = np.column_stack([x, x + rng.normal(size=4000), rng.normal(size=4000)])
    cells[rng.random(4000) < 0.85, 0] = np.nan
    statistics = statistics_of(gd.read_table(cells))
    values, v = statistics.dataset.values, statistics.dataset.index["X0"]
    terms = statistics.terms.with_curves(values, frozenset([((v + 1) % 3, v)]))
    seen = np.nanstd(terms.expand(values), axis=1)
    assert seen.min() < 0.01
    assert statistics.with_terms(terms).summed.spread == pytest.approx(seen, rel=0.1)


def test_a_curve_is_found_in_a_question_that_half_were_not_asked():
    rng, rows = np.random.default_rng(0), 4000
    a, b = rng.normal(size=(2, rows))
    c = a**2 + 0.5 * rng.normal(size=rows)
    d = c + b + rng.normal(size=rows)
    asked = np.where(b > 0, 1, np.nan)
    graph = gd.learn({"a": a * asked, "b": b, "c": c * asked, "d": d}).graph
    assert {frozenset(edge[:2]) for edge in graph.edges} == set(map(frozenset, ["ac", "cd", "bd"]))


def test_a_short_wide_table_with_a_missing_block_does_about_as_well_as_its_complete_rows():
    dag, table = random_table(0, size=400, degree=2, rows=150)
    holed = table.copy()
    holed.iloc[::3, :100] = np.nan
    errors = [gd.shd(gd.learn(each).graph, dag) for each in (holed.dropna(), holed)]
    assert errors[1] < 1.3 * errors[0]
