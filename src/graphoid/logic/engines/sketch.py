"""Graphs on bit masks, cheap enough to build by the thousand while searching for one."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from graphoid.graphs.dag import Dag
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.logic.axioms import PEARL_VERMA_7, PEARL_VERMA_11
from graphoid.logic.problem import Problem
from graphoid.logic.triples import Triple, Universe, positions, union


class Exits(NamedTuple):
    """The nodes that an active walk has reached, by how it may go on."""

    to_parents: int
    to_children: int


def around(links: tuple[int, ...], nodes: int) -> int:
    """The nodes that ``links`` lists for any of ``nodes``."""
    found = 0
    for position in positions(nodes):
        found |= links[position]
    return found


def spread(links: tuple[int, ...], nodes: int) -> int:
    """The nodes, and all that ``links`` lead to from them."""
    new = nodes
    while new:
        nodes |= (new := around(links, new) & ~nodes)
    return nodes


class Sketch(NamedTuple):
    """Each node's parents and children. In an undirected graph, neighbours count as parents."""

    parents: tuple[int, ...]
    children: tuple[int, ...]
    directed: bool

    @classmethod
    def of(cls, parents: Iterable[int], directed: bool) -> "Sketch":
        """The graph in which the nodes have these parents."""
        parents = tuple(parents)
        children = [0] * len(parents)
        for child, nodes in enumerate(parents if directed else ()):
            for parent in positions(nodes):
                children[parent] |= 1 << child
        return cls(parents, tuple(children), directed)

    @classmethod
    def blank(cls, problem: Problem) -> "Sketch | None":
        """A graph with no edges, of a kind that obeys a problem's axioms, if some kind does."""
        blanks = (cls.of([0] * len(problem.universe), directed) for directed in (True, False))
        return next((blank for blank in blanks if problem.theory.admits(blank.obeys)), None)

    @property
    def obeys(self) -> frozenset[str]:
        """The axioms that every graph of this kind obeys."""
        return PEARL_VERMA_11 if self.directed else PEARL_VERMA_7

    def linked(self, parent: int, child: int) -> "Sketch":
        """The graph with one more edge, between the nodes at two positions."""
        parents, children = list(self.parents), list(self.children)
        parents[child] |= 1 << parent
        (children if self.directed else parents)[parent] |= 1 << child
        return Sketch(tuple(parents), tuple(children), self.directed)

    def _waves(self, x: int, z: int) -> Iterator[Exits]:
        """The exits that active walks from X first reach after 0, 1, 2, … edges.

        A walk that comes down to a given node turns back up, which is how colliders open.
        """
        up = down = seen_up = seen_down = x
        while up or down:
            yield Exits(up, down)
            above, below = around(self.parents, up) & ~z, around(self.children, down)
            seen_up |= (up := (above | below & z) & ~seen_up)
            seen_down |= (down := (above | below & ~z) & ~seen_down)

    def exits(self, x: int, z: int) -> Exits:
        """All that active walks from X reach."""
        return Exits(*map(union, zip(*self._waves(x, z), strict=True)))

    def holds(self, triple: Triple) -> bool:
        """Whether Z separates X from Y."""
        return not any(wave.to_children & triple.y for wave in self._waves(triple.x, triple.z))

    def thinned(self, connected: Iterable[Triple]) -> "Sketch":
        """The subgraph that keeps a shortest active walk for each triple, and nothing else."""
        thin = Sketch.of([0] * len(self.parents), self.directed)
        for triple in connected:
            if thin.holds(triple):
                for parent, child in self.walk(triple):
                    thin = thin.linked(parent, child)
        return thin

    def walk(self, triple: Triple) -> Iterator[tuple[int, int]]:
        """The edges of a shortest active walk, from Y back to X, as (parent, child)."""
        waves = []
        for wave in self._waves(triple.x, triple.z):
            if wave.to_children & triple.y:
                break
            waves.append(wave)
        node = next(positions(wave.to_children & triple.y))
        below = self.children if self.directed else self.parents
        for wave in reversed(waves):
            came_up = 0 if triple.z >> node & 1 else below[node] & wave.to_parents
            before = next(positions(came_up or self.parents[node] & wave.to_children))
            yield (node, before) if came_up else (before, node)
            node = before

    def graph(self, universe: Universe) -> Dag | UndirectedGraph:
        """The same graph, with names."""
        families = zip(universe.names, self.parents, strict=True)
        edges = [(parent, child) for child, nodes in families for parent in universe.named(nodes)]
        return (Dag if self.directed else UndirectedGraph)(edges, universe.names)

    def described(self, universe: Universe) -> str:
        """A phrase for the graph."""
        edges = "; ".join(map(str, self.graph(universe).edges))
        return f"the graph {edges}" if edges else "the graph with no edges"
