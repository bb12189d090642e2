"""Sufficient statistics in the form that kernels take."""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints

# Bits of terms[child, parent]: the child may bend in the parent, or use a product with it.
CURVE, PRODUCT = 1, 2
NO_TERMS = np.zeros((0, 0), np.uint8)
PIVOT = 1e-8  # a column with less variance left is a sum of the earlier ones


class Moments(NamedTuple):
    """A correlation matrix, whose first columns are the variables that need only one.

    ``scarcity[a, b]`` is the number of rows over the number that show both a and b, and is empty
    when few cells are missing. ``inflation[a, b]`` multiplies the penalty for their edge, and is
    empty when the rows are independent.
    """

    gram: Floats
    scarcity: Floats
    rows: float
    inflation: Floats = np.zeros((0, 0), np.float32)


class Counts(NamedTuple):
    """Categories, both as one bit set for each level and as codes.

    Variable v owns the bit sets ``bits[blocks[v]:blocks[v + 1]]``, and an amount owns none. A
    missing cell is in no set, and has code -1. ``codes`` has no rows where they would take too much
    memory. Rows that came with counts have no bit sets, and each stands for so many ``times``.
    """

    bits: Ints
    codes: Ints
    blocks: Ints
    rows: float
    complete: bool  # whether no cell is missing
    times: Ints = np.zeros(0, np.int32)


class Whitened(NamedTuple):
    """The categories from ``first`` on have many levels, and their own blocks are factored once.

    ``shares`` has their columns of the moments, turned so that each block is orthonormal.
    ``log_dets`` has each block's log det.
    """

    first: int
    shares: Floats
    log_dets: Floats


NO_COUNTS = Counts(
    np.zeros((0, 0), np.uint64), np.zeros((0, 0), np.int16), np.zeros(0, np.int64), 0.0, True
)


class Mixed(NamedTuple):
    """The statistics of a table with categories, curves or products.

    Term t owns the columns ``blocks[t]:blocks[t + 1]`` of the moments. With p variables, term v is
    variable v itself, term p + v holds its curves, and term 2p + i the products of the two
    variables ``pairs[i]``. ``terms`` says which of those each child may use, and is empty if none.
    The variables before ``amounts`` are continuous, and those before ``narrow`` have one column.
    """

    moments: Moments
    counts: Counts
    whitened: Whitened
    blocks: Ints
    pairs: Ints
    terms: Ints
    size: int
    amounts: int
    narrow: int
