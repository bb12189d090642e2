"""Exact means and standard deviations of amounts, by two passes over a bucket tree.

A factor is one equation, ``coefficients · members = constant + noise``, scaled so that the noise is
standard normal, and its numbers are the coefficients and then the constant. A bucket keeps its
equations triangular by Givens rotations, which unlike a precision matrix stay accurate when a
variable is almost a sum of others. The second pass replaces them by the bucket's covariances.
"""

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, inner, kernel
from graphoid.networks.buckets import Buckets, Factors


@inner
def _rotate_in(triangle: Floats, width: int, equation: Floats) -> None:
    """Add an equation to a triangle of ``width`` rows, and leave zeros in its place."""
    for i in range(width):
        if equation[i]:
            row = triangle[i * (width + 1) :]
            length = np.hypot(row[i], equation[i])
            cos, sin = row[i] / length, equation[i] / length
            for j in range(i, width + 1):
                kept = cos * row[j] + sin * equation[j]
                equation[j] = cos * equation[j] - sin * row[j]
                row[j] = kept
            equation[i] = 0.0
    equation[width] = 0.0


@inner
def _number(buckets: Buckets, v: int, column: Ints) -> int:
    """Note each variable's column in the bucket of ``v``, and return how many there are."""
    scope = buckets.scope[buckets.begin[v] : buckets.end[v]]
    for at in range(len(scope)):
        column[scope[at]] = at
    return len(scope)


@inner
def _pass_on(buckets: Buckets, v: int, memory: Floats, column: Ints, equation: Floats) -> None:
    """Hand the equations in which ``v`` no longer stands to the next bucket."""
    scope, bucket = buckets.scope[buckets.begin[v] : buckets.end[v]], memory[buckets.first[v] :]
    width, wider = len(scope), _number(buckets, scope[1], column)
    for i in range(1, width):
        for j in range(i, width):
            equation[column[scope[j]]] = bucket[i * (width + 1) + j]
        equation[wider] = bucket[i * (width + 1) + width]
        _rotate_in(memory[buckets.first[scope[1]] :], wider, equation)


@inner
def _solve(
    buckets: Buckets,
    v: int,
    memory: Floats,
    column: Ints,
    slopes: Floats,
    slots: Ints,
    found: Floats,
) -> tuple[float, float]:
    """The mean and variance of ``v``, from its equation and the next bucket's covariances."""
    scope, bucket = buckets.scope[buckets.begin[v] : buckets.end[v]], memory[buckets.first[v] :]
    width, following = len(scope), scope[min(1, len(scope) - 1)]
    wider, known = _number(buckets, following, column), memory[buckets.first[following] :]
    mean, variance = bucket[width] / bucket[0], 1 / (bucket[0] * bucket[0])
    for i in range(1, width):
        slopes[i] = -bucket[i] / bucket[0]
        mean += slopes[i] * found[slots[scope[i]]]
    for i in range(1, width):
        row, covariance = known[column[scope[i]] * (wider + 1) :], 0.0
        for j in range(1, width):
            bucket[i * (width + 1) + j] = row[column[scope[j]]]
            covariance += slopes[j] * row[column[scope[j]]]
        bucket[i] = bucket[i * (width + 1)] = covariance
        variance += slopes[i] * covariance
    bucket[0] = variance
    return mean, variance


@kernel
def marginals(
    factors: Factors, active: Flags, values: Floats, buckets: Buckets, slots: Ints, found: Floats
) -> bool:
    """Put each free variable's mean and standard deviation at its place in ``found``.

    The result is always True, since normal noise makes any evidence possible.
    """
    offsets, members, starts, numbers, sizes = factors
    order, begin, end, _, first, home, cells = buckets
    memory, equation = np.full(cells, 0.0), np.full(len(sizes) + 1, 0.0)
    column = np.full(len(sizes), 0)

    for f in range(len(active)):
        if home[f] >= 0:
            width, own = _number(buckets, home[f], column), numbers[starts[f] :]
            family = members[offsets[f] : offsets[f + 1]]
            equation[width] = own[len(family)]
            for at in range(len(family)):
                u = family[at]
                if np.isnan(values[u]):
                    equation[column[u]] = own[at]
                else:
                    equation[width] -= own[at] * values[u]
            _rotate_in(memory[first[home[f]] :], width, equation)

    for v in order:
        if end[v] - begin[v] > 1:
            _pass_on(buckets, v, memory, column, equation)
    for v in order[::-1]:
        mean, variance = _solve(buckets, v, memory, column, equation, slots, found)
        found[slots[v]], found[slots[v] + 1] = mean, np.sqrt(max(variance, 0.0))
    return True
