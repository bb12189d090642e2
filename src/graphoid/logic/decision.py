"""Deciding whether statements can all be true, by the cheapest method that will do."""

from collections.abc import Callable, Iterator

from graphoid.logic.axioms import PEARL_VERMA_7, with_consequences
from graphoid.logic.counter_model import CounterModel, Witness
from graphoid.logic.engines import dense
from graphoid.logic.engines.chaining import Chaining
from graphoid.logic.engines.distributions import find_distribution, on_block
from graphoid.logic.engines.graph_search import GraphSearch
from graphoid.logic.engines.refinement import refinements
from graphoid.logic.engines.separation import MarkovNetwork, RecursiveBasis
from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.engines.trails import find_trail
from graphoid.logic.engines.undirected import decide_by_links
from graphoid.logic.engines.window import Window
from graphoid.logic.facts import Fact, composed, contradiction, inferred
from graphoid.logic.problem import GaveUp, Problem

_EDGES_TRIED = 2_000  # in one search for a graph
_FEW_WITNESSES = 3  # up to which they are easier to read than a closure
_FEW_FACTS = 40  # up to which a second search for a shorter proof is cheap
_FEW_VARIABLES = 12  # up to which SAT is quick under axioms (7), and its proofs are shorter
_WINDOW = 12  # the variables to look at, in a problem that is too large to take whole


class Incomplete(GaveUp):
    """Every method ran to its end, and none found a proof or a model."""


def decide(problem: Problem, illustrate: bool = False) -> Fact | CounterModel:
    """Derive a contradiction, or find a model of all the statements, or raise ``GaveUp``.

    With ``illustrate``, look for a graph or a distribution even when another model is at hand.
    """
    return _Decision(problem, illustrate).outcome()


def shortened(refutation: Fact, problem: Problem) -> Fact:
    """The shorter of a refutation and the one that chaining finds, if it finds one soon."""
    other = Chaining(problem).brief_refutation() if len(problem.facts) <= _FEW_FACTS else None
    return min(refutation, other or refutation, key=Fact.length)


class _Decision:
    """Tries the methods in turn. Each returns an outcome, or None to pass the problem on.

    Unless an axiom ends in "or", each denial may have a witness of its own, and those that have
    one are not looked at again.
    """

    def __init__(self, problem: Problem, illustrate: bool) -> None:
        self.problem, self.theory, self.illustrate = problem, problem.theory, illustrate
        self.unsettled = list(problem.denials)
        self.witnesses: list[Witness] = []

    def outcome(self) -> Fact | CounterModel:
        for method in (
            self.by_inspection,
            self.by_separation,
            self.by_refinement,
            self.by_brief_chaining,
            self.by_composition,
            self.by_one_graph,
            self.by_witnesses,
            self.by_exhaustion,
            self.by_entropy,
        ):
            found = method()
            if isinstance(found, Fact):
                return found
            if found is not None:
                return CounterModel(self.problem.universe, [found])
            if self.witnesses and not self.unsettled:
                return CounterModel(self.problem.universe, self.witnesses)
        raise Incomplete(
            "Shannon's inequalities give no proof, and no graph or distribution was found."
        )

    def accept(self, witness: Witness | None) -> None:
        """Settle the denials that are true in a model of the facts."""
        if witness is not None:
            left = [denial for denial in self.unsettled if witness.holds(denial.triple)]
            if not left or (self.theory.is_horn and len(left) < len(self.unsettled)):
                self.unsettled = left
                self.witnesses.append(witness)

    def pending(self) -> Iterator[Fact]:
        """Each denial that is still unsettled when its turn comes."""
        return (denial for denial in self.unsettled if denial in self.unsettled)

    def by_inspection(self) -> Fact | Witness | None:
        """No denial at all, a trivial one, or one that a single premise covers."""
        if not self.unsettled:
            return Sketch.of([0] * len(self.problem.universe), directed=True)
        for denial in self.unsettled:
            goal = denial.triple
            if goal.is_trivial:
                return contradiction(inferred("trivial independence", goal), denial)
            if any(self.problem.covering(goal)):
                return contradiction(self.problem.stated(goal), denial)
        return None

    def by_separation(self) -> Fact | Witness | None:
        """The facts may be a recursive basis, or the missing links of a Markov network."""
        has_network = "intersection" in self.theory.stated
        for kind in (RecursiveBasis, MarkovNetwork) if has_network else (RecursiveBasis,):
            graph = kind(self.problem)
            sketch = graph.sketch
            for denial in self.unsettled:
                if sketch.holds(denial.triple):
                    return contradiction(graph.derive(denial.triple), denial)
            if self.theory.admits(sketch.obeys):
                thin = sketch.thinned(denial.triple for denial in self.unsettled)
                if all(thin.holds(fact.triple) for fact in graph.unchecked):
                    return thin
        return None

    def by_refinement(self) -> Fact | None:
        """The facts may be all saturated or all marginal."""
        triples = [fact.triple for fact in self.problem.facts]
        everything = self.problem.universe.everything
        decides = all(t.support == everything for t in triples) or not any(t.z for t in triples)
        for denial in self.pending():
            if decides or self.problem.is_pairwise_apart(denial.triple):
                for found in refinements(self.problem, denial.triple):
                    if isinstance(found, Fact):
                        return contradiction(found, denial)
                    if decides:
                        self.accept(on_block(self.problem, denial.triple, found))
        return None

    def by_brief_chaining(self) -> Fact | Witness | None:
        """Small or sparse facts have a small closure."""
        chaining = Chaining(self.problem)
        if (refutation := chaining.brief_refutation()) or not chaining.is_model:
            return refutation
        if self.illustrate and (graph := self.by_one_graph()):
            return graph
        if self.illustrate and len(self.unsettled) <= _FEW_WITNESSES:
            self.by_witnesses()
        return chaining if self.unsettled else None

    def by_composition(self) -> Fact | None:
        """The facts may separate the two sides pair by pair."""
        problem = self.problem
        for denial in self.unsettled if "composition" in self.theory.stated else ():
            if all(any(problem.covering(pair)) for pair in denial.triple.pairs()):
                return contradiction(composed(denial.triple, problem.stated), denial)
        return None

    def by_one_graph(self) -> Sketch | None:
        """One graph for all the denials, where that is needed or asked for."""
        if self.theory.is_horn and not self.illustrate:
            return None
        goals = [denial.triple for denial in self.problem.denials]
        trail = find_trail(self.problem, goals[0]) if len(goals) == 1 else None
        return trail or GraphSearch(self.problem).connecting(goals, _EDGES_TRIED)

    def by_witnesses(self) -> None:
        """A graph or a distribution for each denial."""
        problem = self.problem
        for denial in self.pending() if self.theory.is_horn else ():
            self.accept(
                find_trail(problem, denial.triple)
                or GraphSearch(problem).connecting([denial.triple], _EDGES_TRIED)
                or find_distribution(problem, denial.triple)
            )
            if denial in self.unsettled and not problem.budget.left:
                break

    def by_exhaustion(self) -> Fact | Witness | None:
        """All elementary statements where they fit in memory, and else chaining to the end."""
        problem = self.problem.denying(self.unsettled)
        if len(problem.universe) <= dense.MOST_VARIABLES:
            found = _exhausted(problem)
            return None if self.theory.is_probability and not isinstance(found, Fact) else found
        if refutation := self.in_windows(_exhausted):
            return refutation
        if self.theory.is_probability:
            return None
        if self.theory.is_chainable:
            chaining = Chaining(problem, strongest_first=True)
            return chaining.refutation() or chaining
        raise _past_limit(problem, "A full search under these axioms", dense.MOST_VARIABLES)

    def by_entropy(self) -> Fact | None:
        """Only ``probability`` comes this far."""
        from graphoid.logic.engines import shannon  # SciPy's solver is slow to import

        problem = self.problem.denying(self.unsettled)
        if len(problem.universe) <= shannon.MOST_VARIABLES:
            return shannon.refute_by_entropy(problem)
        if refutation := self.in_windows(shannon.refute_by_entropy):
            return refutation
        raise _past_limit(problem, "The search for an entropy proof", shannon.MOST_VARIABLES)

    def in_windows(self, method: Callable[[Problem], object]) -> Fact | None:
        """Look for a contradiction among the few variables around each denial."""
        problem = self.problem.denying(self.unsettled)
        for denial in self.unsettled:
            if denial.triple.support.bit_count() <= _WINDOW:
                problem.budget.check()
                window = Window(problem, denial, _WINDOW)
                if isinstance(found := method(window.problem), Fact):
                    return window.lifted(found)
        return None


def _exhausted(problem: Problem) -> Fact | Witness:
    from graphoid.logic.engines.cases import (  # the solver is slow to import
        TableModel,
        decide_by_cases,
    )

    is_undirected = problem.theory.implied == with_consequences(PEARL_VERMA_7)
    if is_undirected and len(problem.universe) > _FEW_VARIABLES:
        return decide_by_links(problem)
    problem.budget.check()
    closure = dense.DenseClosure(problem)
    if refutation := closure.refutation():
        return refutation
    return (
        TableModel(closure.table) if problem.theory.is_horn else decide_by_cases(problem, closure)
    )


def _past_limit(problem: Problem, method: str, most: int) -> GaveUp:
    return GaveUp(
        f"{method} is limited to {most} variables, and these statements have "
        f"{len(problem.universe):,}. Leave out those that do not bear on the question."
    )
