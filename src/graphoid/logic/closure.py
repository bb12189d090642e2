"""All the independences that follow from some statements, in compact form."""

from graphoid.core.errors import LimitError
from graphoid.core.names import Names
from graphoid.core.statement import Statement
from graphoid.logic.conflicts import refuse_conflict
from graphoid.logic.counter_model import CounterModel
from graphoid.logic.decision import Incomplete, decide
from graphoid.logic.engines.chaining import Chaining
from graphoid.logic.facts import ASSUMPTION, PREMISE, Fact
from graphoid.logic.premises import Premises, Statements
from graphoid.logic.problem import DEFAULT_SECONDS, Budget, GaveUp, Problem, Theory
from graphoid.logic.triples import all_elementary

MOST_VARIABLES_ONE_BY_ONE = 8  # 1,792 elementary statements, each put to the prover


def closure(
    statements: Statements, axioms: Names = "semigraphoid", *, seconds: float = DEFAULT_SECONDS
) -> tuple[Statement, ...]:
    """List the dominant independences that follow from ``statements``.

    Every other one that follows comes from a single one of these, by decomposition and weak union.
    The list can be exponentially long: ``LimitError`` says that the time ran out. Under
    ``probability`` it holds what the prover can prove.
    """
    premises = Premises(statements)
    problem = Problem.of(
        premises.statements, Theory.named(axioms), Budget(seconds), premises.listed
    )
    if not problem.theory.is_chainable and len(problem.universe) > MOST_VARIABLES_ONE_BY_ONE:
        raise LimitError(
            f"Under these axioms a closure is limited to {MOST_VARIABLES_ONE_BY_ONE} variables, "
            f"and there are {len(problem.universe):,}. Use semigraphoid, graphoid or semi-normal."
        )
    refuse_conflict(premises, problem)
    try:
        chaining = _chained(problem)
        if not problem.theory.is_chainable:
            chaining = _chained(problem.adding(_beyond(chaining, problem)))
    except GaveUp as reason:
        raise LimitError(
            f"The closure is too large to list. {reason} Allow more, or prove single statements."
        ) from None
    return tuple(sorted(map(problem.universe.statement, chaining.dominant())))


def _chained(problem: Problem) -> Chaining:
    chaining = Chaining(problem.denying(()), strongest_first=True)
    chaining.refutation()
    return chaining


def _beyond(chaining: Chaining, problem: Problem) -> list[Fact]:
    """The elementary statements that follow, but not by chaining."""
    found = []
    models: list[CounterModel] = []
    for triple in all_elementary(problem.universe.everything):
        if chaining.holds(triple) or not all(model.holds(triple) for model in models):
            continue
        problem.budget.check()
        try:
            outcome = decide(problem.adding([Fact(ASSUMPTION, (triple,), holds=False)]))
        except Incomplete:
            continue
        if isinstance(outcome, Fact):
            found.append(Fact(PREMISE, (triple,)))
        else:
            models.append(outcome)
    return found
