"""Families with curves, many levels or a history, against least squares on the rows."""

from itertools import permutations

import numpy as np
import pytest

import graphoid as gd
from graphoid.stats.preparation import statistics_of
from graphoid.stats.scores.score import FamilyCosts, Score
from tables_of import random_table


def log_det_left(own, given):
    """That of the correlations of some rows, after regression on others."""
    own = own / own.std(axis=1, keepdims=True)
    design = np.vstack([np.ones(own.shape[1]), *given]).T
    left = own.T - design @ np.linalg.lstsq(design, own.T)[0]
    return np.linalg.slogdet(left.T @ left / len(left))[1]


def test_a_cost_does_not_depend_on_the_families_before_it():
    _, table = random_table(0, size=80, degree=4, rows=400)
    statistics, rng = statistics_of(gd.read_table(table)), np.random.default_rng(0)
    costs, values, others = (
        FamilyCosts(Score(statistics, 0.0)),
        statistics.dataset.values,
        range(2, 30),
    )
    for _ in range(300):
        child = int(rng.choice([0, 1, 64, 65]))  # which share their slots
        parents = [*others[: rng.integers(20)], *rng.choice(range(30, 34), rng.integers(3), False)]
        expected = 400 * log_det_left(values[[child]], values[parents])
        assert costs.of(child, parents) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_a_family_takes_the_curves_that_best_first_selection_would(seed):
    rng, rows = np.random.default_rng(seed), 1500
    causes = rng.normal(size=(6, rows)) + rng.normal(size=rows)
    effect = [0.3, 0.12, 0.05, 0, 0, 0] @ causes**2 + causes.sum(axis=0) + rng.normal(size=rows)
    statistics = statistics_of(gd.read_table(np.vstack([causes, effect]).T))
    values, child = statistics.dataset.values, statistics.dataset.index["X6"]
    parents = [v for v in range(7) if v != child]
    terms = statistics.terms.with_curves(values, frozenset((child, v) for v in parents))
    score = Score(statistics.with_terms(terms))
    columns, blocks, penalty = terms.expand(values), terms.blocks, score.penalty
    curves = {v: columns[blocks[7 + v] : blocks[8 + v]] for v in parents}

    def cost(taken):
        widths = np.array([len(curves[v]) for v in taken])
        bartlett = rows / (rows - (1 + widths) / 2 - 7)
        prices = penalty.edge + penalty.parameter * (widths - 1) * bartlett
        given = [values[parents], *map(curves.get, taken)]
        return rows * log_det_left(values[[child]], given) + prices.sum()

    taken = []
    while cost(best := min(([*taken, v] for v in parents), key=cost)) < cost(taken):
        taken = best
    saved = FamilyCosts(Score(statistics)).of(child, parents) - FamilyCosts(score).of(
        child, parents
    )
    assert 0 < len(taken) < len(parents)
    assert saved == pytest.approx(cost([]) - cost(taken), abs=1e-4)


def test_categories_of_many_levels_cost_what_their_indicators_explain():
    rng, rows = np.random.default_rng(0), 3000
    site, team, shift = (rng.integers(levels, size=rows) for levels in (45, 20, 3))
    x = rng.normal(size=45)[site] + rng.normal(size=20)[team] + shift + rng.normal(size=rows)
    table = {"x": x, "y": x + rng.normal(size=rows)}
    table |= {f"c{i}": [f"k{c}" for c in codes] for i, codes in enumerate((site, team, shift))}
    statistics = statistics_of(gd.read_table(table))
    costs, values = FamilyCosts(Score(statistics, 0.0)), statistics.dataset.values
    blocks = [statistics.terms.own(values, v) for v in range(5)]
    for child, *parents in (*permutations(range(5), 2), *permutations(range(5), 4)):
        held = [v for v in parents if min(v, child) >= 2]  # their share is a table's
        before, after = ([blocks[v] for v in some] for some in (held, parents))
        expected = rows * (log_det_left(blocks[child], after) - log_det_left(blocks[child], before))
        assert costs.of(child, parents) - costs.of(child, held) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("levels", [3, 15])
def test_a_category_may_depend_on_a_curve_whatever_its_levels(levels):
    rng, rows = np.random.default_rng(0), 4000
    x, z = rng.normal(size=(2, rows))
    grade = ((np.abs(x) * 6 + rng.normal(size=rows)).clip(0, 14) * levels / 15).astype(int)
    site = rng.integers(14, size=rows)
    table = {"x": x, "z": z, "grade": [f"g{g}" for g in grade], "site": [f"s{s}" for s in site]}
    assert [{a, b} for a, b, *_ in gd.learn(table).graph.edges] == [{"grade", "x"}]

    statistics = statistics_of(gd.read_table(table))
    values, index = statistics.dataset.values, statistics.dataset.index
    child, parents = index["grade"], [index["x"], index["z"]]
    terms = statistics.terms.with_curves(values, frozenset((child, v) for v in parents))
    costs, own = FamilyCosts(Score(statistics.with_terms(terms), 0.0)), terms.own(values, child)
    columns = terms.expand(values)
    saved = log_det_left(own, []) - log_det_left(own, [values[parents], columns[terms.blocks[4] :]])
    assert costs.of(child, []) - costs.of(child, parents) == pytest.approx(rows * saved, abs=1e-3)
