"""To and from networkx, and so to the tools that take its graphs, such as DoWhy and pgmpy."""

from typing import Any

from graphoid.core.errors import GraphoidError, InputError
from graphoid.formats.arcs import arcs_of, edge_of
from graphoid.formats.building import Draft
from graphoid.graphs.graph import Graph
from graphoid.graphs.separation import SeparatingGraph


def to_networkx(graph: Graph) -> Any:
    """A ``DiGraph`` with the attributes ``kind``, ``hidden`` and ``type``.

    An edge whose ends are alike is an arc each way. A Markov network is a ``Graph``, and a graph
    with two edges between one pair is a ``MultiDiGraph``.
    """
    try:
        import networkx
    except ImportError:
        raise GraphoidError("This needs networkx. Run `pip install networkx`.") from None
    arcs = list(arcs_of(graph))
    if graph.kind == "undirected":
        converted = networkx.Graph()
    elif len({arc[:2] for arc in arcs}) < len(arcs):
        converted = networkx.MultiDiGraph()
    else:
        converted = networkx.DiGraph()
    converted.graph["kind"] = graph.kind
    converted.add_nodes_from(graph.nodes)
    converted.add_nodes_from(graph.hidden, hidden=True)
    converted.add_edges_from((arc.a, arc.b, {"type": arc.type}) for arc in arcs)
    return converted


def from_networkx(graph: Any, *, kind: str | None = None) -> SeparatingGraph:
    """Convert a networkx graph, whose nodes are named by ``str``.

    An undirected ``Graph`` is a Markov network. Two opposite arcs without a ``type`` are a cycle,
    unless ``kind="pattern"`` says that they mean an undetermined direction.
    """
    if len(set(map(str, graph.nodes))) < len(graph.nodes):
        raise InputError("Two nodes are written alike, such as 1 and '1'. Relabel one of them.")
    directed = graph.is_directed()
    draft = Draft(
        [edge_of(str(a), str(b), data, directed) for a, b, data in graph.edges(data=True)],
        hidden=[str(node) for node in getattr(graph, "latents", ())],  # where pgmpy keeps them
        kind=graph.graph.get("kind") if directed else "undirected",
    )
    for node, attributes in graph.nodes(data=True):
        draft.describe(str(node), attributes)
    return draft.build(kind)
