import random
from itertools import combinations, islice, product

import numpy as np
import pytest

from graphoid import Admg, ChainGraph, Dag, InputError, Pattern, UndirectedGraph
from graphoid.graphs.adjustment import Adjustment
from random_graphs import random_dag, random_question


def subsets(names):
    return [frozenset(s) for size in range(len(names) + 1) for s in combinations(names, size)]


def with_hidden_nodes(graph):
    causes = [(f"u{i}", name) for i, pair in enumerate(graph.bidirected) for name in pair]
    return Dag([*graph.directed, *causes], graph.nodes)


def valid_by_definition(dag, x, y, candidates):
    """The adjustment criterion, applied to each proper path in turn."""

    def paths(path):
        if path[-1] in y:
            yield path
        for name in dag.adjacent(path[-1]):
            if name not in path and name not in x:
                yield from paths([*path, name])

    def is_open(path, given):
        for before, name, after in zip(path, path[1:], path[2:], strict=False):
            if {before, after} <= set(dag.parents(name)):
                if not dag.descendants(name) & given:
                    return False
            elif name in given:
                return False
        return True

    causal, other = set(), []
    for path in (path for start in x for path in paths([start])):
        if all(path[i] in dag.parents(name) for i, name in enumerate(path[1:])):
            causal.update(path[1:])
        else:
            other.append(path)
    allowed = set(candidates) - dag.descendants(causal)
    return {given for given in subsets(allowed) if not any(is_open(p, given) for p in other)}


def colliders(graph):
    pairs = ((pair, v) for v in graph.nodes for pair in combinations(graph.parents(v), 2))
    return {(a, b, v) for (a, b), v in pairs if a not in graph.adjacent(b)}


def members(pattern):
    for edges in product(*((pair, pair[::-1]) for pair in pattern.undirected)):
        try:
            dag = Dag([*pattern.directed, *edges], pattern.nodes)
        except InputError:
            continue
        if colliders(dag) == colliders(pattern):
            yield dag


def random_case(rng, kind):
    """A graph, and the DAGs that it stands for."""
    dag = random_dag(rng, 6, rng.uniform(0.25, 0.55))
    if kind == "dag":
        return Dag(dag.directed, dag.nodes, rng.sample(dag.nodes, rng.randint(0, 1))), [dag]
    if kind == "admg":
        admg = Admg(dag.directed, random_dag(rng, 6, 0.12).directed, dag.nodes)
        return admg, [with_hidden_nodes(admg)]
    share = rng.choice([0, 0.3])  # of the open edges that knowledge directs
    loose = [pair for pair in dag.pattern().undirected if rng.random() >= share]
    pattern = Pattern([e for e in dag.directed if tuple(sorted(e)) not in loose], loose, dag.nodes)
    return pattern, list(members(pattern))


@pytest.mark.parametrize("kind", ["dag", "admg", "pattern"])
@pytest.mark.parametrize("cases", [200, pytest.param(3000, marks=pytest.mark.slow)])
def test_sets_agree_with_the_criterion_in_every_dag(kind, cases):
    rng = random.Random(kind)
    for _ in range(cases):
        graph, dags = random_case(rng, kind)
        x, y, _ = random_question(rng, graph.variables)
        free = set(graph.variables) - {*x, *y}
        valid = set.intersection(*(valid_by_definition(dag, x, y, free) for dag in dags))
        found = Adjustment(graph, x, y)

        assert found.exists == bool(valid) == (found.reason is None)
        assert set(found.valid()) == valid == set(filter(found.is_valid, subsets(free)))
        assert set(found.minimal()) == {z for z in valid if not any(w < z for w in valid)}
        if found.has_effect is not None:
            assert {bool(dag.descendants(x) & set(y)) for dag in dags} == {found.has_effect}
        if valid:
            assert {found.optimal, found.smallest} <= valid
            assert len(found.smallest) == min(map(len, valid))
        else:
            assert found.optimal is found.smallest is None


def regression(covariance, x, y, given):
    """The coefficient of x, and its asymptotic variance."""
    chosen = [y, x, *given]
    precision = np.linalg.inv(covariance[np.ix_(chosen, chosen)])
    residual = np.linalg.inv(precision[:2, :2])
    return residual[0, 1] / residual[1, 1], 1 / precision[0, 0] / residual[1, 1]


@pytest.mark.parametrize("kind", ["dag", "admg", "pattern"])
def test_in_linear_models_valid_sets_give_the_effect_and_the_optimal_one_most_precisely(kind):
    rng = random.Random(kind)
    compared = 0
    for _ in range(400):
        graph, dags = random_case(rng, kind)
        dag = rng.choice(dags)
        x, y = sorted(rng.sample(graph.variables, 2), key=dag.order.index)
        at, weights = dag.index, np.zeros((len(dag.nodes),) * 2)
        for a, b in dag.directed:
            weights[at[b], at[a]] = rng.uniform(0.5, 1.5) * rng.choice([-1, 1])
        total = np.linalg.inv(np.eye(len(weights)) - weights)
        found = Adjustment(graph, x, y)
        fits = {z: regression(total @ total.T, at[x], at[y], map(at.get, z)) for z in found.valid()}
        for given, (effect, variance) in fits.items():
            assert effect == pytest.approx(total[at[y], at[x]], abs=1e-8)
            if found.optimal_overall or (found.has_effect and given <= dag.ancestors([x, y])):
                assert fits[found.optimal][1] <= variance + 1e-8
                compared += 1
    assert compared > 100


def test_sixty_nodes_with_half_a_billion_minimal_sets():
    paths = [[(f"a{i}", "x"), (f"a{i}", f"b{i}"), (f"b{i}", "y")] for i in range(29)]
    found = Adjustment(Dag([("x", "y"), *(edge for path in paths for edge in path)]), "x", "y")
    first = set(islice(found.minimal(), 100))
    assert len(first) == 100
    assert all(map(found.is_valid, first))
    assert found.optimal == {f"b{i}" for i in range(29)}
    assert len(found.smallest) == 29


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (Dag([("u", "x"), ("u", "y"), ("x", "y")], hidden="u"), "x <- u -> y"),
        (Admg([("x", "y")], [("x", "y")]), "x <-> y"),
        (Dag([("y", "x")]), "x <- y"),
        (Pattern(undirected=[("x", "m"), ("m", "y")]), "x -- m is undetermined"),
    ],
)
def test_why_there_is_no_set(graph, reason):
    assert reason in Adjustment(graph, "x", "y").reason


def test_why_a_set_is_not_valid():
    edges = [("x", "m"), ("m", "y"), ("u", "x"), ("u", "c"), ("w", "c"), ("w", "y")]
    found = Adjustment(Dag(edges, hidden="u"), "x", "y")
    assert "x <- u -> c <- w -> y is open" in found.objection("c")
    assert "causal path" in found.objection("m")
    assert "hidden" in found.objection("u")
    assert found.objection(["c", "w"]) is None


@pytest.mark.parametrize(
    ("graph", "outcome", "message"),
    [
        (UndirectedGraph([("x", "y")]), "y", "Markov network"),
        (ChainGraph([("x", "y")]), "y", "chain graph"),
        (Dag([("x", "y")], hidden="y"), "y", "must be measured"),
        (Dag([("x", "y")]), "x", "both exposure and outcome"),
    ],
)
def test_refusals(graph, outcome, message):
    with pytest.raises(InputError, match=message):
        Adjustment(graph, "x", outcome)
