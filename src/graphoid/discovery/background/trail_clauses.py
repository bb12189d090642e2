"""Clauses which say that the edges chosen by a SAT solver block every trail, or extend one.

Trails are followed as in Shachter's Bayes ball. A node is *rising* if the trail may go on to its
parents, and *falling* if it may go on to its children. An undirected edge makes each end a child.
Nodes are positions, and sets of nodes are bits.
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.triples import positions, union

Clause: TypeAlias = list[int]
Step: TypeAlias = tuple[int, int]

TRUE = 1  # a variable that the solver must hold true


class Search(NamedTuple):
    """Statements that share one side and their condition. ``ends`` has the other sides."""

    start: int
    given: int
    ends: tuple[int, ...]


class Trails:
    """Writes clauses over ``arrows``, the literals of all the edges that may be chosen."""

    def __init__(self, size: int, arrows: Mapping[Step, int], directed: bool, fresh: Iterator[int]):
        self._nodes, self._directed, self._fresh = range(size), directed, fresh
        self._exits: list[dict[int, int]] = [{} for _ in self._nodes]
        self._entries: list[dict[int, int]] = [{} for _ in self._nodes]
        for (a, b), literal in arrows.items():
            self._exits[a][b] = literal
            if directed:
                self._entries[b][a] = literal

    def choice(self, edges: Iterable[Step]) -> Sketch:
        """The graph of some edges. Undirected ones come both ways."""
        parents = [0] * len(self._nodes)
        for a, b in edges:
            parents[b] |= 1 << a
        return Sketch.of(parents, self._directed)

    def all_blocked(self, search: Search) -> Iterator[Clause]:
        """Whatever a trail reaches is marked, and no end may be marked."""
        rising, falling, given = self._marks(), self._marks(), search.given
        yield from ([rising[node]] for node in positions(search.start))
        yield from ([-falling[node]] for node in positions(union(search.ends)))
        for a in self._nodes:
            if not given >> a & 1:
                yield [-rising[a], falling[a]]
                for b, edge in self._exits[a].items():
                    yield [-edge, -falling[a], rising[b] if given >> b & 1 else falling[b]]
                    if self._directed:
                        yield [-edge, -rising[b], rising[a]]

    def way_out(self, choice: Sketch, start: int, given: int) -> Clause:
        """One of the edges that would take a trail beyond what it reaches now."""
        rising, falling = choice.exits(start, given)
        no_parent = rising | given
        no_child = falling | (rising & given if self._directed else given)
        sides = (rising, self._entries, no_parent), (falling, self._exits, no_child)
        return [-TRUE] + [
            literal
            for nodes, steps, useless in sides
            for node in positions(nodes)
            for other, literal in steps[node].items()
            if not useless >> other & 1
        ]

    def _marks(self) -> list[int]:
        return [next(self._fresh) for _ in self._nodes]
