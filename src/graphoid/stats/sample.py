"""A table made ready for statistics. It is also a dependency model, which answers by tests."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import log
from operator import itemgetter
from typing import Self

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.errors import Undetermined
from graphoid.core.model import index_parts
from graphoid.core.names import Names
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.stats.citests.count_tests import g_tests
from graphoid.stats.citests.forms import Form
from graphoid.stats.citests.outcomes import Outcome, gram_test, outcome
from graphoid.stats.citests.row_tests import RowTests
from graphoid.stats.preprocess.scale import Scale
from graphoid.stats.sufficient.columns import complete
from graphoid.stats.sufficient.counts import count_table, merged_counts
from graphoid.stats.sufficient.moments import summarise_table
from graphoid.stats.sufficient.summary import Counts, Desk, Moments, Prices, Summary, new_desk
from graphoid.stats.sufficient.terms import Terms
from graphoid.tables.table import Column, Table

FEWEST_ROWS = 6  # for any test


@dataclass(frozen=True, eq=False, kw_only=True)
class Sample(ABC):
    """Variable v of ``summary`` is ``names[v]``. The names are sorted, so ties fall by name.

    ``nodes`` also has the columns that get no edges, in the table's order. ``independent`` answers
    at the significance level ``alpha``.
    """

    nodes: tuple[str, ...]
    names: tuple[str, ...]
    columns: tuple[Column, ...]
    summary: Summary
    notes: tuple[Note, ...] = ()
    alpha: float = 0.01

    @property
    def variables(self) -> tuple[str, ...]:
        """The names that questions may use."""
        return self.names

    @cached_property
    def index(self) -> Mapping[str, int]:
        """Each variable's number."""
        return {name: v for v, name in enumerate(self.names)}

    @property
    def prices(self) -> Prices:
        """An edge costs more with more rows, as in BIC, and with more pairs that could be edges."""
        return Prices(log(self.summary.rows) + 2.5 * log(max(len(self.names), 2)), 3.0)

    @property
    def forms(self) -> tuple[Form, ...]:
        """The forms of dependence that ``test`` can look for, the plainest first."""
        return ("linear",)

    @abstractmethod
    def test(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], form: Form
    ) -> Outcome | None:
        """Test for one form of dependence. Return None if the rows say nothing either way."""

    def strongest(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], enough: float = 1e-12
    ) -> Outcome | None:
        """Test for every form of dependence, and correct the best p-value for the search.

        Stop at the plainest form whose p-value is under ``enough``.
        """
        return self.test(own, others, given, self.forms[0])

    def independent(self, x: Names, y: Names, given: Names = ()) -> bool:
        """Whether the rows show no dependence. Raise ``Undetermined`` if they cannot tell."""
        own, others, fixed = index_parts(self.index, x, y, given)
        if not (own and others):
            return True
        if found := self.strongest(sorted(own), sorted(others), sorted(fixed), self.alpha):
            return found.p_value > self.alpha
        raise Undetermined(f"Too few rows bear on {Statement(x, y, given)}.")


@dataclass(frozen=True, eq=False, kw_only=True)
class MatrixSample(Sample):
    """A published correlation matrix. With no rows, only straight-line dependence shows."""

    summary: Moments

    def test(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], form: Form
    ) -> Outcome | None:
        """The test of partial correlations."""
        return gram_test(self.summary.gram, [*own], [*others], [*given], self.summary.rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class RowSample(Sample):
    """A table with rows. ``values`` has its sample, variables by rows, on the given ``scale``.

    ``levels`` counts each variable's levels, and is 0 for a continuous one.
    """

    table: Table
    scale: Scale
    values: Floats
    levels: Ints

    @abstractmethod
    def of_rows(self, table: Table) -> Self:
        """The same treatment of other rows under the same columns."""


@dataclass(frozen=True, eq=False, kw_only=True)
class NumericSample(RowSample):
    """A table with a continuous column, and perhaps categorical ones."""

    summary: Moments
    terms: Terms
    raw_scale: Scale
    normal: Flags
    extremes: Mapping[int, float]
    together: Floats | int  # the rows that show each pair
    executor: Executor | None = None

    @property
    def forms(self) -> tuple[Form, ...]:
        """Straight lines, curves and products."""
        return ("linear", "curved", "interaction")

    def _tests(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int]
    ) -> RowTests | None:
        used = [*own, *others, *given]
        values = complete(self.values[used])
        if values.shape[1] < FEWEST_ROWS:
            return None
        categorical, normal = (self.levels[used] > 0).tolist(), bool(self.normal[used].all())
        return RowTests(values, categorical, len(own), len(others), normal)

    def test(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], form: Form
    ) -> Outcome | None:
        """Test on the sample's rows that show all of the variables."""
        if (tests := self._tests(own, others, given)) is None:
            return None
        if form == "curved":
            return tests.curved()
        return tests.interaction() if form == "interaction" else tests.linear()

    def strongest(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], enough: float = 1e-12
    ) -> Outcome | None:
        """The straight line has half of the chance of error, and the other forms share the rest."""
        tests = self._tests(own, others, given)
        if not (tests and (best := tests.linear())):
            return None
        if best.p_value <= enough / 2:
            return best
        bent = [partial(tests.curved, side) for side in (1, 0)]
        if len(others) == 1:
            bent += [partial(tests.interaction, partner) for partner in range(len(given[:6]))]
        best = best._replace(p_value=min(1.0, 2 * best.p_value))
        for test in bent:
            if best.p_value > enough and (found := test()):
                best = min(
                    best, found._replace(p_value=2 * len(bent) * found.p_value), key=itemgetter(0)
                )
        return best

    def resummarised(self, terms: Terms) -> Self:
        """The sample with a summary of other terms."""
        summary, together = summarise_table(
            self.table, self.values, terms, self.scale, self.executor
        )
        return replace(self, summary=summary, together=together, terms=terms)

    def on_raw_scale(self) -> Self:
        """The sample with no column replaced by its ranks."""
        values = self.raw_scale.apply(self.table.sample)
        return replace(self, scale=self.raw_scale, values=values).resummarised(self.terms)

    def of_rows(self, table: Table) -> Self:
        """The same scale and terms on other rows."""
        values = self.scale.apply(table.sample)
        return replace(self, table=table, values=values, executor=None).resummarised(self.terms)


@dataclass(frozen=True, eq=False, kw_only=True)
class CategoricalSample(RowSample):
    """A table of categories only."""

    summary: Counts

    @property
    def prices(self) -> Prices:
        """Parameters carry part of the price, so an edge's own is lower than for numbers."""
        rows = self.summary.rows
        few_rows = rows / max(rows - 8, 0.01)
        return Prices(max(2.5 * log(max(len(self.names), 2)), log(rows)) * few_rows, 1.0)

    @property
    def forms(self) -> tuple[Form, ...]:
        """A contingency table shows every form at once."""
        return ("categorical",)

    def g_tests(
        self, desk: Desk, child: int, given: Sequence[int], others: Ints, threshold: float
    ) -> Floats:
        """G², its degrees of freedom and its rows, for the child against each row of ``others``."""
        height = int(self.levels[others].prod(axis=1).max(initial=1))
        cells = self.levels[[*given, child]].prod(dtype=float) * height
        if cells <= 1 << 16 or not given:
            return g_tests(self.summary, desk, child, np.array(given, np.int64), others, threshold)
        groups = [given, [child], *others.tolist()]
        merged = merged_counts(self.values, groups, (1 << 21) // (height * self.levels[child]))
        return g_tests(
            merged, desk, 1, np.array([0]), np.arange(2, len(groups))[:, None], threshold
        )

    def test(
        self, own: Sequence[int], others: Sequence[int], given: Sequence[int], form: Form
    ) -> Outcome | None:
        """The G² test on all rows that show the variables."""
        desk = new_desk(self.summary, self.prices, 1)
        if len(own) == 1 and self.levels[list(others)].prod(dtype=float) <= 1 << 12:
            found = self.g_tests(desk, own[0], given, np.array([others]), 0.0)
        else:
            merged = merged_counts(self.values, [given, own, others], 160)
            found = g_tests(merged, desk, 1, np.array([0]), np.array([[2]]), 0.0)
        statistic, freedom, rows = found[0]
        return outcome(statistic, freedom, rows) if freedom and rows >= FEWEST_ROWS else None

    def of_rows(self, table: Table) -> Self:
        """The same levels on other rows."""
        values = self.scale.apply(table.sample)
        summary = count_table(table, values, self.scale, self.levels)
        return replace(self, table=table, values=values, summary=summary)
