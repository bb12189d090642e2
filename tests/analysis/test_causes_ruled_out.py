"""`not * -> a`, `not a ~> b` and `not a <-> b`, with data, without it, and in PAGs."""

import random
from itertools import permutations, product

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid import Dag, Knowledge
from graphoid.discovery.background.settling import settle
from graphoid.discovery.latent.pag_knowledge import informed_pag
from graphoid.discovery.orientation import broken_lines, orient
from graphoid.graphs.ancestral import mag_of, pag_of
from graphoid.graphs.pag_rules import marks_of
from random_graphs import random_dag
from small_dags import all_dags, obeys, orientations

WARD = Dag([("born", "dose"), ("arm", "dose"), ("dose", "sleep"), ("sleep", "mood")])


def rows_of(dag, seed=0, rows=2000):
    rng, columns = np.random.default_rng(seed), {}
    for name in dag.order:
        causes = (rng.uniform(0.6, 0.9) * columns[parent] for parent in dag.parents(name))
        columns[name] = rng.normal(size=rows) + sum(causes)
    return pl.DataFrame(columns).drop(dag.hidden)


def shown(graph):
    return [str(edge) for edge in graph.edges]


def true_lines(rng, graph, share=0.15):
    pairs = [pair for pair in permutations(graph.nodes, 2) if rng.random() < share]
    roots = [v for v in graph.nodes if not graph.parents(v) and not graph.spouses(v)]
    return Knowledge(
        required=[edge for edge in graph.directed if rng.random() < share / 2],
        no_paths=[(a, b) for a, b in pairs if b not in graph.descendants(a)],
        exogenous=[name for name in roots if rng.random() < share],
        nodes=graph.nodes,
    )


def any_lines(rng, names):
    pairs = rng.sample(list(permutations(names, 2)), 7)
    return Knowledge(required=pairs[:1], linked=pairs[1:2], no_paths=pairs[2:], exogenous=names[0])


@pytest.mark.parametrize("text", ["not * -> a", "NOT *-->a", "¬* → a", "not a <- *  # fixed"])
def test_nothing_causes_it(text):
    known = Knowledge.parse(text)
    assert (known.exogenous, str(known)) == ({"a"}, "not * -> a\n")
    assert known == Knowledge(exogenous="a") == known.matched(["a", "b"])
    assert (known.forbids("unnamed", "a"), known.forbids("a", "unnamed")) == (True, False)
    assert known.forbidden_matrix(["b", "a"]).tolist() == [[False, True], [False, False]]


def test_a_longer_or_quoted_wildcard_speaks_of_columns_alone():
    for text in ("not *_pre -> a", 'not "*" -> a'):
        known = Knowledge.parse(text).matched(["a", "b_pre"])
        assert (known.forbidden, known.exogenous) == ((("b_pre", "a"),), set())


def test_a_path_can_be_ruled_out_both_ways_but_not_required():
    known = Knowledge.parse("not a ~> b, c\nnot a <~ b")
    assert known.no_paths == {"a": {"b", "c"}, "b": {"a"}}
    assert Knowledge.parse(str(known)) == known
    with pytest.raises(gd.InputError, match="line 1: A path can only be ruled out"):
        Knowledge.parse("a ~> b")
    with pytest.raises(gd.Contradiction, match=r"write `not . ~> .; not . ~> .`"):
        Knowledge.parse("tiers: a < b\ntiers: b < a")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("not * -> a\nb -> a", [1, 2]),
        ("not * -> a, b\na -- b", [1, 2]),
        ("a -> m\nx -> m\nm -> b\nnot a ~> b", [1, 3, 4]),
    ],
)
def test_contradictions_cite_their_lines(text, numbers):
    with pytest.raises(gd.Contradiction) as caught:
        Knowledge.parse(text)
    assert [line.number for line in caught.value.lines] == numbers


def test_what_binds_a_copy_binds_its_original():
    text = "not x -- inches\nnot * -> inches\nnot inches ~> y\ntiers: inches < z"
    known = Knowledge.parse(text).transferred({"inches": "cm"})
    assert all(known.forbids(*edge) for edge in [("cm", "x"), ("inches", "x"), ("cm", "y")])
    assert "cm" in known.exogenous
    assert known.precedence.holds("cm", "z")


def test_what_is_said_of_the_original_stands():
    text = "x -> cm\nnot x, y -> inches\ntiers: cm < z < inches"
    known = Knowledge.parse(text).transferred({"inches": "cm"})
    assert [known.forbids(name, "cm") for name in "xy"] == [False, True]
    assert not known.forbids("cm", "z")


def test_a_class_is_directed_as_all_its_obeying_members_are():
    rng = random.Random(0)
    for _ in range(150):
        dag = random_dag(rng, rng.randint(3, 6), 0.4)
        known, whole = true_lines(rng, dag), dag.pattern()
        dags = orientations([edge[:2] for edge in dag.edges], dag.nodes)
        members = [set(d.directed) for d in dags if obeys(d, known) and d.pattern() == whole]
        assert set(orient(dag, known).pattern.directed) == set.intersection(*members)


def test_without_data_what_every_obeying_graph_has_is_settled():
    rng, dags, outcomes = random.Random(1), all_dags(4), set()
    for _ in range(60):
        pairs = rng.sample(list(permutations(dags[0].nodes, 2)), 8)
        try:
            known = Knowledge(linked=pairs[:3], no_paths=pairs[3:], nodes=dags[0].nodes)
        except gd.Contradiction:
            continue
        fitting = [set(dag.directed) for dag in dags if obeys(dag, known)]
        assert [set(d.directed) for d in dags[::9] if not broken_lines(d, known)] == [
            set(d.directed) for d in dags[::9] if set(d.directed) in fitting
        ]
        settled = settle(known, "dag")
        outcomes.add(bool(fitting))
        assert bool(settled) == bool(fitting)
        assert not settled or set(settled.graph.directed) == set.intersection(*fitting)
    assert True in outcomes


def test_paths_ruled_out_both_ways_turn_a_link_without_data():
    known = Knowledge.parse("a -- m -- n -- b\nnot a ~> b\nnot b ~> a\na -> m\nm -> n")
    assert ("b", "n") in gd.learn(knowledge=known).graph.directed


@pytest.mark.parametrize("structure", ["auto", "polytree"])
def test_one_uncaused_variable_directs_a_chain(structure):
    data = rows_of(WARD).drop("arm")
    graph = gd.learn(data, Knowledge.parse("not * -> born"), structure).graph
    assert shown(graph) == ["born -> dose", "dose -> sleep", "sleep -> mood"]


def test_paths_ruled_out_both_ways_make_a_common_cause():
    data = rows_of(Dag([("heat", "ice"), ("heat", "swims")]))
    graph = gd.learn(data, Knowledge.parse("not ice ~> swims\nnot swims ~> ice")).graph
    assert shown(graph) == ["heat -> ice", "heat -> swims"]


@pytest.mark.parametrize("structure", ["dag", "polytree", "pag"])
@pytest.mark.parametrize("trials", [5, pytest.param(40, marks=pytest.mark.slow)])
def test_even_false_lines_are_obeyed(structure, trials):
    rng, learned = random.Random(2), 0
    while learned < trials:
        dag = random_dag(rng, 7, 0.4)
        try:
            known = any_lines(rng, dag.nodes)
        except gd.Contradiction:
            continue
        graph = gd.learn(rows_of(dag, learned, 500), known, structure).graph
        assert obeys(graph.member, known)
        if structure == "pag":
            assert mag_of(graph.member) == graph.member
            assert not graph.member.spouses(dag.nodes[0])
        learned += 1


@pytest.mark.parametrize("line", ["not * -> arm", "arm -> dose", "not arm <-> dose", "arm -- dose"])
def test_a_pag_loses_the_circle_at_a_cause_that_nothing_confounds(line):
    graph = gd.learn(rows_of(WARD), Knowledge.parse(line), "pag").graph
    assert shown(graph) == ["arm -> dose", "born o-> dose", "dose -> sleep", "sleep -> mood"]


def test_a_pag_keeps_a_required_edge_that_the_data_do_not_need():
    result = gd.learn(rows_of(WARD), Knowledge.parse("born -> mood"), "pag")
    assert [(e.a, e.b) for e in result.evidence if e.required] == [("born", "mood")]
    assert ("born", "mood") in result.graph.directed


def test_a_pag_shows_a_hidden_cause_where_neither_leads_to_the_other():
    data = rows_of(Dag([("heat", "ice"), ("heat", "swims")], hidden="heat"))
    known = Knowledge(no_paths=permutations(data.columns))
    assert shown(gd.learn(data, known, "pag").graph) == ["ice <-> swims"]


def test_a_pag_refuses_an_edge_to_a_constant():
    with pytest.raises(gd.InputError, match=r"(?s)Nothing varies in site.*line 1"):
        gd.learn(rows_of(WARD).with_columns(site=1), Knowledge.parse("site -> dose"), "pag")


def test_true_lines_add_only_true_marks_to_a_pag():
    rng, gained = random.Random(3), 0
    for _, hidden in product(range(60), ["v0", ()]):
        dag = random_dag(rng, 7, 0.4)
        mag = mag_of(Dag(dag.directed, dag.nodes, hidden))
        known, truth = true_lines(rng, mag), marks_of(mag)
        pag = informed_pag(mag, known)
        assert pag_of(pag.graph.mag()) == pag.plain
        assert obeys(pag.graph.mag(), known)
        for a, around in marks_of(pag.graph).items():
            assert all(mark in ("circle", truth[a][b]) for b, mark in around.items())
        gained += pag.graph != pag.plain
    assert gained > 60


def test_an_empty_file_gets_a_note(tmp_path):
    (path := tmp_path / "known.txt").write_text("# to be filled in\n\n")
    assert "empty-knowledge" in [note.code for note in gd.learn(rows_of(WARD), path).notes]
