"""How strongly a table supports a link, with some other variables held fixed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.diagnostics.fit import LEVEL
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Pair
from graphoid.graphs.separation import SeparatingGraph
from graphoid.graphs.separators import minimal_separator
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.terms import indicated_levels, indicators

_STRAIGHT = 1 / 3  # a link has a sign if a straight line carries this much of it
_SIGN_ROWS, _SIGN_LEVELS = 2500, 20  # enough to tell the sign of any link that is shown
_AT_ONCE = 100  # links whose rows are held together


class Link(NamedTuple):
    """The link from ``a`` to ``b``, to be measured with ``given`` held fixed."""

    a: int
    b: int
    given: Sequence[int]


class Support(NamedTuple):
    """The deviance that a link saves, as a strength from 0 to 1 and as a p-value."""

    deviance: float
    strength: float
    p_value: float


def link_support(statistics: Statistics, links: Sequence[Link]) -> list[Support]:
    """The support for each link, from the statistics of all the rows."""
    ends = np.array([link.a for link in links], np.int64)[:, None]
    questions = [Question(b, given, a) for (_, b, given), a in zip(links, ends, strict=True)]
    found = deviances(statistics, questions)
    measures = found.statistic, found.effects, found.p_values
    return list(map(Support, *(each.tolist() for each in measures)))


def links_of(families: Sequence[Sequence[int]]) -> list[Link]:
    """A DAG's edges, each given the child's other parents."""
    return [
        Link(parent, child, [other for other in family if other != parent])
        for child, family in enumerate(families)
        for parent in family
    ]


def edge_support(
    statistics: Statistics, families: Sequence[Sequence[int]]
) -> dict[tuple[int, int], Support]:
    """The support for each edge (parent, child) of a DAG."""
    links = links_of(families)
    return dict(zip((link[:2] for link in links), link_support(statistics, links), strict=True))


def signs(statistics: Statistics, links: Sequence[Link], strengths: Sequence[float]) -> list[int]:
    """Whether each link's ends rise together (1) or not (-1). It is 0 if that makes no sense."""
    dataset, gram = statistics.dataset, statistics.moments.gram
    rows, controls = _ordered_rows(statistics)
    by_width: dict[tuple[int, bool], list[list[int]]] = {}
    for at, (a, b, given) in enumerate(links):
        if a not in controls and b not in controls:
            held = [row for v in given for row in controls.get(v, [v])] if controls else given
            members = [*held, a, b]
            in_gram = len(gram) > 0 and (not len(rows) or dataset.levels[[a, b, *given]].max() <= 2)
            by_width.setdefault((len(members), in_gram), []).append([at, *members])
    shares = np.zeros(len(links))
    for (_, in_gram), group in by_width.items():
        for first in range(0, len(group), _AT_ONCE):
            some = np.array(group[first : first + _AT_ONCE])
            places, used = some[:, 0], some[:, 1:]
            matrices = (
                gram[used[:, :, None], used[:, None]] if in_gram else _covariances(rows[used])
            )
            precision = np.linalg.inv(matrices + 1e-9 * np.eye(used.shape[1]))[:, -2:, -2:]
            shared = -precision[:, 0, 1]
            shares[places] = shared * np.abs(shared) / (precision[:, 0, 0] * precision[:, 1, 1])
    straight = np.abs(shares) > _STRAIGHT * np.square(strengths)
    return (np.sign(shares) * straight).astype(int).tolist()  # type: ignore[no-any-return]


def _ordered_rows(statistics: Statistics) -> tuple[Floats, dict[int, range]]:
    """Some rows, unless the moments will do, and each unordered category's indicators in them."""
    dataset, controls = statistics.dataset, dict[int, range]()
    if dataset.amounts and dataset.levels.max() <= 2:
        return np.zeros((0, 0)), controls
    values = dataset.values[:, :: -(-dataset.values.shape[1] // _SIGN_ROWS)]
    blocks, width = [values], len(values)
    for v in np.flatnonzero(dataset.levels > 2).tolist():
        if not dataset.column(v).ordered:
            blocks.append(indicators(values[v], indicated_levels(values[v])[:_SIGN_LEVELS]))
            controls[v] = range(width, width := width + len(blocks[-1]))
    return np.vstack(blocks), controls


def _covariances(rows: Floats) -> Floats:
    """For each stack of rows, their covariances over the cells that all of them show."""
    seen = ~np.isnan(rows.sum(axis=1, keepdims=True))
    count = seen.sum(axis=2, keepdims=True).clip(1)
    rows = rows if seen.all() else np.where(seen, rows, 0)
    means = rows.sum(axis=2, keepdims=True) / count
    covariances: Floats = rows @ rows.swapaxes(1, 2) / count - means * means.swapaxes(1, 2)
    return covariances


def unneeded_edges(graph: SeparatingGraph, statistics: Statistics) -> tuple[Pair, ...]:
    """The edges whose removal would imply an independence that the table does not contradict."""
    member, test = graph.member, CITest(statistics)
    index, unneeded = statistics.dataset.index, set[frozenset[str]]()
    for edge in member.edges:
        a, b = edge[:2]
        if a in index and b in index:
            if isinstance(member, Dag) and not member.hidden:
                given = [parent for parent in member.parents(b) if parent != a]
            else:
                rest = (other for other in member.edges if other != edge)
                without = type(member).from_edges(rest, member.nodes, member.hidden)
                if (separator := minimal_separator(without, a, b)) is None:
                    continue
                given = sorted(separator)
            found = test.strongest(
                [index[b]], [index[a]], [index[v] for v in given if v in index], LEVEL
            )
            if found and found.p_value > LEVEL:
                unneeded.add(frozenset((a, b)))
    return tuple((a, b) for a, b, *_ in graph.edges if frozenset((a, b)) in unneeded)
