"""What true knowledge of each kind costs in time, and what it gains in accuracy.

SHD is against the true class as the same knowledge directs it. "broken" counts the lines that
results break. "disputed" is the share of runs with a note against true knowledge.
"""

import time

import numpy as np
import polars as pl

import graphoid as gd
from graphoid.discovery.orientation import broken_lines, orient
from graphoid.stats.simulation.sampling import random_dag, sample_equations

CASES = [(15, 300, 40), (40, 500, 12), (100, 2000, 4), (300, 2000, 2)]  # variables, rows, runs
DISPUTES = ("-disputed", "-supported", "-unsupported")


def edges_and_tiers(dag, rng):
    """A tenth of the edges required, a tenth forbidden in reverse, half the variables in tiers."""
    listed = [name for name in dag.order if rng.random() < 0.5]
    return gd.Knowledge(
        required=[edge for edge in dag.directed if rng.random() < 0.1],
        forbidden=[edge[::-1] for edge in dag.directed if rng.random() < 0.1],
        tiers=[tier.tolist() for tier in np.array_split(listed, 4)],
    )


def statements(dag, rng):
    """One for each variable: it and another, given some of its parents."""
    found = []
    for name in dag.nodes:
        other = str(rng.choice([each for each in dag.nodes if each != name]))
        given = [parent for parent in dag.parents(name) if parent != other and rng.random() < 0.7]
        found.append(gd.Statement(name, other, given, dag.independent(name, other, given)))
    return gd.Knowledge(found)


def measure(size, rows, seed):
    rng = np.random.default_rng(seed)
    dag = random_dag(size, 4, rng)
    frame = pl.DataFrame(sample_equations(dag, rows, rng), schema=list(dag.nodes), orient="row")
    edges, stated = edges_and_tiers(dag, rng), statements(dag, rng)
    for knowledge in (gd.Knowledge(), edges, stated, edges + stated):
        start = time.perf_counter()
        result = gd.learn(frame, knowledge)
        yield (
            time.perf_counter() - start,
            gd.shd(result.graph, orient(dag, knowledge).pattern),
            len(broken_lines(result.graph, knowledge)),
            any(note.code.endswith(DISPUTES) for note in result.notes),
        )


def main():
    list(measure(15, 100, 0))  # compiles
    print("variables  rows  knowledge        seconds  ratio    SHD  broken  disputed")
    for size, rows, runs in CASES:
        means = np.mean([list(measure(size, rows, seed)) for seed in range(runs)], axis=0)
        kinds = "none", "edges and tiers", "statements", "both"
        for kind, (seconds, error, broken, disputed) in zip(kinds, means, strict=True):
            print(
                f"{size:9} {rows:5}  {kind:16} {seconds:7.2f} {seconds / means[0, 0]:6.2f} "
                f"{error:6.1f} {broken * runs:7.0f} {disputed:9.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
