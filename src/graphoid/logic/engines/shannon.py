"""Proofs about probability, by linear programming over Shannon's inequalities.

The mutual information I(X;Y|Z) = H(XZ) + H(YZ) − H(XYZ) − H(Z) is never negative, and is zero just
when X is independent of Y given Z. So a goal holds if its information, plus that of other triples,
is a sum of the premises' information. The solver's weights only suggest such an identity: it is
solved again in exact rationals.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import csc_array

from graphoid.logic.facts import SHANNON, Fact, Identity, contradiction
from graphoid.logic.problem import Budget, Problem
from graphoid.logic.triples import Triple, all_elementary

MOST_VARIABLES = 14

_SIMPLEX_STEPS = 1_500
_STOPPED_AT_A_LIMIT = 1  # a status of linprog
_SIGNS = (1, 1, -1, -1)


def _entropies(triple: Triple) -> tuple[int, int, int, int]:
    x, y, z = triple
    return x | z, y | z, x | y | z, z


def refute_by_entropy(problem: Problem) -> Fact | None:
    """Prove what some denial denies, if Shannon's inequalities suffice."""
    premises = [fact.triple for fact in problem.facts]
    triples = [*premises, *all_elementary(problem.universe.everything)]
    signs = np.outer([1] * len(premises) + [-1] * (len(triples) - len(premises)), _SIGNS)
    sets = np.array([_entropies(triple) for triple in triples])
    matrix = csc_array(
        (signs.ravel(), sets.ravel(), np.arange(0, sets.size + 1, 4)),
        shape=(problem.universe.everything + 1, len(triples)),
        dtype=float,
    )
    for denial in problem.denials:
        used = {k: triples[k] for k in _columns_used(matrix, denial.triple, problem.budget)}
        if fact := _certified(problem, used, denial.triple):
            return contradiction(fact, denial)
    return None


def _columns_used(matrix: Any, goal: Triple, budget: Budget) -> list[int]:
    """The columns of a light, non-negative sum that equals the goal, or none if there is none."""
    target, cost = np.zeros(matrix.shape[0]), np.ones(matrix.shape[1])
    target[list(_entropies(goal))] = _SIGNS
    # The simplex method finds a short proof at once, but stalls where the interior method does not.
    for method, steps in (("highs-ds", _SIMPLEX_STEPS), ("highs-ipm", None)):
        budget.check()
        options = {"time_limit": max(budget.left, 0.01), "maxiter": steps}
        found = linprog(cost, A_eq=matrix, b_eq=target, method=method, options=options)
        if found.status != _STOPPED_AT_A_LIMIT:
            return [int(k) for k in np.flatnonzero(found.x > 1e-9)] if found.success else []
    raise budget.spent()


def _certified(problem: Problem, used: Mapping[int, Triple], goal: Triple) -> Fact | None:
    """Prove the goal from the columns that the solver used, of which the first are the facts."""
    facts, weights = problem.facts, _exact_weights(list(used.values()), goal, problem.budget)
    if weights is None:
        return None
    nonzero = [(k, weight) for k, weight in zip(used, weights, strict=True) if weight]
    given = {facts[k]: weight for k, weight in nonzero if k < len(facts)}
    terms = tuple((-weight, used[k]) for k, weight in nonzero if k >= len(facts))
    if any(weight < 0 for weight, _ in terms):
        return None
    return Fact(SHANNON, (goal,), tuple(given), identity=Identity(tuple(given.values()), terms))


def _exact_weights(
    triples: Sequence[Triple], goal: Triple, budget: Budget
) -> list[Fraction] | None:
    """Write the goal's information as a weighted sum of the triples', by Gaussian elimination.

    A vector maps each set to its entropy's coefficient, and ~k to how much of triple k is in it.
    """
    pivots: dict[int, dict[int, Fraction]] = {}
    for k, triple in enumerate([*triples, goal]):
        budget.check()
        vector = dict(zip((*_entropies(triple), ~k), map(Fraction, (*_SIGNS, 1)), strict=True))
        while (top := max(vector)) in pivots:
            factor = vector[top] / pivots[top][top]
            for key, value in pivots[top].items():
                vector[key] = vector.get(key, 0) - factor * value
                if not vector[key]:
                    del vector[key]
        if top >= 0:
            pivots[top] = vector
    return None if top >= 0 else [-vector.get(~k, Fraction(0)) for k in range(len(triples))]
