"""The compiled scores and tests against plain NumPy and SciPy."""

from itertools import combinations, permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import graphoid as gd
from graphoid.diagnostics.row_screen import RowScreen
from graphoid.discovery.search.chow_liu import chow_liu_forest, orient_forest
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.order_search import RESUMED, OrderSearch
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.citests.deviances import g_squared
from graphoid.stats.preparation import statistics_of
from graphoid.stats.scores.score import FamilyCosts, Score
from graphoid.stats.simulation.sampling import sample_equations
from graphoid.stats.sufficient.blankets import blankets_of, fill_by_blankets
from graphoid.stats.sufficient.filling import Guess, fill
from tables_of import random_table


def statistics(table):
    return statistics_of(gd.read_table(table))


def deviance(table, child, parents):
    costs = FamilyCosts(Score(statistics(table), factor=0.0))
    return costs[child, frozenset(parents)] - costs[child, frozenset()]


def test_linear_deviance_is_that_of_least_squares():
    _, table = random_table(0, size=8, degree=5, rows=300)
    cells = table - table.mean()
    for parents in (["X1"], ["X2", "X5"], ["X7", "X1", "X3", "X4", "X6"]):
        left = np.linalg.lstsq(cells[parents], cells.X0)[1][0] / (cells.X0**2).sum()
        assert deviance(table, "X0", parents) == pytest.approx(300 * np.log(left))


def test_mixed_deviance_is_that_of_the_conditional_gaussian_model():
    _, table = random_table(1, size=6, degree=5, rows=900, categorical=0.5)
    categories = [name for name in table if table[name].nunique() < 5]

    def minus_twice_log_likelihood(names):
        cells, amounts = (
            [v for v in names if v in categories],
            table[names].drop(columns=categories, errors="ignore"),
        )
        counts = table.groupby(cells).size() if cells else np.array([900])
        design = [pd.get_dummies(table[v]).to_numpy(float) for v in cells]
        design = np.hstack([np.ones((900, 1)), *design])
        left = amounts.to_numpy() - design @ np.linalg.lstsq(design, amounts.to_numpy())[0]
        return 900 * np.linalg.slogdet(left.T @ left / 900)[1] - 2 * counts @ np.log(counts / 900)

    for child in table:
        for parents in map(list, combinations(table.columns.drop(child), 2)):
            both, given, alone = map(
                minus_twice_log_likelihood, ([child, *parents], parents, [child])
            )
            assert deviance(table, child, parents) == pytest.approx(both - given - alone, abs=0.01)


@pytest.mark.parametrize("categorical", [0, 0.5, 1])
def test_equivalent_graphs_cost_the_same_whatever_the_kinds(categorical):
    _, table = random_table(2, size=4, degree=3, rows=500, categorical=categorical)
    costs = FamilyCosts(Score(statistics(table)))
    totals = [
        sum(costs[name, frozenset(order[:i])] for i, name in enumerate(order))
        for order in permutations(table)
    ]
    assert np.ptp(totals) < 1e-6


@pytest.mark.parametrize(("rows", "levels"), [(700, 2), (700, 7), (40_000, 3)])
def test_categorical_deviance_is_g_squared_on_the_complete_rows(rows, levels):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(levels, size=(rows, 4)) * 1.0, columns=list("abcd"))
    table = table.mask(rng.random(table.shape) < 0.05)
    counts = pd.crosstab([table.b, table.c, table.d], table.a).to_numpy()
    expected = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").statistic
    assert deviance(table.dropna(), "a", "bcd") == pytest.approx(-expected)
    incomplete = statistics(table)
    a, *rest = map(incomplete.dataset.index.get, "abcd")
    found = g_squared(incomplete, a, [], np.array([rest]))
    assert found[0, 0] == pytest.approx(expected)


def test_the_g_tests_freedom_is_its_mean_under_shuffling():
    rng = np.random.default_rng(0)
    x, y = (rng.choice(5, 400, p=[0.6, 0.3, 0.05, 0.03, 0.02]) for _ in range(2))
    x[:60] = y[:60]
    _, freedom, _ = g_squared(statistics({"x": x, "y": y}), 0, [], np.array([[1]]))[0]
    margins = np.bincount(x), np.bincount(y)
    shuffled = stats.random_table(*margins).rvs(20_000, random_state=0)
    expected = np.outer(*margins) / 400
    mean = 2 * (shuffled * np.log(shuffled.clip(1) / expected)).sum(axis=(1, 2)).mean()
    assert freedom == pytest.approx(mean, rel=0.01)


def test_many_g_tests_at_once_agree_with_each_by_itself():
    rng = np.random.default_rng(0)
    cells = rng.integers(rng.integers(3, 9, 12), size=(600, 12)) * 1.0
    cells[:, ::3][rng.random((600, 4)) < 0.01] = np.nan
    sample = statistics(cells)
    assert not sample.dataset.amounts
    for child, *given in ([0], [5, 1], [3, 7, 2]):
        others = np.delete(np.arange(12), [child, *given])[:, None]
        singly = [g_squared(sample, child, given, other[None])[0] for other in others]
        np.testing.assert_allclose(g_squared(sample, child, given, others), singly)


def test_a_test_does_not_depend_on_the_tests_before_it():
    _, table = random_table(4, size=6, degree=3, rows=400, categorical=0.3, noise="exponential")
    table = table.astype(float)
    table.iloc[::7, 0] = table.iloc[::5, 3] = np.nan
    sample = statistics(table)
    shared = CITest(sample)
    for a, b, *given in permutations(range(6), 4):
        if a < b:
            for form in "linear", "curved", "interaction":
                alone = CITest(sample).test([a], [b], given, form)
                assert shared.test([a], [b], given, form) == pytest.approx(alone)


def test_the_screen_measures_each_product_as_a_correlation_would():
    _, table = random_table(5, size=25, degree=2, rows=500, categorical=0.3)
    screen = RowScreen(statistics(table), dict.fromkeys(range(25), 0))
    residuals = np.random.default_rng(0).normal(size=(3, 500)).astype(np.float32)
    first, second, sizes = screen._product_sizes(residuals)
    bounded = screen.columns.clip(-3, 3)
    correlations = np.corrcoef(residuals, bounded[first] * bounded[second])[:3, 3:]
    assert list(zip(first, second, strict=True)) == list(combinations(range(25), 2))
    expected = 500 * correlations**2 * residuals.var(axis=1)[:, None]
    np.testing.assert_allclose(sizes, expected, atol=1e-3)


def test_em_reaches_the_closed_form_for_one_incomplete_column():
    x, noise = np.random.default_rng(0).normal(size=(2, 3000))
    y, seen = x + noise, x < 0.3
    slope, intercept = np.polyfit(x[seen], y[seen], 1)
    explained = slope**2 * x.var()
    expected = (explained / (explained + (y - slope * x - intercept)[seen].var())) ** 0.5
    gram = statistics({"x": x, "y": np.where(seen, y, np.nan)}).moments.gram
    assert gram[0, 1] == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(
    ("size", "noise", "error"), [(12, 0.01, 1e-9), (150, 0.0, 1e-9), (150, 0.15**2, 0.03)]
)
def test_missing_cells_get_their_conditional_means_and_covariances(size, noise, error):
    _, table = random_table(6, size=size, degree=2, rows=1000)
    covariance, mean = table.corr().to_numpy(), np.arange(size, dtype=float)
    rng = np.random.default_rng(0)
    cells = rng.multivariate_normal(mean, covariance, 20)
    blank, expected = rng.random(cells.shape) < 0.3, np.zeros_like(covariance)
    columns = np.where(blank, np.nan, cells).T.copy()
    for row, m in zip(cells, blank, strict=True):
        slopes = np.linalg.solve(covariance[np.ix_(~m, ~m)], covariance[np.ix_(~m, m)])
        row[m] = mean[m] + (row - mean)[~m] @ slopes
        expected[np.ix_(m, m)] += covariance[np.ix_(m, m)] - covariance[np.ix_(m, ~m)] @ slopes
    spread = fill(columns, Guess(mean, np.arange(size), np.linalg.inv(covariance), noise))
    np.testing.assert_allclose(columns.T, cells, atol=error)
    np.testing.assert_allclose(spread / 20, expected / 20, atol=error)


def test_blankets_give_the_conditional_distribution_of_a_sparse_model():
    rng = np.random.default_rng(0)
    effects = np.tril(rng.uniform(0.4, 0.8, (25, 25)) * (rng.random((25, 25)) < 0.1), -1)
    precision, mean = (np.eye(25) - effects).T @ (np.eye(25) - effects), np.arange(25.0)
    covariance = np.linalg.inv(precision)
    model = blankets_of(mean, covariance, 10**9)
    row, m = rng.multivariate_normal(mean, covariance), np.arange(25) % 3 > 0
    slopes = np.linalg.solve(covariance[np.ix_(~m, ~m)], covariance[np.ix_(~m, m)])
    centre = mean[m] + (row - mean)[~m] @ slopes
    expected = covariance[np.ix_(m, m)] - covariance[np.ix_(m, ~m)] @ slopes
    one, spread = np.where(m, np.nan, row)[:, None], np.zeros((25, 25))
    many = one.repeat(20_000, axis=1)
    fill_by_blankets(one, model, np.zeros(0), spread)
    np.testing.assert_allclose(one[m, 0], centre, atol=1e-4)
    np.testing.assert_allclose(spread[np.ix_(m, m)], expected, atol=1e-4)
    fill_by_blankets(many, model, rng.standard_normal(m.sum() * 20_000), np.zeros((0, 0)))
    scale = expected.diagonal() ** 0.5
    assert np.abs((many[m].mean(axis=1) - centre) / scale).max() < 0.04
    assert np.abs((np.cov(many[m]) - expected) / scale / scale[:, None]).max() < 0.05


@pytest.mark.parametrize(("rows", "twin"), [(600, False), (3000, False), (3000, True)])
def test_a_wide_table_keeps_its_correlations_when_missing_depends_on_other_cells(rows, twin):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, 80))
    y = x + rng.normal(size=x.shape)
    if twin:
        y[:, 0] = x[:, 0] + 0.01 * y[:, 0]
    holed = np.where((x > 0) & (rng.random(x.shape) < 0.4), np.nan, y)
    sample = statistics(pd.DataFrame(np.hstack([x, holed])).add_prefix("v"))
    at = [sample.dataset.index[f"v{i}"] for i in range(160)]
    errors = (sample.moments.gram[np.ix_(at, at)] - np.corrcoef(x.T, y.T)).diagonal(80)
    assert abs(errors.mean()) < 0.2 / rows**0.5
    assert np.abs(errors).max() < 1.2 / rows**0.5


def test_chunks_add_up_to_the_whole():
    _, table = random_table(0, size=110, degree=1, rows=30_000)
    sample = statistics(table)
    assert len(sample.dataset.source.sample) < 30_000
    np.testing.assert_allclose(
        sample.moments.gram, table[list(sample.dataset.names)].corr(), atol=1e-10
    )


def test_the_normal_test_is_the_t_test_of_a_partial_correlation():
    _, table = random_table(3, size=5, degree=1, rows=80)
    precision = np.linalg.inv(table.corr())
    r = precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    expected = 2 * stats.t.sf(abs(r) * np.sqrt(75 / (1 - r * r)), 75)
    for sample in (statistics(table), statistics_of(gd.read_table(table.cov(), rows=80))):
        a, b, *rest = map(sample.dataset.index.get, table)
        assert CITest(sample).test([a], [b], rest).p_value == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize("options", [{}, {"categorical": 1.0}, {"categorical": 0.4}], ids=str)
def test_the_search_finds_the_cheapest_of_all_dags(options):
    for seed in range(5):
        score = Score(statistics(random_table(seed, size=5, degree=3, rows=300, **options)[1]))
        subsets = [some for k in range(5) for some in combinations(range(5), k)]
        costs = [
            {some: FamilyCosts(score).of(v, some) for some in subsets if v not in some}
            for v in range(5)
        ]
        best = min(
            sum(
                min(c for some, c in costs[v].items() if set(some) <= set(order[:i]))
                for i, v in enumerate(order)
            )
            for order in permutations(range(5))
        )
        search = OrderSearch(score)
        found = search.cost_of(search.best(None, 0, 1.0).families())
        assert found == pytest.approx(best, abs=1e-3)


def test_the_polytree_is_the_cheapest_orientation_of_its_forest():
    for seed in range(10):
        score = Score(statistics(random_table(seed, size=7, degree=2, rows=200)[1]))
        search, workspace = OrderSearch(score), score.workspace()

        def cost(edges, search=search):
            return search.cost_of([[a for a, b in edges if b == child] for child in range(7)])

        visits, above = chow_liu_forest(score, workspace, NO_RULES)
        ways = [([], [(v, above[v])], [(above[v], v)]) for v in range(7) if above[v] >= 0]
        best = min(cost([edge for way in choice for edge in way]) for choice in product(*ways))
        assert cost(orient_forest(score, workspace, NO_RULES, visits, above)) == pytest.approx(best)


def test_a_short_search_undoes_a_tiny_graphs_wrong_order():
    truth = gd.Dag([("a", "c"), ("b", "c"), ("c", "d")])
    cells = sample_equations(truth, 2000, np.random.default_rng(0), weights=(0.6, 1))
    score = Score(statistics_of(gd.read_table(dict(zip(truth.nodes, cells.T, strict=True)))))
    index = score.statistics.dataset.index
    wrong = [(index[a], index[b]) for a, b in ("ca", "ba", "bc", "cd")]
    for seed in range(300):
        families = OrderSearch(score).best(wrong, seed, RESUMED).families()
        assert Learned(score, families).pattern == truth.pattern()


def test_strong_skewed_main_effects_are_no_interaction():
    a, b, noise = np.random.default_rng(0).exponential(size=(3, 20_000))
    sample = statistics({"a": a, "b": b, "y": a + b + 0.3 * noise})
    a, b, y = (sample.dataset.index[name] for name in "aby")
    assert CITest(sample).test([y], [a, b], [], "interaction").p_value > 0.01


def test_a_category_with_one_rare_level_may_have_a_single_column():
    x, z = np.random.default_rng(0).normal(size=(2, 500))
    k = ["other", "other", *np.where(x[2:] + z[:-2] > 0, "high", "low")]
    assert gd.learn({"x": x, "z": z, "k": k}).graph.adjacent("k") == ("x",)
