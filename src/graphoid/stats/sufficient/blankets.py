"""Filling a wide table's missing cells from the few columns that bear on each.

Each column is regressed on its Markov blanket (Meinshausen and Bühlmann, 2006), which gives a
sparse precision matrix K. A row's missing cells then fall into small groups that are independent.
"""

from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Flags, Floats, Ints, kernel
from graphoid.core._runtime.threads import thread_map
from graphoid.stats.sufficient.columns import TILE
from graphoid.stats.sufficient.filling import pivot_on

_BY_CHANCE = 1.0  # unrelated columns that a blanket admits, so that it has the weak links too
_ROUGH = 1.4  # times the χ² that admits a column, while the covariances are rough
_LARGEST, _ROWS_EACH = 48, 10  # the most that a column selects, and the fewest rows for each
_HUBS = 8  # columns in a tile that may want more. The others select them, which fills the gap.
_LEAST_LEFT = 0.005  # of a column's variance. With less, separate regressions disagree.


class Blankets(NamedTuple):
    """A normal distribution. Row v of K has ``weights`` at ``others[starts[v]:starts[v + 1]]``.

    Each row includes its diagonal.
    """

    mean: Floats
    variance: Floats
    starts: Ints
    others: Ints
    weights: Floats


def blankets_of(mean: Floats, covariance: Floats, rows: int, ridge: float = 0.0) -> Blankets | None:
    """The sparse model, if there is one. Rough covariances need a ``ridge``, in variances."""
    size, variance = len(mean), covariance.diagonal().clip(1e-12) * (1 + ridge)
    linked, most = np.zeros((size, size), bool), min(_LARGEST, rows // _ROWS_EACH)
    least = (_ROUGH if ridge else 1) * float(chdtri(1, _BY_CHANCE / size)) / rows

    def select(first: int) -> bool:
        return _select(covariance, variance, first, linked[first : first + TILE], most, least)

    if not all(thread_map(select, range(0, size, TILE))):
        return None
    own, others = np.nonzero(linked)
    linked[others, own] = True
    own, others = np.nonzero(linked)
    starts, weights = np.searchsorted(own, np.arange(size + 1)), np.empty(len(own))
    for width in np.unique(widths := np.diff(starts)).tolist():
        columns = np.flatnonzero(widths == width)
        members = others[at := starts[columns, None] + np.arange(width)]
        blocks = covariance[members[:, :, None], members[:, None]]
        blocks[:, range(width), range(width)] = variance[members] * (1 + 1e-7)
        weights[at] = np.linalg.solve(blocks, (members == columns[:, None])[..., None] * 1.0)[
            ..., 0
        ]
    if (1 / (weights[own == others] * variance)).min() < _LEAST_LEFT:
        return None
    weights += weights[np.lexsort((own, others))]  # the transpose
    return Blankets(mean, variance, starts, others, weights / 2)


@kernel
def _select(
    covariance: Floats, variance: Floats, first: int, linked: Flags, most: int, least: float
) -> bool:
    """Flag each column and its blanket, by forward selection. Say whether they are sparse."""
    size, hubs = len(variance), 0
    basis, shared, left = np.empty((most, size)), np.empty(size), np.empty(size)
    for row in range(len(linked)):
        v = first + row
        linked[row, v] = True
        for j in range(size):
            shared[j], left[j] = covariance[v, j], variance[j]
        for k in range(most + 1):
            best, gain = -1, left[v] * least
            for j in range(size):
                if shared[j] * shared[j] > gain * left[j] and not linked[row, j]:
                    best, gain = j, shared[j] * shared[j] / max(left[j], 1e-300)
            hubs += int(best >= 0 and k == most)
            if hubs > _HUBS or left[v] - gain < _LEAST_LEFT * variance[v]:
                return False
            if best < 0 or k == most:
                break
            line, scale = basis[k], 1 / sqrt(left[best])
            for j in range(size):
                line[j] = covariance[best, j] * scale
            for earlier in range(k):
                other, weight = basis[earlier], basis[earlier, best] * scale
                for j in range(size):
                    line[j] -= weight * other[j]
            linked[row, best], weight = True, shared[best] * scale
            for j in range(size):
                shared[j] -= weight * line[j]
                left[j] -= line[j] * line[j]
    return True


@kernel
def fill_by_blankets(columns: Floats, model: Blankets, draws: Floats, spread: Floats) -> None:
    """Replace each NaN by its conditional mean, and add the rows' covariances to ``spread``.

    With a standard normal number in ``draws`` for each NaN, draw the cells instead.
    """
    size, drawn = len(columns), 0
    place, members = np.empty(size, np.int64), np.empty(size, np.int64)
    space, pulls, pivots = np.empty((size, size)), np.empty(size), np.empty(size)
    for v in range(size):
        place[v] = -1
    for row in range(columns.shape[1]):
        for root in range(size):
            if columns[root, row] == columns[root, row]:
                continue
            members[0], place[root], k, done = root, 0, 1, 0
            while done < k:
                v, pull = members[done], 0.0
                for at in range(model.starts[v], model.starts[v + 1]):
                    other = model.others[at]
                    cell = columns[other, row]
                    if cell == cell:
                        pull -= model.weights[at] * (cell - model.mean[other])
                    elif place[other] < 0:
                        members[k], place[other], k = other, k, k + 1
                pulls[done], done = pull, done + 1
            for i in range(k):
                for j in range(k):
                    space[i, j] = 0.0
                for at in range(model.starts[members[i]], model.starts[members[i] + 1]):
                    if place[model.others[at]] >= 0:
                        space[i, place[model.others[at]]] = model.weights[at]
            for i in range(k):
                # No cell varies more than its column, whatever the regressions' noise.
                pivot = max(space[i, i], 1 / model.variance[members[i]])
                space[i, i] = pivot
                if len(draws):  # the rest of this row is a column of Cholesky's factor
                    for j in range(i, k):
                        pulls[j] += space[i, j] / sqrt(pivot) * draws[drawn]
                    drawn += 1
                pivot_on(space, k, i, pivots)
            for i in range(k):
                v, total = members[i], 0.0
                for j in range(k):
                    total += space[i, j] * pulls[j]
                for j in range(0 if len(draws) else k):
                    spread[v, members[j]] += space[i, j]
                columns[v, row], place[v] = model.mean[v] + total, -1
