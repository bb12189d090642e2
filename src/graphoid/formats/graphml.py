"""GraphML, for networkx, igraph, Gephi, Cytoscape and yEd."""

from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from graphoid.core.errors import InputError
from graphoid.core.names import quote
from graphoid.formats.arcs import arcs_of, edge_of
from graphoid.formats.building import Draft, Unsure, require_names
from graphoid.graphs.graph import Graph

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"  # a name, which is never fetched
_KEYS = (("kind", "graph", "string"), ("hidden", "node", "boolean"), ("type", "edge", "string"))
_UNSURE_KEY = ("unsure", "edge", "boolean")
_DIRECTED = {"directed": True, "true": True, "1": True}
_DIRECTED |= {"undirected": False, "false": False, "0": False}


def parse(text: str) -> Draft:
    """Read a file of one graph. An undirected one is a Markov network, unless it states a kind."""
    try:
        root = ElementTree.fromstring(text.strip())
    except (ElementTree.ParseError, UnicodeError) as error:
        raise InputError(f"This is not valid XML: {error}.") from None
    graphs = root.findall("{*}graph")
    if len(graphs) != 1 or root.find(".//{*}hyperedge") is not None:
        raise InputError("A GraphML file must hold exactly one <graph>, with no hyperedges.")
    if root.find(".//{*}locator") is not None:
        raise InputError("A <locator> points to another file. Put the whole graph in this one.")
    (graph,), keys = graphs, root.findall("{*}key")
    draft, labels = Draft(kind=_Keys(keys, "graph").data(graph).get("kind")), {}
    node_keys, edge_keys = _Keys(keys, "node"), _Keys(keys, "edge")
    for node in graph.iterfind(".//{*}node"):
        if (name := node.get("id", "")) in labels:
            raise InputError(f"Two nodes have the id {quote(name)}.")
        draft.describe(name, data := node_keys.data(node))
        drawn = node.findtext("{*}data//{*}NodeLabel", "").strip()  # where yEd keeps it
        labels[name] = data.get("name") or data.get("label") or drawn
    for edge, directed in _edges(graph):
        a, b = edge.get("source", ""), edge.get("target", "")
        if a not in labels or b not in labels:
            raise InputError(f"The edge from {quote(a)} to {quote(b)} needs a <node> for each end.")
        draft.add(edge_of(a, b, edge_keys.data(edge), directed))
    if graph.get("edgedefault") == "undirected" and all(e.symbol == "--" for e in draft.edges):
        draft.kind = draft.kind or "undirected"
    return draft.named_by(labels)


def write(graph: Graph, unsure: Unsure) -> str:
    """Write the names as node IDs, and the kind, hidden nodes and edge types as data."""
    require_names(graph, "GraphML")
    root = Element("graphml", xmlns=_NAMESPACE)
    for key, owner, kind in (*_KEYS, _UNSURE_KEY) if unsure else _KEYS:
        SubElement(root, "key", {"id": key, "for": owner, "attr.name": key, "attr.type": kind})
    default = "undirected" if graph.kind == "undirected" else "directed"
    body = SubElement(root, "graph", edgedefault=default)
    SubElement(body, "data", key="kind").text = graph.kind
    hidden = set(graph.hidden)
    for name in graph.nodes:
        node = SubElement(body, "node", id=name)
        if name in hidden:
            SubElement(node, "data", key="hidden").text = "true"
    for arc in arcs_of(graph, unsure):
        edge = SubElement(body, "edge", source=arc.a, target=arc.b)
        SubElement(edge, "data", key="type").text = arc.type
        if unsure:
            SubElement(edge, "data", key="unsure").text = str(arc.unsure).lower()
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _edges(graph: Element) -> Iterator[tuple[Element, bool]]:
    """Each edge, and whether it is directed. A nested graph has its own default."""
    for part in (graph, *graph.iterfind(".//{*}graph")):
        usually = part.get("edgedefault", graph.get("edgedefault", "directed"))
        for edge in part.iterfind("{*}edge"):
            if (word := edge.get("directed", usually).strip().lower()) not in _DIRECTED:
                raise InputError(f"{word[:40]!r} does not say whether an edge is directed.")
            yield edge, _DIRECTED[word]


class _Keys:
    """The attributes that a file declares for graphs, for nodes or for edges."""

    def __init__(self, keys: list[Element], owner: str) -> None:
        own = [key for key in keys if key.get("for", "all") in (owner, "all")]
        self._names = {key.get("id"): key.get("attr.name", "") for key in own}
        defaults = ((key.get("attr.name", ""), key.findtext("{*}default")) for key in own)
        self._defaults = {name: value for name, value in defaults if value}

    def data(self, element: Element) -> dict[str, str]:
        """An element's attributes by name, with their defaults."""
        return self._defaults | {
            self._names[data.get("key")]: (data.text or "").strip()
            for data in element.iterfind("{*}data")
            if data.get("key") in self._names
        }
