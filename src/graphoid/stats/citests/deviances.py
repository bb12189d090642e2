"""Many quick likelihood-ratio tests at once, from the sufficient statistics of all the rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from graphoid.core._runtime.kernels import Floats, Ints, flattened, lean_kernel
from graphoid.stats.citests.count_tests import g_tests
from graphoid.stats.citests.outcomes import explained_share
from graphoid.stats.scores.dispatch import Summary, addition_costs
from graphoid.stats.scores.workspace import NO_PENALTY, REFUSED, Workspace, new_workspace
from graphoid.stats.sufficient.counts import merged_counts
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.summary import CURVE, NO_COUNTS
from graphoid.stats.sufficient.tabulation import new_tally

FEWEST_ROWS = 6  # for any test, beyond one for each given variable
_MOST_GIVEN = 600  # a question with more conditions than this is not tested
_FULL_TABLE, _MERGED_TABLE = 1 << 16, 1 << 21  # cells, beyond which only strata that occur count


class Question(NamedTuple):
    """Does the child depend on each of ``others``, one at a time, given ``given``?"""

    child: int
    given: Sequence[int]
    others: Ints


class Deviances(NamedTuple):
    """χ² statistics in the order of the questions. ``freedom`` is 0 where the rows cannot tell."""

    statistic: Floats
    freedom: Floats
    rows: Floats

    @property
    def p_values(self) -> Floats:
        """The chance of so large a statistic under independence."""
        chances: Floats = chdtrc(self.freedom.clip(1), self.statistic)
        return chances

    @property
    def effects(self) -> Floats:
        """The partial correlations that carry as much information."""
        shares: Floats = explained_share(self.statistic, self.freedom, self.rows.clip(1))
        return np.sqrt(shares)

    def sizes(self, floor: float = 0.0) -> Floats:
        """The statistics on the scale of one degree of freedom. Those under ``floor`` may be 0."""
        sizes = self.statistic * ((self.freedom > 0) & (self.freedom <= 1))
        wide = np.flatnonzero((self.statistic > floor) & (self.freedom > 1))
        statistic, freedom = self.statistic[wide], self.freedom[wide]
        # More degrees of freedom raise an upper quantile of a χ² by at least as much.
        large = statistic > (floor + freedom - 1) * (floor > 1)
        wide, statistic, freedom = wide[large], statistic[large], freedom[large]
        sizes[wide] = np.minimum(chdtri(1, chdtrc(freedom, statistic)), statistic)
        return sizes


def deviances(
    statistics: Statistics, questions: Sequence[Question], floor: float = 0.0
) -> Deviances:
    """G² where all the variables are categories, and Wilks's statistic elsewhere.

    A G² less significant than a χ² of ``floor`` may be given with textbook freedom.
    """
    amounts = statistics.dataset.amounts
    starts = np.cumsum([0, *(len(each.others) for each in questions)])
    found = _by_moments(statistics, questions, starts) if amounts else np.zeros((3, starts[-1]))
    for (child, given, others), start in zip(questions, starts.tolist(), strict=False):
        if statistics.counts.rows and min((child, *given)) >= amounts:
            at = np.flatnonzero(others >= amounts)
            if not len(at):
                continue
            found[:, start + at] = g_squared(statistics, child, given, others[at, None], floor).T
    if (inflation := statistics.dataset.inflation) and len(questions):
        children = np.repeat([each.child for each in questions], np.diff(starts))
        pairs = children, np.concatenate([each.others for each in questions]).astype(int)
        found[0] /= inflation.factors[pairs]
        if inflation.rows is None:
            found[2] /= inflation.factors[pairs]
        else:
            found[2] *= inflation.rows[pairs] / statistics.dataset.rows
    return Deviances(*found)


def g_squared(
    statistics: Statistics, child: int, given: Sequence[int], others: Ints, floor: float = 0.0
) -> Floats:
    """G², its degrees of freedom and its rows, for the child against each row of ``others``."""
    counts, levels = statistics.counts, statistics.dataset.levels
    height = int(levels[others].prod(axis=1).max(initial=1))
    if given and levels[[*given, child]].prod(dtype=float) * height > _FULL_TABLE:
        groups, most = [given, [child], *others.tolist()], _MERGED_TABLE // (height * levels[child])
        counts = merged_counts(statistics.dataset.values, groups, most)
        child, given, others = 1, [0], np.arange(2, len(groups))[:, None]
    given = np.array(given, np.int64)  # type: ignore[assignment]
    found = g_tests(counts, new_tally(counts), child, given, others, floor)  # type: ignore[arg-type]
    found[found[:, 2] < FEWEST_ROWS, 1] = 0
    return found


def _by_moments(statistics: Statistics, questions: Sequence[Question], starts: Ints) -> Floats:
    summary, moments, terms = statistics.summary(NO_COUNTS), statistics.moments, statistics.terms
    families = flattened([[child, *given[:_MOST_GIVEN]] for child, given, _ in questions])
    others = np.concatenate([np.zeros(0, np.int64), *(each.others for each in questions)])
    found, family = np.empty((3, len(others))), np.empty(_MOST_GIVEN + 1, np.int64)
    statistic, freedom, rows = found
    workspace = new_workspace(summary, NO_PENALTY)
    _savings(summary, workspace, families, (starts, others), family, statistic)
    freedom[:], rows[:], conditions = 1.0, moments.rows, np.diff(families[0]) - 1
    if len(moments.gram) > terms.size or len(moments.scarcity):
        children = np.repeat(families[1][families[0][:-1]], np.diff(starts))
        widths = np.diff(terms.blocks)
        curved = terms.allowed[children, others] & CURVE if len(terms.allowed) else 0
        freedom *= widths[children] * (widths[others] + curved * widths[terms.size + others])
        if len(moments.scarcity):
            rows /= moments.scarcity[children, others]
            statistic *= rows / moments.rows
    needed = np.where(conditions < _MOST_GIVEN, conditions + FEWEST_ROWS, np.inf)
    if len(moments.scarcity) or needed.max(initial=0) > moments.rows:
        freedom[rows < np.repeat(needed - 4 * bool(len(moments.scarcity)), np.diff(starts))] = 0
    return found


@lean_kernel
def _savings(
    summary: Summary,
    workspace: Workspace,
    families: tuple[Ints, Ints],
    others: tuple[Ints, Ints],
    family: Ints,
    out: Floats,
) -> None:
    """The deviance that each of the others saves as a parent. A family lists its child first."""
    (offsets, members), (starts, candidates) = families, others
    for row in range(len(offsets) - 1):
        child, k = members[offsets[row]], offsets[row + 1] - offsets[row] - 1
        for i in range(k):
            family[i] = members[offsets[row] + 1 + i]
        some, changes = (
            candidates[starts[row] : starts[row + 1]],
            out[starts[row] : starts[row + 1]],
        )
        addition_costs(summary, workspace, child, family, k, some, changes)
        for i in range(len(changes)):
            changes[i] = -changes[i] if -REFUSED / 2 < changes[i] < 0 else 0.0
