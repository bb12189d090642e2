"""Telling rating scales from other categories that are coded by whole numbers or graded words.

As categories, two five-point items have sixteen degrees of freedom between them, and a few hundred
rows cannot pay for that. As amounts they have one.
"""

from dataclasses import replace

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core.names import listed
from graphoid.core.notes import Note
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
    size = len(codes)
    whole, straight = np.zeros((2, size, size))
    for a, b in zip(*np.triu_indices(size, 1), strict=True):
        whole[a, b], straight[a, b] = whole[b, a], straight[b, a] = _deviances(codes[a], codes[b])
    closest = np.arange(size), whole.argmax(axis=1)
    clear = whole[closest] > _CLEAR
    bent = clear & (straight[closest] < _STRAIGHT * whole[closest])
    return bool(clear.sum() >= _FEWEST_ITEMS and bent.sum() <= _MOST_BENT * clear.sum())


def _deviances(one: Floats, other: Floats) -> tuple[float, float]:
    """G² beyond its degrees of freedom, and the deviance of the correlation."""
    seen = ~np.isnan(one + other)
    one, other = one[seen], other[seen]
    if len(one) < _FEWEST_ROWS or not (np.ptp(one) and np.ptp(other)):
        return 0.0, 0.0
    cells = (one * _MOST_POINTS + other).astype(int)
    counts = np.bincount(cells, minlength=_MOST_POINTS**2).reshape(_MOST_POINTS, -1)
    across, down = counts.sum(axis=1), counts.sum(axis=0)
    filled = counts > 0
    ratios = counts[filled] * len(one) / np.outer(across, down)[filled]
    freedom = (np.count_nonzero(across) - 1) * (np.count_nonzero(down) - 1)
    left = max(1 - np.corrcoef(one, other)[0, 1] ** 2, 1e-12)
    return float(2 * counts[filled] @ np.log(ratios) - freedom), float(-len(one) * np.log(left))
