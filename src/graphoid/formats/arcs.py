"""Graphs as networkx, GraphML and GML see them: arcs with attributes.

An edge whose two ends are alike is an arc each way, so that a tool which ignores the attribute
``type`` cannot mistake it for a cause.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from graphoid.formats.building import TYPE_OF, Unsure, marks_of
from graphoid.graphs.graph import ARROW, TAIL, Edge, Graph


class Arc(NamedTuple):
    """An arc from ``a`` to ``b``."""

    a: str
    b: str
    type: str
    unsure: bool


def arcs_of(graph: Graph, unsure: Unsure = frozenset()) -> Iterator[Arc]:
    """The arcs of a graph. A Markov network goes into an undirected graph, one arc an edge."""
    for edge in graph.edges:
        arc = Arc(edge.a, edge.b, TYPE_OF[edge.at_a, edge.at_b], edge in unsure)
        yield arc
        if edge.at_a == edge.at_b and graph.kind != "undirected":
            yield arc._replace(a=edge.b, b=edge.a)


def edge_of(a: str, b: str, attributes: Mapping[str, object], directed: bool) -> Edge:
    """The edge that an arc stands for. A ``type`` with some other meaning is ignored."""
    marks = marks_of(str(attributes.get("type"))) if directed else None
    return Edge(a, b, *(marks or (TAIL, ARROW if directed else TAIL)))
