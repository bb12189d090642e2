"""Estimating one variable's mechanism from rows in which its family is complete."""

import math
from collections.abc import Sequence

import numpy as np
from scipy import special

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.errors import LimitError
from graphoid.core.names import quote
from graphoid.core.network import MOST_PARENTS, Logistic, Regression
from graphoid.networks.mechanisms import (
    Levels,
    Mechanism,
    Values,
    combination,
    count_terms,
    softmax,
    terms,
)

MOST_TABLE_CELLS = 10**6  # past this, few rows of a table would be seen: a logistic model serves
MOST_TERM_CELLS = 10**8  # rows times terms, which are held as one matrix

# The imaginary rows that may be added to each row of a table. The most is small, because smoothing
# also shrinks effects. The least keeps an unseen level possible.
_PRIOR_ROWS = np.array([0.01, 0.03, 0.1, 0.3, 1.0, 3.0])
# With fewer rows than this to each combination, a table is smoothed toward what the parents do one
# by one. That keeps their effects, so it may be stronger.
_SPARSE_ROWS = 10
_SPARSE_PRIOR_ROWS = np.append(_PRIOR_ROWS, [10, 30])
_LEAST_SHARE = 0.1  # of its overall share, that a level keeps there: a straight line may pass zero
_LEAST_NOISE = 1e-6  # of an amount's spread, so that an exact sum still has a density
_LOG_ODDS_SD = 10.0  # of the prior on a standardised slope, which keeps separated levels finite


def estimate(
    levels: Levels,
    name: str,
    parents: Sequence[str],
    values: Values,
    like: Mechanism | None = None,
    copies: Ints | None = None,
) -> Mechanism:
    """Fit a table, a logistic model or a regression. An earlier fit ``like`` keeps its form.

    For a category, ``copies`` may say how often each row occurs.
    """
    rows, shape = len(values[name]), [len(levels[member]) for member in (*parents, name)]
    if 0 < math.prod(shape) <= MOST_TABLE_CELLS and len(parents) <= MOST_PARENTS:
        cells = combination(levels, (*parents, name), values, rows)
        counts = np.bincount(cells, copies, math.prod(shape)).reshape(-1, shape[-1])
        return _table(counts, levels, parents).reshape(shape)
    if rows * max(count_terms(levels, parents), shape[-1]) > MOST_TERM_CELLS:
        raise LimitError(
            f"The equation of {quote(name)} has too many terms or levels for {rows:,} rows: their "
            f"product may be {MOST_TERM_CELLS:,}. Group rare levels, or use fewer rows."
        )
    design = terms(levels, parents, values, rows)
    restore = _standardise(design)
    if levels[name]:
        start = like.weights if isinstance(like, Logistic) else np.zeros((shape[-1], len(restore)))
        standard = np.linalg.solve(restore, start.T).T
        copies = np.ones(rows, np.intp) if copies is None else copies
        found = _logistic(design, values[name].astype(np.intp), copies, standard)
        return Logistic(found @ restore.T)

    weights, residuals = _least_squares(design, values[name])
    floor = _LEAST_NOISE * float(values[name].std() or 1)
    variance = max(float(residuals @ residuals) / max(rows - len(weights), 1), floor**2)
    shared = Regression((), (restore @ weights)[None], np.sqrt([variance]))
    by = tuple(parent for parent in parents if levels[parent])
    settled = isinstance(like, Regression)
    if not by or (isinstance(like, Regression) and not like.by):
        return shared
    groups, width = math.prod(len(levels[parent]) for parent in by), 1 + len(parents) - len(by)
    if not settled and groups * (width + 1) > rows:
        return shared
    group = combination(levels, by, values, rows)
    changes, variances, gain = _by_group(design[:, :width], residuals, group, groups, variance)
    if not settled and gain <= (groups * (width + 1) - len(weights) - 1) * math.log(rows) / 2:
        return shared  # by the BIC
    separate = shared.weights[:, :width] + changes @ restore[:width, :width].T
    separate[:, 0] += _every_term(levels, by)[:, 1:] @ shared.weights[0, width:]
    return Regression(by, separate, np.maximum(np.sqrt(variances), floor))


def _table(counts: Ints, levels: Levels, parents: Sequence[str]) -> Floats:
    """The posterior mean under a Dirichlet prior, centred on the variable's overall shares.

    The prior's strength is the one that makes the counts likeliest, so a table that is all but
    deterministic is hardly smoothed.
    """
    totals, overall = counts.sum(axis=1), counts.sum(axis=0) + _PRIOR_ROWS[0]
    centre, strengths = np.broadcast_to(overall / overall.sum(), counts.shape), _PRIOR_ROWS
    affordable = len(counts) * count_terms(levels, parents) <= 10 * MOST_TABLE_CELLS
    if len(parents) > 1 and totals.sum() < _SPARSE_ROWS * len(counts) and affordable:
        centre, strengths = (
            _additive(counts, _every_term(levels, parents), centre),
            _SPARSE_PRIOR_ROWS,
        )
    seen, prior = np.nonzero(counts), strengths[:, None]
    imagined = prior * centre[seen]
    cells = special.gammaln(imagined + counts[seen]) - special.gammaln(imagined)
    rows = special.gammaln(prior) - special.gammaln(prior + totals[totals > 0])
    strength = strengths[np.argmax(cells.sum(axis=1) + rows.sum(axis=1))]
    table: Floats = (counts + strength * centre) / (totals[:, None] + strength)
    return table


def _additive(counts: Ints, design: Floats, overall: Floats) -> Floats:
    """Shares to which each parent adds its own part, by ridge regression."""
    totals = counts.sum(axis=1, keepdims=True)
    gram = design.T @ (totals * design) + _SPARSE_ROWS * np.eye(design.shape[1])
    changes = design @ np.linalg.solve(gram, design.T @ (counts - totals * overall))
    shares: Floats = np.maximum(overall + changes, _LEAST_SHARE * overall)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def _every_term(levels: Levels, names: Sequence[str]) -> Floats:
    """The terms of each combination of these categories."""
    every = np.indices([len(levels[name]) for name in names]).reshape(len(names), -1)
    return terms(levels, names, dict(zip(names, every, strict=True)), every.shape[1])


def _standardise(design: Floats) -> Floats:
    """Centre and scale all terms but the first. The matrix returned undoes that for weights."""
    centre, scale = design.mean(axis=0), design.std(axis=0)
    scale[np.ptp(design, axis=0) == 0] = 1
    centre[0] = 0
    design -= centre
    design /= scale
    restore = np.diag(1 / scale)
    restore[0] -= centre / scale
    return restore


def _least_squares(design: Floats, outcome: Floats) -> tuple[Floats, Floats]:
    """The weights and the residuals."""
    centre = outcome.mean()
    weights = np.linalg.lstsq(design.T @ design, design.T @ (outcome - centre), rcond=1e-12)[0]
    residuals = outcome - centre - design @ weights
    weights[0] += centre
    return weights, residuals


def _by_group(
    design: Floats, residuals: Floats, group: Ints, groups: int, variance: float
) -> tuple[Floats, Floats, float]:
    """Each group's change to the shared weights, its variance, and the gain in log-likelihood.

    One imaginary row follows the shared fit, so a group with few rows or none stays near that.
    """
    width, sizes = design.shape[1], np.bincount(group, minlength=groups)
    gram = np.tile(np.eye(width), (groups, 1, 1))
    for i, j in np.ndindex(width, width):
        gram[:, i, j] += np.bincount(group, design[:, i] * design[:, j], groups)
    pull = np.column_stack([np.bincount(group, term * residuals, groups) for term in design.T])
    changes = np.linalg.solve(gram, pull[..., None])[..., 0]
    left = residuals - np.einsum("rt,rt->r", design, changes[group])
    squares = np.bincount(group, left * left, groups)
    variances = (squares + variance) / (np.maximum(sizes - width, 0) + 1)
    gain = sizes @ np.log(variance / variances) + residuals @ residuals / variance
    return changes, variances, float(gain - (squares / variances).sum()) / 2


def _logistic(design: Floats, outcome: Ints, copies: Ints, start: Floats) -> Floats:
    """The weights of a multinomial logistic regression, under a weak normal prior."""
    from scipy.optimize import minimize  # slow to load, and only mixed tables need it

    rows, total, weighted = np.arange(len(outcome)), copies.sum(), design * copies[:, None]

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(start.shape)
        excess = softmax((weights @ design.T).T)
        fit = np.log(np.maximum(excess[rows, outcome], np.finfo(float).tiny)) @ copies
        excess[rows, outcome] -= 1
        gradient = excess.T @ weighted + weights / _LOG_ODDS_SD**2
        return (flat @ flat / _LOG_ODDS_SD**2 / 2 - fit) / total, gradient.ravel() / total

    weights: Floats = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B").x
    return weights.reshape(start.shape)


def bend(outcome: Floats, residuals: Floats, amounts: Sequence[Floats], design: Floats) -> float:
    """The share of a regression's residual variance that squares and cubes would explain.

    It is 0 unless the BIC would take them.
    """
    standard = [(amount - amount.mean()) / (amount.std() or 1) for amount in amounts]
    powers = [power for each in standard for power in (each * each, each * each * each)]
    wider = np.column_stack([design, *powers])
    _standardise(wider)
    left, rows = _least_squares(wider, residuals)[1], len(residuals)
    if residuals.std() <= _LEAST_NOISE * outcome.std() or rows < 2 * wider.shape[1]:
        return 0.0
    kept = max(float(left @ left / (residuals @ residuals)), 1e-12)
    return 1 - kept if -rows * math.log(kept) > len(powers) * math.log(rows) else 0.0
