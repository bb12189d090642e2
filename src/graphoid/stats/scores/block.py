"""Family costs when variables own blocks of columns: categories, curves and products.

The deviance is n log det of the child's block after regression on the parents' terms. A parent's
own block always counts. Its curves, and its products with other parents, count where they pay
their price.
"""

from math import log

from graphoid.core._runtime.kernels import Floats, Ints, inner
from graphoid.stats.scores.linear import FLOOR, price_factor
from graphoid.stats.sufficient.summary import MOST_COLUMNS, REFUSED, Desk, Moments


@inner
def _eliminate(matrix: Floats, width: int, first: int, last: int) -> float:
    """Regress the later columns on ``first:last``, in the upper triangle. Return their log det."""
    log_det = 0.0
    for i in range(first, last):
        pivot = matrix[i * width + i]
        log_det += log(max(pivot, 100 * FLOOR))
        if pivot > 100 * FLOOR:
            for j in range(i + 1, width):
                weight = matrix[i * width + j] / pivot
                source = matrix[i * width + j : (i + 1) * width]
                target = matrix[j * width + j : (j + 1) * width]
                for m in range(len(target)):
                    target[m] -= weight * source[m]
    return log_det


@inner
def _deviance(summary: Moments, desk: Desk, child: int, terms: Ints) -> float:
    """The child's deviance given the terms that are not struck out by a negative number."""
    blocks, columns, width = summary.blocks, desk.whole[3 * MOST_COLUMNS :], 0
    for i in range(len(terms) + 1):
        term = terms[i] if i < len(terms) else child
        if term >= 0:
            if width + blocks[term + 1] - blocks[term] > min(MOST_COLUMNS, summary.rows):
                return REFUSED
            for column in range(blocks[term], blocks[term + 1]):
                columns[width] = column
                width += 1
    for i in range(width):
        for j in range(i, width):
            desk.numbers[i * width + j] = summary.gram[columns[i], columns[j]]
    desk.work[0] += 60 + 3 * width**2 + width**3 / 30
    predictors = width - (blocks[child + 1] - blocks[child])
    _eliminate(desk.numbers, width, 0, predictors)
    log_det = _eliminate(desk.numbers, width, predictors, width)
    return summary.rows * log_det


@inner
def _term_price(summary: Moments, desk: Desk, child: int, term: int) -> float:
    blocks = summary.blocks
    own, width = blocks[child + 1] - blocks[child], blocks[term + 1] - blocks[term]
    bartlett = summary.rows / max(summary.rows - (own + width + 14) / 2, 0.01)
    price = desk.prices.edge + desk.prices.parameter * (own * width - 1)
    return float(price * bartlett)


@inner
def block_cost(summary: Moments, desk: Desk, child: int, parents: Ints) -> float:
    """The cost of one family, with the optional terms chosen greedily."""
    size, blocks, terms = summary.size, summary.blocks, desk.whole
    count = k = len(parents)
    price, factor = 0.0, price_factor(summary, child, parents, -k - 1)
    for i in range(k):
        terms[i] = parents[i]
        price += _term_price(summary, desk, child, parents[i])
    # Sorted, so that the greedy choice does not depend on the order in which parents arrived.
    for i in range(k):
        for j in range(i, 0, -1):
            if terms[j] < terms[j - 1]:
                terms[j], terms[j - 1] = terms[j - 1], terms[j]
    for i in range(k):
        if blocks[size + terms[i] + 1] > blocks[size + terms[i]]:
            terms[count] = size + terms[i]
            count += 1
    for pair in range(len(summary.pairs)):
        owners = 0
        for i in range(k):
            owners += terms[i] == summary.pairs[pair, 0] or terms[i] == summary.pairs[pair, 1]
        if owners == 2 and count < 3 * MOST_COLUMNS:
            terms[count] = 2 * size + pair
            count += 1

    deviance = _deviance(summary, desk, child, terms[:count])
    for i in range(k, count):
        term, terms[i] = terms[i], -1
        without = _deviance(summary, desk, child, terms[:count])
        term_price = _term_price(summary, desk, child, term)
        if without <= deviance + factor * term_price:
            deviance = without
        else:
            terms[i] = term
            price += term_price
    return deviance + factor * price if deviance < REFUSED else REFUSED * k
