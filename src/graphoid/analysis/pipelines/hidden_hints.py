"""Signs of a hidden cause in a DAG that was learned as if there were none.

Both signs are coincidences that the DAG needs and a hidden cause explains. A dense graph has such
coincidences by chance, so each must be closer the more places there were to look for it.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from math import sqrt

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.discovery.search.learned import Learned
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.citests.tetrads import excess
from graphoid.stats.sufficient.columns import gram_matrix, unit_rows
from graphoid.stats.sufficient.statistics import Statistics

_MOST_TRIANGLES = 12  # among more, some effect always cancels by chance
_MOST_QUARTETS = 300
_MOST_WITNESSES = 40
_SCORED_ROWS = 10_000
_CANCELLED = 0.025  # the most that is left of an effect, times the number of triangles
_UNSEEN, _SEEN, _GROWN = 0.01, 1e-4, 2.5  # p-values and a ratio: a cancelled effect, and its return
_FITS, _WITNESS_FITS = 9, 11  # the χ² that a true tetrad rarely passes, among three or among more
_HOLDING = 0.02  # the least share of the quartets whose tetrads hold
# Of each member of a quartet: the three others, and the same turned round, which makes their pairs.
_OTHER_PAIRS = (np.arange(4)[:, None] + np.array([[[1, 2, 3]], [[2, 3, 1]]])) % 4


def hidden_cause_notes(learned: Learned) -> Iterator[Note]:
    """At most one note on a hidden factor, and one on a pair with a hidden common cause."""
    statistics, parents = learned.statistics, [set(family) for family in learned.families]
    around = [set(family) for family in parents]
    for parent, child in learned.edges:
        around[parent].add(child)
    if indicators := _indicators(statistics, parents, around):
        names = tuple(sorted(statistics.dataset.names[v] for v in indicators))
        yield Note(
            "hidden-factor",
            f"{listed(names)} are related as if one hidden variable caused them all, so the edges "
            "among them may be spurious. Try --structure latent-tree.",
            names,
        )
    if pair := _conflict(statistics, parents, around):
        a, b = sorted(statistics.dataset.names[v] for v in pair)
        yield Note(
            "hidden-cause",
            f"The data point the link between {quote(a)} and {quote(b)} both ways, as a hidden "
            "cause of both would. Edges near them may be spurious. Try --structure pag.",
            (a, b),
        )


def _conflict(
    statistics: Statistics, parents: Sequence[set[int]], around: Sequence[set[int]]
) -> tuple[int, int] | None:
    """Find b and c in a -> b <-> c <- d, where step 4 directs b -- c both ways.

    A DAG can only draw that as b -> c, with an edge a -> c that cancels a's effect through b.
    """
    shapes = (
        (a, b, c)
        for c, family in enumerate(parents)
        for b in sorted(family)
        if family - around[b] - {b}
        for a in sorted(family & around[b])
    )
    triangles = list(islice(shapes, 8 * _MOST_TRIANGLES))
    places = len({frozenset(triangle) for triangle in triangles})
    if not 0 < places <= _MOST_TRIANGLES:
        return None
    questions = [Question(c, sorted(parents[c] - {a, b}), np.array([a])) for a, b, c in triangles]
    questions += [
        Question(c, [*given, b], a)
        for (c, given, a), (_, b, _) in zip(questions, triangles, strict=True)
    ]
    found = deviances(statistics, questions)
    least = 0.5 / sqrt(statistics.dataset.independent_rows)  # half of an effect's standard error
    p_alone, p_given_b = found.p_values.reshape(2, -1)
    alone, given_b = np.maximum(found.effects, least).reshape(2, -1)
    cancelled = (p_alone > _UNSEEN) & ((places == 1) | (alone * places < _CANCELLED))
    returns = (p_given_b < _SEEN) & (given_b > _GROWN * alone)
    signs = np.flatnonzero(cancelled & returns & found.freedom.reshape(2, -1).all(axis=0))
    return triangles[signs[0]][1:] if len(signs) else None


def _correlations(statistics: Statistics, variables: Sequence[int]) -> Floats:
    """Straight-line correlations, with categories read as their codes."""
    if max(variables) < statistics.dataset.amounts:
        return statistics.moments.gram[np.ix_(variables, variables)]
    values = statistics.dataset.values[variables, :_SCORED_ROWS]
    seen = ~np.isnan(values)
    correlations = gram_matrix(unit_rows(values))
    if not seen.all():  # a missing cell has shrunk each product
        together = gram_matrix(seen.astype(float)).clip(1)
        correlations *= np.sqrt(np.outer(together.diagonal(), together.diagonal())) / together
    return correlations


def _quartets(parents: Sequence[set[int]], around: Sequence[set[int]]) -> Iterator[tuple[int, ...]]:
    """Sets of four with at most one edge missing."""
    for child, family in enumerate(parents):
        for parent in sorted(family):
            for pair in combinations(sorted(around[child] & around[parent])[:5], 2):
                yield tuple(sorted((child, parent, *pair)))


def _indicators(
    statistics: Statistics, parents: Sequence[set[int]], around: Sequence[set[int]]
) -> list[int]:
    """Four or more densely linked variables whose tetrad constraints hold."""
    quartets = list(dict.fromkeys(islice(_quartets(parents, around), 6 * _MOST_QUARTETS)))
    if not quartets:
        return []
    quartets = quartets[:_MOST_QUARTETS]
    members = {v for quartet in quartets for v in quartet}
    used = sorted(members.union(*(around[v] for v in members)))
    at, matrix = {v: i for i, v in enumerate(used)}, _correlations(statistics, used)
    rows, scarcity = float(statistics.dataset.independent_rows), statistics.moments.scarcity
    if max(used) >= statistics.dataset.amounts:
        rows = min(rows, _SCORED_ROWS)
    if len(scarcity):
        rows /= float(np.median(scarcity[np.ix_(used, used)]))

    quads = np.array([[at[v] for v in quartet] for quartet in quartets]).T
    holding = quads[:, _one_factor(matrix, quads, rows)]
    if holding.shape[1] < _HOLDING * len(quartets):
        return []
    for quad in holding.T[:10]:
        others = {at[other] for v in quad for other in around[used[v]]}.difference(quad)
        witnesses = np.array(sorted(others)[:_MOST_WITNESSES], int)
        # Any other variable must meet at least three of the four through the factor alone.
        joins = np.zeros(len(witnesses), int)
        misfit = np.full(len(witnesses), np.inf)
        for trio in combinations(quad, 3):
            trial = np.vstack([np.repeat(np.array(trio)[:, None], len(witnesses), 1), witnesses])
            misfit = np.minimum(misfit, _misfit(matrix, trial, rows))
            joins += _one_factor(matrix, trial, rows)
        if (misfit < _WITNESS_FITS).all():
            return sorted(used[v] for v in (*quad, *witnesses[joins >= 3]))
    return []


def _misfit(matrix: Floats, quads: Ints, rows: float) -> Floats:
    """The largest χ² among each quartet's three tetrads."""
    stacked = np.hstack([quads[order,] for order in ((3, 0, 2, 1), (3, 1, 0, 2), (3, 2, 1, 0))])
    blocks = matrix[stacked[:, None], stacked[None]][..., None, None]
    largest: Floats = excess(blocks, np.array(rows)).statistic.reshape(3, -1).max(axis=0)
    return largest


def _one_factor(matrix: Floats, quads: Ints, rows: float) -> Flags:
    """Whether the tetrads hold, and no member explains how the others are related."""
    holds: Flags = _misfit(matrix, quads, rows) < _FITS
    own, (a, b) = quads[:, None], quads[_OTHER_PAIRS]
    with_a, with_b = matrix[a, own], matrix[b, own]
    through, spread = with_a * with_b, (1 - with_a**2) * (1 - with_b**2)
    left = (matrix[a, b] - through) * np.sign(through) * np.sqrt(rows / spread.clip(1e-9))
    holds &= ((left.min(axis=1) > 2) & (left.max(axis=1) > 4)).all(axis=0)
    holds &= (with_a**2).min(axis=(0, 1)) * rows > 16
    return holds
