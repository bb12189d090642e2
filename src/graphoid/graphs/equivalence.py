"""Between a DAG and its equivalence class."""

import heapq
from collections.abc import Iterable

from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.graphs.graph import Graph, Pair


def compelled_edges(dag: Graph) -> set[Pair]:
    """The edges that point the same way in every equivalent DAG (Chickering, 1995).

    All the edges into a node are settled by looking at its latest parent.
    """
    position = {name: i for i, name in enumerate(dag.order)}
    compelled: dict[str, set[str]] = {}
    for child in dag.order:
        parents = set(dag.parents(child))
        compelled[child] = parents
        if parents:
            latest = max(parents, key=position.__getitem__)
            in_collider = not parents <= {latest, *dag.parents(latest)}
            if not in_collider and compelled[latest] <= parents:
                compelled[child] = compelled[latest]
    return {(parent, child) for child, parents in compelled.items() for parent in parents}


def extension(graph: Graph, order: Iterable[str] = ()) -> list[Pair]:
    """Direct the undirected edges with no cycle and no new collider (Dor and Tarsi, 1992).

    Repeatedly remove a node that can be a sink: it has no children, and each undirected neighbour
    is adjacent to all else that it touches. Nodes that are early in ``order``, or else by name,
    tend to become roots.
    """
    names = [*dict.fromkeys([*filter(graph.index.__contains__, order), *sorted(graph.nodes)])][::-1]
    rank = {name: i for i, name in enumerate(names)}
    adjacent = {name: set(graph.adjacent(name)) for name in names}
    children = {name: len(graph.children(name)) for name in names}
    edges = list(graph.directed)
    pending = [i for i, name in enumerate(names) if not children[name]]
    while pending:
        sink = names[heapq.heappop(pending)]
        if sink not in adjacent:
            continue
        around = adjacent[sink]
        if loose := around.intersection(graph.neighbours(sink)):
            if any(len(around & adjacent[other]) < len(around) - 1 for other in loose):
                continue
            edges += [(other, sink) for other in loose]
        for parent in graph.parents(sink):
            children[parent] -= 1
        for other in adjacent.pop(sink):
            adjacent[other].remove(sink)
            if not children[other]:
                heapq.heappush(pending, rank[other])
    if adjacent:
        stuck = sorted(name for name in adjacent if adjacent[name] & {*graph.neighbours(name)})
        raise InputError(
            f"No DAG fits this graph: every way to direct the links among {listed(stuck)} "
            "makes a cycle or a new collider. Direct or remove one of them."
        )
    return edges


def meek_closure(
    directed: Iterable[Pair], undirected: Iterable[Pair]
) -> tuple[set[Pair], set[Pair]]:
    """Direct each undirected edge that Meek's four rules force, and return both sets of edges.

    If some DAG extends the input, the edges left undirected are exactly those on which such DAGs
    disagree.
    """
    arrows, links = set(directed), {(min(pair), max(pair)) for pair in undirected}
    names = {name for pair in arrows | links for name in pair}
    parents: dict[str, set[str]] = {name: set() for name in names}
    loose: dict[str, set[str]] = {name: set() for name in names}
    adjacent: dict[str, set[str]] = {name: set() for name in names}
    for a, b in arrows | links:
        adjacent[a].add(b)
        adjacent[b].add(a)
    for a, b in arrows:
        parents[b].add(a)
    for a, b in links:
        loose[a].add(b)
        loose[b].add(a)

    def is_forced(a: str, b: str) -> bool:
        beside = parents[b] & loose[a]
        return (
            not parents[a] <= adjacent[b]
            or any(a in parents[c] for c in parents[b])
            or any(beside - adjacent[c] - {c} for c in beside)
            or any((parents[c] & loose[a]) - adjacent[b] - {b} for c in parents[b] & adjacent[a])
        )

    pending = sorted(names)
    while pending:
        a = pending.pop()
        for b in sorted(loose[a]):
            if is_forced(a, b):
                loose[a].remove(b)
                loose[b].remove(a)
                parents[b].add(a)
                arrows.add((a, b))
                links.remove((min(a, b), max(a, b)))
                pending += [a, b, *sorted(loose[a] | loose[b])]
    return arrows, links
