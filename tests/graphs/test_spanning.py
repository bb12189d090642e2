import random
from itertools import combinations

import networkx as nx

from graphoid.graphs.spanning import UnionFind, spanning_forest


def test_groups_and_maximum_forests_agree_with_networkx():
    rng = random.Random(0)
    for _ in range(100):
        weights = {pair: rng.random() for pair in combinations(range(12), 2) if rng.random() < 0.2}
        theirs = nx.empty_graph(12)
        theirs.add_weighted_edges_from((a, b, weight) for (a, b), weight in weights.items())

        forest = spanning_forest(sorted(weights, key=weights.get, reverse=True))
        best = nx.maximum_spanning_tree(theirs).edges
        assert set(map(frozenset, forest)) == set(map(frozenset, best))

        groups = UnionFind()
        for a, b in weights:
            groups.join(a, b)
        for a, b in combinations(range(12), 2):
            assert (groups.root(a) == groups.root(b)) == nx.has_path(theirs, a, b)
