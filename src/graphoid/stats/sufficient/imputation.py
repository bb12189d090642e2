"""Drawing missing cells, so that a test or a count can use every row.

The rows that are complete mislead when being missing depends on a variable's own effect: choosing
them is conditioning on that effect.
"""

from collections.abc import Sequence

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.sufficient.moments import MOST_MODELLED, drawn_columns
from graphoid.stats.sufficient.terms import Terms

_SWEEPS = 6  # each closes most of the gap that is left, unless nearly all cells are missing
_BINS = 5  # of an amount, which keep nine tenths of what it says about a category
_MOST_CELLS = 1 << 16  # a larger table is too sparse to draw from
_PRIOR_ROWS = 0.25  # in each stratum, so that no level is impossible


def drawn_amounts(values: Floats, terms: Terms, amounts: int, rng: np.random.Generator) -> Floats:
    """The values with each missing amount drawn from the normal distribution that EM finds."""
    filled, straight = values.copy(), Terms(terms.size, terms.levels)
    if amounts and straight.blocks[-1] <= MOST_MODELLED and np.isnan(values[:amounts].sum()):
        filled[:amounts] = drawn_columns(values, straight, rng)[:amounts]
    return filled


def drawn_categories(
    values: Floats,
    start: Floats,
    levels: Ints,
    parents: Sequence[Sequence[int]],
    rng: np.random.Generator,
) -> Floats:
    """Draw each category that ``values`` lacks given the rest of its row, by Gibbs sampling.

    The graph's tables are counted again after each sweep, beginning from ``start``.
    """
    missing = {
        v: rows
        for v in np.flatnonzero(levels).tolist()
        if 0 < len(rows := np.flatnonzero(np.isnan(values[v]))) < values.shape[1]
    }
    sizes = np.where(levels, levels, _BINS)
    codes = np.array([_codes(row, count, rng) for row, count in zip(start, levels, strict=True)])
    families = [[*some, child] for child, some in enumerate(parents)]
    families = [f if np.prod(sizes[f], dtype=float) <= _MOST_CELLS else f[-1:] for f in families]
    families = [family for family in families if not missing.keys().isdisjoint(family)]
    memberships: dict[int, list[int]] = {v: [] for v in missing}
    for at, family in enumerate(families):
        for member in missing.keys() & family:
            memberships[member].append(at)

    for _ in range(_SWEEPS):
        tables = [_log_chances(codes[family], sizes[family].tolist()) for family in families]
        for v, rows in missing.items():
            each_level = np.arange(levels[v])[:, None]
            weights = rng.gumbel(size=(levels[v], len(rows)))
            for at in memberships[v]:
                cell = tuple(each_level if m == v else codes[m, rows] for m in families[at])
                weights += tables[at][cell]
            codes[v, rows] = weights.argmax(axis=0)
    filled = start.copy()
    filled[list(missing)] = codes[list(missing)]
    return filled


def _codes(row: Floats, levels: int, rng: np.random.Generator) -> Ints:
    """A category's codes or an amount's bins, with a seen cell in place of each missing one."""
    blank = np.isnan(row)
    seen = row[~blank] if not blank.all() else np.zeros(1)
    row = row.copy()
    row[blank] = rng.choice(seen, np.count_nonzero(blank))
    if levels:
        return row.astype(np.int16)
    return np.quantile(seen, np.arange(1, _BINS) / _BINS).searchsorted(row).astype(np.int16)


def _log_chances(codes: Ints, shape: Sequence[int]) -> Floats:
    """A family's smoothed table, with the child on the last axis."""
    cells = np.ravel_multi_index(tuple(codes), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape) + _PRIOR_ROWS / shape[-1]
    chances: Floats = np.log(counts / counts.sum(axis=-1, keepdims=True))
    return chances
