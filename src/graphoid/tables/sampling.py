"""The rows that a table keeps in memory, chosen and ordered without regard to the source's order.

A draw lines the rows up by their hashes and takes those at random ranks. That is uniform however
the hashes fall, and copies of a row, which have ranks of their own, are drawn independently.
"""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from graphoid.tables.batches import Piece
from graphoid.tables.table import Cells, Column

Hashes = NDArray[np.uint64]
Rows = NDArray[np.intp]

_SORTED_AT_ONCE = 2**22  # hashes, which take 32 MB
_SIEVE = np.uint64(2**22 - 1)  # so many flags rule out nearly all hashes that were not drawn
_SAMPLE_CELLS = 2_000_000  # are quick to work on
_SAMPLE_ROWS = 20_000  # show a tail or a weak curve, so a wide table keeps these,
_MOST_CELLS = 50_000_000  # unless they take more than 400 MB,
_FEWEST_ROWS = 2_000  # and these in any case


def sample_size(columns: int) -> int:
    """The most rows that a table keeps."""
    columns = max(columns, 1)
    wanted = max(_SAMPLE_ROWS, _SAMPLE_CELLS // columns)
    return max(_FEWEST_ROWS, min(wanted, _MOST_CELLS // columns))


def column_salts(names: Sequence[str], used: Collection[int]) -> Hashes:
    """A random odd number for each used column, by the order of their names, and else zero."""
    salts = np.zeros(len(names), dtype=np.uint64)
    drawn = np.random.PCG64(0).random_raw(len(used))
    salts[sorted(used, key=names.__getitem__)] = drawn | np.uint64(1)
    return salts


def draw(
    hashes: Sequence[Sequence[Hashes]], counts: Rows | None, size: int
) -> tuple[list[Rows], Rows]:
    """Draw rows, given the hashes of each batch of each piece, and perhaps each row's count.

    Returns the rows to fetch from each piece, and where each drawn row is among those fetched.
    """
    every = [batch for piece in hashes for batch in piece]
    rows = sum(map(len, every)) if counts is None else int(counts.sum())
    rng = np.random.default_rng(0)
    ranks = np.sort(rng.choice(rows, size, replace=False, shuffle=False))
    drawn = _at_ranks(every, counts, ranks, rows)
    wanted, copies = np.unique(drawn, return_counts=True)
    sieve = np.zeros(_SIEVE + 1, dtype=np.bool_)
    sieve[(wanted & _SIEVE).view(np.int64)] = True
    fetched_at = np.full(len(wanted), -1)
    fetch, count = [], 0
    for piece in hashes:
        found, start = [np.empty(0, dtype=np.intp)], 0
        for batch in piece:
            (near,) = sieve[(batch & _SIEVE).view(np.int64)].nonzero()
            which = np.minimum(wanted.searchsorted(batch[near]), len(wanted) - 1)
            new = (wanted[which] == batch[near]) & (fetched_at[which] < 0)
            which, near = which[new], near[new]
            fetched_at[which] = np.arange(count, count + len(near))
            found.append(start + near)
            start, count = start + len(batch), count + len(near)
        fetch.append(np.concatenate(found))
    return fetch, rng.permutation(np.repeat(fetched_at, copies))


def _at_ranks(batches: Sequence[Hashes], counts: Rows | None, ranks: Rows, rows: int) -> Hashes:
    """The hashes at sorted ranks, sorting one share of them at a time to save memory."""
    mask = np.uint64(2 ** (rows // _SORTED_AT_ONCE).bit_length() - 1)
    if counts is not None:
        hashes = np.concatenate(batches)
        order = np.lexsort((hashes, hashes & mask))
        return hashes[order[counts[order].cumsum().searchsorted(ranks, side="right")]]
    found, start = [], 0
    for share in range(mask + 1):
        shares = [batch[batch & mask == share] for batch in batches] if mask else batches
        ordered = np.concatenate(shares)
        ordered.sort()
        low, high = ranks.searchsorted([start, start + len(ordered)])
        found.append(ordered[ranks[low:high] - start])
        start += len(ordered)
    return np.concatenate(found)


def fetch_rows(job: tuple[Piece, Rows]) -> list[Cells]:
    """Read the rows at rising positions of a piece."""
    piece, rows = job
    found, start = [], 0
    for batch in piece.batches() if len(rows) else ():
        low, high = rows.searchsorted([start, start + len(batch.cells)])
        found.append(batch.cells[rows[low:high] - start])
        start += len(batch.cells)
        if high == len(rows):
            break
    return found


def stacked(blocks: Sequence[Cells], order: Rows) -> Cells:
    """A new array, with contiguous columns, whose row i is row ``order[i]`` of the blocks."""
    cells = blocks[0] if len(blocks) == 1 else np.concatenate(blocks)
    if cells.strides[0] < cells.strides[1]:
        return np.take(cells.T, order, axis=1).T
    out = np.empty((len(order), cells.shape[1]), order="F")
    step = max(64, 2**15 // max(cells.shape[1], 1))  # turn a block while it is in the cache
    for start in range(0, len(order), step):
        out[start : start + step] = cells[order[start : start + step]]
    return out


def canonical_order(cells: Cells, columns: Sequence[Column], last: Sequence[Cells | Rows]) -> Rows:
    """Sort rows by the column whose name is first, and ties by the next, as far as is needed.

    The values in ``last`` break the ties that remain.
    """
    key, span = np.zeros(len(cells), dtype=np.int64), 1
    for at in sorted(range(len(columns)), key=lambda at: columns[at].name):
        column, values = columns[at], cells[:, at]
        if column.levels:
            base = len(column.levels) + 1
            digits = np.fmin(values, base - 1).astype(np.int64)
        else:
            if span == 1 and (np.diff(values[order := np.argsort(values)]) > 0).all():
                return order
            distinct, digits = np.unique(values, return_inverse=True)
            base = len(distinct)
        key, span = key * base + digits, span * base
        if span * max(len(cells), 1_024) >= 2**62 or not column.levels:
            _, first, key = np.unique(key, return_index=True, return_inverse=True)
            span = len(first)
            if span == len(cells) or _ties_are_copies(cells, first[key]):
                break
    return np.lexsort([*last, key]) if last else np.argsort(key)


def _ties_are_copies(cells: Cells, leader: Rows) -> bool:
    (tied,) = (leader != np.arange(len(leader))).nonzero()
    return all(
        np.array_equal(cells[rows], cells[leader[rows]], equal_nan=True)
        for rows in (tied[:16], tied)
    )
