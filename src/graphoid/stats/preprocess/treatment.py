"""Telling the user what was done to the cells, and what the rows cannot show."""

from collections.abc import Container, Iterator, Sequence
from itertools import islice

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core.names import first_few, listed, quote
from graphoid.core.notes import Note
from graphoid.stats.citests.deviances import FEWEST_ROWS
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.tables.request import option

_FEW_ROWS = 50  # with fewer, a correlation of one half can go unseen


def treatment_notes(statistics: Statistics) -> Iterator[Note]:
    """What was done to the cells, and what the rows cannot show."""
    dataset = statistics.dataset
    rows, size = dataset.rows, dataset.size
    if dataset.has_rows:  # not counting rows that even the fullest column lacks
        rows -= min(column.missing for column in dataset.columns if column.name in dataset.index)
    if rows < _FEW_ROWS or rows < size:
        yield Note(
            "few-rows",
            f"There are only {rows:,} rows for {size:,} variables, so only strong links can show. "
            "A missing edge is weak evidence.",
        )
    if not dataset.has_rows:
        yield Note(
            "no-rows",
            "A matrix has no rows, so outliers, skew, curves and interactions were not checked.",
        )
        return
    if holes := sorted(c.name for c in dataset.columns if c.missing and c.name in dataset.index):
        yield Note(
            "missing",
            f"Cells are missing in {listed(holes)}. Every observed cell was used, assuming that "
            "whether a cell is missing does not depend on its own value.",
            tuple(holes),
        )
        incomplete = [dataset.index[name] for name in holes]
        yield from _unseen_pairs(dataset, incomplete)
        yield from islice(_skipped(dataset, incomplete), 10)
    if ranked := sorted(dataset.names[v] for v in np.flatnonzero(np.diff(dataset.scale.offsets))):
        text = f"Ranks were used for {listed(ranked)}, since they fit better than the raw values."
        yield Note("ranks", text, tuple(ranked))
    for name, value in sorted((dataset.names[v], value) for v, value in dataset.extremes.items()):
        text = (
            f"{quote(name)} often has the extreme value {value:g}. It was kept, as "
            f"another column foretells it. If it means unknown, use {option('missing')}."
        )
        yield Note("extreme-value", text, (name,))
    if not isinstance(statistics.summed.together, int):
        yield from _outliers(dataset, np.diag(statistics.summed.together))


def _outliers(dataset: Dataset, seen: Floats) -> Iterator[Note]:
    missing = [dataset.columns[i].missing for i in dataset.scale.source]
    wild = np.rint(dataset.rows - seen - missing).astype(int)
    if names := sorted(dataset.names[v] for v in np.flatnonzero(wild > 0)):
        cells = "1 extreme cell was" if wild.sum() == 1 else f"{wild.sum():,} extreme cells were"
        text = (
            f"In {listed(names)}, {cells} treated as missing, as likely errors or codes for "
            f"unknown. No row was dropped. If the values are real, use {option('keep')}."
        )
        yield Note("wild-cells", text, tuple(names))


def _unseen_pairs(dataset: Dataset, incomplete: Sequence[int]) -> Iterator[Note]:
    seen = (~np.isnan(dataset.values)).astype(np.float32)
    if seen.mean(axis=1).min() > 0.6:
        return
    rows, others = np.nonzero(seen[incomplete] @ seen.T < FEWEST_ROWS)
    pairs = sorted(
        {
            tuple(sorted((dataset.names[incomplete[a]], dataset.names[b])))
            for a, b in zip(rows.tolist(), others.tolist(), strict=True)
            if incomplete[a] != b
        }
    )
    if pairs:
        shown = first_few(pairs, 5, listed)
        yield Note(
            "untestable",
            f"Too few rows show these together, so their link is untestable: {shown}.",
            tuple(sorted({name for pair in pairs for name in pair})),
        )


def sign_notes(dataset: Dataset, signed: Container[str]) -> Iterator[Note]:
    """Which level counts as higher, in the ``signed`` columns with no order of their own."""
    columns = sorted(dataset.columns, key=lambda column: column.name)
    if two := [c for c in columns if len(c.levels) == 2 and not c.ordered and c.name in signed]:
        shown = first_few(two, 8, lambda c: f"{quote(c.levels[1])} in {quote(c.name)}")
        text = f"For the signs, these levels count as the higher of their two: {shown}."
        yield Note("higher-level", text, tuple(column.name for column in two))


def _skipped(dataset: Dataset, incomplete: Sequence[int]) -> Iterator[Note]:
    """Columns that are filled in for only one level of a category, as follow-up questions are."""
    values = dataset.values[:, :2000]
    categories = np.flatnonzero(dataset.levels)
    seen, codes = ~np.isnan(values[incomplete]), values[categories]
    for at in np.flatnonzero(seen.mean(axis=1) < 0.95).tolist() if len(categories) else ():
        shown, rest = codes[:, seen[at]], codes[:, ~seen[at]]
        level = np.fmax.reduce(shown, axis=1, initial=-1)
        for b in np.flatnonzero(level == np.fmin.reduce(shown, axis=1, initial=np.inf)):
            own, other = np.sum(shown[b] == level[b]), np.sum(np.abs(rest[b] - level[b]) > 0)
            total = np.sum(~np.isnan(codes[b]))
            if (1 - other / total) ** own < 1e-7:  # the chance of that, if blanks fell at random
                a, category = dataset.names[incomplete[at]], dataset.names[categories[b]]
                label = dataset.column(categories[b]).levels[int(level[b])]
                text = (
                    f"{quote(a)} is filled in only where {quote(category)} is {quote(label)}, so "
                    "their link is untestable, and arrows near them may be wrong. If a blank "
                    'means "none" or "does not apply", write 0 or a word of its own there.'
                )
                yield Note("untestable", text, (a, category))
                break
