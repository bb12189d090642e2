"""Reading the columns that describe the rows: regime, time, group and weight."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import quote
from graphoid.tables.batches import WORD, Batch, Source, Words
from graphoid.tables.request import MAX_LEVELS, Request, option
from graphoid.tables.spelling import DAY, MARKERS, SHEET_ERRORS, shown
from graphoid.tables.table import Cells, Design, Positions
from graphoid.tables.times import UnreadTime, read_times
from graphoid.tables.typing.facts import are_places


def design_part(batch: Batch, positions: Sequence[int]) -> Batch:
    """A copy of the batch's columns of the design, with each row as often as it occurs."""
    words = {to: batch.words[at] for to, at in enumerate(positions) if at in batch.words}
    part = replace(batch, cells=batch.cells[:, positions], words=words, counts=None)
    return (
        part if batch.counts is None else part.take(np.arange(len(part.cells)).repeat(batch.counts))
    )


@dataclass(frozen=True)
class _Column:
    """All the cells of the column that an option names."""

    role: str
    name: str
    values: Cells
    words: Words
    dated: bool
    batches: Sequence[Batch]

    def place(self, row: int) -> str:
        ends = np.cumsum([len(batch.cells) for batch in self.batches])
        at = int(ends.searchsorted(row, side="right"))
        return self.batches[at].place(row - ends[at] + len(self.batches[at].cells))

    def label(self, value: float) -> str:
        if value >= WORD or not self.dated:
            return self.words.get(value) or shown(value)
        return str(np.datetime64(round(value * DAY), "s")).removesuffix("T00:00:00")

    def refuse(self, bad: NDArray[np.bool_], fault: str, fix: str) -> None:
        """Stop if any row is bad, and name the first."""
        if count := int(bad.sum()):
            row = int(bad.argmax())
            value = float(self.values[row])
            cell = "" if np.isnan(value) else f" ({self.label(value)[:60]!r})"
            more = f", and in {count - 1:,} more" if count > 1 else ""
            raise InputError(
                f"The {self.role.removesuffix('s')} in column {quote(self.name)} {fault} in "
                f"{self.place(row)}{cell}{more}. {fix}"
            )


def design_of(
    batches: Sequence[Batch], source: Source, request: Request, sampled: Positions
) -> Design:
    """Check and code the columns, given the ``design_part`` of every batch."""
    names = {role: name for role, name in request.row_columns.items() if role != "counts"}
    order = list(dict.fromkeys(names.values()))
    columns = {
        role: _column(role, name, order.index(name), batches, source, request)
        for role, name in names.items()
    }
    design = Design(names, sampled)
    if regime := columns.get("regime"):
        regimes, labels = _regimes(regime)
        design = replace(design, regimes=regimes, regime_labels=labels)
    if group := columns.get("group"):
        design = replace(design, groups=np.unique(group.values, return_inverse=True)[1])
    if weights := columns.get("weights"):
        design = replace(design, weights=_weights(weights))
    if time := columns.get("time"):
        times, dated = _times(time)
        design = replace(design, times=times, dated=dated, series=_series(time, times, design))
    return design


def _column(
    role: str, name: str, at: int, batches: Sequence[Batch], source: Source, request: Request
) -> _Column:
    values = np.concatenate([batch.cells[:, at] for batch in batches])
    words = {value: text for batch in batches for value, text in batch.words.get(at, {}).items()}
    declared = source.declared.get(source.names.index(name))
    column = _Column(role, name, values, words, declared == "date", batches)
    if request.missing is not None:
        markers = {v for v, t in words.items() if t in request.missing or t.lower() in SHEET_ERRORS}
    else:
        markers = {v for v, t in words.items() if t.lower() in MARKERS and declared != "category"}
        if markers and are_places([text for text in words.values() if text != "NA"]):
            markers = {value for value in markers if words[value] != "NA"}
    fix = "Fill it in, or delete such rows."
    if markers and role in ("regime", "group"):
        fix += f" If that is a label, list the texts that mean missing with {option('missing')}."
    column.refuse(np.isnan(values) | np.isin(values, list(markers)), "is missing", fix)
    return column


def _regimes(column: _Column) -> tuple[Positions, tuple[str, ...]]:
    """Each row's regime, and their labels: the numbers by size, and then the words by alphabet."""
    distinct, codes = np.unique(column.values, return_inverse=True)
    if len(distinct) > MAX_LEVELS:
        raise LimitError(
            f"Column {quote(column.name)} names {len(distinct):,} regimes, and the limit is "
            f"{MAX_LEVELS:,}. For subjects with a few rows each, use {option('group')}."
        )
    labels = [column.label(value) for value in distinct.tolist()]
    order = np.lexsort((np.array(labels), np.minimum(distinct, WORD)))
    return order.argsort()[codes], tuple(labels[at] for at in order)


def _weights(column: _Column) -> Cells:
    weights = column.values
    column.refuse(weights >= WORD, "is not a finite number", "Correct it, or delete such rows.")
    column.refuse(weights < 0, "is negative", "Give 0 for a row that is not to count.")
    if np.count_nonzero(weights) < 2:
        raise InputError(f"Fewer than two rows have a weight above 0 in {quote(column.name)}.")
    return weights


def _times(column: _Column) -> tuple[Cells, bool]:
    """Each row's time as a number, and whether it is a date."""
    written = column.values >= WORD
    if not written.any():
        return column.values, column.dated
    if not written.all():
        odd = written if 2 * written.sum() <= len(written) else ~written
        column.refuse(odd, "is not like the others", "Write all as numbers, or all as dates.")
    distinct, codes = np.unique(column.values, return_inverse=True)
    try:
        times, dated = read_times([column.words[value] for value in distinct.tolist()])
    except UnreadTime as unread:
        fix = "Write times as numbers, or as dates with the year first, as in 2024-01-31."
        column.refuse(np.isin(codes, unread.positions), unread.fault, fix)
    return times[codes], dated


def _series(column: _Column, times: Cells, design: Design) -> Positions:
    """Each row's series, in which no time may occur twice."""
    series = np.zeros(len(times), np.intp) if design.groups is None else design.groups
    pairs = _repeats(series, times)
    if len(pairs) and design.regimes is not None:
        both = series * len(design.regime_labels) + design.regimes
        series = np.unique(both, return_inverse=True)[1]
        pairs = _repeats(series, times)
    if len(pairs):
        repeated = np.zeros(len(times), np.bool_)
        repeated[pairs[:, 1]] = True
        earlier = column.place(int(pairs[pairs[:, 1].argmin(), 0]))
        fix = "Keep one row for each time"
        if design.groups is None:
            fix += f", or name the column that tells the series apart with {option('group')}."
        else:
            fix += f" of each {quote(design.columns['group'])}."
        column.refuse(repeated, f"repeats that of {earlier}", fix)
    return series


def _repeats(series: Positions, times: Cells) -> Positions:
    """The pairs of an earlier and a later row that share their series and their time."""
    order = np.lexsort((times, series))
    (same,) = ((np.diff(series[order]) == 0) & (np.diff(times[order]) == 0)).nonzero()
    return np.column_stack([order[same], order[same + 1]])
