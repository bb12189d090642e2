"""Rows before their columns have kinds: the one form that every file and frame is turned into.

A batch is a matrix of floats. A number is itself, a blank is NaN, and any other text is a *word*,
held as a hash of its letters in a range that no accepted number reaches. So a cell's value does
not depend on which rows were read with it, and no kind is fixed before the last row is seen.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphoid.core.notes import Note
from graphoid.tables.table import Cells

# Numbers stay below HUGE, so that their squares can be summed. Words start at WORD.
HUGE = 1e140
WORD = 2.0**600

Words: TypeAlias = dict[float, str]
Declared: TypeAlias = Literal["category", "text", "date", "compound"]

_BATCH_CELLS = 2**19  # 4 MB, which stays in a core's cache
_BATCH_ROWS = 2048  # but enough rows to repay the work that is done for each column
_PIECE_CELLS = 2**22  # fewer are not worth a thread
_MOST_PIECES = 8  # each has sums of its own, which take memory


def batch_rows(columns: int) -> int:
    """The rows in a batch."""
    return max(_BATCH_ROWS, _BATCH_CELLS // max(columns, 1))


def numbered_names(count: int) -> list[str]:
    """The names of columns that have none."""
    return [f"X{at}" for at in range(count)]


@dataclass(frozen=True)
class Batch:
    """Some rows. ``words`` spells the words of each column that has any.

    ``origin`` and an entry of ``lines`` say where the user can find a row. ``counts`` says how
    often each row occurs, if that is not once.
    """

    cells: NDArray[Any]
    words: Mapping[int, Words]
    origin: str
    lines: range | NDArray[np.intp]
    counts: NDArray[np.intp] | None = None

    @property
    def rows(self) -> int:
        """The rows that the batch stands for."""
        return len(self.cells) if self.counts is None else int(self.counts.sum())

    def place(self, row: int) -> str:
        """Where a row came from, such as ``data.csv, line 12``."""
        return f"{self.origin} {self.lines[row]}"

    def take(self, rows: NDArray[np.intp]) -> "Batch":
        """The rows at these positions."""
        lines = self.lines[0] + rows if isinstance(self.lines, range) else self.lines[rows]
        return replace(self, cells=self.cells[rows], lines=lines)

    def split(self) -> Iterator["Batch"]:
        """Cut into views of the usual size."""
        step = batch_rows(self.cells.shape[1])
        for start in range(0, len(self.cells), step):
            rows = slice(start, start + step)
            yield Batch(self.cells[rows], self.words, self.origin, self.lines[rows])


class Piece(Protocol):
    """A share of a source's rows, which can be pickled and read again."""

    def batches(self) -> Iterator[Batch]:
        """Read the share from its start, as 64-bit floats."""


@dataclass(frozen=True)
class Held:
    """Rows in memory, of any numeric type."""

    held: tuple[Batch, ...]

    def batches(self) -> Iterator[Batch]:
        for batch in self.held:
            cells: Cells = batch.cells.astype(np.float64, copy=False)
            yield batch if cells is batch.cells else replace(batch, cells=cells)


def hold(batches: Sequence[Batch]) -> tuple[Held, ...]:
    """Share rows in memory between a few pieces, whose number depends on the size alone."""
    cells = sum(batch.cells.size for batch in batches)
    count = max(1, min(_MOST_PIECES, len(batches), 2 * (cells // _PIECE_CELLS)))
    bounds = [len(batches) * share // count for share in range(count + 1)]
    return tuple(Held(tuple(batches[start:stop])) for start, stop in pairwise(bounds))


@dataclass(frozen=True)
class Source:
    """An opened table.

    ``declared`` holds what the source's own types say about a column, and ``orders`` the levels of
    its ordered categories. ``small`` means that the rows are worth keeping in memory between
    passes, and ``rows`` is their number if it is known.
    """

    names: tuple[str, ...]
    pieces: tuple[Piece, ...]
    declared: Mapping[int, Declared] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    small: bool = False
    rows: int | None = None
    orders: Mapping[str, Sequence[str]] = field(default_factory=dict)


def held_source(
    names: Sequence[str],
    cells: NDArray[Any],
    words: Mapping[int, Words],
    declared: Mapping[int, Declared],
    orders: Mapping[str, Sequence[str]],
) -> Source:
    """Make a source of cells in memory, whose rows are numbered from 0."""
    batches = list(Batch(cells, words, "row", range(len(cells))).split())
    return Source(tuple(names), hold(batches), declared, rows=len(cells), orders=orders)
