"""The covariances of a table with missing cells, by EM (Dempster, Laird and Rubin, 1977).

EM uses every observed cell. It assumes that cells are missing at random: whether a cell is missing
may depend on the row's observed cells, but not on the missing value itself.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core._runtime.progress import announce
from graphoid.stats.sufficient.blankets import Blankets, blankets_of
from graphoid.stats.sufficient.filling import Guess
from graphoid.stats.sufficient.terms import Terms
from graphoid.stats.sufficient.totals import Totals

FEW_MISSING = 0.03  # the share of rows that a pair may lack, and still count as seen in all

_SETTLED = 0.05, 0.4  # standard errors that a last pass may move: with few columns, and with many
_CROWDED = 2.5  # times the squared columns for each row, between those. Later passes only overfit.
_NOISE, _MOST_NOISE = 25, 0.15**2  # a χ² too small for an edge, and a cap on its squared effect
_RIDGE = 4.0  # standard errors added to the variances of a pairwise estimate, which is rough
_RESELECTED = 1.0  # standard errors by which a pass moves a pair that enters or leaves a blanket
ROOMY = 4  # rows for each column, from which passes on all columns gain more than they overfit
_SHORTEST_LEAP = 1.5  # in passes. A shorter one gains less than it risks.
_FIRST_ROWS = 4000  # enough for a first guess


class Estimate(NamedTuple):
    """The last pass's totals, whose Gram matrix has become the covariance matrix."""

    totals: Totals
    covariance: Floats

    @property
    def mean(self) -> Floats:
        """Each column's."""
        return self.totals.sums / self.totals.rows


class Passes(NamedTuple):
    """``run`` adds up all the rows under a guess, and is told if it is the first pass.

    It needs the precision of the ``holed`` columns. With ``sparse`` it can use Markov blankets.
    """

    run: Callable[[Guess | Blankets, bool], Totals]
    most: int
    holed: Ints
    sparse: Terms | None = None


def shrunk(covariance: Floats, rows: int) -> tuple[Floats, Floats]:
    """Correlations and spreads. Shrink toward independence as the columns crowd the rows."""
    scale = np.sqrt(np.diag(covariance).clip(1e-12))
    correlations = covariance / scale / scale[:, None]
    correlations.flat[:: len(scale) + 1] += 1e-7 + 0.1 * (len(covariance) / rows) ** 2
    return correlations, scale


def guess_of(mean: Floats, covariance: Floats, rows: int, holed: Ints) -> Guess:
    """The normal distribution from which to fill the ``holed`` columns."""
    correlations, scale = shrunk(covariance, rows)
    wanted = np.zeros((len(mean), len(holed)))
    wanted[holed, np.arange(len(holed))] = 1 / scale[holed]
    precision = np.divide(np.linalg.solve(correlations, wanted).T, scale, order="C")
    return Guess(mean, holed, precision, min(_NOISE / rows, _MOST_NOISE))


def first_guess(terms: Terms, values: Floats, holed: Ints) -> Guess:
    """Independent columns, each as its own cells show it."""
    columns = terms.expand(values[:, :: 1 + values.shape[1] // _FIRST_ROWS])
    seen = ~np.isnan(columns)
    count = np.count_nonzero(seen, axis=1).clip(1)
    columns = np.where(seen, columns, 0)
    mean = columns.sum(axis=1) / count
    variance = np.vecdot(columns, columns) / count - mean * mean
    precision = np.zeros((len(holed), len(mean)))
    precision[np.arange(len(holed)), holed] = 1 / variance[holed].clip(1e-12)
    return Guess(mean, holed, precision)


def _pairwise_blankets(terms: Terms, totals: Totals, covariance: Floats) -> Blankets | None:
    """Undo the fading of covariances by a first pass, which filled in the columns' means."""
    together = np.asarray(totals.together)
    if len(covariance) > terms.size:
        if terms.pairs:
            return None
        together = together[np.ix_(terms.owners, terms.owners)]
    pairwise = covariance * totals.rows / together
    np.fill_diagonal(pairwise, covariance.diagonal())
    ridge = _RIDGE / totals.rows**0.5
    return blankets_of(totals.sums / totals.rows, pairwise, totals.rows, ridge)


def _leap(path: Sequence[Floats], most: float) -> tuple[Floats, float]:
    """Where three estimates are heading, and the length of that step (Varadhan and Roland, 2008).

    EM moves a column that is seen in 1% of the rows by 1% of the way in a pass. An estimate is a
    row of means above a covariance matrix.
    """
    first, bend = path[1] - path[0], path[2] - 2 * path[1] + path[0]
    length = min(float(np.linalg.norm(first) / (np.linalg.norm(bend) + 1e-300)), most)
    while length > _SHORTEST_LEAP:
        further = path[0] + 2 * length * first + length**2 * bend
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(further[1:] + 1e-9 * np.eye(further.shape[1]))
            return further, length
        length /= 2
    return path[2], 1.0


def maximise(passes: Passes, guess: Guess | Blankets, previous: Floats | None = None) -> Estimate:
    """Iterate EM until correlations move by a small part of their standard error.

    A wide table's passes go by Markov blankets, and then by all the columns if it has the rows.
    """
    leaps, enough = _Leaps(), 0.0
    for done in range(1, passes.most + 1):
        totals = passes.run(guess, done == 1)
        if done == 1:
            together, lacking = totals.together, 1 - np.min(totals.together) / totals.rows
        totals.together = together
        found = Estimate(totals, totals.covariance())
        rows, size, by_blankets = totals.rows, len(totals.sums), isinstance(guess, Blankets)
        if not lacking or done == passes.most or (done == 3 and lacking <= FEW_MISSING):
            break
        near = np.clip(_CROWDED * (size / rows) ** 2, *_SETTLED)
        near = _RESELECTED if by_blankets else max(near, enough)
        if _moved(found.covariance, previous) * min(1.0, 3 * lacking) < near / np.sqrt(rows):
            if not by_blankets or rows < ROOMY * size:
                break
            by_blankets, enough = False, _RESELECTED / 2
        announce("Filling in missing cells", done / passes.most)
        sparse = None
        if passes.sparse and lacking <= 0.5:
            if done == 1:
                sparse = _pairwise_blankets(passes.sparse, totals, found.covariance)
            elif by_blankets:
                sparse = blankets_of(found.mean, found.covariance, rows)
        mean, previous = leaps.after(found) if lacking > 0.5 else (found.mean, found.covariance)
        guess = sparse or guess_of(mean, previous, rows, passes.holed)
    return found


def _moved(covariance: Floats, previous: Floats | None) -> float:
    """The largest change in a correlation."""
    if previous is None:
        return 1.0
    scale, change = np.diag(covariance).clip(1e-12) ** -0.5, covariance - previous
    change *= scale
    return float((np.abs(change, out=change).max(axis=1) * scale).max())


class _Leaps:
    """After each two passes, go on to where they are heading."""

    def __init__(self) -> None:
        self._path, self._steps = list[Floats](), 0.0

    def after(self, found: Estimate) -> tuple[Floats, Floats]:
        """The mean and the covariances from which the next pass starts."""
        # Getting there would overfit a column that has few rows for so many other columns.
        room = (found.totals.rows / len(found.covariance) ** 2 - self._steps) / 2
        if room <= _SHORTEST_LEAP:
            return found.mean, found.covariance
        self._path.append(np.vstack([found.mean, found.covariance]))
        if len(self._path) == 3:
            further, taken = _leap(self._path, room)
            self._path, self._steps = [further], self._steps + 2 * taken
        return self._path[-1][0], self._path[-1][1:]
