import random
from itertools import combinations

import pytest

from graphoid import Dag, InputError, LimitError, Statement, Undetermined, UndirectedGraph
from graphoid.logic.axioms import (
    AXIOM_SETS,
    AXIOMS,
    axiom_set,
    classify,
    find_violation,
    guaranteed,
    is_guaranteed,
)
from graphoid.logic.enumeration import all_models
from graphoid.logic.statements_model import StatementsModel
from random_graphs import random_dag

COUNTS = [
    ("semigraphoid", 22, 26_424),
    ("graphoid", 18, 6_482),
    ("composition", 18, 6_482),
    ("semi-normal", 14, 2_084),
    ("pseudo-normal", 11, 1_084),
    ("gaussoid", 11, 679),
    ("pearl-verma-7", 8, 64),
    ("pearl-verma-11", 11, 649),
]


class Bare:
    """Another model's answers without its guarantees, so that it is checked in set form."""

    def __init__(self, model):
        self.variables, self.independent = model.variables, model.independent


@pytest.mark.parametrize(("axioms", "on_three", "on_four"), COUNTS)
def test_published_counts(axioms, on_three, on_four):
    assert (len(all_models(3, axioms)), len(set(all_models(4, axioms)))) == (on_three, on_four)


def test_the_models_of_axioms_7_are_the_undirected_graphs():
    pairs = list(combinations("abcd", 2))
    questions = all_models(4)[-1].statements
    graphs = (
        UndirectedGraph([pair for k, pair in enumerate(pairs) if code >> k & 1], list("abcd"))
        for code in range(64)
    )
    expected = {tuple(s for s in questions if g.independent(s.x, s.y, s.given)) for g in graphs}
    assert {model.statements for model in all_models(4, "pearl-verma-7")} == expected


@pytest.mark.parametrize("name", list(AXIOMS)[5:])
def test_enumeration_agrees_with_the_check_in_set_form(name):
    rng, obeying = random.Random(name), all_models(4, name)
    for model in rng.sample(all_models(4), 40) + rng.sample(obeying, 40):
        assert (find_violation(Bare(model), name) is None) == (model in obeying)


def test_classification_agrees_with_enumeration():
    classes = {name: set(all_models(4, name)) for name in AXIOM_SETS}
    rng = random.Random(0)
    for name in AXIOM_SETS:
        for model in rng.sample(all_models(4, name), 12):
            assert classify(model) == {name: model in models for name, models in classes.items()}


@pytest.mark.slow
def test_classification_gives_the_published_counts():
    found = [classify(model) for model in all_models(4)]
    for name, _, count in COUNTS:
        assert name not in AXIOM_SETS or sum(classes[name] for classes in found) == count


def test_single_variables_do_not_suffice_for_marginal_weak_transitivity():
    statements = "a _||_ b, d; a _||_ b, d | c; b _||_ c; c _||_ d"
    model = StatementsModel(statements, complete=True)
    violation = find_violation(model, "marginal weak transitivity")
    assert sorted(map(len, violation.binding.values())) == [1, 1, 2]


def test_dags_obey_11_and_undirected_graphs_obey_7():
    rng = random.Random(1)
    for _ in range(6):
        dag = random_dag(rng, 5, 0.5)
        assert find_violation(Bare(dag), ["pearl-verma-11", "trivial independence"]) is None
        graph = UndirectedGraph(dag.directed, dag.nodes)
        assert find_violation(Bare(graph), ["pearl-verma-7", *guaranteed(graph)]) is None


def test_a_violation_shows_its_instance():
    violation = find_violation(Dag([("a", "c"), ("b", "c")]), "Pearl–Verma (7)")
    assert str(violation) == "strong union fails: I(a, {}, b) => I(a, c, b)"


def test_chordality_excludes_the_square_but_not_every_non_chordal_graph():
    square = UndirectedGraph(zip("abcd", "bcda", strict=True))
    assert find_violation(square, "pearl-verma-11").axiom.name == "chordality"
    assert classify(UndirectedGraph([(a, b) for a in "ab" for b in "xyz"]))["pearl-verma-11"]


def test_weak_transitivity_fails_if_c_may_be_a_set():
    dag, both = Dag([("a", "d"), ("b", "c")]), ["c", "d"]
    assert dag.independent("a", "b")
    assert dag.independent("a", "b", both)
    assert not dag.independent("a", both)
    assert not dag.independent(both, "b")
    assert find_violation(dag, "weak transitivity") is None


def test_a_users_model_may_break_even_symmetry():
    class OneWay:
        variables = ("a", "b")

        def independent(self, x, y, given=()):
            return "a" in x

    assert find_violation(OneWay()).axiom.name == "symmetry"
    assert not any(classify(OneWay()).values())


def test_a_literal_list_is_checked_as_it_stands():
    model = StatementsModel([Statement("a", ["b", "c"])], complete=True, axioms=())
    assert find_violation(model).axiom.name == "decomposition"


def test_open_questions_leave_the_class_open():
    model = StatementsModel("a _||_ b; a _||_ c")
    with pytest.raises(Undetermined, match="composition"):
        find_violation(model, "composition")
    assert classify(model)["semi-normal"] is None
    denied = StatementsModel("a _||_ b; a _||_ c; not a _||_ b, c")
    assert classify(denied)["semi-normal"] is False


def test_guarantees_are_optional():
    assert is_guaranteed(Dag(), "pseudo-normal")
    assert not is_guaranteed(Dag(), "strong union")
    assert guaranteed(Bare(Dag())) == frozenset()


def test_limits_and_unknown_names_are_refused():
    with pytest.raises(LimitError, match="8 variables"):
        find_violation(Dag(nodes=list("abcdefghi")))
    with pytest.raises(LimitError, match="12 variables"):
        classify(Dag(nodes=list("abcdefghijklm")))
    with pytest.raises(LimitError, match="at most 4"):
        all_models(5)
    with pytest.raises(InputError, match=r"grafoid.*graphoid"):
        axiom_set("grafoid")
