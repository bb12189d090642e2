"""Graphviz's DOT language. Reading and writing it needs no Graphviz."""

import re

from graphoid.formats.braces.grammar import (
    DOT,
    UNQUOTABLE,
    Attributes,
    Link,
    Markup,
    quoted,
    read_drawing,
)
from graphoid.formats.building import Draft, Unsure, kind_of_lines, require_names, unescaped
from graphoid.graphs.graph import ARROW, CIRCLE, TAIL, Edge, Graph

_STYLES = {
    "->": [],
    "--": ["dir=none"],
    "<->": ["dir=both", "style=dashed"],
    "o->": ["dir=both", "arrowtail=odot"],
    "o-o": ["dir=both", "arrowtail=odot", "arrowhead=odot"],
}
_UNSURE = ["unsure=true", "color=gray50", "fillcolor=white"]  # grey, with hollow arrowheads
_DIRECTIONS = {
    "forward": (TAIL, ARROW),
    "back": (ARROW, TAIL),
    "both": (ARROW, ARROW),
    "none": (TAIL, TAIL),
}
_SHAPES = {"none": TAIL, "odot": CIRCLE}


def parse(text: str) -> Draft:
    """Read a graph as Graphviz would draw it. What is invisible only steers a layout."""
    drawing = read_drawing(text, DOT)
    draft = Draft([_edge(link) for link in drawing.links if _is_visible(link.attributes)])
    linked = {name for edge in draft.edges for name in edge[:2]}
    for name, attributes in drawing.nodes.items():
        if name in linked or _is_visible(attributes):
            draft.describe(name, attributes)
    draft.kind = drawing.attributes.get("kind")
    if not draft.kind and drawing.header == "graph":
        draft.kind = kind_of_lines(draft.edges)
    return draft.named_by({name: _label(name, given) for name, given in drawing.nodes.items()})


def write(graph: Graph, unsure: Unsure) -> str:
    """Write a ``digraph`` whose arrowheads carry the marks."""
    require_names(graph, "DOT", *UNQUOTABLE)
    require_names(graph, "DOT", "^%", "a leading %, which Graphviz takes for a nameless node")
    lines, hidden = [f"kind={graph.kind}"], set(graph.hidden)
    for name in graph.nodes:
        attributes = ["hidden=true", "style=dashed"] if name in hidden else []
        if (label := name.replace("\\", "\\\\").replace("&", "&amp;")) != name:
            attributes.append(f"label={quoted(label)}")  # or Graphviz would read an escape in it
        lines.append(quoted(name) + _listed(attributes))
    for edge in graph.edges:
        attributes = _STYLES[edge.symbol] + (_UNSURE if edge in unsure else [])
        lines.append(f"{quoted(edge.a)} -> {quoted(edge.b)}{_listed(attributes)}")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def _listed(attributes: list[str]) -> str:
    return f" [{', '.join(attributes)}]" if attributes else ""


def _is_visible(attributes: Attributes) -> bool:
    return "invis" not in attributes.get("style", "")


def _edge(link: Link) -> Edge:
    at_a, at_b = _DIRECTIONS.get(link.attributes.get("dir", ""), link.marks)
    if at_a == ARROW:
        at_a = _SHAPES.get(link.attributes.get("arrowtail", ""), ARROW)
    if at_b == ARROW:
        at_b = _SHAPES.get(link.attributes.get("arrowhead", ""), ARROW)
    return Edge(link.a, link.b, at_a, at_b)


def _label(name: str, attributes: Attributes) -> str:
    r"""The text that Graphviz draws in a node, on one line. ``\N`` is the node's own name."""
    label = attributes.get("label", name)
    if isinstance(label, Markup):
        label = re.sub(r"(?i)<(br\b|/td)?[^<>]*>", lambda tag: " " if tag[1] else "", label)
        return " ".join(unescaped(label).replace(r"\N", name).split())
    escapes = {"N": name, "n": "\n", "l": "\n", "r": "\n"}
    label = re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[1]), label)
    return " ".join(filter(None, map(str.strip, unescaped(label).split("\n"))))
