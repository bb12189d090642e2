"""Drawing missing cells, so that a test or a count can use every row.

The rows that are complete mislead when being missing depends on a variable's own effect: choosing
them is conditioning on that effect.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.sufficient.moments import MOST_MODELLED, Summed, drawn_columns
from graphoid.stats.sufficient.terms import Terms

_SWEEPS = 6  # each closes most of the gap that is left, unless nearly all cells are missing
_MOST_CELLS = 1 << 16  # a larger table is too sparse to draw from
_PRIOR_ROWS = 0.25  # in each stratum, so that no level is impossible
_LEAST_VARIANCE = 1e-6  # so that an amount which the categories fix has a density

# A factor of the likelihood: its log for each level of a variable, in some rows.
_Factor: TypeAlias = Callable[[int, Ints], Floats]


def by_values(values: Floats) -> Ints:
    """An order of the rows in which to draw. The sample's own order depends on the names."""
    weights = np.random.default_rng(0).random(len(values))
    return np.argsort(weights @ np.nan_to_num(values.round(6), nan=np.pi), kind="stable")


def drawn_amounts(values: Floats, terms: Terms, summed: Summed, rng: np.random.Generator) -> Floats:
    """The values with each missing amount drawn from the normal distribution that EM found."""
    filled, amounts = values.copy(), terms.size - len(terms.levels)
    if len(summed.mean) <= MOST_MODELLED and np.isnan(values[:amounts].sum()):
        filled[:amounts] = drawn_columns(terms.expand(values), summed, rng)[:amounts]
    return filled


def drawn_categories(
    values: Floats,
    start: Floats,
    levels: Ints,
    parents: Sequence[Sequence[int]],
    rng: np.random.Generator,
) -> Floats:
    """Draw each category that ``values`` lacks given the rest of its row, by Gibbs sampling.

    The graph's conditional Gaussian model is fitted again after each sweep, from ``start`` on.
    """
    missing = {
        v: rows
        for v in np.flatnonzero(levels).tolist()
        if len(rows := np.flatnonzero(np.isnan(values[v])))
    }
    filled = start.copy()
    for v, rows in missing.items():
        if np.isnan(filled[v, rows[0]]):
            seen = np.delete(values[v], rows)
            filled[v, rows] = rng.choice(seen, len(rows)) if len(seen) else 0
    families = [[*some, child] for child, some in enumerate(parents)]
    families = [family for family in families if not missing.keys().isdisjoint(family)]
    for _ in range(_SWEEPS):
        factors: dict[int, list[_Factor]] = {v: [] for v in missing}
        for family in families:
            for members, factor in _factors(filled, levels, family):
                for v in missing.keys() & members:
                    factors[v].append(factor)
        for v, rows in missing.items():
            weights = rng.gumbel(size=(levels[v], len(rows)))
            filled[v, rows] = sum((each(v, rows) for each in factors[v]), weights).argmax(axis=0)
    return filled


def _factors(
    filled: Floats, levels: Ints, family: list[int]
) -> Iterator[tuple[list[int], _Factor]]:
    """A family's likelihood, as factors with the categories that each depends on."""
    categories, amounts = [v for v in family if levels[v]], [v for v in family if not levels[v]]
    child = family[-1]
    if not levels[child]:
        yield categories, _normal_factor(filled, levels, [child], categories, amounts[:-1], 1)
        return
    members = categories if levels[categories].prod(dtype=float) <= _MOST_CELLS else [child]
    yield members, _table_factor(filled, levels, members)
    if amounts:
        yield categories, _normal_factor(filled, levels, amounts, categories, [], 1)
        yield categories[:-1], _normal_factor(filled, levels, amounts, categories[:-1], [], -1)


def _table_factor(filled: Floats, levels: Ints, members: list[int]) -> _Factor:
    """The smoothed chances of the last member given the others."""
    shape = levels[members].tolist()
    cells = np.ravel_multi_index(tuple(filled[members].astype(np.intp)), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape) + _PRIOR_ROWS / shape[-1]
    table = np.log(counts / counts.sum(axis=-1, keepdims=True))

    def factor(v: int, rows: Ints) -> Floats:
        each_level = np.arange(levels[v])[:, None]
        chances: Floats = table[
            tuple(each_level if m == v else filled[m, rows].astype(np.intp) for m in members)
        ]
        return chances

    return factor


def _normal_factor(
    filled: Floats,
    levels: Ints,
    amounts: list[int],
    categories: list[int],
    given: list[int],
    power: int,
) -> _Factor:
    """A power of the density of some amounts, given categories and other amounts."""

    def design(rows: Ints | slice) -> Floats:
        flags = (filled[v, rows] == np.arange(levels[v])[:, None] for v in categories)
        return np.vstack(
            [*flags, np.nan_to_num(filled[given][:, rows]), np.ones_like(filled[0, rows])]
        )

    columns, targets = design(slice(None)), np.nan_to_num(filled[amounts])
    slopes = np.linalg.solve(
        columns @ columns.T + _PRIOR_ROWS * np.eye(len(columns)), columns @ targets.T
    )
    left = targets - slopes.T @ columns
    precision = np.linalg.inv(left @ left.T / left.shape[1] + _LEAST_VARIANCE * np.eye(len(left)))
    starts = dict(zip(categories, np.cumsum([0, *levels[categories]]).tolist(), strict=False))

    def factor(v: int, rows: Ints) -> Floats:
        shifts = slopes[starts[v] : starts[v] + levels[v]]
        rest = (
            targets[:, rows] - slopes.T @ design(rows) + shifts[filled[v, rows].astype(np.intp)].T
        )
        pulls = shifts @ precision
        density: Floats = pulls @ rest - (pulls * shifts).sum(axis=1, keepdims=True) / 2
        return power * density

    return factor
