"""Distributions that show what no graph can, such as exact copies and XOR.

In each, a polynomial is drawn uniformly over a large prime field, and a variable is its values at
some points. With k coefficients, any k values are independent and fix all the others, so the
entropy of a set of variables is the smaller of k and its number of points.
"""

from collections.abc import Iterator
from itertools import combinations, islice, product
from typing import NamedTuple

from graphoid.core.names import listed, quote
from graphoid.logic.axioms import GRAPHOID, SEMIGRAPHOID
from graphoid.logic.engines.refinement import refinements
from graphoid.logic.engines.sketch import around
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, Universe, members, positions, union

_EFFORT = 200_000  # candidates tried, times their variables


class Polynomial(NamedTuple):
    """The number of coefficients, and for each variable its points, as a mask."""

    coefficients: int
    points: tuple[int, ...]

    @classmethod
    def on(cls, variables: int, coefficients: int, size: int) -> "Polynomial":
        """One point for each of some variables. The others are constant."""
        return cls(coefficients, tuple(variables & 1 << position for position in range(size)))

    @property
    def obeys(self) -> frozenset[str]:
        """The axioms that the distribution is known to obey."""
        count = union(self.points).bit_count()
        return (
            GRAPHOID
            if sum(map(bool, self.points)) == count == self.coefficients + 1
            else SEMIGRAPHOID
        )

    def holds(self, triple: Triple) -> bool:
        """Whether the mutual information is zero."""
        x, y, z = (around(self.points, part) for part in triple)
        xz, yz, xyz, given = (
            min(self.coefficients, points.bit_count()) for points in (x | z, y | z, x | y | z, z)
        )
        return xz + yz == xyz + given

    def described(self, universe: Universe) -> str:
        """A phrase for the distribution."""
        varying = {name: at for name, at in zip(universe.names, self.points, strict=True) if at}
        names = listed(list(varying), most=len(varying))
        if self.coefficients == 1:
            text = f"{names} are copies of one fair coin"
        elif self.obeys == GRAPHOID:
            text = f"{names} are fair coins, each the XOR of the others"
        else:
            numbers = {point: k for k, point in enumerate(members(union(self.points)), 1)}
            values = (
                f"{quote(name)} = {' and '.join(f'p({numbers[point]})' for point in members(at))}"
                for name, at in varying.items()
            )
            text = (
                f"{', '.join(values)}, for a random polynomial p of degree below "
                f"{self.coefficients} modulo a large prime"
            )
        rest = ", and the rest are constant" if len(varying) < len(universe) else ""
        return f"the distribution in which {text}{rest}"


def on_block(problem: Problem, goal: Triple, block: int) -> Polynomial | None:
    """Copies, or XOR, on a block that no premise splits, if either is a counter-model."""
    size = len(problem.universe)
    return _first_fit(
        problem, goal, (Polynomial.on(block, k, size) for k in (1, block.bit_count() - 1))
    )


def find_distribution(problem: Problem, goal: Triple) -> Polynomial | None:
    """Search for a distribution that holds the facts and not the goal."""
    if not problem.theory.admits(GRAPHOID):
        return None
    for block in refinements(problem, goal):
        if isinstance(block, int) and (found := on_block(problem, goal, block)):
            return found
    candidates = islice(_candidates(problem.universe, goal), _EFFORT // len(problem.universe))
    return _first_fit(problem, goal, candidates)


def _first_fit(
    problem: Problem, goal: Triple, candidates: Iterator[Polynomial]
) -> Polynomial | None:
    for candidate in candidates:
        if (
            problem.theory.admits(candidate.obeys)
            and not candidate.holds(goal)
            and all(candidate.holds(fact.triple) for fact in problem.facts)
        ):
            return candidate
    return None


def _candidates(universe: Universe, goal: Triple) -> Iterator[Polynomial]:
    """Distributions on more and more variables, with one from each side of the goal."""
    for extra in range(len(universe) - 1):
        for pair in map(sum, product(members(goal.x), members(goal.y))):
            for others in combinations(members(universe.everything ^ pair), extra):
                chosen = pair + sum(others)
                # With any other number of coefficients, the pair is independent given Z.
                yield Polynomial.on(chosen, (chosen & goal.z).bit_count() + 1, len(universe))
                for coefficients in range(2, extra + 2) if extra <= 3 else ():
                    yield from _variants(Polynomial.on(chosen, coefficients, len(universe)))


def _variants(plain: Polynomial) -> Iterator[Polynomial]:
    """One variable gets a second point, or becomes a copy of another."""
    varying, spare = union(plain.points), 1 << len(plain.points)
    for odd in positions(varying):
        own = plain.points[odd]
        for at in (own | spare, *members(varying & (own - 1))):
            yield plain._replace(points=(*plain.points[:odd], at, *plain.points[odd + 1 :]))
