"""Penalties, and the scratch space that one thread needs for scoring.

A family's *cost* is its deviance, -2 log likelihood, plus each parent's penalty. Lower is better.
"""

from functools import lru_cache
from typing import NamedTuple, cast

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core._runtime.memory import private_zeros
from graphoid.stats.sufficient.summary import Mixed, Moments
from graphoid.stats.sufficient.tabulation import MOST_CELLS, Tally, new_tally

MOST_PARENTS = 200
MOST_COLUMNS = 1_280  # in one family: a category of a thousand levels, and room for the rest
REFUSED = 1e15  # the cost of a family past these limits
LARGEST_KEY = (1 << 62) - 1  # two keys add up without overflow
BATCH = 128  # candidate parents whose arithmetic stays in the fastest cache
SLOTS, SLOT_CELLS = 64, 136  # small families whose factors are kept. One more slot takes the rest.


class Penalty(NamedTuple):
    """What a parent must explain, in deviance, to be worth having."""

    edge: float
    parameter: float  # for each degree of freedom after an edge's first
    table_edge: float  # between two categories, where the cells carry part of the penalty
    cell: float  # for each free probability

    def times(self, factor: float) -> "Penalty":
        """Every part multiplied."""
        return Penalty(*(part * factor for part in self))

    def for_edges(self, share: float) -> "Penalty":
        """The same, with a share of the penalty for an edge itself."""
        return self._replace(edge=share * self.edge, table_edge=share * self.table_edge)


NO_PENALTY = Penalty(0.0, 0.0, 0.0, 0.0)


class Workspace(NamedTuple):
    """``work[0]`` adds up effort, in about nanoseconds. ``factors`` lasts from call to call."""

    penalty: Penalty
    work: Floats
    matrix: Floats
    factors: Floats


class MixedWorkspace(NamedTuple):
    """The same for any table. ``memo`` has a family's key and then its cost, many times over.

    That key is a sum of ``keys``, which has one for each variable as a parent and then as a child.
    """

    penalty: Penalty
    work: Floats
    matrix: Floats
    factors: Floats
    second: Floats
    keys: Ints
    memo: Floats
    terms: Ints
    starts: Ints
    columns: Ints
    categories: Ints
    table: Ints
    tally: Tally


def new_workspace(summary: object, penalty: Penalty, memo_bits: int = 12) -> Workspace:
    """Make the scratch space for scoring ``summary``."""
    moments = summary.moments if isinstance(summary, Mixed) else summary
    width = min(len(moments.gram), MOST_COLUMNS) + 2 if isinstance(moments, Moments) else 0
    work, matrix = private_zeros((1,), float), np.empty(width * (2 * width + BATCH))
    factors = np.empty(SLOTS * SLOT_CELLS + (width + 4) ** 2 // 2)
    factors[: SLOTS * SLOT_CELLS + 1 : SLOT_CELLS] = -1  # no slot has a child yet
    if not isinstance(summary, Mixed):
        return Workspace(penalty, work, matrix, factors)
    terms, starts, columns, categories = np.empty((4, 3 * MOST_COLUMNS), np.int64)
    mixed = MixedWorkspace(
        penalty,
        work,
        matrix,
        factors,
        second=np.empty(len(matrix) * bool(len(summary.whitened.log_dets))),
        keys=_keys(summary.size),
        memo=np.zeros(2 << memo_bits),
        terms=terms,
        starts=starts,
        columns=columns,
        categories=categories,
        table=np.empty(MOST_CELLS, np.int32),
        tally=new_tally(summary.counts),
    )
    return cast(Workspace, mixed)


@lru_cache(maxsize=4)
def _keys(size: int) -> Ints:
    return np.random.default_rng(0).integers(LARGEST_KEY, size=2 * size)
