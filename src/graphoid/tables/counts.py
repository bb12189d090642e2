"""Tables in which a column says how many times each row occurs."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import quote
from graphoid.tables.batches import Batch, Piece
from graphoid.tables.request import MAX_COUNTED_ROWS, Request, option
from graphoid.tables.spelling import EXACT
from graphoid.tables.table import Cells, Positions, Table

_SURELY_COUNTS = re.compile(r"counts?|freq|frequency|frequencies|n_?obs", re.IGNORECASE)
_PERHAPS_COUNTS = re.compile(r"n|num|number|total|cases|len|size|weight|wt", re.IGNORECASE)


@dataclass(frozen=True)
class Counted:
    """A piece whose column ``at`` says how often each row occurs."""

    piece: Piece
    at: int
    name: str

    def batches(self) -> Iterator[Batch]:
        total = 0.0
        for batch in self.piece.batches():
            counts = batch.cells[:, self.at]
            bad = ~((counts >= 0) & (counts < EXACT) & (counts == np.rint(counts)))
            if bad.any():
                raise InputError(
                    f"The count in column {quote(self.name)}, {batch.place(int(bad.argmax()))}, "
                    f"is not a whole number from 0. For sampling weights, use {option('weights')}."
                )
            total += counts.sum()
            if total > MAX_COUNTED_ROWS:
                raise LimitError(
                    f"The counts in column {quote(self.name)} add up to more than "
                    f"{MAX_COUNTED_ROWS:,} rows, which is the limit."
                )
            if len(rows := np.flatnonzero(counts)):
                yield replace(batch.take(rows), counts=counts[rows].astype(np.intp))


def counted_rows(table: Table, columns: Sequence[int] | Positions) -> tuple[Cells, Positions]:
    """Some columns of a table that came with counts, each row once, and those counts."""
    chunks = [(cells[:, columns], n) for part in table.parts for cells, n in part.counted()]
    cells, counts = map(np.concatenate, zip(*chunks, strict=True))
    return cells, counts


def refuse_frequency_table(table: Table, request: Request) -> None:
    """Stop if distinct rows of categories come with a column that is named like their count."""
    if request.row_columns or len(table.sample) < table.rows:
        return
    for at, column in enumerate(table.columns):
        surely = _SURELY_COUNTS.fullmatch(column.name)
        if request.insists_on(column.name) or not (
            surely or _PERHAPS_COUNTS.fullmatch(column.name)
        ):
            continue
        others = table.columns[:at] + table.columns[at + 1 :]
        cells = math.prod(len(other.levels) for other in others)
        if not others or cells < table.rows or (not surely and cells > 2 * table.rows):
            continue
        counts = table.sample[:, at]
        if column.levels:
            whole = all(level.isdecimal() for level in column.levels)
        else:
            whole = bool(((counts >= 0) & (counts == np.rint(counts))).all())
        rest = np.nan_to_num(np.delete(table.sample, at, axis=1), nan=-1)
        if whole and len(np.unique(rest, axis=0)) == table.rows:
            name = quote(column.name)
            raise InputError(
                f"This looks like a frequency table: no two rows are alike, and {name} may say how "
                f"often each occurs. If so, use {option('counts', name)}. If it is a variable, "
                f"use {option('keep', name)}."
            )
