"""Adding up a Gram matrix over chunks of rows, with missing cells filled in by EM.

EM uses every observed cell. It assumes that cells are missing at random: whether a cell is missing
may depend on the row's observed cells, but not on the missing value itself.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import share_out
from graphoid.stats.preprocess.scale import Scale
from graphoid.stats.sufficient.blankets import Blankets, blankets_of, fill_by_blankets
from graphoid.stats.sufficient.columns import TILE, gram_matrix
from graphoid.stats.sufficient.filling import Guess, fill
from graphoid.stats.sufficient.summary import Moments
from graphoid.stats.sufficient.terms import Terms
from graphoid.tables.table import Cells, Part, Table

MOST_MODELLED = 4000  # with more columns than this, each pair simply uses the rows that show both
_PASSES, _PASSES_OVER_PARTS = 40, 6  # the parts begin where the sample ended, and are slow to read
_SETTLED = 0.05, 0.4  # standard errors that a last pass may move: with few columns, and with many
_CROWDED = 2.5  # times the squared columns for each row, between those. Later passes only overfit.
_NOISE, _MOST_NOISE = 25, 0.15**2  # a χ² too small for an edge, and a cap on its squared effect
_WIDE = 150  # columns, from which each is filled from its Markov blanket alone if that is small
_RIDGE = 4.0  # standard errors added to the variances of a pairwise estimate, which is rough
_RESELECTED = 1.0  # standard errors by which a pass moves a pair that enters or leaves a blanket
_ROOMY = 4  # rows for each column, from which passes on all columns gain more than they overfit
_SLOW_CELLS = 1_000_000  # from here on, each pass is reported
FEW_MISSING = 0.03  # the share of rows that a pair may lack, and still count as seen in all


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


_NOTHING = Totals(0, np.zeros(0), np.zeros(0), 0)


def _pairwise_totals(terms: Terms, values: Floats) -> Totals:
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


def _filled_totals(terms: Terms, guess: Guess | Blankets, values: Floats, counting: bool) -> Totals:
    """The totals of incomplete rows, which may be filled in where they lie."""
    together = gram_matrix((~np.isnan(values)).astype(np.float32)).astype(float) if counting else 0
    columns = terms.expand(values)
    if isinstance(guess, Blankets):
        gram: Floats = np.zeros((len(columns),) * 2)
        fill_by_blankets(columns, guess, np.zeros(0), gram)
        gram += gram_matrix(columns.astype(np.float32))  # enough, as no column is collinear
    else:
        gram = fill(columns, guess)
        gram += gram_matrix(columns)
    return Totals(values.shape[1], columns.sum(axis=1), gram, together)


class _Step(NamedTuple):
    """One pass of EM. Only the first adds up what no guess changes: complete rows and counts."""

    terms: Terms
    guess: Guess | Blankets | None
    first: bool

    def over(self, chunks: Iterable[tuple[Floats, int]]) -> tuple[Totals, Totals]:
        """The totals that are settled, and those that depend on the guess.

        Each chunk comes with the number of times that it occurs.
        """
        settled = guessed = _NOTHING
        for values, times in chunks:
            if self.guess and (incomplete := np.isnan(values.sum(axis=0))).any():
                rows = np.compress(incomplete, values, axis=1)
                guessed += _filled_totals(self.terms, self.guess, rows, self.first) * times
                values = np.compress(~incomplete, values, axis=1)
            if self.first and values.size:
                settled += _pairwise_totals(self.terms, values) * times
        return settled, guessed

    def over_part(self, scale: Scale, part: Part) -> tuple[Totals, Totals]:
        """The same for a part of the table, wherever it lies."""
        return self.over(
            (scale.apply(cells), times) for cells, times in _layers(part) if len(cells)
        )


def _layers(part: Part) -> Iterator[tuple[Cells, int]]:
    """A part's chunks, and how often each occurs. Counts are split into powers of two."""
    for cells, counts in part.counted():
        if counts is None:
            yield cells, 1
        else:
            for bit in range(int(counts.max()).bit_length()):
                yield np.compress(counts >> bit & 1 > 0, cells.T, axis=1).T, 1 << bit


def _first_guess(terms: Terms, values: Floats) -> Guess:
    """Independent columns, as the first rows show them."""
    columns = terms.expand(values[:, :2000])
    seen = (~np.isnan(columns)).sum(axis=1).clip(1)
    mean = np.nansum(columns, axis=1) / seen
    variance = np.nansum(columns * columns, axis=1) / seen - mean * mean
    return Guess(mean, np.diag(1 / variance.clip(1e-3)))


def _shrunk(covariance: Floats, rows: int) -> tuple[Floats, Floats]:
    """Correlations and spreads. Shrink toward independence as the columns crowd the rows."""
    scale = np.sqrt(np.diag(covariance).clip(1e-12))
    correlations = covariance / scale / scale[:, None]
    correlations.flat[:: len(scale) + 1] += 1e-7 + 0.1 * (len(covariance) / rows) ** 2
    return correlations, scale


def _guess(mean: Floats, covariance: Floats, rows: int) -> Guess:
    correlations, scale = _shrunk(covariance, rows)
    noise = min(_NOISE / rows, _MOST_NOISE)
    return Guess(mean, np.linalg.inv(correlations) / scale / scale[:, None], noise)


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
    while length > 1.5:
        further = path[0] + 2 * length * first + length**2 * bend
        with suppress(np.linalg.LinAlgError):
            np.linalg.cholesky(further[1:] + 1e-9 * np.eye(further.shape[1]))
            return further, length
        length /= 2
    return path[2], 1.0


def _maximise(
    run: Callable[[_Step], Iterable[tuple[Totals, Totals]]],
    step: _Step,
    passes: int,
    previous: Floats | None = None,
) -> tuple[Totals, Floats]:
    """Iterate EM until correlations move by a small part of their standard error.

    A wide table's passes go by Markov blankets, and then by all the columns if it has the rows.
    """
    settled, path, steps, enough = _NOTHING, list[Floats](), 0.0, 0.0
    for done in range(1, passes + 1):
        guessed = _NOTHING
        for more_settled, more_guessed in run(step):
            settled, guessed = settled + more_settled, guessed + more_guessed
        totals = guessed + settled
        if done == 1:
            together, lacking = totals.together, 1 - np.min(totals.together) / totals.rows
        covariance, totals.together = totals.covariance(), together
        if not guessed.rows or done == passes or (done == 3 and lacking <= FEW_MISSING):
            break
        scale = np.sqrt(np.diag(covariance).clip(1e-12))
        moved = (
            1.0
            if previous is None
            else np.abs((covariance - previous) / scale / scale[:, None]).max()
        )
        near = np.clip(_CROWDED * (len(covariance) / totals.rows) ** 2, *_SETTLED)
        by_blankets = isinstance(step.guess, Blankets)
        near = _RESELECTED if by_blankets else max(near, enough)
        if moved * min(1.0, 3 * lacking) < near / np.sqrt(totals.rows):
            if not by_blankets or totals.rows < _ROOMY * len(covariance):
                break
            by_blankets, enough = False, _RESELECTED / 2
        if totals.rows * len(covariance) > _SLOW_CELLS:
            announce(f"Filling in missing cells, pass {done + 1}")
        mean, sparse = totals.sums / totals.rows, None
        if len(mean) >= _WIDE and lacking <= 0.5:
            if previous is None:
                sparse = _pairwise_blankets(step.terms, totals, covariance)
            elif by_blankets:
                sparse = blankets_of(mean, covariance, totals.rows)
        previous = covariance
        if lacking > 0.5:
            path.append(np.vstack([mean, covariance]))
        if len(path) == 3:
            # Getting there would overfit a column that has few rows for so many other columns.
            further, taken = _leap(path, (totals.rows / len(covariance) ** 2 - steps) / 2)
            path, steps, mean, previous = [further], steps + 2 * taken, further[0], further[1:]
        step = _Step(step.terms, sparse or _guess(mean, previous, totals.rows), False)
    return totals, covariance


class Summed(NamedTuple):
    """Moments, the rows that show each pair of variables, and each column's mean and spread."""

    moments: Moments
    together: Floats | int
    mean: Floats
    spread: Floats


def summarise_table(
    table: Table, values: Floats, terms: Terms, scale: Scale, executor: Executor | None
) -> Summed:
    """The moments of all the rows.

    ``values`` is the table's sample on ``scale``. Its parts are read if they have more rows.
    """
    modelled, guess = terms.blocks[-1] <= MOST_MODELLED, None
    if modelled and np.isnan(values.sum()):
        announce("Filling in missing cells")
        guess = _first_guess(terms, values)
    totals, covariance = _maximise(
        lambda step: [step.over([(values, 1)])], _Step(terms, guess, True), _PASSES
    )
    if table.rows > len(table.sample):
        announce("Summarising the rows")
        totals, covariance = _maximise(
            lambda step: share_out(partial(step.over_part, scale), table.parts, executor),
            _Step(
                terms,
                _guess(totals.sums / totals.rows, covariance, totals.rows) if modelled else None,
                True,
            ),
            _PASSES_OVER_PARTS,
            covariance,
        )
    return moments_of(covariance, totals.sums / totals.rows, totals.rows, totals.together)


def moments_of(covariance: Floats, mean: Floats, rows: int, together: Floats | int) -> Summed:
    """Turn a covariance matrix, in place, into correlations."""
    variance = np.diag(covariance).clip(0)
    scale = np.where(variance > 1e-14, variance, np.inf) ** -0.5
    covariance *= scale
    covariance *= scale[:, None]
    np.fill_diagonal(covariance, 1)
    scarcity = np.zeros((0, 0), np.float32)
    if isinstance(together, np.ndarray) and together.min() < (1 - FEW_MISSING) * rows:
        scarcity = (rows / np.maximum(together - 4, 1e-3, dtype=np.float32)).astype(np.float32)
    return Summed(Moments(covariance, scarcity, float(rows)), together, mean, np.sqrt(variance))


def drawn_columns(columns: Floats, summed: Summed, rng: np.random.Generator) -> Floats:
    """The columns, with each missing cell drawn given the rest of its row.

    A draw is a whole simulated row, moved by the mean of what its difference from the real row
    leaves unknown (Matheron's rule).
    """
    (gram, _, rows, _), _, mean, spread = summed
    covariance = gram * np.outer(spread, spread)
    if len(mean) >= _WIDE and (sparse := blankets_of(mean, covariance, int(rows))):
        filled, count = columns.copy(), np.count_nonzero(np.isnan(columns))
        fill_by_blankets(filled, sparse, rng.standard_normal(count), np.zeros((0, 0)))
        return filled
    correlations, scale = _shrunk(covariance, int(rows))
    root = np.linalg.cholesky(correlations) * scale[:, None]
    simulated = root @ rng.standard_normal((len(root), columns.shape[1]))
    difference = columns - simulated
    fill(difference, _guess(mean, covariance, int(rows)))
    drawn: Floats = difference + simulated
    return drawn
