"""Adjustment sets from a learned graph, which may have wrong arrows and lack weak links."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import product

from graphoid.core.errors import Undetermined
from graphoid.core.names import Names, as_names, quote
from graphoid.graphs.adjustment import Adjustment
from graphoid.graphs.cuts import NameSet
from graphoid.graphs.graph import Edge, Graph, Pair
from graphoid.graphs.kinds import Admg
from graphoid.graphs.roles import Roles
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results import reliance
from graphoid.results.context import UNKNOWN_PAST, in_context, past_of, regime_arrows, regime_of
from graphoid.results.data import ResultData
from graphoid.results.reliance import Reliance


@dataclass(frozen=True)
class Advice:
    """What a result says about adjustment.

    ``sets`` are the best graph's, with an effect allowed for wherever it is not ruled out, and
    ``reliance`` is for them, or for the verdict on a given set. ``safe`` is a valid set that rests
    on no unsure arrow and leaves out no possible confounder, if there is one. ``forbidden`` has
    only variables that surely follow the exposure. ``has_effect`` is None unless arrows that
    are sure decide it. ``remedy`` is the step that would settle what is unknown.
    """

    sets: Adjustment
    reliance: Reliance
    safe: NameSet | None
    forbidden: NameSet
    has_effect: bool | None
    remedy: str = ""

    @property
    def exists(self) -> bool | None:
        """Whether a valid set exists, or None if that is unknown."""
        if self.reliance.settled:
            return self.sets.exists
        return True if self.safe is not None else None


def advise(
    result: ResultData | SeparatingGraph,
    exposure: Names,
    outcome: Names,
    *,
    given: Names | None = None,
    exclude: Names = (),
) -> Advice:
    """Find adjustment sets in a result, or with ``given``, judge that set.

    A graph, or a result that comes from statements alone, is taken as it stands.
    """
    best = in_context(result, result.graph) if isinstance(result, ResultData) else result
    judged = None if given is None else frozenset(as_names(given))
    if isinstance(result, ResultData):
        named = *as_names(exposure), *as_names(outcome), *(judged or ())
        reliance.refuse_blind_spots(result, named)
        _refuse_past(result, as_names(exposure) + as_names(outcome))
    drawn = Adjustment(best, exposure, outcome, exclude=exclude)
    x, y = drawn.exposure, drawn.outcome
    if not isinstance(result, ResultData) or not result.rows:
        return Advice(drawn, Reliance(), None, drawn.forbidden, drawn.has_effect)

    sure, known = reliance.sure_graph(result), reliance.stated(result)
    if regime := regime_of(result):
        arrows = (Edge(*pair) for pair in regime_arrows(result))
        sure = sure.from_edges([*sure.edges, *arrows], [*sure.nodes, regime], sure.hidden)
    roles = [Roles(sure, known, a, b) for a, b in product(sorted(x), sorted(y))]
    open_pairs = [(each.x, each.y) for each in roles if not each.backward]

    def sets_in(graph: SeparatingGraph) -> Adjustment:
        return Adjustment(
            _with_effects(in_context(result, graph), open_pairs), x, y, exclude=exclude
        )

    sets = sets_in(result.graph)
    offered = [s for s in (sets.optimal, sets.smallest) if s is not None]
    claimed = offered if judged is None else [judged]

    def verdict(found: Adjustment) -> object:
        return [found.is_valid(each) for each in claimed] if claimed else found.exists

    answer, used = verdict(sets), frozenset[str]().union(*claimed)
    share = reliance.agreement(result.plausible, lambda graph: verdict(sets_in(graph)) == answer)
    directions = [line for each in roles for line in _open_lines(sure, each, used)]
    for arrow, graph in reliance.reversals(result, x | y):
        if verdict(sets_in(graph)) != answer:
            directions.append(arrow)
    ordered = all(each.directed or each.backward for each in roles)
    settled = ordered and not directions
    settled &= reliance.is_agreed(share) and (bool(sets.has_effect) or not open_pairs)

    absent = _absent_links(best, roles, used)
    faint = reliance.faint_among(result, absent)
    unique = tuple(dict.fromkeys((min(pair), max(pair)) for pair in directions))
    safe = _safe(result, roles, sets.is_valid, frozenset(as_names(exclude)))
    return Advice(
        sets,
        Reliance(settled, share, unique, tuple(p for p in absent if p not in faint), faint),
        safe,
        sets.forbidden & frozenset[str]().union(*(each.after for each in roles)),
        bool(open_pairs) and (not y.isdisjoint(sure.descendants(x)) or None),
        "" if settled or safe is not None else _remedy(roles),
    )


def _refuse_past(result: ResultData, names: Iterable[str]) -> None:
    for name in sorted(set(past_of(result)).intersection(names)):
        raise Undetermined(
            f"{UNKNOWN_PAST} So it cannot tell the confounders of {quote(name)} from its "
            "mediators. For a direct effect, adjust for all the other direct causes of the outcome."
        )


def _with_effects(graph: SeparatingGraph, pairs: list[Pair]) -> SeparatingGraph:
    """The graph with an arrow for each pair that no directed path joins in either direction."""
    for a, b in pairs:
        member = graph.member
        if b not in member.descendants(a) | member.ancestors(a) and graph.kind != "pag":
            graph = Admg([*member.directed, (a, b)], member.bidirected, graph.nodes, graph.hidden)
    return graph


def _open_lines(sure: Graph, roles: Roles, used: NameSet) -> list[Pair]:
    if roles.backward:
        return []
    lines = roles.lines_at(roles.doubtful & {*used, *sure.adjacent(roles.x)})
    own = {roles.x, roles.y}
    return [line for line in lines if not (roles.directed and set(line) == own)]


def _absent_links(graph: Graph, roles: list[Roles], used: NameSet) -> list[Pair]:
    """The links that would make an effect, or a confounder of a variable that is left out."""
    pairs = []
    for each in roles:
        if each.y not in graph.descendants(each.x) and not each.backward:
            pairs.append((each.x, each.y))
        if each.randomised or each.backward:
            continue
        left_out = sorted((each.adjusted | each.doubtful) - used)
        pairs += [(name, end) for name in left_out for end in (each.x, each.y)]
    return [(a, b) for a, b in dict.fromkeys(pairs) if a != b and b not in graph.adjacent(a)]


def _safe(
    result: ResultData, roles: list[Roles], is_valid: Callable[[NameSet], bool], barred: NameSet
) -> NameSet | None:
    if len(roles) > 1 or not roles[0].settled or result.graph.kind == "pag":
        return None
    safe = roles[0].adjusted
    return safe if safe.isdisjoint(barred) and is_valid(safe) else None


def _remedy(roles: list[Roles]) -> str:
    question = next((each for each in roles if not each.settled), roles[0]).question
    return f"{question} Put the line in a file, and learn again with --knowledge."
