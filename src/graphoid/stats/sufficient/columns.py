"""Operations on columns of values, which lie as the rows of an array."""

from math import isnan

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core._runtime.threads import thread_map

TILE = 256  # columns that are worked on together


def complete(values: Floats) -> Floats:
    """Without the cases that lack a cell. It is ``values`` itself if none does."""
    whole = ~np.isnan(values).any(axis=0)
    return values if whole.all() else np.compress(whole, values, axis=1)


def unit_rows(rows: Floats, length: float = 1.0) -> Floats:
    """Give each row mean 0 and length 1, in place. A missing cell takes the mean."""
    means = rows.sum(axis=1, keepdims=True) / max(rows.shape[1], 1)
    if isnan(means.sum()):
        blank = np.isnan(rows)
        np.copyto(rows, 0, where=blank)
        seen = rows.shape[1] - np.count_nonzero(blank, axis=1, keepdims=True)
        means = rows.sum(axis=1, keepdims=True) / np.maximum(seen, 1, dtype=rows.dtype)
        np.copyto(rows, means, where=blank)
    rows -= means
    rows *= length / np.maximum(np.sqrt(np.einsum("ij,ij->i", rows, rows)), 1e-6)[:, None]
    return rows


def standard_rows(rows: Floats) -> Floats:
    """The same, but with variance 1."""
    return unit_rows(rows, rows.shape[1] ** 0.5)


def gram_matrix(columns: Floats) -> Floats:
    """``columns @ columns.T``, shared between threads in the same way however many there are."""
    size = len(columns)
    if size <= TILE:
        return columns @ columns.T
    gram = np.empty((size, size), columns.dtype)

    def strip(first: int) -> None:
        rows, last = columns[first : first + TILE // 2], first + TILE // 2
        np.matmul(rows, columns[first:].T, out=gram[first:last, first:])
        gram[last:, first:last] = gram[first:last, last:].T

    thread_map(strip, range(0, size, TILE // 2))
    return gram
