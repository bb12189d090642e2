"""Sums over rows, which add up over the chunks of a table."""

from dataclasses import dataclass

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.stats.sufficient.columns import TILE, gram_matrix
from graphoid.stats.sufficient.terms import Terms


@dataclass
class Totals:
    """Sums over rows. ``together`` counts the rows that show both of two variables.

    A sum takes over the memory of its first term.
    """

    rows: int
    sums: Floats
    gram: Floats
    together: Floats | int

    def __add__(self, other: "Totals") -> "Totals":
        if not (self.rows and other.rows):
            return self if self.rows else other
        self.gram += other.gram
        return Totals(
            self.rows + other.rows,
            self.sums + other.sums,
            self.gram,
            self.together + other.together,
        )

    def __mul__(self, times: int) -> "Totals":
        if times == 1:
            return self
        return Totals(
            self.rows * times, self.sums * times, self.gram * times, self.together * times
        )

    def covariance(self) -> Floats:
        """The covariance matrix. It takes over the memory of ``gram``."""
        mean = self.sums / self.rows
        for first in range(0, len(mean), TILE):
            self.gram[first : first + TILE] /= self.rows
            self.gram[first : first + TILE] -= mean[first : first + TILE, None] * mean
        return self.gram


NOTHING = Totals(0, np.zeros(0), np.zeros(0), 0)


def pairwise_totals(terms: Terms, values: Floats) -> Totals:
    """As if each pair of columns had been seen in every row."""
    columns, count = terms.expand(values), values.shape[1]
    if not np.isnan(sums := columns.sum(axis=1)).any():
        return Totals(count, sums, gram_matrix(columns), count)
    seen = ~np.isnan(values)
    seen = np.vstack([seen, *(seen[a] & seen[b] for a, b in terms.pairs)], dtype=np.float32)
    owner, together = terms.owners, gram_matrix(seen)
    mean = np.nansum(columns, axis=1) / together.diagonal()[owner].clip(1)
    gram = gram_matrix(np.nan_to_num(columns - mean[:, None], copy=False))
    for i in range(len(gram)):
        gram[i] = count * (gram[i] / together[owner[i], owner].clip(1) + mean[i] * mean)
    return Totals(count, mean * count, gram, together[: terms.size, : terms.size])
