"""All marginals given evidence. Run: GRAPHOID_DATA=... python benchmarks/inference.py

The evidence is a tenth of the variables, from a row that the network drew. Each tool has one
thread. "First" includes the junction or bucket tree, and "again" reuses it for new evidence.
"""

import statistics
import sys
import tempfile
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pyagrum as gum

import graphoid as gd
from graphoid.core.network import Regression
from graphoid.stats.simulation.sampling import random_polytree
from workloads import NETWORKS, published

QUESTIONS = 21


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def questions(network, count, rng):
    for row in network.sample(count).iter_rows(named=True):
        names = rng.choice(network.variables, max(1, len(row) // 10), replace=False)
        yield {name: row[name] for name in names.tolist()}


def compare(path, rng):
    network = gd.read_network(path)
    # aGrUM reads only plain words as levels.
    levels = {v: tuple(f"s{at}" for at in range(len(some))) for v, some in network.levels.items()}
    network = replace(network, levels=levels)
    with tempfile.TemporaryDirectory() as folder:
        gd.write_network(network, f"{folder}/network.bif")
        model = gum.loadBN(f"{folder}/network.bif")
    kept = gum.LazyPropagation(model)

    def peer(given, engine=None):
        engine = engine or gum.LazyPropagation(model)
        engine.setEvidence(given)
        engine.makeInference()
        return [engine.posterior(name) for name in network.variables]

    times, gap = [], 0
    network.marginals()
    for given in questions(network, QUESTIONS, rng):
        ours, answer = timed(replace(network).marginals, given)
        theirs, expected = timed(peer, given)
        times.append(
            (ours, theirs, timed(network.marginals, given)[0], timed(peer, given, kept)[0])
        )
        for found, other in zip(answer.values(), expected, strict=True):
            gap = max(gap, np.abs(other.toarray() - list(found.values())).max())
    a, b, c, d = (1000 * statistics.median(column) for column in zip(*times, strict=True))
    name = path.name.partition(".")[0]
    print(f"{name:12}{a:9.2f}{b:9.2f}{b / a:7.1f}{c:9.2f}{d:9.2f}{d / c:7.1f}{gap:10.0e}")


def polytree(size, amounts, rng):
    dag = random_polytree(size, rng)
    parents = {name: dag.parents(name) for name in dag.nodes}
    if not amounts:
        tables = {v: rng.dirichlet([1, 1], [2] * len(some)) for v, some in parents.items()}
        return gd.BayesianNetwork(dict.fromkeys(parents, ("no", "yes")), parents, tables)
    lines = {
        name: Regression((), rng.uniform(-1, 1, (1, 1 + len(some))), np.ones(1))
        for name, some in parents.items()
    }
    return gd.BayesianNetwork(dict.fromkeys(parents, ()), parents, {}, lines)


def grow(size, amounts, rng):
    polytree(2, amounts, rng).marginals()
    network = polytree(size, amounts, rng)
    given = dict.fromkeys(network.variables[::10], 1)
    first, again = timed(network.marginals, given)[0], timed(network.marginals, given)[0]
    tracemalloc.start()
    replace(network).marginals(given)
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print(
        f"{'amounts' if amounts else 'categories':12}{size:9,}{first:9.2f}{again:9.2f}{peak:9.0f}"
    )


if __name__ == "__main__":
    gum.setNumberOfThreads(1)
    generator = np.random.default_rng(0)
    if "polytrees" not in sys.argv:
        print(f"{'CPU ms':12}{'first':>9}{'pyAgrum':>9}{'ratio':>7}", end="")
        print(f"{'again':>9}{'pyAgrum':>9}{'ratio':>7}{'differs':>10}")
        for name in sorted(NETWORKS):
            compare(published(f"{name}.bif.gz"), generator)
    if "published" not in sys.argv:
        print(f"\n{'polytree':12}{'nodes':>9}{'first s':>9}{'again s':>9}{'peak MB':>9}")
        for kind in (False, True):
            for nodes in (10_000, 100_000):
                grow(nodes, kind, generator)
