import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import graphoid as gd
from exact_models import COPIES, FIGURE_1, SQUARE, XOR, Bare, classes, copied, independences
from graphoid.discovery.markov import markov_network
from graphoid.logic.axioms import find_violation, guaranteed
from graphoid.logic.views import clamp, hide
from graphoid.stats.discrete import Discrete, Relation
from graphoid.stats.faithful import faithful_distribution, faithful_gaussian
from graphoid.stats.gaussian import Gaussian
from random_graphs import random_dag, random_question

NAMES = ["a", "b", "c", "d"]


def bits(count):
    return product((0, 1), repeat=count)


def test_discrete_answers_agree_with_mutual_information():
    rng, seen = random.Random(0), set()
    for _ in range(300):
        table = np.array([rng.choice([0, 0, 0, 1, 1, 2]) for _ in range(23)] + [1])
        table = table.reshape(2, 2, 2, 3)
        x, y, z = random_question(rng, NAMES)

        def entropy(names, table=table):
            p = table.sum(tuple(i for i in range(4) if NAMES[i] not in names)) / table.sum()
            return -sum(q * np.log(q) for q in p.flat if q)

        information = entropy(x + z) + entropy(y + z) - entropy(x + y + z) - entropy(z)
        seen.add(expected := bool(information < 1e-12))
        assert Discrete(table, NAMES).independent(x, y, z) == expected
        assert Discrete(table / table.sum(), NAMES).independent(x, y, z) == expected
    assert len(seen) == 2


def test_fractions_are_exact_and_floats_allow_for_rounding():
    assert Discrete(np.outer([0.1, 0.9], [0.3, 0.7]), ["a", "b"]).independent("a", "b")
    nudged = [[1, 1], [1, 1 + Fraction(1, 10**40)]]
    assert not Discrete(nudged, ["a", "b"]).independent("a", "b")
    tiny = Fraction(1, 10**40)
    assert not Gaussian([[1, tiny], [tiny, 1]], ["a", "b"]).independent("a", "b")


def test_theorem_1_and_lemma_2_models_obey_what_they_guarantee():
    rng = np.random.default_rng(0)
    for _ in range(6):
        mixing = rng.integers(-1, 2, (4, rng.integers(3, 6)))
        rows = rng.integers(0, 2, (6, 4)).tolist()
        models = [
            Gaussian(mixing @ mixing.T, NAMES),
            Discrete(dict.fromkeys(map(tuple, rows), 1), NAMES),
            Discrete(rng.choice([1, 1, 1, 1, 2], (2, 2, 2, 2)), NAMES),
            Relation(rows, NAMES),
            clamp(random_dag(random.Random(int(rng.integers(99))), 5, 0.5), "v0"),
        ]
        for model in models:
            assert find_violation(model, guaranteed(model)) is None
        as_floats = Gaussian(mixing @ mixing.T * 0.1, NAMES)
        assert independences(as_floats) == independences(models[0])
        assert markov_network(as_floats) == markov_network(Bare(models[0]))


def test_lemma_2_needs_more_than_non_zero_variances():
    copies = Gaussian(np.ones((3, 3)), NAMES[:3])
    assert not copies.positive_definite
    assert find_violation(copies, "intersection")
    assert find_violation(COPIES, "intersection")


def test_binary_variables_are_only_marginally_weakly_transitive():
    weights = {(a, b, c, z): copied(c, b if z else a) for a, b, c, z in bits(4)}
    model = Discrete(weights, ["a", "b", "c", "z"])
    assert find_violation(model, "marginal weak transitivity") is None
    assert find_violation(model, "weak transitivity")


def test_a_relation_ignores_how_often_rows_occur():
    rows = [("maths", "Ann", "sets"), ("maths", "Bo", "logic"), ("art", "Ann", "colour")]
    names = ["course", "teacher", "book"]
    assert not Relation(rows, names).independent("teacher", "book", "course")
    rows += [("maths", "Ann", "logic"), ("maths", "Bo", "sets")] * 2
    assert Relation(rows, names).independent("teacher", "book", "course")
    assert not Relation(rows, names).independent("teacher", "book")


@pytest.mark.parametrize("build", [faithful_distribution, faithful_gaussian])
@pytest.mark.parametrize("step", [5, pytest.param(1, marks=pytest.mark.slow)])
def test_faithful_distributions_have_exactly_the_dags_independences(build, step):
    larger = random_dag(random.Random(0), 7, 0.4)
    for dag in [*classes("dag")[::step], gd.Dag(larger.directed, larger.nodes, hidden="v3")]:
        assert independences(build(dag)) == independences(dag)
    with pytest.raises(gd.LimitError, match="limited to"):
        build(random_dag(random.Random(0), 400, 0.01))


@pytest.mark.parametrize(
    ("of_e", "is_square"), [([[1, 2], [3, 1]], True), ([[1, 2], [2, 4]], False)]
)
def test_clamping_gives_the_square_unless_the_auxiliary_variable_factors(of_e, is_square):
    weights = {
        (a, b, c, d, e): copied(b, a) * copied(c, a) * copied(d, b) * (p if e else 1 - p)
        for a, b, c, d, e in bits(5)
        for p in [Fraction(of_e[c][d], 5)]
    }
    clamped = Discrete(weights, list("ABCDE")).at({"E": 1})
    assert (independences(clamped) == independences(SQUARE)) == is_square


def test_hidden_and_clamped_variables_cannot_be_named():
    assert hide(FIGURE_1, "wet").independent("rain", "pipe")
    assert not clamp(FIGURE_1, "slip").independent("rain", "pipe")
    for view in (hide, clamp):
        with pytest.raises(gd.InputError, match="no variable named wet"):
            view(FIGURE_1, "wet").independent("rain", "slip", "wet")


@pytest.mark.parametrize("model", [XOR, Gaussian(np.eye(3), NAMES[:3]), Relation([], NAMES)])
def test_overlapping_parts_are_refused_and_an_empty_side_is_independent(model):
    assert model.independent("a", [], "c")
    with pytest.raises(gd.InputError, match="must not overlap"):
        model.independent("a", "b", ["a", "c"])


@pytest.mark.parametrize(
    ("kind", "values", "message"),
    [
        (Gaussian, [[1, 2], [2, 1]], "negative variance"),
        (Gaussian, [[0, 1], [1, 0]], "negative variance"),
        (Gaussian, [[1.0, 2], [2, 1]], "negative variance"),
        (Gaussian, [[1, 0.5], [0.2, 1]], "symmetric"),
        (Gaussian, [[1, np.nan], [np.nan, 1]], "finite"),
        (Gaussian, np.eye(3), "2 rows of 2"),
        (Gaussian, [[1, 0], [0]], "2 rows of 2"),
        (Discrete, {(0, 0): -1}, "from 0 up"),
        (Discrete, {(0, 0): float("nan")}, "from 0 up"),
        (Discrete, {(0, 0): 0}, "above zero"),
        (Discrete, {(0, 0, 0): 1}, "one value for each"),
        (Relation, [(0,)], "one value for each"),
    ],
)
def test_bad_input_is_refused(kind, values, message):
    with pytest.raises(gd.InputError, match=message):
        kind(values, ["a", "b"])
