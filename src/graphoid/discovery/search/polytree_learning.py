"""The best polytree of a sample, with help from its best DAG."""

from dataclasses import replace

import numpy as np

from graphoid.core._runtime.kernels import Ints
from graphoid.diagnostics.edge_support import edge_support
from graphoid.discovery.background.rules import families_of, obeys
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.ordering import LINKED, NO_RULES
from graphoid.graphs.properties import find_cycle


def best_polytree(learned: Learned, rules: Ints = NO_RULES) -> Learned:
    """The DAG itself if it is a polytree, and otherwise the better orientation of two forests.

    One forest spans the strongest pairwise dependences. The other spans the DAG's strongest edges,
    which finds the parents of a hub even where each alone says little about it.

    Orienting a forest does not see tiers that act through other variables, so with rules the second
    forest also competes as the DAG directs it. That obeys them unless required links form a loop.
    """
    if find_cycle(learned.edges) is None:
        return learned
    search, (visits, above) = learned.search(rules), _strongest_forest(learned, rules)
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


def _strongest_forest(learned: Learned, rules: Ints) -> tuple[Ints, Ints]:
    """Kruskal's forest on the DAG's edges: the nodes from the roots down, and each one's above."""
    size, support = len(learned.families), edge_support(learned.model, learned.families)
    group, links = list(range(size)), [list[int]() for _ in range(size)]

    def root(node: int) -> int:
        while group[node] != node:
            group[node] = group[group[node]]
            node = group[node]
        return node

    def weakness(edge: tuple[int, int]) -> tuple[bool, float]:
        return not (len(rules) and rules[edge] & LINKED), -round(support[edge].deviance, 3)

    for a, b in sorted(support, key=weakness):
        if root(a) != root(b):
            group[root(a)] = root(b)
            links[a].append(b)
            links[b].append(a)
    above, visits = np.full(size, -1), [node for node in range(size) if root(node) == node]
    for node in visits:
        below = [other for other in links[node] if other != above[node]]
        above[below] = node
        visits += below
    return np.array(visits), above
