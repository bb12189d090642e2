"""A table's cleaned columns: what every statistic is computed from."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, lean_kernel
from graphoid.core.notes import Note
from graphoid.stats.preprocess.scale import Scale, plain_scale
from graphoid.stats.preprocess.scale_choice import choose_scales, normal_within
from graphoid.stats.sufficient.screening import pairs_apart
from graphoid.tables.table import Cells, Column, Covariance, Inflation, Table

_SHAPE_DIGITS = 6  # of a column's shape, since the later ones depend on its units
_TILE_CELLS = 60_000  # stay in the cache
_FEWEST_ROWS = 100  # that dependent rows count as for the table as a whole. Each pair has its own.


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """Variable v is ``names[v]``. ``nodes`` also has the columns that get no edges.

    Amounts come first, then variables of two levels, then the rest. Within a kind the columns' own
    shapes set the order, so that no tie is broken by a name or by a position in the table.

    ``values`` has the table's sample on ``scale``, variables by rows, and no rows if the source is
    a matrix. ``levels`` is 0 for an amount. ``normal`` flags the amounts that look normal.
    """

    source: Table | Covariance
    names: tuple[str, ...]
    columns: tuple[Column, ...]
    levels: Ints
    values: Floats
    scale: Scale
    raw_scale: Scale
    normal: Flags
    extremes: Mapping[int, float] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    inflation: Inflation | None = None

    @property
    def nodes(self) -> tuple[str, ...]:
        """Every column that a result shows, in the table's order."""
        return self.source.names

    @property
    def size(self) -> int:
        """The number of variables."""
        return len(self.names)

    @property
    def rows(self) -> int:
        """The rows of the whole table."""
        return self.source.rows

    @cached_property
    def independent_rows(self) -> int:
        """How many independent rows those are worth to a typical pair of variables."""
        return max(round(self.rows / self.design_effect), min(self.rows, _FEWEST_ROWS))

    @cached_property
    def design_effect(self) -> float:
        """A typical pair's inflation. It is 1 for independent rows of equal weight."""
        return max(1.0, float(np.median(self.inflation.factors))) if self.inflation else 1.0

    @property
    def given(self) -> tuple[str, ...]:
        """The variables that are held fixed, and not explained."""
        return self.source.given if isinstance(self.source, Table) else ()

    @property
    def has_rows(self) -> bool:
        """Whether the source is a table, and not a matrix."""
        return isinstance(self.source, Table)

    @cached_property
    def amounts(self) -> int:
        """How many variables are continuous. Variable v is categorical from here on."""
        return int(np.count_nonzero(self.levels == 0))

    @cached_property
    def missing_shares(self) -> Floats:
        """The share of each variable's ``values`` that is missing."""
        holed, shares = np.isnan(self.values.sum(axis=1)), np.zeros(self.size)
        if holed.any():
            shares[holed] = np.isnan(self.values[holed]).mean(axis=1)
        return shares

    @cached_property
    def apart(self) -> Flags:
        """The pairs that show no sign of dependence, in a wide table with categories."""
        return pairs_apart(self.values, self.levels)

    @cached_property
    def index(self) -> Mapping[str, int]:
        """Each variable's number."""
        return {name: v for v, name in enumerate(self.names)}

    def column(self, variable: int) -> Column:
        """The table's column for a variable."""
        return self.columns[int(self.scale.source[variable])]

    @property
    def trusted_cells(self) -> Cells | None:
        """The table's sample in its own units, without the cells that were taken for outliers."""
        if not isinstance(self.source, Table):
            return None
        cells, blank = self.source.sample, np.isnan(self.values[: self.amounts])
        if not blank.any():
            return cells
        cells, (variables, rows) = cells.copy(), np.nonzero(blank)
        cells[rows, self.scale.source[variables]] = np.nan
        return cells

    def evenly_inflated(self) -> Self:
        """The dataset with one factor for all pairs, if theirs were only guessed from the order."""
        if not self.inflation or self.inflation.rows is not None:
            return self
        even = np.full_like(self.inflation.factors, self.design_effect)
        return replace(self, inflation=Inflation(even))

    def on_raw_scale(self) -> Self:
        """The dataset with no column replaced by the normal scores of its ranks."""
        assert isinstance(self.source, Table)
        if self.scale is self.raw_scale:
            return self
        return replace(self, scale=self.raw_scale, values=self.raw_scale.apply(self.source.sample))


def dataset_of(source: Table | Covariance, names: Collection[str]) -> Dataset:
    """Choose the named columns' scales, and set their outliers aside."""
    if isinstance(source, Covariance):
        return _of_matrix(source, names)
    position = {column.name: i for i, column in enumerate(source.columns)}
    chosen = np.array([position[name] for name in sorted(names)], np.int64)
    levels = np.array([len(c.levels) for c in source.columns])
    chosen = chosen[_by_shape(source.sample, chosen, levels[chosen])]
    names = [source.columns[i].name for i in chosen]
    scales = choose_scales(source.sample, chosen, levels[chosen] == 0, np.isin(names, source.kept))
    scale = scales.raw if source.scaled else scales.best
    if source.design and source.design.regimes is not None and not source.scaled:
        regimes = source.design.regimes[source.design.sampled]
        scale = scale.plain_for(normal_within(source.sample, chosen, regimes))
    return Dataset(
        source=source,
        names=tuple(names),
        columns=source.columns,
        levels=levels[chosen],
        values=scale.apply(source.sample),
        scale=scale,
        raw_scale=scales.raw,
        normal=scales.normal,
        extremes=scales.extremes,
        inflation=source.inflation and source.inflation.among(chosen),
    )


def _by_shape(cells: Cells, chosen: Ints, levels: Ints) -> Ints:
    """An order by levels, and then by how far the mean lies from the middle of the range.

    No unit changes that. Columns of one shape, such as tertiles, go by how they agree with all.
    """
    low, mean, high = summary = np.empty((3, len(chosen)))
    _ranges(cells, chosen, summary)
    spans = np.where(high > low, high - low, 1)
    shapes = (np.abs((mean - low) / spans - 0.5) * (high > low)).round(_SHAPE_DIGITS)
    kinds, agreements = list(zip(shapes.tolist(), levels.tolist(), strict=True)), 0 * shapes
    if len(counts := Counter(kinds)) < len(kinds):

        def centred(some: Ints) -> Floats:
            values: Floats = cells.T[chosen[some]]
            values -= mean[some, None]
            values /= spans[some, None]
            np.copyto(values, 0, where=np.isnan(values))
            return values

        def tiles(some: Ints) -> list[Ints]:
            return np.array_split(some, 1 + len(some) * len(cells) // _TILE_CELLS)

        total = sum(centred(some).sum(axis=0) for some in tiles(np.arange(len(chosen))))
        for some in tiles(np.flatnonzero([counts[kind] > 1 for kind in kinds])):
            agreements[some] = centred(some) @ total
    return np.lexsort([agreements.round(_SHAPE_DIGITS), shapes, levels])


@lean_kernel
def _ranges(cells: Cells, chosen: Ints, out: Floats) -> None:
    """Write each column's least value, mean and largest value, or zeros if it has none."""
    for v in range(len(chosen)):
        low, high, total, count = np.inf, -np.inf, 0.0, 0
        for value in cells[:, chosen[v]]:
            if value == value:
                low, high = min(low, value), max(high, value)
                total, count = total + value, count + 1
        out[0, v], out[1, v], out[2, v] = (low, total / count, high) if count else (0.0, 0.0, 0.0)


def _of_matrix(source: Covariance, names: Collection[str]) -> Dataset:
    position = {name: i for i, name in enumerate(source.names)}
    chosen = np.array([position[name] for name in sorted(names)], np.int64)
    spread, size = np.sqrt(source.matrix.diagonal()), len(chosen)
    shapes = np.abs(source.matrix / spread / spread[:, None]).sum(axis=1)
    chosen = chosen[np.argsort(shapes[chosen].round(_SHAPE_DIGITS), kind="stable")]
    scale = plain_scale(chosen, np.zeros(size), spread[chosen], np.zeros((size, 2)))
    return Dataset(
        source=source,
        names=tuple(source.names[i] for i in chosen),
        columns=tuple(Column(name, "continuous") for name in source.names),
        levels=np.zeros(size, np.int64),
        values=np.zeros((size, 0)),
        scale=scale,
        raw_scale=scale,
        normal=np.ones(size, bool),
    )
