"""Looking for curves and interactions in what a graph leaves unexplained."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import ceil

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, flattened, inner, kernel
from graphoid.core._runtime.threads import thread_map
from graphoid.diagnostics.claims import Claim
from graphoid.diagnostics.leads import LEADS, Lead, leads_from
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.columns import complete, standard_rows, unit_rows
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.terms import indicated_levels, indicators

_POOL = 64  # interactions are sought among all triples of this many variables, or twice as many
_ROWS, _CELLS = 4096, 200_000  # enough to see a curve that could change an edge
_LEVELS = 6  # of a category, which stand for it here
_SPREAD = 20.0  # the χ² from which two variables' sizes go together
_PRODUCTS, _LINES = 220, 32  # about so many are worked on at once, and stay in the cache
_LANES = 128  # of a dot product
_CONSTANT = 1e-4  # a product with less variance is a constant, but for rounding


@inner
def _dot(one: Floats, other: Floats, lanes: Floats) -> np.float32:
    """Many short sums side by side, which a processor adds at once."""
    for i in range(len(lanes)):
        lanes[i] = 0
    for first in range(0, len(one), len(lanes)):
        a, b = one[first : first + len(lanes)], other[first : first + len(lanes)]
        for i in range(len(a)):
            lanes[i] += a[i] * b[i]
    total = np.float32(0)
    for i in range(len(lanes)):
        total += lanes[i]
    return total


@kernel
def _residuals(columns: Floats, families: tuple[Ints, Ints]) -> Floats:
    """Regress each family's first column on its others. Standardise and clip what is left."""
    offsets, members = families
    count, widest = columns.shape[1], 0
    for row in range(len(offsets) - 1):
        widest = max(widest, offsets[row + 1] - offsets[row])
    out, basis = (
        np.empty((len(offsets) - 1, count), np.float32),
        np.empty((widest, count), np.float32),
    )
    lanes = np.empty(_LANES, np.float32)
    for row in range(len(out)):
        k = offsets[row + 1] - offsets[row]
        for j in range(k):  # Gram-Schmidt, with the first column last
            source, own = columns[members[offsets[row + 1] - 1 - j]], basis[j]
            for i in range(count):
                own[i] = source[i]
            for earlier in range(j + 1):
                other = basis[earlier]
                shared = _dot(own, other, lanes)
                if earlier < j:
                    for i in range(count):
                        own[i] -= shared * other[i]
                else:
                    scale = np.float32(shared**-0.5 if shared > 1e-5 * count else 0)
                    for i in range(count):
                        own[i] *= scale
        root, own, target = np.float32(count**0.5), basis[k - 1], out[row]
        for i in range(count):
            target[i] = min(max(own[i] * root, np.float32(-4)), np.float32(4))
    return out


class RowScreen:
    """Residuals set against curves and products, on a few thousand rows in single precision.

    ``pool`` lists the variables among which to look for interactions.
    """

    def __init__(self, statistics: Statistics, degrees: dict[int, int]) -> None:
        dataset = statistics.dataset
        size, count = dataset.values.shape
        values = dataset.values if statistics.filled is None else statistics.filled
        values = values[:, :: -(-count // max(_ROWS, _CELLS // size))]
        self.size, self.amounts = size, dataset.amounts
        self.columns_of = [[v] for v in range(size)]
        wide = np.flatnonzero(dataset.levels > 2).tolist()
        levels = {v: indicated_levels(values[v])[:_LEVELS] for v in wide}
        more = sum(len(each) - 1 for each in levels.values())
        self.columns = np.empty((size + more, values.shape[1]), np.float32)
        self.columns[:size], first = values, size
        self.missing = np.isnan(values) if np.isnan(self.columns[:size].sum()) else None
        for v, each in levels.items():
            self.columns_of[v] += range(first, first := first + len(each) - 1)
            codes = self.columns[v].copy()
            self.columns[self.columns_of[v]] = indicators(codes, each)
        standard_rows(self.columns)
        self.pool = self._pool(degrees, dataset.normal)

    def _pool(self, degrees: dict[int, int], normal: Flags) -> Ints:
        """A pure interaction leaves its members unlinked, but a product grows with its factors."""
        ranked = sorted(degrees, key=degrees.__getitem__)
        room = int(np.clip(sum(not degree for degree in degrees.values()), _POOL, 2 * _POOL))
        odd = [v for v in ranked if v < self.amounts and not normal[v]][: 4 * _POOL]
        if len(ranked) > room and odd:
            sizes = (self.curves[0][odd] @ self.curves[0].T) ** 2 / self.columns.shape[1]
            sizes *= (
                self.columns[odd] @ self.columns[: self.amounts].T
            ) ** 2 < sizes * self.columns.shape[1]
            best = np.argsort(-sizes, axis=None, kind="stable")[:_POOL]
            rows, others = np.unravel_index(best[sizes.flat[best] > _SPREAD], sizes.shape)
            pairs = zip(np.array(odd)[rows].tolist(), others.tolist(), strict=True)
            ranked = [
                *dict.fromkeys([*(v for pair in pairs for v in pair if v in degrees), *ranked])
            ]
        return np.sort(np.array(ranked[:room], np.int64))

    @cached_property
    def curves(self) -> Floats:
        """Each continuous column's square, and if they are few its cube, less the straight part."""
        count = self.columns.shape[1]
        powers = np.empty((1 + (self.amounts <= 4 * _POOL), self.amounts, count), np.float32)
        for first in range(0, self.amounts, _LINES):
            tile = powers[:, first : first + _LINES]
            lines = self.columns[first : first + tile.shape[1]]
            bounded = lines.clip(-3, 3)
            np.multiply(bounded, bounded, out=tile[0])
            np.multiply(tile[0], bounded, out=tile[1:])
            for power in tile:
                power -= np.multiply((np.vecdot(power, lines) / count)[:, None], lines, out=bounded)
                standard_rows(power)
        return powers

    def residuals(self, claims: Sequence[Claim]) -> Floats:
        """What the given variables leave of each child's leading column."""
        families = [
            [child, *(column for v in given for column in self.columns_of[v])][:200]
            for child, given, _ in claims
        ]
        residuals = _residuals(self.columns, flattened(families))
        if self.missing is not None:  # a parent at its mean would look like a bend
            for row, (child, given, _) in zip(residuals, claims, strict=True):
                row[self.missing[[child, *given]].any(axis=0)] = 0
            standard_rows(residuals)
        return residuals

    def curved_leads(
        self, claims: Sequence[Claim], masks: Flags, residuals: Floats, floor: float
    ) -> tuple[list[Lead], list[Lead]]:
        """The curves in variables that should be irrelevant, and then those in the given ones."""
        if not self.amounts:
            return [], []
        sizes = np.zeros(masks.shape, np.float32)
        found = sum((residuals @ curve.T) ** 2 for curve in self.curves) / residuals.shape[1]
        sizes[:, : self.amounts] = found
        bends = [
            Lead(float(sizes[row, v]), child, (v,), tuple(given), "curved", residuals.shape[1])
            for row, (child, given, _) in enumerate(claims)
            for v in given
            if sizes[row, v] > 2 * floor + 10
        ]
        return list(leads_from(sizes * masks, floor, claims, "curved", residuals.shape[1])), bends

    def interaction_leads(
        self, claims: Sequence[Claim], residuals: Sequence[Floats], floor: float
    ) -> tuple[list[Lead], list[Lead]]:
        """The products with a variable that should be irrelevant, then those of two given ones.

        The claims' children are in the pool.
        """
        if len(self.pool) < 3:
            return [], []
        thinned = np.array([row[:: self._stride] for row in residuals])
        (first, second, sizes), rows = self._product_sizes(thinned), thinned.shape[1]
        leads, bends = [], []
        for row in np.flatnonzero(sizes.max(axis=1) > floor).tolist():
            (child, given, others), found = claims[row], sizes[row]
            pairs = np.flatnonzero(found > floor)
            count = 0
            for pair in pairs[np.argsort(-found[pairs], kind="stable")].tolist():
                two, size = (int(first[pair]), int(second[pair])), float(found[pair])
                fixed, free = [v for v in two if v in given], tuple(v for v in two if others[v])
                if len(fixed) == 2 and size > 2 * floor:
                    bends.append(Lead(size, child, two, tuple(given), "interaction", rows))
                elif free and len(fixed) + len(free) == 2 and count < LEADS:
                    order = (*fixed, *(v for v in given if v not in fixed))
                    leads.append(Lead(size, child, free, order, "interaction", rows))
                    count += 1
        return leads, bends

    @property
    def _stride(self) -> int:
        return ceil(int(self.columns.shape[1]) / max(2000, 2_000_000 / len(self.pool) ** 2))

    def _product_sizes(self, residuals: Floats) -> tuple[Ints, Ints, Floats]:
        """The pool's pairs, and the χ² of each residual with each pair's standardised product."""
        bounded = self.columns[self.pool, :: self._stride].clip(-3, 3)
        size, count = bounded.shape
        first, second = np.nonzero(~np.tri(size, dtype=bool))
        starts = np.searchsorted(first, np.arange(size)).tolist()
        centred = residuals - residuals.mean(axis=1, keepdims=True)
        shared = np.empty((len(first), len(residuals)), np.float32)

        def multiply(span: tuple[int, int]) -> None:
            low, high = starts[span[0]], starts[span[1]]
            products = np.empty((high - low, count), np.float32)
            for i in range(*span):
                out = products[starts[i] - low : starts[i + 1] - low]
                np.multiply(bounded[i], bounded[i + 1 :], out=out)
            np.matmul(products, centred.T, out=shared[low:high])

        cuts = np.searchsorted(starts, range(0, len(first), _PRODUCTS)).tolist()
        thread_map(multiply, pairwise([*cuts, size - 1]))
        squares = bounded * bounded
        spreads = (squares @ squares.T - (bounded @ bounded.T) ** 2 / count)[first, second]
        shared *= shared
        shared /= np.where(spreads > _CONSTANT * count, spreads, np.inf)[:, None]
        return self.pool[first], self.pool[second], shared.T


def is_straight_backward(dataset: Dataset, bend: Lead, parent: int) -> bool:
    """Whether a parent is just a straight line in the child and the other parents, plus noise.

    If that noise is skewed, the edge looks bent when it is read the wrong way round.
    """
    if dataset.levels[[parent, bend.child]].any():
        return False
    values = dataset.values[[parent, bend.child, *(v for v in bend.given if v != parent)], :_ROWS]
    values = standard_rows(complete(values))
    if values.shape[1] < 50:
        return False
    gram = values @ values.T
    noise = values[0] - np.linalg.lstsq(gram[1:, 1:], gram[0, 1:], rcond=1e-12)[0] @ values[1:]
    child = values[1].clip(-3, 3)
    powers = unit_rows(np.array([child, child * child, child * child * child]))
    shared = powers @ standard_rows(np.array([noise, np.abs(noise)])).T
    return bool(
        np.vdot(shared, np.linalg.lstsq(powers @ powers.T, shared)[0]) < 15 + bend.size / 30
    )
