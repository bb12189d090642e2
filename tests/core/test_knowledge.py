import pickle
import random
from itertools import permutations

import pytest

from graphoid import InputError, Knowledge
from graphoid.core.lines import Contradiction
from random_graphs import random_dag
from small_dags import all_dags, obeys, true_knowledge


def test_python_and_text_say_the_same():
    built = Knowledge(
        ["a _||_ d | b"],
        required=[("a", "b")],
        forbidden=[("c", "b")],
        tiers=[["a", "e f"], "d"],
        linked=[("b", "d")],
        unlinked=[("a", "c")],
        nodes="z",
        complete=True,
    )
    text = (
        'nodes: z\na _||_ d | b\na -> b\nnot c -> b\nb -- d\nnot a -- c\ntiers: a, "e f" < d\n'
        "complete\n"
    )
    assert str(built) == text
    assert Knowledge.parse(text) == built == pickle.loads(pickle.dumps(built))
    assert built.forbidden == (("a", "c"), ("c", "a"), ("c", "b"))
    with pytest.raises(AttributeError):
        built.lines = ()


def test_a_link_with_one_direction_forbidden_is_a_required_edge():
    knowledge = Knowledge.parse("a -- b\nnot a -> b")
    assert (knowledge.required, knowledge.linked) == ((("b", "a"),), ())


def test_forbidden_directions_are_those_that_no_dag_has():
    rng = random.Random(0)
    for _ in range(12):
        knowledge = true_knowledge(rng, random_dag(rng, 4, 0.6), 0.3)
        knowledge = Knowledge([], knowledge.required, knowledge.forbidden, *knowledge.orderings)
        possible = {e for dag in all_dags(4) if obeys(dag, knowledge) for e in dag.directed}
        names = rng.sample(all_dags(4)[0].nodes, 4)
        matrix = knowledge.forbidden_matrix(names)
        for (i, a), (j, b) in permutations(enumerate(names), 2):
            assert knowledge.forbids(a, b) == matrix[i, j] == ((a, b) not in possible)


def test_matrices_take_names_that_the_knowledge_lacks():
    assert not Knowledge().forbidden_matrix(["a", "b"]).any()
    knowledge = Knowledge(tiers=["a", "m"]) + Knowledge(tiers=["m", "b"])
    assert knowledge.precedence.matrix(["b", "z", "a"]).tolist() == [
        [0, 0, 0],
        [0, 0, 0],
        [1, 0, 0],
    ]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("a -> b\nx -> y\nb -> c\nc -> a", [1, 3, 4]),
        ("a -> a", [1]),
        ("a -- a", [1]),
        ("a -> b\nnot b -- a", [1, 2]),
        ("tiers: a < z < b\nb -> m\nm -> a\nm -> y", [1, 2, 3]),
        ("tiers: a < b < a", [1]),
        ("tiers: a < b\ntiers: b < c\ntiers: c < a", [1, 2, 3]),
        ("a -- b\nnot a -> b\nnot b -> a", [1, 2, 3]),
        ("a -- b\nnot a -> b\ntiers: a < b", [1, 2, 3]),
        ("b -> a\nx -> y\na _||_ b, c | d", [1, 3]),
    ],
)
def test_contradictions_list_their_lines(text, numbers):
    with pytest.raises(Contradiction, match="contradict") as caught:
        Knowledge.parse(text)
    assert [line.number for line in caught.value.lines] == numbers
    assert all(f"line {number}: " in str(caught.value) for number in numbers)


def test_letter_case_matches_where_one_column_fits():
    matched = Knowledge.parse("Month -> RAIN\nx _||_ X").matched(["month", "Rain", "x", "X"])
    assert matched.required == (("month", "Rain"),)
    assert [note.names for note in matched.notes] == [("month",), ("Rain",)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nmonht -> rain", "line 2: There is no variable named monht. Did you mean month?"),
        ("RAIN -> month", "line 1: RAIN fits Rain and rain"),
        ("tiers: z* < rain", "line 1: There is no variable"),
        ("Month -> rain\nrain -> month", "cycle"),
        ("Month _||_ rain\nnot rain _||_ month", "each denies the other"),
        ("a <-> b", "line 1: `a <-> b` belongs in a graph file"),
    ],
)
def test_bad_names_and_lines_are_errors(text, message):
    with pytest.raises(InputError, match=message):
        Knowledge.parse(text).matched(["month", "rain", "Rain"])


def test_wildcards_leave_out_what_is_named_in_full():
    matched = Knowledge.parse("tiers: * < y\nx* -> y\nx1 -> x*").matched(["y", "x2", "x1", "a*b"])
    assert matched.orderings == ((("a*b", "x1", "x2"), ("y",)),)
    assert matched.required == (("x1", "x2"), ("x1", "y"), ("x2", "y"))


def test_millions_of_required_edges_are_refused_before_they_are_made():
    left, right = (", ".join(f"{side}{i}" for i in range(3000)) for side in "ab")
    with pytest.raises(InputError, match="more than 250,000 edges"):
        Knowledge.parse(f"{left} -> {right}")
