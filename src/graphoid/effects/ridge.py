"""Linear and logistic ridge regression, with a penalty for each block of terms.

The penalties maximise the marginal likelihood, by MacKay's updates. All folds share one matrix of
products, so cross-fitting costs little more than one fit.
"""

from collections.abc import Sequence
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


def side_by_side(blocks: Sequence[Floats]) -> Floats:
    """One matrix with contiguous columns, which are then quick to add, drop and multiply."""
    shape = len(blocks[0]), sum(block.shape[1] for block in blocks)
    return np.concatenate(blocks, axis=1, out=np.empty(shape, order="F"))


@dataclass
class Ridge:
    """A fit in progress. ``blocks`` has each term's block, and ``penalties`` each block's.

    The ``free`` terms share the intercept's block, so they are not shrunk.
    """

    target: Floats
    weights: Floats
    logistic: bool
    free: Floats

    def __post_init__(self) -> None:
        mean = np.average(self.target, weights=self.weights)
        self.terms = side_by_side([np.ones((len(self.target), 1)), self.free])
        self.blocks: Positions = np.full(self.terms.shape[1], INTERCEPT)
        self.penalties: Floats = np.array([_LEAST_PENALTY[False]])
        self.coefficients: Floats = np.zeros(len(self.blocks))
        self.coefficients[0] = np.log(mean / (1 - mean)) if self.logistic else mean
        self._known: Floats = np.empty((0, 0))  # a linear fit's products of its first terms

    def discount(self, factor: float) -> None:
        """Count so many rows as one."""
        self.weights, self._known = self.weights / factor, self._known / factor

    def add(self, blocks: list[Floats]) -> list[int]:
        """Add blocks of terms, and return their numbers."""
        numbers = np.arange(len(blocks)) + len(self.penalties)
        added = np.repeat(numbers, [block.shape[1] for block in blocks])
        self.terms = side_by_side([self.terms, *blocks])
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
            products, before = self._all_products(), self.terms @ self.coefficients
            moments = products @ self.coefficients + self.terms.T @ self.residuals()
            kept, aim = self._tune(products, moments)
            start = self.coefficients[kept]
            if len(kept) < len(self.blocks):
                self.terms, self.blocks = self.terms.T[kept].T, self.blocks[kept]
            if not self.logistic:
                self._known = products[np.ix_(kept, kept)]
            self.coefficients = self._towards(start, aim) if self.logistic else aim
            if (
                np.abs(self.link(self.terms @ self.coefficients) - self.link(before)).mean()
                < _SETTLED
            ):
                break

    def without_each(self, folds: Positions) -> Floats:
        """The coefficients with each fold left out: exact, or one Newton step if logistic."""
        residuals, penalty = self.residuals(), self.penalties[self.blocks]
        products, slopes, weights = [], [], self._working_weights()
        for rows in (np.flatnonzero(folds == fold) for fold in range(FOLDS)):
            terms = np.take(self.terms.T, rows, axis=1)
            slopes.append(terms @ residuals[rows])
            terms *= np.sqrt(weights[rows])
            products.append(terms @ terms.T)
        whole = sum(products, np.diag(penalty))
        slope = sum(slopes, -penalty * self.coefficients)
        steps = map(np.linalg.solve, (whole - own for own in products), slope - np.array(slopes))
        return np.array([self.coefficients + step for step in steps])

    def _working_weights(self) -> Floats:
        if not self.logistic:
            return self.weights
        chance = expit(self.terms @ self.coefficients)
        return np.asarray(self.weights * chance * (1 - chance))

    def _all_products(self) -> Floats:
        root, old = np.sqrt(self._working_weights())[:, None], len(self._known)
        new = self.terms[:, old:] * root
        across = self.terms[:, :old].T @ (new * root) if old else np.empty((0, new.shape[1]))
        return np.block([[self._known, across], [across.T, new.T @ new]])

    def _tune(self, products: Floats, moments: Floats) -> tuple[Positions, Floats]:
        kept, size = np.arange(len(moments)), len(self.penalties)
        total, rows = self.weights @ self.target**2, self.weights.sum()
        # Lines are shrunk by at most their number over the rows', so weak confounders stay in.
        lightest = (self.blocks == LINES).sum() * products[0, 0] / rows
        for update in range(_UPDATES[self.logistic], -1, -1):
            blocks, own = self.blocks[kept], products[kept][:, kept]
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
