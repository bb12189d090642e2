import random
from collections import Counter
from dataclasses import replace
from itertools import combinations, product
from math import prod

import numpy as np
import pytest

from graphoid import Dag, InputError, Knowledge, Statement, prove
from graphoid.logic.axioms import AXIOM_SETS, find_violation
from proof_checker import check_proof
from random_graphs import random_dag, random_question
from random_statements import answered, basis_of, is_true, random_statement, studeny_cycle, truths

SIZES = [150, pytest.param(3_000, marks=pytest.mark.slow)]


def checked(premises, query, axioms="semigraphoid", **options):
    """Prove, and verify whatever evidence comes back."""
    proof = prove(premises, query, axioms, **options)
    if isinstance(premises, str):
        premises = Knowledge.parse(premises).statements
    if proof.status == "not derivable":
        assert all(is_true(proof.counter_model, s) for s in [*premises, proof.query.negated()])
    elif proof.status != "unknown":
        check_proof(proof, set(premises), axioms)
    return proof


def random_problem(rng, names, most=6):
    premises = [random_statement(rng, names) for _ in range(rng.randint(1, most))]
    premises += [random_statement(rng, names, False) for _ in range(rng.choice([0, 0, 1, 2]))]
    return premises, random_statement(rng, names, rng.random() < 0.75)


def has_model(axioms, statements):
    return np.all([truths(axioms, statement) for statement in statements] or [True], axis=0).any()


@pytest.mark.parametrize("count", SIZES)
@pytest.mark.parametrize("axioms", AXIOM_SETS)
def test_verdicts_agree_with_the_enumerated_models(axioms, count):
    rng, seen = random.Random(count), Counter()
    for k in range(count):
        premises, query = random_problem(rng, "abcd")
        can_be = tuple(has_model(axioms, [*premises, s]) for s in (query, query.negated()))
        proof = checked(premises, query, axioms)
        assert (
            can_be
            == {
                "proved": (True, False),
                "refuted": (False, True),
                "inconsistent": (False, False),
                "not derivable": (True, True),
            }[proof.status]
        )
        seen[proof.status] += 1
        if proof.counter_model and k % 5 == 0:
            assert find_violation(proof.counter_model, axioms) is None
        if proof.conflict:
            assert not has_model(axioms, proof.conflict)
            rests = combinations(proof.conflict, len(proof.conflict) - 1)
            assert all(has_model(axioms, rest) for rest in rests)
    assert len(seen) == 4


class RandomDistribution:
    """Each variable is a random function of a few loaded coins. The counts are exact integers."""

    def __init__(self, rng, names):
        coins = [(rng.randint(1, 2), 1) for _ in range(rng.randint(2, 4))]
        tosses = list(product((0, 1), repeat=len(coins)))
        self.weights = [
            prod(coin[side] for coin, side in zip(coins, t, strict=True)) for t in tosses
        ]
        self.columns = {}
        for name in names:
            inputs = rng.sample(range(len(coins)), rng.randint(1, 2))
            function = rng.choice([tuple, max, lambda bits: sum(bits) % 2])
            self.columns[name] = [function([t[i] for i in inputs]) for t in tosses]

    def independent(self, x, y, given):
        cells, with_x, with_y, strata = Counter(), Counter(), Counter(), Counter()
        for row, weight in enumerate(self.weights):
            a, b, c = (tuple(self.columns[name][row] for name in part) for part in (x, y, given))
            cells[a, b, c] += weight
            with_x[a, c] += weight
            with_y[b, c] += weight
            strata[c] += weight
        return all(n * strata[c] == with_x[a, c] * with_y[b, c] for (a, b, c), n in cells.items())


@pytest.mark.parametrize("count", SIZES)
def test_nothing_proved_in_probability_fails_in_a_distribution(count):
    rng, seen = random.Random(count), Counter()
    for _ in range(count):
        names = "abcde"[: rng.randint(4, 5)]
        truth = RandomDistribution(rng, names)
        premises = [answered(truth, random_statement(rng, names)) for _ in range(25)]
        query = answered(truth, random_statement(rng, names))
        status = checked(premises, query, "probability").status
        assert status not in ("refuted", "inconsistent")
        seen[status] += 1
    assert min(seen["proved"], seen["not derivable"]) > count / 10


@pytest.mark.parametrize("size", [4, 7, 12])
def test_studenys_implication_needs_more_than_the_axioms(size):
    premises, query = studeny_cycle(size)
    assert checked(premises, query).status == "not derivable"
    proof = checked(premises, query, "probability")
    assert (proof.status, proof.steps[-1].rule) == ("proved", "Shannon inequalities")
    assert (
        checked([*premises, query.negated()], "a _||_ x0", "probability").status == "inconsistent"
    )


def test_a_failed_linear_program_alone_is_unknown():
    premises = "a _||_ b; a _||_ b | c; c _||_ d | a; c _||_ d | b"
    assert prove(premises, "c _||_ d", "probability").status == "unknown"


def test_a_small_puzzle_is_found_inside_a_large_problem():
    premises, query = studeny_cycle(4)
    far = [Statement(f"v{i}", f"v{i + 1}", f"v{i + 2}") for i in range(30)]
    assert checked(premises + far, query, "probability").status == "proved"
    cases = Knowledge.parse("a _||_ b; a _||_ b | c; not a _||_ c").statements
    assert checked([*cases, *far], "b _||_ c", "gaussoid").status == "proved"


@pytest.mark.parametrize(
    ("premises", "query", "phrase"),
    [
        ("a _||_ b; a _||_ c", "a _||_ b, c", "XOR"),
        ("a _||_ b | c; a _||_ c | b", "a _||_ b", "copies"),
        ("a _||_ b", "a _||_ b | c", "the graph a -> c; b -> c"),
    ],
)
def test_counter_models_are_concrete(premises, query, phrase):
    for axioms in ("semigraphoid", "probability"):
        assert phrase in str(checked(premises, query, axioms).counter_model)


def test_contraction_needs_the_right_condition():
    assert checked("X _||_ W | Y, Z; X _||_ Y", "X _||_ W").status == "not derivable"
    proof = checked("X _||_ W | Y; X _||_ Y", "X _||_ W")
    assert [step.rule for step in proof.steps[2:]] == ["contraction", "decomposition"]


@pytest.mark.parametrize("size", [7, 200])
def test_a_large_side_needs_no_search(size):
    premises = [Statement("X", [f"Y{i}" for i in range(size)])]
    assert len(checked(premises, "X _||_ Y1, Y2 | Y3", seconds=0).steps) == 3
    assert checked(premises, "Y1 _||_ Y2", seconds=0).status == "not derivable"


def test_proofs_by_cases_and_by_contradiction():
    premises = "a _||_ b; a _||_ b | c; not a _||_ c"
    assert checked(premises, "b _||_ c", "gaussoid").steps[-1].rule == "by cases"
    proof = checked("a _||_ b; not a _||_ c", "a _||_ c | b")
    assert (proof.status, proof.steps[-1].rule) == ("refuted", "by contradiction")


@pytest.mark.parametrize("others", [0, 12])
def test_transitivity_is_proved_by_cases_at_any_size(others):
    premises = [Statement("a", "b"), Statement("a", "c", holds=False)]
    premises += [Statement("a", f"v{i}", "c") for i in range(others)]
    proof = checked(premises, "b _||_ c", "pearl-verma-7")
    assert (proof.status, proof.steps[-1].rule) == ("proved", "by cases")


def test_an_empty_side_is_trivially_independent():
    assert checked("", "a _||_ {} | b").status == "proved"
    assert checked("not a _||_ {}", "a _||_ b").status == "inconsistent"


@pytest.mark.parametrize(
    ("size", "questions"), [(6, 60), (40, 40), pytest.param(1_000, 8, marks=pytest.mark.slow)]
)
def test_a_recursive_basis_gives_exactly_d_separation(size, questions):
    rng = random.Random(size)
    for k in range(questions):
        dag = random_dag(rng, size, 3 / size)
        premises = basis_of(dag)
        if k % 2:  # the local Markov statements say the same
            others = {v: set(dag.nodes) - dag.descendants(v) - {*dag.parents(v)} for v in dag.nodes}
            premises = [Statement(v, others[v], dag.parents(v)) for v in dag.nodes]
        query = Statement(*random_question(rng, dag.nodes))
        proof = checked(premises, query, rng.choice(["probability", "gaussoid"]), seconds=0)
        assert proof.status == ("proved" if is_true(dag, query) else "not derivable")


@pytest.mark.parametrize("axioms", ["semigraphoid", "graphoid", "probability"])
@pytest.mark.parametrize("saturated", [False, True])
def test_saturated_and_marginal_premises_need_no_budget(saturated, axioms):
    rng, seen = random.Random(2), Counter()
    names = [f"v{i}" for i in range(30)]
    for _ in range(20):
        premises = []
        for _ in range(rng.randint(2, 12)):
            order, cut, end = rng.sample(names, 30), rng.randint(1, 12), rng.randint(26, 30)
            premises.append(Statement(order[:cut], order[cut:end], order[end:] * saturated))
        query = Statement(names[:2], names[2:4], names[4 : rng.randint(4, 28)])
        seen[checked(premises, query, axioms, seconds=0).status] += 1
    assert set(seen) == {"proved", "not derivable"}


def test_pairwise_premises_combine_without_a_budget():
    names = [f"v{i:02}" for i in range(24)]
    pairs = [Statement(a, b) for a in names[:12] for b in names[12:]]
    assert (
        checked(pairs, Statement(names[:12], names[12:]), "gaussoid", seconds=0).status == "proved"
    )
    gaps = [{a, b} for i, a in enumerate(names) for b in names[i + 2 :]]
    links = [Statement(min(gap), max(gap), set(names) - gap) for gap in gaps]
    assert checked(links, "v00 _||_ v23 | v09", "graphoid", seconds=0).status == "proved"


@pytest.mark.slow
@pytest.mark.parametrize("axioms", ["semigraphoid", "semi-normal", "gaussoid"])
def test_a_dense_problem_on_sixteen_variables(axioms):
    rng = random.Random(3)
    dag = random_dag(rng, 16, 0.15)
    asked = (Statement(*random_question(rng, dag.nodes)) for _ in range(4_000))
    premises = [statement for statement in asked if is_true(dag, statement)] + basis_of(dag)[:-3]
    for _ in range(4):
        query = answered(dag, random_statement(rng, dag.nodes))
        assert checked(premises, query, axioms, seconds=120).status in ("proved", "not derivable")


def test_out_of_budget_or_past_the_limit_is_unknown():
    proof = prove(*studeny_cycle(5), "probability", seconds=0)
    assert (proof.status, proof.steps) == ("unknown", ())
    assert "budget" in proof.reason
    assert "limited to 14 variables" in prove(*studeny_cycle(20), "probability").reason


def test_the_order_of_premises_does_not_matter():
    rng = random.Random(4)
    for _ in range(40):
        premises, query = random_problem(rng, "abcde", 12)
        assert str(prove(premises, query, "gaussoid")) == str(
            prove(premises[::-1], query, "gaussoid")
        )


def test_premises_come_in_any_form(tmp_path):
    lines = ["a _||_ b", "I(a, b, c)"]
    (path := tmp_path / "premises.txt").write_text("\n".join(lines))
    mixed = iter([lines[0], Statement("a", "c", "b")])
    for premises in ("\n".join(lines), lines, mixed, Knowledge(lines), path):
        assert prove(premises, Statement("c", "a")).status == "proved"


def test_notes_tell_of_unused_lines_and_new_names():
    proof = prove("rain _||_ pipe\nrain -> wet", "rian _||_ pipe")
    assert [note.code for note in proof.notes] == ["not-a-premise", "new-variable"]
    assert "Did you mean rain?" in str(proof)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a _||_ b", "a _||_"], "a _||_ b"), "premise 2"),
        (([3], "a _||_ b"), "Premise 1 is 3"),
        ((Dag(), "a _||_ b"), "Premise 1"),
        (("", "a _||_ a"), "overlap"),
        (("", "a -> b"), "Expected one statement"),
        (("", None), "The query is None"),
        (("", "a _||_ b", "bayes"), "no axiom"),
        (("", "a _||_ b", "marginal weak transitivity"), "beside composition"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    with pytest.raises(InputError, match=message):
        prove(*arguments)


def test_the_checker_rejects_a_proof_with_any_claim_changed():
    rng = random.Random(5)
    cases = Knowledge.parse("a _||_ b; a _||_ b | c; not a _||_ c; b _||_ d | c").statements
    for premises, query, axioms in [
        (cases, "b _||_ d", "gaussoid"),
        (*studeny_cycle(4), "probability"),
    ]:
        proof = checked(premises, query, axioms)
        steps = proof.steps
        for k, step in enumerate(steps):
            forged = replace(step, claims=(random_statement(rng, "abcz"),))
            vars(proof)["steps"] = (*steps[:k], forged, *steps[k + 1 :])
            with pytest.raises((AssertionError, ValueError)):
                check_proof(proof, premises, axioms)
