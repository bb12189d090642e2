"""Contingency tables from bit sets or codes."""

import numpy as np

from graphoid.core._runtime.kernels import Ints, inner, popcount
from graphoid.stats.sufficient.summary import WORDS_AT_ONCE, Counts, Desk

_DEEPEST = 19  # more variables than this cannot fit in a table, as each has two levels or more
_ROWS_AT_ONCE = 1024


@inner
def levels(summary: Counts, variable: int) -> int:
    """How many levels a variable has."""
    return int(summary.blocks[variable + 1] - summary.blocks[variable])


@inner
def _count_bits(summary: Counts, desk: Desk, variables: Ints, table: Ints, first_word: int) -> None:
    """Walk the strata depth first over one stretch of rows, skipping the empty ones."""
    bits, blocks, last = summary.bits, summary.blocks, len(variables) - 1
    width = min(WORDS_AT_ONCE, bits.shape[1] - first_word)
    level, cell = desk.whole[-2 * _DEEPEST : -_DEEPEST], desk.whole[-_DEEPEST:]
    for i in range(width):
        desk.words[i] = ~np.uint64(0)
    depth, level[0], cell[0], work = 0, 0, 0, 0
    while depth >= 0:
        variable, stratum = variables[depth], desk.words[depth * width : (depth + 1) * width]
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
        narrower = desk.words[(depth + 1) * width : (depth + 2) * width]
        for i in range(width):
            narrower[i] = word = stratum[i] & rows[i]
            found |= word
        level[depth], work = level[depth] + 1, work + 1
        if found:
            level[depth + 1], cell[depth + 1] = 0, cell[depth] * size + level[depth] - 1
            depth += 1
    desk.work[0] += work * (4 + width / 8)


@inner
def _count_rows(summary: Counts, desk: Desk, variables: Ints, table: Ints) -> None:
    cells = desk.whole[-_ROWS_AT_ONCE:]
    rows = summary.codes.shape[1]
    desk.work[0] += rows * (0.6 + len(variables) / 10)
    for first in range(0, rows, _ROWS_AT_ONCE):
        width = min(_ROWS_AT_ONCE, rows - first)
        for i in range(width):
            cells[i] = 0
        for variable in variables:
            codes, size = summary.codes[variable, first : first + width], levels(summary, variable)
            for i in range(width):
                cells[i] = cells[i] * size + codes[i] if codes[i] >= 0 and cells[i] >= 0 else -1
        for i in range(width):
            if cells[i] >= 0:
                table[cells[i]] += 1


@inner
def tabulate(summary: Counts, desk: Desk, variables: Ints, table: Ints) -> None:
    """Count the rows in each cell, the last variable varying fastest. Incomplete rows are left out.

    Bit sets take time by the cell and codes by the row, so the table's size picks between them.
    """
    for i in range(len(table)):
        table[i] = 0
    desk.work[0] += 50 + 3 * len(table)
    if summary.codes.shape[1] and (len(table) > 250 or not len(summary.bits)):
        _count_rows(summary, desk, variables, table)
    else:
        for first_word in range(0, summary.bits.shape[1], WORDS_AT_ONCE):
            _count_bits(summary, desk, variables, table, first_word)
