"""The prover's methods against each other, since the first to answer hides the rest."""

import random
from itertools import product

import pytest

from graphoid import Statement
from graphoid.logic.axioms import find_violation
from graphoid.logic.counter_model import CounterModel
from graphoid.logic.engines.cases import decide_by_cases
from graphoid.logic.engines.chaining import Chaining
from graphoid.logic.engines.dense import DenseClosure
from graphoid.logic.engines.distributions import Polynomial
from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.engines.undirected import decide_by_links
from graphoid.logic.facts import Fact
from graphoid.logic.problem import Budget, Problem, Theory
from graphoid.logic.proof import written
from graphoid.logic.prover import Proof
from graphoid.logic.triples import Universe, all_elementary
from proof_checker import check_proof
from random_graphs import random_dag, random_question
from random_statements import is_true, random_statement


def problem_of(statements, axioms):
    return Problem.of(statements, Theory.named(axioms), Budget(60))


def is_refuted(outcome, problem, statements, axioms):
    """Verify a refutation or a model, and say which it is."""
    if isinstance(outcome, Fact):
        proof = Proof("inconsistent", None, "", _write=lambda: written(outcome, problem))
        check_proof(proof, statements, axioms)
        return True
    model = CounterModel(problem.universe, [outcome])
    assert all(is_true(model, statement) for statement in statements)
    assert find_violation(model, axioms) is None
    return False


@pytest.mark.parametrize("axioms", ["semigraphoid", "graphoid", "semi-normal"])
def test_both_kinds_of_chaining_reach_the_same_closure(axioms):
    rng = random.Random(axioms)
    for k in range(25):
        problem = problem_of([random_statement(rng, "abcdef") for _ in range(5 + k)], axioms)
        sparse, dense = Chaining(problem, strongest_first=k % 2), DenseClosure(problem)
        assert sparse.refutation() is dense.refutation() is None
        for triple in all_elementary(problem.universe.everything):
            assert sparse.holds(triple) == dense.table.has(triple)


@pytest.mark.parametrize("axioms", ["pseudo-normal", "gaussoid", "pearl-verma-11", "pearl-verma-7"])
def test_the_solver_always_gives_a_proof_or_a_model(axioms):
    rng, seen = random.Random(axioms), set()
    for _ in range(40):
        statements = [random_statement(rng, "abcde", k > 2) for k in range(rng.randint(5, 11))]
        problem = problem_of(statements, axioms)
        closure = DenseClosure(problem)
        outcome = closure.refutation() or decide_by_cases(problem, closure)
        seen.add(refuted := is_refuted(outcome, problem, statements, axioms))
        if axioms == "pearl-verma-7":
            assert is_refuted(decide_by_links(problem), problem, statements, axioms) == refuted
    assert seen == {True, False}


@pytest.mark.parametrize("directed", [True, False])
def test_a_sketch_separates_as_its_graph_does(directed):
    rng = random.Random(0)
    for _ in range(60):
        dag = random_dag(rng, 8, 0.3)
        universe = Universe(dag.nodes)
        sketch = Sketch.of([0] * 8, directed)
        for edge in dag.directed:
            sketch = sketch.linked(*map(universe.names.index, edge))
        for _ in range(10):
            triple = universe.triple(query := Statement(*random_question(rng, dag.nodes)))
            assert sketch.holds(triple) == is_true(sketch.graph(universe), query)
            if not sketch.holds(triple):
                assert not is_true(sketch.thinned([triple]).graph(universe), query)


@pytest.mark.parametrize("coefficients", [1, 2, 3])
@pytest.mark.parametrize("points", [(1, 2, 4, 8), (1, 1, 2, 4), (3, 4, 8, 16), (0, 1, 2, 4)])
def test_a_polynomial_witness_is_a_real_distribution(coefficients, points):
    polynomials = list(product(range(5), repeat=coefficients))

    def outcomes(variables):
        """How many values the variables take together. All are equally likely."""
        at = [t for t in range(5) if any(variables >> v & points[v] >> t & 1 for v in range(4))]
        return len(
            {tuple(sum(c * t**k for k, c in enumerate(p)) % 5 for t in at) for p in polynomials}
        )

    for triple in all_elementary(0b1111):
        x, y, z = triple
        expected = outcomes(x | z) * outcomes(y | z) == outcomes(x | y | z) * outcomes(z)
        assert Polynomial(coefficients, points).holds(triple) == expected
