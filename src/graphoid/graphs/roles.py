"""What to adjust for when some directions are unsure and weak links may be missing.

Without hidden causes, a set is valid if it holds every cause of the treatment and none of its
effects. So all that surely comes before the treatment is adjusted for, linked or not. The graph is
consulted only for variables that have no known place, and one absent link never drops any of them.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

from graphoid.core.knowledge import Knowledge
from graphoid.core.names import quote
from graphoid.core.precedence import Node
from graphoid.graphs.cuts import NameSet
from graphoid.graphs.graph import Graph, Pair
from graphoid.graphs.walks import reachable


class Roles:
    """The place of each variable, for the effect of ``x`` on ``y``.

    In ``graph`` an arrow is sure, and a line may point either way. ``before`` and ``after`` are
    surely so, with respect to ``x``. ``unplaced`` may be causes of ``x`` or effects of it.
    ``directed`` says that ``y`` is surely no direct cause of ``x``, and ``backward`` that ``y``
    comes first. ``randomised`` says that nothing causes ``x``.
    """

    def __init__(self, graph: Graph, knowledge: Knowledge, x: str, y: str) -> None:
        self._graph, self._knowledge, self.x, self.y = graph, knowledge, x, y
        self._others = others = frozenset(graph.nodes) - {x, y}
        steps: list[tuple[Node, Node]] = [*graph.directed]
        steps += [(a, b) for b, earlier in knowledge.precedence.earlier.items() for a in earlier]
        earlier = _onward([x], ((b, a) for a, b in steps))
        earlier |= {name for name in graph.nodes if knowledge.forbids_path(x, name)}
        later = _onward([x], steps)
        self.randomised = x in knowledge.exogenous
        self.backward = y in earlier
        self.directed = not self.backward and (y in later or knowledge.forbids(y, x))
        self.before = others & earlier
        self.after = (others & later) - earlier
        self._rest = rest = others - self.before - self.after
        self.unplaced = frozenset(name for name in rest if not knowledge.forbids(name, x))

    @property
    def settled(self) -> bool:
        """Whether ``adjusted`` is valid however the lines point."""
        return self.directed and not self.doubtful

    @cached_property
    def doubtful(self) -> NameSet:
        """The variables that may be confounders, and may as well be mediators or their effects."""
        return self._rest & self._forbidden & self._leading if self.unplaced else frozenset()

    @cached_property
    def instruments(self) -> NameSet:
        """The earlier variables that the knowledge lets reach ``y`` only through ``x``.

        Adjusting for one removes no bias, and widens the interval.
        """
        forbids, left_out = self._knowledge.forbids, self.later
        barred = (name for name in self.before if forbids(name, self.y))
        return frozenset(a for a in barred if all(forbids(a, b) for b in left_out))

    @cached_property
    def adjusted(self) -> NameSet:
        """All that is safe to adjust for, and may be needed."""
        return self._usable - self.instruments

    @property
    def later(self) -> NameSet:
        """The variables that are left out because ``x`` may cause them."""
        return self._others - self._usable

    @property
    def question(self) -> str:
        """The fact that would settle the set, and how to state it."""
        x, y, names = quote(self.x), quote(self.y), sorted(self.doubtful)
        otherwise = f"If {x} was randomised, state `not * -> {x}` instead."
        if not names:
            return f"Does {x} come before {y}? If so, state `tiers: {x} < {y}`. {otherwise}"
        tiers = f"`tiers: {', '.join(map(quote, names))} < {x} < {y}`"
        if len(names) == 1:
            return (
                f"Does {quote(names[0])} come before {x}? If so, state {tiers}, and if not, "
                f"`tiers: {x} < {quote(names[0])}, {y}`. {otherwise}"
            )
        later = "with any that came later moved to the end"
        return f"What came before {x}? State {tiers}, {later}. {otherwise}"

    def lines_at(self, names: Iterable[str]) -> list[Pair]:
        """The lines that leave these variables unplaced, those at ``x`` and ``y`` first."""
        names = set(names)
        near = names | self._forbidden | {self.x}
        lines = [
            (a, b)
            for a, b in self._graph.undirected
            if {a, b} <= near and ({a, b} & names or {a, b} == {self.x, self.y})
        ]
        return sorted(lines, key=lambda line: (self.x not in line, self.y not in line))

    @cached_property
    def _usable(self) -> NameSet:
        return self._others - self.after - self._forbidden if self.unplaced else self.before

    @cached_property
    def _leading(self) -> NameSet:
        """What may cause ``y`` other than through ``x``."""
        graph = self._graph

        def causes(b: str) -> list[str]:
            return [a for a in graph.parents(b) + graph.neighbours(b) if self._may_pass(a, b)]

        return reachable([self.y], _avoiding(self.x, causes))

    @cached_property
    def _forbidden(self) -> NameSet:
        """What may be on a causal path to ``y`` or is after ``x``, and all that it may cause."""
        graph = self._graph

        def effects(a: str) -> list[str]:
            return [b for b in graph.children(a) + graph.neighbours(a) if self._may_pass(a, b)]

        causal = (reachable([self.x], effects) & self._leading) | {self.y}
        return reachable(causal | self.after, _avoiding(self.x, effects))

    def _may_pass(self, a: str, b: str) -> bool:
        """Whether an effect of ``x`` may pass from ``a`` to ``b``."""
        return b not in self.before and not self._knowledge.forbids(a, b)


def _avoiding(name: str, step: Callable[[str], list[str]]) -> Callable[[str], Iterable[str]]:
    return lambda here: (other for other in step(here) if other != name)


def _onward(starts: Iterable[Node], steps: Iterable[tuple[Node, Node]]) -> NameSet:
    following: dict[Node, list[Node]] = {}
    for a, b in steps:
        following.setdefault(a, []).append(b)
    reached = reachable(starts, lambda node: following.get(node, ()))
    return frozenset(node for node in reached if isinstance(node, str))
