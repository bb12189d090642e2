"""The columns that an estimate needs, held in memory and split into folds."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from graphoid.core.names import quote
from graphoid.tables.counts import counted_rows
from graphoid.tables.request import option
from graphoid.tables.table import Column, Design, Positions, Table

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

FEWEST_ROWS = 5  # at each level that is compared
FOLDS = 10  # each model then learns from nine tenths of the rows
_THINNED_ROWS = 200_000  # stand for a table of counts: several times what a model is fitted to


@dataclass(frozen=True, eq=False)
class Rows:
    """Cells by column, in an order that does not depend on the order of the source.

    ``groups`` numbers the rows that are not independent of each other, if there are such.
    ``copies`` says how many independent rows each one stands for, which its weight includes.
    """

    columns: Mapping[str, Column]
    values: Mapping[str, Floats]
    weights: Floats
    copies: Floats
    groups: Positions | None = None

    def __len__(self) -> int:
        return len(self.weights)

    @cached_property
    def folds(self) -> Positions:
        """Each row's fold. A group stays whole."""
        return (np.arange(len(self)) if self.groups is None else self.groups) % FOLDS

    def where(self, chosen: Flags | Positions, factor: Floats | float = 1.0) -> "Rows":
        """Some of the rows, with their weights multiplied by ``factor``."""
        values = {name: cells[chosen] for name, cells in self.values.items()}
        groups = None if self.groups is None else _numbered(self.groups[chosen])
        return Rows(
            self.columns, values, self.weights[chosen] * factor, self.copies[chosen], groups
        )

    def mean(self, cells: Floats | Flags, among: Flags | bool = True) -> float:
        """The weighted mean over some rows."""
        weights = self.weights * among
        return float(weights @ cells / weights.sum())

    def count(self, among: Flags | bool = True) -> int:
        """How many of the table's rows these stand for."""
        return round(float(self.copies.sum(where=among)))

    def units(self) -> int:
        """How many independent rows or groups there are."""
        return self.count() if self.groups is None else len(np.unique(self.groups))


def load(table: Table, names: Iterable[str], treatment: str, seed: int) -> Rows:
    """Read some columns in full.

    The rows are sorted by a random projection, within the treatment's levels if it has any. Dealing
    them out in turn then gives balanced folds.
    """
    position = {column.name: at for at, column in enumerate(table.columns)}
    columns = {name: table.columns[position[name]] for name in sorted(names)}
    wanted = [position[name] for name in columns]
    order: Positions | slice = slice(None)
    design = table.design or Design({}, np.arange(len(table.sample)))
    copies = None
    if len(table.sample) == table.rows:
        cells, order = table.sample[:, wanted], design.sampled
    elif table.counted and not table.design:
        cells, copies = _thinned(table, wanted)
    else:
        cells = np.concatenate([c[:, wanted] for part in table.parts for c in part.chunks()])
    copies = np.ones(len(cells)) if copies is None else copies
    weights = copies if design.weights is None else design.weights[order]
    groups = None if design.groups is None else design.groups[order]
    rows = Rows(
        columns, dict(zip(columns, cells.T, strict=True)), weights / weights.max(), copies, groups
    )
    rng, key = np.random.default_rng(seed), np.zeros(len(rows))
    for values in rows.values.values():
        low, high = np.nanmin(values), np.nanmax(values)
        key += rng.normal() * np.nan_to_num((values - low) / (high - low or 1), nan=-1)
    levels = [rows.values[treatment]] if columns[treatment].levels else []
    ranked = np.lexsort([weights, key, *levels])
    return rows.where(ranked[weights[ranked] > 0])


def _thinned(table: Table, wanted: list[int]) -> tuple[Floats, Floats]:
    """Repeat counted rows in proportion, but less often, and say how many each one stands for."""
    cells, counts = counted_rows(table, wanted)
    times = np.minimum(counts, np.maximum(FOLDS, counts * _THINNED_ROWS // table.rows))
    return cells.repeat(times, axis=0), (counts / times).repeat(times)


def unusable_design(table: Table) -> str:
    """Why the rows are not of the kind that an estimate needs, if they are not."""
    given = table.design.columns if table.design else {}
    if "time" in given:
        return (
            "Effects in a time series are not estimated. If the rows of a subject belong together, "
            f"use {option('group')} alone."
        )
    if "regime" in given:
        return (
            f"An effect is not estimated with {option('regime')}. To adjust for "
            f"{quote(given['regime'])}, keep it as a column, and put it in the first tier."
        )
    return ""


def _numbered(groups: Positions) -> Positions:
    """Number the groups from 0 in the order of their first rows, whatever their labels were."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
