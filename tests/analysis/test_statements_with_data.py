"""Stated independences and dependences hold in the graph that is learned from a table."""

import random
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.core.lines import Contradiction, NoGraphFound, UnmetKnowledge
from graphoid.discovery.background import enforcing
from graphoid.graphs.properties import is_polytree
from graphoid.stats.simulation.sampling import random_polytree, sample_equations
from random_graphs import random_dag
from small_dags import all_dags, obeys, true_knowledge

CHAIN = gd.Dag([("a", "b"), ("b", "c")], ["z"])


def rows_of(dag, rows=2000, seed=0, **options):
    cells = sample_equations(dag, rows, np.random.default_rng(seed), **options)
    return pl.DataFrame(cells, schema=list(dag.nodes), orient="row")


def learn(text, structure="auto", dag=CHAIN, constant=False, **options):
    rows = rows_of(dag, weights=(0.6, 1.0))
    rows = rows.with_columns(k=1.0) if constant else rows
    return gd.learn(rows, gd.Knowledge.parse(text), structure, **options)


def notes(result, code):
    return [note for note in result.notes if note.code == code]


def assert_obeyed(result, knowledge):
    member = result.graph.dag()
    assert obeys(member, knowledge)
    reference = nx.DiGraph(member.directed)
    reference.add_nodes_from(member.nodes)
    for s in knowledge.statements:
        assert nx.is_d_separator(reference, set(s.x), set(s.y), set(s.given)) == s.holds


@pytest.mark.parametrize("structure", ["auto", "dag", "polytree"])
@pytest.mark.parametrize("text", ["a _||_ c", "a _||_ b", "not a _||_ z", "not a _||_ c | b"])
def test_a_false_statement_is_obeyed_and_disputed(text, structure):
    result = learn(text, structure)
    assert_obeyed(result, gd.Knowledge.parse(text))
    (note,) = notes(result, "dependence-unseen" if "not" in text else "independence-disputed")
    assert text in note.text
    assert "strength" in note.text


def test_true_knowledge_changes_nothing_and_is_not_disputed():
    result = learn("a _||_ c | b\nnot a _||_ c\nz _||_ a, b, c\na -- b\nnot a -- c")
    assert result.graph == CHAIN.pattern()
    assert result.notes == learn("").notes


@pytest.mark.parametrize("seed", range(40))
def test_a_stated_dependence_brings_back_the_weak_edge_and_not_a_shortcut(seed):
    rng = np.random.default_rng(seed)
    a, b, c, d = rng.normal(size=(4, 1000))
    b += a
    c += 0.05 * b
    d += c
    rows = pl.DataFrame({"a": a, "b": b, "c": c, "d": d})
    graph = gd.learn(rows, gd.Knowledge(["not a _||_ d", "a _||_ d | b", "a _||_ d | c"])).graph
    assert {frozenset(edge[:2]) for edge in graph.edges} == set(map(frozenset, ["ab", "bc", "cd"]))


def test_edges_and_tiers_are_disputed_with_evidence():
    assert set(notes(learn("a -> z"), "required-unsupported")[0].names) == {"a", "z"}
    assert set(notes(learn("not a -- b"), "forbidden-supported")[0].names) == {"a", "b"}
    collider = gd.Dag([("a", "c"), ("b", "c")])
    (note,) = notes(learn("tiers: c < a, b", dag=collider), "direction-disputed")
    assert "a -> c; b -> c" in note.text


@pytest.mark.parametrize("structure", ["auto", "polytree"])
@pytest.mark.parametrize(
    "text", ["k -> a", "c -> k -> z", "k -- b", "not k _||_ a", "a -> k -> z\nz _||_ c"]
)
def test_knowledge_may_name_a_constant_column(text, structure):
    result = learn(text, structure, constant=True, bootstrap=2)
    assert_obeyed(result, gd.Knowledge.parse(text))
    assert notes(result, "knowledge-untestable")[0].names == ("k",)
    assert {each.strength for each in result.evidence if "k" in (each.a, each.b)} == {None}


def test_a_constant_column_stays_alone_unless_an_edge_is_demanded():
    result = learn("k _||_ a | b\ntiers: a < k < b", constant=True)
    assert result.graph == gd.Pattern(CHAIN.directed, nodes=["z", "k"])


def test_contradiction_is_told_from_no_graph():
    with pytest.raises(Contradiction) as error:
        learn("z _||_ c\na _||_ b, c\nnot a _||_ b")
    assert [line.number for line in error.value.lines] == [2, 3]
    with pytest.raises(NoGraphFound) as error:
        learn("a _||_ b\nz -> b\na _||_ c\nnot a _||_ b, c")
    assert [line.number for line in error.value.lines] == [1, 3, 4]
    with pytest.raises(NoGraphFound, match="polytree") as error:
        learn("a -> b\nb -> c\nz -> a\na -- c", "polytree")
    assert [line.number for line in error.value.lines] == [1, 2, 4]


def test_a_complete_list_fixes_the_graph_and_the_data_check_it():
    true, false = (learn(f"{s}\nz _||_ a, b, c\ncomplete") for s in ("a _||_ c | b", "a _||_ c"))
    assert (true.graph, true.fit.holds) == (CHAIN.pattern(), True)
    assert (false.graph.directed, false.fit.holds) == ((("a", "b"), ("c", "b")), False)
    with pytest.raises(UnmetKnowledge, match="would link z to everything"):
        learn("a _||_ c | b\ncomplete")
    with pytest.raises(NoGraphFound, match="no polytree"):
        learn("z _||_ a, b, c\ncomplete", "polytree")


@pytest.mark.parametrize("structure", ["dag", "polytree"])
@pytest.mark.parametrize("trials", [25, pytest.param(400, marks=pytest.mark.slow)])
def test_a_graph_is_found_exactly_when_brute_force_finds_one(trials, structure):
    rng, dags = random.Random(1), all_dags(4)
    family = [dag for dag in dags if structure == "dag" or is_polytree(dag)]
    for seed in range(trials):
        statements = {}
        for _ in range(rng.randint(2, 6)):
            a, b, *rest = rng.sample(dags[0].nodes, 4)
            statements[gd.Statement(a, b, rest[: rng.randint(0, 2)])] = rng.random() < 0.5
        knowledge = gd.Knowledge([s if holds else s.negated() for s, holds in statements.items()])
        rows = rows_of(rng.choice(dags), 300, seed)
        if any(obeys(dag, knowledge) for dag in family):
            assert_obeyed(gd.learn(rows, knowledge, structure), knowledge)
        else:
            with pytest.raises(UnmetKnowledge):
                gd.learn(rows, knowledge, structure)


@pytest.mark.parametrize("structure", ["dag", "polytree"])
@pytest.mark.parametrize("trials", [4, pytest.param(40, marks=pytest.mark.slow)])
def test_knowledge_of_another_graph_altogether_is_obeyed(trials, structure):
    rng = random.Random(2)
    for seed in range(trials):
        believed = random_polytree(9, np.random.default_rng(seed))
        knowledge, truth = true_knowledge(rng, believed, 0.1, 8), random_dag(rng, 9, 0.3)
        rows = rows_of(truth, 300, seed, categorical=seed % 3 / 2)
        rows = rows.rename(dict(zip(rows.columns, believed.nodes, strict=True)))
        result = gd.learn(rows, knowledge, structure)
        assert_obeyed(result, knowledge)
        assert structure == "dag" or is_polytree(result.graph)
        assert gd.learn(rows.reverse()[:, ::-1], knowledge, structure).graph == result.graph


def test_statements_hold_when_the_allowance_runs_out(monkeypatch):
    monkeypatch.setattr(enforcing, "_allowance", lambda maker: 0)
    truth = random_dag(random.Random(3), 10, 0.5)
    apart = [gd.Statement(*pair) for pair in combinations(truth.nodes[:5], 2)]
    knowledge = gd.Knowledge([*apart, gd.Statement(*truth.nodes[4:6], holds=False)])
    assert_obeyed(gd.learn(rows_of(truth, 500), knowledge), knowledge)
