"""Partition refinement, which decides premises that are all saturated or all marginal.

Some variables start as one block, and premises split it into blocks that are independent of each
other given a fixed set. This is sound for any premises.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphoid.logic.facts import Fact, contracted, weakened
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple


class _Block(NamedTuple):
    variables: int
    fact: Fact | None  # that it is independent of the other blocks, if there are any


def refinements(problem: Problem, goal: Triple) -> Iterator[Fact | int]:
    """For each way to start, yield a proof of the goal, or a block that no premise splits."""
    sides, rest = goal.x | goal.y, problem.universe.everything ^ goal.z
    for whole, z in dict.fromkeys([(sides, goal.z), (goal.support, 0), (rest, goal.z)]):
        yield _refined(problem.facts, goal, whole, z)


def _refined(facts: Sequence[Fact], goal: Triple, whole: int, z: int) -> Fact | int:
    pending, side = [_Block(whole, None)], _Block(0, None)
    while pending:
        block = pending.pop()
        if block.variables & goal.x and block.variables & goal.y:
            if not (halves := _split(facts, block, whole, z)):
                return block.variables
            pending += halves
        elif block.variables & goal.x:
            assert block.fact is not None
            joined = side.variables | block.variables
            fact = contracted(
                whole ^ joined, side.variables, block.variables, z, side.fact, block.fact
            )
            side = _Block(joined, fact)
    assert side.fact is not None
    return weakened(side.fact, goal)


def _split(facts: Sequence[Fact], block: _Block, whole: int, z: int) -> list[_Block]:
    inside, outside = block.variables, whole ^ block.variables
    for fact in facts:
        x, y, given = fact.triple
        if not (x & inside and y & inside) or given & ~(z | outside):
            continue
        if (inside | z) & ~(x | y | given):
            continue
        one, other = x & inside, y & inside
        # The halves are independent given Z alone, because nothing outside bears on the block.
        apart = contracted(one, given & outside, other, z, block.fact, fact)
        return [
            _Block(a, contracted(a, b, outside, z, apart, block.fact) if block.fact else apart)
            for a, b in ((one, other), (other, one))
        ]
    return []
