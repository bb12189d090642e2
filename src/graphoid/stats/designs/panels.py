"""Many short series, each with a level of its own.

A series' mean is its level plus an error, which holds a share of every one of its rows. So centring
gives each row a false correlation with its past (Nickell, 1981). The cure here is stochastic EM:
draw each level given its series, under a first-order model, and subtract that in place of the mean.
"""

from dataclasses import replace

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.stats.designs.groups import can_centre, effective_groups, group_means
from graphoid.stats.designs.rows import Rows

_HARMLESS = (
    0.25  # rows over the squared length of a series, under which the bias adds no χ² of note
)
_SWEEPS, _FEWEST_SWEEPS, _WORK = 60, 10, 3e9  # and the multiplications that all of them may take
_LOST = 6.0  # an unknown level costs about as much information as so many rows
_ROWS_A_COLUMN = 10  # with fewer, each column gets a model of its own


def with_level_errors(raw: Rows, centred: Rows, steps: Ints, constant: Flags) -> tuple[Rows, float]:
    """The centred rows with a draw of each mean's error put back, and the inflation."""
    groups = np.unique(raw.units, return_inverse=True)[1]
    varying, length = (
        [v for v in raw.amounts if not constant[v]],
        len(raw) / effective_groups(groups),
    )
    (later,) = np.nonzero(np.append(False, (np.diff(steps) == 1) & (np.diff(groups) == 0)))
    if not (varying and len(later) and can_centre(groups)) or len(raw) < _HARMLESS * length**2:
        return centred, 1.0
    means = group_means(raw.values[varying], groups)
    within = np.nan_to_num(raw.values[varying] - means)
    means = means[:, np.unique(groups, return_index=True)[1]]
    rng, values = np.random.default_rng(0), centred.values.copy()
    together = len(later) >= _ROWS_A_COLUMN * len(varying)
    for some in np.array_split(np.arange(len(varying)), 1 if together else len(varying)):
        errors = _errors(within[some], means[some], groups, later, rng)
        values[np.array(varying)[some]] += errors[:, groups]
    return replace(centred, values=values), 1 + _LOST / length


def _errors(
    within: Floats, means: Floats, groups: Ints, later: Ints, rng: np.random.Generator
) -> Floats:
    """Draw d = mean - level for each group, so that z = within + d follows z' = A z + noise.

    ``later`` has the rows that follow another. Any other row is a draw of z's own distribution.
    """
    size, count = means.shape
    firsts = np.delete(np.arange(len(groups)), later)
    now, before, first = within[:, later], within[:, later - 1], within[:, firsts]
    of_later, of_first, ridge = groups[later], groups[firsts], 1e-6 * np.eye(size)
    now_sums, before_sums, first_sums = (
        np.array([np.bincount(of, row, count) for row in rows])
        for rows, of in ((now, of_later), (before, of_later), (first, of_first))
    )
    pairs, starts = np.bincount(of_later, minlength=count), np.bincount(of_first, minlength=count)
    shapes, shape_of = np.unique([pairs, starts], axis=1, return_inverse=True)
    means, errors = means - means.mean(axis=1, keepdims=True), np.zeros((size, count))
    work = size * size * (len(groups) + size * shapes.shape[1])
    for _ in range(int(np.clip(_WORK / work, _FEWEST_SWEEPS, _SWEEPS))):
        z, past = now + errors[:, of_later], before + errors[:, of_later]
        step = np.linalg.solve(past @ past.T + ridge, past @ z.T).T
        noise, start, levels = z - step @ past, first + errors[:, of_first], means - errors
        by_noise, by_start, by_level = (
            np.linalg.inv(_covariance(each) + ridge) for each in (noise, start, levels)
        )
        pull = np.eye(size) - step
        shift = by_level @ means - by_start @ first_sums
        shift -= pull.T @ by_noise @ (now_sums - step @ before_sums)
        for at, (m, k) in enumerate(shapes.T):
            spread = np.linalg.inv(by_level + k * by_start + m * pull.T @ by_noise @ pull)
            own = shift[:, shape_of.ravel() == at]
            draws = np.linalg.cholesky((spread + spread.T) / 2) @ rng.standard_normal(own.shape)
            errors[:, shape_of.ravel() == at] = spread @ own + draws
    return errors


def _covariance(rows: Floats) -> Floats:
    """Shrunk toward its diagonal as the columns crowd the cases."""
    size, count = rows.shape
    found, share = rows @ rows.T / count, min(1.0, size / count)
    shrunk: Floats = (1 - share) * found + share * np.diag(found.diagonal())
    return shrunk
