"""Tests of conditional independence on the rows, for continuous and mixed columns.

Both sides are regressed on a flexible function of the given variables, and their residuals are
tested for covariance. Unless every column looks normal, the dependence must be significant under
a sandwich variance too, which heavy tails and unequal spread do not fool.
"""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from graphoid.core._runtime.kernels import Floats
from graphoid.stats.citests.outcomes import Discount, Outcome, outcome
from graphoid.stats.sufficient.columns import unit_rows
from graphoid.stats.sufficient.terms import Terms, indicated_levels, products, spline, spline_knots

_MOST_CONTROLS = 90  # optional columns in the regression on the given variables
_MOST_PRODUCTS = 150  # beyond this many degrees of freedom a sandwich variance is too noisy


def _whitener(gram: Floats, floor: float) -> Floats:
    """What makes rows orthonormal, leaving out directions that are nearly nothing."""
    values, vectors = np.linalg.eigh(gram)
    kept = values > floor
    whitener: Floats = (vectors[:, kept] / np.sqrt(values[kept])).T
    return whitener


def _controls(values: Floats, terms: Terms, given: Sequence[int], flexible: bool) -> Floats:
    """Functions of the given variables: a constant, their own blocks, curves and products."""
    own = [terms.own(values, v) for v in given]
    blocks = [np.ones((1, values.shape[1])), *own]
    if flexible:
        room = min(_MOST_CONTROLS, values.shape[1] // 10)
        curved = [values[v] for v in given if v not in terms.levels]
        if curved and (each := min(8, 2 * room // (3 * len(curved)))):
            blocks += [spline(row, spline_knots(row, each - 1)) for row in curved]
            room -= each * len(curved)
        for one, other in combinations(own, 2):
            if (room := room - len(block := products(one, other))) < 0:
                break
            blocks.append(block)
    return np.vstack(blocks)


def _sandwich_p_value(one: Floats, other: Floats, inflation: float) -> float:
    """No variance is taken to be under that of independence, as that of an empty cell would be."""
    terms = (one[:, None] * other[None]).reshape(-1, one.shape[1])
    variances, directions = np.linalg.eigh(terms @ terms.T)
    statistic = (terms.sum(axis=1) @ directions) ** 2 @ (1 / variances.clip(1 / one.shape[1]))
    return float(chdtrc(len(terms), statistic / inflation))


class RowTests:
    """Tests of the first ``own`` rows of ``values`` against the next ``others``, given the rest.

    They share one regression on the given variables. ``values`` has no missing cell. A test
    returns None if the rows say nothing. ``discount`` takes the rows that a test sets against the
    first side.
    """

    def __init__(
        self,
        values: Floats,
        categorical: Sequence[bool],
        own: int,
        others: int,
        normal: bool,
        discount: Callable[[Sequence[int]], Discount],
    ) -> None:
        self._discount = discount
        levels = {v: indicated_levels(values[v]) for v in np.flatnonzero(categorical).tolist()}
        self._values, self._terms, self._normal = values, Terms(len(values), levels), normal
        self._sides, self._given = (range(own), range(own, own + others)), own + others
        # Clipping keeps a few extreme rows from swamping the sandwich variance.
        self._clipped = [not normal and levels.keys().isdisjoint(side) for side in self._sides]
        flexible = not normal or values.shape[1] >= 200
        self._controls = _controls(values, self._terms, range(self._given, len(values)), flexible)
        gram = self._controls @ self._controls.T
        lengths = np.sqrt(gram.diagonal()).clip(1e-9)
        self._whitener = _whitener(gram / lengths / lengths[:, None], 1e-9) / lengths
        first, second = self._own(0), self._own(1)
        self._unexplained = np.split(
            self._left(unit_rows(np.vstack([first, second]))), [len(first)]
        )
        # Not cached properties, whose one lock in Python 3.11 makes all threads' tests take turns.
        self._spans: dict[int, Floats] = {}
        self._main: tuple[Floats, Floats] | None = None

    def linear(self) -> Outcome | None:
        """Whether the two sides rise or fall together."""
        return self._tested(self._straight(0), self._straight(1))

    def curved(self, side: int = 1) -> Outcome | None:
        """Whether the squares and cubes of one side, with the side itself, bear on the other."""
        amounts = [v for v in self._sides[side] if v not in self._terms.levels]
        bounded = self._values[amounts].clip(-3, 3)
        rows = unit_rows(
            np.vstack([self._own(side), square := bounded * bounded, square * bounded])
        )
        return self._tested(self._straight(1 - side), self._spanned(self._left(rows), side))

    def interaction(self, partner: int = 0) -> Outcome | None:
        """Whether the product of the two others matters, or of the one other and a given one."""
        first, second, *_ = *self._sides[1], self._given + partner
        factors = (unit_rows(self._terms.own(self._values, v).copy()) for v in (first, second))
        main, own = self._beyond_main_effects()
        left = self._left(unit_rows(products(*factors) * own.shape[1]))
        return self._tested(own, self._spanned(left, 1, main), len(main), [second])

    def _own(self, side: int) -> Floats:
        return np.vstack([self._terms.own(self._values, v) for v in self._sides[side]])

    def _left(self, rows: Floats) -> Floats:
        """What the controls leave of some rows."""
        slopes = rows @ self._controls.T @ self._whitener.T @ self._whitener
        left: Floats = rows - slopes @ self._controls
        return left

    def _straight(self, side: int) -> Floats:
        if side not in self._spans:
            self._spans[side] = self._spanned(self._unexplained[side], side)
        return self._spans[side]

    def _beyond_main_effects(self) -> tuple[Floats, Floats]:
        """The second side as further controls, and what they leave of the first."""
        if self._main is None:
            own, other = self._unexplained
            main = _whitener(other @ other.T, 1e-8) @ other
            self._main = main, self._spanned(own, 0, main)
        return self._main

    def _spanned(self, left: Floats, side: int, main: Floats | None = None) -> Floats:
        """Orthonormal rows that span one side's residuals. ``main`` holds further controls."""

        def beyond_main(rows: Floats) -> Floats:
            return rows if main is None else rows - rows @ main.T @ main

        left = beyond_main(left)
        if self._clipped[side]:
            bound = 4 * np.sqrt(np.einsum("ij,ij->i", left, left) / left.shape[1])[:, None]
            if (np.abs(left) > bound).any():
                left = beyond_main(self._left(left.clip(-bound, bound)))
        return _whitener(left @ left.T, 1e-8) @ left

    def _tested(
        self, one: Floats, other: Floats, spent: int = 0, partners: Sequence[int] = ()
    ) -> Outcome | None:
        count, freedom, width = one.shape[1], len(one) * len(other), len(one) + len(other)
        spare = count - len(self._whitener) - spent - (width + 1) / 2  # Bartlett's correction
        if not freedom or spare < 2 + width / 2:
            return None
        shared = np.linalg.svd(one @ other.T, compute_uv=False) ** 2
        by = self._discount([*self._sides[1], *partners])
        found = outcome(-spare * np.log1p(-shared.clip(0, 1 - 1e-15)).sum(), freedom, spare, by)
        if self._normal or freedom > min(_MOST_PRODUCTS, count / 5):
            return found
        return found._replace(
            p_value=max(found.p_value, _sandwich_p_value(one, other, by.deviance))
        )
