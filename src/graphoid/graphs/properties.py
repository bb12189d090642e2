"""The families of graph that the papers name, and when two graphs say the same."""

from collections import deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import TypeVar

from graphoid.core.errors import InputError
from graphoid.graphs.dag import Pattern
from graphoid.graphs.graph import Graph, Pair
from graphoid.graphs.spanning import UnionFind
from graphoid.graphs.walks import reachable

T = TypeVar("T", bound=Hashable)


def is_polytree(graph: Graph) -> bool:
    """Whether at most one trail joins any two nodes, whatever the directions. A forest counts."""
    return find_cycle(edge[:2] for edge in graph.edges) is None


def find_cycle(links: Iterable[tuple[T, T]]) -> tuple[T, ...] | None:
    """The nodes round one cycle of the links, ignoring their directions, or None."""
    forest: dict[T, list[T]] = {}
    trees = UnionFind[T]()
    for a, b in links:
        if not trees.join(a, b):
            return _path(forest, a, b)
        forest.setdefault(a, []).append(b)
        forest.setdefault(b, []).append(a)
    return None


def _path(forest: Mapping[T, Sequence[T]], start: T, end: T) -> tuple[T, ...]:
    towards_end, pending = {end: end}, deque([end])
    while start not in towards_end:
        node = pending.popleft()
        for other in forest[node]:
            if other not in towards_end:
                towards_end[other] = node
                pending.append(other)
    path = [start]
    while path[-1] != end:
        path.append(towards_end[path[-1]])
    return tuple(path)


def is_non_triangular(graph: Graph) -> bool:
    """Whether no two parents of a node are adjacent: in a DAG, that no links form a triangle."""
    return not any(shared_neighbours(graph, a, b) for a, b, *_ in graph.edges)


def shared_neighbours(graph: Graph, a: str, b: str) -> set[str]:
    """The nodes adjacent to both ``a`` and ``b``."""
    return set(graph.adjacent(a)).intersection(graph.adjacent(b))


def is_chordal(graph: Graph) -> bool:
    """Whether every cycle of four or more links has a chord, whatever the directions.

    These are the graphs that can be directed without a cycle or a collider of unlinked parents.
    """
    try:
        Pattern(undirected=[edge[:2] for edge in graph.edges]).dag()
    except InputError:
        return False
    return True


def is_isomorphic(one: Graph, other: Graph) -> bool:
    """Whether two graphs imply the same independences among the same nodes.

    This is the papers' sense of the word, today's Markov equivalence. It holds exactly when the
    skeletons and the head-to-head arrows agree: Lemma 4 for polytrees, and likewise for DAGs,
    undirected graphs and chain graphs.
    """
    return equivalence_key(one) == equivalence_key(other)


def equivalence_key(graph: Graph) -> tuple[frozenset[object], ...]:
    """A value that two graphs share exactly when they are isomorphic."""
    links = frozenset(frozenset(edge[:2]) for edge in graph.edges)
    return frozenset(graph.nodes), links, head_to_head_arrows(graph)


def head_to_head_arrows(graph: Graph) -> frozenset[Pair]:
    """The arrows ``a -> c`` that meet another, ``c <- b``, where a and b are not adjacent.

    In a chain graph they may meet along undirected edges, as in ``a -> c -- d <- b``.
    """
    graph = chain_member(graph)

    def meets_another(a: str, c: str) -> bool:
        near = {a, *graph.adjacent(a)}
        section = reachable([c], lambda node: set(graph.neighbours(node)) - near)
        return any(b not in near for node in section for b in graph.parents(node))

    return frozenset(arrow for arrow in graph.directed if meets_another(*arrow))


def chain_member(graph: Graph) -> Graph:
    """The graph itself if it is a DAG, undirected or a chain graph, and a DAG for a pattern."""
    if isinstance(graph, Pattern):
        return graph.dag()
    if graph.kind not in ("dag", "undirected", "chain"):
        raise InputError(
            "This needs a DAG, a pattern, an undirected graph or a chain graph, "
            f"not a graph of kind {graph.kind}."
        )
    return graph
