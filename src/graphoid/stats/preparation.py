"""The one path from a typed table to a sample that every analysis uses."""

from collections.abc import Collection, Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError, LimitError
from graphoid.core.knowledge import Knowledge
from graphoid.stats.preprocess.ratings import with_ratings_as_amounts
from graphoid.stats.preprocess.scale_choice import choose_scales
from graphoid.stats.preprocess.surplus import surplus_columns
from graphoid.stats.sample import CategoricalSample, MatrixSample, NumericSample, Sample
from graphoid.stats.sufficient.counts import count_table
from graphoid.stats.sufficient.moments import moments_of, summarise_table
from graphoid.stats.sufficient.terms import Terms, indicated_levels
from graphoid.tables.table import Column, Covariance, Table

MOST_GRAM_COLUMNS = 32_000  # such a matrix takes 8 GB
MOST_BITS = 64_000_000_000  # rows times levels in a categorical table, which also take 8 GB


@single_threaded_blas
def prepare(
    table: Table | Covariance,
    *,
    only: Collection[str] | None = None,
    needed: Collection[str] = (),
    known: Knowledge | None = None,
    executor: Executor | None = None,
) -> Sample:
    """Choose scales, set wild cells and redundant columns aside, and summarise.

    ``only`` limits the columns. One in ``needed`` stays even if others determine it. Among columns
    that determine each other, ``known`` may say which came first.
    """
    names = table.names if isinstance(table, Covariance) else [c.name for c in table.columns]
    names = sorted(names if only is None else set(only).intersection(names))
    if not names:
        raise InputError("Every column is constant or empty, so there is nothing to learn from.")
    sample = _sample_of(table, names, executor)
    surplus = {
        name: note
        for name, note in surplus_columns(sample, known or Knowledge())
        if name not in needed
    }
    final = with_ratings_as_amounts(table) if isinstance(table, Table) else table
    if surplus or final is not table:
        sample = _sample_of(final, sorted(set(names).difference(surplus)), executor)
    return replace(sample, notes=(*final.notes, *surplus.values()))


def _sample_of(
    table: Table | Covariance, names: Sequence[str], executor: Executor | None
) -> Sample:
    if isinstance(table, Covariance):
        columns = tuple(Column(name, "continuous") for name in table.names)
    else:
        columns = table.columns
    position = {column.name: i for i, column in enumerate(columns)}
    source = np.array([position[name] for name in names], np.int64)
    if isinstance(table, Covariance):
        matrix = table.matrix[np.ix_(source, source)]
        matrix = matrix / np.sqrt(np.diag(matrix)) / np.sqrt(np.diag(matrix))[:, None]
        moments = moments_of(matrix, table.rows, Terms(len(names), {}), table.rows)
        return MatrixSample(nodes=table.names, names=tuple(names), columns=columns, summary=moments)

    levels = np.array([len(columns[i].levels) for i in source], np.int64)
    scales = choose_scales(table.sample, source, levels == 0, np.isin(names, table.kept))
    values = scales.best.apply(table.sample)
    shared = {
        "nodes": table.names,
        "names": tuple(names),
        "columns": columns,
        "table": table,
        "scale": scales.best,
        "values": values,
        "levels": levels,
    }
    if levels.all():
        _check_size(int(levels.sum()) * table.rows, MOST_BITS, "rows times levels")
        summary = count_table(table, values, scales.best, levels, executor)
        return CategoricalSample(**shared, summary=summary)  # type: ignore[arg-type]
    terms = Terms(
        len(names), {v: indicated_levels(values[v]) for v in np.flatnonzero(levels).tolist()}
    )
    _check_size(terms.blocks[-1], MOST_GRAM_COLUMNS, "continuous columns and levels")
    moments, together = summarise_table(table, values, terms, scales.best, executor)
    return NumericSample(
        **shared,  # type: ignore[arg-type]
        summary=moments,
        terms=terms,
        raw_scale=scales.raw,
        normal=scales.normal,
        extremes=scales.extremes,
        together=together,
        executor=executor,
    )


def _check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise LimitError(
            f"The table has {size:,} {what}, and the limit is {most:,}. "
            "Choose fewer columns, or merge rare levels."
        )
