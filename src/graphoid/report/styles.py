"""How nodes and edges look, as Graphviz attributes, and the legend that explains them.

The marks at an edge's ends give its kind, its width the strength, its dashes the doubt, and blue
what knowledge supplied. An arrowhead is solid only if the arrow is firm.
"""

from collections.abc import Collection, Sequence
from typing import NamedTuple, TypeAlias

from graphoid.graphs.graph import ARROW, CIRCLE, TAIL, Edge, Graph
from graphoid.report.links import Link, by_meaning, knowledge_text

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
TARGET: Attributes = {"fillcolor": "#fdf0d5", "color": "#b7791f"}
CENTRE: Attributes = {"color": INK, "penwidth": 2.2}
EDGE: Attributes = {
    "dir": "both",
    "fontcolor": MUTED,
    "fontname": FONT,
    "fontsize": 11,
}

_ENDS = {ARROW: "normal", CIRCLE: "odot", TAIL: "none"}
_HOLLOW_ENDS = _ENDS | {ARROW: "onormal"}
_DECIDED, _OPEN, _CONFOUNDED, _KNOWLEDGE = INK, "#788594", "#7b4fa6", "#1470c8"
_COLOURS = {"->": _DECIDED, "<->": _CONFOUNDED}
_DOUBTS = {"dotted": 0.5, "dashed": 0.8}  # for an edge with less support than this


class Key(NamedTuple):
    """A line of the legend: a sample edge, or else a sample node, and what it means."""

    text: str
    edge: Attributes | None = None
    node: Attributes | None = None


def drawn_edge(link: Link, leanings: bool) -> Edge:
    """The edge that stands for a link in a picture."""
    return link.leaning if leanings and link.leaning else link.edge


def _support(link: Link, leanings: bool) -> float:
    """The share of resamples that agree with all that is drawn, or else the link's probability."""
    weights, edge = link.evidence.shares, drawn_edge(link, leanings)
    if weights is None or edge.symbol == "--":
        weights = weights or link.evidence.probabilities
        return 1 - weights.absent if weights else 1
    if edge.at_a == edge.at_b:
        return weights.undetermined
    return weights.forward if edge.b == link.evidence.b else weights.backward


def _dashes(link: Link, leanings: bool) -> str:
    found = round(_support(link, leanings), 9)
    return next((style for style, under in _DOUBTS.items() if found < under), "solid")


def _marks(edge: Edge, firm: bool) -> Attributes:
    ends = _ENDS if firm else _HOLLOW_ENDS
    return {
        "color": _COLOURS.get(edge.symbol, _OPEN) if firm else _OPEN,
        "penwidth": 1.4,
        "arrowsize": 0.7 if firm else 1.1,  # a small hollow head fills up, and looks solid
        "arrowtail": ends[edge.at_a],
        "arrowhead": ends[edge.at_b],
    }


def edge_style(link: Link, leanings: bool) -> Attributes:
    """The look of a link, from the first end of its ``drawn_edge`` to the second."""
    look = _marks(drawn_edge(link, leanings), link.firm) | {"style": _dashes(link, leanings)}
    if knowledge_text(link):
        look["color"] = _KNOWLEDGE
    if link.evidence.strength is not None:
        look["penwidth"] = round(0.9 + 1.9 * link.evidence.strength, 2)
    return look


def legend(
    graph: Graph,
    links: Sequence[Link],
    names: set[str],
    leanings: bool,
    targets: Collection[str] = (),
) -> list[Key]:
    """Explain each look that occurs among the named nodes, and no other."""
    links = [link for link in links if link.edge.a in names and link.edge.b in names]
    keys = [
        Key(meaning.label, _marks(first.edge, first.firm))
        for meaning, (first, *_) in by_meaning(links).items()
    ]
    if leanings and any(link.leaning for link in links):
        keys.append(leaning_key())
    line = _marks(Edge("a", "b", TAIL, TAIL), firm=False)
    if any(map(knowledge_text, links)):
        keys.append(Key("from your knowledge", line | {"color": _KNOWLEDGE}))
    resampled = any(link.evidence.shares for link in links)
    doubt = "in under {:.0%} of resamples" if resampled else "link under {:.0%} probable"
    dashes = {_dashes(link, leanings) for link in links}
    keys += [
        Key(doubt.format(under), line | {"style": style})
        for style, under in reversed(_DOUBTS.items())
        if style in dashes
    ]
    if any(link.evidence.strength is not None for link in links):
        keys.append(Key("thicker is stronger", line | {"penwidth": 2.8}))
    if names.intersection(graph.hidden):
        keys.append(Key("hidden variable, not measured", node=HIDDEN))
    if names.intersection(targets):
        keys.append(Key("its mechanism differs in some regime", node=TARGET))
    return keys


def leaning_key() -> Key:
    """The line of the legend that explains a hollow arrowhead."""
    return Key("leaning, not firm", _marks(Edge("a", "b"), firm=False))
