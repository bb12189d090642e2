"""The terms of a regression on one variable: a line, a curve, and shapes to multiply in pairs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtr, ndtri

from graphoid.effects.rows import Floats
from graphoid.tables.table import Column, Positions

SHAPES = 4  # for each variable in an interaction, which so has at most 16 terms
_MOST_KNOTS = 14
_OUTER_KNOT = 2.3  # in normal scores: 1% of the rows lie beyond it
_POINT_MASS = 0.1  # a value with this share of an amount's rows, such as no income, gets a step
_SKEWED = (
    1.0  # past this skewness, a variable interacts first by its normal score, like a logarithm
)
_TAIL = 0.01  # cells further from these quantiles than they are from each other are pulled in


class Terms:
    """How one variable enters a model. It is set up from a sample of the variable's cells."""

    def __init__(self, column: Column, sample: Floats) -> None:
        seen = sample[~np.isnan(sample)]
        self._sample, self._gaps = sample, len(seen) < len(sample)
        self._values, counts = np.unique(seen if len(seen) else [0.0], return_counts=True)
        self._whitening: tuple[Floats, Floats] | None = None
        self.is_amount = not column.levels and len(self._values) > 2
        if not self.is_amount:
            self._steps = self._values[np.argsort(-counts, kind="stable")][1:]
        else:
            seen = self._values.repeat(counts)  # in order, which makes quantiles quick
            low, high = _quantiles(seen, np.array([_TAIL, 1 - _TAIL]))
            self._range = (2 * low - high, 2 * high - low) if high > low else (-np.inf, np.inf)
            self._seen = seen = np.clip(seen, *self._range)
            self._centre, self._unit = seen.mean(), np.ptp(seen)
            scaled = (seen - self._centre) / self._unit  # squares could overflow
            self._spread = scaled.std()
            self._skewed = bool(abs(np.mean(scaled**2 * scaled)) > _SKEWED * self._spread**3)
            self._steps = self._values[[counts.argmax()]][
                : int(counts.max() > _POINT_MASS * len(seen))
            ]
            self._ranks = (2 * counts.cumsum() - counts) / len(seen) - 1

    @property
    def width(self) -> int:
        """The number of columns in ``line``."""
        return (1 if self.is_amount else len(self._steps)) + self._gaps

    def line(self, cells: Floats) -> Floats:
        """An amount in standard units, or a column for each level but one; and one for gaps."""
        main = self._standard(cells)[:, None] if self.is_amount else cells[:, None] == self._steps
        return np.column_stack([main, np.isnan(cells)]) if self._gaps else main.astype(float)

    def curve(self, cells: Floats) -> Floats:
        """A cubic spline, in a basis in which a ridge penalty is one on second differences."""
        knots, basis = self._spline
        bends = basis.T @ b_splines(knots, np.clip(self._standard(cells), knots[0], knots[-1]))
        return (np.vstack([bends, cells == self._steps]) if len(self._steps) else bends).T

    def shapes(self, cells: Floats) -> Floats:
        """Up to ``SHAPES`` uncorrelated columns of unit variance, the simplest first."""
        raw = self._raw_shapes(cells)
        if self._whitening is None:
            own = raw if cells is self._sample else self._raw_shapes(self._sample)
            self._whitening = _whitening(own, len(self._values) - 1)
        centre, rotation = self._whitening
        return np.asarray(rotation.T @ (raw - centre).T).T

    def _standard(self, cells: Floats) -> Floats:
        scaled = (np.clip(cells, *self._range) - self._centre) / self._unit / self._spread
        return np.where(np.isnan(scaled), 0.0, scaled)

    @cached_property
    def _spline(self) -> tuple[Floats, Floats]:
        seen = self._standard(self._seen)
        count = min(_MOST_KNOTS, round(len(seen) ** (1 / 3)))
        knots = _quantiles(seen, ndtr(np.linspace(-_OUTER_KNOT, _OUTER_KNOT, count)))
        knots = np.unique([seen.min(), *knots, seen.max()])
        size = len(knots) + 2
        bends = np.linalg.pinv(np.diff(np.eye(size), 2, axis=0))
        ramp = np.linspace(-1, 1, size)
        basis = np.column_stack([ramp, bends / np.linalg.norm(bends, 2) * np.sqrt(size)])
        return knots, basis

    def _raw_shapes(self, cells: Floats) -> Floats:
        if not self.is_amount:
            return np.where(cells[:, None] == self._steps[:SHAPES], 1.0, 0.0)
        order, ranks = np.argsort(cells), np.empty(len(cells))  # in order, interp need not search
        ranks[order] = np.interp(cells[order], self._values, self._ranks)
        ranks[np.isnan(cells)] = 0
        simplest = [ndtri((ranks + 1) / 2)] if self._skewed else []
        shapes = [*simplest, self._standard(cells), *legvander(ranks, SHAPES).T[2:]]
        return np.array(shapes[:SHAPES]).T


def b_splines(knots: Floats, points: Floats) -> Floats:
    """A row for each cubic B-spline, by de Boor's recurrence. SciPy's are slow to import."""
    first = knots[1:-1].searchsorted(points, side="right")  # of the four that are not zero
    padded = np.pad(knots, 3, "edge")
    left = [points - padded[first + 3 - step] for step in range(3)]
    right = [padded[first + 4 + step] - points for step in range(3)]
    values = [np.ones(len(points))]
    for _ in range(3):
        shares = [v / (right[at] + left[len(values) - 1 - at]) for at, v in enumerate(values)]
        values = [np.zeros(len(points))]
        for at, share in enumerate(shares):
            values[at] += right[at] * share
            values.append(left[len(shares) - 1 - at] * share)
    splines = np.zeros((len(knots) + 2, len(points)))
    splines[first + np.arange(4)[:, None], np.arange(len(points))] = values
    return splines


def _quantiles(ordered: Floats, shares: Floats) -> Floats:
    return np.interp(shares * (len(ordered) - 1), np.arange(len(ordered)), ordered)


def _whitening(raw: Floats, most: int) -> tuple[Floats, Floats]:
    """The centre and the rotation that make the first ``most`` columns uncorrelated."""
    centre = raw.mean(axis=0)
    used = (raw - centre)[:, :most]
    moments = used.T @ used / len(raw) + 1e-9 * np.eye(used.shape[1])
    rotation = np.zeros((raw.shape[1], used.shape[1]))
    rotation[:most] = np.linalg.inv(np.linalg.cholesky(moments)).T
    return centre, rotation


@dataclass(frozen=True, eq=False)
class Variable:
    """A variable's cells in some rows, with their terms, each computed once."""

    terms: Terms
    cells: Floats

    @cached_property
    def line(self) -> Floats:
        return self.terms.line(self.cells)

    @cached_property
    def curve(self) -> Floats:
        return self.terms.curve(self.cells)

    @cached_property
    def shapes(self) -> Floats:
        return self.terms.shapes(self.cells)

    @cached_property
    def order(self) -> Positions:
        """The rows from the lowest cell to the highest, with the missing ones last."""
        return np.argsort(self.cells, kind="stable")
