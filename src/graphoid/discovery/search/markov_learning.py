"""From a sample to its Markov network, and to the columns that bear on one variable.

There are two estimates. The best DAG's moral graph is the better one when the data came from a DAG,
for it also has the links between co-parents that are too weak to show by themselves. On other data
a DAG needs extra edges, and each variable's own boundary is better.
"""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from graphoid.discovery.search.candidates import find_boundaries
from graphoid.discovery.search.learned import Learned, edge_list
from graphoid.discovery.search.ordering import new_fitter, new_ordering
from graphoid.stats.sample import NumericSample, Sample
from graphoid.stats.sufficient.columns import unit_rows
from graphoid.stats.sufficient.summary import new_desk

Link = tuple[int, int]

_PRICE_SHARE = 0.7  # of a DAG's price for an edge, since a link has no direction to get wrong
_BORNE_OUT = 0.12  # fewer of the links between co-parents than this, and no DAG is at work
_BENT_SUSPECTS = 20


def _links(pairs: Iterable[tuple[int, ...]]) -> set[Link]:
    return {(min(pair), max(pair)) for pair in pairs}


def markov_links(learned: Learned) -> set[Link]:
    """The moral graph's links, or the boundaries' if those speak against a DAG.

    They do when they are fewer than the DAG's edges, or bear out few of its marriages.
    """
    edges = _links(learned.edges)
    moral = edges | _links(p for family in learned.families for p in combinations(family, 2))
    state = new_ordering(learned.model.summary, np.arange(len(learned.families)))
    # Each boundary starts from its DAG neighbours first, in case the rows leave no room for all.
    state.link(
        way for link in (*sorted(edges), *sorted(moral - edges)) for way in (link, link[::-1])
    )
    bounded = _links(edge_list(learned.search().boundaries(_PRICE_SHARE, state)))
    marriages = moral - edges
    if len(bounded) < len(edges) or len(marriages & bounded) < _BORNE_OUT * len(marriages):
        return bounded
    return moral


def surroundings(sample: Sample, variable: int) -> set[int]:
    """The variable, its boundary and its members' boundaries, in time linear in the columns."""
    summary = sample.summary
    prices = sample.prices._replace(edge=_PRICE_SHARE * sample.prices.edge)
    desk, state = new_desk(summary, prices), new_ordering(summary, np.arange(summary.size))

    def boundaries(variables: list[int]) -> set[int]:
        find_boundaries(summary, desk, new_fitter(summary), state, np.array(variables, np.int64))
        return {int(u) for v in variables for u in state.parents[v, : state.degree[v]]}

    near = boundaries([variable])
    if isinstance(sample, NumericSample):
        near |= _bent(sample, variable, sorted(near))
    return {variable} | near | boundaries(sorted(near))


def _bent(sample: NumericSample, variable: int, boundary: list[int]) -> set[int]:
    """The variables outside a straight-line boundary that a curve ties to it, either way round."""
    values = sample.values[:, :4000]
    own = sample.terms.own(values, variable)
    own = unit_rows(np.vstack([own, own**2]))
    sizes = np.maximum(*(np.abs(unit_rows(values**power) @ own.T).max(axis=1) for power in (1, 2)))
    sizes[[variable, *boundary]] = 0
    suspects = [v for v in np.argsort(-sizes, kind="stable")[:_BENT_SUSPECTS].tolist() if sizes[v]]
    tests = {v: sample.strongest([variable], [v], boundary) for v in suspects}
    return {v for v, found in tests.items() if found and found.p_value < 0.01 / len(values)}
