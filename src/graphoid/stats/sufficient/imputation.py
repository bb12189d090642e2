"""Drawing missing cells, so that a test or a count can use every row.

The rows that are complete mislead when being missing depends on a variable's own effect: choosing
them is conditioning on that effect.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.sufficient.incomplete import patterns_of
from graphoid.stats.sufficient.moments import MOST_MODELLED, Summed, drawn_columns
from graphoid.stats.sufficient.terms import Terms

_SWEEPS, _SETTLED = 6, 0.02  # each leaves of the gap about the share of cells that are missing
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
        rows = np.flatnonzero(np.isnan(values[:amounts].sum(axis=0)))
        rows = rows[patterns_of(np.isnan(values[:, rows]))[0].argsort(kind="stable")]
        filled[:amounts, rows] = drawn_columns(
            terms.expand(values.take(rows, axis=1)), summed, rng
        )[:amounts]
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
    filled, count = start.copy(), values.shape[1]
    unknown = np.isnan(filled) & (levels == 0)[:, None]  # amounts that EM did not model
    filled[unknown] = 0
    for v, rows in missing.items():
        if np.isnan(filled[v, rows[0]]):
            seen = np.delete(values[v], rows)
            filled[v, rows] = rng.choice(seen, len(rows)) if len(seen) else 0
    families = [[*some, child] for child, some in enumerate(parents)]
    for sweep in range(_SWEEPS):
        missing = {v: at for v, at in missing.items() if (len(at) / count) ** sweep > _SETTLED}
        factors: dict[int, list[_Factor]] = {v: [] for v in missing}
        for family in families:
            for members, factor in _factors(filled, levels, family, missing):
                for v in missing.keys() & members:
                    factors[v].append(factor)
        for v, rows in missing.items():
            weights = rng.gumbel(size=(levels[v], len(rows)))
            filled[v, rows] = sum((each(v, rows) for each in factors[v]), weights).argmax(axis=0)
    filled[unknown] = np.nan
    return filled


def _factors(
    filled: Floats, levels: Ints, family: list[int], drawn: Collection[int]
) -> Iterator[tuple[list[int], _Factor]]:
    """A family's likelihood, as factors with the categories that each depends on."""
    if not any(v in drawn for v in family):
        return
    categories, amounts = [v for v in family if levels[v]], [v for v in family if not levels[v]]
    child = family[-1]
    if not levels[child]:
        yield categories, _normal_factor(filled, levels, [child], categories, amounts[:-1], 1)
        return
    members = categories if levels[categories].prod(dtype=float) <= _MOST_CELLS else [child]
    yield members, _table_factor(filled, levels, members)
    if amounts:
        yield categories, _normal_factor(filled, levels, amounts, categories, [], 1)
    if amounts and any(v in drawn for v in categories[:-1]):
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
    targets, plain = filled[amounts], np.vstack([filled[given], np.ones(filled.shape[1])])
    starts = np.cumsum([0, *levels[categories]])
    flags = filled[categories].astype(np.intp) + starts[:-1, None]
    gram, shared = _normal_equations(flags, starts[-1], plain, targets)
    slopes = np.linalg.solve(gram + _PRIOR_ROWS * np.eye(len(gram)), shared)
    beside = targets - slopes[starts[-1] :].T @ plain
    left = beside - slopes.T.take(flags, axis=1).sum(axis=1)
    precision = np.linalg.inv(left @ left.T / left.shape[1] + _LEAST_VARIANCE * np.eye(len(left)))
    first = dict(zip(categories, starts.tolist(), strict=False))

    def factor(v: int, rows: Ints) -> Floats:
        rest, shifts = beside[:, rows], slopes[first[v] : first[v] + levels[v]]
        for other in first.keys() - {v}:
            rest -= slopes[first[other] + filled[other, rows].astype(np.intp)].T
        pulls = power * shifts @ precision
        density: Floats = pulls @ rest - (pulls * shifts).sum(axis=1, keepdims=True) / 2
        return density

    return factor


def _normal_equations(
    flags: Ints, size: int, plain: Floats, targets: Floats
) -> tuple[Floats, Floats]:
    """Those of a regression on ``size`` indicators and some plain rows.

    ``flags`` says, for each category, which indicator is 1 in each row.
    """
    both, flat = np.vstack([plain, targets]), flags.ravel()
    sums = np.array([np.bincount(flat, np.tile(row, len(flags)), size) for row in both])
    counts = np.bincount((flags[:, None] * size + flags).ravel(), minlength=size * size)
    whole = np.block([[counts.reshape(size, size), sums.T], [sums[: len(plain)], plain @ both.T]])
    return whole[:, : len(whole)], whole[:, len(whole) :]
