"""From a table to its Markov network, and to the columns that bear on one variable.

There are two estimates. The best DAG's moral graph is the better one when the data came from a DAG,
for it also has the links between co-parents that are too weak to show by themselves. On other data
a DAG needs extra edges, and each variable's own boundary is better.
"""

from collections.abc import Iterable
from itertools import combinations

import numpy as np

from graphoid.discovery.search.candidates import find_boundaries
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import new_fitter, new_ordering
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.scores.score import Score
from graphoid.stats.scores.workspace import new_workspace
from graphoid.stats.sufficient.columns import unit_rows
from graphoid.stats.sufficient.statistics import Statistics

Link = tuple[int, int]

_PENALTY_SHARE = 0.7  # of a DAG's penalty for an edge, since a link has no direction to get wrong
_BORNE_OUT = 0.12  # fewer of the links between co-parents than this, and no DAG is at work
_BENT_SUSPECTS, _BENT_ROWS = 20, 4000  # a curve that matters stands out among so many


def _links(pairs: Iterable[tuple[int, ...]]) -> set[Link]:
    return {(min(pair), max(pair)) for pair in pairs}


def markov_links(learned: Learned) -> set[Link]:
    """The moral graph's links, or the boundaries' if those speak against a DAG.

    They do when they are fewer than the DAG's edges, or bear out few of its marriages.
    """
    edges = _links(learned.edges)
    moral = edges | _links(p for family in learned.families for p in combinations(family, 2))
    state = new_ordering(learned.score)
    # Each boundary starts from its DAG neighbours first, in case the rows leave no room for all.
    state.link(
        way for link in (*sorted(edges), *sorted(moral - edges)) for way in (link, link[::-1])
    )
    bounded = _links(OrderSearch(learned.score).boundaries(_PENALTY_SHARE, state).pairs())
    marriages = moral - edges
    if len(bounded) < len(edges) or len(marriages & bounded) < _BORNE_OUT * len(marriages):
        return bounded
    return moral


def surroundings(score: Score, variable: int) -> set[int]:
    """The variable, its boundary and its members' boundaries, in time linear in the columns."""
    summary, state = score.summary, new_ordering(score)
    workspace = new_workspace(summary, score.penalty.for_edges(_PENALTY_SHARE))

    def boundaries(variables: list[int]) -> set[int]:
        score.run(
            find_boundaries, workspace, new_fitter(score), state, np.array(variables, np.int64)
        )
        return {int(u) for v in variables for u in state.parents[v, : state.degree[v]]}

    near = boundaries([variable])
    if score.statistics.dataset.amounts and score.statistics.dataset.has_rows:
        near |= _bent(score.statistics, variable, sorted(near))
    return {variable} | near | boundaries(sorted(near))


def _bent(statistics: Statistics, variable: int, boundary: list[int]) -> set[int]:
    """The variables outside a straight-line boundary that a curve ties to it, either way round."""
    values = statistics.dataset.values[:, :_BENT_ROWS]
    own = statistics.terms.own(values, variable)
    own = unit_rows(np.vstack([own, own**2]))
    sizes = np.maximum(*(np.abs(unit_rows(values**power) @ own.T).max(axis=1) for power in (1, 2)))
    sizes[[variable, *boundary]] = 0
    suspects = [v for v in np.argsort(-sizes, kind="stable")[:_BENT_SUSPECTS].tolist() if sizes[v]]
    tests = {v: CITest(statistics).strongest([variable], [v], boundary) for v in suspects}
    return {v for v, found in tests.items() if found and found.p_value < 0.01 / len(values)}
