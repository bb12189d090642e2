"""What an edge means and what supports it, in the words that every output uses."""

from collections.abc import Mapping
from typing import NamedTuple

from graphoid.core.names import quote
from graphoid.graphs.graph import Edge, Graph
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence, Shares

_SIGNS = "Plus: the two rise together. Minus: one falls as the other rises."
STRENGTH = f"Strength runs from 0 to 1, like a partial correlation. {_SIGNS}"
_TREE_STRENGTH = f"Strength runs from 0 to 1: it is the correlation along the edge. {_SIGNS}"
# What a link without one direction is called, in graphs where it is not simply undetermined.
_NO_DIRECTION = {"pag": "<-> or o-o", "undirected": "present"}
STABILITY = (
    "Shares say how often resampled tables gave each link; forward is left to right. "
    "Stable does not mean true: a wrong assumption misleads every resample alike."
)


class Meaning(NamedTuple):
    """A kind of edge in a few words, and a sentence about its ends ``{a}`` and ``{b}``."""

    label: str
    sentence: str

    def about(self, a: str, b: str) -> str:
        """The sentence for the edge from ``a`` to ``b``."""
        return self.sentence.format(a=quote(a), b=quote(b))


# By the edge's symbol, in the order in which outputs list them.
_MEANINGS = {
    "->": Meaning("direct cause", "{a} is a direct cause of {b}."),
    "<->": Meaning(
        "hidden common cause", "{a} and {b} share a hidden common cause, which was not measured."
    ),
    "o->": Meaning(
        "cannot tell: cause or hidden common cause",
        "{b} does not cause {a}. Either {a} causes {b}, or they share a hidden cause, or both.",
    ),
    "--": Meaning(
        "direction undetermined",
        "{a} and {b} are directly linked, but either of them could be the cause.",
    ),
    "o-o": Meaning(
        "cannot tell", "Either of {a} and {b} may cause the other, or they share a hidden cause."
    ),
}
_SYMMETRIC = Meaning(
    "direct dependence", "{a} and {b} depend on each other directly. No direction is claimed."
)
_MEANINGS_BY_KIND = {
    ("pag", "->"): Meaning(
        "a cause (perhaps indirect)", "{a} causes {b}, perhaps through other variables."
    ),
    ("pag", "<->"): Meaning(
        "a hidden common cause", "Neither of {a} and {b} causes the other: they share a hidden one."
    ),
    ("undirected", "--"): _SYMMETRIC,
    ("chain", "--"): _SYMMETRIC,
}


def meanings(graph: Graph) -> dict[str, Meaning]:
    """The meaning of each symbol that occurs in the graph."""
    present = {edge.symbol for edge in graph.edges}
    return {
        symbol: _MEANINGS_BY_KIND.get((graph.kind, symbol), meaning)
        for symbol, meaning in _MEANINGS.items()
        if symbol in present
    }


def graph_of(subject: ResultData | Graph) -> Graph:
    """A result's graph, or the graph itself."""
    return subject.graph if isinstance(subject, ResultData) else subject


def evidence_of(subject: ResultData | Graph) -> Mapping[Edge, Evidence]:
    """Each edge with its evidence, which is blank for a bare graph."""
    edges = graph_of(subject).edges
    if isinstance(subject, ResultData) and subject.evidence:
        return dict(zip(edges, subject.evidence, strict=True))
    return {edge: Evidence(edge.a, edge.b) for edge in edges}


def strength_key(result: ResultData) -> str:
    """How to read the result's strengths."""
    return _TREE_STRENGTH if result.structure == "latent-tree" else STRENGTH


def strength_text(evidence: Evidence) -> str:
    """The strength with its sign, such as ``+0.62``. It is empty without data."""
    if evidence.strength is None:
        return ""
    return {1: "+", -1: "-", 0: ""}[evidence.sign] + f"{evidence.strength:.2f}"


def knowledge_text(evidence: Evidence) -> str:
    """What knowledge did for the edge, if anything."""
    if evidence.required:
        return "required by knowledge"
    return "directed by knowledge" if evidence.directed_by_knowledge else ""


def percent(share: float) -> str:
    """A share that reads 0% or 100% only if it is exactly that."""
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def named_shares(shares: Shares | None, graph: Graph) -> list[tuple[str, float]]:
    """Each share that this kind of graph can have, under the name that suits it."""
    if shares is None:
        return []
    directed = [("forward", shares.forward), ("backward", shares.backward)]
    return [
        *(directed if graph.kind != "undirected" else ()),
        (_NO_DIRECTION.get(graph.kind, "undetermined"), shares.undetermined),
        ("absent", shares.absent),
    ]


def shares_text(shares: Shares | None, graph: Graph) -> str:
    """The shares that are not zero, such as ``forward 91%, absent 9%``."""
    named = named_shares(shares, graph)
    return ", ".join(f"{name} {percent(share)}" for name, share in named if share)
