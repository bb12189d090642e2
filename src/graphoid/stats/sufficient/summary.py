"""The two summaries of a table, and the scratch space that scoring them needs.

A family's *cost* is its deviance, -2 log likelihood, plus a price for each parent. Lower is better.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core._runtime.memory import private_zeros

MOST_PARENTS = 200
MOST_COLUMNS = 640  # in one family of a Gram matrix
MOST_CELLS = 1 << 18  # in one family's table of counts
REFUSED = 1e15  # the cost of a family past these limits

# Stretches that stay in the fastest cache: of a bit set, and of candidate parents.
WORDS_AT_ONCE = 512
BATCH = 128


class Moments(NamedTuple):
    """A correlation matrix in which each term owns a block of columns.

    Term t owns columns ``blocks[t]:blocks[t + 1]``. With p variables, term v is variable v itself,
    term p + v holds its curves, and term 2p + i the products of the two variables ``pairs[i]``.
    ``scarcity[a, b]`` is the number of rows over the number that show both a and b, and is empty
    when nothing is missing.
    """

    gram: Floats
    blocks: Ints
    pairs: Ints
    scarcity: Floats
    rows: float
    size: int  # the number of variables
    linear: bool  # whether variable v is simply column v


class Counts(NamedTuple):
    """Categories, both as one bit set for each level and as codes.

    Variable v owns the bit sets ``bits[blocks[v]:blocks[v + 1]]``. A missing cell is in none of
    them, and has code -1. ``codes`` has no rows where they would take too much memory.
    """

    bits: Ints
    codes: Ints
    blocks: Ints
    rows: float
    size: int
    complete: bool  # whether no cell is missing


Summary: TypeAlias = Moments | Counts


class Prices(NamedTuple):
    """What a parent must explain, in deviance, to be worth having."""

    edge: float
    parameter: float  # for each degree of freedom after an edge's first


class Desk(NamedTuple):
    """One thread's prices and scratch space. ``work[0]`` adds up effort, in about nanoseconds."""

    prices: Prices
    numbers: Floats
    whole: Ints
    words: Ints
    memo: Floats  # rows of (key, cost)
    work: Floats


def new_desk(summary: Summary, prices: Prices, memo_bits: int = 12) -> Desk:
    """Make the scratch space for scoring ``summary``."""
    if isinstance(summary, Counts):
        numbers, whole = 1, 2 * MOST_CELLS
        words = 20 * min(summary.bits.shape[1], WORDS_AT_ONCE)
    else:
        width = min(len(summary.gram), MOST_COLUMNS) + 2
        numbers, whole, words = width * (width + BATCH), 4 * MOST_COLUMNS, 0
        memo_bits = 1 if summary.linear else memo_bits
    return Desk(
        prices,
        np.empty(numbers),
        np.empty(whole, np.int32),
        np.empty(words, np.uint64),
        np.zeros((1 << memo_bits, 2)),
        private_zeros((1,), float),
    )
