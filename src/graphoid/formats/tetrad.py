"""Tetrad's graph text, which causal-learn also reads and writes."""

import re

from graphoid.core.errors import InputError, located
from graphoid.core.names import unknown_name
from graphoid.formats.building import (
    Draft,
    Unsure,
    implied_kind,
    marks_of,
    numbered_lines,
    require_names,
)
from graphoid.graphs.graph import Edge, Graph

_HEADING = re.compile(r"(?i:graph (?:nodes|edges)):|[A-Z]\w*+ [^:;,]++:")
_NUMBER = re.compile(r"\d+\.\s*")
_SIGN = re.compile(r"(?<=\s)([<o-]-[>o-]|\.\.\.)(?=\s)")  # the dots stand for no edge
_SHARES = re.compile(r"(?<=\s)\[")
_PROPERTIES = ("dd", "pd", "nl", "pl", "unsure")
_SIGNS = {"->": "-->", "--": "---"}
_MOST_TRIES = 10  # a name may hold a sign or a bracket, but hardly this many


def parse(text: str) -> Draft:
    """Read the nodes and edges. An edge's properties and bootstrap shares drop out."""
    draft, section, sections, known = Draft(), "", set(), dict[str, None]()
    for number, line in numbered_lines(text):
        if not line:
            continue
        with located(f"line {number}"):
            if _HEADING.fullmatch(line) and not (section == "graph edges" and _SIGN.search(line)):
                if (section := line[:-1].lower()) == "graph nodes" and section in sections:
                    raise InputError("A second graph starts here. Give each its own file.")
                sections.add(section)
            elif section == "graph edges":
                if len(known) == 1 and " " in draft.nodes[0]:  # then spaces part the names
                    names, draft = draft.nodes[0].split(), Draft()
                    known = dict.fromkeys(_add_node(draft, name) for name in names)
                if edge := _edge(line, known):
                    draft.add(edge)
            elif _NUMBER.match(line) and _SIGN.search(line):
                raise InputError("This edge does not follow the line `Graph Edges:`.")
            elif section == "graph nodes":
                for name in re.finditer(r"[^;,\s][^;,]*+", line):
                    known[_add_node(draft, name[0].rstrip())] = None
            elif section == "graph attributes" and line.startswith("kind:"):
                draft.kind = line.removeprefix("kind:").strip()
    if "graph nodes" not in sections:
        raise InputError("Tetrad's graph text starts with the line `Graph Nodes:`.")
    return draft


def write(graph: Graph, unsure: Unsure) -> str:
    """Write a graph. Where its edges do not tell its kind, an attribute does.

    causal-learn knows no hidden nodes, and reads one line after any heading that ends in
    ``Nodes:``. So their marks go on a second line, which only Tetrad reads, and their names in a
    section that only causal-learn reads.
    """
    require_names(
        graph,
        "Tetrad's text",
        r"[\s;,]|^\(.*\)$|^\[.*\]$",
        "spaces, commas, semicolons or enclosing brackets",
    )
    hidden = set(graph.hidden)
    measured = ";".join(name for name in graph.nodes if name not in hidden)
    lines = ["Graph Nodes:", *([measured] if measured or not hidden else [])]
    if hidden:
        lines.append(";".join(f"({name})" for name in graph.hidden))
        lines += ["", "Latent Nodes:", ";".join(graph.hidden)]
    lines += ["", "Graph Edges:"]
    for number, edge in enumerate(graph.edges, 1):
        sign, flag = _SIGNS.get(edge.symbol, edge.symbol), " unsure" if edge in unsure else ""
        lines.append(f"{number}. {edge.a} {sign} {edge.b}{flag}")
    if graph.kind != implied_kind(graph.edges):
        lines += ["", "Graph Attributes:", f"kind: {graph.kind}"]
    return "\n".join(lines) + "\n"


def _add_node(draft: Draft, written: str) -> str:
    brackets = written[0] + written[-1]
    name = written[1:-1] if brackets in ("()", "[]") else written
    draft.describe(name, {"hidden": brackets == "()"})
    if brackets == "[]":
        draft.selected.append(name)
    return name


def _edge(line: str, known: dict[str, None]) -> Edge | None:
    """The edge on a line, or None for a pair that the bootstrap left out.

    Nothing is quoted, so the list of nodes decides where a name with spaces ends. Tetrad takes any
    other name of one word for a new node.
    """
    body = line[number.end() :] if (number := _NUMBER.match(line)) else line
    readings = [
        (text[: sign.start()].rstrip(), sign[1], _second_name(text[sign.end() :].lstrip(), known))
        for text in dict.fromkeys((body, line))
        for sign, _ in zip(_SIGN.finditer(text), range(_MOST_TRIES), strict=False)
    ]
    if not readings:
        raise InputError(f"Expected an edge such as `1. rain --> wet`, but found {line[:60]!r}.")
    a, sign, b = next((r for r in readings if r[0] in known and r[2] in known), readings[0])
    for name in (a, b):
        if name not in known and len(name.split()) > 1:
            raise unknown_name(name[:200], known)
    return Edge(a, b, *marks) if (marks := marks_of(sign)) else None


def _second_name(rest: str, known: dict[str, None]) -> str:
    """The longest known name that only properties and shares follow, or else all before those."""
    cuts = [cut.start() for cut, _ in zip(_SHARES.finditer(rest), range(_MOST_TRIES), strict=False)]
    for end in (len(rest), *reversed(cuts)):
        name = rest[:end].rstrip()
        for _ in _PROPERTIES:
            if name in known or (words := name.rsplit(None, 1))[-1] not in _PROPERTIES:
                break
            name = words[0]
        if name in known:
            break
    return name
