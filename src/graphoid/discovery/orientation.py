"""Directing a class's links by knowledge, and finding the knowledge that a graph breaks."""

from collections.abc import Callable, Iterable
from graphlib import TopologicalSorter
from typing import NamedTuple

from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Contradiction, Exogenous, Line, Links, NoPath, Tiers
from graphoid.core.precedence import Precedence
from graphoid.core.statement import Statement
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.equivalence import meek_closure
from graphoid.graphs.graph import ARROW, Graph, Pair
from graphoid.graphs.separation import SeparatingGraph


class Orientation(NamedTuple):
    """The members of a class that obey knowledge, and the arrows that only it supplied."""

    pattern: Pattern
    by_knowledge: frozenset[Pair]


def orient(dag: Dag, knowledge: Knowledge) -> Orientation:
    """The class of a DAG that obeys ``knowledge``, directed as far as the knowledge allows."""
    whole = dag.pattern()
    return _beyond(whole, _by_ancestry(_by_edges(whole, knowledge), knowledge))


def orient_class(whole: Pattern, knowledge: Knowledge) -> Orientation | None:
    """Direct a whole equivalence class by ``knowledge``, or None if no member obeys it."""
    pattern = whole
    for step in (_by_edges, _by_ancestry):
        try:
            pattern = step(pattern, knowledge)
            if pattern.pattern() != whole:
                return None
        except InputError:  # a cycle, or links that no DAG can direct
            return None
    return None if broken_lines(pattern, knowledge) else _beyond(whole, pattern)


def with_arrows(pattern: Pattern, arrows: Iterable[Pair]) -> Pattern:
    """Direct some of a pattern's links, and all that Meek's rules then force."""
    if not (chosen := set(arrows)):
        return pattern
    loose = [(a, b) for a, b in pattern.undirected if not {(a, b), (b, a)} & chosen]
    return Pattern(
        *meek_closure([*pattern.directed, *chosen], loose), pattern.nodes, pattern.hidden
    )


def downstream(pattern: Pattern, bit: Callable[[str], int]) -> dict[Pair, int]:
    """For each way that an edge may point, the bits of the nodes that it is then sure to reach.

    After ``a -> b``, an edge from b to a node that is not adjacent to a must point onward too.
    """
    onward = {name: {*pattern.children(name), *pattern.neighbours(name)} for name in pattern.nodes}
    following = {
        (a, b): [(b, c) for c in onward[b].difference(pattern.adjacent(a), [a])]
        for a in pattern.nodes
        for b in onward[a]
    }
    reached: dict[Pair, int] = {}
    for edge in TopologicalSorter(following).static_order():
        reached[edge] = bit(edge[1])
        for step in following[edge]:
            reached[edge] |= reached[step]
    return reached


def _both_ways(pairs: Iterable[Pair]) -> list[Pair]:
    return [way for pair in pairs for way in (pair, pair[::-1])]


def _beyond(whole: Pattern, pattern: Pattern) -> Orientation:
    return Orientation(pattern, frozenset(pattern.directed).difference(whole.directed))


def _by_edges(pattern: Pattern, knowledge: Knowledge) -> Pattern:
    ways = _both_ways(pattern.undirected)
    return with_arrows(pattern, ((b, a) for a, b in ways if knowledge.forbids(a, b)))


def _by_ancestry(pattern: Pattern, knowledge: Knowledge) -> Pattern:
    """Turn round each link that would lead from a variable to one that it may not cause."""
    ways, order, turned = _both_ways(pattern.undirected), knowledge.precedence, list[Pair]()
    if ways and knowledge.orderings:
        reached = downstream(pattern, order.bit)
        turned += [(b, a) for a, b in ways if reached[a, b] & order.bits_before(a)]
    if ways and knowledge.no_paths:
        bits = {name: 1 << position for name, position in pattern.index.items()}
        barred = {a: sum(bits.get(b, 0) for b in ends) for a, ends in knowledge.no_paths.items()}
        reached = downstream(pattern, bits.__getitem__)
        turned += [(b, a) for a, b in ways if reached[a, b] & barred.get(a, 0)]
    return with_arrows(pattern, turned)


def forbidden_paths(graph: Graph, knowledge: Knowledge) -> list[Pair]:
    """The two ends of each directed path in the graph that a ``not a ~> b`` line rules out."""
    starts = sorted(knowledge.no_paths.keys() & graph.index.keys())
    return [(a, b) for a in starts for b in sorted(graph.descendants(a) & knowledge.no_paths[a])]


def broken_lines(graph: SeparatingGraph, knowledge: Knowledge) -> list[Line]:
    """The lines of ``knowledge`` that a graph does not obey. ``complete`` is not checked.

    An edge with an open direction breaks a line that rules out one of its directions.
    """
    open_ways = {(e.a, e.b) for e in graph.edges if e.at_a != ARROW}
    open_ways |= {(e.b, e.a) for e in graph.edges if e.at_b != ARROW}
    linked, arrows = set(_both_ways(edge[:2] for edge in graph.edges)), set(graph.directed)
    tiers = [line for line in knowledge.lines if isinstance(line.content, Tiers)]
    against_tiers = _backward(graph, tiers)
    paths = open_ways.union(forbidden_paths(graph, knowledge))
    confounded = set(_both_ways(graph.bidirected))

    def is_broken(line: Line) -> bool:
        match line.content:
            case Statement(x=x, y=y, given=given, holds=holds):
                return graph.independent(x, y, given) != holds
            case Links(symbol=symbol, holds=True) as links:
                return not (arrows if symbol == "->" else linked).issuperset(links.pairs())
            case Links(left, symbol, right):
                banned = {"->": open_ways, "--": linked, "<->": confounded}[symbol]
                targets = set(right)
                return any(
                    (a, b) in banned for a in left for b in graph.adjacent(a) if b in targets
                )
            case NoPath(left, right):
                return any((a, b) in paths for a in left for b in right)
            case Exogenous(names):
                return any((b, a) not in arrows for b in names for a in graph.adjacent(b))
            case Tiers(groups):
                rank = {name: position for position, group in enumerate(groups) for name in group}
                crossing = (rank[a] > rank[b] for a, b in open_ways if a in rank and b in rank)
                return line in against_tiers or any(crossing)
        return False

    return list(filter(is_broken, knowledge.lines))


def _backward(graph: Graph, tiers: list[Line]) -> set[Line]:
    """The ``tiers`` lines that close a cycle with the graph's arrows, alone or together."""
    found: set[Line] = set()
    while remaining := [line for line in tiers if line not in found]:
        try:
            Precedence(dict.fromkeys(graph.directed, ()), remaining)
            break
        except Contradiction as cycle:
            found.update(cycle.lines)
    return found
