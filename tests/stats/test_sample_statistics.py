"""The compiled scores and tests against plain NumPy and SciPy."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import graphoid as gd
from graphoid.discovery.search.chow_liu import orient_forest, spanning_forest
from graphoid.discovery.search.learned import best_ordering
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.stats.preparation import prepare
from graphoid.stats.sufficient.summary import Prices, new_desk
from tables_of import random_table

FREE = Prices(0.0, 0.0)


def sample_of(table):
    return prepare(gd.read_table(table))


def family_cost(sample, child, parents, prices=FREE):
    search, families = OrderSearch(sample.summary, prices), [[] for _ in sample.names]
    alone = search.cost_of(families)
    families[child] = list(parents)
    return search.cost_of(families) - alone


def test_linear_deviance_is_that_of_least_squares():
    _, table = random_table(0, size=8, degree=5, rows=300)
    sample, cells = sample_of(table), (table - table.mean()).to_numpy()
    for parents in ([1], [2, 5], [7, 1, 3, 4, 6]):
        left = np.linalg.lstsq(cells[:, parents], cells[:, 0])[1][0] / (cells[:, 0] ** 2).sum()
        assert family_cost(sample, 0, parents) == pytest.approx(300 * np.log(left))


def test_block_deviance_is_wilks_statistic():
    _, table = random_table(1, size=6, degree=5, rows=900, categorical=0.5)
    sample = sample_of(table)
    blocks = [
        pd.get_dummies(table[name], drop_first=True).to_numpy(float)
        if levels
        else table[[name]].to_numpy()
        for name, levels in zip(sample.names, sample.levels, strict=True)
    ]

    def log_det(variables):
        return np.linalg.slogdet(
            np.atleast_2d(np.cov(np.hstack([blocks[v] for v in variables]).T))
        )[1]

    for child in range(6):
        parents = [(child + step) % 6 for step in (1, 3)]
        expected = 900 * (log_det([child, *parents]) - log_det(parents) - log_det([child]))
        assert family_cost(sample, child, parents) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("rows", "levels"), [(700, 2), (700, 7), (40_000, 3)])
def test_categorical_deviance_is_g_squared_on_the_complete_rows(rows, levels):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(levels, size=(rows, 4)) * 1.0, columns=list("abcd"))
    table = table.mask(rng.random(table.shape) < 0.05)
    counts = pd.crosstab([table.b, table.c, table.d], table.a).to_numpy()
    expected = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic
    assert family_cost(sample_of(table.dropna()), 0, [1, 2, 3]) == pytest.approx(-expected)
    holed = sample_of(table)
    found = holed.g_tests(new_desk(holed.summary, FREE), 0, [], np.array([[1, 2, 3]]), 0.0)
    assert found[0, 0] == pytest.approx(expected)


def test_the_g_tests_freedom_is_its_mean_under_shuffling():
    rng = np.random.default_rng(0)
    x, y = (rng.choice(5, 400, p=[0.6, 0.3, 0.05, 0.03, 0.02]) for _ in range(2))
    x[:60] = y[:60]
    sample = sample_of({"x": x, "y": y})
    desk = new_desk(sample.summary, FREE)
    _, freedom, _ = sample.g_tests(desk, 0, [], np.array([[1]]), 0.0)[0]
    margins = np.bincount(x), np.bincount(y)
    shuffled = stats.random_table(*margins).rvs(20_000, random_state=0)
    expected = np.outer(*margins) / 400
    mean = 2 * (shuffled * np.log(shuffled.clip(1) / expected)).sum(axis=(1, 2)).mean()
    assert freedom == pytest.approx(mean, rel=0.01)


def test_em_reaches_the_closed_form_for_one_incomplete_column():
    x, noise = np.random.default_rng(0).normal(size=(2, 3000))
    y, seen = x + noise, x < 0.3
    slope, intercept = np.polyfit(x[seen], y[seen], 1)
    explained = slope**2 * x.var()
    expected = (explained / (explained + (y - slope * x - intercept)[seen].var())) ** 0.5
    gram = sample_of({"x": x, "y": np.where(seen, y, np.nan)}).summary.gram
    assert gram[0, 1] == pytest.approx(expected, abs=0.005)


def test_chunks_add_up_to_the_whole():
    _, table = random_table(0, size=110, degree=1, rows=30_000)
    sample = sample_of(table)
    assert len(sample.table.sample) < 30_000
    np.testing.assert_allclose(sample.summary.gram, table[list(sample.names)].corr(), atol=1e-10)


def test_the_normal_test_is_the_t_test_of_a_partial_correlation():
    _, table = random_table(3, size=5, degree=1, rows=80)
    precision = np.linalg.inv(table.corr())
    r = precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    expected = 2 * stats.t.sf(abs(r) * np.sqrt(75 / (1 - r * r)), 75)
    for sample in (sample_of(table), prepare(gd.read_table(table.cov(), rows=80))):
        assert sample.test([0], [1], [2, 3, 4], "linear").p_value == pytest.approx(
            expected, rel=0.02
        )


@pytest.mark.parametrize("options", [{}, {"categorical": 1.0}, {"categorical": 0.4}], ids=str)
def test_the_search_finds_the_cheapest_of_all_dags(options):
    for seed in range(5):
        sample = sample_of(random_table(seed, size=5, degree=3, rows=300, **options)[1])
        subsets = [some for k in range(5) for some in combinations(range(5), k)]
        costs = [
            {some: family_cost(sample, v, some, sample.prices) for some in subsets if v not in some}
            for v in range(5)
        ]
        best = min(
            sum(
                min(c for some, c in costs[v].items() if set(some) <= set(order[:i]))
                for i, v in enumerate(order)
            )
            for order in permutations(range(5))
        )
        search = OrderSearch(sample.summary, sample.prices)
        found = search.cost_of(best_ordering(search, None, 0).families()) - search.cost_of([[]] * 5)
        assert found == pytest.approx(best, abs=1e-3)


def test_the_polytree_is_the_cheapest_orientation_of_its_forest():
    for seed in range(10):
        sample = sample_of(random_table(seed, size=7, degree=2, rows=200)[1])
        search, desk = (
            OrderSearch(sample.summary, sample.prices),
            new_desk(sample.summary, sample.prices),
        )

        def cost(edges, search=search):
            return search.cost_of([[a for a, b in edges if b == child] for child in range(7)])

        visits, above = spanning_forest(sample.summary, desk, NO_RULES)
        ways = [([], [(v, above[v])], [(above[v], v)]) for v in range(7) if above[v] >= 0]
        best = min(cost([edge for way in choice for edge in way]) for choice in product(*ways))
        assert cost(orient_forest(sample.summary, desk, NO_RULES, visits, above)) == pytest.approx(
            best
        )
