"""Linear and logistic ridge regression, with a penalty for each block of terms.

The penalties maximise the marginal likelihood, by MacKay's updates. All folds share one matrix of
products, so cross-fitting costs little more than one fit.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from graphoid.effects.rows import FOLDS, Floats
from graphoid.tables.table import Positions

INTERCEPT, LINES = 0, 1  # the first two blocks, which are never dropped
_NEGLIGIBLE = 0.05  # degrees of freedom, below which a block is dropped
_UPDATES = {False: 8, True: 4}  # of the penalties in each step; the likelihood has a flat top
_SETTLED = 0.005  # mean change in the chances; the step that leaves out a fold makes one more
_NEWTON_STEPS = 20  # only a target that the terms separate needs them all
_LEAST_PENALTY = {False: 1e-6, True: 0.01}  # keeps coefficients finite in an exact fit


@dataclass
class Ridge:
    """A fit in progress. ``blocks`` has each term's block, and ``penalties`` each block's."""

    target: Floats
    weights: Floats
    logistic: bool

    def __post_init__(self) -> None:
        mean = np.average(self.target, weights=self.weights)
        self.terms: Floats = np.ones((len(self.target), 1))
        self.blocks: Positions = np.array([INTERCEPT])
        self.penalties: Floats = np.array([1e-9])
        self.coefficients: Floats = np.array([np.log(mean / (1 - mean)) if self.logistic else mean])

    def add(self, blocks: list[Floats]) -> list[int]:
        """Add blocks of terms, and return their numbers."""
        numbers = np.arange(len(blocks)) + len(self.penalties)
        added = np.repeat(numbers, [block.shape[1] for block in blocks])
        self.terms = np.column_stack([self.terms, *blocks])
        self.blocks = np.append(self.blocks, added)
        self.penalties = np.append(self.penalties, np.ones(len(blocks)))
        self.coefficients = np.append(self.coefficients, np.zeros(len(added)))
        return list(map(int, numbers))

    def residuals(self) -> Floats:
        """The target less the fit, times the weights."""
        return self.weights * (self.target - self.link(self.terms @ self.coefficients))

    def link(self, index: Floats) -> Floats:
        """The prediction from a sum of terms."""
        return expit(index) if self.logistic else index

    def fit(self) -> None:
        """Choose the penalties and the coefficients, and drop the blocks that are not needed."""
        for _ in range(_NEWTON_STEPS if self.logistic else 1):
            products, before = self._products(slice(None)), self.terms @ self.coefficients
            moments = products @ self.coefficients + self.terms.T @ self.residuals()
            kept, aim = self._tune(products, moments)
            start = self.coefficients[kept]
            self.terms, self.blocks = self.terms[:, kept], self.blocks[kept]
            self.coefficients = self._towards(start, aim) if self.logistic else aim
            if (
                np.abs(self.link(self.terms @ self.coefficients) - self.link(before)).mean()
                < _SETTLED
            ):
                break

    def without_each(self, folds: Positions) -> Floats:
        """The coefficients with each fold left out: exact, or one Newton step if logistic."""
        residuals, penalty = self.residuals(), self.penalties[self.blocks]
        members = [np.flatnonzero(folds == fold) for fold in range(FOLDS)]
        products = [self._products(rows) for rows in members]
        whole = sum(products, np.diag(penalty))
        slope = self.terms.T @ residuals - penalty * self.coefficients
        steps = (
            np.linalg.solve(whole - own, slope - self.terms[rows].T @ residuals[rows])
            for rows, own in zip(members, products, strict=True)
        )
        return np.array([self.coefficients + step for step in steps])

    def _products(self, rows: Positions | slice) -> Floats:
        terms, weights = self.terms[rows], self.weights[rows]
        if self.logistic:
            chance = expit(terms @ self.coefficients)
            weights = weights * chance * (1 - chance)
        scaled = terms * np.sqrt(weights)[:, None]
        return scaled.T @ scaled

    def _tune(self, products: Floats, moments: Floats) -> tuple[Positions, Floats]:
        kept, size = np.arange(len(moments)), len(self.penalties)
        total, rows = self.weights @ self.target**2, self.weights.sum()
        # Lines are shrunk by at most their number over the rows', so weak confounders stay in.
        lightest = (self.blocks == LINES).sum() * products[0, 0] / rows
        for update in range(_UPDATES[self.logistic], -1, -1):
            blocks, own = self.blocks[kept], products[np.ix_(kept, kept)]
            root = lapack.dtrtri(np.linalg.cholesky(own + np.diag(self.penalties[blocks])).T)[0]
            solution, variances = root @ (moments[kept] @ root), (root**2).sum(axis=1)
            if not update:
                break
            freedom = np.bincount(blocks, 1 - self.penalties[blocks] * variances, size)
            left = total - 2 * solution @ moments[kept] + solution @ own @ solution
            noise = 1.0 if self.logistic else left / max(rows - freedom.sum(), 1)
            wanted = noise * freedom / (np.bincount(blocks, solution**2, size) + 1e-30)
            wanted[LINES] = min(wanted[LINES], lightest)
            self.penalties[LINES:] = np.maximum(wanted[LINES:], _LEAST_PENALTY[self.logistic])
            kept = kept[(blocks <= LINES) | (freedom[blocks] > _NEGLIGIBLE)]
        return kept, solution

    def _towards(self, start: Floats, aim: Floats) -> Floats:
        """Halve a Newton step until it does no harm."""

        def loss(coefficients: Floats) -> float:
            index = self.terms @ coefficients
            misfit = self.weights @ (np.logaddexp(0, index) - self.target * index)
            return float(misfit + self.penalties[self.blocks] @ coefficients**2 / 2)

        worst = loss(start) + 1e-6
        steps = (start + (aim - start) / 2**halvings for halvings in range(_NEWTON_STEPS))
        return next((step for step in steps if loss(step) <= worst), start)
