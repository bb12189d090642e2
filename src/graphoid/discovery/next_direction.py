"""Choosing which link to ask about."""

from collections.abc import Collection, Mapping

from graphoid.discovery.orientation import downstream
from graphoid.graphs.dag import Pattern
from graphoid.graphs.equivalence import meek_closure
from graphoid.graphs.graph import Graph, Pair
from graphoid.graphs.walks import reachable

_SHORTLIST = 30


def leanings(graph: Graph) -> Pattern:
    """A pattern as it is, or a PAG's links that may be causal, each pointing as it can."""
    arrows = [edge[:2] for edge in graph.edges if edge.symbol in ("->", "o->")]
    links = [edge[:2] for edge in graph.edges if edge.symbol in ("--", "o-o")]
    return Pattern(arrows, links, graph.nodes)


def following(pattern: Pattern, arrow: Pair) -> frozenset[Pair]:
    """An arrow, and those further on that could not be turned without making a new collider."""

    def onward(step: Pair) -> list[Pair]:
        a, b = step
        return [(b, c) for c in pattern.children(b) if c not in pattern.adjacent(a)]

    return reachable([arrow], onward)


def most_useful_link(pattern: Pattern, strengths: Mapping[Pair, float]) -> Pair | None:
    """Of these links, the one whose answer bears on the most others, and then the strongest.

    An undirected link counts what its less useful answer directs. An arrow counts the arrows that
    follow from it.
    """
    if link := most_informative_link(pattern, set(pattern.undirected).difference(strengths)):
        gains = {link: min(_directed_by(way, pattern) for way in (link, link[::-1]))}
    else:
        gains = {}
    if arrows := [arrow for arrow in pattern.directed if arrow in strengths]:
        heads = {b for _, b in arrows}
        reached = downstream(pattern, lambda name: (name in heads) << pattern.index[name])
        gains |= {arrow: reached[arrow].bit_count() for arrow in arrows}
    return min(gains, key=lambda each: (-gains[each], -strengths[each], each), default=None)


def most_informative_link(pattern: Pattern, passed: Collection[Pair] = ()) -> Pair | None:
    """The link whose less useful answer directs the most links, or None if none is left.

    Ties go to the larger total over both answers, and then by name. Meek's first rule alone, which
    is all that a tree needs, draws up a shortlist.
    """
    links = [link for link in pattern.undirected if link not in passed]
    loose = {name for link in pattern.undirected for name in link}
    reached = downstream(pattern, lambda name: (name in loose) << pattern.index[name])

    def rank(link: Pair, gains: list[int]) -> tuple[int, int, Pair]:
        return -min(gains), -sum(gains), link

    def roughly(link: Pair) -> tuple[int, int, Pair]:
        return rank(link, [reached[way].bit_count() for way in (link, link[::-1])])

    def exactly(link: Pair) -> tuple[int, int, Pair]:
        return rank(link, [_directed_by(way, pattern) for way in (link, link[::-1])])

    return min(sorted(links, key=roughly)[:_SHORTLIST], key=exactly, default=None)


def _directed_by(arrow: Pair, pattern: Pattern) -> int:
    """How many links an arrow directs. Only those that other links join to it can change."""
    joined = reachable(arrow, pattern.neighbours)
    arrows = [(parent, name) for name in joined for parent in pattern.parents(name)]
    links = [(a, b) for a in joined for b in pattern.neighbours(a) if a < b]
    _, left = meek_closure(
        [*arrows, arrow], (link for link in links if link != tuple(sorted(arrow)))
    )
    return len(links) - len(left)
