"""Turning batches into the chunks that the statistics read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from graphoid.tables.batches import WORD, Piece, batch_rows
from graphoid.tables.table import Cells, Part, Positions
from graphoid.tables.typing.kinds import Typing


class Coding:
    """Keeps the usable columns, and replaces levels by their positions and markers by NaN."""

    def __init__(self, typing: Typing, width: int) -> None:
        self._positions = None if len(typing.positions) == width else list(typing.positions)
        self._worded = typing.worded
        self._lookups: dict[int, tuple[Cells, Cells]] = {}
        self._offsets: dict[int, float] = {}
        for at, codes in typing.codes.items():
            offset = next(iter(codes))
            if not typing.columns[at].missing and all(v - offset == c for v, c in codes.items()):
                if offset:
                    self._offsets[at] = offset
            else:
                values = sorted(codes)
                found = np.array([*map(codes.__getitem__, values), np.nan])
                self._lookups[at] = np.array([*values, np.nan]), found

    def apply(self, raw: Cells, *, overwrite: bool = False) -> Cells:
        """Code some rows. ``raw`` itself is returned if there is nothing to change."""
        cells = raw if self._positions is None else raw[:, self._positions]
        if not (self._lookups or self._offsets or self._worded):
            return cells
        if cells is raw and not overwrite:
            cells = np.array(raw, order="F")
        for at, offset in self._offsets.items():
            cells[:, at] -= offset
        for at in self._worded:
            cells[cells[:, at] >= WORD, at] = np.nan
        for at, (values, codes) in self._lookups.items():
            column = cells[:, at]
            found = values.searchsorted(column)
            column[:] = np.where(values[found] == column, codes[found], np.nan)
        return cells


@dataclass(frozen=True)
class CodedPart:
    """A piece of the source, as a part of the table."""

    piece: Piece
    coding: Coding

    def counted(self) -> Iterator[tuple[Cells, Positions | None]]:
        for batch in self.piece.batches():
            yield self.coding.apply(batch.cells), batch.counts

    def chunks(self) -> Iterator[Cells]:
        return repeated(self)


def repeated(part: Part) -> Iterator[Cells]:
    """A part's chunks, with each row as many times as its count says."""
    for cells, counts in part.counted():
        if counts is None:
            yield cells
            continue
        ends, step = counts.cumsum(), batch_rows(cells.shape[1])
        for start in range(0, ends[-1], step):
            yield np.repeat(cells.T, np.diff(ends.clip(start, start + step), prepend=start), 1).T
