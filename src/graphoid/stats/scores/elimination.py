"""A family's correlations, from which columns are regressed out one after another.

A matrix is flat, and only its upper triangle is kept. The space after it is used up.
"""

from math import log

from graphoid.core._runtime.kernels import Floats, inner
from graphoid.stats.scores.workspace import MixedWorkspace
from graphoid.stats.sufficient.summary import PIVOT, Mixed


@inner
def gather(summary: Mixed, workspace: MixedWorkspace, matrix: Floats, width: int) -> None:
    """Copy the correlations of the workspace's first columns into a matrix."""
    gram, columns = summary.moments.gram, workspace.columns
    for i in range(width):
        row = gram[columns[i], :]
        for j in range(i, width):
            matrix[i * width + j] = row[columns[j]]
    workspace.work[0] += 60 + width * width


@inner
def eliminate(matrix: Floats, width: int, first: int, last: int, work: Floats) -> float:
    """Regress all other columns on ``first:last``, which become zero. Return their log det."""
    log_det, shared = 0.0, matrix[width * width : width * (width + 1)]
    for p in range(first, last):
        for i in range(width):
            at = i * width + p if i < p else p * width + i
            shared[i], matrix[at] = matrix[at], 0.0
        variance, shared[p] = shared[p], 0.0
        log_det += log(max(variance, PIVOT))
        for i in range(width if variance > PIVOT else 0):
            if shared[i]:
                weight, row = shared[i] / variance, i * width
                for j in range(i, width):
                    matrix[row + j] -= weight * shared[j]
    work[0] += (last - first) * (10 + width * (2 + width / 20))
    return log_det


@inner
def eliminate_wide(
    summary: Mixed, workspace: MixedWorkspace, matrix: Floats, width: int, category: int
) -> None:
    """Regress all columns on a category of many levels, which is not among them."""
    blocks, wide, columns = summary.blocks, summary.whitened, workspace.columns
    first, last = blocks[category] - blocks[wide.first], blocks[category + 1] - blocks[wide.first]
    for i in range(width):
        one = wide.shares[columns[i], first:last]
        for j in range(i, width):
            matrix[i * width + j] -= _dot(one, wide.shares[columns[j], first:last])
    workspace.work[0] += width * width * (2 + (last - first) / 8)


@inner
def _dot(one: Floats, other: Floats) -> float:
    """Four sums side by side, so that none waits for another."""
    a = b = c = d = 0.0
    for i in range(0, len(one) - 3, 4):
        a, b = a + one[i] * other[i], b + one[i + 1] * other[i + 1]
        c, d = c + one[i + 2] * other[i + 2], d + one[i + 3] * other[i + 3]
    for i in range(len(one) - len(one) % 4, len(one)):
        a += one[i] * other[i]
    return float(a + b + c + d)


@inner
def log_det_given(
    matrix: Floats, width: int, own: int, first: int, last: int, work: Floats
) -> float:
    """The log det of the last ``own`` columns given ``first:last``, or if none, of those.

    The matrix is left as it is.
    """
    given, size, copy = last - first, last - first + own, matrix[width * width :]
    for i in range(size):
        row = (first + i if i < given else width - size + i) * width
        for j in range(i, size):
            copy[i * size + j] = matrix[row + (first + j if j < given else width - size + j)]
    log_det = eliminate(copy, size, 0, given, work)
    return eliminate(copy, size, given, size, work) if own else log_det
