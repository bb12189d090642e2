"""What all the graphs that obey a partial list have in common, and what to ask next."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, combinations, islice

from graphoid.core.errors import Undetermined
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import Names
from graphoid.core.statement import Statement
from graphoid.discovery.background.graph_solver import (
    Budget,
    Family,
    GraphSolver,
    possible_links,
)
from graphoid.discovery.background.pairs import Pairs
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.equivalence import compelled_edges
from graphoid.graphs.graph import Pair
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.graphs.separators import minimal_separator

MOST_QUESTIONS = 500
_MOST_MINIMISED = (
    100  # variables. A minimal separator takes a pass over the graph for each question.
)


@dataclass(frozen=True)
class Settled:
    """``graph`` holds only the edges and arrows that every obeying graph has.

    An ``open_pairs`` entry may or may not have an edge. The middle of an ``open_colliders`` entry
    may or may not be a common effect of its ends. ``by_knowledge`` has the arrows that statements
    alone leave open. ``exists`` is False if no obeying graph was seen, and ``exhaustive`` if the
    search stopped early: then more may be settled than is shown, but never less.
    """

    graph: Pattern | UndirectedGraph
    by_knowledge: frozenset[Pair] = frozenset()
    open_pairs: Pairs | tuple[()] = ()
    open_colliders: tuple[tuple[str, str, str], ...] = ()
    questions: tuple[Statement, ...] = ()
    exists: bool = True
    exhaustive: bool = True


def settle(knowledge: Knowledge, family: Family) -> Settled | None:
    """Find what a partial list settles, or None if no graph of the family obeys it."""
    survey = _Survey(knowledge, family)
    try:
        if not survey.run():
            return None
    except Undetermined:
        return survey.outcome(exhaustive=False)
    return survey.outcome(exhaustive=True)


class _Survey:
    """Looks for a counter-example to each claim in turn. One graph usually refutes many."""

    def __init__(self, knowledge: Knowledge, family: Family) -> None:
        self.knowledge, self.family = knowledge, family
        self.names = sorted(knowledge.variables)
        self.arrows = set(knowledge.required)
        self.links = {(min(pair), max(pair)) for pair in (*self.arrows, *knowledge.linked)}
        self.open = Pairs(possible_links(knowledge, self.names), self.names)
        for pair in self.links:
            self.open.discard(pair)
        self.open_colliders: list[tuple[str, str, str]] = []
        self.examples: list[frozenset[Pair]] = []

    def run(self) -> bool:
        known = self.knowledge
        if self.family == "dag" and not (known.statements or known.linked or known.no_paths):
            # The required edges obey by themselves, and so they do with any one possible link.
            self.examples.append(frozenset(self.arrows))
            return True
        self.solver = GraphSolver(known, self.names, self.family, Budget())
        if not self.finds(sparse=True):
            return False
        self.settle_edges()
        if self.family != "markov":
            self.settle_arrows()
        self.settle_gaps()
        if self.family != "markov":
            self.find_open_colliders()
        return True

    def finds(self, *demands: int, sparse: bool = False) -> bool:
        if (edges := self.solver.find(*demands)) is not None:
            self.examples.append(edges)
            if sparse:
                self.examples.insert(0, self.solver.sparse(edges, self.links))
        return edges is not None

    def allows(self, *arrows: Pair) -> bool:
        """Whether some obeying graph has all these arrows."""
        seen = any(example.issuperset(arrows) for example in self.examples)
        return seen or self.finds(*(self.solver.arrow(*arrow) for arrow in arrows))

    def lacking(self, a: str, b: str) -> frozenset[Pair] | None:
        return next((e for e in self.examples if (a, b) not in e and (b, a) not in e), None)

    def settle_edges(self) -> None:
        for pair in self.open:
            if self.lacking(*pair) is None and not self.finds(
                -self.solver.link(*pair), sparse=True
            ):
                self.open.discard(pair)
                self.links.add(pair)

    def settle_arrows(self) -> None:
        for pair in sorted(self.links):
            self.arrows.update((b, a) for a, b in (pair, pair[::-1]) if not self.allows((a, b)))

    def settle_gaps(self) -> None:
        seen = set().union(*self.examples)
        for a, b in self.open:
            if (a, b) not in seen and (b, a) not in seen:
                if self.finds(self.solver.link(a, b)):
                    seen |= self.examples[-1]
                else:
                    self.open.discard((a, b))

    def find_open_colliders(self) -> None:
        skeleton = UndirectedGraph(self.links)
        for middle in sorted(skeleton.nodes):
            for a, b in combinations(skeleton.adjacent(middle), 2):
                inward = (a, middle), (b, middle)
                apart = (a, b) not in self.links and (a, b) not in self.open
                if apart and not self.arrows.issuperset(inward) and self.allows(*inward):
                    self.open_colliders.append((a, middle, b))

    def graph_of(self, edges: frozenset[Pair]) -> Dag | UndirectedGraph:
        return (UndirectedGraph if self.family == "markov" else Dag)(edges, self.names)

    def questions(self) -> Iterator[Statement]:
        """For each open pair, an independence of an example in which the two have no edge."""
        least = self.links if self.family == "markov" else self.knowledge.required
        fallback = self.examples[0] if self.examples else frozenset(least)
        graphs: dict[frozenset[Pair], Dag | UndirectedGraph] = {}
        for a, b in chain(((a, b) for a, _, b in self.open_colliders), self.open):
            edges = self.lacking(a, b)
            edges = fallback - {(a, b), (b, a)} if edges is None else edges
            if edges not in graphs:
                graphs[edges] = self.graph_of(edges)
            yield Statement(a, b, _separator(graphs[edges], a, b))

    def outcome(self, exhaustive: bool) -> Settled:
        graph: Pattern | UndirectedGraph = UndirectedGraph(self.links, self.knowledge.variables)
        by_knowledge = frozenset(self.arrows)
        if self.family != "markov":
            loose = [p for p in self.links if not {p, p[::-1]} & self.arrows]
            graph = Pattern(self.arrows, loose, self.knowledge.variables)
            if self.examples:
                by_knowledge -= compelled_edges(self.graph_of(self.examples[0]))
        answered = self.knowledge.statement_lines
        fresh = (question for question in self.questions() if question.negated() not in answered)
        return Settled(
            graph,
            by_knowledge,
            self.open,
            tuple(self.open_colliders),
            tuple(sorted(set(islice(fresh, MOST_QUESTIONS)), key=lambda s: (len(s.given), s))),
            bool(self.examples),
            exhaustive,
        )


def _separator(graph: Dag | UndirectedGraph, a: str, b: str) -> Names:
    """A set that separates two variables without an edge: a minimal one, or else a boundary."""
    if len(graph.nodes) <= _MOST_MINIMISED:
        return minimal_separator(graph, a, b) or ()
    if isinstance(graph, Dag):
        return graph.parents(max(a, b, key=graph.order.index))
    return min(graph.adjacent(a), graph.adjacent(b), key=len)
