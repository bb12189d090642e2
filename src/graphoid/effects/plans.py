"""Identification: from a graph or a known order to what must be estimated."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note, originals_of
from graphoid.graphs import identification
from graphoid.graphs.adjustment import Adjustment
from graphoid.graphs.cuts import NameSet
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.equivalence import meek_closure
from graphoid.graphs.graph import TAIL, Edge
from graphoid.graphs.identification import Route
from graphoid.graphs.kinds import Admg
from graphoid.graphs.roles import Roles
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.advice import advise
from graphoid.results.data import FirmGraph, ResultData
from graphoid.results.reliance import sure_graph

Method: TypeAlias = Literal["randomised", "adjustment", "front door", "instrument", "no path"]


@dataclass(frozen=True)
class Plan:
    """How to get an effect. ``routes`` has the mediators, or each instrument.

    With ``doubtful`` variables, or unless ``directed``, adjustment gives only bounds. A ``method``
    of None gives nothing. ``question`` then asks for what would settle it.
    """

    method: Method | None
    reasons: tuple[str, ...]
    adjusted: NameSet = frozenset()
    routes: tuple[Route, ...] = ()
    doubtful: NameSet = frozenset()
    directed: bool = True
    question: str = ""

    @property
    def variables(self) -> NameSet:
        """All that it needs besides the treatment and the outcome."""
        return self.adjusted.union(self.doubtful, *(names for r in self.routes for names in r))


def within(plan: Plan, regime: str | None) -> Plan:
    """The same plan in each regime. Chance may give a treatment other odds in another one."""
    if regime is None or plan.method in (None, "no path"):
        return plan
    reason = f"Adjusted for the regime, which may act on any variable: {quote(regime)}."
    return replace(
        plan,
        method="adjustment" if plan.method == "randomised" else plan.method,
        reasons=(*plan.reasons, reason),
        adjusted=plan.adjusted | {regime},
    )


def refuse_backward(knowledge: Knowledge, x: str, y: str) -> None:
    """Refuse a question that the user's own statements rule out."""
    if knowledge.forbids_path(x, y):
        raise InputError(
            f"The knowledge puts the outcome {quote(y)} before the treatment {quote(x)}, or rules "
            "out that the treatment causes it. Name the treatment first, or correct the knowledge."
        )


def from_knowledge(names: NameSet, knowledge: Knowledge, x: str, y: str) -> Plan | None:
    """The plan, if what the user stated is enough."""
    roles = Roles(FirmGraph.from_edges((), sorted(names)), knowledge, x, y)
    return from_roles(roles) if roles.directed and not roles.unplaced else None


def from_result(result: ResultData, names: NameSet, knowledge: Knowledge, x: str, y: str) -> Plan:
    """The plan from a learned result, of which only the firm arrows are believed."""
    sure = sure_graph(result)
    arrows = [e for e in sure.edges if e.symbol == "--" or not knowledge.forbids(e.a, e.b)]
    lines = (e._replace(at_b=e.at_a) for e in set(sure.edges).difference(arrows))
    sure = FirmGraph.from_edges([*arrows, *lines], sorted(names), sure.hidden)
    roles = roles_in(sure, result.notes, knowledge, x, y)
    if roles.randomised or (result.graph.kind in ("dag", "pattern") and not sure.hidden):
        return from_roles(roles)
    advice = advise(result, x, y)
    if not advice.reliance.settled or not advice.sets.has_effect or advice.sets.optimal is None:
        reason = advice.sets.reason or "The table does not settle which way the effect would run."
        return _confounded(reason, x, y)
    return _with_hidden_causes(advice.sets, roles.adjusted)


def roles_in(sure: FirmGraph, notes: Iterable[Note], known: Knowledge, x: str, y: str) -> Roles:
    """The roles in a learned graph, where a column and its copies are one variable.

    Adjusting for a copy of the treatment, the outcome or a mediator would hide the effect.
    """
    first = originals_of(notes)
    asked = {first.get(name, name): name for name in (x, y)}
    kept = {name: asked.get(first.get(name, name), first.get(name, name)) for name in sure.nodes}
    kept = {name: other for name, other in kept.items() if name not in (other, x, y)}
    if not kept:
        return Roles(sure, known, x, y)
    arrows, lines = (
        {(kept.get(a, a), kept.get(b, b)) for a, b in pairs}
        for pairs in (sure.directed, sure.undirected)
    )
    arrows -= {(b, a) for a, b in arrows}
    lines = {(min(pair), max(pair)) for pair in lines if not {pair, pair[::-1]} & arrows}
    edges = [
        *(Edge(a, b) for a, b in arrows),
        *(Edge(a, b, TAIL, TAIL) for a, b in lines if a != b),
    ]
    nodes = [name for name in sure.nodes if name not in kept]
    return Roles(FirmGraph.from_edges(edges, nodes, sure.hidden), known.transferred(kept), x, y)


def from_graph(graph: SeparatingGraph, knowledge: Knowledge, x: str, y: str) -> Plan:
    """The plan from a graph whose arrows are taken as they are."""
    sets = Adjustment(graph, x, y)
    for edge in graph.edges:
        bans = {"->": knowledge.forbids, "<->": knowledge.forbids_confounding}
        if edge.symbol in bans and bans[edge.symbol](edge.a, edge.b):
            raise InputError(f"The graph has {edge}, which the knowledge rules out. Correct one.")
    if isinstance(graph, Dag | Admg):
        return _from_arrows(graph, x, y)
    if isinstance(graph, Pattern) and not graph.hidden:
        return _from_class(graph, knowledge, x, y)
    if x in knowledge.exogenous:
        return from_roles(Roles(FirmGraph.from_edges((), graph.variables), knowledge, x, y))
    if sets.optimal is None or not sets.has_effect:
        return _confounded(sets.reason or _absent_path(x, y), x, y)
    return _with_hidden_causes(sets, sets.optimal)


def from_roles(roles: Roles) -> Plan:
    """Adjust for all that may be a confounder and cannot be a mediator."""
    x, y = quote(roles.x), quote(roles.y)
    reasons = [f"Nothing causes {x}, so it has no confounders."] * roles.randomised
    purpose = ", which only narrows the interval" if roles.randomised else ""
    later = roles.later - roles.doubtful
    for names, why in (
        (roles.adjusted & roles.before, f"Adjusted for, as coming before {x}{purpose}"),
        (roles.adjusted - roles.before, f"Adjusted for, as on no path of links from {x} to {y}"),
        (roles.instruments, f"Not adjusted for, as reaching {y} only through {x}"),
        (later, f"Not adjusted for, as possible effects of {x}"),
        (roles.doubtful, f"May be confounders, or may be effects of {x}"),
    ):
        reasons += [f"{why}: {listed(sorted(names), 20)}."] * bool(names)
    if roles.backward:
        reasons.append(f"The graph suggests that {y} causes {x}, and the effect is then zero.")
    elif not roles.directed:
        reasons.append(f"Nothing settles whether {x} causes {y} or {y} causes {x}.")
    return Plan(
        "randomised" if roles.randomised else "adjustment",
        tuple(reasons),
        roles.adjusted,
        doubtful=roles.doubtful,
        directed=roles.directed,
        question="" if roles.settled else roles.question,
    )


def _from_class(graph: Pattern, knowledge: Knowledge, x: str, y: str) -> Plan:
    """A class of DAGs is nearly always learned, so its absent links are not believed."""
    links = [pair for a, b in graph.undirected for pair in ((a, b), (b, a))]
    known = {(a, b) for a, b in links if knowledge.forbids(b, a) and not knowledge.forbids(a, b)}
    loose = (pair for pair in graph.undirected if not {pair, pair[::-1]} & known)
    closed = Pattern(*meek_closure([*graph.directed, *known], loose), graph.nodes)
    plan = from_roles(Roles(closed, knowledge, x, y))
    caution = (
        "The graph's arrows were taken as true. If it was learned, give the result in its place, "
        "so that only firm arrows count."
    )
    return replace(plan, reasons=(*plan.reasons, caution))


def _from_arrows(graph: Dag | Admg, x: str, y: str) -> Plan:
    reasons: tuple[str, ...] = ()
    if y not in graph.descendants(x):
        zero = Plan("no path", (f"In the graph, no path leads from {quote(x)} to {quote(y)}.",))
        if y in graph.ancestors(x):
            return zero
        graph = Admg([*graph.directed, (x, y)], graph.bidirected, graph.nodes, graph.hidden)
        if not Adjustment(graph, x, y).exists:
            return zero
        reasons = (f"{_absent_path(x, y)} The estimate allows for one.",)
    sets = Adjustment(graph, x, y)
    if sets.optimal is not None:
        plan = _with_hidden_causes(sets, sets.optimal)
        return replace(plan, reasons=(*reasons, *plan.reasons))
    blocked = f"No adjustment is valid. {sets.reason}"
    if route := identification.front_door(graph, x, y):
        through = f"The whole effect passes through {listed(sorted(route.through))}."
        return Plan("front door", (blocked, through), routes=(route,))
    if routes := tuple(identification.instruments(graph, x, y)):
        return Plan("instrument", (blocked,), routes=routes)
    return _confounded(f"{sets.reason} The graph has no front door and no instrument.", x, y)


def _with_hidden_causes(sets: Adjustment, preferred: NameSet) -> Plan:
    chosen = preferred if sets.is_valid(preferred) else sets.optimal or frozenset()
    reasons = ["In the graph, no back-door path is open, so no adjustment is needed."]
    if chosen:
        names = listed(sorted(chosen), 20)
        reasons = [f"Adjusted for, to block back-door paths or to narrow the interval: {names}."]
    if sets.forbidden:
        names = listed(sorted(sets.forbidden), 20)
        reasons.append(f"Not adjusted for, as on a causal path or caused by one: {names}.")
    return Plan("adjustment", tuple(reasons), chosen)


def _absent_path(x: str, y: str) -> str:
    return f"The graph has no path from {quote(x)} to {quote(y)}, but it may lack a weak one."


def _confounded(reason: str, x: str, y: str) -> Plan:
    question = (
        f"Is there a measured variable that moves {quote(x)}, and has no other bearing on "
        f"{quote(y)}? Draw it in a graph as an instrument, or measure the common cause. If "
        f"{quote(x)} was randomised, state `not * -> {quote(x)}`."
    )
    return Plan(None, (reason,), question=question)
