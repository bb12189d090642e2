"""Which variables clearly add little to a family, found for all of them at once.

A wide table has too many pairs for a contingency table or a regression each. Nearly all of them
are dull, and going along many columns at once shows that in a small part of the time.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from graphoid.core._runtime.kernels import Flags, Floats, Ints, flattened, inner, kernel, popcount
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.summary import Counts
from graphoid.stats.sufficient.tabulation import levels

FREEDOMS = np.arange(800.0)  # those for which a caller gives bounds

_MOST_ROWS, _MOST_CELLS = 50_000, 200  # where a look at the counts repays itself
_ROWS_A_CELL = 3  # in a family's table, or for a column of its regression, at the least
_WIDEST = 16  # columns of one variable. The work grows with their square.
_ROUNDING = 1e-6  # a smaller G² may be that of a pair which never varies in one stratum
_TILE = 128  # levels that are worked on at once, and stay in the cache
_EVERY_BIT = ~np.uint64(0)


class Bounds(NamedTuple):
    """For each of ``FREEDOMS``, the deviance under which a pair is dull."""

    by_moments: Floats
    by_counts: Floats


def dull_variables(
    statistics: Statistics, counts: Counts, families: Sequence[Sequence[int]], bounds: Bounds
) -> Flags:
    """For each family, child first, the variables that clearly save too little as a further parent.

    Two categories must be dull in their table too. Where the look cannot tell, none is dull.
    """
    dataset = statistics.dataset
    amounts, dull = dataset.amounts, np.ones((len(families), dataset.size), bool)
    if amounts:
        _by_moments(statistics, families, bounds.by_moments, dull)
    suited = counts.complete and len(counts.bits) and counts.rows <= _MOST_ROWS
    tabled = {}
    for row, family in enumerate(families):
        if family[0] >= amounts and counts.rows:
            categories = [v for v in family if v >= amounts]
            cells = dataset.levels[categories].prod(dtype=float)
            if suited and cells <= min(counts.rows / _ROWS_A_CELL, _MOST_CELLS):
                tabled[row] = categories
            else:
                dull[row, amounts:] = False
    if tabled:
        statistic, freedom = g_against_all(counts, list(tabled.values()), amounts)
        low = (statistic > _ROUNDING) & (statistic < bounds.by_counts.take(freedom, mode="clip"))
        dull[list(tabled), amounts:] &= low
    if dataset.inflation:  # within groups, a pair may be worth more than its rows
        dull &= dataset.inflation.factors[[family[0] for family in families]] >= 1
    return dull


def _by_moments(
    statistics: Statistics, families: Sequence[Sequence[int]], bounds: Floats, dull: Flags
) -> None:
    moments, terms, size = statistics.moments, statistics.terms, statistics.dataset.size
    blocks = terms.blocks[: size + 1]
    widths, starts = np.diff(blocks), blocks.tolist()
    columns = [
        [column for v in (*given, child) for column in range(starts[v], starts[v + 1])]
        for child, *given in families
    ]
    children = [family[0] for family in families]
    inverses = np.zeros((starts[-1], _WIDEST))
    for width in set(widths[widths <= _WIDEST].tolist()):
        own = blocks[:-1][widths == width, None] + np.arange(width)
        inverses[own, :width] = np.linalg.inv(
            moments.gram[own[:, :, None], own[:, None]] + _ROUNDING * np.eye(width)
        )
    shares = bounds / moments.rows
    _bound_shares(
        moments.gram, blocks, inverses, flattened(columns), widths[children], shares, dull
    )
    needed = _ROWS_A_CELL * (np.array(list(map(len, columns)))[:, None] + _WIDEST)
    dull &= needed < moments.rows / (moments.scarcity[children] if len(moments.scarcity) else 1)
    if len(terms.allowed):  # straight lines would understate what a curve leaves, or adds
        dull &= terms.allowed[children] == 0
        dull[[terms.allowed[child, given].any() for child, *given in families]] = False


@kernel
def _bound_shares(
    gram: Floats,
    blocks: Ints,
    inverses: Floats,
    families: tuple[Ints, Ints],
    own: Ints,
    bounds: Floats,
    dull: Flags,
) -> None:
    """Flag the variables that explain too small a share of each child, whose columns come last.

    If the parents explain a of a variable, and the child b more, then its deviance a row is at most
    b / (1 - a - b). Both are sums of squared canonical correlations.
    """
    (offsets, members), count, most = families, len(inverses), 0
    for family in range(len(own)):
        most = max(most, offsets[family + 1] - offsets[family])
    rows, parts = np.empty((most, count)), np.empty((2, len(blocks) - 1))
    for family in range(len(own)):
        columns = members[offsets[family] : offsets[family + 1]]
        for v in range(len(blocks) - 1):
            parts[0, v] = parts[1, v] = 0.0
        for i in range(len(columns)):
            row, part = rows[i], parts[int(i >= len(columns) - own[family])]
            _next_cholesky_row(gram, rows, i, columns[i])
            _add_explained(row, blocks, inverses, part)
        for v in range(len(blocks) - 1):
            width, a, b = blocks[v + 1] - blocks[v], parts[0, v], parts[1, v]
            bound = bounds[min(width * own[family], len(bounds) - 1)]
            dull[family, v] = width <= _WIDEST and b < bound * (1 - a - b)


@inner
def _next_cholesky_row(gram: Floats, rows: Floats, done: int, column: int) -> None:
    """The correlations of all columns with what the earlier ones leave of this one."""
    row = rows[done]
    for c in range(len(row)):
        row[c] = gram[column, c]
    for earlier in range(done):
        weight = rows[earlier, column]
        for c in range(len(row)):
            row[c] -= weight * rows[earlier, c]
    scale = 1 / sqrt(row[column]) if row[column] > _ROUNDING * _ROUNDING else 0.0
    for c in range(len(row)):
        row[c] *= scale


@inner
def _add_explained(row: Floats, blocks: Ints, inverses: Floats, out: Floats) -> None:
    """Add each variable's squared multiple correlation, from those of its columns."""
    for v in range(len(blocks) - 1):
        first, total = blocks[v], 0.0
        width = min(blocks[v + 1] - first, _WIDEST)
        for i in range(width):
            for j in range(width):
                total += row[first + i] * inverses[first + i, j] * row[first + j]
        out[v] += total


def g_against_all(
    counts: Counts, families: Sequence[Sequence[int]], first: int
) -> tuple[Floats, Ints]:
    """G² of each family's child against each variable from ``first``. No cell may be missing.

    Beside it come the degrees of freedom of the well-filled cells alone, which understate its mean.
    """
    sizes, whole = np.diff(counts.blocks), np.arange(counts.rows + 1)
    cells = np.cumsum([0, *(sizes[list(family)].prod() for family in families)])
    statistic = np.empty((len(families), len(sizes) - first))
    freedom = np.empty(statistic.shape, np.int64)
    _g_against_all(counts, flattened(families), cells, xlogy(whole, whole), statistic, freedom)
    return statistic, freedom


@kernel
def _g_against_all(
    summary: Counts,
    families: tuple[Ints, Ints],
    cells: Ints,
    x_log_xs: Floats,
    statistics: Floats,
    freedoms: Ints,
) -> None:
    """Family f has the cells ``cells[f]:cells[f + 1]``. The results are for the last variables."""
    (offsets, members), blocks, size = families, summary.blocks, len(summary.blocks) - 1
    words, start = (int(summary.rows) + 255) // 256 * 4, size - statistics.shape[1]
    masks, sizes = np.empty((cells[-1], words), np.uint64), np.empty(cells[-1], np.int64)
    for f in range(len(statistics)):
        own = slice(cells[f], cells[f + 1])
        _cell_masks(summary, members[offsets[f] : offsets[f + 1]], masks[own], sizes[own])
    room, first = _TILE, start
    for v in range(size):
        room = max(room, levels(summary, v))
    across = np.empty((words, room + 8), np.uint64)  # lines of 2ⁿ bytes would clash in the cache
    sums, counts = np.empty(room), np.empty(room, np.int64)
    margins, sure = np.empty(room, np.int64), np.empty(room, np.int64)
    while first < size:
        last = first
        while last < size and blocks[last + 1] - blocks[first] <= room:
            last += 1
        used = blocks[last] - blocks[first]
        for i in range(used):
            margins[i] = 0
            for word in range(words):
                across[word, i] = summary.bits[blocks[first] + i, word]
        for f in range(len(statistics)):
            width, shared, spent = levels(summary, members[offsets[f]]), 0.0, 0
            for i in range(used):
                sums[i], sure[i] = 0.0, 0
            for stratum in range(cells[f], cells[f + 1], width):
                n, filled = 0, -1
                for cell in range(stratum, stratum + width):
                    if sizes[cell]:
                        _overlaps(masks[cell], across, counts)
                        n, shared = n + sizes[cell], shared + x_log_xs[sizes[cell]]
                        for i in range(used):
                            margins[i] += counts[i]
                        for i in range(used):
                            sums[i] += x_log_xs[counts[i]]
                enough = int(sqrt(n)) + 1  # two such margins expect a row in their cell
                for cell in range(stratum, stratum + width):
                    filled += int(sizes[cell] >= enough)
                shared, spent = shared - x_log_xs[n], spent + max(filled, 0)
                for i in range(used if n else 0):
                    sums[i] -= x_log_xs[margins[i]]
                    sure[i] += max(filled, 0) if margins[i] >= enough else 0
                    margins[i] = 0
            for v in range(first, last):
                total, freedom = -shared, -spent
                for i in range(blocks[v] - blocks[first], blocks[v + 1] - blocks[first]):
                    total, freedom = total + sums[i], freedom + sure[i]
                statistics[f, v - start], freedoms[f, v - start] = 2 * total, max(freedom, 0)
        first = last


@inner
def _cell_masks(summary: Counts, family: Ints, masks: Ints, sizes: Ints) -> None:
    """The rows in each cell of a family's table, the first varying fastest, and their number."""
    for cell in range(len(masks)):
        rest, rows = cell, masks[cell]
        for word in range(len(rows)):
            rows[word] = _EVERY_BIT
        for variable in family:
            rest, level = divmod(rest, levels(summary, variable))
            for word in range(len(rows)):
                rows[word] &= summary.bits[summary.blocks[variable] + level, word]
        sizes[cell] = 0
        for word in range(len(rows)):
            sizes[cell] += int(popcount(rows[word]))


@inner
def _overlaps(rows: Ints, across: Ints, counts: Ints) -> None:
    """How many of the rows each level has. ``across`` holds the levels' bit sets as columns."""
    for i in range(len(counts)):
        counts[i] = 0
    for word in range(0, len(rows), 4):
        a, b, c, d = rows[word], rows[word + 1], rows[word + 2], rows[word + 3]
        for i in range(len(counts)):
            some = popcount(a & across[word, i]) + popcount(b & across[word + 1, i])
            more = popcount(c & across[word + 2, i]) + popcount(d & across[word + 3, i])
            counts[i] += np.int64(some + more)
