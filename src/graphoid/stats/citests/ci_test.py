"""The careful test of one independence. Its kind follows from the variables in the question."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from operator import itemgetter

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.stats.citests.count_tests import g_tests
from graphoid.stats.citests.deviances import FEWEST_ROWS, g_squared
from graphoid.stats.citests.forms import Form
from graphoid.stats.citests.outcomes import NO_DISCOUNT, Discount, Outcome, gram_test, outcome
from graphoid.stats.citests.row_tests import Regression, RowTests
from graphoid.stats.sufficient.counts import merged_counts
from graphoid.stats.sufficient.em import FEW_MISSING
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.tabulation import new_tally

_MOST_JOINT = 1 << 12  # joint levels of one side, beyond which only the commonest are compared
_COMMONEST = 160  # combinations kept of each part, so that their table has four million cells
_MOST_PARTNERS = 6  # given variables that are tried in a product
_DOUBTED = 0.05  # a dependence this clear on the complete rows is tested again on all rows
_FLEXIBLE_ROWS = 200  # with fewer, normal columns are regressed on straight lines alone
_KEPT_ROWS = 50_000  # in all the regressions that are kept for later tests, about 50 MB at most


@dataclass(frozen=True, eq=False)
class CITest:
    """Tests on the rows that show every variable in the question.

    Choosing those rows can make a dependence, so where the statistics have drawn the missing
    cells, a dependence must show with them too.

    Tests of amounts take every ``stride``-th row.
    """

    statistics: Statistics
    stride: int = 1
    _regressions: dict[object, Regression] = field(default_factory=dict, init=False)
    _splines: dict[tuple[int, int], Floats] = field(default_factory=dict, init=False)

    def is_categorical(self, variables: Sequence[int]) -> bool:
        """Whether a contingency table answers for these variables, and so for every form."""
        return min(variables) >= self.statistics.dataset.amounts

    def test(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], form: Form = "linear"
    ) -> Outcome | None:
        """Test for one form of dependence. Return None if the rows say nothing either way."""
        if not self.statistics.dataset.has_rows:
            moments = self.statistics.moments
            return gram_test(moments.gram, [*own], [*others], [*given], moments.rows)
        if self.is_categorical([*own, *others, *given]):
            found = self._g_test(own, others, given)
        elif (rows := self._row_tests(own, others, given)) is None:
            return None
        elif form == "interaction":
            found = rows.interaction(given)
        else:
            found = rows.curved() if form == "curved" else rows.linear()
        if found and found.p_value < _DOUBTED and (filled := self._filled_for(own, others, given)):
            return _weaker(found, filled.test(own, others, given, form))
        return found

    def strongest(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], enough: float = 1e-12
    ) -> Outcome | None:
        """Test for every form, and correct the best p-value for the search.

        The straight line has half of the chance of error, and the other forms share the rest. Stop
        at the plainest form whose p-value is under ``enough``.
        """
        if not self.statistics.dataset.has_rows or self.is_categorical([*own, *others, *given]):
            return self.test(own, others, given)
        rows = self._row_tests(own, others, given)
        if not (rows and (best := rows.linear())):
            return None
        if best.p_value > enough / 2:
            bent = [partial(rows.curved, side) for side in (1, 0)]
            partners = given[:_MOST_PARTNERS] if len(others) == 1 else ()
            bent += [partial(rows.interaction, [partner]) for partner in partners]
            best = best._replace(p_value=min(1.0, 2 * best.p_value))
            for test in bent:
                if best.p_value > enough and (found := test()):
                    corrected = found._replace(p_value=2 * len(bent) * found.p_value)
                    best = min(best, corrected, key=itemgetter(0))
        if best.p_value < _DOUBTED and (filled := self._filled_for(own, others, given)):
            return _weaker(best, filled.strongest(own, others, given, enough))
        return best

    def _filled_for(self, *parts: Sequence[int]) -> "CITest | None":
        """The test with drawn cells, unless too few rows lack these variables to bias the rest."""
        dataset = self.statistics.dataset
        lacking = dataset.missing_shares[[v for part in parts for v in part]].sum()
        return self._filled if lacking > FEW_MISSING else None

    @cached_property
    def _filled(self) -> "CITest | None":
        whole = self.statistics
        if whole.filled is None:
            return None
        dataset = replace(whole.dataset, values=whole.filled)
        return replace(
            self,
            statistics=replace(whole, dataset=dataset, counts=whole.filled_counts, filled=None),
        )

    def _row_tests(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int]
    ) -> RowTests | None:
        dataset = self.statistics.dataset
        normal = all(dataset.normal[v] for v in (*own, *others, *given))
        holed = frozenset(v for v in (*own, *others, *given) if dataset.missing_shares[v])
        regression = self._regression(tuple(sorted(given)), holed, normal)
        if regression and not regression.has_all_products:
            regression = self._regression(tuple(given), holed, normal)
        if not regression:
            return None
        discount = partial(self.discount, own, rows=regression.count)
        return RowTests(regression, own, others, normal, discount)

    def _regression(
        self, given: tuple[int, ...], holed: frozenset[int], normal: bool
    ) -> Regression | None:
        """On the rows that show the ``holed`` variables, if there are enough."""
        dataset, kept, key = self.statistics.dataset, self._regressions, (given, holed, normal)
        if found := kept.get(key):
            return found
        values = dataset.values[list(holed), :: self.stride]
        seen = np.flatnonzero(~np.isnan(values).any(axis=0)) * self.stride
        if len(seen) < FEWEST_ROWS:
            return None
        if len(kept) * len(seen) > _KEPT_ROWS:
            kept.clear()
        rows = seen if holed else slice(None, None, self.stride)
        flexible = not normal or len(seen) >= _FLEXIBLE_ROWS
        found = Regression(dataset, rows, given, flexible, {} if holed else self._splines)
        kept[key] = found
        return found

    def discount(self, own: Sequence[int], others: Sequence[int], rows: float) -> Discount:
        """That of the most inflated pair. Rows that are drawn from many lie farther apart."""
        dataset = self.statistics.dataset
        if not (inflation := dataset.inflation):
            return NO_DISCOUNT
        pairs = [(a, b) for a in own for b in others]
        factor = 1 + (float(max(inflation.factors[p] for p in pairs)) - 1) * min(
            1, rows / dataset.rows
        )
        if inflation.rows is None:
            return Discount(factor, factor)
        return Discount(factor, max(1.0, rows / float(min(inflation.rows[p] for p in pairs))))

    def _g_test(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int]
    ) -> Outcome | None:
        dataset = self.statistics.dataset
        if len(own) == 1 and dataset.levels[list(others)].prod(dtype=float) <= _MOST_JOINT:
            found = g_squared(self.statistics, own[0], given, np.array([others]))
        else:
            merged = merged_counts(dataset.values, [given, own, others], _COMMONEST)
            found = g_tests(merged, new_tally(merged), 1, np.array([0]), np.array([[2]]), 0.0)
        statistic, freedom, rows = found[0]
        if not freedom or rows < FEWEST_ROWS:
            return None
        return outcome(statistic, freedom, rows, self.discount(own, others, rows))


def _weaker(found: Outcome, other: Outcome | None) -> Outcome:
    return found._replace(p_value=max(found.p_value, other.p_value)) if other else found
