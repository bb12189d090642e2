"""A family's correlations, from which columns are regressed out one after another.

A matrix is flat, and only its upper triangle is kept. The space after it is used up.
"""

from math import log

from graphoid.core._runtime.kernels import Floats, inner
from graphoid.stats.scores.workspace import MixedWorkspace
from graphoid.stats.sufficient.summary import PIVOT, Mixed


@inner
def gather(summary: Mixed, workspace: MixedWorkspace, width: int) -> None:
    """Copy the correlations of the workspace's first columns into its matrix."""
    gram, columns = summary.moments.gram, workspace.columns
    for i in range(width):
        row = gram[columns[i], :]
        for j in range(i, width):
            workspace.matrix[i * width + j] = row[columns[j]]
    workspace.work[0] += 60 + width * width


@inner
def _subtract(matrix: Floats, width: int, shared: Floats, variance: float) -> None:
    """Regress all columns on one, with which they have these covariances."""
    for i in range(width):
        if shared[i]:
            weight, row = shared[i] / variance, i * width
            for j in range(i, width):
                matrix[row + j] -= weight * shared[j]


@inner
def _work(width: int, pivots: int) -> float:
    return pivots * (10 + width * (2 + width / 20))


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
        if variance > PIVOT:
            _subtract(matrix, width, shared, variance)
    work[0] += _work(width, last - first)
    return log_det


@inner
def eliminate_wide(summary: Mixed, workspace: MixedWorkspace, width: int, category: int) -> None:
    """Regress all columns on a category of many levels, which is not among them."""
    blocks, wide, matrix = summary.blocks, summary.whitened, workspace.matrix
    shared = matrix[width * width : width * (width + 1)]
    for level in range(blocks[category], blocks[category + 1]):
        row = wide.rows[level - blocks[wide.first], :]
        for i in range(width):
            shared[i] = row[workspace.columns[i]]
        _subtract(matrix, width, shared, 1.0)
    workspace.work[0] += _work(width, blocks[category + 1] - blocks[category])


@inner
def log_det_given(workspace: MixedWorkspace, width: int, own: int, first: int, last: int) -> float:
    """That of the last ``own`` columns, given ``first:last``. The matrix is left as it is."""
    matrix, given, size = workspace.matrix, last - first, last - first + own
    copy = matrix[width * width :]
    for i in range(size):
        row = (first + i if i < given else width - size + i) * width
        for j in range(i, size):
            copy[i * size + j] = matrix[row + (first + j if j < given else width - size + j)]
    eliminate(copy, size, 0, given, workspace.work)
    return eliminate(copy, size, given, size, workspace.work)
