"""d-separation queries a second, one call at a time. Run: python benchmarks/separation.py

graphoid is asked by name. CIfly is given its graph and rules ready parsed, and node numbers.
"""

import time

import ciflypy
import numpy as np

from graphoid.stats.simulation.sampling import random_dag

RULES = """EDGES --> <--
SETS X, Z
START <-- AT X
OUTPUT ...

--> | <-- | current in Z
... | ... | current not in Z"""


def rate(ask, questions):
    ask(*questions[0])
    start = time.perf_counter()
    answers = [ask(*question) for question in questions]
    return len(questions) / (time.perf_counter() - start), answers


def compare(size, rng):
    dag, rules = random_dag(size, 4, rng), ciflypy.Ruletable(RULES, table_as_string=True)
    graph = ciflypy.Graph({"-->": [(dag.index[a], dag.index[b]) for a, b in dag.directed]}, rules)
    drawn = [rng.choice(size, 7, replace=False).tolist() for _ in range(20_000)]
    named = [[dag.nodes[v] for v in question] for question in drawn]
    ours, answers = rate(dag.independent, [(x, y, given) for x, y, *given in named])
    theirs, expected = rate(
        lambda x, y, given: y not in ciflypy.reach(graph, {"X": x, "Z": given}, rules),
        [(x, y, given) for x, y, *given in drawn],
    )
    assert answers == expected
    print(f"{size:>8,}{ours:>12,.0f}{theirs:>12,.0f}{ours / theirs:>8.1f}")


if __name__ == "__main__":
    print(f"{'nodes':>8}{'graphoid':>12}{'ciflypy':>12}{'ratio':>8}")
    for nodes in (100, 1000, 100_000):
        compare(nodes, np.random.default_rng())
