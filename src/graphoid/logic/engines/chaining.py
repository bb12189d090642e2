"""Forward chaining on whole statements.

A closure is kept as its dominant triples, those that no other one covers. Two of them give at most
one new dominant triple by each axiom (Studený, 1997; Baioletti, Busanello and Vantaggi, 2009).
"""

import heapq
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import TypeAlias

from graphoid.logic.axioms import AXIOMS
from graphoid.logic.facts import Fact, contradiction, inferred, weakened
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, Universe, positions

LEAST_MODEL = "the model that holds only what the axioms derive from the stated independences"

_BRIEF_EFFORT, _BRIEF_EFFORT_PER_FACT = 10_000, 40  # in pairs of triples combined

_Sets: TypeAlias = tuple[int, int, int]  # Y, W and Z of an axiom that concludes I(X,Z,YW)


def _contraction(first: Triple, second: Triple) -> _Sets:
    y, z = first.y & second.support, first.z | second.z & ~first.y
    return y, second.y & ~(y | z), z


def _intersection(first: Triple, second: Triple) -> _Sets:
    y = first.y & second.support
    w = second.y & first.support & ~y
    return y, w, (first.z | second.z) & ~(y | w)


def _composition(first: Triple, second: Triple) -> _Sets:
    z = first.z | second.z
    return first.y & ~z, second.y & ~(z | first.y), z


# The strongest instance of each axiom whose two premises the two triples cover.
_STRONGEST: Mapping[str, Callable[[Triple, Triple], _Sets]] = {
    "contraction": _contraction,
    "intersection": _intersection,
    "composition": _composition,
}


class TripleIndex:
    """Triples, found by the variables in their parts. A result has a bit for each entry."""

    def __init__(self, size: int) -> None:
        self.entries: list[Triple] = []
        self.live = 0
        self._in_x, self._in_y, self._in_z, self._in_any = ([0] * size for _ in range(4))
        self._given = 0

    def add(self, triple: Triple) -> None:
        """Append an entry."""
        bit = 1 << len(self.entries)
        self.entries.append(triple)
        self.live |= bit
        self._given |= triple.z
        for column, part in zip((self._in_x, self._in_y, self._in_z), triple, strict=True):
            for position in positions(part):
                column[position] |= bit
                self._in_any[position] |= bit

    def _having(self, found: int, column: list[int], variables: int) -> int:
        while found and variables:
            found &= column[position := variables.bit_length() - 1]
            variables ^= 1 << position
        return found

    def _lacking(self, found: int, column: list[int], variables: int) -> int:
        while found and variables:
            found &= ~column[position := variables.bit_length() - 1]
            variables ^= 1 << position
        return found

    def covering(self, triple: Triple) -> int:
        """The entries that cover a triple."""
        x, y, z = triple
        found = self._having(self._having(self.live, self._in_x, x), self._in_y, y)
        return self._lacking(self._having(found, self._in_any, z), self._in_z, self._given & ~z)

    def covered(self, triple: Triple) -> int:
        """The entries that a triple covers."""
        found = self._having(self._meeting(triple.x), self._in_z, triple.z)
        return sum(1 << k for k in positions(found) if triple.covers(self.entries[k]))

    def partners(self, triple: Triple) -> int:
        """The entries that meet a triple in X, where each mentions all that the other is given."""
        found = self._having(self._meeting(triple.x), self._in_any, triple.z)
        return self._lacking(found, self._in_z, self._given & ~triple.support)

    def _meeting(self, x: int) -> int:
        return self.live ^ self._lacking(self.live, self._in_x, x)


class Chaining:
    """Derives the consequences of a problem's facts, those with short proofs first.

    Taking the ``strongest_first`` reaches the whole closure sooner, by longer proofs.
    """

    def __init__(self, problem: Problem, strongest_first: bool = False) -> None:
        self._problem, self._strongest_first = problem, strongest_first
        self._rules = [
            (a.name, _STRONGEST[a.name]) for a in problem.theory.axioms if a.name in _STRONGEST
        ]
        self._known = TripleIndex(len(problem.universe))  # each triple, then its mirror image
        self._facts: list[tuple[int, Fact]] = []  # for each of those pairs, with its cost
        self._denied = TripleIndex(len(problem.universe))
        for denial in problem.denials:
            self._denied.add(denial.triple)
            self._denied.add(denial.triple.mirrored())
        self._ties = count()
        self._offered: set[Triple] = set()
        self._agenda: list[tuple[tuple[int, int], int, int, Fact]] = []
        self._refutation: Fact | None = None
        self._effort = 0
        for fact in problem.facts:
            self._offer(0, fact)

    @property
    def is_model(self) -> bool:
        """Whether what has been derived is all that follows, and so a model of the axioms."""
        return not self._agenda and self._problem.theory.is_chainable

    def brief_refutation(self) -> Fact | None:
        """Chain for a while that is set by the number of facts, and not by the clock."""
        return self.refutation(_BRIEF_EFFORT + _BRIEF_EFFORT_PER_FACT * len(self._problem.facts))

    def refutation(self, effort: int | None = None) -> Fact | None:
        """Chain until a denial is contradicted, nothing is left, or the effort or time is spent."""
        while self._agenda and not self._refutation and (effort is None or self._effort < effort):
            if effort is None:
                self._problem.budget.check()
            _, _, cost, fact = heapq.heappop(self._agenda)
            if not self.holds(fact.triple):
                self._learn(cost, fact)
        return self._refutation

    def _offer(self, cost: int, fact: Fact) -> None:
        triple = fact.triple
        size = (triple.x | triple.y).bit_count()
        rank = (-size, triple.z.bit_count()) if self._strongest_first else (cost, -size)
        heapq.heappush(self._agenda, (rank, next(self._ties), cost, fact))
        if not self._refutation and (denied := self._denied.covered(triple)):
            denial = self._problem.denials[next(positions(denied)) // 2]
            self._refutation = contradiction(fact, denial)

    def _learn(self, cost: int, fact: Fact) -> None:
        known, views = self._known, (fact.triple, fact.triple.mirrored())
        known.live &= ~(known.covered(views[0]) | known.covered(views[1]))
        for view in views:
            for k in positions(known.partners(view)):
                other_cost, other = self._facts[k // 2]
                self._combine(cost + other_cost + 1, view, fact, known.entries[k], other)
                self._combine(cost + other_cost + 1, known.entries[k], other, view, fact)
        self._facts.append((cost, fact))
        for view in views:
            known.add(view)

    def _combine(self, cost: int, first: Triple, one: Fact, second: Triple, other: Fact) -> None:
        self._effort += 1
        x = first.x & second.x
        for name, strongest in self._rules:
            y, w, z = strongest(first, second)
            if not (y and w) or (triple := Triple(x, y | w, z)) in self._offered:
                continue
            self._offered.add(triple)
            if not self.holds(triple):
                needed = AXIOMS[name].premises({"X": x, "Y": y, "W": w, "Z": z})
                uses = map(weakened, (one, other), needed)
                self._offer(cost, inferred(name, triple, *uses))

    def holds(self, triple: Triple) -> bool:
        """Whether a triple has been derived."""
        return triple.is_trivial or bool(self._known.covering(triple))

    def dominant(self) -> Iterator[Triple]:
        """The derived triples that no other one covers."""
        return (self._known.entries[k] for k in positions(self._known.live) if k % 2 == 0)

    def described(self, universe: Universe) -> str:
        """A phrase for the closure as a model."""
        return LEAST_MODEL
