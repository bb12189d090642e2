"""The reason for a dependence: an open trail, with its edges and what opens its colliders."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise

from graphoid.core.names import Names, as_names, quote
from graphoid.graphs.graph import ARROW, SYMBOLS, TAIL, Edge, Graph, Pair
from graphoid.graphs.separation import SeparatingGraph

_LEFTWARD = {"->": "<-", "o->": "<-o", "--o": "o--"}


@dataclass(frozen=True)
class Trail:
    """``edges`` run from X to Y, each with ``a`` as its end nearer X.

    ``colliders`` pairs each collider with the given node that opens it: itself, or a descendant.
    """

    edges: tuple[Edge, ...]
    colliders: tuple[tuple[str, str], ...] = ()

    @property
    def nodes(self) -> tuple[str, ...]:
        """The nodes, from X to Y."""
        return (self.edges[0].a, *(edge.b for edge in self.edges))

    def __str__(self) -> str:
        steps = (f"{SYMBOLS.get(e[2:]) or _LEFTWARD[e.symbol]} {quote(e.b)}" for e in self.edges)
        return " ".join([quote(self.edges[0].a), *steps])


def open_trail(graph: SeparatingGraph, x: Names, y: Names, given: Names = ()) -> Trail | None:
    """A shortest trail from ``x`` to ``y`` that ``given`` leaves open, or None."""
    given = frozenset(as_names(given))
    if nodes := graph.active_trail(sorted(as_names(x)), sorted(as_names(y)), sorted(given)):
        member = graph.member
        colliders = _colliders(edges_along(member, nodes, given), given)
        openers = tuple((name, _opener(member, name, given)) for name in colliders)
        return Trail(edges_along(graph, nodes, given), openers)
    return None


def edges_along(graph: Graph, nodes: Sequence[str], given: Set[str]) -> tuple[Edge, ...]:
    """The edges between successive nodes of an open trail.

    Where both ``a -> b`` and ``a <-> b`` exist, the trail is open by the first unless a is given.
    """
    choices: dict[Pair, list[Edge]] = {pair: [] for pair in pairwise(nodes)}
    for a, b, at_a, at_b in graph.edges:
        for edge in (Edge(a, b, at_a, at_b), Edge(b, a, at_b, at_a)):
            choices.get(edge[:2], []).append(edge)

    def blocking(edge: Edge) -> int:
        ends = (edge.a, edge.at_a), (edge.b, edge.at_b)
        return sum((name in given) != (mark == ARROW) for name, mark in ends)

    return tuple(min(choices[pair], key=blocking) for pair in pairwise(nodes))


def _colliders(edges: Sequence[Edge], given: Set[str]) -> Iterator[str]:
    """Where two arrowheads meet. In a chain graph, undirected edges may lie between them."""
    section: list[str] = []
    for edge in edges:
        if section and edge.at_a == ARROW:
            yield min(section, key=lambda name: name not in given)
        if edge.at_b == ARROW:
            section = [edge.b]
        elif section:
            section = [*section, edge.b] if edge.at_a == TAIL else []


def _opener(graph: Graph, collider: str, given: Set[str]) -> str:
    """The nearest given node that the collider leads to."""
    front, seen = {collider}, {collider}
    while front.isdisjoint(given):
        front = {w for v in front for w in graph.children(v) + graph.neighbours(v)} - seen
        seen |= front
    return min(front & given)


def opening_edges(dag: Graph, trail: Trail) -> list[Pair]:
    """A trail's arrows in a DAG, and those from its colliders down to the nodes that open them."""
    edges = [edge.canonical()[:2] for edge in trail.edges]
    for node, opener in trail.colliders:
        above = dag.ancestors(opener)
        while node != opener:
            edges.append((node, node := min(above.intersection(dag.children(node)))))
    return list(dict.fromkeys(edges))
