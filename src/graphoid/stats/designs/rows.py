"""A table's cleaned rows in memory, each with its regime, group, time and weight."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.stats.dataset import Dataset
from graphoid.tables.sampling import canonical_order, sample_size
from graphoid.tables.table import Cells, Column, Design, Inflation, Table

MOST_CELLS = 25_000_000  # take 200 MB, and a transformation holds a few copies
_FEWEST_ROWS = 2_000  # are held however wide the table
_STRETCH = 500  # times in a row that are kept together, of which a lag loses few
_CHUNK = 65_536  # rows that are worked on at once
_DESCRIBED = ("regimes", "groups", "times", "series", "weights")


@dataclass(frozen=True, eq=False)
class Rows:
    """``values`` is columns by rows. ``design`` describes these very rows.

    The bootstrap keeps or drops together the rows that share one of the ``units``.
    """

    columns: tuple[Column, ...]
    values: Cells
    design: Design
    units: Ints

    def __len__(self) -> int:
        return len(self.units)

    def take(self, rows: Ints) -> Self:
        """Some of the rows, in the order given."""
        values, design = np.take(self.values, rows, axis=1), _described(self.design, rows)
        return replace(self, values=values, design=design, units=self.units[rows])

    def with_columns(self, columns: list[Column], values: Floats) -> Self:
        """These rows with further columns."""
        return replace(
            self, columns=(*self.columns, *columns), values=np.vstack([self.values, values])
        )

    @property
    def amounts(self) -> Ints:
        """The positions of the continuous columns."""
        return np.flatnonzero([not column.levels for column in self.columns])

    def table(self, like: Table, inflation: Inflation | None) -> Table:
        """A table of these rows, with the nodes and the given columns of another."""
        cells, size = self.values.T, sample_size(len(self.columns))
        sampled, sample = np.arange(len(self)), cells
        if len(self) > size:
            sampled = np.random.default_rng(0).choice(len(self), size, replace=False)
            sample = np.take(self.values, sampled, axis=1).T
        return replace(
            like,
            columns=self.columns,
            rows=len(self),
            sample=sample,
            parts=(_Held(cells),),
            kept=tuple(column.name for column in self.columns),
            design=replace(self.design, sampled=sampled),
            inflation=inflation,
            scaled=True,
        )


@dataclass(frozen=True, eq=False)
class UnitHalves:
    """Random halves of the rows' units, as tables ``like`` another."""

    rows: Rows
    like: Table
    inflation: Inflation | None

    def draw(self, rng: np.random.Generator) -> Table:
        """One half. Its units are whole, so the inflation stays."""
        units = np.unique(self.rows.units)
        kept = np.isin(self.rows.units, rng.choice(units, -(-len(units) // 2), replace=False))
        inflation = self.inflation
        if inflation and inflation.rows is not None:
            inflation = inflation._replace(rows=np.divide(inflation.rows, 2, dtype=np.float32))
        return self.rows.take(np.flatnonzero(kept)).table(self.like, inflation)


@dataclass(frozen=True)
class _Held:
    cells: Cells

    def chunks(self) -> Iterator[Cells]:
        return (self.cells[at : at + _CHUNK] for at in range(0, len(self.cells), _CHUNK))

    def counted(self) -> Iterator[tuple[Cells, None]]:
        return ((chunk, None) for chunk in self.chunks())


def _described(design: Design, rows: Ints) -> Design:
    known = {name: each for name in _DESCRIBED if (each := getattr(design, name)) is not None}
    return replace(design, **{name: each[rows] for name, each in known.items()})


def fetched(table: Table, rows: Ints) -> Cells:
    """The cells at rising positions in the source."""
    found, start = [], 0
    for chunk in (chunk for part in table.parts for chunk in part.chunks()):
        low, high = rows.searchsorted([start, start + len(chunk)])
        found.append(chunk[rows[low:high] - start])
        start += len(chunk)
        if high == len(rows):
            break
    return np.concatenate(found)


def rows_of(dataset: Dataset, width: int = 0) -> Rows:
    """The dataset's variables on their scales, with room for ``width`` columns in all.

    With times the rows run through each series, and otherwise their order is not the source's. Of
    a table that is too large, whole groups or stretches of time are drawn.
    """
    table = dataset.source
    assert isinstance(table, Table)
    design = table.design or Design({}, np.arange(0))
    most = max(_FEWEST_ROWS, MOST_CELLS // max(width, dataset.size))
    if table.design and len(table.sample) == table.rows <= most:
        rows: Ints = design.sampled
        cells = table.sample
    else:
        rows = _drawn(design, table.rows, most)
        cells = fetched(table, rows)
    design = _described(design, rows)
    columns = tuple(map(dataset.column, range(dataset.size)))
    units = np.arange(len(rows)) if design.groups is None else design.groups
    found = Rows(columns, np.asarray(dataset.scale.apply(cells), float), design, units)
    if design.times is not None and design.series is not None:
        return found.take(np.lexsort((design.times, design.series)))
    if table.design and cells is not table.sample:
        last = [each for name in _DESCRIBED if (each := getattr(design, name)) is not None]
        found = found.take(canonical_order(cells, table.columns, last))
        return found if design.groups is not None else replace(found, units=units)
    return found


def _drawn(design: Design, count: int, most: int) -> Ints:
    """The rising positions of at most so many rows."""
    if count <= most:
        return np.arange(count)
    rng, units = np.random.default_rng(0), design.groups
    if design.times is not None and design.series is not None:
        units = np.empty(count, np.intp)
        units[np.lexsort((design.times, design.series))] = np.arange(count) // _STRETCH
    elif units is None or np.bincount(units).max() > most // 100:  # then every group keeps a share
        return np.sort(rng.choice(count, most, replace=False))
    sizes = np.bincount(units)
    order = rng.permutation(len(sizes))
    return np.flatnonzero(np.isin(units, order[sizes[order].cumsum() <= most]))
