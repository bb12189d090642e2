"""The score that a search optimises: sufficient statistics, and the penalty for an edge.

It is the extended BIC (Chen and Chen, 2008) at an effective number of rows.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import log
from typing import Any, Self, TypeVar

import numpy as np

from graphoid.core._runtime.kernels import Flags, Ints, interpreted, lean_kernel
from graphoid.stats.scores.custom import Custom, LocalScore
from graphoid.stats.scores.dispatch import Summary, family_cost
from graphoid.stats.scores.workspace import (
    MOST_PARENTS,
    REFUSED,
    Penalty,
    Workspace,
    new_workspace,
)
from graphoid.stats.sufficient.counts import pack
from graphoid.stats.sufficient.screening import NONE_APART
from graphoid.stats.sufficient.statistics import Statistics

T = TypeVar("T")

_SPARSITY = 2.5  # times ln p: the prior that few of the pairs are edges
_PARAMETER, _CELL = 3.0, 1.0  # chosen on simulations and on the public networks
_FEWEST_ROWS = 8  # with no more rows than this, no two categories can show a link
_THINNED = 4  # counts of this many times the sample's rows are first searched on the sample


def penalty_for(rows: float, sparsity: float) -> Penalty:
    """An edge costs more with more rows, as in BIC, and with the prior odds against it."""
    table_edge = max(sparsity, log(rows)) * rows / max(rows - _FEWEST_ROWS, 0.01)
    return Penalty(log(rows) + sparsity, _PARAMETER, table_edge, _CELL)


@dataclass(frozen=True, eq=False)
class Score:
    """``dispersion`` is the number of rows over the effective number, and ``factor`` the user's.

    Both multiply the penalty. With a ``custom`` score the statistics only serve the checks.
    """

    statistics: Statistics
    factor: float = 1.0
    custom: Custom | None = None
    dispersion: float = 1.0
    sparsity: float | None = None  # twice the log odds against an edge, in place of the usual

    @classmethod
    def of(cls, statistics: Statistics, factor: float = 1.0, own: LocalScore | None = None) -> Self:
        """The built-in score, or the user's ``own``."""
        return cls(
            statistics, factor, None if own is None else Custom(own, statistics.dataset.names)
        )

    @property
    def size(self) -> int:
        """The number of variables."""
        return self.statistics.dataset.size

    @property
    def rows(self) -> int:
        """The rows of the table, or as many independent ones as they are worth."""
        return self.statistics.dataset.independent_rows

    @cached_property
    def summary(self) -> Summary:
        """What the kernels take."""
        return self.custom or self.statistics.summary(self.statistics.filled_counts)

    @cached_property
    def penalty(self) -> Penalty:
        """What an edge costs, in the deviance of all the rows."""
        scale = self.factor * self.dispersion
        usual = _SPARSITY * log(max(self.size, 2))
        sparsity = usual if self.sparsity is None else self.sparsity
        return penalty_for(self.rows / self.dispersion, sparsity).times(scale)

    @property
    def is_linear(self) -> bool:
        """Whether a family costs little to score, as in a plain correlation matrix."""
        return not self.custom and self.statistics.is_linear

    @property
    def work(self) -> float:
        """About the nanoseconds that trying one parent takes."""
        return 40.0 if self.is_linear else max(self.statistics.counts.rows / 5, 1000.0)

    @cached_property
    def triples(self) -> Ints:
        """Rows of a child and two variables that may matter to it only together."""
        triples = self.statistics.terms.triples
        turned = [(*triple[i:], *triple[:i]) for triple in triples for i in range(3)]
        return np.array(turned, np.int64).reshape(-1, 3)

    @cached_property
    def apart(self) -> Flags:
        """The pairs that the search's first guesses pass by. It may be empty."""
        if self.custom or self.is_linear:
            return NONE_APART
        apart, allowed = self.statistics.dataset.apart, self.statistics.terms.allowed
        return apart & (allowed == 0) if len(apart) and len(allowed) else apart

    def thinned(self) -> Self | None:
        """The score of the sample's rows, if counting all the rows is much slower."""
        statistics = self.statistics
        values, levels = statistics.dataset.values, statistics.dataset.levels
        if self.custom or statistics.filled_counts.rows <= _THINNED * values.shape[1]:
            return None
        counts = pack([values], levels, values.shape[1])
        return replace(self, statistics=replace(statistics, counts=counts))

    @property
    def memo_bits(self) -> int:
        """The size of a memo that holds the families of a whole search."""
        return min(20, 4 + 2 * self.size.bit_length())

    def run(self, kernel: Callable[..., T], *arguments: Any) -> T:
        """Call a kernel on the summary. A user's score is Python, so then the kernel is too."""
        if not self.custom:
            return kernel(self.summary, *arguments)
        with interpreted():
            return kernel(self.summary, *arguments)

    def workspace(self, memo_bits: int = 12) -> Workspace:
        """Scratch space for one thread."""
        return new_workspace(self.summary, self.penalty, memo_bits)


@lean_kernel
def _cost(summary: Summary, workspace: Workspace, child: int, parents: Ints) -> float:
    return float(family_cost(summary, workspace, child, parents))


class FamilyCosts(dict[tuple[str, frozenset[str]], float]):
    """Costs by name, for searches that are not compiled. Each is computed when first asked for."""

    def __init__(self, score: Score) -> None:
        self._score, self._workspace = score, score.workspace(1)

    def of(self, child: int, parents: Sequence[int]) -> float:
        """The cost of a family, by the variables' numbers."""
        if len(parents) > MOST_PARENTS:
            return REFUSED
        numbers = np.array(sorted(parents), np.int64)
        return self._score.run(_cost, self._workspace, child, numbers)

    def __missing__(self, family: tuple[str, frozenset[str]]) -> float:
        (child, parents), index = family, self._score.statistics.dataset.index
        self[family] = cost = self.of(index[child], [index[name] for name in parents])
        return cost

    def gain(self, child: str, other: str, given: frozenset[str]) -> float:
        """What ``other`` saves as one more parent, less its penalty."""
        return self[child, given] - self[child, given | {other}]
