"""What every kind of graph shares: nodes, and edges with a mark at each end."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import StrEnum
from functools import cached_property
from typing import ClassVar, NamedTuple, Self, TypeAlias

from graphoid.core.errors import InputError
from graphoid.core.names import Names, as_names, as_pair, check_names, quote, unknown_name
from graphoid.graphs.walks import reachable, topological_order

Pair: TypeAlias = tuple[str, str]


class Mark(StrEnum):
    """One end of an edge. A circle is an end that could be either of the others."""

    ARROW = "arrow"
    CIRCLE = "circle"
    TAIL = "tail"


ARROW, CIRCLE, TAIL = Mark.ARROW, Mark.CIRCLE, Mark.TAIL

SYMBOLS: Mapping[tuple[Mark, Mark], str] = {
    (TAIL, ARROW): "->",
    (TAIL, TAIL): "--",
    (ARROW, ARROW): "<->",
    (CIRCLE, ARROW): "o->",
    (CIRCLE, CIRCLE): "o-o",
    (TAIL, CIRCLE): "--o",
}


class Edge(NamedTuple):
    """An edge between ``a`` and ``b``. The default marks make it ``a -> b``."""

    a: str
    b: str
    at_a: Mark = TAIL
    at_b: Mark = ARROW

    def canonical(self) -> "Edge":
        """The same edge, with an arrow pointing right and equal ends sorted by name."""
        a, b, at_a, at_b = self
        if (at_a, at_b) not in SYMBOLS or (at_a == at_b and b < a):
            return Edge(b, a, at_b, at_a)
        return self

    @property
    def symbol(self) -> str:
        """The edge's sign in the text language, when it is written in canonical form."""
        return SYMBOLS[self.canonical()[2:]]

    def __str__(self) -> str:
        a, b, *_ = self.canonical()
        return f"{quote(a)} {self.symbol} {quote(b)}"


def marked(pairs: Iterable[Pair], at_a: Mark, at_b: Mark) -> list[Edge]:
    """Turn pairs of names into edges with the given marks."""
    return [Edge(a, b, at_a, at_b) for a, b in map(as_pair, pairs)]


class Graph:
    """An immutable graph, checked once when it is built.

    ``nodes`` keeps the order given and ``edges`` is sorted. Neither order affects equality.
    """

    kind: ClassVar[str]
    symbols: ClassVar[frozenset[str]]  # the edges that this kind may hold

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    hidden: tuple[str, ...]

    @classmethod
    def from_edges(cls, edges: Iterable[Edge], nodes: Names = (), hidden: Names = ()) -> Self:
        """Build a graph of this kind from marked edges."""
        graph = cls.__new__(cls)
        graph._build(edges, nodes, hidden)
        return graph

    @classmethod
    def _derived(cls, edges: Iterable[Edge], source: "Graph") -> Self:
        """A graph on another's nodes, from canonical edges that are valid by construction."""
        graph = cls.__new__(cls)
        vars(graph).update(nodes=source.nodes, edges=tuple(sorted(edges)), hidden=source.hidden)
        return graph

    def _build(self, edges: Iterable[Edge], nodes: Names, hidden: Names) -> None:
        edges, hidden = list(edges), as_names(hidden)
        ends = [name for edge in edges for name in edge[:2]]
        names = tuple(dict.fromkeys((*as_names(nodes), *ends, *hidden)))
        check_names(names)
        unique = tuple(sorted(dict.fromkeys(map(Edge.canonical, edges))))
        for edge in unique:
            if edge.a == edge.b:
                raise InputError(f"The graph has a cycle: {edge}. Remove that edge.")
            if SYMBOLS[edge[2:]] not in self.symbols:
                raise InputError(f"A graph of kind {self.kind} cannot hold the edge {edge}.")
        vars(self).update(nodes=names, edges=unique, hidden=tuple(sorted(set(hidden))))
        self._validate()

    def _validate(self) -> None:
        """Refuse directed cycles, and two edges between one pair."""
        self.order  # noqa: B018
        if sum(map(len, self._adjacent.values())) < 2 * len(self.edges):
            seen: dict[frozenset[str], Edge] = {}
            for edge in self.edges:
                if (first := seen.setdefault(frozenset(edge[:2]), edge)) is not edge:
                    raise InputError(f"The graph has both {first} and {edge}. Keep one of them.")

    def _pairs(self, at_a: Mark, at_b: Mark) -> tuple[Pair, ...]:
        return tuple([(a, b) for a, b, one, other in self.edges if one == at_a and other == at_b])

    @cached_property
    def directed(self) -> tuple[Pair, ...]:
        """The edges ``a -> b``, as pairs ``(a, b)``."""
        return self._pairs(TAIL, ARROW)

    @cached_property
    def undirected(self) -> tuple[Pair, ...]:
        """The edges ``a -- b``, each once, with its names sorted."""
        return self._pairs(TAIL, TAIL)

    @cached_property
    def bidirected(self) -> tuple[Pair, ...]:
        """The edges ``a <-> b``, each once, with its names sorted."""
        return self._pairs(ARROW, ARROW)

    @cached_property
    def index(self) -> Mapping[str, int]:
        """Each node's position in ``nodes``."""
        return {name: position for position, name in enumerate(self.nodes)}

    def _lists(self, pairs: Iterable[Pair]) -> dict[str, tuple[str, ...]]:
        """For each node, those that it is paired with, either way round."""
        found: defaultdict[str, set[str]] = defaultdict(set)
        for a, b in pairs:
            found[a].add(b)
            found[b].add(a)
        lists: dict[str, tuple[str, ...]] = dict.fromkeys(self.nodes, ())
        lists.update(zip(found, map(tuple, map(sorted, found.values())), strict=True))
        return lists

    def _arrow_lists(self, pairs: Iterable[Pair]) -> dict[str, tuple[str, ...]]:
        """The same for arrows, which come in order and once each."""
        found: dict[str, list[str]] = {name: [] for name in self.nodes}
        for a, b in pairs:
            found[a].append(b)
        return dict(zip(found, map(tuple, found.values()), strict=True))

    @cached_property
    def _parents(self) -> dict[str, tuple[str, ...]]:
        return self._arrow_lists([(b, a) for a, b in self.directed])

    @cached_property
    def _children(self) -> dict[str, tuple[str, ...]]:
        return self._arrow_lists(self.directed)

    @cached_property
    def _neighbours(self) -> dict[str, tuple[str, ...]]:
        return self._lists(self.undirected)

    @cached_property
    def _spouses(self) -> dict[str, tuple[str, ...]]:
        return self._lists(self.bidirected)

    @cached_property
    def _adjacent(self) -> dict[str, tuple[str, ...]]:
        return self._lists([edge[:2] for edge in self.edges])

    def _look_up(self, lists: Mapping[str, tuple[str, ...]], name: str) -> tuple[str, ...]:
        if name not in lists:
            raise unknown_name(name, self.nodes)
        return lists[name]

    def parents(self, name: str) -> tuple[str, ...]:
        """The nodes with a directed edge into ``name``."""
        return self._look_up(self._parents, name)

    def children(self, name: str) -> tuple[str, ...]:
        """The nodes with a directed edge from ``name``."""
        return self._look_up(self._children, name)

    def neighbours(self, name: str) -> tuple[str, ...]:
        """The nodes joined to ``name`` by an undirected edge."""
        return self._look_up(self._neighbours, name)

    def spouses(self, name: str) -> tuple[str, ...]:
        """The nodes joined to ``name`` by a bidirected edge."""
        return self._look_up(self._spouses, name)

    def adjacent(self, name: str) -> tuple[str, ...]:
        """The nodes joined to ``name`` by any edge."""
        return self._look_up(self._adjacent, name)

    def ancestors(self, names: Names) -> frozenset[str]:
        """The given nodes, and all with a directed path to one of them."""
        return reachable(as_names(names), self.parents)

    def descendants(self, names: Names) -> frozenset[str]:
        """The given nodes, and all with a directed path from one of them."""
        return reachable(as_names(names), self.children)

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The nodes with parents before children, and ties broken by name."""
        return topological_order(self._parents, self._children)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A graph cannot be changed. Build a new one.")

    def _key(self) -> tuple[object, ...]:
        return self.kind, frozenset(self.nodes), self.edges, self.hidden

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from graphoid.report.pictures import notebook_bundle

        return notebook_bundle(self)

    def __repr__(self) -> str:
        parts = [*map(str, self.edges), *(quote(v) for v in self.nodes if not self._adjacent[v])]
        shown = "; ".join(parts[:20]) + ("; ..." if len(parts) > 20 else "")
        return f"<{type(self).__name__} {shown}>"


def not_a_graph(value: object, expected: str = "a graph, such as result.graph") -> InputError:
    """The error for what is often passed by mistake for a graph, such as a result or a path."""
    fix = " Convert it with graphoid.formats.networkx_graphs.from_networkx." * hasattr(value, "adj")
    return InputError(f"Expected {expected}, but found a {type(value).__name__}.{fix}")


def require_graph(value: object) -> None:
    """Refuse anything but a graph."""
    if not isinstance(value, Graph):
        raise not_a_graph(value)
