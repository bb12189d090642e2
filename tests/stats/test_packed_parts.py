"""Bit sets packed part by part equal those packed from all the rows at once."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pytest

from graphoid.stats.preprocess.scale import plain_scale
from graphoid.stats.sufficient import counts
from graphoid.stats.sufficient.counts import count_table
from graphoid.tables.table import Table


@dataclass
class Chunks:
    held: list

    def chunks(self):
        return iter(self.held)


@pytest.mark.parametrize("coded", [True, False])
@pytest.mark.parametrize("holes", [0, 1])
@pytest.mark.parametrize("rows", [512, 1000, 4097])
def test_joined_bit_sets_are_those_of_the_whole(rows, holes, coded, monkeypatch):
    monkeypatch.setattr(counts, "_MOST_CODES", 10**9 * coded)
    rng, levels = np.random.default_rng(rows), np.array([2, 5, 3])
    cells = rng.integers(levels, size=(rows, 3)).astype(float)
    cells[300 : 300 + holes, 1] = np.nan
    chunks = np.split(cells, sorted([0, 64, 128, rows - 1, *rng.integers(rows, size=20)]))
    parts = tuple(Chunks(chunks[first : first + 3]) for first in range(0, len(chunks), 3))
    table = Table((), (), rows, cells[:10], parts)
    scale = plain_scale(np.arange(3), np.zeros(3), np.ones(3), np.tile([-np.inf, np.inf], (3, 1)))
    sets = [cells[:, v] == level for v in range(3) for level in range(levels[v])]
    with ThreadPoolExecutor(3) as pool:
        for executor in (None, pool):
            found = count_table(table, cells[:10].T, scale, levels, executor)
            bits = np.unpackbits(found.bits.view(np.uint8), axis=1, bitorder="little")
            assert np.array_equal(bits[:, :rows], sets)
            assert not bits[:, rows:].any()
            assert np.array_equal(found.codes, np.nan_to_num(cells.T, nan=-1)[:, : rows * coded])
            assert (found.rows, found.complete) == (rows, not holes)
