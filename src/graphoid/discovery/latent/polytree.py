"""A polytree with hidden nodes from an exact Gaussian correlation matrix.

In a polytree, a correlation is the product of those along the path, or 0 across a collider.
So the descendants of each root form a latent tree, and are a maximal set of correlated variables.
Those trees are grown into each other one variable at a time. Two edges meet head to head exactly
when none of the trees holds both.
"""

from collections.abc import Iterator
from graphlib import TopologicalSorter
from itertools import pairwise
from math import copysign, prod, sqrt
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.discovery.latent.forest import Forest, Link

# What is taken for 0, and the error allowed in a correlation, for ever fewer exact digits.
_PRECISIONS = (0.0, 1e-15), (1e-15, 1e-15), (1e-13, 1e-13), (1e-10, 1e-10), (1e-6, 1e-6)


class LatentPolytree(NamedTuple):
    """A skeleton, and its edges from parent to child in one member of the class."""

    forest: Forest
    links: list[Link]


class _NoPolytree(Exception):
    """The matrix is not a polytree's, to the precision tried."""


def exact_polytree(matrix: Floats) -> LatentPolytree | None:
    """The polytree with the fewest hidden nodes that has these correlations, if any has."""
    for zero, error in _PRECISIONS:
        try:
            return _Growth(matrix, np.abs(matrix) > zero, error).polytree()
        except _NoPolytree:
            continue
    return None


def _insertion_order(related: Flags) -> Iterator[tuple[int, Ints]]:
    """Maximum cardinality search: each variable, and the earlier ones that it is related to."""
    placed, counts = np.zeros(len(related), bool), np.zeros(len(related), int)
    for _ in related:
        node = int(np.where(placed, -1, counts).argmax())
        yield node, np.flatnonzero(placed & related[node])
        placed[node] = True
        counts += related[node]


class _Growth:
    def __init__(self, matrix: Floats, related: Flags, error: float) -> None:
        self._matrix, self._error = matrix, error
        self._forest, self._along = Forest(len(matrix)), dict[frozenset[int], float]()
        self._cliques: list[list[int]] = []
        for node, earlier in _insertion_order(related):
            if self._cliques and len(earlier) == len(self._cliques[-1]):
                self._cliques.pop()
            self._cliques.append([*earlier.tolist(), node])
            if len(earlier):
                self._insert(node, earlier)

    def _join(self, a: int, b: int, correlation: float) -> None:
        self._forest.join(a, b)
        self._along[frozenset((a, b))] = correlation

    def _path(self, start: int, end: int) -> list[int]:
        back = {}
        for node, back[node] in self._forest.walk([start]):
            if node == end:
                path = [end]
                while path[-1] != start:
                    path.append(back[path[-1]])
                return path[::-1]
        raise _NoPolytree

    def _insert(self, new: int, earlier: Ints) -> None:
        """Hang a variable where the path to it from its closest relative leaves the tree."""
        forest, size = self._forest, np.abs(self._matrix[new, earlier])
        near = int(earlier[size.argmax()])
        between = np.abs(self._matrix[near, earlier])
        if not between.all():
            raise _NoPolytree
        offsets = np.log(size / size.max() / between) / 2
        doubts = 8 * self._error * (1 / size + 1 / between) + 1e-11
        far = int((offsets - doubts).argmax())
        wanted, doubt = float(np.exp(-offsets[far])), float(doubts[far])

        point, reached = near, 1.0  # and its correlation with the closest relative
        for here, there in pairwise(self._path(near, int(earlier[far]))):
            if abs(reached) < wanted * (1 + doubt):
                break
            point, step = there, self._along[frozenset((here, there))]
            if abs(reached * step) < wanted * (1 - doubt):
                point, part = forest.add(), wanted / abs(reached)
                forest.cut(here, there)
                self._join(here, point, part)
                self._join(point, there, step / part)
                step = part
            reached *= step
        rest = float(self._matrix[near, new]) / reached
        if abs(rest) > 1 + 2 * doubt:
            raise _NoPolytree
        if abs(rest) < 1 - 2 * doubt or not forest.hidden(point):
            self._join(point, new, rest)
            return
        for other in forest.around[point]:
            self._along[frozenset((new, other))] = self._along[frozenset((point, other))] * rest
        forest.merge(new, point)

    def _heads(self) -> set[tuple[int, int]]:
        """The arrows (parent, child) that meet head to head."""
        forest = self._forest
        below = {node: np.zeros(len(self._cliques), int) for node in forest.around}
        for i, clique in enumerate(self._cliques):
            for node in clique:
                below[node][i] = 1
        totals, trees = np.array([len(clique) for clique in self._cliques]), {}
        for node, above in reversed(list(forest.walk(forest.around))):
            if above >= 0:
                below[above] += below[node]
                trees[node, above] = trees[above, node] = (below[node] > 0) & (below[node] < totals)
        heads = set[tuple[int, int]]()
        for node, around in forest.around.items():
            if others := sorted(around):
                held = np.array([trees[node, other] for other in others], np.float32)
                heads.update((others[i], node) for i in np.flatnonzero((held @ held.T == 0).any(1)))
        return heads

    def polytree(self) -> LatentPolytree:
        """Direct the edges, and make sure that they give the matrix back."""
        forest, heads, sources = self._forest, self._heads(), set[int]()
        for a, b in forest.edges():
            if {(a, b), (b, a)} <= heads:  # step 4's conflict: a hidden cause of both
                whole, source = self._along[frozenset((a, b))], forest.add()
                forest.cut(a, b)
                self._join(source, a, sqrt(abs(whole)))
                self._join(source, b, copysign(sqrt(abs(whole)), whole))
                heads = heads - {(a, b), (b, a)} | {(source, a), (source, b)}
                sources.add(source)
        for head in heads:
            forest.cut(*head)
        roots = [*sorted(child for _, child in heads), *sorted(forest.around, reverse=True)]
        arrows = heads | {(above, node) for node, above in forest.walk(roots) if above >= 0}
        for head in heads:
            forest.join(*head)
        self._verify(arrows)
        signs = self._signs()
        return LatentPolytree(
            forest,
            [
                Link(a, b, None if a in sources else self._along[frozenset((a, b))] * sign)
                for a, b in sorted(arrows)
                for sign in [signs[a] * signs[b]]
            ],
        )

    def _signs(self) -> dict[int, float]:
        """The flips that give each hidden node the sign of the observed node nearest to it."""
        forest, signs = self._forest, dict.fromkeys(self._forest.around, 1.0)
        for node in filter(forest.hidden, signs):
            path = self._path(node, forest.nearest(node, forest.around[node], 1)[0])
            signs[node] = copysign(1, prod(self._along[frozenset(s)] for s in pairwise(path)))
        return signs

    def _verify(self, arrows: set[tuple[int, int]]) -> None:
        """Rebuild the matrix from parents to children."""
        parents: dict[int, list[int]] = {node: [] for node in self._forest.around}
        for parent, child in sorted(arrows):
            parents[child].append(parent)
        at = {node: i for i, node in enumerate(TopologicalSorter(parents).static_order())}
        implied = np.eye(len(at))
        for node, i in at.items():
            for parent in parents[node]:
                implied[i, :i] += self._along[frozenset((node, parent))] * implied[at[parent], :i]
            implied[:i, i] = implied[i, :i]
        observed = [at[v] for v in range(self._forest.size)]
        gap = np.abs(implied[np.ix_(observed, observed)] - self._matrix).max()
        if not gap < 1e-9 + 100 * self._error:
            raise _NoPolytree
