"""A dataset with its sufficient statistics. They add up over the parts of a large table."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core._runtime.progress import announce
from graphoid.core.errors import LimitError
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.counts import count_table, pack
from graphoid.stats.sufficient.em import FEW_MISSING
from graphoid.stats.sufficient.imputation import by_values, drawn_amounts, drawn_categories
from graphoid.stats.sufficient.moments import Summed, moments_of, summarise_table
from graphoid.stats.sufficient.summary import NO_COUNTS, PIVOT, Counts, Mixed, Moments, Whitened
from graphoid.stats.sufficient.terms import Terms, indicated_levels
from graphoid.tables.table import Covariance, Table

EM_STEPS = 3  # of drawing the missing categories. Later ones rarely change an edge.
MOST_GRAM_COLUMNS = 32_000  # such a matrix takes 8 GB
MOST_BITS = 64_000_000_000  # rows times levels, which also take 8 GB


@dataclass(frozen=True, eq=False)
class Statistics:
    """``summed`` has the columns of ``terms``, and none if every variable is categorical.

    ``counts`` is empty unless two variables are categorical. ``filled`` is the dataset's values
    with a draw for each missing cell. ``outcomes`` remembers the tests of the fit check, which no
    term changes.
    """

    dataset: Dataset
    terms: Terms
    summed: Summed
    counts: Counts
    executor: Executor | None = None
    filled: Floats | None = None
    outcomes: dict[object, Any] = field(default_factory=dict, init=False)

    @property
    def moments(self) -> Moments:
        """The correlations of the terms' columns."""
        return self.summed.moments

    @property
    def is_linear(self) -> bool:
        """Whether one correlation matrix of the variables themselves says everything."""
        return len(self.moments.gram) == self.dataset.size and not self.counts.rows

    @cached_property
    def filled_counts(self) -> Counts:
        """The counts with the missing categories drawn, where that has been done."""
        if self.filled is None or not self.lacks_categories:
            return self.counts
        return pack([self.filled], self.dataset.levels, self.filled.shape[1])

    @cached_property
    def lacks_categories(self) -> bool:
        """Whether enough categories are missing that the complete rows could mislead."""
        shares = self.dataset.missing_shares[self.dataset.amounts :]
        return not self.counts.complete and bool(shares.max() > FEW_MISSING)

    def summary(self, counts: Counts) -> Moments | Mixed:
        """What kernels take. Without ``counts``, categories act through their indicators alone."""
        dataset, terms, moments = self.dataset, self.terms, self.moments
        if dataset.inflation:
            moments = moments._replace(inflation=dataset.inflation.factors)
        if len(moments.gram) == dataset.size and not counts.rows:
            return moments
        pairs = np.array(terms.pairs, np.int64).reshape(-1, 2)
        sizes = dataset.size, dataset.amounts, int(np.count_nonzero(dataset.levels <= 2))
        return Mixed(moments, counts, self._whitened, terms.blocks, pairs, terms.allowed, *sizes)

    @cached_property
    def _whitened(self) -> Whitened:
        gram, size = self.moments.gram, self.dataset.size
        first = self.terms.first_wide if len(gram) else size
        starts = self.terms.blocks[first : size + 1]
        shares, log_dets = np.empty((len(gram), starts[-1] - starts[0])), np.empty(size - first)
        for i, (start, end) in enumerate(pairwise(starts.tolist())):
            variances, directions = np.linalg.eigh(gram[start:end, start:end])
            scales = np.where(variances > PIVOT, variances, np.inf) ** -0.5
            shares[:, start - starts[0] : end - starts[0]] = gram[:, start:end] @ (
                directions * scales
            )
            log_dets[i] = np.log(variances.clip(PIVOT)).sum()
        return Whitened(first, shares, log_dets)

    def with_terms(self, terms: Terms) -> Self:
        """The statistics for other terms. The rows are read again only for new columns."""
        changed = replace(self, terms=terms)
        if not terms.has_columns_of(self.terms):
            changed = replace(changed, summed=_moments(self.dataset, terms, self.executor))
        changed.outcomes.update(self.outcomes)
        return changed

    def imputed(self, parents: Sequence[Sequence[int]], rng: np.random.Generator) -> Self:
        """One step of stochastic EM: draw the missing cells, the categories from a graph."""
        dataset = self.dataset
        if not (self.lacks_categories or len(self.moments.scarcity)):
            return self
        announce("Drawing missing cells")
        order = by_values(dataset.values)
        values = dataset.values[:, order]
        if self.filled is None:
            filled = drawn_amounts(values, self.terms, self.summed, rng)
        else:
            filled = self.filled[:, order]
        if dataset.amounts < dataset.size:
            filled = drawn_categories(values, filled, dataset.levels, parents, rng)
        return replace(self, filled=np.take(filled, order.argsort(), axis=1))


def summarise(dataset: Dataset, executor: Executor | None = None) -> Statistics:
    """Add up the statistics for straight lines and for categories."""
    categories = range(dataset.amounts, dataset.size)
    terms = Terms(dataset.size, {v: indicated_levels(dataset.values[v]) for v in categories})
    counts, table = NO_COUNTS, dataset.source
    if isinstance(table, Table) and (len(categories) > 1 or not dataset.amounts):
        _check_size(int(dataset.levels.sum()) * table.rows, MOST_BITS, "rows times levels")
        counts = count_table(table, dataset.values, dataset.scale, dataset.levels, executor)
    return Statistics(dataset, terms, _moments(dataset, terms, executor), counts, executor)


def _moments(dataset: Dataset, terms: Terms, executor: Executor | None) -> Summed:
    source = dataset.source
    if not dataset.amounts:
        return moments_of(np.zeros((0, 0)), np.zeros(0), source.rows, source.rows)
    if isinstance(source, Covariance):
        chosen, spread = dataset.scale.source, dataset.scale.spread
        matrix = source.matrix[np.ix_(chosen, chosen)] / spread / spread[:, None]
        return moments_of(matrix, np.zeros(dataset.size), source.rows, source.rows)
    _check_size(terms.blocks[-1], MOST_GRAM_COLUMNS, "continuous columns and levels")
    return summarise_table(source, dataset.values, terms, dataset.scale, executor)


def _check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise LimitError(
            f"The table has {size:,} {what}, and the limit is {most:,}. "
            "Choose fewer columns, or merge rare levels."
        )
