"""Adding up a Gram matrix over chunks of rows, with missing cells filled in by EM.

EM uses every observed cell. It assumes that cells are missing at random: whether a cell is missing
may depend on the row's observed cells, but not on the missing value itself.
"""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from typing import NamedTuple

import numpy as np

from graphoid.core.kernels import Floats, kernel
from graphoid.core.progress import announce
from graphoid.core.threads import share_out, thread_map
from graphoid.stats.scale import Scale
from graphoid.stats.summary import Moments
from graphoid.stats.terms import Terms
from graphoid.tables.table import Part, Table

_MOST_MODELLED = 4000  # with more columns than this, each pair simply uses the rows that show both
_TILE = 256


class Guess(NamedTuple):
    """The normal distribution from which missing cells are filled in."""

    mean: Floats
    precision: Floats


@dataclass
class Totals:
    """Sums over rows. ``together`` counts the rows that show both of two variables."""

    rows: int
    sums: Floats
    gram: Floats
    together: Floats | int

    def __add__(self, other: "Totals") -> "Totals":
        self.gram += other.gram
        return Totals(
            self.rows + other.rows,
            self.sums + other.sums,
            self.gram,
            self.together + other.together,
        )

    def covariance(self) -> Floats:
        """The covariance matrix. It takes over the memory of ``gram``."""
        mean = self.sums / self.rows
        for first in range(0, len(mean), _TILE):
            self.gram[first : first + _TILE] /= self.rows
            self.gram[first : first + _TILE] -= mean[first : first + _TILE, None] * mean
        return self.gram


def gram_matrix(columns: Floats) -> Floats:
    """``columns @ columns.T``, shared between threads in the same way however many there are."""
    size = len(columns)
    if size <= _TILE:
        return columns @ columns.T
    gram = np.empty((size, size), columns.dtype)

    def strip(first: int) -> None:
        rows, last = columns[first : first + _TILE // 2], first + _TILE // 2
        np.matmul(rows, columns[first:].T, out=gram[first:last, first:])
        gram[last:, first:last] = gram[first:last, last:].T

    thread_map(strip, range(0, size, _TILE // 2))
    return gram


@kernel
def _fill(columns: Floats, guess: Guess, spread: Floats) -> None:
    """Replace each NaN by its conditional mean, and add its conditional covariance to ``spread``.

    With precision K, missing m and observed o, these are μₘ - Kₘₘ⁻¹ Kₘₒ (xₒ - μₒ) and Kₘₘ⁻¹.
    """
    size = len(columns)
    centred, missing, pull = np.empty(size), np.empty(size, np.int64), np.empty(size)
    for row in range(columns.shape[1]):
        k = 0
        for i in range(size):
            centred[i] = columns[i, row] - guess.mean[i]
            if np.isnan(centred[i]):
                centred[i], missing[k] = 0.0, i
                k += 1
        inverse = np.empty((k, k))
        for i in range(k):
            weights, total = guess.precision[missing[i]], 0.0
            for j in range(size):
                total += weights[j] * centred[j]
            pull[i] = total
            for j in range(k):
                inverse[i, j] = weights[missing[j]]
        pivot_row = np.empty(k)
        for i in range(k):  # Gauss-Jordan, in place
            pivot, inverse[i, i] = inverse[i, i], 1.0
            for m in range(k):
                pivot_row[m] = inverse[i, m] / pivot
            for j in range(k):
                target = inverse[j]
                weight, target[i] = target[i], 0.0
                for m in range(k):
                    target[m] -= weight * pivot_row[m]
            for m in range(k):
                inverse[i, m] = pivot_row[m]
        for i in range(k):
            value = guess.mean[missing[i]]
            for j in range(k):
                value -= inverse[i, j] * pull[j]
                spread[missing[i], missing[j]] += inverse[i, j]
            columns[missing[i], row] = value


def _totals(terms: Terms, guess: Guess | None, values: Floats) -> Totals:
    columns = terms.expand(values)
    sums = columns.sum(axis=1)
    if not np.isnan(sums).any():
        return Totals(values.shape[1], sums, gram_matrix(columns), values.shape[1])
    together = gram_matrix((~np.isnan(values)).astype(np.float32))
    if guess is None:
        seen = ~np.isnan(columns)
        mean = np.nansum(columns, axis=1) / seen.sum(axis=1).clip(1)
        gram = gram_matrix(np.where(seen, columns - mean[:, None], 0))
        owner = gram_matrix(seen.astype(np.float32)) if len(columns) > len(values) else together
        for i in range(len(gram)):  # as if each pair had been seen in every row
            gram[i] = values.shape[1] * (gram[i] / owner[i].clip(1) + mean[i] * mean)
        return Totals(values.shape[1], mean * values.shape[1], gram, together)
    columns = columns.copy() if columns is values else columns
    spread = np.zeros_like(guess.precision)
    _fill(columns, guess, spread)
    gram = gram_matrix(columns) + spread
    return Totals(values.shape[1], columns.sum(axis=1), gram, together.astype(float))


def _part_totals(scale: Scale, terms: Terms, guess: Guess | None, part: Part) -> list[Totals]:
    each = (_totals(terms, guess, scale.apply(chunk)) for chunk in part.chunks() if len(chunk))
    first = next(each, None)
    return [] if first is None else [reduce(Totals.__add__, each, first)]


def _guess(mean: Floats, covariance: Floats, rows: int) -> Guess:
    """Shrink toward independence as the columns begin to crowd the rows."""
    ridge = 1e-7 + 0.1 * (len(mean) / rows) ** 2
    scale = np.sqrt(np.diag(covariance).clip(1e-12))
    scales = np.outer(scale, scale)
    return Guess(mean, np.linalg.inv(covariance / scales + ridge * np.eye(len(mean))) / scales)


def _maximise(
    expect: Callable[[Guess], Totals], guess: Guess, passes: int, previous: Floats | None = None
) -> tuple[Totals, Floats]:
    """Iterate EM until correlations move by a small part of their standard error."""
    for _ in range(passes):
        totals = expect(guess)
        covariance = totals.covariance()
        holes = 1 - np.min(totals.together) / totals.rows
        scale = np.sqrt(np.diag(covariance).clip(1e-12))
        moved = (
            1.0
            if previous is None
            else np.abs((covariance - previous) / scale / scale[:, None]).max()
        )
        if moved * min(1.0, 3 * holes) < 0.05 / np.sqrt(totals.rows):
            break
        guess, previous = _guess(totals.sums / totals.rows, covariance, totals.rows), covariance
    return totals, covariance


def summarise_table(
    table: Table, values: Floats, terms: Terms, scale: Scale, executor: Executor | None
) -> tuple[Moments, Floats | int]:
    """The summary of all rows, and how many of them show each pair of variables.

    ``values`` is the table's sample on ``scale``. Its parts are read if they have more rows.
    """
    totals = _totals(terms, None, values)
    covariance, modelled = totals.covariance(), terms.blocks[-1] <= _MOST_MODELLED
    if modelled and isinstance(totals.together, np.ndarray):
        announce("Filling in missing cells")
        mean = totals.sums / totals.rows
        start = Guess(mean, np.diag(1 / np.diag(covariance).clip(1e-12)))
        passes = 40 if totals.together.min() < 0.97 * totals.rows else 3
        totals, covariance = _maximise(partial(_totals, terms, values=values), start, passes)
    if table.rows > len(table.sample):
        announce("Summarising the rows")

        def expect(guess: Guess | None) -> Totals:
            found = share_out(partial(_part_totals, scale, terms, guess), table.parts, executor)
            return reduce(Totals.__add__, chain.from_iterable(found))

        if modelled:
            guess = _guess(totals.sums / totals.rows, covariance, totals.rows)
            totals, covariance = _maximise(expect, guess, 6, covariance)
        else:
            covariance = (totals := expect(None)).covariance()
    return moments_of(covariance, totals.rows, terms, totals.together), totals.together


def moments_of(covariance: Floats, rows: int, terms: Terms, together: Floats | int) -> Moments:
    """Turn a covariance matrix, in place, into a summary."""
    variance = np.diag(covariance)
    scale = np.where(variance > 1e-14, variance, np.inf) ** -0.5
    covariance *= scale
    covariance *= scale[:, None]
    np.fill_diagonal(covariance, 1)
    scarcity = np.zeros((0, 0), np.float32)
    if isinstance(together, np.ndarray) and together.min() < 0.97 * rows:
        scarcity = (rows / np.maximum(together - 4, 1e-3, dtype=np.float32)).astype(np.float32)
    pairs = np.array(terms.pairs, np.int64).reshape(-1, 2)
    linear = len(covariance) == terms.size
    return Moments(covariance, terms.blocks, pairs, scarcity, float(rows), terms.size, linear)
