"""Edge probabilities against enumeration, and firm arrows against known graphs."""

import pickle
from collections import Counter
from itertools import combinations, permutations, product

import numpy as np
import pytest

import graphoid as gd
from graphoid.discovery.averaging.posterior import averaging_score, posterior_of, temperature_of
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.orientation import orient
from graphoid.discovery.search.driver import learn_dag
from graphoid.stats.preparation import statistics_of
from graphoid.stats.scores.score import FamilyCosts, Score
from graphoid.stats.simulation.imperfect import imperfect_table
from graphoid.stats.simulation.sampling import random_dag
from tables_of import links, random_table


def by_enumeration(learned, knowledge):
    """The weight of each kind of edge, over every order and every set of edges in it."""
    names, costs = learned.dataset.names, FamilyCosts(averaging_score(learned))
    orders = Counter()
    for order in permutations(names):
        pairs = list(combinations(order, 2))
        if not any(knowledge.precedence.holds(b, a) for a, b in pairs):
            for chosen in product((False, True), repeat=len(pairs)):
                orders[frozenset(p for p, kept in zip(pairs, chosen, strict=True) if kept)] += 1
    weights, total = Counter(), 0.0
    base = sum(costs[v, frozenset(learned.dag.parents(v))] for v in names)
    for edges, count in orders.items():
        dag = gd.Dag(edges, names)
        weight = count * np.exp(
            (base - sum(costs[v, frozenset(dag.parents(v))] for v in names))
            / temperature_of(learned.score)
        )
        pattern, total = orient(dag, knowledge).pattern, total + weight
        weights.update(
            dict.fromkeys([*pattern.directed, *map(frozenset, pattern.undirected)], weight)
        )
    return Counter({edge: weight / total for edge, weight in weights.items()})


@pytest.mark.parametrize("known", ["", "tiers: X0 < X1, X2"])
@pytest.mark.parametrize("categorical", [0, 0.5, 1])
def test_the_chain_agrees_with_enumeration(categorical, known):
    knowledge, gaps = gd.Knowledge.parse(known), []
    for seed in range(3):
        _, table = random_table(seed, size=4, degree=2, rows=80, categorical=categorical)
        statistics = statistics_of(gd.read_table(table))
        rules, index = rules_of(knowledge, statistics.dataset.names), statistics.dataset.index
        learned = learn_dag(Score(statistics), rules)
        exact, drawn = by_enumeration(learned, knowledge), posterior_of(learned, rules, seed)
        for a, b in combinations(index, 2):
            expected = exact[a, b], exact[b, a], exact[frozenset((a, b))]
            gaps += np.subtract(drawn.of(index[a], index[b])[:3], expected).tolist()
    assert np.sqrt(np.mean(np.square(gaps))) < 0.03


def test_probabilities_come_true_about_as_often_as_they_say():
    stated, happened = [], []
    for seed in range(40):
        dag, table = random_table(seed, size=8, degree=2, rows=120)
        truth = dag.pattern()
        for each in gd.learn(table).evidence:
            a, b = each.a, each.b
            stated += each.probabilities
            happened += [a in truth.parents(b), b in truth.parents(a), a in truth.neighbours(b)]
            happened.append(a not in truth.adjacent(b))
    stated, happened = np.array(stated), np.array(happened)
    for low, high in ((0, 0.2), (0.2, 0.8), (0.8, 1.01)):
        inside = (low <= stated) & (stated < high)
        assert happened[inside].mean() == pytest.approx(stated[inside].mean(), abs=0.1)


@pytest.mark.parametrize("structure", ["auto", "polytree", "markov", "pag", "latent-tree"])
@pytest.mark.parametrize("matrix", [False, True])
def test_every_edge_has_probabilities(structure, matrix):
    _, table = random_table(1, size=7, rows=400)
    result = gd.learn(
        table.cov() if matrix else table, structure=structure, rows=400 * matrix or None
    )
    assert result.evidence
    assert all(sum(each.probabilities) == pytest.approx(1) for each in result.evidence)
    assert links(result.firm) == links(result.graph)
    assert set(result.firm.directed) <= set(result.graph.directed)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    _, table = random_table(2, rows=200)
    expected = gd.learn(table).evidence
    monkeypatch.setenv("GRAPHOID_THREADS", "1")
    assert pickle.loads(pickle.dumps(gd.learn(table))).evidence == expected


def firm_counts(tables):
    """The firm arrows that are right, all firm arrows, and the arrows that the true class has."""
    counts = np.zeros(3)
    for dag, table in tables:
        firm, compelled = set(gd.learn(table).firm.directed), set(dag.pattern().directed)
        counts += len(firm & set(dag.directed)), len(firm), len(compelled)
    return counts


def imperfect(seed, rows):
    rng = np.random.default_rng(seed)
    dag = random_dag(14, 3, rng)
    return dag, imperfect_table(dag, rows, rng, faint=0.035, noise=0.3, rough=True)


def test_firm_arrows_on_clean_tables():
    right, firm, compelled = firm_counts(
        random_table(seed, size=14, degree=3) for seed in range(12)
    )
    assert right >= 0.97 * firm
    assert right >= 0.8 * compelled


def test_firm_arrows_on_imperfect_tables():
    right, firm, compelled = firm_counts(imperfect(seed, 10_000) for seed in range(8))
    assert right >= 0.94 * firm
    assert right >= 0.5 * compelled


def test_more_rows_make_an_imperfect_table_no_worse():
    """At all its rows, such a table has about thirty wrong pairs."""
    results = [(dag, gd.learn(table)) for dag, table in (imperfect(s, 30_000) for s in range(6))]
    assert np.mean([gd.shd(result.graph, dag) for dag, result in results]) < 6
    assert sum(result.fit.holds for _, result in results) >= 3
    for _, result in results:
        assert result.effective_rows < 3000
        assert result.faint
        assert not any(each.b in result.graph.adjacent(each.a) for each in result.faint)


def test_a_right_model_keeps_its_weakest_edge():
    found = 0
    for seed in range(8):
        _, table = random_table(seed, size=8, rows=60_000)
        table["weak"] = 0.03 * table.X0 + np.random.default_rng(seed + 99).normal(size=len(table))
        found += "weak" in gd.learn(table).graph.adjacent("X0")
    assert found >= 6


@pytest.mark.parametrize("effect", [np.square, np.exp, np.sign, lambda x: x])
def test_neither_a_curve_nor_a_kind_settles_a_direction(effect):
    rng = np.random.default_rng(0)
    x = rng.exponential(size=3000) - 1
    y = effect(x.clip(-2, 2) + 0.5 * rng.normal(size=3000))
    result = gd.learn({"x": x, "y": y, "z": y / y.std() + rng.exponential(size=3000)})
    assert not result.firm.directed


def test_a_stated_direction_is_firm_and_marked_as_stated():
    _, table = random_table(0, size=2, degree=1, rows=100)
    (link,) = gd.learn(table, gd.Knowledge(tiers=[["X1"], ["X0"]])).evidence
    assert (link.a, link.b, link.firm, link.directed_by_knowledge) == ("X1", "X0", True, True)
