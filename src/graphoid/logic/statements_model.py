"""A list of statements as a dependency model."""

from dataclasses import replace

from graphoid.core.errors import Undetermined
from graphoid.core.lines import Contradiction
from graphoid.core.names import Names, as_names, listed
from graphoid.logic.axioms import AXIOMS
from graphoid.logic.conflicts import refuse_conflict
from graphoid.logic.decision import decide
from graphoid.logic.engines.chaining import Chaining
from graphoid.logic.facts import ASSUMPTION, Fact
from graphoid.logic.premises import Premises, Statements
from graphoid.logic.problem import DEFAULT_SECONDS, Budget, GaveUp, Problem, Theory
from graphoid.logic.triples import Triple


class StatementsModel:
    """Answers with what the statements say, and what ``axioms`` derive from them.

    The rest is ``Undetermined``, unless the list is declared ``complete``, here or by a line of its
    own: then the rest is dependent. With ``axioms=()`` nothing is derived, so that a list can be
    checked against axioms as it stands. ``variables`` adds names that no statement mentions, and
    ``seconds`` is the time allowed for each answer. Conflicting statements are refused.
    """

    def __init__(
        self,
        statements: Statements,
        variables: Names = (),
        complete: bool = False,
        axioms: Names = "semigraphoid",
        *,
        seconds: float = DEFAULT_SECONDS,
    ) -> None:
        premises, axioms = Premises(statements), as_names(axioms)
        theory, names = Theory.named(axioms), [*as_names(variables), *premises.listed]
        self._problem = Problem.of(premises.statements, theory, Budget(seconds), names)
        self._stated = frozenset(premises.statements)
        self.statements = premises.statements
        self.variables = self._problem.universe.names
        self.complete = complete or premises.complete
        self.guarantees = frozenset({"symmetry"})
        self._chaining = None
        if axioms:
            refuse_conflict(premises, self._problem)
            self._chaining = Chaining(self._problem.denying(()))
            self._chaining.brief_refutation()
            # Declaring the rest dependent can deny both conclusions of an axiom that ends in "or".
            self.guarantees = frozenset(
                name for name in theory.implied if AXIOMS[name].is_horn or not self.complete
            )
        elif denied := [s for s in self.statements if s.negated() in self._stated]:
            lines = premises.lines_of([denied[0], denied[0].negated()])
            raise Contradiction.between(lines, "each denies the other")

    def __repr__(self) -> str:
        extent = "complete" if self.complete else "partial"
        stated = f"{len(self.statements):,} stated"
        return f"<StatementsModel of {listed(self.variables)}: {stated}, {extent}>"

    def independent(self, x: Names, y: Names, given: Names = ()) -> bool:
        """Answer from the statements, or raise ``Undetermined`` where a partial list is silent."""
        triple = self._problem.universe.question(x, y, given)
        statement = self._problem.universe.statement(triple)
        if statement.negated() in self._stated:
            return False
        try:
            if triple.is_trivial or statement in self._stated or self._follows(triple, holds=True):
                return True
            if self.complete or self._follows(triple, holds=False):
                return False
        except GaveUp as reason:
            raise Undetermined(f"It is unknown whether {statement}. {reason}") from None
        raise Undetermined(f"The statements leave open whether {statement}.")

    def _follows(self, triple: Triple, holds: bool) -> bool:
        if not self._chaining:
            return False
        if holds and (self._chaining.holds(triple) or self._chaining.is_model):
            return self._chaining.holds(triple)
        problem = replace(self._problem, budget=Budget(self._problem.budget.seconds))
        return isinstance(
            decide(problem.adding([Fact(ASSUMPTION, (triple,), holds=not holds)])), Fact
        )
