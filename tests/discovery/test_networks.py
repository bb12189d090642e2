import random
import re
from itertools import permutations
from pathlib import Path
from pkgutil import resolve_name

import pytest

import graphoid as gd
from exact_models import (
    COPIES,
    FIGURE_1,
    SQUARE,
    Bare,
    classes,
    i_maps,
    independences,
    is_minimal,
    pairs,
)
from graphoid.core.statement import Statement
from graphoid.diagnostics.bases import recursive_basis
from graphoid.discovery.boundaries import all_boundaries, bayesian_network, boundary, is_blanket
from graphoid.discovery.markov import markov_network
from graphoid.discovery.perfect_maps import minimal_chain_i_map, perfect_map
from graphoid.graphs.constructions import moral_graph
from graphoid.graphs.properties import is_chordal, is_isomorphic
from graphoid.logic.axioms import classify, find_violation
from graphoid.logic.enumeration import all_models
from graphoid.logic.statements_model import StatementsModel
from graphoid.logic.views import assume, clamp, hide
from graphoid.stats.faithful import faithful_distribution
from random_graphs import random_dag


@pytest.mark.parametrize("step", [23, pytest.param(1, marks=pytest.mark.slow)])
def test_theorems_3_and_4_and_their_corollaries(step):
    for model in all_models(4, "graphoid")[::step]:
        network = markov_network(model)
        for name in model.variables:
            assert all_boundaries(model, name) == [network.neighbours(name)]
            assert boundary(model, name) == network.neighbours(name)
        maps = i_maps(model, classes("undirected"))
        for graph in classes("undirected"):
            local = all(is_blanket(model, name, graph.neighbours(name)) for name in graph.nodes)
            assert (graph in maps) == (set(graph.edges) >= set(network.edges)) == local


@pytest.mark.parametrize("step", [499, pytest.param(11, marks=pytest.mark.slow)])
def test_theorem_1_every_ordering_gives_a_minimal_i_map(step):
    for model in all_models(4)[::step]:
        for order in permutations(model.variables):
            assert is_minimal(bayesian_network(model, order), model)


def test_a_dags_own_order_gives_it_back():
    dag = random_dag(random.Random(0), 60, 0.05)
    assert bayesian_network(dag, dag.order) == dag
    assert list(recursive_basis(FIGURE_1)) == [
        Statement("rain", "pipe"),
        Statement("slip", ["rain", "pipe"], "wet"),
    ]


def test_without_intersection_boundaries_differ_and_the_markov_network_is_no_i_map():
    assert all_boundaries(COPIES, "c") == [("a",), ("b",)]
    assert boundary(COPIES, "c") == ("a",)
    assert not i_maps(COPIES, [markov_network(COPIES)])


def test_a_blanket_cannot_hold_its_variable_and_names_are_checked():
    with pytest.raises(gd.InputError, match="cannot hold"):
        is_blanket(FIGURE_1, "wet", ["wet", "rain"])
    with pytest.raises(gd.InputError, match="Did you mean rain"):
        is_blanket(FIGURE_1, "wet", ["rian"])
    with pytest.raises(gd.InputError, match="Check pipe and slip"):
        bayesian_network(FIGURE_1, ["rain", "wet"])


def test_asking_in_batches_changes_nothing():
    rng = random.Random(1)
    for _ in range(60):
        dag = random_dag(rng, 8)
        mixed = rng.sample(dag.directed, len(dag.directed) // 2)
        graphs = [
            dag.pattern(),
            gd.Dag(dag.directed, dag.nodes, hidden=rng.sample(dag.nodes, 3)),
            gd.Admg(set(dag.directed) - set(mixed), mixed, dag.nodes),
            rng.choice(classes("chain")),
            hide(dag, ["v0", "v1"]),
            clamp(hide(dag, "v0"), "v1"),
            hide(clamp(dag, "v0"), "v1"),
        ]
        assert markov_network(dag) == moral_graph(dag)
        assert all(markov_network(graph) == markov_network(Bare(graph)) for graph in graphs)


@pytest.mark.parametrize("kind", ["undirected", "dag", "chain"])
@pytest.mark.parametrize("step", [13, pytest.param(1, marks=pytest.mark.slow)])
def test_perfect_maps_agree_with_brute_force(kind, step):
    known = {independences(graph): graph for graph in classes(kind)}
    for model in [*all_models(4, "semi-normal")[::step], *classes("chain")[::step]]:
        found, expected = perfect_map(model, kind), known.get(independences(model))
        assert found is None if expected is None else is_isomorphic(found, expected)


def test_theorem_2_the_axioms_of_undirected_graphs_give_a_perfect_map():
    models = all_models(4, "pearl-verma-7")
    assert {perfect_map(model, "undirected") for model in models} == set(classes("undirected"))


def test_theorem_6_every_dag_obeys_axioms_11():
    obeying = {independences(model) for model in all_models(4, "pearl-verma-11")}
    assert {independences(dag) for dag in classes("dag")} < obeying


def test_axioms_4_are_not_complete():
    premises = ["a _||_ b | c", "a _||_ c | d", "a _||_ d | b"]
    assert gd.prove(premises, "a _||_ c | b", axioms="graphoid").status == "not derivable"
    assert gd.prove(premises, "a _||_ c | b", axioms="probability").status == "proved"


def test_axioms_11_do_not_suffice_for_a_dag():
    model = StatementsModel([Statement("a", "b", "c"), Statement("c", "d", "a")], complete=True)
    assert classify(model)["pearl-verma-11"]
    assert perfect_map(model, "dag") is None


def test_chordality_does_not_exclude_every_graph_that_is_not_chordal():
    bipartite = gd.UndirectedGraph(pairs("ax ay az bx by bz"))
    assert not is_chordal(bipartite)
    assert find_violation(bipartite, "pearl-verma-11") is None
    assert perfect_map(bipartite, "dag") is None


def test_chordality_fails_in_a_dag_under_further_conditioning():
    dag = gd.Dag(pairs("ac ad cb be de"))
    assert dag.independent("a", "b", ["c", "d", "e"])
    assert dag.independent("c", "d", ["a", "b", "e"])
    assert not dag.independent("a", "b", ["c", "e"])
    assert not dag.independent("a", "b", ["d", "e"])


def test_weak_transitivity_needs_a_single_variable():
    dag = gd.Dag(pairs("ad bc"))
    assert dag.independent("a", "b")
    assert dag.independent("a", "b", ["c", "d"])
    assert not dag.independent("a", ["c", "d"])
    assert not dag.independent("b", ["c", "d"])
    assert find_violation(dag, "weak transitivity") is None


def test_transitivity_needs_a_single_variable():
    graph = gd.UndirectedGraph(pairs("ad bc"))
    assert graph.independent("a", "b")
    assert not any(graph.independent(end, ["c", "d"]) for end in "ab")
    assert find_violation(graph, "transitivity") is None


def test_chain_graphs_capture_the_square_but_are_weakly_transitive():
    assert perfect_map(SQUARE, "dag") is None
    assert perfect_map(Bare(SQUARE), "chain").edges == SQUARE.edges
    gaussoids = {independences(model) for model in all_models(4, "gaussoid")}
    assert {independences(graph) for graph in classes("chain")} < gaussoids


def test_perfect_maps_of_larger_models():
    dag = random_dag(random.Random(2), 6, 0.5)
    assert perfect_map(faithful_distribution(dag)) == dag.pattern()
    large = random_dag(random.Random(2), 100, 0.03)
    assert perfect_map(large) == large.pattern()
    assert perfect_map(large, "undirected") is None


def test_a_perfect_map_is_left_open_by_silence():
    with pytest.raises(gd.Undetermined):
        perfect_map(Bare(FIGURE_1, lambda statement: not statement.given))


@pytest.mark.parametrize("step", [331, pytest.param(7, marks=pytest.mark.slow)])
def test_minimal_chain_maps(step):
    for model in all_models(4)[::step]:
        assert is_minimal(minimal_chain_i_map(model), model)
    for model in all_models(4, "graphoid")[::step]:
        fewest = min(len(graph.edges) for graph in i_maps(model, classes("chain")))
        assert len(minimal_chain_i_map(assume(model, "graphoid")).edges) == fewest


@pytest.mark.parametrize(
    "work", [perfect_map, minimal_chain_i_map, lambda model: all_boundaries(model, "v0")]
)
def test_exponential_work_is_refused_before_any_question(work):
    model = Bare(random_dag(random.Random(0), 30))
    with pytest.raises(gd.LimitError, match="limited to"):
        work(model)
    assert not model.asked


def test_the_manual_names_real_functions_and_tests():
    tests = Path(__file__).parent.parent
    page = (tests.parent / "docs" / "papers.md").read_text(encoding="utf-8")
    source = "".join(path.read_text(encoding="utf-8") for path in tests.rglob("test_*.py"))
    assert set(re.findall(r"`(test_\w+)`", page)) <= set(re.findall(r"def (test_\w+)", source))
    functions = re.findall(r"\| `(\w+\.\w+\.\w+)` \|", page)
    assert functions
    assert all(callable(resolve_name(f"graphoid.{name}")) for name in functions)
