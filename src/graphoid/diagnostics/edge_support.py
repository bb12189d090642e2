"""How strongly a sample supports each edge of a DAG, given the child's other parents."""

from collections.abc import Sequence
from itertools import compress, product
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc

from graphoid.core._runtime.kernels import Floats, Ints, flattened, lean_kernel
from graphoid.core._runtime.threads import thread_map
from graphoid.diagnostics.fit import LEVEL
from graphoid.graphs.dag import Dag
from graphoid.graphs.graph import Pair
from graphoid.graphs.separation import SeparatingGraph
from graphoid.graphs.separators import minimal_separator
from graphoid.stats.citests.outcomes import explained_share
from graphoid.stats.sample import CategoricalSample, RowSample, Sample
from graphoid.stats.scores.dispatch import removal_costs
from graphoid.stats.sufficient.summary import REFUSED, Desk, Moments, Prices, new_desk
from graphoid.stats.sufficient.terms import indicated_levels, indicators


class Support(NamedTuple):
    """The deviance that an edge saves, as a strength from 0 to 1 and as a p-value, and its sign."""

    deviance: float
    strength: float
    p_value: float
    sign: int


@lean_kernel
def _savings(summary: Moments, desk: Desk, offsets: Ints, parents: Ints, out: Floats) -> None:
    for child in range(len(offsets) - 1):
        first, last = offsets[child], offsets[child + 1]
        if last > first:
            removal_costs(summary, desk, child, parents[first:last], out[first:last])


def _signed_shares(matrices: Floats) -> Floats:
    """The signed squared partial correlations of the last variable with each of the others."""
    precision = np.linalg.inv(matrices + 1e-9 * np.eye(matrices.shape[-1]))
    shared, own = -precision[:, -1, :-1], np.einsum("fii->fi", precision)
    shares: Floats = shared * np.abs(shared) / (own[:, -1:] * own[:, :-1])
    return shares


def _covariances(rows: Floats) -> Floats:
    """For each stack of rows, their covariances over the cells that all of them show."""
    seen = ~np.isnan(rows.sum(axis=1, keepdims=True))
    count = seen.sum(axis=2, keepdims=True).clip(1)
    rows = rows if seen.all() else np.where(seen, rows, 0)
    means = rows.sum(axis=2, keepdims=True) / count
    covariances: Floats = rows @ rows.swapaxes(1, 2) / count - means * means.swapaxes(1, 2)
    return covariances


def _slopes(sample: Sample, families: Sequence[Sequence[int]]) -> dict[tuple[int, int], float]:
    """Each edge's signed squared partial correlation, if its ends have an order."""
    summary, controls, rows = sample.summary, dict[int, range](), None
    if not (isinstance(summary, Moments) and summary.blocks[summary.size] == summary.size):
        assert isinstance(sample, RowSample)
        values = sample.values[:, :: -(-sample.values.shape[1] // 2500)]
        blocks, width = [values], len(values)
        for v, column in enumerate(sample.columns[i] for i in sample.scale.source):
            if len(column.levels) > 2 and not column.ordered:
                blocks.append(indicators(values[v], indicated_levels(values[v])[:20]))
                controls[v] = range(width, width := width + len(blocks[-1]))
        rows = np.vstack(blocks)
    by_width: dict[int, list[list[int]]] = {}
    for child, family in enumerate(families):
        if family and child not in controls:
            members = [*(row for v in family for row in controls.get(v, [v])), child]
            by_width.setdefault(len(members), []).append(members)
    slopes: dict[tuple[int, int], float] = {}
    for group in by_width.values():
        for some in np.array_split(group, 1 + len(group) // 100):
            if rows is None:
                assert isinstance(summary, Moments)
                matrices = summary.gram[some[:, :, None], some[:, None]]
            else:
                matrices = _covariances(rows[some])
            for (*parents, child), shares in zip(
                some.tolist(), _signed_shares(matrices).tolist(), strict=True
            ):
                slopes.update(zip(product(parents, [child]), shares, strict=True))
    return slopes


def edge_support(
    sample: Sample, families: Sequence[Sequence[int]]
) -> dict[tuple[int, int], Support]:
    """The support for each edge (parent, child), from the sample's summary."""
    summary, (offsets, parents) = sample.summary, flattened(families)
    if not len(parents):
        return {}
    children, deviance = (
        np.repeat(np.arange(len(families)), np.diff(offsets)),
        np.empty(len(parents)),
    )
    edges = list(zip(parents.tolist(), children.tolist(), strict=True))
    if isinstance(summary, Moments):
        _savings(summary, new_desk(summary, Prices(0.0, 0.0)), offsets, parents, deviance)
        deviance[(deviance < 0) | (deviance > REFUSED / 2)] = 0
        widths, rows = np.diff(summary.blocks), np.full(len(parents), summary.rows)
        freedom = widths[children] * (widths[parents] + widths[summary.size + parents])
        if len(summary.scarcity):
            rows /= summary.scarcity[children, parents]
            deviance *= rows / summary.rows
    else:
        assert isinstance(sample, CategoricalSample)
        desk, found = new_desk(summary, sample.prices, 1), []
        for parent, child in edges:
            rest = [other for other in families[child] if other != parent]
            found.append(sample.g_tests(desk, child, rest, np.array([[parent]]), 0.0)[0])
        deviance, freedom, rows = np.array(found).T.clip([[0], [1], [1]])
    share = explained_share(deviance, freedom, rows)
    straight = _slopes(sample, families)
    slopes = np.array([straight.get(edge, 0.0) for edge in edges])
    signs = np.where(np.abs(slopes) > share / 3, np.sign(slopes), 0).astype(int)
    measures = deviance, np.sqrt(share), chdtrc(freedom, deviance), signs
    supports = map(Support, *(each.tolist() for each in measures))
    return dict(zip(edges, supports, strict=True))


def doubtful_edges(
    sample: Sample,
    families: Sequence[Sequence[int]],
    suspects: Sequence[tuple[int, int]],
    level: float,
) -> list[tuple[int, int]]:
    """The suspects in which careful tests find no form of dependence at the given level."""

    def is_doubtful(edge: tuple[int, int]) -> bool:
        parent, child = edge
        rest = [other for other in families[child] if other != parent]
        found = sample.strongest([child], [parent], rest, level)
        return found is not None and found.p_value > level

    return list(compress(suspects, thread_map(is_doubtful, suspects)))


def unneeded_edges(graph: SeparatingGraph, sample: Sample) -> tuple[Pair, ...]:
    """The edges whose removal would imply an independence that the sample does not contradict."""
    member = graph.member
    index, unneeded = sample.index, set[frozenset[str]]()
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
            found = sample.strongest(
                [index[b]], [index[a]], [index[v] for v in given if v in index], LEVEL
            )
            if found and found.p_value > LEVEL:
                unneeded.add(frozenset((a, b)))
    return tuple((a, b) for a, b, *_ in graph.edges if frozenset((a, b)) in unneeded)
