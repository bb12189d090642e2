"""How often the fit check rejects a true graph, and a graph that lacks one clear edge.

A clear edge has a partial correlation of at least 0.15, or as much conditional information, and the
weakest such edge is the one removed. Run: python benchmarks/calibration.py [SEEDS] [WORKLOAD ...]
"""

import sys

import numpy as np

import graphoid as gd
from graphoid.core._runtime.threads import single_threaded_blas, thread_map
from graphoid.diagnostics.edge_support import edge_support
from graphoid.diagnostics.fit_check import examine
from graphoid.stats.preparation import statistics_of
from workloads import WORKLOADS, chosen


def verdicts(name, seed):
    """Whether the true graph is rejected, and whether the one that lacks an edge is."""
    truth, data = WORKLOADS[name](np.random.default_rng(seed))
    sample = statistics_of(gd.read_table(data), needed=truth.nodes)
    names, index = sample.dataset.names, sample.dataset.index
    families = [[index[parent] for parent in truth.parents(v) if parent in index] for v in names]
    support = edge_support(sample, families)
    _, (a, b) = min(
        (each.strength, edge) for edge, each in support.items() if each.strength >= 0.15
    )
    lacking = gd.Dag(set(truth.directed) - {(names[a], names[b])}, truth.nodes)
    return [examine(graph, sample).fit.holds is False for graph in (truth, lacking)]


@single_threaded_blas
def main(seeds="200", *workloads):
    print(f"{'workload':<18}{'true graph rejected':>21}{'lacking graph rejected':>24}")
    for name in chosen(workloads or ["untidy", "networks"]):
        found = thread_map(lambda seed, name=name: verdicts(name, seed), range(int(seeds)))
        false_alarms, power = np.mean(found, axis=0)
        print(f"{name:<18}{false_alarms:21.1%}{power:24.1%}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
