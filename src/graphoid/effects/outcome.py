"""The effects on one outcome of the variables that a result links to it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import thread_count, thread_map
from graphoid.core.errors import InputError
from graphoid.core.names import unknown_name
from graphoid.effects import plans
from graphoid.effects.estimating import estimate
from graphoid.effects.questions import check_outcome, find_column, pose
from graphoid.effects.rows import unusable_design
from graphoid.graphs.cuts import NameSet
from graphoid.results.context import regime_of
from graphoid.results.data import ResultData
from graphoid.results.outcome import Influence, OutcomeView
from graphoid.results.reliance import blind_spots, stated, sure_graph
from graphoid.tables.table import Covariance, Table

MOST_ESTIMATES = 12  # in each section: each takes several models, and a longer list is not read
_CELLS_AT_ONCE = 10**7  # in the estimates that run side by side, since each copies the rows


def outcome_name(table: Table | Covariance, outcome: str) -> str:
    """The outcome as the table spells it. A name that it lacks is an error."""
    if isinstance(table, Table):
        return find_column(table, outcome, "outcome").name
    if outcome not in table.names:
        raise unknown_name(outcome, table.names)
    return outcome


def outcome_view(
    result: ResultData, table: Table | Covariance, outcome: str, seed: int = 0
) -> OutcomeView:
    """Sort the variables around an outcome, and estimate the effects of the strongest."""
    y = outcome_name(table, outcome)
    if reason := blind_spots(result).get(y):
        return OutcomeView(y, remark=f"{reason} Learn again, and --drop one of the others.")
    linked = set(result.graph.adjacent(y)).difference(result.graph.hidden, blind_spots(result))
    sure = sure_graph(result)
    strength = {
        each.b if each.a == y else each.a: each.strength or 0
        for each in result.evidence
        if y in (each.a, each.b)
    }
    near = sorted(linked, key=lambda name: (-strength.get(name, 0), name))
    causes = [name for name in near if name in sure.parents(y)]
    effects = [name for name in near if name in sure.children(y)]
    unsure = [name for name in near if name in sure.neighbours(y)]
    for name in causes:  # the list grows, so the nearest come first
        above = set(sure.parents(name)).intersection(result.graph.adjacent(name))
        causes += sorted(above.difference(causes, result.graph.hidden))
    unsure = [name for name in unsure if name not in causes]
    effects += sorted(
        result.firm.descendants(y).difference([y], effects, unsure, result.graph.hidden)
    )

    remark = _obstacle(result, table, y)
    sizes = None if remark or not isinstance(table, Table) else _Sizes(table, result, y, seed)

    found = {name: Influence(name, name in linked) for name in (*causes, *unsure)}
    if sizes:
        first = [found[name] for name in (*causes[:MOST_ESTIMATES], *unsure[:MOST_ESTIMATES])]
        found |= {each.name: each for each in sizes.of_each(first, frozenset(unsure))}
    sections = (tuple(found[name] for name in names) for names in (causes, unsure))
    return OutcomeView(y, next(sections), next(sections), tuple(effects), remark)


def _obstacle(result: ResultData, table: Table | Covariance, y: str) -> str:
    if not isinstance(table, Table):
        return "The sizes of effects need rows, which a matrix lacks."
    if obstacle := unusable_design(table):
        return obstacle
    if result.graph.kind not in ("dag", "pattern") or result.graph.hidden:
        return (
            "Sizes are given only for a DAG without hidden causes. Ask `graphoid effect` for one."
        )
    try:
        check_outcome(find_column(table, y, "outcome"), None)
    except InputError:
        return "The outcome has several levels. Ask `graphoid effect` about one, with --event."
    return ""


class _Sizes:
    """Estimates the total effect of a variable, or failing that, its direct one."""

    def __init__(self, table: Table, result: ResultData, y: str, seed: int) -> None:
        self._sure, self._known, self._notes = sure_graph(result), stated(result), result.notes
        self._table, self._y, self._seed, self._regime = table, y, seed, regime_of(result)

    def of_each(self, influences: list[Influence], unsure: NameSet) -> Iterator[Influence]:
        cells = self._table.rows * len(self._table.columns)
        wave = max(1, min(thread_count(), _CELLS_AT_ONCE // cells))
        for done in range(0, len(influences), wave):
            announce("Estimating effects", done / len(influences))
            yield from thread_map(partial(self._of, unsure=unsure), influences[done : done + wave])

    def _of(self, influence: Influence, unsure: NameSet) -> Influence:
        x, y = influence.name, self._y
        roles = plans.roles_in(self._sure, self._notes, self._known, x, y)
        plan = plans.from_roles(roles)
        if held := influence.direct and not roles.settled:
            others = roles.adjusted.union(self._sure.parents(y)) - {x}
            if x in unsure:
                plan = replace(
                    plan, adjusted=others | (unsure - {x}), doubtful=frozenset(), directed=False
                )
            else:
                plan = replace(plan, adjusted=others, doubtful=unsure - others)
            plan = replace(plan, reasons=("The other causes were held fixed.",), question="")
        plan = plans.within(plan, self._regime)
        try:
            found = estimate(self._table, pose(self._table, x, y), plan, seed=self._seed)
        except InputError:  # such as a level with too few rows, which must not cost the others
            return influence
        return replace(influence, held=held and x not in unsure, effect=found)
