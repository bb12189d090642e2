"""GML, the Graph Modelling Language, for networkx, igraph and DoWhy."""

import re
from collections.abc import Iterator

from graphoid.core.errors import InputError
from graphoid.core.names import quote
from graphoid.formats.arcs import arcs_of, edge_of
from graphoid.formats.building import Draft, Unsure, require_names, require_room, unescaped
from graphoid.formats.tokens import Tokens
from graphoid.graphs.graph import Graph

# Lines such as `Creator "igraph"` may come first. DOT's `graph [` is followed by a `=`.
OPENING = r'(?:\w++\s*+(?:"[^"]*+"|[\d.]++)\s*+){0,9}graph\s*+\[(?!\s*+\w++\s*+=)'

_TOKEN = re.compile(r'\#[^\n]*|(?P<token>"[^"]*+"|[^\s\[\]"#]++|\S)')
_KEY = re.compile(r"[A-Za-z_]\w*+")


def parse(text: str) -> Draft:
    """Read a file of one graph. A node is named by its ``label``, its ``name`` or its ``id``."""
    tokens, drafts = Tokens(text, _TOKEN), list[Draft]()
    for key in _keys(tokens, ""):
        if key == "graph" and drafts:
            raise tokens.error("A second graph starts here. Give each its own file.")
        if key == "graph":
            drafts.append(_graph(tokens))
        else:
            _value(tokens)
    if not drafts:
        raise InputError("There is no graph here. GML starts with `graph [`.")
    return drafts[0]


def write(graph: Graph, unsure: Unsure) -> str:
    """Write the names as labels, and the kind, hidden nodes and edge types as attributes."""
    require_names(graph, "GML")
    arcs, hidden = list(arcs_of(graph, unsure)), set(graph.hidden)
    lines = [f"directed {int(graph.kind != 'undirected')}", f'kind "{graph.kind}"']
    if len({arc[:2] for arc in arcs}) < len(arcs):
        lines.append("multigraph 1")
    for number, name in enumerate(graph.nodes):
        label = re.sub(r'[^ -~]|[&"]', lambda sign: f"&#{ord(sign[0])};", name)
        flags = ' hidden 1 observed "no"' if name in hidden else ""  # DoWhy reads the second
        lines.append(f'node [ id {number} label "{label}"{flags} ]')
    for a, b, word, is_unsure in arcs:
        ends = f"source {graph.index[a]} target {graph.index[b]}"
        lines.append(f'edge [ {ends} type "{word}"{" unsure 1" if is_unsure else ""} ]')
    return "graph [\n" + "".join(f"  {line}\n" for line in lines) + "]\n"


def _graph(tokens: Tokens) -> Draft:
    draft, names, arcs = Draft(), dict[str, str](), list[dict[str, str]]()
    attributes = {}
    tokens.expect("[")
    for key in _keys(tokens, "]"):
        if key == "node":
            node = _record(tokens, "node", ("id",))
            if node["id"] in names:
                raise tokens.error(f"Two nodes have the id {quote(node['id'])}.")
            names[node["id"]] = node.get("label") or node.get("name") or node["id"]
            draft.describe(names[node["id"]], node)
        elif key == "edge":
            arcs.append(_record(tokens, "edge", ("source", "target")))
            require_room(len(arcs), "edges")
        else:
            attributes[key] = _value(tokens)
    if len(set(names.values())) < len(names):
        raise InputError("Two nodes have the same label. Give each its own.")
    if (directed := attributes.get("directed", "0")) not in ("0", "1"):
        raise InputError(f"`directed` is 0 or 1, not {directed[:40]!r}.")
    for arc in arcs:
        a, b = arc["source"], arc["target"]
        if a not in names or b not in names:
            raise InputError(f"The edge from {quote(a)} to {quote(b)} needs a node for each end.")
        draft.add(edge_of(names[a], names[b], arc, directed == "1"))
    draft.kind = attributes.get("kind") or (None if directed == "1" else "undirected")
    return draft


def _record(tokens: Tokens, what: str, needed: tuple[str, ...]) -> dict[str, str]:
    record: dict[str, str] = {}
    tokens.expect("[")
    for key in _keys(tokens, "]"):
        if key in record and key in (*needed, "label"):
            raise tokens.error(f"This {what} has `{key}` twice.")
        record[key] = _value(tokens)
    if missing := [key for key in needed if not record.get(key)]:
        raise tokens.error(f"This {what} has no `{missing[0]}`.")
    return record


def _keys(tokens: Tokens, end: str) -> Iterator[str]:
    """The keys up to ``end``. The caller reads the value of each."""
    while not tokens.skip(end):
        if tokens.peek() and not _KEY.fullmatch(tokens.peek()):
            raise tokens.unexpected("a key (a value with spaces goes in double quotes)")
        yield tokens.take()


def _value(tokens: Tokens) -> str:
    """A number, a word or a string. A list, such as a node's ``graphics``, drops out."""
    if tokens.skip("["):
        for _ in _keys(tokens, "]"):
            _value(tokens)
        return ""
    if tokens.peek() in ("]", '"'):
        raise tokens.unexpected("a value")
    if not (token := tokens.take()).startswith('"'):
        return token
    return unescaped(" ".join(map(str.strip, token.split("\n")))[1:-1])
