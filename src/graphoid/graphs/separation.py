"""Graphs as dependency models."""

from array import array
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import Any, ClassVar

from graphoid.core.model import index_question
from graphoid.core.names import Names
from graphoid.graphs.graph import Graph


class SeparatingGraph(Graph):
    """A graph in which a set of nodes can block every trail between two others."""

    guarantees: ClassVar[frozenset[str]] = frozenset(
        {
            "symmetry",
            "decomposition",
            "weak union",
            "contraction",
            "intersection",
            "composition",
            "weak transitivity",
            "marginal weak transitivity",
        }
    )

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The nodes that are not hidden."""
        hidden = set(self.hidden)
        return tuple(name for name in self.nodes if name not in hidden)

    def independent(self, x: Names, y: Names, given: Names = ()) -> bool:
        """Whether ``given`` blocks every trail between ``x`` and ``y``."""
        positions, xs, ys = index_question(self.index, x, y, given)
        return self._is_separated(array("q", positions), xs, ys)

    def active_trail(self, x: Names, y: Names, given: Names = ()) -> tuple[str, ...] | None:
        """A shortest trail from ``x`` to ``y`` that ``given`` leaves open, or None."""
        from graphoid.graphs.trail_search import find_active_trail

        positions, xs, ys = index_question(self.index, x, y, given)
        trail = find_active_trail(self._links, array("q", positions), xs, ys)
        return tuple(self.nodes[position] for position in trail) or None

    def dependent_given_rest(self, name: str) -> frozenset[str]:
        """The variables that depend on ``name`` when all the other variables are given.

        Adjacent variables and co-parents always do. While those found leave a trail open, the
        first variable on it is one more.
        """
        graph, others = self.member, set(self.variables) - {name}
        found = others.intersection(graph.adjacent(name))
        for child in found.intersection(graph.children(name)):
            found |= others.intersection(graph.parents(child))
        while trail := self.active_trail(name, others - found, found):
            found.add(trail[-1])
        return frozenset(found)

    @cached_property
    def member(self) -> "SeparatingGraph":
        """The graph itself, or for a class of graphs, the member that answers for it."""
        return self

    @cached_property
    def _links(self) -> Any:
        """The graph as the kernels take it."""
        import numpy as np  # here, as reading and writing graphs should not wait for the libraries

        graph = self.member
        views = graph._parents, graph._neighbours, graph._spouses, graph._children
        lists = [view[name] for name in self.nodes for view in views]
        offsets = accumulate(map(len, lists), initial=len(lists) + 1)
        targets = map(self.index.__getitem__, chain.from_iterable(lists))
        return np.array([*offsets, *targets], np.int32)

    @cached_property
    def _is_separated(self) -> Callable[[Sequence[int], int, int], bool]:
        from graphoid.graphs.trail_search import separation_test

        return separation_test(self._links)

    def __getstate__(self) -> dict[str, object]:
        return {"nodes": self.nodes, "edges": self.edges, "hidden": self.hidden}
