"""How each edge is shown and what it means, in the words that every output uses.

A learned edge keeps its arrowhead, and is called a cause, only if it is firm. Every other one is
shown as a line. A graph that comes without evidence is shown as it was written.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from graphoid.core.names import quote
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import ARROW, TAIL, Edge, Graph, Pair
from graphoid.report.folding import graph_of, past_of
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence, Shares

_Result = TypeVar("_Result", bound=ResultData)

_LEAN = 0.2  # one direction must lead the other by this much, or naming it would be a coin toss

_SIGNS = "Plus: the two rise together. Minus: one falls as the other rises."
STRENGTH = f"Strength runs from 0 to 1, like a partial correlation. {_SIGNS}"
BRIEF_STRENGTH = "Beside each link is its strength from 0 to 1, with a sign where one makes sense."
_TREE_STRENGTH = f"Strength runs from 0 to 1: it is the correlation along the link. {_SIGNS}"
# What a link without one direction is called, in graphs where it is not simply undetermined.
_NO_DIRECTION = {"pag": "<-> or o-o", "undirected": "present"}
_FORWARD = "Forward is from left to right."
_STABILITY = (
    "Shares say how often resampled tables gave each link. "
    "Stable does not mean true: a wrong assumption misleads every resample alike."
)
_PROBABILITY = (
    "A direction can have a high probability and still not be firm, because probabilities assume "
    "that the model is right."
)
_LEANING = "A leaning is the direction that fits best. On real tables it is often wrong."


class Meaning(NamedTuple):
    """A kind of link in a few words, and a sentence about its ends ``{a}`` and ``{b}``."""

    label: str
    sentence: str

    def about(self, a: str, b: str) -> str:
        """The sentence for the link from ``a`` to ``b``."""
        return self.sentence.format(a=quote(a), b=quote(b))


_CAUSE = Meaning("direct cause", "{a} is a direct cause of {b}.")
_ANCESTOR = Meaning("cause (perhaps indirect)", "{a} causes {b}, perhaps through other variables.")
_CONFOUNDED = Meaning(
    "hidden common cause", "{a} and {b} share a hidden common cause, which was not measured."
)
_ONLY_CONFOUNDED = Meaning(
    "hidden common cause", "Neither of {a} and {b} causes the other: they share a hidden one."
)
_NOT_BACKWARD = Meaning(
    "cannot tell: cause or hidden common cause",
    "{b} does not cause {a}. Either {a} causes {b}, or they share a hidden cause, or both.",
)
_UNKNOWN = Meaning(
    "cannot tell", "Either of {a} and {b} may cause the other, or they share a hidden cause."
)
_UNASSESSED = Meaning(
    "arrow not assessed", "Whether the direction between {a} and {b} can be trusted is not known."
)
_UNSETTLED = Meaning(
    "direction not settled", "{a} and {b} are linked, but which way is not settled."
)
_SYMMETRIC = Meaning(
    "direct dependence", "{a} and {b} depend on each other directly. No direction is claimed."
)

# In the order in which outputs list them.
_ORDER = (
    *(_CAUSE, _ANCESTOR, _CONFOUNDED, _ONLY_CONFOUNDED, _NOT_BACKWARD),
    *(_UNASSESSED, _UNSETTLED, _UNKNOWN, _SYMMETRIC),
)
_BY_SYMBOL = {
    "->": _CAUSE,
    "<->": _CONFOUNDED,
    "o->": _NOT_BACKWARD,
    "--": _UNSETTLED,
    "o-o": _UNKNOWN,
}
_BY_KIND = {
    ("pag", "->"): _ANCESTOR,
    ("pag", "<->"): _ONLY_CONFOUNDED,
    ("undirected", "--"): _SYMMETRIC,
    ("chain", "--"): _SYMMETRIC,
}
# What a PAG's marks would mean, if they could be trusted.
_MARKS = {
    "o->": "A o-> B: B does not lead to A.",
    "<->": "A <-> B: something unmeasured lies behind both.",
}


class Link(NamedTuple):
    """An edge as it is shown. ``evidence`` names the ends in the same order as ``edge``.

    ``leaning`` is the edge that fits best in place of a line, if any does. With a ``lag``, the edge
    starts at the variable, and the evidence at its earlier value.
    """

    edge: Edge
    evidence: Evidence
    meaning: Meaning
    leaning: Edge | None = None
    lag: int = 0

    def __str__(self) -> str:
        return f"{self.edge}, lag {self.lag}" if self.lag else str(self.edge)

    @property
    def unassessed(self) -> bool:
        """Whether it is an arrow that may or may not be firm."""
        return self.meaning is _UNASSESSED

    @property
    def firm(self) -> bool:
        """Whether it has an arrowhead that can be trusted."""
        return self.edge.at_b == ARROW and not self.unassessed

    @property
    def sentence(self) -> str:
        """What the link says about its two ends."""
        delay = (
            f" The effect comes {self.lag} step{'s' * (self.lag > 1)} later." if self.lag else ""
        )
        return self.meaning.about(self.edge.a, self.edge.b) + delay


def is_written(subject: ResultData | Graph) -> bool:
    """Whether it is a graph alone, with nothing to say that it was learned."""
    return not isinstance(subject, ResultData) or not (
        subject.evidence or subject.rows or subject.questions or subject.settings
    )


def links_of(subject: ResultData | Graph) -> list[Link]:
    """A link for each of the graph's edges, in their order."""
    graph = graph_of(subject)
    given = subject.evidence if isinstance(subject, ResultData) else ()
    blank = (Evidence(a, b, firm=is_written(subject) or None) for a, b, *_ in graph.edges)
    past, found = past_of(subject), []
    for edge, evidence in zip(graph.edges, given or blank, strict=True):
        if edge.a in past:  # time directs it
            variable, lag = past[edge.a]
            found.append(Link(Edge(variable, edge.b), evidence, _CAUSE, lag=lag))
        else:
            found.append(_link(edge, evidence, graph.kind))
    return found


def _link(edge: Edge, evidence: Evidence, kind: str) -> Link:
    if evidence.firm:
        return Link(edge, evidence, _meaning(edge, kind))
    if evidence.firm is None and edge.at_b == ARROW:
        return Link(edge, evidence, _UNASSESSED)
    line = Edge(edge.a, edge.b, TAIL, TAIL).canonical()
    leaning = None if evidence.firm is None else _leaning(edge, evidence, kind)
    evidence = evidence if line.a == edge.a else _reversed(evidence)
    return Link(line, evidence, _meaning(line, kind), leaning)


def _meaning(edge: Edge, kind: str) -> Meaning:
    return _BY_KIND.get((kind, edge.symbol), _BY_SYMBOL[edge.symbol])


def _leaning(edge: Edge, evidence: Evidence, kind: str) -> Edge | None:
    known = [each for each in (evidence.probabilities, evidence.shares) if each]
    if not known or kind not in ("dag", "pattern"):
        return edge if edge.at_b == ARROW else None
    leads = [round(each.forward - each.backward, 9) for each in known]
    if abs(leads[0]) < _LEAN or leads[0] * leads[-1] < 0:  # or the resamples lean the other way
        return None
    return Edge(edge.a, edge.b) if leads[0] > 0 else Edge(edge.b, edge.a)


def _reversed(evidence: Evidence) -> Evidence:
    shares, probabilities = (
        each and each._replace(forward=each.backward, backward=each.forward)
        for each in (evidence.shares, evidence.probabilities)
    )
    return replace(evidence, a=evidence.b, b=evidence.a, shares=shares, probabilities=probabilities)


def unsure_arrows(result: ResultData, graph: Graph) -> list[Pair]:
    """The edges of the result's graph, or of one of its DAGs, whose arrowheads are not firm.

    There are none in a result whose arrows were not assessed.
    """
    if not result.assessed:
        return []
    firm = set(result.firm.directed)
    return [edge[:2] for edge in graph.edges if edge.at_b == ARROW and edge[:2] not in firm]


def with_dag(result: _Result, dag: Dag) -> _Result:
    """The result with one of its DAGs as the graph. Each arrow that is not firm is a leaning."""
    found = {frozenset((each.a, each.b)): each for each in result.evidence}
    evidence = []
    for a, b, *_ in dag.edges:
        each = found.get(frozenset((a, b)), Evidence(a, b))
        # The weights might lean against the DAG's direction, which is the one to be drawn.
        evidence.append(replace(each, a=a, b=b, shares=None, probabilities=None))
    return replace(result, graph=dag, evidence=tuple(evidence), variants=())


def strongest_first(links: Iterable[Link]) -> list[Link]:
    """The links by falling strength. Those without one keep their order."""
    return sorted(links, key=lambda link: -(link.evidence.strength or 0))


def by_meaning(links: Iterable[Link]) -> dict[Meaning, list[Link]]:
    """The links of each kind that occurs, with arrows before lines."""
    groups: dict[Meaning, list[Link]] = {meaning: [] for meaning in _ORDER}
    for link in links:
        groups[link.meaning].append(link)
    return {meaning: group for meaning, group in groups.items() if group}


def leaning_key(links: Iterable[Link]) -> str:
    """How to read the leanings of these links. It is empty if none leans."""
    symbols = {link.leaning.symbol for link in links if link.leaning}
    marks = (text for symbol, text in _MARKS.items() if symbol in symbols)
    return " ".join([_LEANING, *marks]) if symbols else ""


def weights_key(graph: Graph, evidence: Sequence[Evidence], probabilities: bool) -> list[str]:
    """How to read the bootstrap's shares, and the ``probabilities`` if they are shown."""
    directed = graph.kind != "undirected"
    weighed = probabilities and directed and graph.kind != "pag"
    weighed = weighed and any(each.probabilities for each in evidence)
    resampled = any(each.shares for each in evidence)
    texts = [_PROBABILITY] * weighed + [_STABILITY] * resampled
    return [*texts[:-1], f"{texts[-1]} {_FORWARD}"] if texts and directed else texts


def strength_key(result: ResultData) -> str:
    """How to read the result's strengths."""
    return _TREE_STRENGTH if result.structure == "latent-tree" else STRENGTH


def strength_text(evidence: Evidence) -> str:
    """The strength with its sign, such as ``+0.62``. It is empty without data."""
    if evidence.strength is None:
        return ""
    return {1: "+", -1: "-", 0: ""}[evidence.sign] + f"{evidence.strength:.2f}"


def knowledge_text(link: Link) -> str:
    """What knowledge did for the link as it is shown, if anything."""
    if link.evidence.required:
        return "required by knowledge"
    directed = link.evidence.directed_by_knowledge and link.edge.at_b == ARROW and not link.lag
    return "directed by knowledge" if directed else ""


def percent(share: float) -> str:
    """A share that reads 0% or 100% only if it is that, but for the error of rounding."""
    share = round(share, 12)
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


def named_probabilities(evidence: Evidence, graph: Graph) -> list[tuple[str, float]]:
    """The probabilities by name. They average over DAGs, so they say nothing of a PAG's marks."""
    if graph.kind == "pag" and (found := evidence.probabilities):
        return [("present", 1 - found.absent), ("absent", found.absent)]
    return named_shares(evidence.probabilities, graph)


def shares_text(shares: Shares | None, graph: Graph) -> str:
    """The shares that are not zero, such as ``forward 91%, absent 9%``."""
    return _listed(each for each in named_shares(shares, graph) if each[1])


def probabilities_text(evidence: Evidence, graph: Graph) -> str:
    """The probabilities that do not round to zero."""
    return _listed(each for each in named_probabilities(evidence, graph) if round(each[1], 2))


def _listed(named: Iterable[tuple[str, float]]) -> str:
    return ", ".join(f"{name} {percent(share)}" for name, share in named)
