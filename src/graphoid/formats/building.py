"""What the readers and writers of all graph formats share."""

import re
import sys
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from html.entities import name2codepoint

from graphoid.core.errors import GraphoidWarning, InputError, LimitError
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.graphs.graph import ARROW, CIRCLE, TAIL, Edge, Graph, Mark
from graphoid.graphs.kinds import KINDS, UndirectedGraph
from graphoid.graphs.properties import is_chordal
from graphoid.graphs.separation import SeparatingGraph

Marks = tuple[Mark, Mark]
Unsure = frozenset[Edge]  # the edges whose arrowheads cannot be trusted

MOST_IN_A_FILE = 250_000  # nodes, and edges: ten times those of the largest graphs that are learned

# The words for edges in JSON, CSV, GraphML and networkx.
EDGE_TYPES: Mapping[str, Marks] = {
    "directed": (TAIL, ARROW),
    "undirected": (TAIL, TAIL),
    "bidirected": (ARROW, ARROW),
    "partly_directed": (CIRCLE, ARROW),
    "nondirected": (CIRCLE, CIRCLE),
}
TYPE_OF: Mapping[Marks, str] = {marks: word for word, marks in EDGE_TYPES.items()}

_SIGN = re.compile(r"(?!-$)([<o@]?)-+([>o@]?)")  # a lone minus is the sign of an effect
_END_MARKS = {"": TAIL, "<": ARROW, ">": ARROW, "o": CIRCLE, "@": CIRCLE}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_ENTITY = re.compile(r"&(?:#([0-9]{1,7})|#[xX]([0-9A-Fa-f]{1,6})|(\w{1,8}));")
_SERIAL = re.compile(r"n?\d+")
_HOLDS_ALL = "JSON and the text form hold every graph."


class GraphFileWarning(GraphoidWarning):
    """A file says something that the graph read from it does not keep."""


@dataclass
class Draft:
    """A graph as a file gives it, before it is checked. ``kind`` is None unless the file says."""

    edges: list[Edge] = field(default_factory=list)
    nodes: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    kind: str | None = None
    notes: Sequence[Note] = ()  # of a saved result
    selected: list[str] = field(default_factory=list)  # causes of selection into the sample

    def build(self, kind: str | None = None) -> SeparatingGraph:
        """Build the kind that the caller asks for, or the file states, or the edges imply.

        If the caller asks for a kind with undirected edges, two opposite arrows are one of them.
        """
        chosen = kind or self.kind or implied_kind(self.edges)
        chosen = "pattern" if chosen == "firm" else chosen
        if caveat := self.caveat(kind):
            warnings.warn(caveat, GraphFileWarning, stacklevel=3)
        if chosen not in KINDS:
            raise InputError(f"There is no kind {quote(chosen)}. The kinds are {', '.join(KINDS)}.")
        edges = [edge.canonical() for edge in self.edges]
        if kind and "--" in KINDS[kind].symbols:
            reverses = {Edge(edge.b, edge.a) for edge in edges if edge.symbol == "->"}
            edges = [edge._replace(at_b=TAIL) if edge in reverses else edge for edge in edges]
        return KINDS[chosen].from_edges(edges, self.nodes, self.hidden)

    def caveat(self, kind: str | None = None) -> str | None:
        """Why the graph that ``build`` gives would not answer questions as the file means it to."""
        if self.selected:
            return (
                f"The file marks {listed(self.selected)} as selected, which a graph cannot keep. "
                "To ask about the selected sample, convert the file, which drops the mark, and "
                "give each selected variable as a condition in your questions."
            )
        if (kind or self.kind) == "firm":
            return (
                "This file holds a result's firm arrows, and its other links as lines. That is "
                "for drawing: a line may hide a collider, so its independences are not the "
                "result's. Ask the saved result."
            )
        return None

    def add(self, edge: Edge) -> None:
        """Add an edge."""
        self.edges.append(edge)
        require_room(len(self.edges), "edges")

    def join(
        self, left: Collection[str], right: Collection[str], marks: Marks = (TAIL, ARROW)
    ) -> None:
        """Add an edge from each name on the left to each on the right."""
        require_room(len(self.edges) + len(left) * len(right), "edges")
        self.edges += [Edge(a, b, *marks) for a in left for b in right]

    def describe(self, name: str, attributes: Mapping[str, object]) -> None:
        """Add a node. Tools have several attributes for saying that it is hidden."""
        self.nodes.append(name)
        require_room(len(self.nodes), "nodes")
        said = {
            key: str(value).lower() not in ("no", "false", "0", "")
            for key, value in attributes.items()
        }
        if not said.get("observed", True) or any(map(said.get, ("hidden", "latent", "unobserved"))):
            self.hidden.append(name)

    def named_by(self, labels: Mapping[str, str]) -> "Draft":
        """Use the labels as names, if the nodes are only numbered and each has its own label."""
        ids = {*self.nodes, *(name for edge in self.edges for name in edge[:2])}
        distinct = {labels.get(name) for name in ids} - {None, ""}
        if len(distinct) < len(ids) or not all(map(_SERIAL.fullmatch, ids)):
            return self
        edges = [edge._replace(a=labels[edge.a], b=labels[edge.b]) for edge in self.edges]
        nodes, hidden = ([labels[name] for name in names] for names in (self.nodes, self.hidden))
        return replace(self, edges=edges, nodes=nodes, hidden=hidden)


def require_room(count: int, what: str) -> None:
    """Refuse more nodes or edges than a file may have, before they are made."""
    if count > MOST_IN_A_FILE:
        raise LimitError(
            f"The graph has more than {MOST_IN_A_FILE:,} {what}, which is the limit for a file. "
            "Keep the part that you need."
        )


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line with its number, and without the spaces around it."""
    return enumerate((line[0].strip() for line in re.finditer(r"(?m)^.*", text)), 1)


def unescaped(text: str) -> str:
    """Replace entities such as ``&amp;`` and ``&#246;``. An ``&`` that starts none stays."""

    def character(entity: re.Match[str]) -> str:
        if entity[3]:
            code = name2codepoint.get(entity[3], -1)
        else:
            code = int(entity[1]) if entity[1] else int(entity[2], 16)
        is_surrogate = 0xD800 <= code <= 0xDFFF
        return chr(code) if 0 < code <= sys.maxunicode and not is_surrogate else entity[0]

    return _ENTITY.sub(character, text)


def implied_kind(edges: Iterable[Edge]) -> str:
    """The plainest kind that holds the edges. An undirected edge is an undetermined direction."""
    examples = {edge.symbol: edge for edge in edges}
    for kind in ("dag", "pattern", "admg", "pag"):
        if examples.keys() <= KINDS[kind].symbols:
            return kind
    shown = " and ".join(str(examples[symbol]) for symbol in sorted(examples.keys() - {"->"}))
    raise InputError(
        f"No kind of graph holds {shown}. In a graph with hidden causes, write an open direction "
        "with circles at both ends. Selection bias is not supported."
    )


def kind_of_lines(edges: Sequence[Edge]) -> str:
    """The kind of a ``graph`` in DOT or dagitty: a Markov network if no DAG can fit its lines."""
    if edges and all(edge[2:] == (TAIL, TAIL) and edge.a != edge.b for edge in edges):
        return "pattern" if is_chordal(UndirectedGraph.from_edges(edges)) else "undirected"
    return implied_kind(edges)


def marks_of(text: str) -> Marks | None:
    """Read an edge's type, or its sign in any tool's spelling, such as ``-->`` or ``<-@``."""
    if sign := _SIGN.fullmatch(text):
        return _END_MARKS[sign[1]], _END_MARKS[sign[2]]
    return EDGE_TYPES.get(text.lower().replace(" ", "_"))


def require_names(graph: Graph, form: str, unfit: str = "(?!)", rule: str = "") -> None:
    """Refuse to write names that hold a control character or match the pattern ``unfit``."""
    for pattern, reason in ((_CONTROL, "control characters"), (re.compile(unfit), rule)):
        if names := [name for name in graph.nodes if pattern.search(name)]:
            raise InputError(
                f"Names in {form} cannot have {reason}, so rename {listed(names)}. {_HOLDS_ALL}"
            )


def require_plain(graph: Graph, form: str, symbols: Iterable[str]) -> None:
    """Refuse to write hidden nodes, or edges other than ``symbols``."""
    if graph.hidden:
        raise InputError(f"{form} cannot mark {listed(graph.hidden)} as hidden. {_HOLDS_ALL}")
    if edge := next((edge for edge in graph.edges if edge.symbol not in symbols), None):
        member = " Or take one DAG of the class (--dag)." if graph.kind == "pattern" else ""
        raise InputError(f"{form} cannot hold the edge {edge}. {_HOLDS_ALL}{member}")
