import random
from itertools import combinations

import pytest

from graphoid import Dag, InputError, Knowledge, Pattern, Statement, UndirectedGraph
from graphoid.analysis.from_statements import learn_from_statements
from graphoid.core.lines import Contradiction, NoGraphFound
from graphoid.diagnostics.bases import recursive_basis
from graphoid.discovery.background.settling import settle
from graphoid.graphs.properties import is_polytree
from random_graphs import random_dag, random_polytree, random_question
from small_dags import all_dags, obeys, true_knowledge

SPRINKLER = "rain _||_ pipe\nslip _||_ rain, pipe | wet\n"
SQUARE = "a _||_ c | b, d\nb _||_ d | a, c\n"


def learn(text, structure="auto"):
    return learn_from_statements(Knowledge.parse(text), structure)


def links(graph):
    return {tuple(sorted(edge[:2])) for edge in graph.edges}


def told_by(model, question):
    return Statement(*question, holds=model.independent(*question))


def test_silence_is_not_dependence():
    result = learn(SPRINKLER)
    assert (result.graph.edges, result.polytree) == ((), None)
    assert {q.x + q.y for q in result.questions} == {(v, "wet") for v in ("rain", "pipe", "slip")}
    assert result.notes[0].code == "open-pairs"


def test_a_complete_list_gives_the_papers_figure():
    result = learn(SPRINKLER + "complete")
    assert result.graph == Pattern([("rain", "wet"), ("pipe", "wet"), ("wet", "slip")])
    assert (result.structure, result.polytree, result.questions) == ("polytree", True, ())


@pytest.mark.parametrize("family", ["dag", "polytree", "markov"])
def test_settled_means_shared_by_every_obeying_graph(family):
    rng, names = random.Random(0), all_dags(4)[0].nodes
    graphs = [dag for dag in all_dags(4) if family != "polytree" or is_polytree(dag)]
    if family == "markov":
        graphs = list(dict.fromkeys(UndirectedGraph(dag.directed, names) for dag in graphs))
    outcomes = set()
    for _ in range(70):
        truth = rng.choice(graphs)
        sources = [truth] * rng.randint(1, 9) + rng.choices(graphs, k=rng.randint(0, 2))
        said = [told_by(source, random_question(rng, names)) for source in sources]
        knowledge = Knowledge(said, nodes=names)
        fitting = [g for g in graphs if all(told_by(g, (s.x, s.y, s.given)) == s for s in said)]
        if family != "markov" and truth in fitting:
            knowledge += true_knowledge(rng, truth, 0.1)
            fitting = [graph for graph in fitting if obeys(graph, knowledge)]
        settled = settle(knowledge, family)
        outcomes.add(settled is None)
        assert (settled is None) == (not fitting)
        if settled:
            always = set.intersection(*map(links, fitting))
            assert links(settled.graph) == always
            assert set(settled.open_pairs) == set.union(*map(links, fitting)) - always
            assert set(settled.graph.directed) == set.intersection(
                *(set(g.directed) for g in fitting)
            )
            for q in settled.questions:
                assert {g.independent(q.x, q.y, q.given) for g in fitting} == {True, False}
    assert outcomes == {True, False}


@pytest.mark.parametrize("structure", ["dag", "polytree"])
def test_answering_the_questions_leads_to_the_true_class(structure):
    rng = random.Random(1)
    for _ in range(8):
        truth = (random_dag if structure == "dag" else random_polytree)(rng, 6)
        knowledge = Knowledge(nodes=truth.nodes)
        while (result := learn_from_statements(knowledge, structure)).questions:
            assert links(result.graph) <= links(truth)
            knowledge += Knowledge(told_by(truth, (q.x, q.y, q.given)) for q in result.questions)
        assert result.graph == truth.pattern()


def test_an_open_collider_is_a_question():
    result = learn("a -- b -- c\nnot a -- c")
    assert result.graph == Pattern([], [("a", "b"), ("b", "c")])
    assert [note.code for note in result.notes] == ["open-collider"]
    assert len(result.questions) == 1


def test_the_complete_list_of_any_dag_gives_its_class():
    rng = random.Random(2)
    for size in [*range(2, 9)] * 4 + [60]:
        dag = random_dag(rng, size, min(0.4, 3 / size))
        knowledge = Knowledge(recursive_basis(dag), nodes=dag.nodes, complete=True)
        result = learn_from_statements(knowledge, "polytree")
        assert (result.graph, result.polytree, result.notes) == (
            dag.pattern(),
            is_polytree(dag),
            (),
        )


def test_directions_from_knowledge_are_marked():
    for ending in ("complete", "not a _||_ c"):
        result = learn(f"a _||_ c | b\na -> b\n{ending}")
        assert result.graph == Pattern([("a", "b"), ("b", "c")])
        marks = [(each.required, each.directed_by_knowledge) for each in result.evidence]
        assert marks == [(True, True), (False, True)]


def test_a_square_is_a_markov_network_and_no_dag():
    square = UndirectedGraph(zip("abcd", "bcda", strict=True))
    assert learn(SQUARE + "complete", "markov").graph == square
    with pytest.raises(NoGraphFound) as caught:
        learn(SQUARE + "complete")
    assert [line.number for line in caught.value.lines] == [1, 2, 3]


def test_a_diamond_is_no_polytree():
    result = learn("b _||_ c | a\na _||_ d | b, c\na -> b, c\nb, c -> d", "polytree")
    assert (result.polytree, result.structure, len(result.graph.edges)) == (False, "dag", 4)


@pytest.mark.parametrize(
    ("text", "error", "numbers"),
    [
        ("x -> y\na _||_ b, c\nnot a _||_ b | c", Contradiction, [2, 3]),
        ("a _||_ b, c\nnot a _||_ b | c\ncomplete", Contradiction, [1, 2]),
        ("a -> m\nm -> b\nx _||_ y\na _||_ b", Contradiction, [1, 2, 4]),
        ("a -> m\nb -> m\nm -> z\nz -> y\na _||_ b | z", Contradiction, [1, 2, 3, 5]),
        ("a _||_ b\nx _||_ y\na _||_ c\nnot a _||_ b, c", NoGraphFound, [1, 3, 4]),
        ("a _||_ c\nx -> y\na -- b\nb -- c\ntiers: b < a", NoGraphFound, [1, 3, 4, 5]),
        ("a _||_ b | c\nc _||_ d | a\ncomplete", NoGraphFound, [1, 2, 3]),
        ("a _||_ b\nnot a -- c\ncomplete", NoGraphFound, [2, 3]),
    ],
)
def test_a_contradiction_is_told_from_a_missing_graph(text, error, numbers):
    with pytest.raises(error) as caught:
        learn(text)
    assert [line.number for line in caught.value.lines] == numbers


def test_a_complete_list_must_have_all_that_its_graph_implies():
    with pytest.raises(NoGraphFound, match="also implies"):
        learn("a _||_ c | b\nb _||_ c | a, d\nc _||_ d\ncomplete")


@pytest.mark.parametrize(
    ("text", "structure", "message"),
    [
        ("a _||_ b", "pag", "Give a table"),
        ("a _||_ b\ntiers: a < b", "markov", "(?s)no directions.*line 2"),
        ("# nothing", "auto", "names no variables"),
    ],
)
def test_what_cannot_be_obeyed_is_refused(text, structure, message):
    with pytest.raises(InputError, match=message):
        learn(text, structure)


def test_a_problem_past_the_limit_claims_only_what_was_stated():
    names = [f"v{i}" for i in range(250)]
    result = learn_from_statements(Knowledge(["not v1 _||_ v2"], [("v3", "v4")], nodes=names))
    assert result.graph == Pattern([("v3", "v4")], nodes=names)
    assert [note.code for note in result.notes] == ["open-pairs", "search-limit"]


def test_the_order_of_lines_does_not_matter():
    truth = Dag([("a", "c"), ("b", "c"), ("c", "d"), ("d", "e")])
    said = [told_by(truth, pair) for pair in combinations(truth.nodes, 2)]
    one, other = (learn_from_statements(Knowledge(lines)) for lines in (said, said[::-1]))
    assert one == other


@pytest.mark.parametrize(("sign", "structure"), [("->", "dag"), ("--", "markov")])
def test_a_long_chain_is_kept_whole_and_its_questions_are_true_of_it(sign, structure):
    result = learn("\n".join(f"v{i} {sign} v{i + 1}" for i in range(300)), structure)
    assert (len(result.graph.edges), len(result.questions)) == (300, 500)
    assert all(result.graph.independent(q.x, q.y, q.given) for q in result.questions[::25])
    assert structure == "markov" or [note.code for note in result.notes] == ["open-pairs"]


def test_edges_and_tiers_alone_settle_what_brute_force_does():
    rng = random.Random(7)
    for truth in rng.sample(all_dags(4), 25):
        lines = true_knowledge(rng, truth, 0.4).lines
        knowledge = Knowledge.from_lines(line for line in lines if "--" not in str(line))
        fitting = [links(dag) for dag in all_dags(4) if obeys(dag, knowledge)]
        settled = settle(knowledge, "dag")
        assert links(settled.graph) == set.intersection(*fitting)
        assert set(settled.open_pairs) == set.union(*fitting) - links(settled.graph)
