"""Graphs with hidden common causes from independence answers: the FCI algorithm."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, combinations
from math import comb

from graphoid.core._runtime.progress import announce
from graphoid.core.errors import InputError
from graphoid.core.model import DependencyModel, answer
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.discovery.adjacencies import (
    Adjacencies,
    find_adjacencies,
    most_questions,
    too_many_questions,
)
from graphoid.discovery.markov import markov_network
from graphoid.graphs.ancestral import pag_of
from graphoid.graphs.dag import Pattern
from graphoid.graphs.graph import ARROW, Graph
from graphoid.graphs.kinds import Admg, Pag, UndirectedGraph
from graphoid.graphs.pag_rules import (
    IsCollider,
    Marks,
    complete,
    edges_of,
    marks_of,
    orient_colliders,
)
from graphoid.graphs.walks import reachable
from graphoid.logic.axioms import is_guaranteed

_PARTIAL = 50  # a search that cannot try every set gets this many times fewer questions


@dataclass(frozen=True)
class FciResult:
    """The PAG of some graph, and the places where it departs from the answers."""

    graph: Pag
    conflicts: tuple[Note, ...]
    adjacencies: Adjacencies = field(repr=False)


def fci(model: DependencyModel, depth: int | None = None) -> FciResult:
    """Find the PAG of the model, if a DAG with hidden nodes is a perfect map of it.

    A model that guarantees intersection is searched from its Markov network, and any other from
    the complete graph. ``depth`` is the size of the largest conditioning set to try.
    """
    network = markov_network(model) if is_guaranteed(model, "graphoid") else None
    adjacencies = find_adjacencies(model, network, depth, triangles_only=network is not None)
    adjacencies, notes = _separate_by_distant_sets(model, adjacencies, network, depth)
    marks = _with_colliders(adjacencies)
    complete(marks, _colliders_by(adjacencies))
    graph = pag_of(_member(marks))
    return FciResult(graph, (*_conflicts(graph, adjacencies), *notes), adjacencies)


def _colliders_by(adjacencies: Adjacencies) -> IsCollider:
    return lambda first, _, b, c: not any(b in z for z in adjacencies.separators(first, c))


def _with_colliders(adjacencies: Adjacencies) -> Marks:
    marks = marks_of(adjacencies.graph, blank=True)
    orient_colliders(marks, _colliders_by(adjacencies), marks)
    return marks


def _possible_d_sep(marks: Marks, a: str, network: Graph | None) -> set[str]:
    """The nodes that a reaches by steps that are each a collider or part of a triangle.

    The real paths of colliders stay among a's neighbours in the Markov network.
    """
    allowed = set(network.adjacent(a) if network else marks) - {a}

    def onward(step: tuple[str, str]) -> Iterator[tuple[str, str]]:
        u, v = step
        for w in allowed.intersection(marks[v]) - {u}:
            if w in marks[u] or marks[u][v] is marks[w][v] is ARROW:
                yield v, w

    return {v for _, v in reachable([(a, b) for b in marks[a]], onward)}


def _separate_by_distant_sets(
    model: DependencyModel, adjacencies: Adjacencies, network: Graph | None, depth: int | None
) -> tuple[Adjacencies, list[Note]]:
    """With hidden causes, every separator of a pair may need a node that is adjacent to neither.

    If the sets are too many, try the small ones (Spirtes, 2001), and say so in a note.
    """
    marks, found = _with_colliders(adjacencies), dict(adjacencies.found)
    pools = {a: _possible_d_sep(marks, a, network) for a in marks}
    sides = {}
    for a, b in adjacencies.graph.undirected:
        ends = [end for end in (a, b) if not pools[end] <= marks[end].keys()]
        sides[a, b] = [sorted(pools[end] - {a, b}) for end in ends]
    widths = [len(pool) for pair in sides.values() for pool in pair]
    largest = min(max(widths, default=0), len(marks) if depth is None else depth)
    totals = list(accumulate(sum(comb(w, k) for w in widths) for k in range(1, largest + 1)))
    most, notes = most_questions(model), []
    if totals and totals[-1] > most:
        if depth is not None:
            raise too_many_questions(most, 1 + sum(total <= most for total in totals))
        largest = sum(total <= most / _PARTIAL for total in totals)
        text = (
            "There are too many sets to try them all. Of those that reach beyond a link's "
            f"neighbours, none larger than {largest} was tried, so a link that only a larger one "
            "removes may remain. Pass a larger depth to try more."
        )
        notes.append(Note("depth", text))
    for done, ((a, b), pair) in enumerate(sides.items()):
        announce("Testing links given distant variables", done / len(sides))
        sets = (z for k in range(1, largest + 1) for pool in pair for z in combinations(pool, k))
        if separator := next((z for z in sets if answer(model, (a,), (b,), z)), None):
            found[a, b] = (frozenset(separator),)
    links = [link for link in sides if link not in found]
    unanswered = tuple(link for link in adjacencies.unanswered if link not in found)
    return Adjacencies(UndirectedGraph(links, adjacencies.graph.nodes), found, unanswered), notes


def _member(marks: Marks) -> Admg:
    """A graph of the class that the marks describe, or one near it if there is no such class."""
    edges = sorted(edge.canonical() for edge in edges_of(marks))
    loose = [edge[:2] for edge in edges if edge.symbol == "o-o"]
    try:
        loose = list(Pattern(undirected=loose).dag().directed)
    except InputError:  # the circles form a ring without a chord, so a collider is unavoidable
        loose.sort()
    children: dict[str, list[str]] = {name: [] for name in marks}
    bidirected = [edge[:2] for edge in edges if edge.symbol == "<->"]
    for a, b in [edge[:2] for edge in edges if edge.symbol in ("->", "o->")] + loose:
        if a in reachable([b], children.__getitem__):
            bidirected.append((a, b))
        else:
            children[a].append(b)
    return Admg([(a, b) for a in children for b in children[a]], bidirected, marks)


def _conflicts(graph: Pag, adjacencies: Adjacencies) -> Iterator[Note]:
    for a, b in combinations(sorted(graph.nodes), 2):
        if b not in adjacencies.graph.adjacent(a) and not all(
            graph.independent(a, b, z) for z in adjacencies.separators(a, b)
        ):
            text = f"The graph cannot show the independence found between {listed((a, b))}."
            yield Note("conflict", f"{text} No graph with hidden causes fits every answer.", (a, b))
    yield from adjacencies.unanswered_notes()
