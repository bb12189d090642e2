"""How much more a correlation varies than it would between columns of independent rows.

Split the space of the rows into bands: the group means and the rest, or ranges of frequency. If two
unrelated columns have the shares a and b of their variance in a band of d dimensions, it adds
a b / d to the variance of their correlation. That is Bartlett's (1935) formula for series, and
Kish's (1965) design effect for groups.
"""

from collections.abc import Callable, Sequence

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.sufficient.columns import gram_matrix, unit_rows
from graphoid.stats.sufficient.terms import indicated_levels, indicators
from graphoid.tables.table import Column

_LEVELS = 8  # of a category, which stand for it here
_ROWS_A_COLUMN = 5  # with fewer, what the other columns leave of one is mostly noise
_MOST_REGRESSED = 1000  # columns, since the work grows with their cube


def numbers_of(columns: Sequence[Column], values: Floats) -> tuple[Floats, Ints]:
    """Centred rows of length 1 for each column, and where each column's begin."""
    blocks = [
        indicators(row, indicated_levels(row)[:_LEVELS]) if column.levels else row[None]
        for column, row in zip(columns, values, strict=True)
    ]
    return unit_rows(np.vstack(blocks)), np.cumsum([0, *map(len, blocks[:-1])])


def unexplained(numbers: Floats) -> Floats:
    """What all the other columns leave of each, if the rows are enough to tell."""
    size, count = numbers.shape
    if size > min(_MOST_REGRESSED, count / _ROWS_A_COLUMN):
        return numbers
    return unit_rows(np.linalg.inv(gram_matrix(numbers) + 1e-6 * np.eye(size)) @ numbers)


def band_inflation(
    numbers: Floats, starts: Ints, shares_of: Callable[[Floats], Floats], dimensions: Floats
) -> Floats:
    """Each pair's inflation, from a function that gives each row's share in each band.

    A test holds other columns fixed, so it is the larger of what the columns have by themselves,
    and what they have given all the others.
    """
    widths, found = np.diff(starts, append=len(numbers))[:, None], []
    for rows in (numbers, unexplained(numbers)):
        shares = (np.add.reduceat(shares_of(rows), starts) / widths).astype(np.float32)
        found.append(shares * (numbers.shape[1] / dimensions).astype(np.float32) @ shares.T)
    larger: Floats = np.maximum(*found)
    return larger
