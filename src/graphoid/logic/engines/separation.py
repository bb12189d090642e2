"""The polynomial cases in which the premises define a graph, and separation decides.

Whatever such a graph separates follows from the premises, with a proof by the axioms. If the
premises all hold in the graph, it is also a counter-model to everything else.
"""

from itertools import accumulate
from operator import or_

from graphoid.logic.engines.sketch import Sketch, spread
from graphoid.logic.facts import Fact, contracted, inferred, weakened
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, members, positions


class RecursiveBasis:
    """A DAG in which a premise shields each variable from its other predecessors by its parents.

    Variables are taken off from the last to the first. One that no premise shields gets all its
    predecessors as parents.
    """

    def __init__(self, problem: Problem) -> None:
        self._parents = [0] * len(problem.universe)
        self._shields: dict[int, Fact | None] = {}  # by position, from the last variable
        self._left = problem.universe.everything
        self.unchecked: list[Fact] = []  # the facts that need not hold in the graph

        facts = sorted(problem.facts, key=lambda fact: fact.triple.support.bit_count())
        mentioned = [0, *accumulate((fact.triple.support for fact in facts), or_)]
        given = [0, *accumulate((fact.triple.z for fact in facts), or_)]
        supports = {fact.triple.support for fact in facts}
        for rank, fact in reversed(list(enumerate(facts))):
            x, y, z = fact.triple.within(self._left)
            spans_too_few = x | y | z != self._left and self._left in supports
            is_usable = x and y and not z & ~self._left and not spans_too_few
            if not is_usable or fact.triple.support & ~self._left:
                self.unchecked.append(fact)
            if is_usable:
                self._take_off(self._left & ~(x | y | z), x | y | z, None)
                # The side that comes last is the one that the remaining facts can do without.
                _, _, _, last = min(
                    (bool(s & given[rank]), bool(s & mentioned[rank]), s.bit_count(), s)
                    for s in (x, y)
                )
                self._take_off(last, z, fact)
        self._take_off(self._left, 0, None)
        self.sketch = Sketch.of(self._parents, directed=True)

    def _take_off(self, block: int, parents: int, shield: Fact | None) -> None:
        self._left &= ~block
        for position in reversed(list(positions(block))):
            block ^= 1 << position
            self._parents[position], self._shields[position] = parents | block, shield

    def derive(self, goal: Triple) -> Fact:
        """Prove a triple that the graph separates (Verma's theorem).

        Its ancestors fall into Z, X's side and Y's side, and no family spans the two sides. Go
        through them in order, and keep the sides so far independent given the part of Z so far.
        """
        ancestors = spread(self.sketch.parents, goal.support)
        x_side = self.sketch.exits(goal.x, goal.z).to_children
        fact, seen = None, 0
        for position, shield in reversed(self._shields.items()):
            if not (v := 1 << position) & ancestors:
                continue
            z = seen & goal.z
            near, far = seen & x_side, seen & ~x_side & ~z
            if not (v | self._parents[position]) & x_side:
                near, far = far, near
            if shield and far and (near or not v & goal.z):
                fact = contracted(far, near, v, z, fact, shield)
            seen |= v
        assert fact is not None
        return weakened(fact, goal)


class MarkovNetwork:
    """The undirected graph that lacks the links which saturated premises rule out.

    It needs intersection. A saturated premise mentions every variable, and strong union can make
    any premise saturated.
    """

    def __init__(self, problem: Problem) -> None:
        self._everything = everything = problem.universe.everything
        self._facts: list[Fact] = []
        self._widened: list[Fact] = []  # the facts that strong union made saturated
        self.unchecked = [fact for fact in problem.facts if fact.triple.support != everything]
        for fact in problem.facts:
            x, y, _ = fact.triple
            if fact.triple.support == everything:
                self._facts.append(fact)
            elif "strong union" in problem.theory.stated:
                self._facts.append(inferred("strong union", self._saturated(x, y), fact))
                self._widened.append(fact)
        apart = problem.only(self._facts).apart
        links = (everything & ~others ^ 1 << position for position, others in enumerate(apart))
        self.sketch = Sketch.of(links, directed=False)

    def _saturated(self, x: int, y: int) -> Triple:
        return Triple(x, y, self._everything ^ x ^ y)

    def _joined(self, x: int, y: int, w: int, first: Fact | None, second: Fact) -> Fact:
        """Separate X from YW given all else, from facts that separate it from Y and from W."""
        second = weakened(second, self._saturated(x, w))
        if first is None:
            return second
        return inferred("intersection", self._saturated(x, y | w), first, second)

    def derive(self, goal: Triple) -> Fact:
        """Prove a triple that the graph separates (Pearl and Paz's theorem)."""
        x, y, z = goal
        for fact in self._widened:
            if not fact.triple.z & ~z and fact.triple.implies(
                narrow := Triple(x, y, fact.triple.z)
            ):
                return inferred("strong union", goal, weakened(fact, narrow))
        near = min((self.sketch.exits(side, z).to_children for side in (x, y)), key=int.bit_count)
        near, far = sorted((near, self._everything ^ near ^ z), key=int.bit_count)
        whole = None
        for v in members(near):
            whole = self._joined(far, near & (v - 1), v, whole, self._row(v, far))
        assert whole is not None
        return weakened(whole, goal)

    def _row(self, v: int, far: int) -> Fact:
        """Separate one variable from a set given all else, by few facts."""
        opposite = {
            f: b for f in self._facts for a, b, _ in (f.triple, f.triple.mirrored()) if v & a
        }
        row, left = None, far
        while left or row is None:
            fact = max(opposite, key=lambda f: (opposite[f] & left).bit_count())
            row = self._joined(v, far ^ left, opposite[fact] & left, row, fact)
            left &= ~opposite[fact]
        return row
