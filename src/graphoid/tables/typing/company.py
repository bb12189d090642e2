"""Settling what a column of whole numbers is from how the other columns depend on it.

Neighbouring values of an amount go with much the same cells elsewhere. Neighbouring codes or IDs
are no more alike than any two.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from graphoid.tables.table import Cells, Positions
from graphoid.tables.typing.facts import Facts
from graphoid.tables.typing.profile import distinct
from graphoid.tables.typing.roles import MANY_LEVELS, Role, could_be_codes, is_bell

_CLEAR = 6.0  # standard deviations of a chi-square, which chance passes for few pairs in 100,000
_CLEAR_TREND = 18.0  # as a chi-square, which chance passes about as seldom
_ROUGH = 0.35  # of a dependence: a step or a season has under 0.2 between neighbours, and codes 1
_FEW_VALUES = 24  # up to here, a product with indicators is quicker than sorting the rows
_MOST_WORK = 10**8  # doubtful columns times rows times partners, which takes under a second


def settled(
    roles: Sequence[Role], known: Mapping[int, Facts], names: Sequence[str], raw: Cells
) -> list[Role]:
    """The roles without doubtful ones, given a sample of the source's rows."""
    final, amounts = list(roles), "continuous" in roles
    doubtful = [at for at, role in enumerate(roles) if role in ("codes", "repeated")]
    if not doubtful:
        return final
    used = [at for at, role in enumerate(roles) if role in ("continuous", "categorical")] + doubtful
    most = max(2, _MOST_WORK // (len(raw) * len(doubtful)))
    partners = np.array(sorted(used, key=names.__getitem__)[:most], dtype=np.intp)
    halves = np.empty((len(raw), len(partners)), np.float32)
    for half, at in zip(halves.T, partners.tolist(), strict=True):
        half[:] = _halves(_observed(raw[:, at], known.get(at)))
    for at in doubtful:
        facts = known[at]
        rough, smooth = _dependences(_observed(raw[:, at], facts), halves, partners != at)
        if roles[at] == "repeated" and rough:
            final[at] = "subject"
        elif rough or smooth:
            final[at] = "categorical" if rough >= smooth else "continuous"
        else:  # nothing depends on it, so it goes with the rest of the table
            codes = could_be_codes(facts) and facts.distinct <= MANY_LEVELS and not is_bell(facts)
            final[at] = "categorical" if codes and not amounts else "continuous"
    return final


def _observed(column: Cells, facts: Facts | None) -> Cells:
    marked = facts and facts.markers
    return np.where(np.isin(column, list(marked)), np.nan, column) if marked else column


def _halves(column: Cells) -> Cells:
    """Which half of the column each cell is in, standardised, and 0 where it is missing."""
    seen = ~np.isnan(column)
    count, ordered = int(np.count_nonzero(seen)), np.sort(column)
    middle = ordered[max(count - 1, 0) // 2]
    upper = column > middle if ordered[count - 1] > middle else column >= middle
    share = np.count_nonzero(upper) / max(count, 1)
    halves: Cells = seen * (upper - share) / (np.sqrt(share * (1 - share)) or 1)
    return halves


def _dependences(
    column: Cells, halves: NDArray[np.float32], others: NDArray[np.bool_]
) -> tuple[int, int]:
    """How many others clearly depend on the column: roughly from value to value, and smoothly."""
    rows, sums = _sums_by_value(column, halves)
    if len(rows) < 2:
        return 0, 0
    sums = sums[:, others]
    means, freedom = sums / rows[:, None], len(rows) - 1
    # Two chi-squares beyond their degrees of freedom: among all values, and between neighbours.
    whole = (sums * means).sum(axis=0) - sums.sum(axis=0) ** 2 / rows.sum() - freedom
    steps = (1 / (1 / rows[1:] + 1 / rows[:-1])) @ np.diff(means, axis=0) ** 2 - freedom
    clear, uneven = whole > _CLEAR * np.sqrt(2 * freedom), steps > _ROUGH * whole
    rough = clear & uneven & (steps > _CLEAR / 2 * np.sqrt(3 * freedom))
    # A straight trend has one degree of freedom, so it shows where the whole is not yet clear.
    places = np.arange(len(rows)) - np.arange(len(rows)) @ rows / rows.sum()
    trend = (places @ sums) ** 2 > _CLEAR_TREND * (rows @ places**2)
    return int(rough.sum()), int(((clear & ~uneven) | (trend & ~rough.any())).sum())


def _sums_by_value(column: Cells, halves: NDArray[np.float32]) -> tuple[Positions, Cells]:
    """For each of the column's values, from the lowest: its rows, and their sum of ``halves``."""
    values, rows = distinct(column)
    if len(values) <= _FEW_VALUES:
        return rows, (column == values[:, None]).astype(np.float32) @ halves
    return rows, np.add.reduceat(halves[np.argsort(column)[: rows.sum()]], rows.cumsum() - rows)
