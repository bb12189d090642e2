"""What one pass learns about each column. Profiles add up, in any order, to the same answer."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError
from graphoid.core.names import quote
from graphoid.tables.batches import HUGE, WORD, Batch, Words
from graphoid.tables.request import MAX_LEVELS
from graphoid.tables.spelling import MOST_WORDS
from graphoid.tables.table import Cells

# More distinct numbers than this, not all of them whole, are measurements.
FEW_FRACTIONS = 20
_GLANCE = 64  # rows of a batch, which show that of most measurements


@dataclass
class Tally:
    """One column's cells.

    ``numbers`` counts each number, and is ``None`` if there are too many for categories. ``words``
    counts each word, up to a limit; ``texts`` spells them and ``places`` says where they first are.
    """

    numbers: Counter[float] | None = field(default_factory=Counter)
    whole: bool = True
    low: float = math.inf
    high: float = -math.inf
    total: float = 0.0
    repeats: int = 0  # numbers that an earlier cell of the same batch has too
    word_cells: int = 0
    words: Counter[float] = field(default_factory=Counter)
    texts: Words = field(default_factory=dict)
    places: dict[float, str] = field(default_factory=dict)

    def absorb(self, other: "Tally") -> None:
        """Add the cells of later rows."""
        if self.numbers is None or other.numbers is None:
            self.numbers = None
        else:
            self.numbers.update(other.numbers)
            if len(self.numbers) > MAX_LEVELS:
                self.numbers = None
        self.whole &= other.whole
        self.low, self.high = min(self.low, other.low), max(self.high, other.high)
        self.total += other.total
        self.repeats += other.repeats
        self.word_cells += other.word_cells
        if len(self.words) <= MOST_WORDS:
            self.words.update(other.words)
            self.texts |= other.texts
            self.places |= {v: place for v, place in other.places.items() if v not in self.places}


class Profile:
    """The rows, each column's blanks, and a tally of each column that is not plain measurements.

    A column is ``measured`` once it has shown many fractions, and then only its words are tallied.
    That never happens to those marked ``categorical``. The ``ignored`` ones are no variables.
    """

    def __init__(
        self, names: Sequence[str], categorical: NDArray[np.bool_], ignored: Collection[int]
    ) -> None:
        self.names = names
        self.ignored = ignored
        self.categorical = categorical
        self.rows = 0
        self.blanks = np.zeros(len(names), dtype=np.int64)
        self.measured = np.zeros(len(names), dtype=np.bool_)
        self.tallies: dict[int, Tally] = {}

    def add(self, batch: Batch) -> None:
        """Take in more rows."""
        self.rows += batch.rows
        self._count_blanks(batch)
        undecided = np.flatnonzero(~(self.measured | self.categorical))
        if len(undecided):
            self.measured[undecided] = _many_fractions(batch.cells[:_GLANCE, undecided])
        for at in sorted(
            {*np.flatnonzero(~self.measured).tolist(), *batch.words}.difference(self.ignored)
        ):
            self._merge(at, self._tally(batch, at))

    def absorb(self, other: "Profile") -> None:
        """Add the profile of later rows."""
        self.rows += other.rows
        self.blanks += other.blanks
        self.measured |= other.measured
        for at, tally in other.tallies.items():
            self._merge(at, tally)

    def _merge(self, at: int, tally: Tally) -> None:
        if at in self.tallies:
            self.tallies[at].absorb(tally)
        else:
            self.tallies[at] = tally

    def _count_blanks(self, batch: Batch) -> None:
        """Look closely only at the columns whose sum shows a blank or an unusable number."""
        with np.errstate(all="ignore"):
            odd = np.flatnonzero(~(np.abs(np.einsum("ij->j", batch.cells)) < HUGE))
        if not len(odd):
            return
        cells = batch.cells if len(odd) == len(self.names) else batch.cells[:, odd]
        blank = np.isnan(cells)
        self.blanks[odd] += (
            np.count_nonzero(blank, axis=0) if batch.counts is None else batch.counts @ blank
        )
        if numeric := [place for place, at in enumerate(odd.tolist()) if at not in batch.words]:
            unusable = np.abs(cells if len(numeric) == len(odd) else cells[:, numeric]) >= HUGE
            if unusable.any():
                row, place = np.argwhere(unusable)[0]
                at = odd[numeric[place]]
                raise not_finite(self.names[at], str(batch.cells[row, at]), batch.place(row))

    def _tally(self, batch: Batch, at: int) -> Tally:
        column = batch.cells[:, at]
        values, counts = distinct(column[column >= WORD] if self.measured[at] else column)
        if batch.counts is not None:
            seen = np.isin(column, values)
            counts = np.bincount(values.searchsorted(column[seen]), batch.counts[seen]).astype(int)
        split = int(values.searchsorted(WORD))
        tally = Tally()
        if split:
            numbers, times = values[:split], counts[:split]
            tally.whole = bool((numbers == np.rint(numbers)).all())
            tally.low, tally.high = float(numbers[0]), float(numbers[-1])
            tally.total, tally.repeats = float((numbers * times).sum()), int(times.sum()) - split
            tally.numbers = _counter(numbers, times) if split <= MAX_LEVELS else None
        if split < len(values):
            tally.word_cells = int(counts[split:].sum())
            tally.words = _counter(values[split:], counts[split:])
            tally.texts = {value: batch.words[at][value] for value in tally.words}
            placed = self.tallies[at].places if at in self.tallies else {}
            if len(placed) <= MOST_WORDS and (new := tally.words.keys() - placed.keys()):
                tally.places = _first_places(batch, column, new)
        return tally


def not_finite(name: str, value: str, place: str) -> InputError:
    """The error for a number that no statistic can use."""
    return InputError(
        f"Column {quote(name)} has {value} in {place}. Numbers must be finite and below {HUGE:g}: "
        "correct the cell, or leave it blank if the value is unknown."
    )


def _counter(values: Cells, counts: NDArray[np.intp]) -> Counter[float]:
    return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))


def distinct(column: Cells) -> tuple[Cells, NDArray[np.intp]]:
    """The sorted distinct values other than NaN, and how often each occurs."""
    ordered = np.sort(column)
    ordered = ordered[: ordered.searchsorted(np.nan)]
    edges = np.ones(len(ordered) + 1, dtype=np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    (starts,) = edges.nonzero()
    return ordered[starts[:-1]], starts[1:] - starts[:-1]


def _first_places(batch: Batch, column: Cells, values: set[float]) -> dict[float, str]:
    if len(values) < FEW_FRACTIONS:
        rows = {value: int((column == value).argmax()) for value in values}
    else:
        distinct, first = np.unique(column, return_index=True)
        rows = dict(zip(distinct.tolist(), first.tolist(), strict=True))
    return {value: batch.place(rows[value]) for value in sorted(values, key=rows.__getitem__)}


def _many_fractions(cells: Cells) -> NDArray[np.bool_]:
    ordered = np.sort(np.where(cells < WORD, cells, np.nan), axis=0)
    steps = np.count_nonzero(ordered[1:] > ordered[:-1], axis=0)
    many: NDArray[np.bool_] = (steps >= FEW_FRACTIONS) & (ordered > np.floor(ordered)).any(axis=0)
    return many
