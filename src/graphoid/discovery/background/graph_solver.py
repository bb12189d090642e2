"""Finding graphs that obey knowledge, with a SAT solver.

There is a variable for each edge that no line excludes outright. Acyclicity and independences are
Horn clauses about what reaches what. A dependence needs *some* open trail, which costs more, so it
is added lazily: when a proposed graph lacks the trail, one clause demands an edge that would extend
it. Spelling the trails out in advance makes the search slower.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, count
from typing import Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from pysat.solvers import Glucose4

from graphoid.core.errors import Undetermined
from graphoid.core.knowledge import Knowledge
from graphoid.core.precedence import Node
from graphoid.core.statement import Statement
from graphoid.discovery.background.pairs import Pairs
from graphoid.discovery.background.trail_clauses import TRUE, Search, Step, Trails
from graphoid.graphs.graph import Pair
from graphoid.logic.engines.sketch import Sketch
from graphoid.logic.triples import union

Family: TypeAlias = Literal["dag", "polytree", "markov"]

T = TypeVar("T")

_CONFLICTS_PER_CALL = 300


@dataclass
class Budget:
    """The work that is left, in steps of roughly a microsecond. It never looks at a clock."""

    steps: int = 4_000_000

    def spend(self, steps: int) -> None:
        """Pay for work, or raise ``Undetermined`` and pay nothing."""
        if steps > self.steps:
            raise Undetermined("The search reached its limit.")
        self.steps -= steps


def thinned(items: list[T], is_enough: Callable[[list[T]], bool]) -> list[T]:
    """Drop ever shorter runs of items, until none can be spared."""
    run = 2 * len(items)
    while run > 1:
        run, start = (run + 1) // 2, 0
        while start < len(items):
            if is_enough(rest := items[:start] + items[start + run :]):
                items = rest
            else:
                start += run
    return items


def separated_from(knowledge: Knowledge) -> Mapping[str, set[str]]:
    """For each variable, those that stand opposite it in some stated independence."""
    opposite: dict[str, set[str]] = {name: set() for name in knowledge.variables}
    for statement in knowledge.statements:
        if statement.holds:
            for one, other in ((statement.x, statement.y), (statement.y, statement.x)):
                for name in one:
                    opposite[name].update(other)
    return opposite


def possible_links(knowledge: Knowledge, names: Sequence[str]) -> NDArray[np.bool_]:
    """``[i, j]``, above the diagonal, says that no single line keeps those two names apart."""
    forbidden, apart = knowledge.forbidden_matrix(names), separated_from(knowledge)
    possible, index = ~(forbidden & forbidden.T), {name: v for v, name in enumerate(names)}
    for v, name in enumerate(names):
        possible[v, [index[other] for other in apart.get(name, ()) if other in index]] = False
    return np.triu(possible, 1)


class GraphSolver:
    """The graphs of one family on ``names`` that obey ``knowledge``, other than ``complete``.

    ``link`` and ``arrow`` give the literals that ``find`` takes. Running out of budget, here or in
    ``find``, raises ``Undetermined``.
    """

    def __init__(self, knowledge: Knowledge, names: Sequence[str], family: Family, budget: Budget):
        self._names, self._family, self.budget = names, family, budget
        self._index = {name: position for position, name in enumerate(names)}
        self._fresh = count(TRUE + 1)
        possible = possible_links(knowledge, names)
        independences = self._searches(s for s in knowledge.statements if s.holds)
        self._dependences = self._searches(s for s in knowledge.statements if not s.holds)
        budget.spend(2 * int(possible.sum()) * (len(names) + 2 * len(independences)))

        self._sat = Glucose4(bootstrap_with=[[TRUE]])
        self._links = {pair: next(self._fresh) for pair in Pairs(possible, names)}
        self._arrows: dict[Pair, int] = {}
        self._add_edges(knowledge)
        if family != "markov":
            tiers = knowledge.precedence.earlier
            steps = {(a, b): TRUE for b, others in tiers.items() for a in others}
            self._forbid_cycles([*steps.items(), *self._arrows.items()])
            self._forbid_paths(knowledge)
        if family == "polytree":
            self._forbid_loops()
        arrows = {self._step(edge): literal for edge, literal in self._arrows.items()}
        self._trails = Trails(len(names), arrows, family != "markov", self._fresh)
        for search in independences:
            self._sat.append_formula(self._trails.all_blocked(search))

    def link(self, a: str, b: str) -> int:
        """The literal for an edge between ``a`` and ``b``."""
        return self._links.get((a, b)) or self._links.get((b, a), -TRUE)

    def arrow(self, a: str, b: str) -> int:
        """The literal for ``a -> b``."""
        return self._arrows.get((a, b), -TRUE)

    def find(self, *demands: int) -> frozenset[Pair] | None:
        """The edges of a graph that meets the demands, or None. Undirected ones come both ways.

        The search leans to dense graphs, because the clauses that they yield are short.
        """
        self._sat.set_phases([*self._links.values()])
        while True:
            if not self._solve(demands):
                return None
            truth = self._sat.get_model()
            edges = [edge for edge, literal in self._arrows.items() if truth[literal - 1] > 0]
            choice = self._trails.choice(map(self._step, edges))
            if not (missed := list(self._missed(choice))):
                return frozenset(edges)
            for search in missed:
                self._demand_trails(search, choice)

    def sparse(self, edges: frozenset[Pair], keep: Collection[Pair]) -> frozenset[Pair]:
        """A graph that ``find`` gave, without the links outside ``keep`` that it can spare."""
        links = sorted({(min(edge), max(edge)) for edge in edges}.difference(keep))

        def within(some: list[Pair]) -> list[Pair]:
            return [e for link in (*keep, *some) for e in (link, link[::-1]) if e in edges]

        def is_enough(some: list[Pair]) -> bool:
            return not any(self._missed(self._trails.choice(map(self._step, within(some)))))

        return frozenset(within(thinned(links, is_enough)))

    def _solve(self, demands: Sequence[int]) -> bool:
        while True:
            self.budget.spend(50 + self._sat.nof_vars() // 8)
            before = self._sat.accum_stats()["propagations"]
            self._sat.conf_budget(_CONFLICTS_PER_CALL)
            # Unless it expects an interrupt, the solver turns Ctrl-C into an error of its own.
            found: bool | None = self._sat.solve_limited(list(demands), expect_interrupt=True)
            self.budget.spend((self._sat.accum_stats()["propagations"] - before) // 3)
            if found is not None:
                return found

    def _add_edges(self, knowledge: Knowledge) -> None:
        for (a, b), link in self._links.items():
            if self._family == "markov":
                self._arrows[a, b] = self._arrows[b, a] = link
                self._sat.add_clause([link, TRUE])  # so that every model gives it a value
                continue
            ways = [way for way in ((a, b), (b, a)) if not knowledge.forbids(*way)]
            self._arrows.update((way, next(self._fresh)) for way in ways)
            self._sat.add_clause([-link, *(self._arrows[way] for way in ways)])
            self._sat.append_formula([link, -self._arrows[way]] for way in ways)
        self._sat.append_formula([self.arrow(*edge)] for edge in knowledge.required)
        self._sat.append_formula([self.link(*pair)] for pair in knowledge.linked)

    def _forbid_cycles(self, steps: Sequence[tuple[tuple[Node, Node], int]]) -> None:
        """No variable may come after itself, by the steps whose literals are true."""
        nodes = dict.fromkeys(node for step, _ in steps for node in step)
        for start in filter(nodes.__contains__, self._names):
            after = {node: next(self._fresh) for node in nodes}
            self._sat.add_clause([after[start]])
            self._sat.append_formula(
                [-literal, -after[a], -TRUE if b == start else after[b]]
                for (a, b), literal in steps
            )

    def _forbid_paths(self, knowledge: Knowledge) -> None:
        """Whatever the arrows reach from a start is marked, and none of its barred ends may be."""
        for start in filter(knowledge.no_paths.__contains__, self._names):
            self.budget.spend(len(self._arrows))
            below = {name: next(self._fresh) for name in self._names}
            ends = filter(knowledge.no_paths[start].__contains__, self._names)
            self._sat.append_formula([[below[start]], *([-below[end]] for end in ends)])
            self._sat.append_formula(
                [-literal, -below[a], below[b]] for (a, b), literal in self._arrows.items()
            )

    def _forbid_loops(self) -> None:
        """In a forest, links can be turned towards roots so that each node has one way up."""
        ways: dict[str, dict[str, int]] = {name: {} for name in self._names}
        for (a, b), link in self._links.items():
            ways[a][b], ways[b][a] = next(self._fresh), next(self._fresh)
            self._sat.add_clause([-link, ways[a][b], ways[b][a]])
        for up in ways.values():
            self._sat.append_formula([-one, -other] for one, other in combinations(up.values(), 2))
        self._forbid_cycles([((a, b), way) for a, up in ways.items() for b, way in up.items()])

    def _missed(self, choice: Sketch) -> Iterator[Search]:
        """The dependences that the chosen edges lack."""
        for search in self._dependences:
            falling = choice.exits(search.start, search.given).to_children
            self.budget.spend(5 + falling.bit_count())
            if ends := tuple(end for end in search.ends if not end & falling):
                yield search._replace(ends=ends)

    def _demand_trails(self, search: Search, choice: Sketch) -> None:
        for start in (search.start, *search.ends):
            self.budget.spend(10 + len(self._arrows) // 8)
            self._sat.add_clause(self._trails.way_out(choice, start, search.given))

    def _searches(self, statements: Iterable[Statement]) -> list[Search]:
        """Group statements by one side and the condition, so that one search serves many."""
        parts = [tuple(map(self._mask, (s.x, s.y, s.given))) for s in sorted(statements)]
        uses = Counter((side, given) for *sides, given in parts for side in sides)
        groups: dict[tuple[int, int], list[int]] = {}
        for x, y, given in parts:
            start, end = (y, x) if uses[y, given] > uses[x, given] else (x, y)
            groups.setdefault((start, given), []).append(end)
        return [Search(start, given, tuple(ends)) for (start, given), ends in groups.items()]

    def _step(self, edge: Pair) -> Step:
        return self._index[edge[0]], self._index[edge[1]]

    def _mask(self, names: Iterable[str]) -> int:
        return union(1 << self._index[name] for name in names)
