"""The graph text of dagitty, for R and the browser."""

import re

from graphoid.formats.braces import dagitty_legacy
from graphoid.formats.braces.grammar import DAGITTY, UNQUOTABLE, quoted, read_drawing
from graphoid.formats.building import Draft, Unsure, implied_kind, kind_of_lines, require_names
from graphoid.graphs.graph import Edge, Graph

_HEADERS = {"dag": "dag", "admg": "dag", "pattern": "pdag", "firm": "pdag", "pag": "pag"}
# DOT's keywords go in quotes, since a text that opens with `graph` may be read as either format.
_BARE = re.compile(r"(?!(?i:graph|subgraph|node|edge)$)[A-Za-z_][A-Za-z0-9_.]*")
_MODERN = re.compile(r"->|<-|--|@-@|[{\[]")


def parse(text: str) -> Draft:
    """Read the nodes, the edges and the latent and selected nodes. Other roles drop out."""
    if not _MODERN.search(text) and dagitty_legacy.resembles(text):
        return dagitty_legacy.parse(text)
    drawing = read_drawing(text, DAGITTY)
    draft = Draft([Edge(link.a, link.b, *link.marks) for link in drawing.links])
    draft.kind = drawing.attributes.get("kind") or _kind(drawing.header, draft.edges)
    for name, flags in drawing.nodes.items():
        draft.describe(name, {"hidden": bool(flags.keys() & {"latent", "unobserved", "l", "u"})})
        if flags.keys() & {"selected", "s"}:
            draft.selected.append(name)
    return draft


def write(graph: Graph, unsure: Unsure) -> str:
    """Write a graph. Where dagitty's types do not tell its kind, an attribute does.

    pgmpy reads the type ``dag``, but refuses attributes on its edges. There the unsure arrows are
    listed at the nodes that they point to.
    """
    require_names(graph, "dagitty", *UNQUOTABLE)
    require_names(graph, "dagitty", "^(graph|node)$", "the form `graph` or `node`")
    header, hidden = _HEADERS.get(graph.kind, "graph"), set(graph.hidden)
    lines = [] if _kind(header, list(graph.edges)) == graph.kind else [f'kind="{graph.kind}"']
    at_nodes = unsure if graph.kind == "dag" else frozenset()
    for name in graph.nodes:
        flags = ["latent"] if name in hidden else []
        if parents := [parent for parent in graph.parents(name) if Edge(parent, name) in at_nodes]:
            flags.append(f"unsure_parents={quoted(', '.join(parents))}")
        lines.append(_name(name) + (f" [{', '.join(flags)}]" if flags else ""))
    for edge in graph.edges:
        flag = " [unsure=1]" if edge in unsure and edge not in at_nodes else ""
        lines.append(f"{_name(edge.a)} {edge.symbol.replace('o', '@')} {_name(edge.b)}{flag}")
    return header + " {\n" + "".join(f"{line}\n" for line in lines) + "}\n"


def _kind(header: str, edges: list[Edge]) -> str:
    if header in ("mag", "pag"):  # a MAG's arrows, like a PAG's, may hide a common cause
        return "pag"
    implied = kind_of_lines(edges) if header == "graph" else implied_kind(edges)
    return "pattern" if (header, implied) == ("pdag", "dag") else implied


def _name(name: str) -> str:
    return name if _BARE.fullmatch(name) else quoted(name)
