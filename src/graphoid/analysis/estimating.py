"""``effect``: from a table, and a graph, knowledge or neither, to a number with an interval."""

import os
from dataclasses import replace
from typing import Any, Unpack

from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.effects import plans
from graphoid.effects.estimating import estimate
from graphoid.effects.outcome import outcome_view
from graphoid.effects.questions import pose
from graphoid.effects.rows import unusable_design
from graphoid.formats.knowledge_files import read_knowledge
from graphoid.graphs.graph import not_a_graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.context import refuse_series, regime_of
from graphoid.results.data import ResultData
from graphoid.results.effect import Effect
from graphoid.results.outcome import OutcomeView
from graphoid.results.reliance import stated
from graphoid.tables.reading import read_requested
from graphoid.tables.request import ReadOptions, Request
from graphoid.tables.table import Covariance, Table

_OPTIONS = ("graph", "knowledge", "among", "level", "baseline", "event", "learner", "seed")


@single_threaded_blas
def effect(
    data: Any,
    treatment: str,
    outcome: str,
    graph: SeparatingGraph | ResultData | PathLike | None = None,
    knowledge: Knowledge | PathLike | None = None,
    among: str = "all",
    *,
    level: object = None,
    baseline: object = None,
    event: object = None,
    learner: Any = None,
    seed: int = 0,
    **reading: Unpack[ReadOptions],
) -> Effect:
    """Estimate what a treatment does to an outcome, or say what must be known first.

    Parameters
    ----------
    data
        Anything that ``read_table`` takes, but for a covariance matrix.
    treatment, outcome
        The names of two columns.
    graph
        The causes that you assume, or a learned result, or the path of either. Without it, a graph
        is learned if the knowledge does not say what came before the treatment.
    knowledge
        Tiers, edges and what is randomised, or the path of a file of them.
    among
        ``"all"`` for the average effect, or ``"treated"`` for that on the rows at ``level``.
    level, baseline
        The two levels of the treatment to compare. The default is the last against the first, or
        against one with a name such as ``control``.
    event
        The level of the outcome whose chance is wanted.
    learner
        A scikit-learn regressor, or a regressor and a classifier, in place of the splines.
    seed
        Fixes the folds, and the search for a graph.
    reading
        Options for ``read_table``, such as ``kinds`` or ``drop``.
    """
    if not hasattr(seed, "__index__") or seed < 0:
        raise InputError(f"seed must be a whole number from 0, not {seed!r}.")
    source, known = _graph(graph), _knowledge(knowledge)
    table = _table(data, Request.of(reading, _OPTIONS), source)
    if not isinstance(table, Table):
        raise InputError("An effect needs rows, which a matrix lacks. Give the table itself.")
    if obstacle := unusable_design(table):
        raise InputError(obstacle)
    question = pose(table, treatment, outcome, among, level, baseline, event)
    known = known.matched(table.names, table.notes)
    plan, notes = _plan(table, source, known, question.treatment.name, question.outcome.name, seed)
    found = estimate(table, question, plans.within(plan, regime_of(source)), learner, seed)
    return replace(found, notes=(*found.notes, *notes, *known.notes, *table.notes))


@single_threaded_blas
def causes_of(
    result: ResultData, data: Any, outcome: str, *, seed: int = 0, **reading: Unpack[ReadOptions]
) -> OutcomeView:
    """See a result from one variable: its likely causes with their effects, and its other links.

    ``data`` is the table that it was learned from, and ``reading`` is as for ``read_table``.
    """
    if not isinstance(result, ResultData):
        raise not_a_graph(result, "a result of learn")
    table = _table(data, Request.of(reading, ["seed"]), result)
    _refuse_unmatched(result.graph, table)
    return outcome_view(result, table, outcome, seed)


def _table(data: Any, request: Request, source: object) -> Table | Covariance:
    """Read the data. The weights, groups and regimes that a result was learned with still hold."""
    refuse_series(source, "An estimate of an effect")
    regime = regime_of(source)
    if isinstance(source, ResultData) and not isinstance(data, Table | Covariance):
        weights, group = (source.settings.get(key) for key in ("weights", "group"))
        if isinstance(weights, str) and not request.weights:
            request = replace(request, weights=weights)
        if isinstance(group, str) and not request.group:
            request = replace(request, group=group)
        if regime and not request.regime and regime not in request.drop:
            kinds = {regime: "categorical", **request.kinds}
            request = replace(request, kinds=kinds, keep=(*request.keep, regime))
    table = read_requested(data, request)
    if (
        regime
        and isinstance(table, Table)
        and not (regime in table.names or unusable_design(table))
    ):
        raise InputError(
            f"The result was learned with the regime {quote(regime)}, which may be a confounder. "
            "Keep that column in the table."
        )
    return table


def _refuse_unmatched(graph: SeparatingGraph, table: Table | Covariance) -> None:
    if lacking := sorted(set(graph.variables).difference(table.names)):
        raise InputError(
            f"The graph has {listed(lacking, 30)}, for which the table has no usable column. "
            "Rename them to match, or mark unmeasured nodes as hidden."
        )


def _graph(graph: object) -> SeparatingGraph | ResultData | None:
    if isinstance(graph, str | os.PathLike):
        from graphoid.analysis.saved import read_for_questions

        return read_for_questions(graph)
    if isinstance(graph, Knowledge):
        raise InputError("The fourth argument is the graph. Write knowledge=.")
    if graph is None or isinstance(graph, SeparatingGraph | ResultData):
        return graph
    raise not_a_graph(graph, "a graph or a result")


def _knowledge(knowledge: object) -> Knowledge:
    if isinstance(knowledge, str | os.PathLike):
        return read_knowledge(knowledge)
    if isinstance(knowledge, Knowledge | None):
        return knowledge or Knowledge()
    raise InputError(f"knowledge is a path or a Knowledge, not a {type(knowledge).__name__}.")


def _plan(
    table: Table,
    source: SeparatingGraph | ResultData | None,
    known: Knowledge,
    x: str,
    y: str,
    seed: int,
) -> tuple[plans.Plan, list[Note]]:
    names, notes = frozenset(column.name for column in table.columns), []
    names -= {regime_of(source)}
    if source is not None:
        graph = source.graph if isinstance(source, ResultData) else source
        _refuse_unmatched(graph, table)
        if isinstance(source, ResultData):
            known += stated(source)
        learned = isinstance(source, ResultData) and source.rows > 0
        spare = names.difference(source.names if isinstance(source, ResultData) else graph.nodes)
        spare = spare.difference(known.variables if learned else ())
        if lacking := {x, y} - (names - spare):
            raise InputError(f"The graph has no node for {listed(sorted(lacking))}.")
        if spare:
            text = (
                f"The graph has no node for {listed(sorted(spare))}, so the estimate ignores them."
            )
            notes.append(Note("unused-columns", text, tuple(sorted(spare))))
        names = names - spare - set(graph.hidden)
        if not learned:
            plans.refuse_backward(known, x, y)
            return plans.from_graph(graph, known, x, y), notes
    hidden = isinstance(source, ResultData) and (source.graph.kind == "pag" or source.graph.hidden)
    plans.refuse_backward(known, x, y)
    if not hidden and (plan := plans.from_knowledge(names, known, x, y)):
        return plan, notes
    if not isinstance(source, ResultData):
        from graphoid.analysis.learning import learn

        source = learn(table, known, seed=seed)
    return plans.from_result(source, names, known, x, y), notes
