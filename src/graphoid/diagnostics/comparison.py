"""How far one graph is from another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from graphoid.core.errors import InputError
from graphoid.core.names import listed
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Edge, Graph, Mark, Pair, require_graph

# All the edges between one pair: a single one, except where a cause also shares a hidden cause.
Link: TypeAlias = tuple[Edge, ...]


@dataclass(frozen=True)
class Comparison:
    """The differences between a graph and a reference. Each pair of nodes appears at most once.

    ``missing`` has the links that only the reference has, and ``extra`` those that only the graph
    has. ``different`` has the graph's link and the reference's for each pair whose marks differ.
    ``same`` counts the links that agree in full.
    """

    missing: tuple[Link, ...]
    extra: tuple[Link, ...]
    different: tuple[tuple[Link, Link], ...]
    same: int

    def __repr__(self) -> str:
        counts = (
            f"{len(getattr(self, part)):,} {part}" for part in ("missing", "extra", "different")
        )
        return f"<Comparison: SHD {self.shd:,} ({', '.join(counts)}), {self.same:,} the same>"

    @property
    def shd(self) -> int:
        """The structural Hamming distance: the number of pairs whose link differs."""
        return len(self.missing) + len(self.extra) + len(self.different)

    @property
    def endpoint_errors(self) -> int:
        """The ends of links whose mark differs. A missing or extra link has two."""
        return 2 * (len(self.missing) + len(self.extra)) + sum(
            _marks(ours, name) != _marks(theirs, name)
            for ours, theirs in self.different
            for name in ours[0][:2]
        )

    @property
    def precision(self) -> float:
        """The share of the graph's adjacent pairs that the reference has; 1 if there are none."""
        return self._share(len(self.extra))

    @property
    def recall(self) -> float:
        """The share of the reference's adjacent pairs that the graph has; 1 if there are none."""
        return self._share(len(self.missing))

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return self._share((len(self.extra) + len(self.missing)) / 2)

    def _share(self, wrong: float) -> float:
        shared = self.same + len(self.different)
        return shared / (shared + wrong) if wrong else 1.0


def compare(graph: Graph, reference: Graph, *, as_drawn: bool = False) -> Comparison:
    """List what ``graph`` lacks, adds and directs otherwise than ``reference``.

    Data cannot tell equivalent DAGs apart, so a DAG is compared as its equivalence class unless
    ``as_drawn`` is set. Every other kind of graph is compared as it stands.
    """
    require_graph(graph)
    require_graph(reference)
    _require_same_nodes(graph, reference)
    ours, theirs = _links(graph, as_drawn), _links(reference, as_drawn)
    both = [(link, theirs[pair]) for pair, link in ours.items() if pair in theirs]
    different = tuple((one, other) for one, other in both if one != other)
    return Comparison(
        missing=tuple(link for pair, link in theirs.items() if pair not in ours),
        extra=tuple(link for pair, link in ours.items() if pair not in theirs),
        different=different,
        same=len(both) - len(different),
    )


def shd(graph: Graph, reference: Graph) -> int:
    """The number of pairs whose link differs, with a DAG taken as its equivalence class."""
    return compare(graph, reference).shd


def _require_same_nodes(graph: Graph, reference: Graph) -> None:
    unmatched = [
        f"only the {which} has {listed(names, most=20)}"
        for which, one, other in (("first", graph, reference), ("second", reference, graph))
        if (names := sorted(set(one.nodes) - set(other.nodes)))
    ]
    if unmatched:
        advice = "Give both the same names, in the same letter case."
        if set(graph.nodes) - set(graph.hidden) == set(reference.nodes) - set(reference.hidden):
            advice = "Hidden variables are matched by name too, so both graphs need the same ones."
        raise InputError(f"The graphs have different variables: {'; '.join(unmatched)}. {advice}")


def _links(graph: Graph, as_drawn: bool) -> Mapping[Pair, Link]:
    links: dict[Pair, Link] = {}
    for edge in (graph.pattern() if isinstance(graph, Dag) and not as_drawn else graph).edges:
        pair = min(edge.a, edge.b), max(edge.a, edge.b)
        links[pair] = (*links.get(pair, ()), edge)
    return links


def _marks(link: Link, name: str) -> set[Mark]:
    return {edge.at_a if edge.a == name else edge.at_b for edge in link}
