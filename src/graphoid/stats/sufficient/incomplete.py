"""EM's expectation step: what the rows that lack a cell add up to, under a guess.

Real tables lack whole blocks, such as the questions that were not asked. The rows of one such
pattern share a regression, so a pass needs only their sums, however many they are.
"""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.stats.sufficient.blankets import Blankets, fill_by_blankets
from graphoid.stats.sufficient.columns import gram_matrix
from graphoid.stats.sufficient.filling import Guess, fill
from graphoid.stats.sufficient.terms import Terms
from graphoid.stats.sufficient.totals import NOTHING, Totals

_CALLS = 2e6  # multiplications that take as long as the calls for one pattern
_JITTER = 1e-10  # of a variance, so that columns which determine each other have a factor
_BY_ROW = 4  # an inversion takes so many times as long in a row as in a pattern


class _Pattern(NamedTuple):
    """Rows that lack the same columns, which are 0 here. ``root @ root.T`` is their scatter."""

    missing: Ints
    rows: int
    mean: Floats
    root: Floats


class IncompleteRows:
    """``holed`` lists the columns that lack a cell. ``work`` counts a pass's multiplications."""

    def __init__(self, terms: Terms, values: Floats, by_patterns: bool = True) -> None:
        self._seen = ~np.isnan(values)
        columns = terms.expand(values)
        size, blank = len(columns), np.isnan(columns)
        self.holed = np.flatnonzero(blank.any(axis=1))
        codes, firsts, counts = patterns_of(self._seen)
        k = np.count_nonzero(blank, axis=0)[firsts].astype(float)
        by_row = counts * (_BY_ROW * k**3 + size * (size / 2 + len(self.holed)))
        at_once = k**3 + 2 * k * size * np.minimum(size, counts) + _CALLS
        scattered = 2 * counts[counts > 1].sum() < len(codes)  # such cells fall into small groups
        shared = (at_once < by_row) & (by_patterns and not scattered)
        self.work = float(np.where(shared, at_once, by_row).sum())
        self._patterns, self._scatter = list[_Pattern](), np.zeros((size * bool(shared.any()),) * 2)
        for code in np.flatnonzero(shared).tolist():
            self._add_pattern(np.compress(codes == code, columns, axis=1))
        self._loose = columns
        if counts.max() > 1:
            order = codes.argsort(kind="stable")
            self._loose = columns.take(order[~shared[codes[order]]], axis=1)

    @property
    def has_patterns(self) -> bool:
        """If so, the guess must be a dense one."""
        return bool(self._patterns)

    def _add_pattern(self, columns: Floats) -> None:
        missing, rows = np.flatnonzero(np.isnan(columns[:, 0])), columns.shape[1]
        columns[missing] = 0
        mean = columns.mean(axis=1)
        columns -= mean[:, None]
        self._scatter += (scatter := gram_matrix(columns))
        if rows > len(columns):
            np.fill_diagonal(scatter, scatter.diagonal() * (1 + _JITTER) + _JITTER**4)
            columns = np.linalg.cholesky(scatter)
        self._patterns.append(_Pattern(missing, rows, mean, columns))

    def totals(self, guess: Guess | Blankets, counting: bool) -> Totals:
        """The expected sums. Only if ``counting`` do they say which pairs are seen together."""
        totals = _filled_totals(self._loose.copy(), guess) if self._loose.size else NOTHING
        if self._patterns:
            assert isinstance(guess, Guess)
            totals += self._pattern_totals(guess)
        if counting:
            totals.together = gram_matrix(self._seen.astype(np.float32)).astype(float)
        return totals

    def _pattern_totals(self, guess: Guess) -> Totals:
        means = np.array([each.mean for each in self._patterns])
        counts = np.array([each.rows for each in self._patterns])
        added = np.zeros_like(guess.precision)  # to the holed rows, and mirrored to their columns
        for (missing, rows, _, root), mean in zip(self._patterns, means, strict=True):
            own = guess.holed.searchsorted(missing)
            pulls = guess.precision[own]
            spread, pulls[:, missing] = np.linalg.inv(pulls[:, missing]), 0
            mean[missing] = guess.mean[missing] - spread @ (pulls @ (mean - guess.mean))
            filled = -spread @ (pulls @ root)
            shared = filled @ root.T
            shared[:, missing] = (filled @ filled.T + rows * spread) / 2
            added[own] += shared
        gram = (means.T * counts) @ means
        gram += self._scatter
        gram[guess.holed] += added
        gram[:, guess.holed] += added.T
        return Totals(int(counts.sum()), counts @ means, gram, 0)


def patterns_of(seen: Flags) -> tuple[Ints, Ints, Ints]:
    """Each row's pattern, and each pattern's first row and its number of rows."""
    packed = np.ascontiguousarray(np.packbits(seen, axis=0).T)
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, firsts, codes, counts = np.unique(keys, True, True, True)
    return codes, firsts, counts


def _filled_totals(columns: Floats, guess: Guess | Blankets) -> Totals:
    """Fill the rows one by one, where they lie."""
    gram: Floats = np.zeros((len(columns),) * 2)
    if isinstance(guess, Blankets):
        fill_by_blankets(columns, guess, np.zeros(0), gram)
        gram += gram_matrix(columns.astype(np.float32))  # enough, as no column is collinear
    else:
        spread = fill(columns, guess)
        gram = gram_matrix(columns)
        gram[np.ix_(guess.holed, guess.holed)] += spread
    return Totals(columns.shape[1], columns.sum(axis=1), gram, 0)
