"""General DAGs from independence answers: the PC algorithm, in its order-independent form."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from graphoid.core.errors import InputError
from graphoid.core.model import DependencyModel, answer
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.diagnostics.bases import recursive_basis
from graphoid.discovery.adjacencies import Adjacencies, find_adjacencies
from graphoid.discovery.markov import markov_network
from graphoid.graphs.dag import Pattern
from graphoid.graphs.equivalence import meek_closure
from graphoid.graphs.graph import Pair
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.graphs.properties import shared_neighbours
from graphoid.graphs.walks import reachable
from graphoid.logic.axioms import is_guaranteed


@dataclass(frozen=True)
class PcResult:
    """A graph without directed cycles, and the places where the answers fit no one DAG.

    With no ``conflicts``, the graph is an equivalence class and an I-map of the model.
    """

    graph: Pattern
    conflicts: tuple[Note, ...]
    adjacencies: Adjacencies = field(repr=False)


def pc(model: DependencyModel, depth: int | None = None) -> PcResult:
    """Find the class of DAGs that is a perfect map of the model, if there is one.

    A model that guarantees intersection is searched from its Markov network, and any other from
    the complete graph. ``depth`` is the size of the largest conditioning set to try.
    """
    if is_guaranteed(model, "graphoid"):
        return prune_and_orient(model, markov_network(model), depth)
    return _oriented(model, find_adjacencies(model, depth=depth, colliders_only=True))


def prune_and_orient(
    model: DependencyModel, network: UndirectedGraph, depth: int | None = None
) -> PcResult:
    """Run PC from the Markov network. Its extra links join co-parents, so they lie in triangles."""
    return _oriented(model, find_adjacencies(model, network, depth, triangles_only=True))


def _oriented(model: DependencyModel, adjacencies: Adjacencies) -> PcResult:
    """Direct the colliders, withdraw the arrows in dispute, and let Meek's rules do the rest."""
    skeleton = adjacencies.graph
    arrows, conflicts = _colliders(adjacencies)
    for a, b in _on_cycles(arrows):
        arrows.remove((a, b))
        text = f"The colliders put {quote(a)} -> {quote(b)} on a cycle, so that arrow is withdrawn."
        conflicts.append(Note("cycle", f"{text} A hidden common cause can do this.", (a, b)))
    graph = _pattern(skeleton, arrows)
    try:
        member = graph.dag()
    except InputError:
        text = "Every way to direct the remaining links makes a cycle or a new collider."
        conflicts.append(Note("no-dag", text))
    else:
        disputed = reachable((v for note in conflicts for v in note.names), graph.neighbours)
        forced, _ = meek_closure(graph.directed, graph.undirected)
        graph = _pattern(skeleton, arrows | {(a, b) for a, b in forced if a not in disputed})
        for claim in () if conflicts else recursive_basis(member):
            if not (holds := answer(model, claim.x, claim.y, claim.given)):
                verb = "cannot confirm" if holds is None else "denies"
                text = f"The graph implies {claim}, which the model {verb}."
                conflicts.append(Note("not-i-map", text, claim.variables))
    conflicts += adjacencies.unanswered_notes()
    return PcResult(graph, tuple(conflicts), adjacencies)


def _colliders(adjacencies: Adjacencies) -> tuple[set[Pair], list[Note]]:
    """Direct ``a -> b <- c`` where a and c are unlinked, and b is in none of their separators."""
    arrows, others = set(), []
    for (a, c), separators in sorted(adjacencies.found.items()):
        for b in sorted(shared_neighbours(adjacencies.graph, a, c)):
            if not any(b in separator for separator in separators):
                arrows |= {(a, b), (c, b)}
            elif not all(b in separator for separator in separators):
                others.append((a, b, c))
    others += _stray_colliders(adjacencies, arrows)
    return arrows, [
        Note(
            "ambiguous",
            f"The answers disagree on whether {quote(b)} is a common effect of {listed((a, c))}.",
            (a, b, c),
        )
        for a, b, c in sorted(set(others))
    ]


def _stray_colliders(adjacencies: Adjacencies, arrows: set[Pair]) -> Iterator[tuple[str, str, str]]:
    """Where arrows from two different colliders meet, although their meeting point separates."""
    graph = adjacencies.graph
    for b in graph.nodes:
        for a, c in combinations([v for v in graph.adjacent(b) if (v, b) in arrows], 2):
            if c not in graph.adjacent(a) and any(b in z for z in adjacencies.separators(a, c)):
                yield a, b, c


def _on_cycles(arrows: set[Pair]) -> list[Pair]:
    """The arrows that lie on a directed cycle. A link directed both ways is a cycle of two."""
    heads: dict[str, list[str]] = {}
    for a, b in arrows:
        heads.setdefault(a, []).append(b)
    below = {b: reachable([b], lambda node: heads.get(node, ())) for b in {b for _, b in arrows}}
    return sorted((a, b) for a, b in arrows if a in below[b])


def _pattern(skeleton: UndirectedGraph, arrows: set[Pair]) -> Pattern:
    loose = [(a, b) for a, b in skeleton.undirected if not {(a, b), (b, a)} & arrows]
    return Pattern(arrows, loose, skeleton.nodes)
