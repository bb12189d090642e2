"""Tests of conditional independence on the rows, for continuous and mixed columns.

Both sides are regressed on a flexible function of the given variables, and their residuals are
tested for covariance. Unless every column looks normal, the dependence must be significant under
a sandwich variance too, which heavy tails and unequal spread do not fool.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import combinations
from math import log1p

import numpy as np
from scipy.special import chdtrc

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.citests.outcomes import Discount, Outcome, outcome
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.columns import unit_rows
from graphoid.stats.sufficient.terms import (
    indicated_levels,
    indicators,
    products,
    spline,
    spline_knots,
)

_MOST_CONTROLS = 90  # optional columns in the regression on the given variables
_MOST_PRODUCTS = 150  # beyond this many degrees of freedom a sandwich variance is too noisy
_MOST_KEPT = 16  # residuals of one regression
_SPLINE_CELLS = 4_000_000  # kept for other regressions, which is 32 MB
_NOTHING = 1e-8  # of a variable's variance: less is left only by rounding
_ALL = 1 - 1e-15  # a share of variance whose deviance is still finite


def _whitener(gram: Floats, floor: float) -> Floats:
    """What makes rows orthonormal, leaving out directions that are nearly nothing."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > floor
    whitener: Floats = (vectors[:, kept] / np.sqrt(values[kept])).T
    return whitener


def _quick_whitener(gram: Floats, floor: float) -> Floats:
    """The same by Cholesky's factor, unless a direction may be nearly nothing."""
    with suppress(np.linalg.LinAlgError):
        whitener = np.linalg.inv(np.linalg.cholesky(gram))
        if np.vdot(whitener, whitener) * floor < 1:
            return whitener
    return _whitener(gram, floor)


def _orthonormal(rows: Floats) -> Floats:
    if len(rows) != 1:
        return _whitener(rows @ rows.T, _NOTHING) @ rows
    square = float(rows[0] @ rows[0])
    return rows * square**-0.5 if square > _NOTHING else rows[:0]


def _beyond(orthonormal: Floats, rows: Floats) -> Floats:
    left: Floats = rows - np.dot(rows @ orthonormal.T, orthonormal)
    return left


def _stacked(blocks: Sequence[Floats]) -> Floats:
    return blocks[0] if len(blocks) == 1 else np.concatenate(blocks)


class Regression:
    """On a constant and the given variables, and if ``flexible`` on their curves and products.

    ``rows`` picks rows of the dataset that show every variable in question. Many tests share one.
    ``splines`` keeps the curves for other regressions on the same rows.
    """

    def __init__(
        self,
        dataset: Dataset,
        rows: slice | Ints,
        given: Sequence[int],
        flexible: bool,
        splines: dict[tuple[int, int], Floats],
    ) -> None:
        self.dataset, self._rows = dataset, rows
        self.count = count = len(dataset.values[0][rows])
        self.has_all_products = True  # if not, the first of the given variables have theirs
        own = [self.block([v]) for v in given]
        blocks = [np.ones((1, count)), *own]
        if flexible:
            room = min(_MOST_CONTROLS, count // 10)
            curved = [
                (v, block[0]) for v, block in zip(given, own, strict=True) if v < dataset.amounts
            ]
            if curved and (each := min(8, 2 * room // (3 * len(curved)))):
                for v, row in curved:
                    if (curves := splines.get((v, each))) is None:
                        curves = spline(row, spline_knots(row, each - 1))
                        if len(splines) * curves.size < _SPLINE_CELLS:
                            splines[v, each] = curves
                    blocks.append(curves)
                room -= each * len(curved)
            for one, other in combinations(own, 2):
                if (room := room - len(block := products(one, other))) < 0:
                    self.has_all_products = False
                    break
                blocks.append(block)
        self._blocks, self._kept = blocks, dict[object, Floats]()
        self._fit: tuple[Floats, Floats] | None = None

    @property
    def _fitted(self) -> tuple[Floats, Floats]:
        """The controls, and what makes them orthonormal. A cached property would lock threads."""
        if self._fit is None:
            controls = _stacked(self._blocks)
            self._blocks, gram = [controls], controls @ controls.T
            lengths = np.maximum(np.sqrt(gram.diagonal()), 1e-9)
            self._fit = controls, _quick_whitener(gram / lengths / lengths[:, None], 1e-9) / lengths
        return self._fit

    @property
    def rank(self) -> int:
        """The degrees of freedom that it takes."""
        return len(self._fitted[1])

    def kept(self, key: object, make: Callable[[], Floats]) -> Floats:
        """Residuals that other tests may want too."""
        if (found := self._kept.get(key)) is None:
            if len(self._kept) >= _MOST_KEPT:
                self._kept.clear()
            found = self._kept[key] = make()
        return found

    def block(self, variables: Sequence[int]) -> Floats:
        """A new array with the variables themselves, a category as its indicators."""
        blocks = []
        for v in variables:
            row = self.dataset.values[v][self._rows]
            is_amount = v < self.dataset.amounts
            blocks.append(row[None] if is_amount else indicators(row, indicated_levels(row)))
        return np.concatenate(blocks)

    def left(self, rows: Floats) -> Floats:
        """What the regression leaves of some rows."""
        controls, whitener = self._fitted
        left: Floats = rows - np.dot(rows @ controls.T @ whitener.T @ whitener, controls)
        return left


def _sandwich_p_value(one: Floats, other: Floats, inflation: float) -> float:
    """No variance is taken to be under that of independence, as that of an empty cell would be."""
    terms, least = (one[:, None] * other[None]).reshape(-1, one.shape[1]), 1 / one.shape[1]
    if len(terms) == 1:
        statistic = terms.sum() ** 2 / max(terms[0] @ terms[0], least)
    else:
        variances, directions = np.linalg.eigh(terms @ terms.T)
        statistic = (terms.sum(axis=1) @ directions) ** 2 @ (1 / np.maximum(variances, least))
    return float(chdtrc(len(terms), statistic / inflation))


def _log_unshared(correlations: Floats) -> float:
    """The log of Wilks's lambda, from the correlations of two sets of orthonormal rows."""
    if min(correlations.shape) == 1:
        return log1p(-min(float(np.vdot(correlations, correlations)), _ALL))
    shared = np.linalg.svd(correlations, compute_uv=False) ** 2
    return float(np.log1p(-np.minimum(shared, _ALL)).sum())


class RowTests:
    """Tests of ``own`` against ``others``, given the variables of a regression.

    A test returns None if the rows say nothing. ``discount`` takes the variables that a test sets
    against ``own``.
    """

    def __init__(
        self,
        regression: Regression,
        own: Sequence[int],
        others: Sequence[int],
        normal: bool,
        discount: Callable[[Sequence[int]], Discount],
    ) -> None:
        self._regression, self._sides = regression, (tuple(own), tuple(others))
        self._normal, self._discount = normal, discount
        # Clipping keeps a few extreme rows from swamping the sandwich variance.
        self._clipped = [not normal and max(s) < regression.dataset.amounts for s in self._sides]
        self._main: tuple[Floats, Floats] | None = None

    def linear(self) -> Outcome | None:
        """Whether the two sides rise or fall together."""
        return self._tested(self._straight(0), self._straight(1))

    def curved(self, side: int = 1) -> Outcome | None:
        """Whether the squares and cubes of one side, with the side itself, bear on the other."""
        regression, variables = self._regression, self._sides[side]
        blocks = [regression.block(variables)]
        if amounts := [v for v in variables if v < regression.dataset.amounts]:
            bounded = regression.block(amounts).clip(-3, 3)
            blocks += [square := bounded * bounded, square * bounded]
        left = regression.left(unit_rows(_stacked(blocks)))
        return self._tested(self._straight(1 - side), self._spanned(left, side))

    def interaction(self, partners: Sequence[int]) -> Outcome | None:
        """Whether the product of the two others matters, or of the one other and a given one."""
        first, second, *_ = *self._sides[1], *partners
        factors = (unit_rows(self._regression.block([v])) for v in (first, second))
        main, own = self._beyond_main_effects()
        left = self._regression.left(unit_rows(products(*factors) * own.shape[1]))
        return self._tested(own, self._spanned(_beyond(main, left), 1), len(main), [second])

    def _unexplained(self, side: int) -> Floats:
        regression, variables = self._regression, self._sides[side]
        return regression.kept(
            variables, lambda: regression.left(unit_rows(regression.block(variables)))
        )

    def _straight(self, side: int) -> Floats:
        key = self._sides[side], self._clipped[side], side
        return self._regression.kept(key, lambda: self._spanned(self._unexplained(side), side))

    def _beyond_main_effects(self) -> tuple[Floats, Floats]:
        """The second side as further controls, and what they leave of the first."""
        if self._main is None:
            main = _orthonormal(self._unexplained(1))
            own = self._spanned(_beyond(main, self._unexplained(0)), 0)
            self._main = main, _orthonormal(_beyond(main, own))
        return self._main

    def _spanned(self, left: Floats, side: int) -> Floats:
        """Orthonormal rows that span one side's residuals.

        Clipping brings back a trace of the controls, which is harmless if one side is free of it.
        """
        if self._clipped[side]:
            bound = np.sqrt(np.vecdot(left, left) * (16 / left.shape[1]))[:, None]
            if (np.abs(left) > bound).any():
                left = np.maximum(np.minimum(left, bound), -bound)
                left = left if side else self._regression.left(left)
        return _orthonormal(left)

    def _tested(
        self, one: Floats, other: Floats, spent: int = 0, partners: Sequence[int] = ()
    ) -> Outcome | None:
        count, freedom, width = one.shape[1], len(one) * len(other), len(one) + len(other)
        spare = count - self._regression.rank - spent - (width + 1) / 2  # Bartlett's correction
        if not freedom or spare < 2 + width / 2:
            return None
        by = self._discount([*self._sides[1], *partners])
        found = outcome(-spare * _log_unshared(one @ other.T), freedom, spare, by)
        if self._normal or freedom > min(_MOST_PRODUCTS, count / 5):
            return found
        return Outcome(max(found.p_value, _sandwich_p_value(one, other, by.deviance)), found.effect)
