"""The way of a table through ``learn``: read, clean, add up, search, check and weigh."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from graphoid.analysis.cluster import watched
from graphoid.analysis.found import Assessment, Found
from graphoid.analysis.options import Options
from graphoid.analysis.result import Result
from graphoid.core._runtime.kernels import sized
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.results.evidence import Evidence, signed
from graphoid.stats.preparation import statistics_of
from graphoid.stats.preprocess.treatment import sign_notes, treatment_notes
from graphoid.tables.reading import read_requested
from graphoid.tables.table import Covariance, Table

# Each structure's module and function. Only the one that is asked for is imported.
_PIPELINES = {
    "markov": ("markov", "find_markov"),
    "latent-tree": ("latent_tree", "find_latent_tree"),
    "pag": ("pag", "find_pag"),
}
_CELLS_A_PAIR = 60  # the search's work on a pair of variables, in cells that take as long


def sized_for(table: Table | Covariance, runs: int = 1) -> AbstractContextManager[None]:
    """Say how much work a table is, so that a small one need not wait for the compiler."""
    size, rows = len(table.names), table.rows if isinstance(table, Table) else 0
    return sized(runs * size * (rows + _CELLS_A_PAIR * size))


@single_threaded_blas
def learn_from_table(
    data: Any,
    knowledge: Knowledge,
    options: Options,
    settings: Mapping[str, object],
    executor: Executor | None,
) -> Result:
    """Learn a graph of the structure that the options name."""
    executor = watched(executor)
    table = read_requested(data, options.reading, executor)
    if options.bootstrap and not isinstance(table, Table):
        raise InputError("A bootstrap needs rows, which a matrix lacks. Give the table itself.")
    if options.outcome is not None:
        from graphoid.effects.outcome import outcome_name, outcome_view

        outcome_name(table, options.outcome)  # a misspelt name should not cost a search
    knowledge = knowledge.matched(table.names)
    demanded = [name for pair in (*knowledge.required, *knowledge.linked) for name in pair]
    demanded += [name for statement in knowledge.statements for name in statement.variables]
    module, function = _PIPELINES.get(options.structure, ("causal", "find_causal"))
    pipeline = getattr(import_module(f"graphoid.analysis.{module}"), function)
    with sized_for(table, 1 + options.bootstrap):
        statistics = statistics_of(table, needed=set(demanded), known=knowledge, executor=executor)
        dataset = statistics.dataset
        originals = {n.names[1]: n.names[0] for n in dataset.notes if n.code == "copy"}
        found: Found = pipeline(statistics, knowledge.transferred(originals), options)
        notes = [*knowledge.notes, *dataset.notes, *treatment_notes(found.statistics), *found.notes]
        notes += sign_notes(dataset, signed(found.evidence))
        evidence, alternatives = found.evidence, tuple[Evidence, ...]()
        if options.bootstrap:
            from graphoid.analysis.bootstrap import bootstrapped

            evidence, alternatives, note = bootstrapped(found, options, executor)
            notes.append(note)
    result = Result(
        found.graph,
        found.structure,
        found.fit,
        tuple(notes),
        found.polytree,
        alternatives=alternatives,
        columns=dataset.columns,
        rows=table.rows,
        settings=settings,
        sample=dataset.trusted_cells,
        faint=found.faint,
        effective_rows=table.rows / found.dispersion,
    )
    result.defer(partial(_assess, found, evidence))
    if options.score is not None:  # its errors belong to this call
        result.settle()
    if options.outcome is not None:
        return replace(result, outcome=outcome_view(result, table, options.outcome, options.seed))
    return result


@single_threaded_blas
def _assess(found: Found, evidence: tuple[Evidence, ...]) -> Assessment:
    with sized_for(found.statistics.dataset.source):
        return found.assess(evidence)
