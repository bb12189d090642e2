"""Rows that resemble their neighbours, in a table that was given no design.

Sorting makes neighbours alike too, though the rows are independent. So the columns that the table
is sorted by are held fixed, and so is a smooth drift, which sorting by anything else would leave.
What still follows the row before is real, and lowers the effective rows of the pairs concerned.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import chdtri, ndtri

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.stats.designs.inflation import band_inflation, numbers_of, unexplained
from graphoid.stats.designs.rows import fetched
from graphoid.stats.sufficient.columns import gram_matrix, unit_rows
from graphoid.stats.sufficient.terms import spline, spline_knots
from graphoid.tables.request import option
from graphoid.tables.sampling import sample_size
from graphoid.tables.table import Cells, Column, Inflation, Table

_FEWEST_ROWS = 20  # with fewer, no likeness of neighbours can be told from chance
_LEVEL = 0.01  # the chance that one of a table's independent columns looks dependent
_WILD = 0.5  # of a column's length in one cell, which is a quarter of its variance
_FAINT = 0.15  # two columns with this autocorrelation are inflated by under 5%
_ROWS_A_KNOT, _MOST_KNOTS = 60, 8  # so that a curve follows a sorted column, but no random walk
_FEWEST_RUN = 3  # rows for each level of a category, from which its runs show that it is sorted
_FEWEST_TIES = 15  # among fewer, a column is often in order by chance
_SAWTOOTH = 8  # rows for each rise, and rises for each fall, in a column sorted in stretches
_TOGETHER = 0.8  # of the rows in one run for each level: a sorted category may have strays
_BAND, _WIDENING = 3, 1.5  # the first band's frequencies, and each next one's over the last's
MARGIN = 1.5  # runs of related rows have this much more inflation than their spectrum shows
_WANDERING = 0.5  # with this autocorrelation a column drifts by itself, and not through a sort key
_FEWEST_GROUPS = 8  # a column with fewer runs is a variable, such as sex, and no ID
_NOTICED = 1.2  # a smaller factor is within the noise of its estimate


def with_dependent_rows(table: Table) -> Table:
    """The table itself if its rows look independent, and otherwise with their inflation."""
    first = table.sequence
    if len(first) < _FEWEST_ROWS or np.count_nonzero(_may_follow(first)) < 2:
        return table
    stride = -(-table.rows // sample_size(len(table.columns)))
    # A long table is seen closely at its start, and from afar as a whole.
    views = [(first, 1)] if stride > 1 else []
    whole = first if len(first) == table.rows else fetched(table, np.arange(0, table.rows, stride))
    found = [each for view in (*views, (whole, stride)) if (each := _seen(table.columns, *view))]
    if not found or (factors := np.maximum.reduce([each[0] for each in found])).max() == 1:
        return table
    dependent = np.logical_or.reduce([flags for _, flags, _ in found])
    note = _note(table, dependent, found[-1][2], first)
    return replace(table, inflation=Inflation(factors), notes=(*table.notes, note))


def _likeness(rows: Floats, blocks: int = 1) -> Floats:
    """The size of each autocorrelation, but for the negative one that centring blocks makes."""
    found = np.einsum("ij,ij->i", rows[:, 1:], rows[:, :-1])
    sizes: Floats = np.maximum(found, -found - 3 * blocks / rows.shape[1])
    return sizes


def _may_follow(cells: Cells) -> Flags:
    """A quick look at each column, by its ranks if one cell could hide what the rest do."""
    rows = unit_rows(np.array(cells.T, order="K"))
    least = max(_FAINT / 2, -ndtri(_LEVEL / len(rows)) / len(cells) ** 0.5)
    if len(wild := np.flatnonzero(np.maximum(rows.max(axis=1), -rows.min(axis=1)) > _WILD)):
        rows[wild] = unit_rows(_scores(cells.T[wild]))
    return _likeness(rows) > least


def _scores(rows: Floats) -> Floats:
    """Normal scores, equal for equal cells, and missing where those are."""
    scores = np.full(rows.shape, np.nan)
    for row, out in zip(rows, scores, strict=True):
        _, codes, counts = np.unique(row[seen := row == row], False, True, True)
        out[seen] = ndtri((counts.cumsum() - counts / 2) / max(len(codes), 1))[codes]
    return scores


def ranked_numbers(columns: Sequence[Column], values: Floats) -> tuple[Floats, Ints]:
    """As ``numbers_of``, with normal scores for the amounts."""
    values, amounts = np.array(values, order="C"), [not column.levels for column in columns]
    values[amounts] = _scores(values[amounts])
    return numbers_of(columns, values)


def white_steps(numbers: Floats) -> Floats:
    """The steps from row to row, less what each owes to the step before."""
    steps = unit_rows(np.diff(numbers))
    following = np.einsum("ij,ij->i", steps[:, 1:], steps[:, :-1])[:, None]
    return unit_rows(steps[:, 1:] - following * steps[:, :-1])


def _seen(
    columns: tuple[Column, ...], cells: Cells, stride: int
) -> tuple[Floats, Flags, list[int]] | None:
    """The factors, the dependent columns and the sort keys, from every ``stride``-th row."""
    values, count = np.array(cells.T, order="C"), len(cells)
    keys, blocks = _sort_keys(columns, values)
    numbers, starts = ranked_numbers(columns, values)
    smooth = [_scores(np.arange(count, dtype=float)[None])[0]]
    lines = [numbers[starts[v]] * count**0.5 for v in keys if not columns[v].levels]
    smooth += lines
    knots = min(_MOST_KNOTS, count // (_ROWS_A_KNOT * len(smooth)))
    bends = [row for line in smooth for row in spline(line, spline_knots(line, knots))]
    least = max(_FAINT, -ndtri(_LEVEL / len(numbers)) / count**0.5)
    left = beyond(numbers, blocks, [*smooth, *bends])
    likeness = _likeness(left, len(blocks))
    dependent = np.maximum.reduceat(likeness, starts) > least
    dependent[keys] = False
    if np.count_nonzero(dependent) < 2:
        return None
    of_keys = np.isin(np.repeat(np.arange(len(starts)), np.diff(starts, append=len(numbers))), keys)
    linked = _change_together(numbers, starts)
    for some, controls in ((likeness < _WANDERING, lines), (likeness >= _WANDERING, [])):
        numbers[some & ~of_keys] = beyond(numbers[some & ~of_keys], blocks, controls)
    edges = band_edges(count)
    factors = band_inflation(numbers, starts, partial(spectrum, edges), np.diff(edges))
    factors[np.ix_(keys, keys)] = factors[linked] = 1
    np.fill_diagonal(factors, 1)
    factors[np.ix_(~dependent, ~dependent)] = 1
    return np.where(factors > _NOTICED, 1 + MARGIN * stride * (factors - 1), 1), dependent, keys


def _change_together(numbers: Floats, starts: Ints) -> Flags:
    """The pairs whose steps from row to row go together, both alone and given the other columns.

    No likeness of neighbours can fake that, so their link needs no discount.
    """
    steps = white_steps(numbers)
    least, clear = chdtri(1, _LEVEL / len(steps) ** 2) * MARGIN, True
    for rows in (steps, unexplained(steps)):
        rows = rows.astype(np.float32)
        clear &= gram_matrix(rows) ** 2 > least * gram_matrix(rows * rows) + 1e-12
    linked: Flags = np.logical_or.reduceat(np.logical_or.reduceat(clear, starts), starts, axis=1)
    return linked


def _sort_keys(columns: tuple[Column, ...], values: Floats) -> tuple[list[int], Ints]:
    """The columns that the rows are sorted by, and where each run of equal keys begins.

    Each key is in order within the runs of the earlier ones. Missing cells may come first or last.
    An amount with few ties ends no runs, since a curve stands for it.
    """
    count, keys = values.shape[1], list[int]()
    known = np.nan_to_num(values, nan=np.finfo(float).max / 4)
    steps, seen = np.diff(known), ~np.isnan(np.diff(values))
    tied, in_block = np.ones((2, count - 1), bool)
    while np.count_nonzero(tied) >= _FEWEST_TIES:
        changes, runs = (steps != 0) & tied, np.append(0, np.cumsum(~tied))
        rises, falls = ((side & tied & seen).sum(axis=1) for side in (steps > 0, steps < 0))
        restarts, moves = np.minimum(rises, falls), np.maximum(rises, falls)
        ordered = (restarts == 0) | ((_SAWTOOTH * restarts < moves) & (_SAWTOOTH * moves < count))
        for v in np.flatnonzero(~ordered & (_FEWEST_RUN * changes.sum(axis=1) < count)).tolist():
            if levels := len(columns[v].levels):  # which need not be in the order of their codes
                codes = runs * (levels + 1) + known[v].clip(max=levels)
                ordered[v] = _in_longest_runs(codes) >= _TOGETHER * count
        ordered[keys] = False
        if not (fresh := np.flatnonzero(ordered & changes.any(axis=1)).tolist()):
            break
        for v in fresh:
            keys.append(v)
            tied &= steps[v] == 0
            if columns[v].levels or _FEWEST_RUN * np.count_nonzero(~tied) < 2 * count:
                in_block &= steps[v] == 0
    return keys, np.append(0, np.flatnonzero(~in_block) + 1)


def _in_longest_runs(codes: Floats) -> int:
    """How many rows lie in the longest run of their code."""
    firsts = np.append(0, np.flatnonzero(np.diff(codes)) + 1)
    longest, kinds = np.zeros(len(firsts), int), np.unique(codes[firsts], return_inverse=True)[1]
    np.maximum.at(longest, kinds, np.diff(firsts, append=len(codes)))
    return int(longest.sum())


def beyond(rows: Floats, blocks: Ints, controls: list[Floats]) -> Floats:
    """Rows of length 1 with the blocks' means and the controls taken out."""
    both, sizes = np.vstack([rows, *controls]), np.diff(blocks, append=rows.shape[1])
    both -= np.repeat(np.add.reduceat(both, blocks, axis=1) / sizes, sizes, axis=1)
    left, fixed = both[: len(rows)], both[len(rows) :]
    if controls:
        left -= np.linalg.lstsq(fixed @ fixed.T, fixed @ left.T, rcond=1e-10)[0].T @ fixed
    return unit_rows(left)


def band_edges(count: int) -> Ints:
    """Where each band of frequencies begins."""
    edges = np.cumsum(_BAND * _WIDENING ** np.arange(40)).astype(int)
    return np.array([0, *edges[edges < count / _WIDENING], count - 1])


def spectrum(edges: Ints, rows: Floats) -> Floats:
    """Each row's share of variance in each band."""
    from scipy.fft import dct  # slow to load, and most tables never get here

    power: Floats = np.add.reduceat(dct(rows, norm="ortho")[:, 1:] ** 2, edges[:-1], axis=1)
    return power


def _note(table: Table, dependent: Flags, keys: list[int], first: Cells) -> Note:
    """It names the likely column first, if there is one."""
    names = sorted(table.columns[v].name for v in np.flatnonzero(dependent))
    text = (
        f"Rows resemble their neighbours in {listed(names)}, so a link between those columns is "
        "kept only if that cannot explain it."
    )
    aside = {note.code: note.names[0] for note in table.notes if note.names}
    changes = (np.diff(first, axis=0) != 0).sum(axis=0)
    runs = {
        column.name: changes[v]
        for v, column in enumerate(table.columns)
        if _FEWEST_GROUPS <= changes[v] + 1 < len(first) / 2
        and changes[v] < len(np.unique(first[:, v]))
    }
    clocks = [table.columns[v].name for v in keys if 2 * changes[v] > len(first)]
    group = aside.get("subject") or max(runs, key=runs.__getitem__, default=None)
    time = aside.get("date") or next(iter(clocks), None) or aside.get("id")
    if group and (aside.get("subject") or not aside.get("date")):
        advice = f"If {quote(group)} says which rows belong together, use {option('group')}."
        return Note("dependent-rows", f"{text} {advice}", (group, *names))
    if time:
        advice = f"If {quote(time)} says when each was recorded, use {option('time')}."
        return Note("dependent-rows", f"{text} {advice}", (time, *names))
    advice = f"Add a column that numbers the times or the groups, for {option('time')} or "
    return Note("dependent-rows", f"{text} {advice}{option('group')}.")
