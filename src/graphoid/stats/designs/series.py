"""Rows in time: trends and seasons are taken out, and each row is set beside its own past."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.lags import lagged
from graphoid.stats.designs.groups import group_means
from graphoid.stats.designs.inflation import numbers_of
from graphoid.stats.designs.rows import Rows
from graphoid.stats.sufficient.columns import unit_rows

FEWEST_ROWS = 10  # that have their whole past, for anything to be learned
MOST_CHOSEN_LAGS = 8  # a longer delay is nearly always a season, or known to the user
_ROWS_A_COLUMN = 4  # in the regression that chooses the lags
_FEWEST_TRIED = 3  # lags that the regression must have rows for, or a screen chooses instead
_SCREEN_KEEPS = 0.9  # of the rows: a screen is too rough to pay for a lag with more of them
_CHOICE_CELLS = 5_000_000  # are enough to choose them
_LEVEL = 0.01  # the chance of choosing a lag too many
_MOST_LOST = 0.3  # of the rows may be dropped for a gap in their past, before it counts as missing
_OWN_SLOPE = 30  # rows in a series, from which it gets a slope of its own
_RETURNS = 25  # a detrended random walk seems to return to its mean up to so many times
_UNIT_ROOT = 1.5  # the further inflation of two random walks, which simulation gives
_FEWEST_BLOCKS = 20  # for the bootstrap


def _basis(terms: Floats, series: Ints) -> Floats:
    """Orthonormal rows that span the terms within the series."""
    terms = terms - group_means(terms, series)
    variances, directions = np.linalg.eigh(terms @ terms.T)
    kept = variances > 1e-9 * len(series)
    basis: Floats = (directions[:, kept] / np.sqrt(variances[kept])).T @ terms
    return basis


def detrended(rows: Rows, terms: Floats, series: Ints, constant: Flags) -> tuple[Rows, Floats]:
    """Take the terms, of which the first is a straight line, out of the amounts.

    Also returns each pair's inflation. Categories keep their trends, so theirs can be large.
    Between columns that wander like random walks, a χ² has a longer tail than usual.
    """
    varying = [v for v in rows.amounts if not constant[v]]
    basis, values, sizes = _basis(terms, series), rows.values.copy(), np.bincount(series)
    line = (terms[0] - group_means(terms[:1], series)[0]) * (sizes[series] >= _OWN_SLOPE)
    for v, within in zip(
        varying, values[varying] - group_means(values[varying], series), strict=True
    ):
        seen = ~np.isnan(within)
        if seen.all():
            trend = basis @ within @ basis
        else:
            some = basis[:, seen]
            trend = np.linalg.lstsq(some @ some.T, some @ within[seen], rcond=1e-6)[0] @ basis
        if len(sizes) > 1:
            sums = (np.where(seen, each * line, 0) for each in (within - trend, line))
            shared, spread = (np.bincount(series, each) for each in sums)
            trend += (shared / spread.clip(1e-12))[series] * line
        values[v] -= trend
    numbers, starts = numbers_of(rows.columns, values)
    explained = ((numbers @ basis.T) ** 2).sum(axis=1) - len(basis) / len(rows)
    shares = np.maximum.reduceat(explained.clip(0), starts)
    # Seasons are alike, so two of them can agree as well as if they had one dimension.
    factors = len(rows) / (len(rows) - len(basis)) + len(rows) * np.outer(shares, shares) / 2
    within = unit_rows(values - group_means(values, series))
    following = np.einsum("ij,ij->i", within[:, 1:], within[:, :-1]).clip(0, 1 - 1e-9)
    wandering = following**2 * (_RETURNS / (np.median(sizes[series]) * (1 - following))).clip(0, 1)
    factors *= 1 + _UNIT_ROOT * np.outer(wandering, wandering)
    return replace(rows, values=values), factors.astype(np.float32)


def past_rows(steps: Ints, series: Ints, lags: int) -> Ints:
    """For each lag from 1 and each row, the row that lies so many steps earlier, or -1."""
    wanted = steps - np.arange(1, lags + 1)[:, None]
    at = steps.searchsorted(wanted)
    return np.where((steps[at] == wanted) & (series[at] == series), at, -1)


def usable_rows(past: Ints, series: Ints) -> Ints:
    """The rows with their whole past, or if gaps leave too few, those with some of it."""
    whole, some = (past >= 0).all(axis=0), (past >= 0).any(axis=0)
    starts = len(past) * (1 + np.count_nonzero(np.diff(series)))
    enough = whole.sum() >= (1 - _MOST_LOST) * (len(series) - starts)
    return np.flatnonzero(whole if enough else some)


def chosen_lags(
    rows: Rows, varying: Sequence[int], steps: Ints, series: Ints, inflation: float
) -> int:
    """The longest lag at which some column helps to predict another, given all shorter lags."""
    values = rows.values[varying]
    numbers, _ = numbers_of([rows.columns[v] for v in varying], values)
    size, past = len(numbers), past_rows(steps, series, MOST_CHOSEN_LAGS)
    whole = np.logical_and.accumulate(past >= 0)
    counts = whole.sum(axis=1)
    affordable = counts >= np.maximum(
        _ROWS_A_COLUMN * size * np.arange(1, len(past) + 1), counts[0] / 2
    )
    reach = int(np.count_nonzero(counts >= max(_SCREEN_KEEPS * counts[0], FEWEST_ROWS)))
    if (most := int(np.count_nonzero(affordable))) < min(reach, _FEWEST_TRIED):
        return _screened_lags(numbers, past[:reach], np.flatnonzero(whole[reach - 1]), inflation)
    if most < 2:
        return 1
    at = np.flatnonzero(whole[most - 1])
    at = at[:: 1 + len(at) // max(_CHOICE_CELLS // (size * most), 10 * size * most)]
    stacked = np.vstack([numbers[:, each] for each in (at, *past[:most, at])])
    gram = np.cov(stacked) * len(rows) + 1e-9 * np.eye(len(stacked))
    least = inflation * chdtri(1, _LEVEL / (size * size * most))
    for lags in range(most, 1, -1):
        earlier = slice(size, size * (lags + 1))
        inverse = np.linalg.inv(gram[earlier, earlier])
        slopes = inverse @ gram[earlier, :size]
        left = gram.diagonal()[:size] - np.einsum("ij,ij->j", slopes, gram[earlier, :size])
        shares = slopes[-size:] ** 2 / np.outer(inverse.diagonal()[-size:], left.clip(1e-12))
        if (len(at) - size * lags) * np.log1p(shares.max()) > least:
            return lags
    return 1


def _screened_lags(numbers: Floats, past: Ints, at: Ints, inflation: float) -> int:
    """For too many series to regress on: the longest lag of any column's one best predictor."""
    now, last = unit_rows(numbers[:, at]), unit_rows(numbers[:, past[0, at]])
    now = unit_rows(now - np.einsum("ij,ij->i", now, last)[:, None] * last)
    best = np.array([((now @ unit_rows(numbers[:, each[at]]).T) ** 2).max(axis=1) for each in past])
    least = inflation * chdtri(1, _LEVEL / (len(numbers) ** 2 * len(past))) / len(at)
    return 1 + int(best.argmax(axis=0)[best.max(axis=0) > least].max(initial=0))


def with_past(rows: Rows, varying: Sequence[int], past: Ints, usable: Ints) -> Rows:
    """The usable rows, with a further column for each lag of each varying column."""
    values = rows.values[varying]
    earlier = [np.where(at >= 0, np.take(values, at, axis=1), np.nan) for at in past[:, usable]]
    columns = [
        replace(rows.columns[v], name=lagged(rows.columns[v].name, lag))
        for lag in range(1, len(past) + 1)
        for v in varying
    ]
    return rows.take(usable).with_columns(columns, np.vstack(earlier))


def in_blocks(rows: Rows) -> Rows:
    """Let the bootstrap draw stretches of consecutive rows, unless it has enough groups to draw."""
    if rows.design.groups is not None and len(np.unique(rows.units)) >= _FEWEST_BLOCKS:
        return rows
    blocks = max(_FEWEST_BLOCKS, round(len(rows) ** 0.5))
    return replace(rows, units=np.arange(len(rows)) * blocks // len(rows))
