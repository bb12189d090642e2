"""A test of conditional independence for categories that stays calibrated on sparse tables.

G² is compared with a χ² whose degrees of freedom are the exact mean of G² when rows are shuffled
within each stratum. Textbook degrees of freedom are far off once cells are nearly empty.
"""

from math import exp, lgamma, log
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from graphoid.core._runtime.kernels import Floats, Ints, inner, kernel
from graphoid.stats.scores.multinomial import x_log_x
from graphoid.stats.sufficient.summary import Counts
from graphoid.stats.sufficient.tabulation import Tally, levels, tabulate

_HARMLESS = 0.3  # G² this far under the textbook freedom is insignificant under any other
_LARGE_MEAN = 25  # from here on, a series in the moments is exact enough
_MOST_MEMO = 50_000  # with more rows, few margins occur twice
_LOG_FACTORIALS = gammaln(np.arange(1, 2049))


class _Memo(NamedTuple):
    """The null means that the tests of one child and one set of given variables share.

    ``means[starts[s] + a]`` is the sum over the child's levels for a margin of a rows in stratum s,
    or negative until it is known. It holds for a test that has all the stratum's rows.
    """

    starts: Ints
    means: Floats


@inner
def _log_factorial(n: int) -> float:
    return float(_LOG_FACTORIALS[n]) if n < len(_LOG_FACTORIALS) else lgamma(n + 1)


@inner
def _mean_x_log_x(a: int, b: int, n: int) -> float:
    """The mean of k log k for the hypergeometric overlap k of a rows and b rows among n."""
    mean = a * b / n
    variance = mean * (n - a) * (n - b) / (n * (n - 1.0))
    if mean > _LARGE_MEAN:
        third = variance * (n - 2 * a) * (n - 2 * b) / (n * (n - 2.0))
        ratio = variance / mean
        return mean * log(mean) + ratio / 2 + (ratio * ratio / 4 - third / (6 * mean)) / mean
    k = max(0, a + b - n)
    top = _log_factorial(a) + _log_factorial(b) + _log_factorial(n - a) + _log_factorial(n - b)
    below = _log_factorial(k) + _log_factorial(a - k) + _log_factorial(b - k)
    chance = exp(top - _log_factorial(n) - below - _log_factorial(n - a - b + k))
    total = 0.0
    while k <= min(a, b) and (k <= mean or chance > 1e-9):
        total += chance * x_log_x(k)
        chance *= (a - k) * (b - k) / ((k + 1.0) * (n - a - b + k + 1))
        k += 1
    return total


@inner
def _mean_of_line(a: int, down: Ints, n: int, memo: _Memo, stratum: int) -> float:
    """The null mean of k log k, summed over a line of cells whose margin is a."""
    shared = len(memo.means) > 0 and memo.starts[stratum + 1] - memo.starts[stratum] == n
    if shared and memo.means[memo.starts[stratum] + a] >= 0:
        return float(memo.means[memo.starts[stratum] + a])
    total = 0.0
    for j in range(len(down)):
        if down[j] > 1:
            total += _mean_x_log_x(a, down[j], n)
    if shared:
        memo.means[memo.starts[stratum] + a] = total
    return total


@inner
def _g_squared(
    table: Ints, across: Ints, down: Ints, exact: bool, memo: _Memo
) -> tuple[float, float, int]:
    """G², its null mean (or the textbook degrees of freedom), and the rows, over all strata."""
    width, height = len(down), len(across)
    statistic, freedom, rows = 0.0, 0.0, 0
    for stratum in range(len(table) // (width * height)):
        first, n, cells = stratum * width * height, 0, 0.0
        for j in range(width):
            down[j] = 0
        for i in range(height):
            across[i] = 0
            for j in range(width):
                count = table[first + i * width + j]
                across[i] += count
                down[j] += count
                cells += x_log_x(count)
            n += across[i]
        margins, filled_across, filled_down = -x_log_x(n), 0, 0
        for count in across:
            margins, filled_across = margins + x_log_x(count), filled_across + (count > 0)
        for count in down:
            margins, filled_down = margins + x_log_x(count), filled_down + (count > 0)
        rows += n
        if filled_across > 1 and filled_down > 1:
            statistic += 2 * (cells - margins)
            if exact:
                freedom -= 2 * margins
                for a in across:
                    if a > 1:
                        freedom += 2 * _mean_of_line(a, down, n, memo, stratum)
            else:
                freedom += (filled_across - 1) * (filled_down - 1)
    return statistic, freedom, rows


@kernel
def g_tests(
    summary: Counts, tally: Tally, child: int, given: Ints, others: Ints, threshold: float
) -> Floats:
    """Test the child against each row of ``others``, whose variables count as one.

    Return rows of G², degrees of freedom and the number of complete rows. The exact mean is worked
    out only where G² could be as significant as a χ² of ``threshold`` on one degree of freedom.
    """
    k, results = len(given), np.empty((len(others), 3))
    variables = np.empty(k + others.shape[1], np.int64)
    strata, width = 1, levels(summary, child)
    for i in range(k):
        variables[i] = given[i]
        strata *= levels(summary, given[i])
    heights, tallest = np.empty(len(others), np.int64), 1
    for row in range(len(others)):
        heights[row] = 1
        for i in range(others.shape[1]):
            heights[row] *= levels(summary, others[row, i])
        tallest = max(tallest, heights[row])
    cells, margins = np.empty(strata * tallest * width, np.int32), np.empty(tallest, np.int64)
    down, starts = np.empty(width, np.int64), np.empty(strata + 1, np.int64)
    remembers = len(others) > 1 and summary.rows <= _MOST_MEMO
    if remembers:
        tabulate(summary, tally, variables[:k], child, cells[: strata * width])
        starts[0] = 0
        for stratum in range(strata):
            starts[stratum + 1] = starts[stratum]
            for j in range(width):
                starts[stratum + 1] += cells[stratum * width + j]
    memo = _Memo(starts, np.empty(starts[strata] + 1 if remembers else 0))
    for i in range(len(memo.means)):
        memo.means[i] = -1.0
    for row in range(len(others)):
        for i in range(others.shape[1]):
            variables[k + i] = others[row, i]
        table, across = cells[: strata * heights[row] * width], margins[: heights[row]]
        tabulate(summary, tally, variables, child, table)
        for exact in (False, True):
            statistic, freedom, rows = _g_squared(table, across, down, exact, memo)
            if statistic <= max(threshold, max(threshold - 1, 0) + _HARMLESS * freedom):
                break
        results[row, 0], results[row, 1], results[row, 2] = statistic, freedom, rows
    return results
