"""How far a table is from fitting a graph exactly, as a factor on its χ² statistics.

Where a model is right, a pair that the graph leaves out has a χ² of about 1, however many the rows.
Measurement error, faint links and slight bends leave small dependences between many such pairs, and
their χ² grows with the rows. The table is then worth its rows over their mean χ², as in
quasi-likelihood (Wedderburn, 1974) and the coarsened posterior (Miller and Dunson, 2019).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from graphoid.diagnostics.claims import Claim
from graphoid.graphs.graph import Graph
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.sufficient.statistics import Statistics

FEWEST_EFFECTIVE_ROWS = 400  # these show a partial correlation of 0.18, which is no longer faint
_FEWEST_PAIRS, _MOST_PAIRS = 5, 500  # with fewer, one missing edge would pass for many small ones
_PAIRS_A_CLAIM = 12  # so that a hub's children do not make up all the pairs
_CAP = 6.0  # times the upper quartile, so that a few missing edges do not raise the mean
_LEAST = 1.5  # edges too weak to find give a smaller mean, even where the model is right
_CLEAR, _SUSPECT = 0.01, 0.1  # p-values. A suspicion costs only a second look.


class Misfit(NamedTuple):
    """The mean χ² a degree of freedom among the pairs two steps apart, where flaws show most."""

    mean: float
    pairs: int
    rows: int

    @property
    def dispersion(self) -> float:
        """The rows over the effective rows. It is exactly 1 unless the excess is clear."""
        return min(self.mean, self.rows / FEWEST_EFFECTIVE_ROWS) if self._exceeds(_CLEAR) else 1.0

    @property
    def is_suspect(self) -> bool:
        """Whether the excess is large enough to look into."""
        return self._exceeds(_SUSPECT)

    @property
    def is_measured(self) -> bool:
        """Whether the graph leaves out enough pairs to tell."""
        return self.pairs >= _FEWEST_PAIRS

    def _exceeds(self, level: float) -> bool:
        large = self.is_measured and self.mean > _LEAST and self.rows > FEWEST_EFFECTIVE_ROWS
        return large and bool(chdtrc(self.pairs, self.mean * self.pairs) < level)


def misfit_of(graph: Graph, claims: Sequence[Claim], statistics: Statistics) -> Misfit:
    """Measure some of the pairs that the claims concern."""
    dataset = statistics.dataset
    questions, asked = [], set[tuple[int, int]]()
    for child, given, others in claims[:: 1 + len(claims) // _MOST_PAIRS]:
        around = graph.adjacent(dataset.names[child])
        far = set[str]().union(*map(graph.adjacent, around))
        near = sorted([dataset.index.get(name, child) for name in far])
        fresh = [
            v for v in near if others[v] and (v, child) not in asked and (child, v) not in asked
        ]
        if fresh := fresh[:_PAIRS_A_CLAIM]:
            questions.append(Question(child, given, np.array(fresh)))
            asked.update([(child, v) for v in fresh])
        if len(asked) >= _MOST_PAIRS:
            break
    found = deviances(statistics, questions)
    tested = found.freedom > 0
    sizes = np.sort(found.statistic[tested] / found.freedom[tested].clip(1))
    if not len(sizes):
        return Misfit(1.0, 0, dataset.independent_rows)
    capped = np.minimum(sizes, _CAP * sizes[3 * (len(sizes) - 1) // 4])
    return Misfit(float(capped.mean()), len(sizes), dataset.independent_rows)
