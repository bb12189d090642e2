"""The simplest counter-model to one independence: a graph that is a single active trail.

Start with one edge from X to Y. While some fact fails, insert a node that blocks the offending
stretch: one that the fact is given, or a collider that only the goal is given. The facts choose
the nodes, so the number of other variables does not matter.
"""

from collections import deque
from collections.abc import Iterator
from itertools import pairwise, product
from typing import TypeAlias

from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, members

_Trail: TypeAlias = tuple[int, ...]  # its nodes in the goal's Z are its colliders
_Flaw: TypeAlias = tuple[range, int]  # the places where a node must go, and the nodes that may

_TRAILS_TRIED = 300


def find_trail(problem: Problem, goal: Triple) -> Sketch | None:
    """A short trail that the goal leaves active and that every fact blocks, if one is found."""
    if (sketch := Sketch.blank(problem)) is None:
        return None
    triples = [fact.triple for fact in problem.facts]
    usable = problem.universe.everything ^ goal.x ^ goal.y ^ (0 if sketch.directed else goal.z)
    agenda: deque[_Trail] = deque(product(members(goal.x), members(goal.y)))
    seen = set(agenda)
    for _ in range(_TRAILS_TRIED):
        if not agenda:
            break
        trail = agenda.popleft()
        free = usable & ~sum(trail)
        flaws = [(places, nodes & free) for places, nodes in _flaws(trail, goal.z, triples)]
        if not flaws:
            for a, b in pairwise(trail):
                parent, child = (b, a) if a & goal.z else (a, b)
                sketch = sketch.linked(parent.bit_length() - 1, child.bit_length() - 1)
            return sketch
        places, nodes = min(flaws, key=lambda flaw: len(flaw[0]) * flaw[1].bit_count())
        for place, node in product(places, members(nodes)):
            if (longer := (*trail[:place], node, *trail[place:])) not in seen:
                seen.add(longer)
                agenda.append(longer)
    return None


def _flaws(trail: _Trail, colliders: int, triples: list[Triple]) -> Iterator[_Flaw]:
    """Each stretch that a fact leaves active, and each pair of colliders that no DAG can join."""
    nodes = sum(trail)
    for x, y, z in [triple for triple in triples if triple[0] & nodes and triple[1] & nodes]:
        start = None  # the latest node of X or Y, if nothing has blocked the trail since
        for place, node in enumerate(trail):
            if node & (x | y):
                if start is not None and bool(trail[start] & x) != bool(node & x):
                    yield range(start + 1, place + 1), z ^ colliders
                start = place
            elif node & (z ^ colliders):
                start = None
    for place, (a, b) in enumerate(pairwise(trail), 1):
        if a & colliders and b & colliders:
            yield range(place, place + 1), ~colliders
