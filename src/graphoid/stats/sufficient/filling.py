"""The mean and covariance of a row's missing cells, given its other cells, in a normal model.

With precision K, missing m and observed o, these are μₘ - Kₘₘ⁻¹ Kₘₒ (xₒ - μₒ) and Kₘₘ⁻¹.

Inverting takes k³ steps for k missing cells. But in a wide table few of those bear on each other,
beyond the noise in K. So only groups that do are inverted. Conjugate gradients then find the mean
under the whole of K, while the covariance between groups is left out.
"""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, inner, kernel
from graphoid.core._runtime.threads import thread_map

_FEW = 32  # missing cells in a row, which are quick to invert as one group
_SOLVED = 1e-5  # a mean is improved until this share of its squared error is left
_WORTH_THREADS = 1_000_000  # cells


class Guess(NamedTuple):
    """The normal distribution from which missing cells are filled in.

    ``precision`` has only the rows of the ``holed`` columns, which may lack a cell. A squared
    partial correlation under ``noise`` may be chance.
    """

    mean: Floats
    holed: Ints
    precision: Floats
    noise: float = 0.0


class _Groups(NamedTuple):
    """Group g has ``members[starts[g]:starts[g + 1]]``. Those rows of ``inverses`` are its own."""

    members: Ints
    starts: Ints
    inverses: Floats


def fill(columns: Floats, guess: Guess) -> Floats:
    """Replace each NaN by its conditional mean. Sum the holed columns' conditional covariances.

    Neighbouring rows that lack the same cells share the work.
    """
    holed = guess.holed
    own = guess._replace(mean=guess.mean[holed], precision=guess.precision.take(holed, axis=1))
    if np.count_nonzero(guess.precision) == len(holed):  # independent columns
        np.copyto(columns, guess.mean[:, None], where=(blank := np.isnan(columns)))
        return np.diag(np.count_nonzero(blank, axis=1)[holed] / own.precision.diagonal())

    def part(span: range) -> Floats:
        some = columns[:, span.start : span.stop]
        centred = np.subtract(some.T, guess.mean, order="C")
        np.copyto(centred, 0, where=(blank := np.isnan(centred)))
        spread, pulls = np.zeros_like(own.precision), centred @ guess.precision.T
        _fill_rows(lacking := blank.take(holed, axis=1), own, pulls, spread)
        some.T[blank] = pulls[lacking]
        return spread

    count = columns.shape[1]
    halves = range(count // 2), range(count // 2, count)
    spread, *more = thread_map(part, halves if columns.size > _WORTH_THREADS else [range(count)])
    for each in more:
        spread += each
    return spread


@kernel
def _fill_rows(blank: Flags, guess: Guess, pulls: Floats, spread: Floats) -> None:
    """Replace each blank cell's pull by its mean, and add the covariances to ``spread``."""
    size = blank.shape[1]
    missing, members = np.empty(size, np.int64), np.empty(size, np.int64)
    starts, vectors, loose = np.empty(size + 1, np.int64), np.empty((5, size)), np.empty(size)
    k, count = 0, 0
    block, groups = np.empty((k, k)), _Groups(members, starts, np.empty((k, k)))
    for row in range(len(blank)):
        fresh, before, k = False, k, 0
        for i in range(size):
            if blank[row, i]:
                fresh = fresh or k >= before or missing[k] != i
                missing[k], k = i, k + 1
        if fresh or k != before:  # otherwise the last row's inverses serve
            block, groups = np.empty((k, k)), _Groups(members, starts, np.empty((k, k)))
            for i in range(k):
                for j in range(k):
                    block[i, j] = guess.precision[missing[i], missing[j]]
            count = _group(block, guess.noise if k > _FEW else 0.0, groups, vectors[1], loose)
            for g in range(count):
                _invert(block, groups, starts[g], starts[g + 1] - starts[g], vectors[1])
        for i in range(k):
            vectors[0, i] = pulls[row, missing[i]]
        for g in range(count):
            first, width = starts[g], starts[g + 1] - starts[g]
            for i in range(width):
                own, line = members[first + i], groups.inverses[first + i]
                sums = spread[missing[own]]
                for j in range(width):
                    sums[missing[members[first + j]]] += line[j]
                sums[missing[own]] += loose[own] * line[i] / block[own, own]
        _solve(block, groups, count, vectors)
        for i in range(k):
            pulls[row, missing[i]] = guess.mean[missing[i]] - vectors[1, i]


@inner
def _group(block: Floats, noise: float, groups: _Groups, limits: Floats, loose: Floats) -> int:
    """Join the cells that clear partial correlations link, and return the number of groups.

    ``loose`` gets what the other groups add to each cell's variance, to first order, times Kᵢᵢ².
    """
    k, members, count, placed = len(block), groups.members, 0, 0
    for i in range(k):
        limits[i], loose[i] = noise * block[i, i], 0.0
    for root in range(k):
        if limits[root] < np.inf:
            groups.starts[count], members[placed], limits[root] = placed, root, np.inf
            at, count, placed = placed, count + 1, placed + 1
            while at < placed < k:
                line, factor = block[members[at]], 1 / block[members[at], members[at]]
                for j in range(k):
                    if line[j] * line[j] * factor >= limits[j]:
                        members[placed], limits[j] = j, np.inf
                        placed += 1
                at += 1
    groups.starts[count] = k
    for i in range(k if count > 1 else 0):
        limits[i] = noise * block[i, i]
    for i in range(k if count > 1 else 0):
        line, factor = block[i], 1 / block[i, i]
        for j in range(k):
            share = line[j] * line[j] * factor
            loose[j] += share if share < limits[j] else 0.0
    return count


@inner
def _invert(block: Floats, groups: _Groups, first: int, width: int, pivots: Floats) -> None:
    """Invert one group's part of the block."""
    members, inverse = groups.members[first : first + width], groups.inverses[first : first + width]
    for i in range(width):
        for j in range(width):
            inverse[i, j] = block[members[i], members[j]]
    for i in range(width):
        pivot_on(inverse, width, i, pivots)


@inner
def pivot_on(matrix: Floats, k: int, i: int, pivots: Floats) -> None:
    """Step i of inverting a matrix's first k rows and columns in place, by Gauss-Jordan."""
    factor, matrix[i, i] = 1 / matrix[i, i], 1.0
    for m in range(k):
        pivots[m] = matrix[i, m] * factor
    for j in range(k):
        weight, matrix[j, i] = matrix[j, i], 0.0
        for m in range(k if weight else 0):
            matrix[j, m] -= weight * pivots[m]
    for m in range(k):
        matrix[i, m] = pivots[m]


@inner
def _solve(block: Floats, groups: _Groups, count: int, vectors: Floats) -> None:
    """Solve the block for ``vectors[0]`` into ``vectors[1]``, preconditioned by the groups."""
    left, found, hint, step, moved = vectors[0], vectors[1], vectors[2], vectors[3], vectors[4]
    k, members, start, previous = len(block), groups.members, 0.0, np.inf
    for i in range(k):
        found[i] = step[i] = 0.0
    for _ in range(k):
        error = 0.0
        for g in range(count):
            first, last = groups.starts[g], groups.starts[g + 1]
            for i in range(first, last):
                total = 0.0
                for j in range(first, last):
                    total += groups.inverses[i, j - first] * left[members[j]]
                hint[members[i]] = total
                error += total * left[members[i]]
        start = max(start, error)
        if count == 1 or error <= _SOLVED * start:
            for i in range(k):
                found[i] += hint[i]
            return
        for i in range(k):
            step[i], moved[i] = hint[i] + error / previous * step[i], 0.0
        for i in range(k):
            line, weight = block[i], step[i]
            for j in range(k):
                moved[j] += weight * line[j]
        curvature, previous = 0.0, error
        for i in range(k):
            curvature += step[i] * moved[i]
        for i in range(k):
            found[i] += error / curvature * step[i]
            left[i] -= error / curvature * moved[i]
