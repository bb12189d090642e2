"""A table's correlations, added up over chunks of rows, with missing cells filled in by EM."""

from collections.abc import Iterator
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import share_out
from graphoid.stats.preprocess.scale import Scale
from graphoid.stats.sufficient.blankets import Blankets, blankets_of, fill_by_blankets
from graphoid.stats.sufficient.em import (
    FEW_MISSING,
    ROOMY,
    Estimate,
    Passes,
    first_guess,
    guess_of,
    maximise,
    shrunk,
)
from graphoid.stats.sufficient.filling import Guess, fill
from graphoid.stats.sufficient.incomplete import IncompleteRows
from graphoid.stats.sufficient.summary import Moments
from graphoid.stats.sufficient.terms import Terms
from graphoid.stats.sufficient.totals import NOTHING, Totals, pairwise_totals
from graphoid.tables.table import Cells, Part, Table

MOST_MODELLED = 4000  # with more columns than this, each pair simply uses the rows that show both
_WIDE = 150  # columns, from which each is filled from its Markov blanket alone if that is small
_PASSES, _PASSES_OVER_PARTS = 40, 6  # the parts begin where the sample ended, and are slow to read
_MOST_WORK, _FEWEST_PASSES = 8e10, 10  # multiplications in all passes, about ten seconds of them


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
    found = _of_sample(terms, values)
    if table.rows > len(table.sample):
        announce("Summarising the rows")
        found = _of_parts(table, terms, scale, executor, found)
    return moments_of(found.covariance, found.mean, found.totals.rows, found.totals.together)


def _split(
    terms: Terms, values: Floats, whole: bool, by_patterns: bool = True
) -> tuple[Totals, IncompleteRows | None]:
    """The totals of the rows that EM leaves alone, if ``whole``, and the other rows."""
    incomplete = None
    if terms.blocks[-1] <= MOST_MODELLED and (holed := np.isnan(values.sum(axis=0))).any():
        incomplete = IncompleteRows(terms, np.compress(holed, values, axis=1), by_patterns)
        values = np.compress(~holed, values, axis=1)
    return pairwise_totals(terms, values) if whole and values.size else NOTHING, incomplete


def _of_sample(terms: Terms, values: Floats) -> Estimate:
    wide = terms.blocks[-1] >= _WIDE
    crowded = wide and values.shape[1] < ROOMY * terms.blocks[-1]  # so that only blankets will do
    settled, incomplete = _split(terms, values, True, not crowded)
    if not incomplete:
        return Estimate(settled, settled.covariance())
    announce("Filling in missing cells")
    sparse = terms if wide and not incomplete.has_patterns else None
    most = int(np.clip(_MOST_WORK / incomplete.work, _FEWEST_PASSES, _PASSES))
    passes = Passes(
        lambda *step: incomplete.totals(*step) + settled, most, incomplete.holed, sparse
    )
    return maximise(passes, first_guess(terms, values, incomplete.holed))


def _of_parts(
    table: Table, terms: Terms, scale: Scale, executor: Executor | None, sample: Estimate
) -> Estimate:
    """Only the first pass adds up what no guess changes: complete rows, and counts of pairs."""
    settled = NOTHING

    def run(guess: Guess | Blankets, first: bool) -> Totals:
        nonlocal settled
        guessed, add_up = NOTHING, partial(_of_part, terms, scale, guess, first)
        for more_settled, more_guessed in share_out(add_up, table.parts, executor):
            settled, guessed = settled + more_settled, guessed + more_guessed
        return guessed + settled

    if terms.blocks[-1] > MOST_MODELLED:
        totals = run(Guess(sample.mean, np.zeros(0, np.int64), np.zeros((0, 0))), True)
        return Estimate(totals, totals.covariance())
    holed = np.arange(terms.blocks[-1])
    guess = guess_of(sample.mean, sample.covariance, sample.totals.rows, holed)
    return maximise(Passes(run, _PASSES_OVER_PARTS, holed), guess, sample.covariance)


def _of_part(
    terms: Terms, scale: Scale, guess: Guess | Blankets, first: bool, part: Part
) -> tuple[Totals, Totals]:
    """The totals that are settled, and those that depend on the guess, wherever the part lies."""
    settled = guessed = NOTHING
    for cells, times in _layers(part):
        if len(cells):
            whole, incomplete = _split(terms, scale.apply(cells), first)
            settled += whole * times
            guessed += incomplete.totals(guess, first) * times if incomplete else NOTHING
    return settled, guessed


def _layers(part: Part) -> Iterator[tuple[Cells, int]]:
    """A part's chunks, and how often each occurs. Counts are split into powers of two."""
    for cells, counts in part.counted():
        if counts is None:
            yield cells, 1
        else:
            for bit in range(int(counts.max()).bit_length()):
                yield np.compress(counts >> bit & 1 > 0, cells.T, axis=1).T, 1 << bit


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
    correlations, scale = shrunk(covariance, int(rows))
    root = np.linalg.cholesky(correlations) * scale[:, None]
    simulated = root @ rng.standard_normal((len(root), columns.shape[1]))
    difference = columns - simulated
    holed = np.flatnonzero(np.isnan(columns.sum(axis=1)))
    fill(difference, guess_of(mean, covariance, int(rows), holed))
    drawn: Floats = difference + simulated
    return drawn
