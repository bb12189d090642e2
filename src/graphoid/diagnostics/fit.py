"""The outcome of testing a graph against data."""

from collections.abc import Iterable
from dataclasses import dataclass

from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.stats.citests.forms import Form

LEVEL = 0.05  # the chance of contradicting a true graph, over all its tests together
NEGLIGIBLE = 0.05  # an effect below this explains under a quarter of a percent of the variance
MOST_VIOLATIONS = 50
MORE_VIOLATIONS = Note(
    "more-violations", f"Only {MOST_VIOLATIONS} violations are listed. There may be more."
)


@dataclass(frozen=True)
class Violation:
    """An independence that the graph implies and the data contradict.

    ``effect`` is the size of the partial correlation, or for other forms the correlation that
    carries as much information. ``p_value`` is corrected for all the tests made. An effect under
    ``tolerance`` is no larger than those that the table has between many other pairs.
    """

    statement: Statement
    effect: float
    p_value: float
    form: Form = "linear"
    tolerance: float = NEGLIGIBLE

    @property
    def serious(self) -> bool:
        """Whether the dependence is large enough to matter, however certain it is."""
        return self.effect >= self.tolerance


@dataclass(frozen=True)
class Fit:
    """Whether the data contradict a graph.

    ``holds`` means that no serious violation was found. It and ``p_value`` are None when nothing
    could be tested. ``tested`` and ``untested`` count independences. ``violations`` has the largest
    effect first. ``unneeded`` lists the edges that the data do not need. ``optimistic`` says that
    the graph was learned from the same rows, which flatters the p-value.
    """

    holds: bool | None = None
    p_value: float | None = None
    violations: tuple[Violation, ...] = ()
    tested: int = 0
    untested: int = 0
    unneeded: tuple[tuple[str, str], ...] = ()
    optimistic: bool = False
    notes: tuple[Note, ...] = ()

    def __repr__(self) -> str:
        serious = sum(violation.serious for violation in self.violations)
        return f"<Fit: holds={self.holds}, {self.tested:,} tested, {serious} seriously violated>"


def largest_first(violations: Iterable[Violation]) -> tuple[Violation, ...]:
    """Violations in the order that a fit has them."""
    return tuple(sorted(violations, key=lambda each: (-round(each.effect, 9), each.statement)))
