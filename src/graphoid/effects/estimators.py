"""Doubly robust estimates, each with the influence of every row on it."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from graphoid.core.errors import Undetermined
from graphoid.effects.learners import Predictor
from graphoid.effects.rows import FEWEST_ROWS, Flags, Floats, Rows

LEVEL = 0.95
RARE = 1 / 25  # a row overlaps poorly if its chance of a level is this far below the level's share
TOLERATED = 0.05  # of the rows may overlap poorly before they are left out
_LEAST_OVERLAP = 0.1  # of the rows; fewer lie on the border between two groups that never mix
_LEAST_VARIATION = 0.005  # of the variance of an amount must be its own


class NoComparison(Undetermined):
    """The effect is identified in theory, but these rows cannot show it."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """A value, whose error is about the sum of ``influence``.

    ``poor`` is the share of the rows that overlap poorly. ``scale`` is the bias from a confounder
    that explains half of what is left of the treatment and all that is left of the outcome.
    ``limits`` replace the usual interval.
    """

    value: float
    influence: Floats
    rows: Rows
    poor: float = 0.0
    scale: float | None = None
    limits: tuple[float, float] | None = None

    @property
    def error(self) -> float:
        """The standard error."""
        unit = float(np.abs(self.influence).max()) or 1.0  # squares could overflow
        return unit * float(np.sqrt(_covariance(self.rows, self.influence / unit)[0, 0]))

    @property
    def interval(self) -> tuple[float, float]:
        """The confidence interval."""
        reach = _critical(self.rows) * self.error
        return self.limits or (self.value - reach, self.value + reach)

    def robustness(self, value: float) -> float | None:
        """The share of both residual variances that a confounder must explain to bias by ``value``.

        This is the robustness value of Cinelli and Hazlett (2020).
        """
        if not self.scale:
            return None
        ratio = (value / self.scale) ** 2
        return float(np.sqrt(ratio**2 + 4 * ratio) - ratio) / 2


def _covariance(rows: Rows, *influences: Floats) -> Floats:
    groups, units = rows.groups, rows.units()
    own = np.array(influences) / np.sqrt(rows.copies)
    sums = own if groups is None else np.array([np.bincount(groups, each) for each in own])
    return np.asarray(sums @ sums.T * units / (units - 1), dtype=float)


def _critical(rows: Rows) -> float:
    return float(stdtrit(rows.units() - 1, (1 + LEVEL) / 2))


class Comparison(NamedTuple):
    """Two levels of a treatment by their codes, and whether only those at ``level`` count."""

    level: float
    baseline: float
    among_treated: bool


class Levels:
    """Compares levels of a treatment, by augmented inverse probability weighting.

    It is right if either the model of the treatment or that of the outcome is.
    """

    def __init__(self, predictor: Predictor, treatment: Floats, *, randomised: bool) -> None:
        self._predictor, self._treatment, self._randomised = predictor, treatment, randomised
        self._chance, self._codes = cache(self._fit_chance), np.unique(treatment)

    def _fit_chance(self, level: float) -> Floats:
        if self._randomised:
            return np.full(
                len(self._treatment), self._predictor.rows.mean(self._treatment == level)
            )
        if len(self._codes) == 2 and level == self._codes[0]:
            return 1 - self._chance(self._codes[1])
        return self._predictor.predict((self._treatment == level).astype(float))

    def effects(self, outcome: Floats, comparisons: list[Comparison]) -> list[Estimate]:
        """The difference in the outcome's mean for each comparison."""
        expected = cache(self._predictor.predict_under(outcome, self._treatment))
        rows, found = self._predictor.rows, []
        for comparison in comparisons:
            level, baseline, among_treated = comparison
            target, poor = self._overlap(comparison)
            counted = target & (self._treatment == level) if among_treated else target
            total = rows.weights @ counted
            own = outcome if among_treated else expected(level)
            difference = counted * (own - expected(baseline))
            balance, residuals = np.zeros((2, len(rows)))
            for code, sign in ((baseline, -1), (level, 1)):
                here = target & (self._treatment == code)
                weights = here * 1.0
                if code == baseline or not among_treated:
                    weights /= np.maximum(self._chance(code), self._floor(code))
                    weights *= self._chance(level) if among_treated else 1
                    errors = here * (outcome - expected(code))
                    weights *= total / (rows.weights @ weights)
                    correction = rows.weights @ (weights * errors) / total
                    difference += sign * (counted * correction + weights * (errors - correction))
                else:
                    errors = here * (difference - rows.mean(difference, here))
                balance += weights
                residuals += errors
            value = float(rows.weights @ difference / total)
            influence = rows.weights * (difference - value * counted) / total
            spread = _root_mean_square(rows, residuals, balance > 0)
            scale = spread * np.sqrt(rows.weights @ balance**2 * rows.weights.sum()) / total
            found.append(Estimate(value, influence, rows, poor, float(scale)))
        return found

    def _floor(self, level: float) -> float:
        return RARE * self._predictor.rows.mean(self._treatment == level)

    def _overlap(self, comparison: Comparison) -> tuple[Flags, float]:
        """The rows to use, and the share of those in question that overlap poorly."""
        level, baseline, among_treated = comparison
        rows, treated = self._predictor.rows, self._treatment == level
        poor = self._chance(baseline) < self._floor(baseline)
        if not among_treated:
            poor |= self._chance(level) < self._floor(level)
        share = rows.mean(poor, treated if among_treated else True)
        target = ~poor if share > TOLERATED else np.ones_like(poor)
        fewest = min((target & side).sum() for side in (treated, self._treatment == baseline))
        if 1 - share < _LEAST_OVERLAP or fewest < FEWEST_ROWS:
            raise NoComparison(
                "The variables adjusted for all but decide the treatment, so hardly any rows that "
                "are alike in them differ in it."
            )
        return target, share


def _root_mean_square(rows: Rows, cells: Floats, among: Flags | bool = True) -> float:
    unit = float(np.abs(cells).max()) or 1.0
    return unit * float(np.sqrt(rows.mean((cells / unit) ** 2, among)))


def slopes(predictor: Predictor, causes: list[Floats], outcome: Floats) -> list[Estimate]:
    """The change in the outcome per unit of each cause, in a partially linear model.

    Residuals of the outcome are regressed on residuals of the causes (Robinson, 1988). The
    outcome's model has the causes' lines in it, so either model may be wrong.
    """
    rows = predictor.rows
    units = np.array([_root_mean_square(rows, each - rows.mean(each)) for each in causes])
    cells = np.column_stack([each - rows.mean(each) for each in causes]) / units
    own = np.column_stack([each - predictor.predict(each) for each in causes]) / units
    products = own.T @ (own * rows.weights[:, None])
    if np.linalg.eigvalsh(products)[-1] < _LEAST_VARIATION * rows.weights.sum():
        raise NoComparison(
            "The variables adjusted for all but decide the amount, so rows that are alike in them "
            "hardly differ in it."
        )
    balance = (own * rows.weights[:, None]) @ np.linalg.pinv(products)
    rest = outcome - predictor.predict_through(outcome, cells, cells - own)
    residuals = rest - own @ (values := rest @ balance)
    scales = _root_mean_square(rows, residuals) / np.sqrt(products.diagonal() / rows.weights.sum())
    return [
        Estimate(
            float(values[at] / unit),
            balance[:, at] * residuals / unit,
            rows,
            0,
            float(scales[at] / unit),
        )
        for at, unit in enumerate(units)
    ]


def chained(first: list[Estimate], second: list[Estimate]) -> Estimate:
    """An effect through mediators: on each of their terms, times each term's on the outcome."""
    pairs = list(zip(first, second, strict=True))
    influence = np.sum([a.value * b.influence + b.value * a.influence for a, b in pairs], axis=0)
    value = sum(a.value * b.value for a, b in pairs)
    return replace(first[0], value=value, influence=influence, scale=None)


def instrumented(
    predictor: Predictor, instrument: list[Floats], treatment: Floats, outcome: Floats
) -> Estimate:
    """The instrument's effect on the outcome, over its effect on the treatment.

    The interval is Anderson and Rubin's, which holds however weak the instrument is.
    """
    rows = predictor.rows
    *own, cause, effect = (c - predictor.predict(c) for c in (*instrument, treatment, outcome))
    units = [_root_mean_square(rows, each) or 1.0 for each in (cause, effect)]
    cause, effect, unit = cause / units[0], effect / units[1], units[1] / units[0]
    moves, root = np.column_stack(own), np.sqrt(rows.weights)
    push = rows.weights * (moves @ np.linalg.lstsq(moves * root[:, None], cause * root)[0])
    top, bottom = push @ effect, push @ cause
    parts = (push * effect, push * cause)
    spread = _covariance(rows, *(each - rows.copies * each.sum() / rows.count() for each in parts))
    # The values that the data do not reject solve (top - value × bottom)² ≤ critical² × variance.
    form = np.outer([top, bottom], [top, bottom]) - _critical(rows) ** 2 * spread
    if form[1, 1] <= 0:
        raise NoComparison("The instrument moves the treatment too little to bound the effect.")
    reach = np.sqrt(max(form[0, 1] ** 2 - form[0, 0] * form[1, 1], 0))
    low, high = (float(unit * (form[0, 1] + side * reach) / form[1, 1]) for side in (-1, 1))
    value = float(top / bottom)
    influence = unit * push * (effect - value * cause) / bottom
    return Estimate(unit * value, influence, rows, limits=(low, high))
