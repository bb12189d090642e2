"""What exactly is asked: which levels are compared, and what is counted of the outcome."""

from dataclasses import dataclass

import numpy as np

from graphoid.core.errors import InputError
from graphoid.core.matching import Matcher
from graphoid.core.names import listed, nearest, quote, unknown_choice, unknown_name
from graphoid.effects.rows import FEWEST_ROWS, Floats
from graphoid.tables.request import CATEGORICAL, option
from graphoid.tables.table import Column, Table

_BASELINES = ("control", "placebo", "none", "no", "false", "untreated", "baseline", "never")


@dataclass(frozen=True)
class Question:
    """The effect of ``level`` against ``baseline``, which are None for an amount.

    With an ``event``, the outcome is whether it has that level.
    """

    treatment: Column
    outcome: Column
    among: str
    level: str | None
    baseline: str | None
    event: str | None

    def scores(self, cells: Floats) -> Floats:
        """The outcome as numbers."""
        if not self.outcome.levels:
            return cells
        if self.event is not None:
            return np.where(cells == self.outcome.levels.index(self.event), 1.0, 0.0)
        return np.take(np.array(self.outcome.levels, dtype=float), cells.astype(int))


def pose(
    table: Table,
    treatment: str,
    outcome: str,
    among: str = "all",
    level: object = None,
    baseline: object = None,
    event: object = None,
) -> Question:
    """Check a question against a table, and fill in the defaults."""
    x, y = find_column(table, treatment, "treatment"), find_column(table, outcome, "outcome")
    if x is y:
        raise InputError(f"{quote(x.name)} cannot be both treatment and outcome.")
    if among not in ("all", "treated"):
        raise unknown_choice("group to average among named", among, ["all", "treated"])
    if not x.levels:
        if among == "treated" or level is not None or baseline is not None:
            raise InputError(
                f"The treatment {quote(x.name)} is an amount, so it has no levels and no treated "
                f"group. To compare its values, read it with {CATEGORICAL}."
            )
        return Question(x, y, among, None, None, check_outcome(y, event))
    first = None if baseline is None else _level(x, baseline)
    second = None if level is None else _level(x, level)
    usual = _usual_levels(table, x)
    first = first or _baseline([each for each in usual if each != second])
    if first == second:
        raise InputError(f"The level and the baseline are both {quote(first)}. Change one of them.")
    second = second or next(each for each in reversed(usual) if each != first)
    return Question(x, y, among, second, first, check_outcome(y, event))


def find_column(table: Table, name: str, role: str) -> Column:
    """The column of that name, or of the only name that is spelt alike."""
    if isinstance(name, str) and name not in table.names:
        name = alike[0] if len(alike := Matcher(table.names).alike(name)) == 1 else name
    for column in table.columns:
        if column.name == name:
            return column
    if name in table.names:
        raise InputError(
            f"The {role} {quote(name)} is constant or empty, so there is nothing to compare. Use "
            "rows in which it varies."
        )
    for note in table.notes:
        if name in note.names:
            raise InputError(f"The {role} {quote(name)} cannot be used. {note}")
    raise unknown_name(name, table.names)


def _usual_levels(table: Table, column: Column) -> list[str]:
    """The levels that a default may be, so that a stray value is never what is compared."""
    cells = table.sample[:, table.columns.index(column)]
    counts = np.bincount(cells[~np.isnan(cells)].astype(int), minlength=len(column.levels))
    usual = [
        level for level, rows in zip(column.levels, counts, strict=True) if rows >= FEWEST_ROWS
    ]
    return usual if len(usual) > 1 else list(column.levels)


def _baseline(levels: list[str]) -> str:
    return next((each for each in levels if each.casefold() in _BASELINES), levels[0])


def _level(column: Column, asked: object) -> str:
    text = str(asked)
    for same in (str, str.casefold, _number):
        found = [each for each in column.levels if same(each) == same(text) is not None]
        if len(found) == 1:
            return found[0]
    near = nearest(text, column.levels)
    hint = f"Did you mean {quote(near)}?" if near else f"Its levels are {listed(column.levels)}."
    raise InputError(f"{quote(column.name)} has no level {quote(text)}. {hint}")


def _number(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def check_outcome(outcome: Column, asked: object) -> str | None:
    """The level whose chance is estimated, or None if the outcome counts as numbers."""
    name, levels = quote(outcome.name), outcome.levels
    if asked is not None:
        if not levels:
            raise InputError(f"The outcome {name} is an amount. Leave {option('event')} out.")
        return _level(outcome, asked)
    numbers = list(map(_number, levels))
    if None not in numbers:
        return levels[numbers.index(1)] if set(numbers) == {0, 1} else None
    if len(levels) > 2:
        raise InputError(
            f"The outcome {name} has the levels {listed(levels)}. Name the one whose chance you "
            f"want with {option('event')}."
        )
    return next(each for each in levels if each != _baseline(list(levels)))
