"""The columns that stand for variables in a regression: indicators, curves and products."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.sufficient.summary import CURVE, NO_TERMS, PRODUCT

_FEWEST_ROWS = 5  # a rarer level gets no column, for one coincidence would look like a law
_MOST_KNOTS = 1000  # over all the variables, as long as each has three
_ROWS_BEFORE_KNOTS = 60  # each doubling from here pays for one more knot
_WIDE = 12  # columns of a category, from which it pays to factor them just once
_MOST_FACTORS = 4  # the columns of one variable that enter a product


def indicated_levels(codes: Floats) -> Ints:
    """The levels that get a column, commonest first. The very commonest is the baseline."""
    counts = np.bincount(codes[~np.isnan(codes)].astype(int), minlength=2)
    if len(counts) == 2:  # always the later level, so that a sign has a meaning
        return np.array([1])
    ranked = np.argsort(-counts, kind="stable")
    wanted = int(np.count_nonzero(counts >= _FEWEST_ROWS)) - 1
    return ranked[1 : 1 + max(wanted, 1)]


def indicators(codes: Floats, levels: Ints) -> Floats:
    """A row for each level, which is NaN where the code is."""
    rows: Floats = (codes == levels[:, None]) + 0 * codes
    return rows


def spline_knots(values: Floats, count: int) -> Floats:
    """Quantiles that thicken toward the tails."""
    seen = np.sort(values[~np.isnan(values)])
    shares = (1 - np.cos(np.pi * (np.arange(count) + 1) / (count + 1))) / 2
    return np.unique(seen[(shares * len(seen)).astype(int)])


def spline(values: Floats, knots: Floats) -> Floats:
    """What a quadratic spline adds to a straight line: the square, and a bend at each knot."""
    rows, middle = values - np.append(0, knots)[:, None], 1 + knots.searchsorted(0)
    lower, upper = rows[1:middle], rows[middle:]  # each bend covers its own tail alone
    np.minimum(lower, 0, out=lower)
    np.maximum(upper, 0, out=upper)
    squares: Floats = np.square(rows, out=rows)
    return squares


def products(one: Floats, other: Floats) -> Floats:
    """The products of the leading rows of two blocks."""
    return (one[:_MOST_FACTORS, None] * other[None, :_MOST_FACTORS]).reshape(-1, one.shape[1])


@dataclass(frozen=True)
class Terms:
    """The columns of a Gram matrix, in the order of ``Mixed``, and which of them a child may use.

    ``curves`` has the pairs (child, parent) that may bend. In each of ``triples``, any member may
    depend on the product of the other two.
    """

    size: int
    levels: dict[int, Ints]  # for each categorical variable
    knots: dict[int, Floats] = field(default_factory=dict)  # for each that may act in curves
    curves: frozenset[tuple[int, int]] = frozenset()
    triples: tuple[tuple[int, ...], ...] = ()

    def with_curves(self, values: Floats, curves: frozenset[tuple[int, int]]) -> "Terms":
        """The same terms and these curves, with as many knots as the rows allow."""
        parents = sorted({parent for _, parent in curves})
        affordable = np.clip(_MOST_KNOTS // max(len(parents), 1), 3, 7)
        count = int(np.clip(np.log2(values.shape[1] / _ROWS_BEFORE_KNOTS), 0, affordable))
        knots = {v: spline_knots(values[v], count) for v in parents}
        return replace(self, knots=knots, curves=curves)

    @cached_property
    def pairs(self) -> list[tuple[int, int]]:
        """The pairs of variables whose products get columns."""
        return sorted({pair for triple in self.triples for pair in combinations(triple, 2)})

    @cached_property
    def allowed(self) -> Ints:
        """The bits ``CURVE`` and ``PRODUCT``, children by parents."""
        if not (self.curves or self.triples):
            return NO_TERMS
        bits = np.zeros((self.size, self.size), np.uint8)
        for pair in self.curves:
            bits[pair] = CURVE
        for triple in self.triples:
            for pair in permutations(triple, 2):
                bits[pair] |= PRODUCT
        return bits

    @cached_property
    def first_wide(self) -> int:
        """The first category of many levels. The variables come in the order of their levels."""
        wide = (v for v, levels in self.levels.items() if len(levels) > _WIDE)
        return min(wide, default=self.size)

    def has_columns_of(self, other: "Terms") -> bool:
        """Whether the two need the same Gram matrix."""
        return self.knots.keys() == other.knots.keys() and self.pairs == other.pairs

    def own(self, values: Floats, v: int) -> Floats:
        """The block that is the variable itself."""
        return indicators(values[v], self.levels[v]) if v in self.levels else values[v : v + 1]

    @cached_property
    def blocks(self) -> Ints:
        """Where each term's columns start."""
        widths = np.zeros(2 * self.size, np.int64)
        widths[: self.size] = 1
        widths[list(self.levels)] = [len(each) for each in self.levels.values()]
        widths[[self.size + v for v in self.knots]] = [len(k) + 1 for k in self.knots.values()]
        factors = np.minimum(widths, _MOST_FACTORS)
        return np.cumsum([0, *widths.tolist(), *(factors[a] * factors[b] for a, b in self.pairs)])

    @property
    def owners(self) -> Ints:
        """For each column its variable, or ``size + i`` for a product of the i-th pair."""
        terms = np.repeat(np.arange(len(self.blocks) - 1), np.diff(self.blocks))
        return np.where(terms < self.size, terms, terms - self.size)

    def expand(self, values: Floats) -> Floats:
        """All the columns for some rows. It is ``values`` itself where nothing needs adding."""
        if not (self.levels or self.knots or self.pairs):
            return values
        own = [self.own(values, v) for v in range(self.size)]
        curves = [spline(values[v], knots) for v, knots in self.knots.items()]
        return np.vstack([*own, *curves, *(products(own[a], own[b]) for a, b in self.pairs)])
