"""The best polytree of a table, with help from its best DAG."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Ints
from graphoid.diagnostics.edge_support import edge_support
from graphoid.diagnostics.fit import LEVEL
from graphoid.discovery.background.rules import families_of, obeys
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.order_search import OrderSearch
from graphoid.discovery.search.ordering import LINKED, NO_RULES
from graphoid.graphs.properties import find_cycle
from graphoid.graphs.spanning import spanning_forest

_FEW_LOOPS = 0.01  # for each variable. More than this is far beyond chance.


def best_polytree(learned: Learned, rules: Ints = NO_RULES) -> Learned:
    """The DAG itself if it is a polytree, and otherwise the better orientation of two forests.

    One forest spans the strongest pairwise dependences. The other spans the DAG's strongest edges,
    which finds the parents of a hub even where each alone says little about it.

    Orienting a forest does not see tiers that act through other variables, so with rules the second
    forest also competes as the DAG directs it. That obeys them unless required links form a loop.
    """
    if find_cycle(learned.edges) is None:
        return learned
    search, (visits, above) = OrderSearch(learned.score, rules), _strongest_forest(learned, rules)
    as_directed = [(a, b) for a, b in learned.edges if above[a] == b or above[b] == a]
    best, lowest = families_of(as_directed, len(above)), np.inf
    rivals = [search.polytree(), search.polytree_within(visits, above)]
    for edges in [*rivals, as_directed] if len(rules) else rivals:
        families = families_of(edges, len(above))
        if (
            obeys(families, rules)
            and (cost := search.cost_of(families)) < lowest - search.tolerance
        ):
            best, lowest = families, cost
    return replace(learned, families=best)


def without_chance_loops(learned: Learned, rules: Ints) -> Learned:
    """The best polytree, if the DAG is one but for a few edges that chance explains.

    Among very many pairs, some pay an edge's penalty by luck. So a graph's first few loops cost
    extra, up to Bonferroni's bound over all the pairs.
    """
    score, count = learned.score, len(learned.edges)
    extra = score.factor * score.dispersion * chdtri(1, LEVEL / score.size**2) - score.penalty.edge
    if extra <= 0 or count > (1 + _FEW_LOOPS) * score.size or not score.statistics.dataset.amounts:
        return learned
    if (tree := best_polytree(learned, rules)) is learned or not obeys(tree.families, rules):
        return learned
    with_loops, without = map(OrderSearch(score).cost_of, (learned.families, tree.families))
    return tree if without < with_loops + extra * (count - len(tree.edges)) else learned


def _strongest_forest(learned: Learned, rules: Ints) -> tuple[Ints, Ints]:
    """Kruskal's forest on the DAG's edges: the nodes from the roots down, and each one's above."""
    size, support = len(learned.families), edge_support(learned.statistics, learned.families)
    links, visits, above = [list[int]() for _ in range(size)], list[int](), np.full(size, -1)

    def weakness(edge: tuple[int, int]) -> tuple[bool, float]:
        return not (len(rules) and rules[edge] & LINKED), -round(support[edge].deviance, 3)

    for a, b in spanning_forest(sorted(support, key=weakness)):
        links[a].append(b)
        links[b].append(a)
    for root in range(size):
        tree = [root] if above[root] < 0 else []
        for node in tree:
            below = [other for other in links[node] if other != above[node]]
            above[below] = node
            tree += below
        visits += tree
    return np.array(visits), above
