"""Making a learned DAG obey stated independences, dependences and forbidden paths.

These are about trails, so no rule on single edges expresses them. While one is broken, we try
each small demand that could mend it, search again briefly, and go on from the cheapest. If that
leads nowhere, a SAT solver supplies a sparse graph that obeys every line. With its edges required,
each dependence holds for good, and the rest can be had by cutting other edges.
"""

import heapq
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import TypeAlias

from graphoid.core._runtime.progress import announce, listening
from graphoid.core.errors import Undetermined
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import NoGraphFound
from graphoid.core.statement import Statement
from graphoid.diagnostics.edge_support import edge_support
from graphoid.discovery.background.graph_solver import Budget, Family, GraphSolver
from graphoid.discovery.background.remedies import open_edges, remedies
from graphoid.discovery.background.rules import families_of, places_under, without_rules
from graphoid.discovery.background.tightening import Arrow, Demand, Demands, Tightener, Trial
from graphoid.discovery.background.unmet import FAMILY_NAMES, refuse_contradictions, unmet_lines
from graphoid.discovery.orientation import forbidden_paths
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.ordering import EARLIER, LINKED
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Pair

_Fault: TypeAlias = Statement | Pair  # a broken statement, or the ends of a forbidden path

_BRANCHES = 6  # the trials whose remedies are tried for one statement, before settling for less
_DEAR = 10  # edges' penalties, more than a few weak links can cost
_MOST_TURNED = 200  # edges that one escape may turn round
_SOLVER_NAMES = 12  # up to this many, the solver may also use variables that no line names


def enforced(
    learned: Learned, knowledge: Knowledge, polytree: bool, seed: int, witness: Dag | None = None
) -> tuple[Learned, Dag]:
    """A good DAG or polytree that obeys the knowledge, from a DAG that obeys its rules.

    The second graph adds the edges that the knowledge demands of columns outside the dataset.
    ``witness`` is a graph that is known to obey, if there is one.
    """
    maker = Tightener(learned, knowledge, polytree, seed)
    trial = maker.as_it_is(maker.shaped(learned.families).edges)
    if trial and (maker.rules & EARLIER).any() and not learned.dataset.given:
        trial = _unstuck(maker, trial)
    if trial and _faults(maker, trial):
        trial = _reconsidered(maker, trial, _mended(maker, trial), witness)
    if not trial or _faults(maker, trial):
        if witness is None:
            refuse_contradictions(knowledge)
        trial = _around(maker, list(witness.directed) if witness else _solved(maker))
    if trial.demands:
        with listening(None):
            trial = _loosened(maker, trial)
    return replace(learned, families=trial.families), trial.dag


def _faults(maker: Tightener, trial: Trial) -> list[_Fault]:
    """Paths come first: mending one takes edges away, which can break a dependence."""
    return [*forbidden_paths(trial.dag, maker.knowledge), *trial.broken]


def _edges_behind(maker: Tightener, trial: Trial, fault: _Fault) -> list[Arrow]:
    """The edges of one trail or path that should not be there. A missing dependence has none."""
    if isinstance(fault, Statement):
        return open_edges(maker, trial, fault) if fault.holds else []
    (start, end), edges = fault, []
    below = trial.dag.descendants(start)
    while end != start:
        parent = min(below.intersection(trial.dag.parents(end)))
        edges.append((maker.index[parent], maker.index[end]))
        end = parent
    return edges


def _remedies(maker: Tightener, trial: Trial, fault: _Fault) -> Iterator[Demands]:
    if isinstance(fault, Statement):
        yield from remedies(maker, trial, fault)
        return
    for a, b in _edges_behind(maker, trial, fault):
        yield frozenset({Demand(a, b, False)})
        yield frozenset({Demand(a, b, False), Demand(b, a, False)})


def _unstuck(maker: Tightener, trial: Trial) -> Trial:
    """Lift the rules, descend, and restore them. Keep the outcome if it is clearly cheaper.

    The way to a better graph that obeys the tiers can lead through some that do not.
    """
    learned, rules = maker.learned, maker.rules
    free, penalty = without_rules(learned, maker.seed), learned.score.penalty.edge
    if maker.search.cost_of(free.families) > maker.search.cost_of(learned.families) - penalty:
        return trial
    place, compelled = places_under(learned.families, rules), set(free.pattern.directed)
    assert place is not None
    start = [(a, b) for a, b in free.edges if place[a] < place[b]]
    turned = [(a, b) for a, b in free.edges if place[a] > place[b]]
    turned.sort(key=lambda edge: (maker.names[edge[0]], maker.names[edge[1]]) not in compelled)
    for edge in turned[:_MOST_TURNED]:
        for way in (edge, edge[::-1]):
            if places_under(families_of([*start, way], maker.size), rules) is not None:
                start.append(way)
                break
    found = maker.searched(start, frozenset(), effort=0.05)
    return found if found and found.cost < trial.cost - penalty else trial


def _allowance(maker: Tightener) -> int:
    """The count of searches at which a stage that starts now must stop."""
    return maker.searches + max(60, 20_000 // max(maker.size, 20))


def _mended(maker: Tightener, trial: Trial) -> Trial:
    """Mend one fault after another. Out of allowance, cut edges with no further search."""
    last = _allowance(maker)
    while _faults(maker, trial) and maker.searches < last:
        announce("Obeying the knowledge")
        with listening(None):
            if (better := _step(maker, trial, last)) is None:
                break
        trial = better
    return _pruned(maker, trial)


def _reconsidered(maker: Tightener, start: Trial, mended: Trial, witness: Dag | None) -> Trial:
    """The cheaper of a mended graph and one built around the solver's, if mending was dear.

    The cheapest link for a dependence can leave an independence no remedy but to cut strong ones.
    """
    is_dear = mended.cost > start.cost + _DEAR * maker.learned.score.penalty.edge
    is_small = len(maker.knowledge.variables) <= _SOLVER_NAMES
    has_links = any(demand.present for demand in mended.demands)
    if not (is_dear and is_small and has_links) or _faults(maker, mended):
        return mended
    with suppress(NoGraphFound):
        other = _around(maker, list(witness.directed) if witness else _solved(maker))
        if other.cost < mended.cost - maker.search.tolerance:
            return other
    return mended


def _step(maker: Tightener, start: Trial, last: int) -> Trial | None:
    """Best-first search for the cheapest trial that mends the first fault.

    Each other fault counts as the penalty of an edge. If no trial mends it yet, the cheapest one is
    a step on the way.
    """
    fault, penalty, ties = _faults(maker, start)[0], maker.learned.score.penalty.edge, count()
    queue, seen = [(0.0, next(ties), start)], {start.demands}
    for _ in range(_BRANCHES):
        if not queue or fault not in _faults(maker, queue[0][2]) or maker.searches >= last:
            break
        trial = heapq.heappop(queue)[2]
        for more in _remedies(maker, trial, fault):
            if (demands := trial.demands | more) not in seen:
                seen.add(demands)
                if found := maker.searched(trial.edges, demands):
                    rank = round(found.cost - start.cost + penalty * len(_faults(maker, found)), 2)
                    heapq.heappush(queue, (rank, next(ties), found))
    ranked = [trial for *_, trial in sorted(queue)]
    return min(ranked, key=lambda trial: fault in _faults(maker, trial), default=None)


def _pruned(maker: Tightener, trial: Trial) -> Trial:
    """Cut the weakest optional edge of each trail or path that should not be there."""
    while faults := _faults(maker, trial):
        support = edge_support(maker.learned.statistics, trial.families)
        optional = [
            (round(support[edge].deviance, 3), *edge)
            for edge in _edges_behind(maker, trial, faults[0])
            if not maker.rules[edge] & LINKED and Demand(*edge, True) not in trial.demands
        ]
        if not optional:
            break
        _, a, b = min(optional)
        rest = (edge for edge in trial.edges if edge != (a, b))
        cut = maker.as_it_is(rest, trial.demands | {Demand(a, b, False), Demand(b, a, False)})
        if cut is None:
            break
        trial = cut
    return trial


def _around(maker: Tightener, witness: list[Pair]) -> Trial:
    """The best trial found that has all the edges of a graph that obeys every line."""
    edges = [(maker.index[a], maker.index[b]) for a, b in witness]
    demands: Demands = frozenset(Demand(a, b, True) for a, b in edges)
    if (trial := maker.searched(maker.learned.edges, demands)) and _faults(maker, trial):
        trial = _mended(maker, trial)
    if not trial or _faults(maker, trial):
        trial = maker.as_it_is(edges, demands)
    assert trial is not None
    return trial


def _loosened(maker: Tightener, trial: Trial) -> Trial:
    """Drop each demand that later ones made needless, and end with a longer search."""
    last = _allowance(maker)

    def better(demands: Demands, effort: float = 0) -> Trial:
        found = maker.searched(trial.edges, demands, effort)
        is_gain = found and found.cost < trial.cost + maker.search.tolerance
        return found if found and is_gain and not _faults(maker, found) else trial

    for pair in sorted({tuple(sorted(demand[:2])) for demand in trial.demands}):
        if maker.searches < last:
            trial = better(frozenset(d for d in trial.demands if set(d[:2]) != set(pair)))
    return better(trial.demands, effort=0.1)


def _solved(maker: Tightener) -> list[Pair]:
    """A sparse graph that obeys every line, and agrees with the learned one where it can."""
    knowledge, learned = maker.knowledge, maker.learned
    family: Family = "polytree" if maker.polytree else "dag"
    demanded = [*knowledge.required, *knowledge.linked]
    named = {name for s in knowledge.statements for name in s.variables}.union(*demanded)
    others = sorted(
        set(learned.dataset.names) - named,
        key=lambda name: (-len(named.intersection(learned.dag.adjacent(name))), name),
    )
    names = sorted([*named, *others[: max(0, _SOLVER_NAMES - len(named))]])
    support = edge_support(learned.statistics, learned.families)
    strongest = sorted(support, key=lambda edge: -round(support[edge].deviance, 3))
    edges, lines = None, [line for line in knowledge.lines if named & {*line.content.variables}]
    with suppress(Undetermined):
        solver, wishes = GraphSolver(knowledge, names, family, Budget()), list[int]()
        if (edges := solver.find()) is None:
            lines = unmet_lines(knowledge.lines, names, family)
        else:
            for a, b in ((maker.names[a], maker.names[b]) for a, b in strongest):
                for wish in (solver.link(a, b), solver.arrow(a, b)):
                    if (closer := solver.find(*wishes, wish)) is not None:
                        edges, wishes = closer, [*wishes, wish]
    if edges is None:
        raise NoGraphFound.obeying(
            lines,
            f"No contradiction was found in them, but the search found no {FAMILY_NAMES[family]} "
            "that fits them all. Change or remove one of them"
            f"{', or choose the structure dag' if maker.polytree else ''}.",
        )
    # Thin out the solver's own links first, so that the learned ones carry the dependences.
    solver.budget = Budget()
    with suppress(Undetermined):
        for keep in ([*demanded, *learned.dag.directed], demanded):
            edges = solver.sparse(edges, {(min(pair), max(pair)) for pair in keep})
    return sorted(edges)
