"""Tests for columns that other columns determine: copies and sums.

Given its copy, a variable is independent of everything, so a search that kept both would lose
real edges.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.stats.sufficient.columns import complete, gram_matrix, unit_rows

_COPY = 1e-6  # the share of a copy's variance that may be its own, from rounding
_EXACT = 1e-8  # the same for a sum
_ROUNDED = 1e-3  # and for a sum of a few values each, such as a rounded mean of scores
_MOST_CROSSED = 1000  # with more levels in all, a copied category must have the same holes
_FEWEST_ROWS = 10  # in fewer, a copy may be chance
_FEWEST_ORDERED = 100  # the same for a copy that keeps only the order
_FEWEST_STEPS = 20  # a coarser copy is a grouping, which is a variable of its own
_FLOAT_ERROR = 1e-12  # of a column's range: a smaller difference is no unit of rounding
_DRIFT = 0.5  # independent errors have a ratio of 2 between the variances of their steps and theirs
_BEND_POINTS = 50  # at which a curve is looked at. Running totals turn at about 30 of them,
_MOST_BENDS = 4  # and a log, a power or a logit at most once
MOST_SUMMED = 3000  # with more columns, only copies are sought


def recoded_copies(values: Floats, variables: Sequence[int], levels: Ints) -> dict[int, int]:
    """Each categorical variable that is an earlier one under other labels, and that one."""
    groups: dict[bytes, list[int]] = {}
    holes = False
    for v in variables:
        codes = np.fmax(values[v], -1).astype(np.intp) + 1
        counts = np.bincount(codes)
        holes |= bool(counts[0])
        # Rare levels can coincide by chance.
        if counts[1:].sum() - counts[1:].max(initial=0) >= _FEWEST_ROWS:
            key = np.sort(counts[1:][counts[1:] > 0]).tobytes()
            if not counts[0]:  # then a copy has the first row's level in the same rows
                key += np.packbits(codes == codes[0]).tobytes()
            groups.setdefault(key, []).append(v)
    pairs = {pair for group in groups.values() for pair in combinations(group, 2)}
    if holes and levels[list(variables)].sum() <= _MOST_CROSSED:  # then a copy's counts differ
        pairs = set(_sparsely_crossed(values, variables, levels))
    copies: dict[int, int] = {}
    for a, b in sorted(pairs):
        if a not in copies and b not in copies and _is_recoding(values[a], values[b], levels[b]):
            copies[b] = a
    return copies


def _sparsely_crossed(
    values: Floats, variables: Sequence[int], levels: Ints
) -> Iterator[tuple[int, int]]:
    """The pairs with equally many levels whose cross-table has that many cells in use."""
    widths = levels[list(variables)]
    flags = [values[v] == np.arange(levels[v])[:, None] for v in variables]
    used, starts = gram_matrix(np.vstack(flags, dtype=np.float32)) > 0, widths.cumsum() - widths
    cells = np.add.reduceat(np.add.reduceat(used, starts, axis=0), starts, axis=1)
    for a, b in np.argwhere(np.triu((cells == widths) & (widths[:, None] == widths), 1)).tolist():
        yield variables[a], variables[b]


def _is_recoding(one: Floats, other: Floats, other_levels: int) -> bool:
    """Whether the codes match one to one, wherever both are seen."""
    both = one * other_levels + other
    cells, counts = np.unique(both[~np.isnan(both)], return_counts=True)
    return bool(counts.sum() - counts.max(initial=0) >= _FEWEST_ROWS) and all(
        len(np.unique(side)) == len(cells) for side in np.divmod(cells, other_levels)
    )


def _seen_together(one: Floats, other: Floats) -> Floats:
    """The rows that show both, rising in ``one``, and each from 0 to 1 whatever its units."""
    seen = ~np.isnan(one + other)
    pair = np.array([one[seen], other[seen]])
    pair -= pair.min(axis=1, keepdims=True, initial=np.inf)
    span = pair.max(axis=1, keepdims=True, initial=0)
    if not span.all():
        return pair[:, :0]
    pair /= span
    if pair[1, pair[0].argmax()] < pair[1, pair[0].argmin()]:
        pair[1] = 1 - pair[1]
    return pair[:, np.lexsort(pair[::-1])]


def is_copy(one: Floats, other: Floats) -> bool:
    """Whether one column is a straight-line function of another, wherever both are seen.

    Two long running totals can lie as close to a line. But they drift from it and back, where the
    errors of rounding change from each row to the next.
    """
    pair = _seen_together(one, other)
    if pair.shape[1] < _FEWEST_ROWS:
        return False
    x, y = pair - pair.mean(axis=1, keepdims=True)
    errors = y - x * (x @ y) / (x @ x)
    own = errors.var() / y.var()
    return bool(own < _COPY and not (_drift(errors) and _bends(pair) > _MOST_BENDS))


def _drift(errors: Floats) -> bool:
    return bool(np.diff(errors).var() < _DRIFT * errors.var())


def only_rise_together(values: Floats) -> bool:
    """Whether the first of some running totals is close to a sum of the rest by its trend alone."""
    values = complete(values)
    if not only_share_order(values[0], values[1]):
        return False
    total, *terms = unit_rows(values[:, values[0].argsort()])
    errors = total - np.linalg.lstsq(np.transpose(terms), total)[0] @ terms
    return bool(np.linalg.norm(errors) > _FLOAT_ERROR and _drift(errors))


def is_monotone_copy(one: Floats, other: Floats) -> bool:
    """Whether one amount is a smooth rising or falling function of another, perhaps rounded."""
    pair = _seen_together(one, other)
    if not _same_order(pair):
        return False
    return _bends(pair) <= _MOST_BENDS or _are_percentiles(one) or _are_percentiles(other)


def only_share_order(one: Floats, other: Floats) -> bool:
    """Whether two amounts rise together by steps of their own, as running totals do."""
    return _same_order(_seen_together(one, other)) and not is_monotone_copy(one, other)


def _same_order(pair: Floats) -> bool:
    steps = np.diff(pair)
    return pair.shape[1] >= _FEWEST_ORDERED and bool(
        steps.min() >= 0 and np.count_nonzero(steps, axis=1).min() >= _FEWEST_STEPS
    )


def _bends(pair: Floats) -> int:
    """How often the curve of a pair turns between convex and concave, beyond its rounding."""
    gaps = np.diff(np.sort(np.diff(np.sort(pair), prepend=0)))  # between the sizes of the steps
    units = [each[each > _FLOAT_ERROR].min(initial=1) for each in gaps]
    points = pair[:, np.linspace(0, pair.shape[1] - 1, _BEND_POINTS).astype(int)]
    (dx, dy), (wide, high) = np.diff(points), points[:, 2:] - points[:, :-2]
    above = dy[:-1] * wide - dx[:-1] * high  # the height over the neighbours' chord, times `wide`
    signs = np.sign(above[np.abs(above) > units[1] * wide + units[0] * high])
    return int(np.count_nonzero(np.diff(signs)))


def _are_percentiles(column: Floats) -> bool:
    """Whether a column holds ranks from 0 to 1 or to 100, which copy a column by uneven steps."""
    ordered = np.sort(column[~np.isnan(column)])
    low, high = ordered.searchsorted(ordered), ordered.searchsorted(ordered, side="right")
    ranks = (ordered * len(ordered) / top for top in (1, 100))
    return any(((low - 1 <= rank) & (rank <= high + 1)).all() for rank in ranks)


def close_pairs(
    correlations: Floats, floor: float = (1 - _COPY) ** 0.5
) -> Iterator[tuple[int, int]]:
    """The pairs whose correlation is larger in size than ``floor``, in order."""
    for first in range(0, len(correlations), 256):
        rows, columns = np.nonzero(np.abs(correlations[first : first + 256, first:]) > floor)
        yield from (
            (a + first, b + first)
            for a, b in zip(rows.tolist(), columns.tolist(), strict=True)
            if a < b
        )


def complete_correlations(values: Floats) -> tuple[Floats, int]:
    """The correlations over the complete rows, and how many those are. It changes ``values``."""
    values = complete(values)
    if values.shape[1] < 2:
        return np.eye(len(values)), values.shape[1]
    correlations = gram_matrix(unit_rows(values))
    np.fill_diagonal(correlations, 1)
    return correlations, values.shape[1]


def _links(matrix: Floats, rows: int) -> float:
    """About how many pairs are clearly non-zero in a covariance or precision matrix."""
    squares = matrix**2 / np.outer(np.diag(matrix), np.diag(matrix))
    return float(np.minimum(rows * squares / 30, 1).sum() / 2)


def exact_sums(
    correlations: Floats, rows: int, coarse: Flags, precedes: Callable[[int, int], bool]
) -> dict[int, list[int]]:
    """Each variable to set aside as a weighted sum, and its terms.

    Any member of such an equation follows from the rest. One that ``precedes`` another stays.
    Of the others, the one to go is the one whose absence leaves the fewest dependences, with a
    preference for one that is a sum with no minus sign.
    A ``coarse`` variable has too few values to come close to a sum by anything but arithmetic.
    """
    kept, found = np.arange(len(correlations)), dict[int, list[int]]()
    while rows > 1.1 * len(kept) + _FEWEST_ROWS and 2 < len(kept) <= MOST_SUMMED:
        matrix = correlations[np.ix_(kept, kept)] if found else correlations.copy()
        matrix.flat[:: len(kept) + 1] += _EXACT / 100
        try:
            factor = np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:  # a published matrix that rounding left indefinite
            break
        determined = np.flatnonzero(np.diag(factor) ** 2 < np.where(coarse[kept], _ROUNDED, _EXACT))
        if not len(determined):
            break
        last = determined[0]
        weights = np.append(np.linalg.solve(matrix[:last, :last], matrix[:last, last]), -1)
        members = np.flatnonzero(np.abs(weights) > max(1e-3, factor[last, last]))
        signs = np.sign(weights[members])
        merit = 0.7 * (np.abs(signs.sum() - signs) == len(members) - 1) * (signs * signs.sum() <= 0)
        merit += np.linspace(0, 0.01, len(members))
        if len(members) * len(kept) ** 3 < 1e9:
            others = np.delete(np.arange(len(kept)), determined[1:])
            for i, member in enumerate(members):
                rest = others[others != member]
                terms = np.delete(members, i)
                markov = np.linalg.inv(matrix[np.ix_(rest, rest)])
                merit[i] -= _links(markov, rows) / 2 + _links(matrix[np.ix_(terms, terms)], rows)
        merit[[any(precedes(a, b) for b in kept[members]) for a in kept[members]]] = -np.inf
        derived = members[merit.argmax()]
        found[int(kept[derived])] = kept[members[members != derived]].tolist()
        kept = np.delete(kept, derived)
    return found
