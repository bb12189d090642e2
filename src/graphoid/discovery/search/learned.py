"""A learned DAG, with the model that it was learned under."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from graphoid.core._runtime.kernels import Ints
from graphoid.diagnostics.fit_check import Findings, examine
from graphoid.diagnostics.row_screen import is_straight_backward
from graphoid.diagnostics.screens import Lead
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import NO_RULES, NO_TRIPLES, Ordering
from graphoid.graphs.dag import Dag, Pattern
from graphoid.stats.sample import NumericSample, Sample

_CLEAR = 1e-3  # a corrected p-value that is worth a richer model

Triple = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Learned:
    """A DAG over a sample's variables.

    ``plain`` is the sample with straight-line terms, which checks use. ``model`` has the terms that
    the search used, and ``triples`` the sets of three variables that may interact.
    """

    plain: Sample
    model: Sample
    triples: tuple[Triple, ...]
    families: Sequence[Sequence[int]]

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs (parent, child)."""
        return [(parent, child) for child, family in enumerate(self.families) for parent in family]

    @cached_property
    def dag(self) -> Dag:
        """The graph, on every column of the table."""
        names = self.plain.names
        return Dag([(names[a], names[b]) for a, b in self.edges], self.plain.nodes)

    @cached_property
    def pattern(self) -> Pattern:
        """The graph's equivalence class."""
        return self.dag.pattern()

    @cached_property
    def findings(self) -> Findings:
        """The fit check of the class."""
        return examine(self.pattern, self.plain)

    @cached_property
    def bends(self) -> list[Lead]:
        """The signs that edges are not straight, but for those that another direction removes."""
        plain = self.plain
        if not isinstance(plain, NumericSample):
            return []

        def is_reversed(bend: Lead) -> bool:
            loose = self.pattern.neighbours(plain.names[bend.child])
            parents = (v for v in bend.others if plain.names[v] in loose)
            return any(is_straight_backward(plain, bend, v) for v in parents)

        return [bend for bend in self.findings.bends if not is_reversed(bend)]

    @property
    def objections(self) -> list[Lead]:
        """The clear violations."""
        return [lead for lead, p_value in self.findings.confirmed if p_value < _CLEAR]

    @property
    def demerit(self) -> float:
        """The edges, and a little more than the edges that the clear violations call for.

        Of graphs that fit, the sparsest is best.
        """
        clear = (v.statement for v in self.findings.fit.violations if v.p_value < _CLEAR)
        wanted = sum(len(each.x + each.y) - 0.5 for each in clear)
        return len(self.edges) + wanted + len(self.findings.unexamined)

    def is_symmetric(self, triple: Triple) -> bool:
        """Whether no two of three variables show any dependence by themselves."""
        found = (
            self.plain.test([a], [b], [], self.plain.forms[0]) for a, b in combinations(triple, 2)
        )
        return all(each is None or each.p_value > _CLEAR for each in found)

    def search(self, rules: Ints = NO_RULES) -> OrderSearch:
        """A search under this graph's model."""
        return search_under(self.model, rules, self.triples)


def search_under(model: Sample, rules: Ints, triples: Iterable[Triple]) -> OrderSearch:
    """A search in which any member of a triple may be the child of the other two."""
    turned = [(*triple[i:], *triple[:i]) for triple in triples for i in range(3)]
    return OrderSearch(
        model.summary, model.prices, rules, np.array(turned) if turned else NO_TRIPLES
    )


def edge_list(state: Ordering) -> Iterator[tuple[int, int]]:
    """An ordering's pairs (parent, child)."""
    parents, children = state.edges()
    return zip(parents.tolist(), children.tolist(), strict=True)


def best_ordering(
    search: OrderSearch, start: Iterable[tuple[int, int]] | None, seed: int, effort: float = 1.0
) -> Ordering:
    """Search from the given edges, or from the best polytree. The rules must allow some order."""
    state = search.start_from(search.polytree() if start is None else start)
    assert state is not None
    return search.run(state, seed, effort)
