"""Telling rating scales from other categories that are coded by whole numbers or graded words.

As categories, two five-point items have sixteen degrees of freedom between them, and a few hundred
rows cannot pay for that. As amounts they have one.
"""

from dataclasses import replace

import numpy as np
from scipy.special import xlogy

from graphoid.core._runtime.kernels import Floats
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.stats.sufficient.columns import gram_matrix
from graphoid.tables.request import CATEGORICAL
from graphoid.tables.table import Column, Table
from graphoid.tables.typing.remarks import column_notes

_FEWEST_POINTS, _MOST_POINTS = 5, 11  # the usual scales, up to 0 to 10
_FEWEST_ITEMS = 3  # one straight pair may be chance
_ROWS_A_CELL = 100  # with more rows, categories lose nothing and assume less
_EXAMINED = 40  # items, since the work grows with their square
_CLEAR = 25  # the excess G² of a dependence whose shape can be judged
_STRAIGHT = 0.3  # of that, a line explains more among ratings, and about 1/16 among five codes
_MOST_BENT = 0.1  # of the items, as a questionnaire may hold a few nominal ones
_FEWEST_ROWS = 10  # that show a pair together


def with_ratings_as_amounts(table: Table) -> Table:
    """Make the coded columns continuous if straight lines explain how they depend on each other."""
    coded = {note.code: note.names for note in table.notes if note.code in ("coded", "graded")}
    inferred = set[str]().union(*coded.values())
    items = {
        column.name: at
        for at, column in enumerate(table.columns)
        if column.name in inferred
        and _FEWEST_POINTS <= len(column.levels) <= _MOST_POINTS
        and table.rows <= _ROWS_A_CELL * len(column.levels) ** 2
    }
    names = sorted(items)
    if len(names) < _FEWEST_ITEMS:
        return table
    if not _are_straight(table.sample[:, [items[name] for name in names[:_EXAMINED]]].T):
        return table
    text = (
        f"Read as rating scales, since they rise and fall together: {listed(names)}. "
        f"Use {CATEGORICAL} for unordered codes."
    )
    rest = {code: [name for name in named if name not in items] for code, named in coded.items()}
    notes = [note for note in table.notes if note.code not in coded]
    notes += column_notes({code: named for code, named in rest.items() if named})
    columns = (
        Column(c.name, "continuous", (), c.missing) if c.name in items else c for c in table.columns
    )
    return replace(
        table, columns=tuple(columns), notes=(*notes, Note("ratings", text, tuple(names)))
    )


def _are_straight(codes: Floats) -> bool:
    """Whether lines carry most of the dependence between each item and its closest partner."""
    whole, straight = _deviances(codes)
    closest = np.arange(len(codes)), whole.argmax(axis=1)
    clear = whole[closest] > _CLEAR
    bent = clear & (straight[closest] < _STRAIGHT * whole[closest])
    return bool(clear.sum() >= _FEWEST_ITEMS and bent.sum() <= _MOST_BENT * clear.sum())


def _deviances(codes: Floats) -> tuple[Floats, Floats]:
    """For each pair: G² beyond its degrees of freedom, and the deviance of the correlation."""
    size, points = len(codes), np.arange(np.nanmax(codes, initial=0) + 1)
    flags = (codes[:, None] == points[:, None]).astype(np.float32).reshape(-1, codes.shape[1])
    counts = gram_matrix(flags).astype(float).reshape(size, len(points), size, -1).swapaxes(1, 2)
    across = counts.sum(axis=3)  # and its transpose has the other item's margins
    rows, used = across.sum(axis=2), np.count_nonzero(across, axis=2)
    margins, freedom = xlogy(across, across).sum(axis=2), (used - 1) * (used.T - 1)
    whole = 2 * (xlogy(counts, counts).sum(axis=(2, 3)) - margins - margins.T + xlogy(rows, rows))
    sums = across @ points
    spreads = rows * (across @ points**2) - sums**2
    shared = (rows * (counts @ points @ points) - sums * sums.T) ** 2 / (spreads * spreads.T).clip(
        1
    )
    told = (rows >= _FEWEST_ROWS) & (freedom > 0) & ~np.eye(size, dtype=bool)
    return told * (whole - freedom), told * -rows * np.log((1 - shared).clip(1e-12))
