"""From a table and its design to the statistics of rows that can be treated as one sample."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats
from graphoid.core.errors import InputError
from graphoid.core.lags import unlagged
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.stats.dataset import dataset_of
from graphoid.stats.designs import groups as grouping
from graphoid.stats.designs import panels, regimes, series, weights
from graphoid.stats.designs.clock import calendar, clock_of
from graphoid.stats.designs.rows import Rows, rows_of
from graphoid.stats.sufficient.statistics import Statistics, summarise
from graphoid.tables.request import option
from graphoid.tables.table import Inflation, Table

_STATED = 0.3  # of the usual penalty, for the edge from a regime to a target that the user stated
_ROUNDING = 1e-6  # standard deviations: all that is left of a column that was only a trend
_FEW_GROUPS = 20  # with fewer, only a correlation above 0.7 can show between groups


@dataclass(frozen=True, eq=False)
class Study:
    """``statistics`` are those of ``rows``, the table's own after their design was allowed for.

    ``indicators`` are the regimes' columns, and ``past`` the lagged ones.
    """

    statistics: Statistics
    rows: Rows
    indicators: tuple[str, ...]
    past: tuple[str, ...]
    notes: tuple[Note, ...]


@dataclass
class _Draft:
    """The rows so far. ``factors`` and ``measured`` are the two parts of their ``Inflation``."""

    rows: Rows
    factors: Floats
    measured: Floats
    notes: list[Note] = field(default_factory=list)

    def inflate(self, factors: Floats | float, measured: Floats | None = None) -> None:
        self.factors = self.factors * factors
        self.measured = self.measured * (factors if measured is None else measured)


def study_for(
    plain: Statistics,
    lags: int | None,
    targets: Mapping[str, Sequence[str]] | None = None,
    least_lags: int = 1,
) -> Study | None:
    """Check that the options suit the table, and make the study if it has a design."""
    table = plain.dataset.source
    design = table.design if isinstance(table, Table) else None
    if lags and (design is None or design.times is None):
        raise InputError(f"Lags are steps in time. Name the column of times with {option('time')}.")
    if targets:
        regimes.check_targets(targets, design, table.names)
    return study_of(plain, lags, targets, least_lags) if design else None


def study_of(
    plain: Statistics,
    lags: int | None = None,
    targets: Mapping[str, Sequence[str]] | None = None,
    least_lags: int = 1,
) -> Study:
    """Allow for the design of the table behind ``plain``, whose scales and columns are kept."""
    table = plain.dataset.source
    assert isinstance(table, Table)
    assert table.design is not None
    design, timed = table.design, table.design.times is not None
    copies = 1 + timed * (lags or max(least_lags, 3))
    rows = rows_of(plain.dataset, (copies * plain.dataset.size + len(design.regime_labels)))
    notes = [_drawn_note(len(rows), table.rows)] if len(rows) < table.rows else []
    own = len(rows.columns)
    if design.regimes is not None:
        rows = regimes.with_indicators(rows, targets or {})
        notes += regimes.regime_notes(design)
    indicators = tuple(column.name for column in rows.columns[own:])
    ones = np.ones((len(rows.columns),) * 2, np.float32)
    draft = _Draft(rows, ones, ones.copy(), notes)
    _favour(draft, targets or {})
    if dependent := plain.dataset.inflation:
        draft.inflate(dependent.factors)
    # A site that is both gets its levels from its indicator.
    grouped = design.groups is not None and design.columns["group"] != design.columns.get("regime")
    constant = np.zeros(len(rows.columns), bool)
    if grouped:
        constant = grouping.constant_columns(rows, rows.units)
        draft.notes += _group_notes(rows, constant[:own])
    if timed:
        _follow(draft, constant, grouped, own, lags, least_lags)
    elif grouped:
        draft.rows = grouping.centred(rows, rows.units, constant)
    if grouped:
        factors, measured = grouping.group_inflation(draft.rows, draft.rows.units)
        assert measured is not None
        draft.inflate(factors, len(draft.rows) / measured)
    if timed:
        draft.rows = series.in_blocks(draft.rows)
    if design.weights is not None:
        _weigh(draft)
    rows = draft.rows
    past = tuple(column.name for column in rows.columns[own + len(indicators) :])
    _refuse_taken(table.names, (*indicators, *past))
    order = {name: at for at, name in enumerate(table.names)}
    past = tuple(sorted(past, key=lambda name: (unlagged(name)[1], order[unlagged(name)[0]])))
    like = replace(table, names=(*table.names, *past, *indicators), given=(*past, *indicators))
    inflation = None
    if (draft.factors != 1).any():
        measured = (len(rows) / draft.measured).astype(np.float32)
        inflation = Inflation(draft.factors.astype(np.float32), measured)
    dataset = dataset_of(rows.table(like, inflation), _informative(draft, own))
    statistics = summarise(replace(dataset, notes=plain.dataset.notes))
    return Study(statistics, rows, indicators, past, tuple(draft.notes))


def _informative(draft: _Draft, own: int) -> list[str]:
    """The columns that still vary. The first ``own`` are the table's, and the rest were added."""
    values, names = draft.rows.values, [column.name for column in draft.rows.columns]
    varies = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1) > _ROUNDING
    if not varies[:own].any():
        raise InputError("No column varies once the trends and the groups' levels are taken out.")
    if idle := sorted(names[v] for v in np.flatnonzero(~varies[:own])):
        text = f"Left unconnected, because the design leaves nothing to explain: {listed(idle)}."
        draft.notes.append(Note("explained", text, tuple(idle)))
    return [names[v] for v in np.flatnonzero(varies)]


def _favour(draft: _Draft, targets: Mapping[str, Sequence[str]]) -> None:
    """Make the edges to the stated targets cheaper."""
    design, at = draft.rows.design, {c.name: v for v, c in enumerate(draft.rows.columns)}
    if not targets:
        return
    for label, indicator in zip(design.regime_labels, regimes.indicator_names(design), strict=True):
        for name in targets.get(label, ()):
            if name in at and indicator in at:
                draft.factors[(at[name], at[indicator]), (at[indicator], at[name])] = _STATED


def _follow(
    draft: _Draft, constant: Flags, grouped: bool, own: int, lags: int | None, least: int
) -> None:
    """Detrend and centre the rows, and set each beside its past."""
    rows, design = draft.rows, draft.rows.design
    times, each = design.times, design.series
    assert times is not None
    assert each is not None
    clock, name = clock_of(times, each, design.dated), quote(design.columns["time"])
    terms, seasons = calendar(times, clock.step, design.dated)
    levels = rows.units if grouped else np.zeros(len(rows), np.intp)
    varying = np.flatnonzero(~constant[:own]).tolist()
    most = int(np.bincount(each).max()) - 1
    if not varying or not most:
        raise InputError(
            f"Nothing changes from one {name} to the next within a series. Leave out "
            f"{option('time')}, or check that {option('group')} names the subjects."
        )
    _refuse_lags(lags or least, most, rows)
    rows, factors = series.detrended(rows, terms, levels, constant)
    draft.inflate(factors)
    unsure = 1.0
    if grouped:
        centred = grouping.centred(rows, levels, constant)
        rows, unsure = panels.with_level_errors(rows, centred, clock.steps, constant)
    how = "as given" if lags else "chosen from the data"
    lags = lags or max(least, series.chosen_lags(rows, varying, clock.steps, each, unsure))
    past = series.past_rows(clock.steps, each, lags)
    draft.rows = series.with_past(rows, varying, past, series.usable_rows(past, each))
    source = np.array([*range(len(rows.columns)), *varying * lags])
    draft.factors, draft.measured = (
        m[np.ix_(source, source)] for m in (draft.factors, draft.measured)
    )
    draft.inflate(unsure)
    cycles = "".join(f", and the cycle of the {season}" for season in seasons)
    steps = f"{lags} step{'s' * (lags > 1)}"
    text = f"Causes were sought up to {steps} of {name} back, {how}. "
    text += f"Taken out first: a smooth trend{cycles}."
    draft.notes.append(Note("lags", text))
    if not clock.regular:
        text = (
            f"The times in {name} are uneven. Each interval was rounded to whole steps of "
            f"{clock.step:.3g}{' days' * design.dated}, and counts as at least one."
        )
        draft.notes.append(Note("uneven-times", text))


def _refuse_lags(lags: int, most: int, rows: Rows) -> None:
    each = rows.design.series
    assert each is not None
    # The rows that lie at least so many steps after the start of their series.
    elapsed = np.sort(np.arange(len(each)) - each.searchsorted(each))
    allowed = int(elapsed[-series.FEWEST_ROWS]) if len(each) >= series.FEWEST_ROWS else 0
    if lags > allowed:
        fix = f"Give at most {allowed:,} to {option('lags')}." if allowed else "Give more rows."
        raise InputError(
            f"{lags:,} lag{'s' * (lags > 1)} would leave fewer than {series.FEWEST_ROWS} rows with "
            f"a past, since the longest series has {most + 1:,} rows. {fix}"
        )


def _weigh(draft: _Draft) -> None:
    rows, given = draft.rows, draft.rows.design.weights
    assert given is not None
    if np.count_nonzero(given) < 2:
        raise InputError("Fewer than two of the rows that have a past have a weight above 0.")
    counts = weights.repeats(rows, given)
    if counts.max() > 1:
        draft.inflate(weights.weight_inflation(rows, counts))
    draft.rows = rows.take(np.repeat(np.arange(len(rows)), counts))
    text = (
        f"With the weights in {quote(rows.design.columns['weights'])}, the {len(rows):,} rows are "
        f"worth {weights.kish_rows(given):,.0f} of equal weight."
    )
    draft.notes.append(Note("weights", text))


def _group_notes(rows: Rows, constant: Flags) -> list[Note]:
    count, name = len(np.unique(rows.units)), quote(rows.design.columns["group"])
    if count == 1:
        raise InputError(f"Every row has the same {name}. Leave out {option('group')}.")
    if count == len(rows):
        return [Note("groups", f"No two rows have the same {name}, so it changes nothing.")]
    text = f"The rows fall into {count:,} groups of {name}. "
    if grouping.can_centre(rows.units):
        text += "Amounts were compared with their own group's level."
    else:
        text += "Most have one row, so their levels stay in, and the others count for less."
    if fixed := sorted(rows.columns[v].name for v in np.flatnonzero(constant)):
        text += f" These never change within a group, and count once for each: {listed(fixed)}."
        text += " That is too few to show any but their strongest links." * (count < _FEW_GROUPS)
    return [Note("groups", text, tuple(fixed))]


def _drawn_note(kept: int, rows: int) -> Note:
    text = (
        f"The design needs its rows in memory, so {kept:,} of the {rows:,} were drawn at random, "
        "in whole groups or stretches of time where it has those."
    )
    return Note("drawn-rows", text)


def _refuse_taken(names: Collection[str], added: Sequence[str]) -> None:
    if taken := sorted(set(names).intersection(added)):
        raise InputError(
            f"The table has columns named {listed(taken)}, as the design's own would be. "
            f"Rename them, or leave them out with {option('drop')}."
        )
