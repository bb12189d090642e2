"""Tables in which a column says how many times each row occurs."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import quote
from graphoid.tables.batches import Batch, Piece, Source, batch_rows
from graphoid.tables.request import MAX_COUNTED_ROWS, Request, option
from graphoid.tables.table import Table

_SURELY_COUNTS = re.compile(r"counts?|freq|frequency|frequencies|n_?obs", re.IGNORECASE)
_PERHAPS_COUNTS = re.compile(r"n|num|number|total|cases|len|size|weight|wt", re.IGNORECASE)


def with_counts(source: Source, name: str) -> Source:
    """The source without column ``name``, and with each row as often as that column says."""
    at = source.names.index(name)
    pieces = tuple(_Repeated(piece, at, name) for piece in source.pieces)
    declared = {j - (j > at): kind for j, kind in source.declared.items() if j != at}
    names = source.names[:at] + source.names[at + 1 :]
    return Source(names, pieces, declared, source.notes, orders=source.orders)


@dataclass(frozen=True)
class _Repeated:
    piece: Piece
    at: int
    name: str

    def batches(self) -> Iterator[Batch]:
        total = 0.0
        for batch in self.piece.batches():
            counts = batch.cells[:, self.at]
            bad = ~((counts >= 0) & (counts < 2**53) & (counts == np.rint(counts)))
            if bad.any():
                raise InputError(
                    f"The count in column {quote(self.name)}, {batch.place(int(bad.argmax()))}, "
                    "is not a whole number from 0. Weights and shares cannot stand for rows."
                )
            total += counts.sum()
            if total > MAX_COUNTED_ROWS:
                raise LimitError(
                    f"The counts in column {quote(self.name)} add up to more than "
                    f"{MAX_COUNTED_ROWS:,} rows, which is the limit."
                )
            words = {j - (j > self.at): text for j, text in batch.words.items() if j != self.at}
            rest = replace(batch, cells=np.delete(batch.cells, self.at, axis=1), words=words)
            ends = np.cumsum(counts).astype(np.intp)
            step = batch_rows(rest.cells.shape[1])
            for start in range(0, ends[-1], step):
                rows = np.arange(start, min(start + step, ends[-1]))
                yield rest.take(ends.searchsorted(rows, side="right"))


def refuse_frequency_table(table: Table, request: Request) -> None:
    """Stop if distinct rows of categories come with a column that is named like their count."""
    if request.counts is not None or len(table.sample) < table.rows:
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
