"""Where a column's own values end, and wild cells or codes for "unknown" begin."""

import re
from itertools import product

import numpy as np
from scipy.special import exprel, ndtr, ndtri

from graphoid.core._runtime.kernels import Flags, Floats
from graphoid.stats.sufficient.columns import unit_rows

_USUAL_CODE = re.compile(r"9+[5-9]|99+\d|([5-8])\1+|255|32767|65535")
_MOST_CODES = 4  # at each end of a column
_CODE_SCORE = 50.0  # so far out that no witness bears a code out
_OWN_VALUES = 5  # different ones at least, to show where a column lies
_CODE_GAP = 5  # times the width of the four fifths nearest to a code: a tail has no such gap
_MOST_CODED, _MOST_ZEROS = 0.7, 0.2  # of the rows. More zeros mean "none" rather than "unknown".
_LADDER_STEPS, _UNEVEN = 20, 1.5  # fewer steps, so much above the least on average, are as of doses
_FORETOLD, _ZERO_FORETOLD = 0.1, 0.3  # of the variance, which refusals to answer seldom reach
_CLEAR = 30  # as a chi-square, which chance does not reach among thousands of columns
_NINES = 10.0 ** np.arange(2, 13) - 1  # a code even in one cell, if it is twice the next value
_FENCE = 5.5  # as a normal score, which one cell in 50 million passes
_FEWEST_DOUBTED = 3  # cells at each end that may be errors, even in a short column
_FARTHEST = 100.0  # times the top percent's distance from the median: no tail is longer
_KNOTS = ndtr(np.linspace(-4.5, 4.5, 181))


def _codes(ordered: Floats) -> tuple[int, int]:
    """How many cells at each end hold codes such as 998 and 999: a few repeated, far-off values."""
    count = len(ordered)
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] > ordered[:-1], [True]]))
    ends = range(min(_MOST_CODES, len(starts) - 1 - _OWN_VALUES), -1, -1)
    lows = [low for low in ends if not low or starts[low] > low]
    highs = [high for high in ends if not high or count - starts[-1 - high] > high]
    for low, high in product(lows, highs):
        inner = starts[low : len(starts) - high]
        if not low + high or len(inner) <= _OWN_VALUES:
            continue
        rest, below, above = ordered[inner[0] : inner[-1]], inner[0], count - inner[-1]
        fifth = len(rest) // 5
        near_low, near_high = rest[-1 - fifth] - rest[0], rest[-1] - rest[fifth]
        if low and not 0 < _CODE_GAP * near_low < rest[0] - ordered[below - 1]:
            continue
        if high and not 0 < _CODE_GAP * near_high < ordered[-above] - rest[-1]:
            continue
        only_zeros = not (ordered[:below].any() or ordered[count - above :].any())
        share = _MOST_ZEROS if only_zeros else _MOST_CODED
        steps = np.diff(ordered[inner[:-1]])
        ladder = len(steps) < _LADDER_STEPS and steps.mean() > _UNEVEN * steps.min()
        if below + above < share * count and not ladder:
            return int(below), int(above)
    return 0, 0


def _upper_fence(ordered: Floats) -> float:
    """Where the upper tail ends, if it keeps growing as it does up to its top percent.

    The tail is taken as Tukey's g distribution, whose quantile at the normal score z lies
    (exp(g z) - 1) / g above the median: normal for g = 0, and log-normal otherwise. The quantile
    at z gives one g beside that at z / 2, and another beside that at -z. The larger counts, and no
    cell in the top percent has a say.
    """
    count = len(ordered)
    median, top = ordered[count // 2], max(count // 100, min(_FEWEST_DOUBTED, count // 8))
    z = ndtri(1 - (top + 0.5) / count)
    reach, half = ordered[-1 - top] - median, ordered[int(ndtr(z / 2) * count)] - median
    if reach <= 0:
        return np.inf
    upward, skew = reach / np.maximum([half, median - ordered[top]], reach / _FARTHEST)
    g = np.log(max(max(upward - 1, 1) ** 2, skew)) / z
    growth = min(_FENCE / z * exprel(g * _FENCE) / exprel(g * z), _FARTHEST)
    body = (ordered[top : count - top] - median) / reach  # a cap shortens a tail, but not the body
    fence = median + reach * max(growth, _FENCE * np.sqrt(np.mean(body**2)))
    far = ordered[ordered > median + reach * _FENCE / z]
    nines = far[np.isin(np.abs(far), _NINES)]
    if len(nines) and nines[0] - median > 2 * (ordered[ordered < nines[0]][-1] - median):
        fence = min(fence, (median + nines[0]) / 2)
    return float(fence)


def survey(column: Floats, seek_codes: bool = True) -> tuple[float, float, Floats, Floats]:
    """A column's centre and spread without its suspect cells, and then its fences and knots."""
    cells = np.sort(column[~np.isnan(column)])
    below, above = _codes(cells) if seek_codes else (0, 0)
    ordered = cells[below : len(cells) - above]
    fences = np.array([-_upper_fence(-ordered[::-1]), _upper_fence(ordered)])
    points = np.unique(ordered[(_KNOTS * len(ordered)).astype(int)])
    ranks = np.searchsorted(ordered, points) + np.searchsorted(ordered, points, side="right")
    scores = ndtri(ranks / (2 * len(ordered)))
    if below:
        fences[0] = max(fences[0], (cells[below - 1] + ordered[0]) / 2)
        points, scores = np.append(cells[below - 1], points), np.append(-_CODE_SCORE, scores)
    if above:
        fences[1] = min(fences[1], (cells[-above] + ordered[-1]) / 2)
        points, scores = np.append(points, cells[-above]), np.append(scores, _CODE_SCORE)
    inside = ordered[(ordered >= fences[0]) & (ordered <= fences[1])]
    centre, reach = inside.mean(), (inside[-1] - inside[0]) or 1.0
    spread = float(((inside - centre) / reach).std() * reach) or 1.0
    knots = np.array([(points - centre) / spread, scores])
    return float(centre), spread, (fences - centre) / spread, knots


def has_codes(knots: Floats) -> bool:
    """Whether a survey found codes."""
    return bool(np.abs(knots[1]).max() == _CODE_SCORE)


def real_extreme(column: Floats, suspect: Flags, others: Floats) -> float | None:
    """What passed for a code, if it is a real value, such as a timeout, a cap or "no income".

    It is if it is not written as codes are, and another column foretells it well. A zero is often
    either, so it must be foretold very well. ``others`` has the trusted cells as unit rows.
    """
    if suspect.all() or not suspect.any():
        return None
    values, counts = np.unique(column[suspect], return_counts=True)
    value = values[counts.argmax()]
    digits = f"{abs(value):.12g}".replace(".", "")
    if _USUAL_CODE.fullmatch(digits) or value < 0 <= np.nanmin(column[~suspect]):
        return None
    shared = others @ unit_rows(1.0 * (column == value)[None])[0]
    needed = max(_FORETOLD if value else _ZERO_FORETOLD, _CLEAR / len(column))
    return float(value) if (shared**2).max() > needed else None
