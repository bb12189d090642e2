"""Which variables to adjust for, to estimate the total effect of an exposure on an outcome.

A set is valid exactly when it holds no *forbidden* node, which is a node on a causal path from the
exposure to the outcome or a descendant of one, and separates the two in the *back-door graph*,
which lacks the first edge of each causal path (Shpitser, VanderWeele and Robins, 2010; van der
Zander, Liśkiewicz and Textor, 2014). If all the DAGs of a class agree on those first edges, they
have the same valid sets, and otherwise they share none (Perković, Kalisch and Maathuis, 2017). In a
PAG those edges must also be *visible*, which rules out a hidden cause of their two ends (Perković,
Textor, Kalisch and Maathuis, 2018).
"""

from collections.abc import Iterator
from functools import cached_property

from graphoid.core.errors import InputError
from graphoid.core.names import Names, listed, quote
from graphoid.graphs.cuts import NameSet
from graphoid.graphs.dag import Pattern
from graphoid.graphs.equivalence import meek_closure
from graphoid.graphs.graph import ARROW, Edge, Pair, require_graph
from graphoid.graphs.kinds import Admg, Pag
from graphoid.graphs.separation import SeparatingGraph
from graphoid.graphs.separators import find_cuts, name_set, separators
from graphoid.graphs.trails import Trail, edges_along
from graphoid.graphs.walks import reachable

_REFUSALS = {
    "undirected": "a Markov network, which does not say what causes what",
    "chain": "a chain graph, whose undirected edges are neither causes nor open directions",
}


class Adjustment:
    """The adjustment sets for the effect of ``exposure`` on ``outcome``.

    On a class, they are those valid in all its graphs. None holds a hidden node or one of
    ``exclude``. ``has_effect`` says whether a causal path exists, and is None if they may differ.
    """

    def __init__(
        self, graph: SeparatingGraph, exposure: Names, outcome: Names, *, exclude: Names = ()
    ) -> None:
        require_graph(graph)
        if graph.kind in _REFUSALS:
            raise InputError(
                f"Adjustment sets are not offered for {_REFUSALS[graph.kind]}. Draw the causes "
                "that you assume as a DAG, with hidden nodes or <-> for hidden common causes."
            )
        self._graph = graph
        self.exposure = x = name_set(graph, exposure)
        self.outcome = y = name_set(graph, outcome)
        if shared := sorted(x & y):
            raise InputError(f"{listed(shared)} cannot be both exposure and outcome.")
        if unmeasured := sorted((x | y).intersection(graph.hidden)):
            raise InputError(
                f"The exposure and outcome must be measured, but {listed(unmeasured)} is hidden."
            )
        member = graph.member
        upstream = reachable(y, lambda name: (v for v in member.parents(name) if v not in x))
        self._causal = upstream & member.descendants(x)
        self.forbidden = member.descendants(self._causal) - x - y
        self._obstacle = None
        if isinstance(graph, Pattern):
            self._obstacle = _undetermined_start(graph, x, y)
        elif isinstance(graph, Pag):
            self._obstacle, self.forbidden = _read_pag(graph, x, y)
        self._barred = self.forbidden | name_set(graph, exclude)
        kept = [(a, b) for a, b in member.directed if a not in x or b not in self._causal]
        self._back_door = Admg(kept, member.bidirected, graph.nodes, graph.hidden)
        self._cuts = find_cuts(self._back_door, x, y, exclude=self._barred)
        self.has_effect = None if self._obstacle else bool(self._causal)

    def __repr__(self) -> str:
        effect = f"{listed(sorted(self.exposure))} on {listed(sorted(self.outcome))}"
        if self.smallest is None:
            return f"<Adjustment for {effect}: no set is valid>"
        smallest = listed(sorted(self.smallest)) or "empty"
        return f"<Adjustment for {effect}: the smallest set is {smallest}>"

    @cached_property
    def exists(self) -> bool:
        """Whether any set is valid."""
        return not self._obstacle and self._cuts.exist()

    @cached_property
    def reason(self) -> str | None:
        """Why no set is valid, or None if one is."""
        if self._obstacle or self.exists:
            return self._obstacle
        trail = self._open_trail(self._cuts.candidates)
        return (
            f"The trail {trail} is not causal, and no set that may be used blocks all such trails."
        )

    def objection(self, given: Names) -> str | None:
        """Why adjusting for ``given`` is not valid, or None if it is."""
        given = name_set(self._graph, given)
        if own := sorted(given & (self.exposure | self.outcome)):
            raise InputError(f"The set holds the exposure or outcome {listed(own)}. Leave it out.")
        if self._obstacle:
            return self.reason
        if hidden := sorted(given.intersection(self._graph.hidden)):
            return f"A hidden variable cannot be adjusted for: {listed(hidden)}."
        if forbidden := sorted(given & self.forbidden):
            return (
                "A variable on a causal path to the outcome, or caused by one, biases the effect: "
                f"{listed(forbidden)}."
            )
        if trail := self._open_trail(given):
            return f"The trail {trail} is open, and is not causal."
        return None

    def is_valid(self, given: Names) -> bool:
        """Whether adjusting for ``given`` gives the total effect."""
        return self.objection(given) is None

    def valid(self) -> Iterator[NameSet]:
        """Every valid set, lazily."""
        if self.exists:
            yield from separators(
                self._back_door, self.exposure, self.outcome, exclude=self._barred
            )

    def minimal(self) -> Iterator[NameSet]:
        """Every valid set from which no variable can be dropped, lazily."""
        if self.exists:
            yield from self._cuts.minimal()

    @cached_property
    def smallest(self) -> NameSet | None:
        """A valid set with as few variables as any."""
        return self._cuts.smallest() if self.exists else None

    @cached_property
    def optimal(self) -> NameSet | None:
        """The valid set nearest the outcome, which gives the estimate of least variance.

        It is the parents of the causal paths' nodes (Henckel, Perković and Maathuis, 2022). Where
        some cannot be used, it takes the next variables behind them, and is then the best among
        the ancestors of exposure and outcome (Smucler, Sapienza and Rotnitzky, 2022).
        """
        return self._cuts.around_y() if self.exists else None

    @cached_property
    def optimal_overall(self) -> bool:
        """Whether ``optimal`` is known to be the best of all valid sets, ancestors or not."""
        graph, causal = self._back_door, self._causal
        parents = frozenset[str]().union(*map(graph.parents, causal)) - causal
        confounded = any(map(graph.spouses, causal))
        sure = not confounded and not isinstance(self._graph, Pag)
        return self.outcome <= causal and sure and self.optimal == parents

    def _open_trail(self, given: NameSet) -> Trail | None:
        question = (sorted(names) for names in (self.exposure, self.outcome, given))
        if nodes := self._back_door.active_trail(*question):
            drawn = self._graph if isinstance(self._graph, Pattern | Pag) else self._back_door
            return Trail(edges_along(drawn, nodes, given))
        return None


def _undetermined_start(graph: Pattern, x: NameSet, y: NameSet) -> str | None:
    """Name an undetermined edge that starts a causal path from X to Y in some DAG of the class."""
    directed, undirected = meek_closure(graph.directed, graph.undirected)
    leading = reachable(y, lambda v: set(graph.parents(v) + graph.neighbours(v)) - x)
    for a, b in sorted(pair for link in undirected for pair in (link, link[::-1])):
        if a in x and b in leading:
            chosen = meek_closure(directed | {(a, b)}, undirected - {(a, b), (b, a)})
            if not y.isdisjoint(_possible_descendants(Pattern(*chosen), b, x)):
                return _undetermined(f"{quote(a)} -- {quote(b)}")
    return None


def _undetermined(edge: object) -> str:
    return (
        f"The direction of {edge} is undetermined, and the effect depends on it. "
        "Direct that edge from what you know."
    )


def _read_pag(graph: Pag, x: NameSet, y: NameSet) -> tuple[str | None, NameSet]:
    """What is wrong with the first edge of a possibly causal path, and the forbidden nodes."""
    onward: dict[str, dict[str, Edge]] = {name: {} for name in graph.nodes}
    heads: dict[str, set[str]] = {name: set() for name in graph.nodes}
    for edge in graph.edges:
        for a, b, at_a in ((edge.a, edge.b, edge.at_a), (edge.b, edge.a, edge.at_b)):
            if at_a == ARROW:
                heads[a].add(b)
            else:
                onward[a][b] = edge
    leading = reachable(y, lambda b: (a for a in set(graph.adjacent(b)) - x if b in onward[a]))
    starts = [(a, b) for a in sorted(x) for b in onward[a] if b in leading]
    forbidden = reachable((b for _, b in starts), lambda a: onward[a].keys() - x) - y

    def is_visible(a: str, b: str) -> bool:
        """Whether something not adjacent to b points into a, or into colliders that cause b."""
        colliders = reachable([a], lambda v: set(graph.spouses(v)).intersection(graph.parents(b)))
        return any(heads[v] - {b, *graph.adjacent(b)} for v in colliders)

    for a, b in starts:
        if (edge := onward[a][b]).symbol != "->":
            return _undetermined(edge), forbidden
        if not is_visible(a, b):
            return f"The PAG allows a hidden common cause of the two ends of {edge}.", forbidden
    return None, forbidden


def _possible_descendants(graph: Pattern, start: str, avoided: NameSet) -> set[str]:
    """What ``start`` causes in some DAG of a class that is closed under Meek's rules.

    A path can be directed as a whole if no edge points back and no node is adjacent to the next
    but one, so the search goes from edge to edge.
    """

    def onward(edge: Pair) -> Iterator[Pair]:
        before, here = edge
        behind = {before, *graph.adjacent(before)} if before != here else set()
        for name in graph.children(here) + graph.neighbours(here):
            if name not in avoided and name not in behind:
                yield here, name

    return {here for _, here in reachable([(start, start)], onward)}
