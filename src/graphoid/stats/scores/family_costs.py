"""Family costs by name, for searches that are not compiled."""

import numpy as np

from graphoid.core._runtime.kernels import Ints, lean_kernel
from graphoid.stats.sample import Sample
from graphoid.stats.scores.dispatch import family_cost
from graphoid.stats.sufficient.summary import MOST_PARENTS, REFUSED, Desk, Summary, new_desk


@lean_kernel
def _cost(summary: Summary, desk: Desk, child: int, parents: Ints) -> float:
    return float(family_cost(summary, desk, child, parents))


class FamilyCosts(dict[tuple[str, frozenset[str]], float]):
    """``costs[child, parents]`` is computed when it is first asked for."""

    def __init__(self, sample: Sample) -> None:
        self._sample = sample
        self._desk = new_desk(sample.summary, sample.prices, 1)

    def __missing__(self, family: tuple[str, frozenset[str]]) -> float:
        (child, parents), index = family, self._sample.index
        cost = REFUSED
        if len(parents) <= MOST_PARENTS:
            numbers = np.array(sorted([index[name] for name in parents]), np.int64)
            cost = _cost(self._sample.summary, self._desk, index[child], numbers)
        self[family] = cost
        return cost

    def gain(self, child: str, other: str, given: frozenset[str]) -> float:
        """What ``other`` saves as one more parent, less its price."""
        return self[child, given] - self[child, given | {other}]
