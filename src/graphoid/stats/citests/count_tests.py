"""A test of conditional independence for categories that stays calibrated on sparse tables.

G² is compared with a χ² whose degrees of freedom are the exact mean of G² when rows are shuffled
within each stratum. Textbook degrees of freedom are far off once cells are nearly empty.
"""

from math import exp, lgamma

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints, inner, kernel
from graphoid.stats.scores.multinomial import x_log_x
from graphoid.stats.sufficient.summary import Counts
from graphoid.stats.sufficient.tabulation import Tally, levels, tabulate

_HARMLESS = 0.3  # G² this far under the textbook freedom is insignificant under any other
_LARGE_MEAN = 25  # from here on, a series in the moments is exact enough


@inner
def _mean_x_log_x(a: int, b: int, n: int) -> float:
    """The mean of k log k for the hypergeometric overlap k of a rows and b rows among n."""
    mean = a * b / n
    variance = mean * (n - a) * (n - b) / (n * (n - 1.0))
    if mean > _LARGE_MEAN:
        third = variance * (n - 2 * a) * (n - 2 * b) / (n * (n - 2.0))
        correction = variance / (2 * mean) - third / (6 * mean**2) + variance**2 / (4 * mean**3)
        return float(mean * np.log(mean) + correction)
    k = max(0, a + b - n)
    top = lgamma(a + 1) + lgamma(b + 1) + lgamma(n - a + 1) + lgamma(n - b + 1) - lgamma(n + 1)
    chance = exp(
        top - lgamma(k + 1) - lgamma(a - k + 1) - lgamma(b - k + 1) - lgamma(n - a - b + k + 1)
    )
    total = 0.0
    while k <= min(a, b) and (k <= mean or chance > 1e-9):
        total += chance * x_log_x(k)
        chance *= (a - k) * (b - k) / ((k + 1.0) * (n - a - b + k + 1))
        k += 1
    return total


@inner
def _g_squared(table: Ints, across: Ints, down: Ints, exact: bool) -> tuple[float, float, int]:
    """G², its null mean (or the textbook degrees of freedom), and the rows, over all strata."""
    width, height = len(down), len(across)
    statistic, freedom, rows = 0.0, 0.0, 0
    for first in range(0, len(table), width * height):
        n, cells = 0, 0.0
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
                    for b in down:
                        if a > 1 and b > 1:
                            freedom += 2 * _mean_x_log_x(a, b, n)
            else:
                freedom += (filled_across - 1) * (filled_down - 1)
    return statistic, freedom, rows


@kernel
def g_tests(
    summary: Counts, tally: Tally, child: int, given: Ints, others: Ints, threshold: float
) -> Floats:
    """Test the child against each row of ``others``, whose variables count as one.

    Return rows of G², degrees of freedom and the number of complete rows. The exact mean is worked
    out only where G² passes ``threshold``.
    """
    k, results = len(given), np.empty((len(others), 3))
    variables = np.empty(k + others.shape[1], np.int64)
    strata, width = 1, levels(summary, child)
    for i in range(k):
        variables[i] = given[i]
        strata *= levels(summary, given[i])
    down = np.empty(width, np.int64)
    for row in range(len(others)):
        height = 1
        for i in range(others.shape[1]):
            variables[k + i] = others[row, i]
            height *= levels(summary, others[row, i])
        table, across = np.empty(strata * height * width, np.int32), np.empty(height, np.int64)
        tabulate(summary, tally, variables, child, table)
        for exact in (False, True):
            statistic, freedom, rows = _g_squared(table, across, down, exact)
            if statistic <= max(threshold, _HARMLESS * freedom):
                break
        results[row, 0], results[row, 1], results[row, 2] = statistic, freedom, rows
    return results
