import random
from dataclasses import replace
from statistics import mean

import pytest

from graphoid import Dag, Fit, InputError, Knowledge, Pattern, Result, read_knowledge
from graphoid.analysis.answers import Answers
from graphoid.analysis.from_statements import learn_from_statements
from graphoid.analysis.interview import (
    Stop,
    Undo,
    interview_for_directions,
    interview_for_polytree,
)
from graphoid.core.lines import Contradiction, UnmetKnowledge
from graphoid.core.transcript import Transcript
from graphoid.discovery.closing import Questioner, question_polytree
from graphoid.discovery.latent.pag_knowledge import informed_pag
from graphoid.discovery.next_direction import most_informative_link
from graphoid.discovery.orientation import broken_lines, orient, with_arrows
from graphoid.discovery.tree_growth import grow_polytree
from graphoid.graphs.ancestral import mag_of
from graphoid.graphs.properties import is_polytree
from graphoid.results.evidence import Evidence
from random_graphs import random_dag, random_polytree

CHAIN = Dag(zip("abcd", "bcde", strict=True))


class Simulated:
    """Answers from a DAG. ``script`` replaces the answers at some turns."""

    def __init__(self, dag, script=None, takes_back=None):
        self.dag, self.script, self.takes_back = dag, script or {}, takes_back
        self.asked, self.problems, self.heard = [], [], []

    def reply(self, question, truth):
        self.asked.append(question)
        action = self.script.get(len(self.asked), truth)
        if action in (Undo, Stop):
            raise action
        return not truth if action == "wrong" else action

    def independent(self, question, closing):
        assert closing or len(question.given) <= 1
        return self.reply(question, self.dag.independent(question.x, question.y, question.given))

    def causes(self, a, b):
        return self.reply((a, b), (a, b) in self.dag.directed)

    def withdraws(self, problem, lines):
        self.problems.append(problem)
        return next(filter(self.takes_back, lines), None) if self.takes_back else None

    def hear(self, remark):
        self.heard.append(remark)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "answers.txt"


def run(expert, path):
    return interview_for_polytree(expert, Answers(path), expert.dag.nodes)


@pytest.mark.parametrize(
    ("size", "group_size", "published"),
    [(10, 1, 49), (10, 5, 50), (20, 1, 170), (20, 5, 138), (50, 1, 995), (50, 5, 534)],
)
@pytest.mark.parametrize("trees", [25, pytest.param(200, marks=pytest.mark.slow)])
def test_polytrees_are_recovered_in_few_questions(size, group_size, published, trees):
    rng, counts = random.Random(0), []
    for _ in range(trees):
        truth = random_polytree(rng, size)
        asked = Transcript(truth)
        assert grow_polytree(asked, group_size) == truth.pattern()
        counts.append(len(asked))
    assert mean(counts) <= published


def test_the_closing_checks_confirm_exactly_the_polytrees():
    rng, outcomes = random.Random(1), set()
    for _ in range(300):
        truth = random_dag(rng, rng.randint(2, 8), 0.3)
        finding = question_polytree(Questioner(truth.nodes, [], [], Simulated(truth).independent))
        outcomes.add(finding.confirmed)
        assert finding.confirmed == is_polytree(truth) != finding.refuted
        assert finding.refuted or finding.tree == truth.pattern()
    assert outcomes == {True, False}


def test_the_saved_file_resumes_and_gives_the_same_graph(path):
    truth = random_polytree(random.Random(2), 9)
    first, second, third = Simulated(truth, {12: Stop}), Simulated(truth), Simulated(truth)
    note = run(first, path).notes[0]
    assert (note.code, f" with {path.name} " in note.text) == ("interview-unfinished", True)
    assert run(second, path).graph == run(third, path).graph == truth.pattern()
    assert (second.asked[0], third.asked) == (first.asked[-1], [])
    assert not set(first.asked[:-1]) & set(second.asked)
    assert learn_from_statements(read_knowledge(path)).graph == truth.pattern()


def test_undo_reaches_an_earlier_sitting_but_not_the_users_lines(path):
    path.write_text("# mine\nnot a _||_ b\n")
    first, second = Simulated(CHAIN, {1: "wrong", 2: Stop}), Simulated(CHAIN, {1: Undo, 2: Undo})
    run(first, path)
    assert run(second, path).graph == CHAIN.pattern()
    assert second.asked[1] == first.asked[0]
    assert second.heard == ["Took back: a _||_ c", "There is no answer to take back."]
    assert path.read_text().startswith("# mine\nnot a _||_ b\n")


def test_dont_know_never_gives_a_false_edge_and_is_usually_worked_round(tmp_path):
    rng, recovered = random.Random(3), 0
    for trial in range(40):
        truth = random_polytree(rng, 7)
        expert = Simulated(truth, dict.fromkeys(rng.sample(range(1, 22), 2)))
        result = run(expert, tmp_path / str(trial))
        assert len(set(expert.asked)) == len(expert.asked)
        assert set(result.graph.directed) <= set(truth.pattern().directed)
        assert all(b in truth.adjacent(a) for a, b, *_ in result.graph.edges)
        assert result.graph == truth.pattern() or result.questions
        recovered += result.graph == truth.pattern()
        again = Simulated(truth)
        assert (run(again, tmp_path / str(trial)).graph, again.asked) == (result.graph, [])
    assert recovered >= 30


def test_an_expert_who_knows_nothing_settles_nothing(path):
    result = run(Simulated(CHAIN, dict.fromkeys(range(99))), path)
    assert (result.graph.edges, result.polytree, len(result.questions)) == ((), None, 10)


def test_careless_answers_never_yield_a_graph_that_breaks_them(tmp_path):
    rng, confirmed = random.Random(5), set()
    for trial in range(25):
        script = {
            turn: rng.choice(["wrong", "wrong", None, Undo]) for turn in rng.sample(range(25), 4)
        }
        path = tmp_path / str(trial)
        try:
            result = run(Simulated(random_polytree(rng, 6), script), path)
        except UnmetKnowledge:
            continue
        confirmed.add(bool(result.polytree))
        assert not result.polytree or not broken_lines(result.graph, read_knowledge(path))
    assert confirmed == {True, False}


def test_a_slip_is_pointed_out_and_can_be_taken_back(path):
    def is_false(line):
        s = line.content
        return CHAIN.independent(s.x, s.y, s.given) != s.holds

    expert = Simulated(CHAIN, {2: "wrong"}, takes_back=is_false)
    assert run(expert, path).graph == CHAIN.pattern()
    assert len(expert.problems) == 1
    assert "# withdrawn: a _||_ c\n" in path.read_text()


def test_a_contradiction_that_is_kept_is_an_error(path):
    path.write_text("a _||_ b, c\nnot a _||_ b\n")
    with pytest.raises(Contradiction):
        run(expert := Simulated(CHAIN), path)
    assert (len(expert.problems), expert.asked) == (1, [])


def test_a_diamond_is_no_polytree(path):
    expert = Simulated(Dag([("a", "b"), ("a", "c"), ("b", "d"), ("c", "d")]))
    assert run(expert, path).polytree is False
    assert "no polytree fits" in expert.problems[0]


def test_background_knowledge_directs_the_tree(path):
    answers = Answers(path, Knowledge(required=[("a", "b")]))
    assert interview_for_polytree(Simulated(CHAIN), answers, ["c", "d", "e"]).graph == Pattern(
        CHAIN.directed
    )
    assert "->" not in path.read_text()


def test_a_file_that_is_no_knowledge_is_left_alone(path):
    path.write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="line 1"):
        run(Simulated(CHAIN), path)
    assert path.read_text() == "a,b\n1,2\n"


def test_the_link_asked_first_has_the_best_worst_case():
    def worst_case(pattern, link):
        return max(len(with_arrows(pattern, [way]).undirected) for way in (link, link[::-1]))

    rng = random.Random(4)
    for _ in range(100):
        pattern = random_dag(rng, 7, rng.choice([0.25, 0.7])).pattern()
        best = min((worst_case(pattern, link) for link in pattern.undirected), default=None)
        link = most_informative_link(pattern)
        assert (link and worst_case(pattern, link)) == best


def test_directions_are_asked_until_none_is_open(path):
    def learn(knowledge):
        return Result(orient(CHAIN, knowledge).pattern, "dag", Fit())

    expert = Simulated(CHAIN, {1: None, 2: Undo})
    result = interview_for_directions(expert, Answers(path), learn)
    assert result.graph == Pattern(CHAIN.directed)
    assert [expert.asked[0], *expert.asked[2:]] == [("b", "c"), ("b", "c"), ("a", "b")]
    assert read_knowledge(path).required == (("a", "b"), ("b", "c"))


def doubting(dag, knowledge, strengths=None):
    """A result in which only stated arrows are firm."""
    graph = orient(dag, knowledge).pattern
    evidence = (
        Evidence(a, b, (strengths or {}).get(a, 0.5), firm=(a, b) in knowledge.required)
        for a, b, *_ in graph.edges
    )
    return Result(graph, "dag", Fit(), evidence=tuple(evidence))


def test_unsure_arrows_are_asked_by_their_reach_and_then_their_strength(path):
    dag = Dag([("a", "c"), ("b", "c"), ("c", "d"), ("x", "z"), ("y", "z")])
    expert = Simulated(dag)
    result = interview_for_directions(
        expert, Answers(path), lambda known: doubting(dag, known, {"b": 0.6, "y": 0.9})
    )
    assert expert.asked == [("b", "c"), ("y", "z"), ("a", "c"), ("x", "z"), ("c", "d")]
    assert result.firm.directed == dag.directed


def test_an_answer_that_turns_an_arrow_is_learned_from_before_the_next_question(path):
    truth, guess = Dag([("c", "a"), ("c", "b")]), Dag([("a", "c"), ("b", "c")])
    expert, seen = Simulated(truth), []

    def learn(known):
        seen.append(len(expert.asked))
        return doubting(truth if known else guess, known)

    assert interview_for_directions(expert, Answers(path), learn).firm.directed == truth.directed
    assert seen == [0, 1, 2]


@pytest.mark.parametrize("structure", ["dag", "pag"])
def test_true_answers_end_in_the_true_graph_and_no_link_is_asked_twice(tmp_path, structure):
    rng = random.Random(6)
    for trial in range(25):
        dag = random_dag(rng, 7, 0.4)

        def learn(known, dag=dag):
            result, pag = doubting(dag, known), informed_pag(mag_of(dag), known).graph
            return replace(result, graph=pag, evidence=()) if structure == "pag" else result

        expert = Simulated(dag)
        result = interview_for_directions(expert, Answers(tmp_path / str(trial)), learn)
        assert result.graph.directed == dag.directed
        assert len(set(expert.asked)) == len(expert.asked)
