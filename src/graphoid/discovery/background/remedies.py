"""The small changes to a graph that could mend a statement that it breaks."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, lean_kernel
from graphoid.core.errors import InputError
from graphoid.core.statement import Statement
from graphoid.discovery.background.tightening import Arrow, Demand, Demands, Tightener, Trial
from graphoid.discovery.search.ordering import FORBIDDEN
from graphoid.graphs.trails import open_trail, opening_edges
from graphoid.stats.scores.dispatch import Summary, addition_costs
from graphoid.stats.scores.workspace import Workspace

_ARROWS_LOOKED_AT, _ARROWS_TRIED = 60, 5


def remedies(maker: Tightener, trial: Trial, statement: Statement) -> Iterator[Demands]:
    """Turn or cut an edge of an open trail. For a dependence, demand an edge that opens one."""
    if statement.holds:
        for a, b in open_edges(maker, trial, statement):
            yield frozenset({Demand(a, b, False), Demand(b, a, False)})
            yield frozenset({Demand(a, b, False)})
    else:
        for a, b in _openers(maker, trial, statement):
            yield frozenset({Demand(a, b, True)})
            if b < maker.size and (others := trial.families[b]):  # without making b a collider
                yield frozenset({Demand(a, b, True), *(Demand(v, b, False) for v in others)})


def open_edges(maker: Tightener, trial: Trial, statement: Statement) -> list[Arrow]:
    """The edges of one open trail, and of the paths from its colliders down to the given set."""
    dag, trail = trial.dag, open_trail(trial.dag, statement.x, statement.y, statement.given)
    assert trail is not None
    return [(maker.index[a], maker.index[b]) for a, b in opening_edges(dag, trail)]


def _openers(maker: Tightener, trial: Trial, statement: Statement) -> list[Arrow]:
    """The cheapest arrows that would open a trail, new or turned round, and two direct ones."""
    dag, given = trial.dag, statement.given

    def reach(side: tuple[str, ...]) -> list[int]:
        inside = {*side, *given}
        return [
            v
            for v, name in enumerate(maker.names)
            if name in inside or not dag.independent(side, name, given)
        ]

    def opens(arrow: Arrow) -> bool:
        kept = [edge for edge in trial.edges if edge != arrow[::-1]]
        for edges in (kept, [edge[::-1] if edge[1] == arrow[1] else edge for edge in kept]):
            with suppress(InputError):  # a cycle
                if not maker.dag_of([arrow, *edges]).independent(statement.x, statement.y, given):
                    return True
        return False

    x, y = ({maker.index[name] for name in side} for side in (statement.x, statement.y))
    ranked = _ranked_arrows(maker, trial, reach(statement.x), reach(statement.y))
    found = list(islice(filter(opens, ranked[:_ARROWS_LOOKED_AT]), _ARROWS_TRIED))
    for one, other in ((x, y), (y, x)):
        found += islice(((a, b) for a, b in ranked if a in one and b in other), 1)
    return list(dict.fromkeys(found))


@lean_kernel
def _changes(
    summary: Summary,
    workspace: Workspace,
    child: int,
    family: Ints,
    k: int,
    others: Ints,
    out: Floats,
) -> None:
    addition_costs(summary, workspace, child, family, k, others, out)


def _ranked_arrows(maker: Tightener, trial: Trial, one: list[int], other: list[int]) -> list[Arrow]:
    """The arrows between two groups that the graph lacks and the rules allow, cheapest first."""
    score, refused = maker.learned.score, maker.rules & FORBIDDEN != 0
    np.fill_diagonal(refused, True)
    for a, b, *_ in (*trial.edges, *(demand for demand in trial.demands if not demand.present)):
        refused[a, b] = True
    costs, workspace = np.full(refused.shape, np.inf), score.workspace()
    costs[np.ix_(one, other)] = costs[np.ix_(other, one)] = score.penalty.edge
    costs[refused] = np.inf
    family = np.empty(maker.size + 2, np.int64)
    for child, parents in enumerate(trial.families):
        if len(others := np.flatnonzero(np.isfinite(costs[: maker.size, child]))):
            family[: len(parents)], changes = parents, np.empty(len(others))
            score.run(_changes, workspace, child, family, len(parents), others, changes)
            costs[others, child] = changes.round(3)
    arrows = np.argwhere(np.isfinite(costs))
    return [(a, b) for a, b in arrows[np.argsort(costs[*arrows.T], kind="stable")].tolist()]
