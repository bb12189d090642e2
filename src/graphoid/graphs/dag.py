"""Directed acyclic graphs and their equivalence classes."""

from collections.abc import Iterable
from functools import cached_property
from itertools import starmap

from graphoid.core.names import Names
from graphoid.graphs.equivalence import compelled_edges, extension
from graphoid.graphs.graph import ARROW, TAIL, Edge, Pair, marked
from graphoid.graphs.separation import SeparatingGraph


class Dag(SeparatingGraph):
    """A directed acyclic graph, which answers independence questions by d-separation.

    ``nodes`` adds nodes that have no edges, and ``hidden`` marks those that were not measured.
    """

    kind = "dag"
    symbols = frozenset({"->"})

    def __init__(self, edges: Iterable[Pair] = (), nodes: Names = (), hidden: Names = ()) -> None:
        self._build(marked(edges, TAIL, ARROW), nodes, hidden)

    def _validate(self) -> None:
        self.order  # noqa: B018  (two edges between one pair are a cycle too)

    def pattern(self) -> "Pattern":
        """The class of all DAGs that imply the same independences as this one."""
        compelled = compelled_edges(self)
        edges = (
            e if e[:2] in compelled else Edge(min(e.a, e.b), max(e.a, e.b), TAIL, TAIL)
            for e in self.edges
        )
        return Pattern._derived(edges, self)


class Pattern(SeparatingGraph):
    """A class of DAGs. An undirected edge is one whose direction is undetermined.

    The members are the DAGs that direct those edges without making a new collider.
    """

    kind = "pattern"
    symbols = frozenset({"->", "--"})

    def __init__(
        self,
        directed: Iterable[Pair] = (),
        undirected: Iterable[Pair] = (),
        nodes: Names = (),
        hidden: Names = (),
    ) -> None:
        self._build(marked(directed, TAIL, ARROW) + marked(undirected, TAIL, TAIL), nodes, hidden)

    def dag(self) -> Dag:
        """One member of the class, chosen by the nodes' names alone."""
        return self.member

    def pattern(self) -> "Pattern":
        """The whole equivalence class, without directions that only knowledge supplied."""
        return self.member.pattern()

    @cached_property
    def member(self) -> Dag:
        """The DAG that answers for the class."""
        return self.member_by(())

    def member_by(self, order: Iterable[str]) -> Dag:
        """A member in which the nodes that are early in ``order`` tend to be roots."""
        return Dag._derived(starmap(Edge, extension(self, order)), self)
