"""Contingency tables from bit sets or codes."""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Ints, inner, popcount
from graphoid.stats.sufficient.summary import Counts

_DEEPEST = 19  # more variables than this cannot fit in a table, as each has two levels or more
_WORDS_AT_ONCE, _ROWS_AT_ONCE = 512, 1024  # stretches that stay in the fastest cache
_MANY_CELLS = 250  # from here on, going through the rows is quicker than through the cells
MOST_CELLS = 1 << 18  # in one family's table


class Tally(NamedTuple):
    """Scratch space: the rows of each stratum in hand, a stack for them, and each row's cell."""

    strata: Ints
    level: Ints
    cell: Ints
    row_cells: Ints


def new_tally(summary: Counts) -> Tally:
    """Make the scratch space for counting."""
    strata = np.empty((_DEEPEST + 1) * min(summary.bits.shape[1], _WORDS_AT_ONCE), np.uint64)
    level, cell, row_cells = np.empty((3, _ROWS_AT_ONCE), np.int32)
    return Tally(strata, level, cell, row_cells)


@inner
def levels(summary: Counts, variable: int) -> int:
    """How many levels a variable has."""
    return int(summary.blocks[variable + 1] - summary.blocks[variable])


@inner
def _count_bits(
    summary: Counts, tally: Tally, given: Ints, child: int, table: Ints, first_word: int
) -> float:
    """Walk the strata depth first over one stretch of rows, skipping the empty ones."""
    bits, blocks, last = summary.bits, summary.blocks, len(given)
    width = min(_WORDS_AT_ONCE, bits.shape[1] - first_word)
    level, cell = tally.level, tally.cell
    for i in range(width):
        tally.strata[i] = ~np.uint64(0)
    depth, level[0], cell[0], work = 0, 0, 0, 0
    while depth >= 0:
        variable = given[depth] if depth < last else child
        stratum = tally.strata[depth * width : (depth + 1) * width]
        size, first = levels(summary, variable), blocks[variable]
        if depth == last:
            for j in range(size):
                rows, count = bits[first + j, first_word : first_word + width], np.uint64(0)
                for i in range(width):
                    count += popcount(stratum[i] & rows[i])
                table[cell[depth] * size + j] += np.int32(count)
            work += size
        if depth == last or level[depth] == size:
            depth -= 1
            continue
        rows, found = bits[first + level[depth], first_word : first_word + width], np.uint64(0)
        narrower = tally.strata[(depth + 1) * width : (depth + 2) * width]
        for i in range(width):
            narrower[i] = word = stratum[i] & rows[i]
            found |= word
        level[depth], work = level[depth] + 1, work + 1
        if found:
            level[depth + 1], cell[depth + 1] = 0, cell[depth] * size + level[depth] - 1
            depth += 1
    return work * (4 + width / 8)


@inner
def _count_rows(summary: Counts, tally: Tally, given: Ints, child: int, table: Ints) -> float:
    cells, rows = tally.row_cells, summary.codes.shape[1]
    for first in range(0, rows, _ROWS_AT_ONCE):
        width = min(_ROWS_AT_ONCE, rows - first)
        for i in range(width):
            cells[i] = 0
        for depth in range(len(given) + 1):
            variable = given[depth] if depth < len(given) else child
            codes, size = summary.codes[variable, first : first + width], levels(summary, variable)
            for i in range(width):
                cells[i] = cells[i] * size + codes[i] if codes[i] >= 0 and cells[i] >= 0 else -1
        for i in range(width):
            if cells[i] >= 0:
                table[cells[i]] += summary.times[first + i] if len(summary.times) else 1
    return float(rows * (0.7 + len(given) / 10))


@inner
def tabulate(summary: Counts, tally: Tally, given: Ints, child: int, table: Ints) -> float:
    """Count the complete rows in each cell, the child varying fastest. Return the work done."""
    for i in range(len(table)):
        table[i] = 0
    work = 50.0 + 3 * len(table)
    if summary.codes.shape[1] and (len(table) > _MANY_CELLS or not len(summary.bits)):
        return work + _count_rows(summary, tally, given, child, table)
    for first_word in range(0, summary.bits.shape[1], _WORDS_AT_ONCE):
        work += _count_bits(summary, tally, given, child, table, first_word)
    return work
