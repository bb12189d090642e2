"""Copies and sums in a result's graph.

The search sets them aside. Left there with no edges, they would pass for independent of everything.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

from graphoid.analysis.pipelines.found import Assessment, Found
from graphoid.core.knowledge import Knowledge
from graphoid.core.notes import Note, sources_of
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.graph import Pair
from graphoid.graphs.properties import is_polytree
from graphoid.results.data import Variant
from graphoid.results.evidence import Evidence, Shares


def with_surplus(found: Found, notes: Iterable[Note], knowledge: Knowledge, asked: str) -> Found:
    """Link each to its sources in a class of DAGs. Where that cannot be, leave it out."""
    graph = found.graph
    sources = sources_of(notes)
    if not sources:
        return found
    kept = [name for name in graph.nodes if name not in sources]
    if not isinstance(graph, Pattern) or asked not in ("auto", "dag", "polytree"):
        return replace(found, graph=graph.from_edges(graph.edges, kept, graph.hidden))
    links = [
        (a, v)
        for v, origins in sources.items()
        if len(origins) == 1 or asked != "polytree"
        if all(a in kept and not knowledge.forbids(a, v) for a in origins)
        for a in origins
    ]
    whole = Dag([*graph.member.directed, *links], kept)
    loose = set(map(frozenset, whole.pattern().undirected))
    lines = [
        (a, v)
        for a, v in links
        if frozenset((a, v)) in loose and not any(map(graph.parents, sources[v]))
    ]
    arrows = [*graph.directed, *(pair for pair in links if pair not in lines)]
    linked = Pattern(arrows, [*graph.undirected, *lines], kept)
    if found.polytree and not is_polytree(whole):
        found = replace(found, structure="dag", polytree=False)
    assess = partial(_assess, found.assess, graph, links, linked)
    return replace(found, graph=linked, evidence=_for_all(linked, found.evidence), assess=assess)


def _for_all(linked: Pattern, evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
    """The new links are certain, and the table says nothing of their direction."""
    known, certain = {(each.a, each.b): each for each in evidence}, Shares(0.0, 0.0, 1.0, 0.0)
    pairs = (edge[:2] for edge in linked.edges)
    return tuple(known.get(p) or Evidence(*p, probabilities=certain, firm=False) for p in pairs)


def _assess(
    assess: Callable[[tuple[Evidence, ...]], Assessment],
    searched: Pattern,
    links: list[Pair],
    linked: Pattern,
    evidence: tuple[Evidence, ...],
) -> Assessment:
    found = assess(tuple(each for each in evidence if each.b in searched.adjacent(each.a)))
    before, best = {*searched.member.directed, *links}, set(linked.member.directed)
    drawn = (before.difference(each.removed).union(each.added) for each in found.variants)
    return Assessment(
        _for_all(linked, found.evidence),
        tuple(Variant(tuple(sorted(each - best)), tuple(sorted(best - each))) for each in drawn),
    )
