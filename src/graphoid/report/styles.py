"""How nodes and edges look, as Graphviz attributes, and the legend that explains them.

The marks at an edge's ends give its kind, its width the strength, its dashes the bootstrap's
confidence, and blue what knowledge supplied.
"""

from typing import NamedTuple, TypeAlias

from graphoid.graphs.graph import ARROW, CIRCLE, SYMBOLS, TAIL, Edge, Graph
from graphoid.report import links
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence

Attributes: TypeAlias = dict[str, object]

INK, MUTED = "#1f2933", "#5f6b7a"
FONT = "Helvetica,Arial,sans-serif"

NODE: Attributes = {
    "shape": "box",
    "style": "rounded,filled",
    "fillcolor": "#f4f6f8",
    "color": "#9aa5b1",
    "fontcolor": INK,
    "fontname": FONT,
    "fontsize": 15,
    "margin": "0.1,0.05",
    "width": 0.5,
    "height": 0.38,
}
HIDDEN: Attributes = {
    "shape": "ellipse",
    "style": "dashed,filled",
    "fillcolor": "#f7f2fb",
    "color": "#7b4fa6",
}
CENTRE: Attributes = {"color": INK, "penwidth": 2.2}
EDGE: Attributes = {
    "dir": "both",
    "arrowsize": 0.7,
    "fontcolor": MUTED,
    "fontname": FONT,
    "fontsize": 11,
}

_ENDS = {ARROW: "normal", CIRCLE: "odot", TAIL: "none"}
_DECIDED, _OPEN, _CONFOUNDED, _KNOWLEDGE = "#3e4c59", "#c2790a", "#7b4fa6", "#1470c8"
_COLOURS = {"->": _DECIDED, "--": _OPEN, "o->": _OPEN, "o-o": _OPEN, "<->": _CONFOUNDED}
_DOUBTS = {"dotted": 0.5, "dashed": 0.8}  # for an edge in under this share of the resamples


class Key(NamedTuple):
    """A line of the legend: a sample edge, or else a sample node, and what it means."""

    text: str
    edge: Attributes | None = None
    node: Attributes | None = None


def _dashes(evidence: Evidence) -> str:
    found = 1 - evidence.shares.absent if evidence.shares else 1
    return next((style for style, under in _DOUBTS.items() if round(found, 9) < under), "solid")


def edge_style(edge: Edge, evidence: Evidence, kind: str) -> Attributes:
    """The look of an edge, in a graph of the given kind."""
    colour = _DECIDED if kind in ("undirected", "chain") else _COLOURS[edge.symbol]
    hollow = "o" if evidence.directed_by_knowledge and not evidence.required else ""
    return {
        "color": _KNOWLEDGE if links.knowledge_text(evidence) else colour,
        "style": _dashes(evidence),
        "penwidth": 1.4 if evidence.strength is None else round(0.7 + 2.1 * evidence.strength, 2),
        "arrowtail": _ENDS[edge.at_a],
        "arrowhead": (hollow if edge.at_b == ARROW else "") + _ENDS[edge.at_b],
    }


def legend(subject: ResultData | Graph, names: set[str]) -> list[Key]:
    """Explain each look that occurs among the named nodes, and no other."""
    graph = links.graph_of(subject)
    drawn = {
        edge: evidence
        for edge, evidence in links.evidence_of(subject).items()
        if edge.a in names and edge.b in names
    }
    marks = {symbol: ends for ends, symbol in SYMBOLS.items()}
    blank = Evidence("a", "b")

    def sample(symbol: str = "--", evidence: Evidence = blank) -> Attributes:
        return edge_style(Edge("a", "b", *marks[symbol]), evidence, graph.kind)

    symbols = {edge.symbol for edge in drawn}
    keys = [
        Key(meaning.label, sample(symbol))
        for symbol, meaning in links.meanings(graph).items()
        if symbol in symbols
    ]
    known = {links.knowledge_text(evidence) for evidence in drawn.values()}
    for evidence in (
        Evidence("a", "b", required=True),
        Evidence("a", "b", directed_by_knowledge=True),
    ):
        if (text := links.knowledge_text(evidence)) in known:
            keys.append(Key(text, sample("->", evidence)))
    plain = sample() | {"color": MUTED}
    dashes = set(map(_dashes, drawn.values()))
    keys += [
        Key(f"in under {under:.0%} of resamples", plain | {"style": style})
        for style, under in reversed(_DOUBTS.items())
        if style in dashes
    ]
    if any(evidence.strength is not None for evidence in drawn.values()):
        keys.append(Key("thicker is stronger", plain | {"penwidth": 2.8}))
    if names.intersection(graph.hidden):
        keys.append(Key("hidden variable, not measured", node=HIDDEN))
    return keys
