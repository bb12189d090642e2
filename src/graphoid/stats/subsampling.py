"""Random halves of a table's rows, drawn without replacement.

Drawing with replacement would repeat rows, which doubles what chance alone seems to explain.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from graphoid.core._runtime.threads import share_out
from graphoid.tables.coding import repeated
from graphoid.tables.table import Cells, Part, Positions, Table


def _drawn(cells: Cells, count: int, rng: np.random.Generator) -> Cells:
    rows = np.sort(rng.choice(len(cells), count, replace=False, shuffle=False))
    return np.take(cells.T, rows, axis=1).T


def _chunk_sizes(part: Part) -> list[int]:
    return [len(cells) if times is None else int(times.sum()) for cells, times in part.counted()]


@dataclass(frozen=True)
class _Thinned:
    """A part with a given number of rows from each chunk, the same ones at every reading."""

    part: Part
    counts: Sequence[int]
    seed: int

    def counted(self) -> Iterator[tuple[Cells, Positions | None]]:
        rng = np.random.default_rng(self.seed)
        for (cells, times), count in zip(self.part.counted(), self.counts, strict=True):
            if times is None:
                yield _drawn(cells, count, rng), None
            else:
                yield cells, rng.multivariate_hypergeometric(times, count)

    def chunks(self) -> Iterator[Cells]:
        return repeated(self)


@dataclass(frozen=True)
class Halves:
    """A table to draw from. It has parts, and their chunks' ``sizes``, only if it needs them."""

    table: Table
    sizes: Sequence[Sequence[int]]

    @classmethod
    def of(cls, table: Table, executor: Executor | None = None) -> Self:
        """Count the rows of each chunk, unless the table's sample has them all."""
        if table.rows == len(table.sample):
            return cls(replace(table, parts=()), ())
        return cls(table, list(share_out(_chunk_sizes, table.parts, executor)))

    def draw(self, rng: np.random.Generator) -> Table:
        """One half. A table beyond its sample keeps each row on the toss of a coin."""
        table = self.table
        parts = tuple(
            _Thinned(part, rng.binomial(sizes, 0.5).tolist(), int(rng.integers(1 << 62)))
            for part, sizes in zip(table.parts, self.sizes, strict=True)
            if sizes
        )
        rows = sum(sum(part.counts) for part in parts) if parts else table.rows // 2
        sample = _drawn(table.sample, len(table.sample) * rows // table.rows, rng)
        return replace(table, rows=rows, sample=sample, parts=parts)
