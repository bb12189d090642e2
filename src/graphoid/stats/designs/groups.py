"""Rows that share a group: each amount is compared with its own group's level.

That removes whatever a group's rows have in common, hidden causes too. A column that is constant
within groups can show only in the levels, so a trace of them is kept: enough for its own tests,
whose penalties shrink to match, and too little to link any two columns that vary.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.stats.designs.inflation import band_inflation, numbers_of
from graphoid.stats.designs.rows import Rows
from graphoid.stats.sufficient.terms import indicated_levels, indicators
from graphoid.tables.table import Inflation

_TRACE = 2.0  # the most χ² that the kept levels can add to a pair of varying columns
_LEAST_WITHIN = 0.25  # of the rows must be a group's second or later, or centring loses too much
_MOST_LEVELS = 30  # of a varying category, whose effects stay in the amounts
_LEAST_FACTOR = 0.01  # under which a penalty would drown in rounding


def _sums(values: Floats, groups: Ints) -> Floats:
    sums = [np.bincount(groups, row) for row in values]
    return np.reshape(sums, (len(values), groups.max() + 1))


def group_means(values: Floats, groups: Ints) -> Floats:
    """For each cell, the mean of its group's observed cells."""
    seen = ~np.isnan(values)
    counts = np.bincount(groups) if seen.all() else _sums(seen.astype(float), groups)
    return np.take(_sums(np.where(seen, values, 0), groups) / counts.clip(1), groups, axis=1)


def constant_columns(rows: Rows, groups: Ints) -> Flags:
    """Which columns never change within a group."""
    within = np.abs(rows.values - group_means(rows.values, groups))
    return np.asarray(~(within > 1e-9).any(axis=1))


def can_centre(groups: Ints) -> bool:
    """Whether enough rows have company in their groups."""
    return bool(np.count_nonzero(np.bincount(groups)) <= (1 - _LEAST_WITHIN) * len(groups))


def centred(rows: Rows, groups: Ints, constant: Flags) -> Rows:
    """Take the groups' levels out of the amounts that vary.

    Categories cannot be centred, so the part of a level that they explain within groups stays.
    """
    varying = [v for v in rows.amounts if not constant[v]]
    if not varying or not can_centre(groups):
        return rows
    levels = group_means(rows.values[varying], groups)
    within = np.nan_to_num(rows.values[varying] - levels)
    coded = [
        indicators(row, indicated_levels(row)[:_MOST_LEVELS])
        for column, row, fixed in zip(rows.columns, rows.values, constant, strict=True)
        if column.levels and not fixed
    ]
    if coded:
        shares = group_means(flags := np.vstack(coded), groups)
        flags = np.nan_to_num(flags - shares)
        levels -= np.linalg.lstsq(flags @ flags.T, flags @ within.T, rcond=1e-10)[0].T @ shares
    if constant.any():
        ratio = (levels.var(axis=1) / within.var(axis=1).clip(1e-12)).max()
        levels *= 1 - min(1.0, (_TRACE / len(rows)) ** 0.25 / max(ratio, 1e-12) ** 0.5)
    values = rows.values.copy()
    values[varying] -= levels
    return replace(rows, values=values)


def effective_groups(groups: Ints) -> float:
    """The number of equal groups that these are worth."""
    return len(groups) ** 2 / float(np.sum(np.bincount(groups) ** 2.0))


def _shares(groups: Ints, rows: Floats) -> Floats:
    between = (_sums(rows, groups) ** 2 / np.bincount(groups).clip(1)).sum(axis=1).clip(0, 1)
    return np.column_stack([between, 1 - between])


def group_inflation(rows: Rows, groups: Ints) -> Inflation:
    """Each pair's inflation, from how much of each column lies between the groups."""
    count, sizes = len(rows), np.bincount(groups)
    dimensions = np.array([effective_groups(groups) - 1, count - np.count_nonzero(sizes)]).clip(1)
    numbers, starts = numbers_of(rows.columns, rows.values)
    factors = band_inflation(numbers, starts, partial(_shares, groups), dimensions)
    constant = constant_columns(rows, groups)
    either = constant | constant[:, None]
    factors = np.where(either, factors.clip(_LEAST_FACTOR), factors.clip(1))
    return Inflation(factors, np.where(either, np.float32(dimensions[0]), count / factors))
