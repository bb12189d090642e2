"""Firm arrows against the truth, and stated probabilities against how often they come true.

Run: python benchmarks/probabilities.py [FIRST SEED]. The networks need GRAPHOID_DATA.
"""

import os
import secrets
import sys
from functools import partial

import numpy as np

import graphoid as gd
from workloads import WORKLOADS, equations, imperfect, of_degree

SEEDS = 40
BINS = 0.1, 0.3, 0.5, 0.7, 0.9
EXTRA = {
    "exact-14": imperfect,
    "gaussian-10": partial(equations, of_degree(3), 10),
    "categorical-14": partial(equations, of_degree(3), 14, categorical=1.0),
}
FIRM = [(name, 2000) for name in ("exact-14", "clean", "mixed", "curved", "categorical-14")]
FIRM += [(name, 10_000) for name in ("faint-links", "measurement-noise", "all-imperfections")]
SMALL = ["gaussian-10", "exact-14", "clean", "mixed", "categorical-14"]


def results(name, rows, first):
    for seed in range(first, first + SEEDS):
        truth, data = (WORKLOADS | EXTRA)[name](np.random.default_rng(seed), rows=rows)
        yield truth, gd.learn(data)


def firm_arrows(name, rows, first):
    """Precision is against the true DAG, and recall against the arrows of its class."""
    counts = np.zeros(4)
    for truth, result in results(name, rows, first):
        firm, compelled = set(result.firm.directed), set(truth.pattern().directed)
        counts += len(firm & set(truth.directed)), len(firm), len(firm & compelled), len(compelled)
    print(f"{name:<19}{rows:>7,}{counts[0] / counts[1]:11.3f}{counts[2] / counts[3]:8.2f}")


def calibration(name, first):
    stated, happened = [], []
    for dag, result in results(name, 120, first):
        truth = dag.pattern()
        for each in result.evidence:
            a, b = each.a, each.b
            stated += each.probabilities
            happened += [a in truth.parents(b), b in truth.parents(a), a in truth.neighbours(b)]
            happened.append(a not in truth.adjacent(b))
    stated, happened, bins = np.array(stated), np.array(happened), np.digitize(stated, BINS)
    cells = (f"{stated[bins == i].mean():.2f}:{happened[bins == i].mean():.2f}" for i in range(6))
    print(f"{name:<19}", *cells)


if __name__ == "__main__":
    first = int(sys.argv[1]) if sys.argv[1:] else secrets.randbelow(10**6)
    print(f"Seeds from {first}\n{'workload':<19}{'rows':>7}{'precision':>11}{'recall':>8}")
    for name, rows in FIRM:
        firm_arrows(name, rows, first)
    print("At 120 rows, stated probability : share that came true")
    for name in SMALL + ["alarm"] * ("GRAPHOID_DATA" in os.environ):
        calibration(name, first)
