import random
from collections import Counter
from functools import cache
from types import SimpleNamespace

import pytest

import graphoid as gd
from exact_models import SQUARE, XOR, Bare, classes, i_maps, is_minimal, pairs, unfaithful_star
from graphoid.discovery import non_triangular
from graphoid.discovery.adjacencies import find_adjacencies
from graphoid.discovery.exhaustive import NON_TRIANGULAR
from graphoid.discovery.markov import markov_network, reduced_graph
from graphoid.discovery.non_triangular import recover_non_triangular
from graphoid.discovery.pc import pc
from graphoid.graphs.catalogue import all_graphs
from graphoid.graphs.constructions import skeleton
from graphoid.graphs.properties import is_non_triangular, shared_neighbours
from graphoid.logic.enumeration import all_models
from graphoid.logic.views import assume, hide
from random_graphs import random_dag
from tables_of import random_table

DIAMOND = gd.Dag(pairs("ab ac bd cd"))


@cache
def triangle_free():
    return [dag for dag in classes("dag") if is_non_triangular(dag)]


def codes(result):
    return {note.code for note in result.conflicts}


@pytest.mark.parametrize("count", [100, pytest.param(3000, marks=pytest.mark.slow)])
def test_pc_returns_the_exact_class(count):
    rng = random.Random(0)
    for trial in range(count):
        dag = random_dag(rng, rng.randint(2, 9), rng.uniform(0.1, 0.7))
        result = pc(dag if trial % 2 else Bare(dag))
        assert (result.graph, result.conflicts) == (dag.pattern(), ())


@pytest.mark.parametrize("step", [67, pytest.param(2, marks=pytest.mark.slow)])
def test_pc_gives_an_i_map_or_reports_a_conflict(step):
    seen = set()
    for model in all_models(4)[::step]:
        result = pc(model)
        seen |= codes(result)
        if not result.conflicts:
            assert result.graph == result.graph.pattern()
            assert i_maps(model, [result.graph.dag()])
    assert seen >= {"ambiguous", "cycle", "no-dag", "not-i-map"}


class Arbitrary:
    """Answers that obey nothing but symmetry, under names that can be changed."""

    def __init__(self, seed, names):
        self.seed, self.variables = seed, names

    def independent(self, x, y, given=()):
        statement = gd.Statement(
            *([str(self.variables.index(v)) for v in p] for p in (x, y, given))
        )
        return random.Random(f"{self.seed} {statement}").random() < 0.12


def test_pc_ignores_order_and_names_and_never_makes_a_cycle():
    names = list("abcdef")
    for seed in range(80):
        others = random.Random(seed).sample(names, 6)
        renamed = dict(zip(names, others, strict=True))
        first, second = (pc(Arbitrary(seed, order)).graph for order in (names, others))
        assert len(first.order) == 6
        edges = [gd.Edge(renamed[e.a], renamed[e.b], *e[2:]) for e in first.edges]
        assert gd.Pattern.from_edges(edges, names) == second


def test_pc_names_each_kind_of_conflict():
    assert "cycle" in codes(pc(hide(gd.Dag(pairs("ab hb hc dc")), "h")))
    assert codes(pc(SQUARE)) == {"no-dag"}
    assert codes(pc(XOR)) == {"not-i-map"}
    assert codes(pc(Bare(DIAMOND, lambda s: s == gd.Statement("a", "b")))) == {"unanswered"}


def test_pc_makes_no_false_collider_on_the_unfaithful_star():
    result = pc(Bare(unfaithful_star()))
    assert set(result.adjacencies.separators("a", "b")) == {frozenset("c"), frozenset("d")}
    assert (result.graph.directed, codes(result)) == ((), {"ambiguous"})
    assert pc(unfaithful_star()).graph == gd.Pattern(undirected=pairs("ac bc cd"))


def test_a_hub_is_cheap_from_the_markov_network_and_depth_bounds_the_rest():
    star = gd.Dag([(f"p{i}", "hub") for i in range(40)])
    assert pc(star).graph == pc(Bare(star), depth=1).graph == star.pattern()


def test_too_many_questions_are_refused():
    tangle = SimpleNamespace(variables=[f"v{i}" for i in range(70)], independent=lambda *_: False)
    with pytest.raises(gd.LimitError, match="depth=1"):
        find_adjacencies(tangle)


@pytest.mark.parametrize(
    ("size", "advice", "asked"), [(50, "fewer variables", 0), (20, "depth=0", 1000)]
)
def test_small_sets_count_toward_the_limit_of_a_costly_model(size, advice, asked):
    questions = []
    costly = SimpleNamespace(
        variables=[f"v{i}" for i in range(size)],
        independent=lambda *question: questions.append(question),
        question_cost=2000,
    )
    with pytest.raises(gd.LimitError, match=advice):
        pc(costly)
    assert len(questions) == asked


def test_fci_tries_the_small_sets_where_all_would_be_too_many():
    dag, _ = random_table(1, size=30, degree=3, rows=10)
    costly = SimpleNamespace(variables=dag.nodes, independent=dag.independent, question_cost=20)
    result = gd.fci(costly)
    assert [note.code for note in result.conflicts] == ["depth"]
    assert result.graph == gd.fci(dag).graph
    with pytest.raises(gd.LimitError, match="depth="):
        gd.fci(costly, depth=20)


def test_the_reduced_graph_of_a_diamond_is_not_its_skeleton():
    assert set(reduced_graph(DIAMOND).edges) > set(skeleton(DIAMOND).edges)
    assert recover_non_triangular(DIAMOND).graph == DIAMOND.pattern()


@pytest.mark.parametrize("step", [9, pytest.param(1, marks=pytest.mark.slow)])
def test_theorem_5_links_are_in_the_markov_network(step):
    dags = [dag for dag in all_graphs("dag", list("abcd")) if is_non_triangular(dag)]
    for model in all_models(4, "graphoid")[::step]:
        for dag in i_maps(model, dags):
            if is_minimal(dag, model):
                assert set(skeleton(dag).edges) <= set(markov_network(model).edges)


@pytest.mark.parametrize("step", [67, pytest.param(1, marks=pytest.mark.slow)])
def test_non_triangular_recovery_agrees_with_brute_force(step):
    for model in all_models(4)[::step]:
        found = recover_non_triangular(model)
        assert found.answer == ("yes" if i_maps(model, triangle_free()) else "no")
        if found.graph:
            assert is_non_triangular(found.graph)
            assert is_minimal(found.graph.dag(), model)


@pytest.mark.parametrize("step", [17, pytest.param(1, marks=pytest.mark.slow)])
def test_pruning_alone_is_never_wrong(step, monkeypatch):
    monkeypatch.setattr(non_triangular, "NON_TRIANGULAR", NON_TRIANGULAR._replace(most_variables=0))
    answers = Counter()
    for model in all_models(4, "graphoid")[::step]:
        answers[found := recover_non_triangular(assume(model, "graphoid")).answer] += 1
        assert found != ("no" if i_maps(model, triangle_free()) else "yes")
    assert len(answers) == 3


def test_large_dags_with_and_without_a_triangle():
    rng = random.Random(1)
    for _ in range(5):
        dag = random_dag(rng, 30, 0.1)
        if not is_non_triangular(dag):
            assert recover_non_triangular(dag).answer == "no"
            assert recover_non_triangular(hide(dag, [])).answer == "no"
        dag = gd.Dag([k for k in dag.directed if not shared_neighbours(dag, *k)], dag.nodes)
        assert recover_non_triangular(dag).graph == dag.pattern()
        assert recover_non_triangular(Bare(dag)).graph == dag.pattern()
