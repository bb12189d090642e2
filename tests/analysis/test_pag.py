import pickle
import random
from itertools import combinations

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.pag import find_pag
from graphoid.discovery.latent.pag_knowledge import informed_pag
from graphoid.graphs.ancestral import mag_of, pag_of
from graphoid.graphs.pag_rules import marks_of
from graphoid.stats.preparation import statistics_of
from graphoid.stats.simulation.sampling import random_dag, sample_equations

CONFOUNDED = gd.Dag([("a", "b"), ("h", "b"), ("h", "c"), ("d", "c")], hidden="h")


def table_of(dag, rows=3000, seed=0, **options):
    data = sample_equations(dag, rows, np.random.default_rng(seed), **options)
    return pl.DataFrame(data, schema=list(dag.nodes)).drop(dag.hidden)


def with_hidden(size, hidden, degree, seed):
    dag = random_dag(size + hidden, degree, np.random.default_rng(seed))
    return gd.Dag(dag.directed, dag.nodes, [v for v in dag.nodes if dag.children(v)[1:]][:hidden])


def shown(graph):
    return [str(edge) for edge in graph.edges]


@pytest.mark.parametrize("options", [{}, {"noise": "exponential"}, {"noise": "student"}])
@pytest.mark.parametrize("seed", range(3))
def test_a_hidden_cause_between_two_colliders(options, seed):
    data = table_of(CONFOUNDED, 5000, seed, weights=(0.7, 1), **options)
    result = gd.learn(data, structure="pag")
    assert shown(result.graph) == ["a o-> b", "b <-> c", "d o-> c"]
    assert (result.structure, result.fit.tested) == ("pag", 3)
    assert all(each.p_value < 1e-6 for each in result.evidence)


def test_a_hidden_cause_among_categories():
    data = table_of(CONFOUNDED, 20_000, weights=(0.9, 1)).select(pl.all() > 0)
    assert gd.learn(data, structure="pag").graph == pag_of(CONFOUNDED)


def test_a_curved_link_is_kept():
    x, noise = np.random.default_rng(0).standard_normal((2, 3000))
    data = pl.DataFrame({"x": x, "y": x**2 + noise})
    assert shown(gd.learn(data, structure="pag").graph) == ["x o-o y"]


def test_no_hidden_cause_is_invented():
    dags = [with_hidden(15, 0, 2.5, seed) for seed in range(8)]
    graphs = [gd.learn(table_of(dag), structure="pag").graph for dag in dags]
    assert sum(graph == pag_of(dag) for graph, dag in zip(graphs, dags, strict=True)) >= 6
    assert not any(graph.bidirected for graph in graphs)


def test_the_search_improves_on_the_best_dag():
    errors = np.zeros(2)
    for seed in range(6):
        dag = with_hidden(20, 3, 2.5, seed)
        data = table_of(dag, 10_000, seed)
        graphs = gd.learn(data, structure="pag").graph, pag_of(gd.learn(data).graph.dag())
        errors += [gd.compare(graph, pag_of(dag)).endpoint_errors for graph in graphs]
    assert errors[0] < 0.8 * errors[1]


@pytest.mark.parametrize("seed", range(10))
def test_few_rows_and_wrong_knowledge_still_give_a_legal_pag(seed):
    dag, rng = with_hidden(12, 3, 4, seed), random.Random(seed)
    data, names = table_of(dag, 300, seed), rng.sample(dag.variables, 12)
    graph = gd.learn(data, structure="pag").graph
    assert pag_of(graph.mag()) == graph == gd.learn(data[::-1, ::-1], structure="pag").graph

    pairs = rng.sample(list(combinations(names, 2)), 16)
    knowledge = gd.Knowledge(tiers=[names[:3], names[3:6]], forbidden=pairs[:8], unlinked=pairs[8:])
    graph = gd.learn(data, knowledge, "pag").graph
    mag, marks = graph.mag(), marks_of(graph)
    assert mag_of(mag) == mag
    assert not any(b in marks[a] for a, b in pairs[8:])
    assert all(marks[b][a] == "arrow" for a in marks for b in marks[a] if knowledge.forbids(a, b))
    assert graph.ancestors(names[:3]).isdisjoint(names[3:6])


def test_true_knowledge_adds_only_true_marks():
    for seed in range(60):
        dag, rng = with_hidden(7, 1, 3.5, seed), random.Random(seed)
        mag = mag_of(dag)
        knowledge = gd.Knowledge(forbidden=[(b, a) for a, b in mag.directed if rng.random() < 0.3])
        graph, truth = informed_pag(mag, knowledge).graph, marks_of(mag)
        assert pag_of(graph.mag()) == pag_of(dag)
        for a, around in marks_of(graph).items():
            assert all(mark in ("circle", truth[a][b]) for b, mark in around.items())


def test_tiers_direct_a_chain():
    data = table_of(gd.Dag([("a", "b"), ("b", "c")]))
    assert shown(gd.learn(data, structure="pag").graph) == ["a o-o b", "b o-o c"]
    result = gd.learn(data, gd.Knowledge(tiers=["a", "b"]), "pag")
    assert shown(result.graph) == ["a o-> b", "b -> c"]
    assert all(each.directed_by_knowledge for each in result.evidence)


def test_a_pair_that_may_not_cause_each_other_can_share_a_cause():
    data = table_of(CONFOUNDED, weights=(0.7, 1))
    graph = gd.learn(data, gd.Knowledge.parse("tiers: b < c\nnot b -> c"), "pag").graph
    assert graph == pag_of(CONFOUNDED)


@pytest.mark.parametrize("line", ["not a _||_ b", "a _||_ d", "complete"])
def test_other_knowledge_is_refused_by_its_line(line):
    with pytest.raises(gd.InputError, match=r"(?s)takes no independences.*line 2"):
        gd.learn(table_of(CONFOUNDED), gd.Knowledge.parse(f"not a -- c\n{line}"), "pag")


def test_the_relearner_survives_pickling():
    table = gd.read_table(table_of(CONFOUNDED, weights=(0.7, 1)).with_columns(constant=1))
    found = find_pag(statistics_of(table), gd.Knowledge(), Options("pag"))
    assert "constant" in found.graph.nodes
    assert pickle.loads(pickle.dumps(found.estimator))(found.statistics, 1) == found.graph


def test_a_users_graph_with_hidden_causes_is_checked():
    data = table_of(CONFOUNDED, weights=(0.7, 1))
    arrows = [("a", "b"), ("d", "c")]
    for graph in (CONFOUNDED, gd.Admg(arrows, [("b", "c")]), pag_of(CONFOUNDED)):
        fit = gd.check(graph, data)
        assert (fit.holds, fit.tested, fit.unneeded) == (True, 3, ())
    misplaced = gd.Dag([*arrows, ("h", "a"), ("h", "c")], hidden="h")
    for graph in (misplaced, gd.Admg(arrows, [("a", "d")]), gd.Dag([*arrows, ("b", "c")])):
        assert gd.check(graph, data).holds is False


def test_a_hidden_node_is_never_read_as_a_column():
    data = table_of(CONFOUNDED, weights=(0.7, 1))
    fit = gd.check(CONFOUNDED, data.with_columns(h=pl.col("a") * pl.col("d") + pl.col("a")))
    assert (fit.holds, fit.tested, fit.p_value) == (True, 3, gd.check(CONFOUNDED, data).p_value)
    assert [note.names for note in fit.notes if note.code == "unused-columns"] == [("h",)]
