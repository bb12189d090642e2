"""The way of a table through ``learn``: read, clean, add up, search, check and weigh."""

from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from graphoid.analysis.cluster import watched
from graphoid.analysis.designs.given import lags_for, past_among
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.found import Assessment, Found
from graphoid.analysis.pipelines.surplus_links import with_surplus
from graphoid.analysis.result import Result
from graphoid.core._runtime.kernels import sized
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.notes import originals_of
from graphoid.results.evidence import Evidence, signed
from graphoid.stats.preparation import refuse_design, statistics_of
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
_CALLS = 5  # the work comes in many calls, between which a kernel can move to compiled code


def sized_for(table: Table | Covariance) -> AbstractContextManager[None]:
    """Say how much work a table is, so that a small one need not wait for the compiler."""
    size, rows = len(table.names), table.rows if isinstance(table, Table) else 0
    return sized(size * (rows + _CELLS_A_PAIR * size) / _CALLS)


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

        if isinstance(table, Table):
            refuse_design(table, "The view from an outcome", ("time", "regime"))
        outcome_name(table, options.outcome)  # a misspelt name should not cost a search
    past = past_among(knowledge.variables, table)
    knowledge = knowledge.matched((*table.names, *past), table.notes)
    demanded = [name for pair in (*knowledge.required, *knowledge.linked) for name in pair]
    demanded += [name for statement in knowledge.statements for name in statement.variables]
    module, function = _PIPELINES.get(options.structure, ("causal", "find_causal"))
    pipeline = getattr(import_module(f"graphoid.analysis.pipelines.{module}"), function)
    with sized_for(table):
        statistics = statistics_of(table, needed=set(demanded), known=knowledge, executor=executor)
        dataset = statistics.dataset
        known, study = knowledge.transferred(originals_of(dataset.notes)), None
        if options.lags or options.targets or (isinstance(table, Table) and table.design):
            from graphoid.analysis.designs.pipeline import find_in_study
            from graphoid.stats.designs.study import study_for

            least = lags_for(past, options.lags)
            study = study_for(statistics, options.lags, options.targets, least)
        elif dataset.inflation:
            from graphoid.analysis.designs.vetting import vetted

            statistics = vetted(statistics, known, options.seed)
        found: Found = (
            find_in_study(pipeline, study, known, options)
            if study
            else pipeline(statistics, known, options)
        )
        notes = [*knowledge.notes, *dataset.notes, *(study.notes if study else ())]
        notes += [*treatment_notes(statistics if study else found.statistics), *found.notes]
        notes += sign_notes(dataset, signed(found.evidence))
        evidence, alternatives = found.evidence, tuple[Evidence, ...]()
        if options.bootstrap:
            from graphoid.analysis.bootstrap import bootstrapped

            evidence, alternatives, note = bootstrapped(
                found, options, executor, study.rows if study else None
            )
            notes.append(note)
    found = with_surplus(found, dataset.notes, knowledge, options.structure)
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
        effective_rows=min(
            table.rows, found.statistics.dataset.independent_rows / found.dispersion
        ),
        targets=found.targets,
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
