"""Latent trees: how often the tree is exact, how long it takes, and what the default hints cost."""

import sys
from pathlib import Path
from time import perf_counter

import numpy as np

import graphoid as gd
from graphoid.analysis.pipelines.hidden_hints import hidden_cause_notes
from graphoid.discovery.search.driver import learn_dag
from graphoid.stats.preparation import statistics_of
from graphoid.stats.scores.score import Score
from graphoid.stats.simulation.sampling import random_dag, random_polytree, sample_equations
from graphoid.tables.reading import read_table

sys.path.append(str(Path(__file__).parent.parent / "tests"))
import latent_models as models

ROWS = 5000
CASES = [  # what is drawn, its size, and the number of seeds
    ("continuous", 30, 100),
    ("nothing hidden", 30, 100),
    ("2 categories", 30, 40),
    ("3 categories", 30, 40),
    ("exact polytree", 30, 100),
    ("continuous", 1000, 1),
    ("exact polytree", 1000, 1),
]


def case(kind, size, rng):
    """The true graph, the data, and the options for reading them."""
    if kind == "exact polytree":
        dag = models.hide_identifiable(rng, random_polytree(size, rng))
        return dag, models.exact_matrix(dag, models.edge_correlations(rng, dag)), {"rows": ROWS}
    dag = models.random_latent_tree(rng, size, hidden=kind != "nothing hidden")
    weights = models.edge_correlations(rng, dag)
    if kind.endswith("categories"):
        return dag, models.categorical_rows(rng, dag, weights, ROWS, int(kind[0])), {}
    return dag, models.continuous_rows(rng, dag, weights, ROWS), {}


def main():
    """Print a line for each case."""
    gd.learn(case("continuous", 10, np.random.default_rng(0))[1], structure="latent-tree")
    print(f"{'data':16}{'size':>6}{'seeds':>7}{'exact':>7}{'true edges found':>18}{'seconds':>9}")
    for kind, size, seeds in CASES:
        scores = []
        for seed in range(seeds):
            dag, data, options = case(kind, size, np.random.default_rng(1000 + seed))
            start = perf_counter()
            graph = gd.learn(data, structure="latent-tree", **options).graph
            seconds = perf_counter() - start
            found, true = models.shape(graph), models.shape(dag.pattern())
            scores.append((found == true, len(found & true) / len(true), seconds))
        exact, edges, seconds = np.mean(scores, axis=0)
        print(f"{kind:16}{size:6}{seeds:7}{exact:7.0%}{edges:18.1%}{seconds:9.2f}")
    for size in (30, 1000):
        rng = np.random.default_rng(0)
        cells = sample_equations(random_dag(size, 4, rng), 2000, rng)
        learned = learn_dag(Score(statistics_of(read_table(cells))))
        start = perf_counter()
        list(hidden_cause_notes(learned))
        print(f"Hints on {size} variables: {(perf_counter() - start) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
