"""The one path from a typed table to the statistics that every analysis uses."""

from collections.abc import Collection
from concurrent.futures import Executor
from dataclasses import replace

from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import quote
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.citests.tested_model import TestedModel
from graphoid.stats.dataset import dataset_of
from graphoid.stats.designs.neighbours import with_dependent_rows
from graphoid.stats.preprocess.ratings import with_ratings_as_amounts
from graphoid.stats.preprocess.surplus import surplus_columns
from graphoid.stats.sufficient.statistics import Statistics, summarise
from graphoid.tables.request import option
from graphoid.tables.table import Covariance, Table


@single_threaded_blas
def statistics_of(
    table: Table | Covariance,
    *,
    only: Collection[str] | None = None,
    needed: Collection[str] = (),
    known: Knowledge | None = None,
    executor: Executor | None = None,
) -> Statistics:
    """Choose scales, set outliers and redundant columns aside, and summarise.

    ``only`` limits the columns. One in ``needed`` stays even if others determine it. Among columns
    that determine each other, ``known`` may say which came first. A table with no design is
    examined for rows that depend on their neighbours. One with a design goes on to ``study_of``.
    """
    names = set(table.names if isinstance(table, Covariance) else (c.name for c in table.columns))
    names = names if only is None else names.intersection(only)
    if not names:
        raise InputError("Every column is constant or empty, so there is nothing to learn from.")
    if isinstance(table, Table) and not (
        table.design and table.design.columns.keys() - {"weights"}
    ):
        table = with_dependent_rows(table)
    statistics = summarise(dataset_of(table, names), executor)
    surplus = {
        name: note
        for name, note in surplus_columns(statistics, known or Knowledge())
        if name not in needed
    }
    final = with_ratings_as_amounts(table) if isinstance(table, Table) else table
    if surplus or final is not table:
        statistics = summarise(dataset_of(final, names.difference(surplus)), executor)
    notes = (*final.notes, *surplus.values())
    return replace(statistics, dataset=replace(statistics.dataset, notes=notes))


def as_one_sample(statistics: Statistics, task: str) -> Statistics:
    """Allow for groups and weights, for a ``task`` that can take no times and no regimes."""
    table = statistics.dataset.source
    if not (isinstance(table, Table) and table.design):
        return statistics
    refuse_design(table, task, ("time", "regime"))
    from graphoid.stats.designs.study import study_of

    study = study_of(statistics)
    notes = (*statistics.dataset.notes, *study.notes)
    return replace(study.statistics, dataset=replace(study.statistics.dataset, notes=notes))


def refuse_design(table: Table, task: str, roles: Collection[str]) -> None:
    """Stop if the table was read with one of these options."""
    for role in roles:
        if table.design and role in table.design.columns:
            raise InputError(
                f"{task} cannot allow for {option(role)}. "
                f"To ignore {quote(table.design.columns[role])}, use {option('drop')}."
            )


def prepare(table: Table | Covariance) -> TestedModel:
    """A table as a dependency model, which answers by statistical tests."""
    statistics = as_one_sample(statistics_of(table), "A search by tests")
    dataset = statistics.dataset
    return TestedModel(tuple(sorted(dataset.names)), CITest(statistics), notes=dataset.notes)
