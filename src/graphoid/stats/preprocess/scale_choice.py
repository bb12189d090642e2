"""Choosing, for each continuous column, between its raw values and the normal scores of its ranks.

The scores are those of the nonparanormal model of Liu, Lafferty and Wasserman (2009).
Ranks undo any monotone distortion, but they bend relations that were straight, and with many rows
that makes false edges. The right scale is the one on which a column's neighbours explain most of
it: normal scores maximise correlation if the columns are distorted normals, and raw values if they
are sums of independent noises. Columns that look normal are the same on both, and skip all this.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from graphoid.core._runtime.kernels import Flags, Floats, Ints, lean_kernel
from graphoid.core._runtime.threads import thread_map
from graphoid.stats.preprocess.extremes import has_codes, real_extreme, survey
from graphoid.stats.preprocess.redundancy import only_share_order
from graphoid.stats.preprocess.scale import Scale, plain_scale
from graphoid.stats.sufficient.columns import unit_rows
from graphoid.tables.table import Cells

_NORMAL_FENCE = 7.0  # standard deviations, which one normal cell in 400 billion passes
_TINY = float(np.finfo(float).tiny)  # a smaller spread has no reciprocal, and counts as none
_WITNESSES = 6  # about as many as a variable has close neighbours
_SAME_RANKS = 0.99  # of the variance: ranks may then make two columns one, as with running totals
_ROWS = 8000  # enough to tell the scales apart
_NORMAL_SKEW, _NORMAL_KURTOSIS = 4, 5  # standard errors. The kurtosis has the longer tail.
_PILED = 0.05  # of the cells at the farthest value: a common code can leave the moments normal
# Information from the witnesses, in nats for each row:
_TABLE_LEAD = 0.025  # ranks lead by less, on average, where only the noise is heavy-tailed
_MOST_LEAD = 0.5  # for one column, so that a near copy does not decide for the table
_TO_RAW, _TO_RANKS = 0.02, 0.05  # to leave the table's scale. Wrong ranks do the more harm.
_NORMAL_RESIDUALS = 0.1  # their excess kurtosis, beyond two standard errors
_UNRELATED, _VERY_SKEWED = 0.05, 3  # variance explained, and skewness: ranks then lose nothing
_NORMALITY_ROWS = 500  # with fewer, looking normal is no evidence against ranks


@dataclass(frozen=True)
class Scales:
    """The better scale, the raw one, and which variables look normal."""

    best: Scale
    raw: Scale
    normal: Flags
    extremes: Mapping[int, float] = field(default_factory=dict)  # kept, though they look like codes


@lean_kernel
def _describe(cells: Cells, source: Ints, out: Floats) -> None:
    """Write each variable's count, mean, standard deviation, skewness, kurtosis and largest z.

    The last row counts the cells that share that largest z.
    """
    for v in range(len(source)):
        column = cells[:, source[v]]
        count, total, low, high = 0, 0.0, np.inf, -np.inf
        for value in column:
            count, total = count + (value == value), total + (value if value == value else 0.0)
            low, high = value if value < low else low, value if value > high else high
        mean = total / max(count, 1)
        reach = max(high - mean, mean - low, _TINY)
        second = third = fourth = farthest = 1e-300
        for value in column:
            z = (value - mean) * (1 / reach) if value == value else 0.0
            second, third, fourth = second + z * z, third + z * z * z, fourth + z * z * (z * z)
            farthest += 1.0 if z * z > 1 - 1e-9 else 0.0
        deviation = np.sqrt(second / max(count, 1))
        out[0, v], out[1, v], out[2, v] = count, mean, deviation * reach
        out[3, v] = third / second / deviation
        out[4, v] = fourth / second / (deviation * deviation) - 3
        out[5, v], out[6, v] = 1 / deviation, farthest


def _with_knots(scale: Scale, knots: dict[int, Floats]) -> Scale:
    widths = np.zeros(len(scale.offsets), np.int64)
    widths[[v + 1 for v in knots]] = [each.shape[1] for each in knots.values()]
    joined = np.hstack([np.zeros((2, 0)), *knots.values()])
    return scale._replace(offsets=widths.cumsum(), knots=np.ascontiguousarray(joined))


def _trusted(scale: Scale, cells: Cells, continuous: Flags) -> tuple[Floats, Flags]:
    """The continuous values with 0 for each missing or suspect cell, and which those are."""
    values, suspect = scale.before_judging(cells)
    blank = suspect | np.isnan(values) | ~continuous[:, None]
    values[blank] = 0
    return values.astype(np.float32), blank


class _Fits(NamedTuple):
    """Regressions of several columns on their witnesses."""

    weights: Floats
    explained: Floats
    kurtosis: Floats  # of the residuals

    @property
    def information(self) -> Floats:
        return -np.log1p(-self.explained) / 2


def _regress(own: Floats, others: Floats, blank: Flags, witnesses: Ints) -> _Fits:
    """Regress each row of ``own`` on its witnesses among ``others``, without its blank cells."""

    def block(some: Ints) -> tuple[Floats, Floats, Floats]:
        seen, target = ~blank[some], own[some]
        given = others[witnesses[some]] * seen[:, None]
        gram = given @ given.transpose(0, 2, 1) + 1e-4 * own.shape[1] * np.eye(given.shape[1])
        weights = np.linalg.solve(gram, given @ target[:, :, None])[:, :, 0]
        squares = (target - (weights.astype(np.float32)[:, None] @ given)[:, 0]) ** 2
        left = squares.sum(axis=1, dtype=float) + 1e-9
        explained = 1 - left / ((target * target).sum(axis=1, dtype=float) + 1e-9)
        kurtosis = seen.sum(axis=1) * (squares * squares).sum(axis=1) / left**2 - 3
        return weights, explained.clip(0, 1 - 1e-9), kurtosis

    found = thread_map(block, np.array_split(np.arange(len(own)), 1 + len(own) // 32))
    return _Fits(*map(np.concatenate, zip(*found, strict=True)))


def _looks_normal(shape: Floats) -> Flags:
    count, _, _, skewness, kurtosis, largest, farthest = shape.clip(max=1e100)  # as if constant
    departure = (
        np.maximum(skewness**2 / (6 * _NORMAL_SKEW**2), kurtosis**2 / (24 * _NORMAL_KURTOSIS**2))
        * count
    )
    piled = farthest > 2 + _PILED * count
    by_chance = -ndtri(0.001 / max(count.sum(), 50_000))  # the largest z among so many cells
    allowed = max(1.0, (ndtri(0.0005 / len(count)) / 4.4) ** 2)  # for so many columns
    normal: Flags = (departure < allowed) & (largest < by_chance) & ~piled
    return normal


def normal_within(cells: Cells, source: Ints, regimes: Ints) -> Flags:
    """Which variables look normal within their regimes, whose mixture would pass for skew."""
    values, shape = cells.T[source], np.empty((7, len(source)))
    for row in values:
        seen = ~np.isnan(row)
        counts = np.bincount(regimes, seen).clip(1)
        row -= (np.bincount(regimes, np.where(seen, row, 0)) / counts)[regimes]
        spreads = np.sqrt(np.bincount(regimes, np.where(seen, row * row, 0)) / counts)
        row /= np.where(spreads > 1e-9 * spreads.max(), spreads, np.nan)[regimes]
    _describe(values.T, np.arange(len(source)), shape)
    normal: Flags = _looks_normal(shape) & (shape[0] > 0)
    return normal


def _closest(values: Floats, variables: Ints, count: int) -> Ints:
    """For each of the variables, the others most correlated with it."""

    def block(some: Ints) -> Ints:
        closeness = np.abs(values[some] @ values.T)
        closeness[np.arange(len(some)), some] = -1
        return np.sort(np.argpartition(-closeness, count - 1, axis=1)[:, :count], axis=1)

    return np.vstack(thread_map(block, np.array_split(variables, 1 + len(variables) // 256)))


def _real_extremes(scale: Scale, cells: Cells, coded: Sequence[int]) -> dict[int, float]:
    if not coded:
        return {}
    values, suspect = scale.before_judging(cells)
    others = unit_rows(np.where(suspect, np.nan, values))
    found = {v: real_extreme(cells[:, scale.source[v]], suspect[v], others) for v in coded}
    return {v: value for v, value in found.items() if value is not None}


def choose_scales(cells: Cells, source: Ints, continuous: Flags, kept: Flags) -> Scales:
    """Fix the scales from a sample. Categories keep their codes, and ``kept`` columns all cells."""
    size, shape = len(source), np.empty((7, len(source)))
    _describe(cells, source, shape)
    count, centre, spread = shape[:3]
    normal = continuous & _looks_normal(shape)
    centre[~continuous], spread[~continuous | (spread <= _TINY)] = 0, 1
    fences = np.where(continuous[:, None], [-_NORMAL_FENCE, _NORMAL_FENCE], [-np.inf, np.inf])
    odd, knots = np.flatnonzero(continuous & ~normal & (count > 0)), {}
    for v in odd.tolist():
        centre[v], spread[v], fences[v], knots[v] = survey(cells[:, source[v]], not kept[v])
    fences[kept] = -np.inf, np.inf
    raw = plain_scale(source, centre, spread, fences)
    if not knots or size == 1:
        return Scales(raw, raw, normal)

    every, cells = cells, np.asfortranarray(cells[:: -(-len(cells) // _ROWS)])
    extremes = _real_extremes(raw, cells, [v for v in knots if has_codes(knots[v])])
    for v in extremes:
        centre[v], spread[v], fences[v], knots[v] = survey(every[:, source[v]], False)
    raw = plain_scale(source, centre, spread, fences)
    as_raw, blank = _trusted(raw, cells, continuous)
    as_ranks = as_raw.copy()
    for v, (points, scores) in knots.items():
        as_ranks[v] = np.where(blank[v], 0, np.interp(as_raw[v], points, scores))
    witnesses = np.zeros((size, min(_WITNESSES, size - 1)), np.int64)
    witnesses[odd] = _closest(as_ranks, odd, witnesses.shape[1])

    def fits(own: Floats, others: Floats) -> _Fits:
        return _regress(own[odd], others, blank[odd], witnesses[odd])

    def witnessed(scale: Scale, found: _Fits) -> Scale:
        weights, explained = np.zeros(witnesses.shape), np.zeros(size)
        weights[odd], explained[odd] = found[:2]
        return scale._replace(witnesses=witnesses, weights=weights, explained=explained)

    # The whole table picks a scale, and a column leaves it only on clear evidence. Heavy-tailed
    # noise gives ranks a slight lead too, but then their residuals are far from normal.
    on_raw, on_ranks, doubt = fits(as_raw, as_raw), fits(as_ranks, as_ranks), len(cells) ** -0.5
    lead = (on_ranks.information - on_raw.information).clip(-_MOST_LEAD, _MOST_LEAD).mean()
    error = (24 / len(odd)) ** 0.5 * doubt  # of a mean kurtosis
    if lead > _TABLE_LEAD or (
        lead > 0 and on_ranks.kurtosis.mean() < _NORMAL_RESIDUALS + 2 * error
    ):
        ranked = fits(as_raw, as_ranks).information < on_ranks.information + _TO_RAW + 2 * doubt
    else:
        ranked = fits(as_ranks, as_raw).information > on_raw.information + _TO_RANKS + 2 * doubt
    tamed = np.empty((7, len(odd)))
    _describe(np.where(blank[odd], np.nan, as_raw[odd]).astype(float).T, np.arange(len(odd)), tamed)
    ranked |= (on_raw.explained < _UNRELATED) & (np.abs(tamed[3]) > _VERY_SKEWED)
    ranked &= ~_looks_normal(tamed) | (tamed[0] < _NORMALITY_ROWS)
    for at in np.flatnonzero(ranked & (on_ranks.explained > _SAME_RANKS)):
        partner = witnesses[odd[at], np.abs(on_ranks.weights[at]).argmax()]
        ranked[at] = not only_share_order(*cells[:, source[[odd[at], partner]]].T)
    raw = witnessed(raw, on_raw)
    if not ranked.any():
        return Scales(raw, raw, normal, extremes)
    as_raw[odd[ranked]] = as_ranks[odd[ranked]]
    best = _with_knots(raw, {v: knots[v] for v in odd[ranked].tolist()})
    return Scales(witnessed(best, fits(as_raw, as_raw)), raw, normal, extremes)
