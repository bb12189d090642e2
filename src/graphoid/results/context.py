"""What a learned graph takes as given: the regime of each row, and the past of a series.

The graph has no node for the regime, and no links among the past nodes. Either can confound, so
they are put back before it answers a question.
"""

from graphoid.core.errors import InputError
from graphoid.core.lags import unlagged
from graphoid.graphs.graph import Pair
from graphoid.graphs.kinds import Admg
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.data import ResultData

UNKNOWN_PAST = "The graph says nothing of how the past nodes depend on each other."


def regime_of(result: object) -> str | None:
    """The column of regimes that a result was learned with."""
    name = result.settings.get("regime") if isinstance(result, ResultData) else None
    return name if isinstance(name, str) else None


def regime_arrows(result: ResultData) -> list[Pair]:
    """An arrow from the column of regimes to each variable whose mechanism differs in one."""
    regime, targets = regime_of(result), set[str]().union(*result.targets.values())
    return [(regime, name) for name in result.graph.nodes if regime and name in targets]


def past_of(result: ResultData) -> list[str]:
    """The nodes that are earlier values."""
    nodes = result.graph.nodes if result.settings.get("time") else ()
    return [name for name in nodes if unlagged(name)[1]]


def in_context(result: ResultData, graph: SeparatingGraph, *, past: bool = True) -> SeparatingGraph:
    """A graph on a result's nodes, with the regime, and a hidden cause of all the ``past``."""
    regime, earlier = regime_of(result), "(the shared past)"
    history = [(earlier, name) for name in past_of(result) if past]
    if not (regime or history):
        return graph
    arrows = [*graph.member.directed, *regime_arrows(result), *history]
    hidden = [*graph.hidden, *([earlier] if history else [])]
    return Admg(arrows, (), [*graph.nodes, *([regime] if regime else [])], hidden)


def refuse_series(result: object, task: str) -> None:
    """Stop if this is the result of a time series."""
    if isinstance(result, ResultData) and past_of(result):
        raise InputError(
            f"{task} cannot allow for time, and this result was learned from a time series. "
            "`graphoid adjust` gives the variables to adjust for in a model of your own."
        )
