"""A latent tree by grouping on a spanning tree (Choi, Tan, Anandkumar and Willsky, 2011).

The spanning tree is the latent tree with each hidden node merged into its closest observed one. So
each neighbourhood is grouped by itself into hidden nodes of three edges. Sampling error is then
handled by swapping misplaced branches, and by merging away every hidden node that is not needed.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from math import comb, log
from typing import TypeAlias

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.special import chdtrc, chdtri

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core._runtime.progress import announce
from graphoid.discovery.latent.forest import Forest, Link
from graphoid.graphs.spanning import spanning_forest
from graphoid.stats.citests.tetrads import Correlations, determinants, excess, standardised

# The observed variables that speak for four branches: two at one end of an edge, two at the other.
Quartet: TypeAlias = tuple[tuple[int, ...], ...]

_ROUNDS = 3
_SWEEPS = 8
_DISCOUNT = 0.7  # on the price, where nearly every candidate has proved to be a hidden node
# The shares of the price at which merges into observed and into hidden nodes are made, in turn.
_SHARES = (0.1, 0.0), (0.4, 0.0), (0.7, 0.1), (1.0, 0.4), (1.0, 1.0)
_CLEAR = 30  # times the price: no heavy tail explains that much


class Grouping:
    """The search, whose result is ``forest``."""

    def __init__(self, correlations: Correlations) -> None:
        self._data, size = correlations, len(correlations.blocks)
        self._pooled = int(np.clip(correlations.rows // 200, 4, 10))
        self._price = min(log(correlations.rows) / 2, 8) + 2 * log(max(size, 2)) + 1.5
        self._blocks, self._misfit = cache(self._pooled_blocks), cache(self._misfit_of)
        self.forest = Forest(size)
        self._span()
        before, kept = None, 0
        for _ in range(_ROUNDS):
            announce("Looking for hidden variables")
            for node in list(self.forest.around):
                self._group(node)
            for _ in range(_SWEEPS):
                if not sum(self._swap(a, b) for a, b in self.forest.edges()):
                    break
            self._prune(self._price * (1 - _DISCOUNT * kept / (size + 3)))
            kept = len(self.forest.around) - size
            if before == (before := self._outline()):
                break

    def _outline(self) -> list[list[int]]:
        """What the forest looks like, whatever numbers its hidden nodes have."""
        size = self.forest.size
        return sorted(
            sorted(min(v, size) for v in (node, *others))
            for node, others in self.forest.around.items()
        )

    def _threshold(self, price: float) -> float:
        """The statistic that is as unlikely as ``price`` is on one degree of freedom."""
        return float(chdtri(self._data.width**2, chdtrc(1, min(price, 1000))))

    def _span(self) -> None:
        """The maximum spanning forest, over the pairs that are clearly dependent."""
        data, size = self._data, self.forest.size
        shared, threshold = (data.blocks**2).sum(axis=(2, 3)), self._threshold(self._price + 5)
        if len(data.scarcity):
            shared[shared * data.rows / data.scarcity < threshold] = 0
        shared = np.where(shared * data.rows < threshold, 0, shared.round(12))
        pairs = np.flatnonzero(np.triu(shared, 1))
        strongest_first = pairs[np.argsort(-shared.flat[pairs], kind="stable")]
        links = (divmod(int(pair), size) for pair in strongest_first)
        for a, b in islice(spanning_forest(links), size - 1):
            self.forest.join(a, b)

    def _group(self, node: int) -> None:
        """Group a node's branches in pairs, those that share the longest path from a witness first.

        For witness w, that path's length is (d(w,i) + d(w,j) - d(i,j)) / 2.
        """
        forest = self.forest
        branches = sorted(forest.around[node])
        if len(branches) < (4 if forest.hidden(node) else 2):
            return
        speakers = [forest.nearest(node, [branch], 1)[0] for branch in branches]
        close, witness = np.abs(self._data.closeness[np.ix_(speakers, speakers)]), node
        if forest.hidden(node):
            at = int(close.sum(axis=1).argmax())
            witness, close = speakers.pop(at), np.delete(np.delete(close, at, 0), at, 1)
            del branches[at]
        reach = np.abs(self._data.closeness[witness, speakers]) + 1e-9
        shared = (close / reach / reach[:, None])[np.triu_indices(len(reach), 1)]
        pairs = linkage((shared.max() - shared).round(10), "average")[:, :2].astype(int).tolist()
        for pair in pairs[: -1 if forest.hidden(node) else None]:
            branches.append(forest.add(node))
            for member in pair:
                forest.move(branches[member], node, branches[-1])

    def _halves(self, node: int, other: int) -> Quartet:
        """Two independent views of a node from its side of an edge. An observed node is both."""
        if not self.forest.hidden(node):
            return (node,), (node,)
        branches = sorted(self.forest.around[node] - {other})[: 4 * self._pooled]
        return tuple(self.forest.nearest(node, branches[i::2], self._pooled) for i in (0, 1))

    def _quartet(self, a: int, b: int) -> Quartet:
        return self._halves(a, b) + self._halves(b, a)

    def _pooled_blocks(self, quartet: Quartet) -> tuple[Ints, Floats, Floats]:
        """Make one variable of each group, weighting members by their tie to the other groups.

        Any sum over a branch behaves as one leaf of it, with less noise than its members. Return
        the columns used, the weights, and the blocks of correlations between the four sums.
        """
        data, width = self._data, self._data.width
        columns = data.columns([v for group in quartet for v in group])
        matrix = data.matrix[columns[:, None], columns]
        starts = np.cumsum([0, *map(len, quartet)]) * width
        weights: Floats = np.zeros((4, width, len(columns)))
        for i, group in enumerate(quartet):
            own = slice(starts[i], starts[i + 1])
            if len(group) == 1:
                weights[i, :, own] = np.eye(width)
            else:
                leaders = [starts[j] + k for j in range(4) if j != i for k in range(width)]
                ties = np.linalg.svd(matrix[own, leaders], full_matrices=False)[0][:, :width]
                slopes = np.linalg.solve(matrix[own, own] + 0.02 * np.eye(len(ties)), ties)
                # A slope against the member's own tie comes from noise or from a collider.
                agrees = (slopes * ties).reshape(len(group), -1).sum(axis=1) > 0
                weights[i, :, own] = slopes.T * agrees.repeat(width)
        weights = standardised(weights, matrix)
        flat = weights.reshape(4 * width, -1)
        return columns, weights, (flat @ matrix @ flat.T).reshape(4, width, 4, width).swapaxes(1, 2)

    def _products(self, quartet: Quartet) -> tuple[float, float, float]:
        """ρρ for the three ways to pair the groups. A tree's own pairing has the largest."""
        r = determinants(self._blocks(quartet)[2]).tolist()
        return r[0][1] * r[2][3], r[0][2] * r[1][3], r[0][3] * r[1][2]

    def _swap(self, a: int, b: int) -> bool:
        """Exchange two branches across an edge between hidden nodes, if they pair better so."""
        forest = self.forest
        if not forest.hidden(a) or b not in forest.around[a]:
            return False
        quartet = self._quartet(a, b)
        best = int(np.abs(self._products(quartet)).argmax())
        if not best:
            return False
        swapped = tuple(quartet[i] for i in (0, best + 1, 4 - best, 1))
        if not self._tied(swapped) or self._misfit(swapped) < self._threshold(1):
            return False
        mine, theirs = sorted(forest.around[a] - {b})[1], sorted(forest.around[b] - {a})[best - 1]
        forest.move(mine, a, b)
        forest.move(theirs, b, a)
        return True

    def _rows(self, quartet: Quartet) -> Floats:
        return self._data.shared_rows(np.array([group[0] for group in quartet]))

    def _tied(self, quartet: Quartet) -> bool:
        """Whether the groups at each end are more closely related than one shared node explains."""
        own, *crossed = self._products(quartet)
        return abs(own) > max(map(abs, crossed)) and own * sum(crossed) > 0

    def _misfit_of(self, quartet: Quartet) -> float:
        """The evidence against an edge's two ends being one node, as a χ² statistic."""
        columns, weights, blocks = self._blocks(quartet)
        found = []
        for order in ([2, 3, 0, 1], [2, 3, 1, 0])[: 1 if quartet[0] == quartet[1] else 2]:
            turned = blocks[np.ix_(order, order)]
            statistic = float(excess(turned, self._rows(quartet)).statistic)
            if self._price / 3 < statistic < _CLEAR * self._price:
                flat = weights[order].reshape(-1, len(columns))
                statistic /= self._data.inflation(columns, flat, turned)
            found.append(statistic)
        return min(sum(found) / len(found), 1.5 * min(found))

    def _prune(self, price: float) -> None:
        """Merge away the hidden nodes that are not needed.

        The clearest merges come first, and those into observed nodes, whose test is sharper. Last
        go the edges at which something is amiss that a hidden node does not mend.
        """
        settled: set[tuple[int, int]] = set()
        for observed, hidden in _SHARES:
            while self._merge(price, observed, False, settled) or self._merge(
                price, hidden, True, settled
            ):
                pass
        while self._merge(price, 1, False, None) or self._merge(price, 1, True, None):
            pass

    def _merge(
        self, price: float, share: float, hidden: bool, settled: set[tuple[int, int]] | None
    ) -> bool:
        """Merge hidden nodes into hidden or observed neighbours, at a share of the price.

        ``settled`` collects edges that need no second look. The last passes have none.
        """
        forest, merged, strict = self.forest, False, settled is None
        edges = [
            (a, b)
            for a, b in forest.edges()
            if forest.hidden(b) and forest.hidden(a) == hidden and (a, b) not in (settled or ())
        ]
        for first, a, b in sorted((self._misfit(self._quartet(a, b)), a, b) for a, b in edges):
            if settled is not None and first > 5 * self._threshold(price):
                settled.add((a, b))
            elif b in forest.around.get(a, ()):
                # Among many branches, some division into two groups always looks good by chance.
                mine, theirs = (len(forest.around[v]) - 1 for v in (a, b))
                bar = self._threshold(share * (price + log(comb(mine + theirs, theirs))))
                if first < bar or strict:
                    quartet = self._quartet(a, b)
                    if self._misfit(quartet) < bar or (strict and not self._tied(quartet)):
                        forest.merge(a, b)
                        merged = True
        return merged

    def links(self) -> Iterator[Link]:
        """The edges. A hidden node takes the sign of the observed node that is nearest to it."""
        data, forest = self._data, self.forest
        anchor = {v: forest.nearest(v, [v], 1)[0] for v in range(forest.size)}
        anchor |= {
            v: forest.nearest(v, around, 1)[0]
            for v, around in forest.around.items()
            if forest.hidden(v)
        }
        for a, b in forest.edges():
            quartet = self._quartet(a, b)
            own, *crossed = map(abs, self._products(quartet))
            size = min(1.0, sum(crossed) / 2 / max(own, 1e-300)) ** (0.5 / data.width)
            across = (self._blocks(quartet)[2][0, 2] ** 2).sum() * self._rows(quartet)
            sign = -1 if data.closeness[anchor[a], anchor[b]] < 0 else 1
            yield Link(a, b, sign * size, float(chdtrc(data.width**2, across)))
