import random
import shutil
import subprocess
from itertools import combinations, product

import numpy as np
import pytest

from graphoid import Adjustment, Admg, Dag, InputError, Knowledge, Pattern
from graphoid.formats.graph_files import graph_text
from graphoid.graphs.ancestral import pag_of
from graphoid.graphs.identification import front_door, instruments
from graphoid.graphs.roles import Roles
from random_graphs import random_dag


def subsets(names):
    names = sorted(names)
    return [frozenset(s) for size in range(len(names) + 1) for s in combinations(names, size)]


def confounded(rng, size=6):
    """An ADMG, and a cause and its effect in it."""
    while True:
        dag = random_dag(rng, size, rng.uniform(0.25, 0.5))
        pairs = [(a, b) for a in dag.nodes for b in sorted(dag.descendants(a) - {a})]
        if pairs:
            return Admg(dag.directed, random_dag(rng, size, 0.15).directed, dag.nodes), *rng.choice(
                pairs
            )


def with_hidden_cause(rng):
    graph, x, y = confounded(rng)
    return Admg(graph.directed, [*graph.bidirected, (x, y)], graph.nodes), x, y


class Linear:
    """A linear model on an ADMG, with its exact effects and regressions."""

    def __init__(self, rng, graph):
        self.at, size = graph.index, len(graph.nodes)
        weights, noise = np.zeros((size, size)), np.eye(size)
        for a, b in graph.directed:
            weights[self.at[b], self.at[a]] = rng.uniform(0.5, 1.5) * rng.choice([-1, 1])
        for pair in graph.bidirected:
            load = [rng.uniform(0.5, 1.5) * (name in pair) for name in graph.nodes]
            noise += np.outer(load, load)
        self.total = np.linalg.inv(np.eye(size) - weights)
        self.covariance = self.total @ noise @ self.total.T

    def effect(self, x, y):
        return self.total[self.at[y], self.at[x]]

    def slope(self, x, y, given):
        at = [self.at[name] for name in (x, *given)]
        return np.linalg.solve(self.covariance[np.ix_(at, at)], self.covariance[at, self.at[y]])[0]


def without_edges_from(graph, names):
    return Admg([e for e in graph.directed if e[0] not in names], graph.bidirected, graph.nodes)


def test_a_front_door_gives_the_effect_and_none_is_missed():
    rng, found = random.Random(0), 0
    for _ in range(400):
        graph, x, y = with_hidden_cause(rng)
        route, model = front_door(graph, x, y), Linear(rng, graph)
        exists = any(
            y not in without_edges_from(graph, mediators).descendants(x)
            and without_edges_from(graph, {x}).independent(x, mediators)
            and without_edges_from(graph, mediators).independent(mediators, y, x)
            for mediators in subsets((graph.descendants(x) & graph.ancestors(y)) - {x, y})[1:]
        )
        assert route or not exists
        if route:
            through, given = route
            steps = (
                model.slope(x, m, given) * model.slope(m, y, {x, *given, *through} - {m})
                for m in through
            )
            assert sum(steps) == pytest.approx(model.effect(x, y))
            found += 1
    assert found > 20


def test_instruments_give_the_effect_and_none_is_missed():
    rng, found = random.Random(1), 0
    for _ in range(200):
        graph, x, y = with_hidden_cause(rng)
        model, cut = Linear(rng, graph), without_edges_from(graph, {x})
        earlier = set(graph.nodes) - graph.descendants(x)
        routes = {min(through): given for through, given in instruments(graph, x, y)}
        assert set(routes) == {
            z
            for z in earlier
            for given in subsets((earlier & cut.ancestors([y, z])) - {z})
            if cut.independent(z, y, given) and not graph.independent(z, x, given)
        }
        for z, given in routes.items():
            ratio = model.slope(z, y, given) / model.slope(z, x, given)
            assert ratio == pytest.approx(model.effect(x, y))
        found += len(routes)
    assert found > 50


def test_a_set_that_is_valid_in_a_pag_gives_the_effect_in_the_graph_behind_it():
    rng, found = random.Random(2), 0
    for _ in range(150):
        graph, x, y = confounded(rng, 7)
        sets, model = Adjustment(pag_of(graph), x, y), Linear(rng, graph)
        for given in sets.valid():
            assert model.slope(x, y, given) == pytest.approx(model.effect(x, y))
        found += sets.exists
    assert found > 5


def orientations(arrows, lines, nodes, knowledge):
    for chosen in product(*((line, line[::-1]) for line in lines)):
        try:
            dag = Dag([*arrows, *chosen], nodes)
            Knowledge(required=dag.directed) + knowledge
        except InputError:
            continue
        yield dag


@pytest.mark.parametrize("cases", [300, pytest.param(4000, marks=pytest.mark.slow)])
def test_a_settled_set_is_valid_however_the_lines_point(cases):
    rng, settled = random.Random(3), 0
    for _ in range(cases):
        dag = random_dag(rng, 6, 0.35)
        x, y = sorted(rng.sample(dag.nodes, 2), key=dag.order.index)
        lines = [edge for edge in dag.directed if rng.random() < 0.5]
        arrows = sorted(set(dag.directed).difference(lines))
        placed = [name for name in dag.order if name in (x, y) or rng.random() < 0.3]
        apart = [
            p for p in combinations(dag.order, 2) if p not in dag.directed and rng.random() < 0.3
        ]
        knowledge = Knowledge(tiers=placed, forbidden=apart)
        roles = Roles(Pattern(arrows, lines, dag.nodes), knowledge, x, y)
        if roles.settled:
            settled += 1
            for each in orientations(arrows, lines, dag.nodes, knowledge):
                assert Adjustment(each, x, y).is_valid(roles.adjusted), (each, x, y, knowledge)
    assert cases / 3 < settled < cases


def test_only_a_stated_instrument_is_left_out():
    nothing, order = Dag(nodes=["z", "c", "t", "m", "y"]), "tiers: z, c < t < m < y\n"
    assert Roles(nothing, Knowledge.parse(order + "not z -> y"), "t", "y").adjusted == {"c", "z"}
    assert Roles(nothing, Knowledge.parse(order + "not z -> y, m"), "t", "y").adjusted == {"c"}


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with dagitty")
def test_dagitty_finds_the_same_sets_and_instruments(tmp_path):
    rng, script, ours = random.Random(4), ["library(dagitty)"], []
    for case in range(240):
        graph, x, y = with_hidden_cause(rng) if case % 3 == 2 else confounded(rng, 7)
        graph = pag_of(graph) if case % 3 == 1 else graph
        script.append(f"g <- dagitty('{graph_text(graph, 'dagitty')}')")
        if case % 3 == 2:
            found = f"lapply(instrumentalVariables(g, '{x}', '{y}'), function(each) each$I)"
            ours.append([through for through, _ in instruments(graph, x, y)])
        else:
            found = f"adjustmentSets(g, '{x}', '{y}')"
            ours.append(list(Adjustment(graph, x, y).minimal()))
        script.append(f"for (s in {found}) cat(s, ';'); cat('\\n')")
    (tmp_path / "sets.R").write_text("\n".join(script))
    ran = subprocess.run(["Rscript", tmp_path / "sets.R"], capture_output=True, text=True)
    if "no package called" in ran.stderr:
        pytest.skip("needs R with dagitty")
    theirs = [
        {frozenset(s.split()) for s in line.split(";")[:-1]} for line in ran.stdout.splitlines()
    ]
    assert list(map(set, ours)) == theirs, ran.stderr
