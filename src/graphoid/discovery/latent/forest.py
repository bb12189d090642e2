"""A forest that grows and loses hidden nodes while it is being learned."""

from collections.abc import Iterable, Iterator
from heapq import nsmallest
from itertools import count
from typing import NamedTuple


class Link(NamedTuple):
    """An edge, and the correlation along it, which is None where only a product is known."""

    a: int
    b: int
    correlation: float | None
    p_value: float | None = None


class Forest:
    """Nodes below ``size`` are observed, and the others are hidden."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.around: dict[int, set[int]] = {v: set() for v in range(size)}
        self._unused = count(size)

    def hidden(self, node: int) -> bool:
        """Whether a node is hidden."""
        return node >= self.size

    def edges(self) -> list[tuple[int, int]]:
        """The edges in order, each with its smaller end first."""
        return sorted((a, b) for a, others in self.around.items() for b in others if a < b)

    def add(self, *neighbours: int) -> int:
        """Add a hidden node."""
        node = next(self._unused)
        self.around[node] = set()
        for other in neighbours:
            self.join(node, other)
        return node

    def join(self, a: int, b: int) -> None:
        """Add an edge."""
        self.around[a].add(b)
        self.around[b].add(a)

    def cut(self, a: int, b: int) -> None:
        """Remove an edge."""
        self.around[a].remove(b)
        self.around[b].remove(a)

    def move(self, branch: int, old: int, new: int) -> None:
        """Hang a branch from another node."""
        self.cut(branch, old)
        self.join(branch, new)

    def merge(self, kept: int, hidden: int) -> None:
        """Hand a hidden node's edges to another node, and remove it."""
        for other in self.around.pop(hidden):
            self.around[other].remove(hidden)
            if other != kept:
                self.join(kept, other)

    def nearest(self, node: int, branches: Iterable[int], most: int) -> tuple[int, ...]:
        """The first observed nodes that are met on going out from a node along some branches."""
        found, ring = list[int](), [(branch, node) for branch in branches]
        while ring and len(found) < most:
            ring = nsmallest(2 * most + 2, ring)
            found += [here for here, _ in ring if here < self.size]
            ring = [
                (onward, here)
                for here, back in ring
                if here >= self.size
                for onward in self.around[here]
                if onward != back
            ]
        return tuple(found[:most])

    def walk(self, roots: Iterable[int]) -> Iterator[tuple[int, int]]:
        """Each node that the roots reach, breadth first, with the node above it or else -1."""
        seen = set[int]()
        for root in roots:
            queue = [] if root in seen else [(root, -1)]
            for node, above in queue:
                seen.add(node)
                yield node, above
                queue += [(other, node) for other in sorted(self.around[node]) if other != above]
