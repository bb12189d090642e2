"""A learned DAG, with the score that it was learned under."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from graphoid.diagnostics.claims import Claim, claims_of
from graphoid.diagnostics.dispersion import Misfit, misfit_of
from graphoid.diagnostics.fit_check import Examination
from graphoid.graphs.dag import Dag, Pattern
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.dataset import Dataset
from graphoid.stats.scores.score import Score
from graphoid.stats.sufficient.statistics import Statistics

Families: TypeAlias = Sequence[Sequence[int]]


@dataclass(frozen=True, eq=False)
class Learned:
    """Variable v of the score's dataset has the parents ``families[v]``.

    ``finer`` has the edges of the best graph at all the rows, if the table is worth fewer.
    """

    score: Score
    families: Families
    finer: Sequence[tuple[int, int]] = ()

    @property
    def statistics(self) -> Statistics:
        """The statistics, with the curves and products that the search could use."""
        return self.score.statistics

    @property
    def dataset(self) -> Dataset:
        """The cleaned columns."""
        return self.statistics.dataset

    @cached_property
    def test(self) -> CITest:
        """The careful tests."""
        return CITest(self.statistics)

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The pairs (parent, child)."""
        return [(parent, child) for child, family in enumerate(self.families) for parent in family]

    @cached_property
    def dag(self) -> Dag:
        """The graph, on every column of the table."""
        names = self.dataset.names
        return Dag([(names[a], names[b]) for a, b in self.edges], self.dataset.nodes)

    @cached_property
    def pattern(self) -> Pattern:
        """The graph's equivalence class, or CPDAG."""
        return self.dag.pattern()

    @cached_property
    def _claims(self) -> list[Claim]:
        given = self.dataset.given  # another member of the class might point into these
        return list(claims_of(self.dag if given else self.pattern, self.dataset.index, given))

    @cached_property
    def misfit(self) -> Misfit:
        """How far the pairs that the graph leaves out are from independent."""
        return misfit_of(self.pattern, self._claims, self.statistics)

    @cached_property
    def examination(self) -> Examination:
        """The fit check of the class."""
        dispersion = max(self.misfit.dispersion, self.score.dispersion)
        return Examination(self.pattern, self._claims, self.statistics, dispersion)
