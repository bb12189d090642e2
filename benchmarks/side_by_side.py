"""Run graphoid beside its peers on fresh seeds, and print mean seconds and SHD.

Run: python benchmarks/side_by_side.py [GROUP or WORKLOAD ...]. The networks need GRAPHOID_DATA,
and peers.py says what bnlearn and Tetrad need.
"""

import argparse
import json
import os
import secrets
import time
import warnings
from pathlib import Path

import numpy as np

import graphoid as gd
from graphoid.core._runtime.kernels import compiled
from peers import PEERS
from workloads import (
    CATEGORICAL,
    GAUSSIAN_NETWORKS,
    GROUPS,
    IMPERFECT,
    MANY_LEVELS,
    PUBLISHED,
    SHORT,
    UNTIDY,
    WIDE,
    WORKLOADS,
    chosen,
)

PENALTIES = ["FLOP penalty 1", "FLOP penalty 3", "FLOP penalty 4", "FLOP penalty 6"]
OTHER_LANGUAGES = ["bnlearn tabu", "Tetrad BOSS"]
WARM_RUNS, WARM_SECONDS = 5, 2  # the JVM needs several runs to compile a short search

# The peers that finish a workload in about a minute.
RIVALS = {
    "tree-100": ["FLOP", "FLOP penalty 4", "andrey PC", "causal-learn PC"],
    "tree-1000": ["FLOP", *PENALTIES[2:], "andrey PC"],
    "tree-5000": ["andrey PC"],
    "30/4": ["FLOP", "FLOP-50", "andrey PC", *OTHER_LANGUAGES],
    "50/4": ["FLOP", *PENALTIES, "FLOP-50", "andrey PC", "causal-learn PC", *OTHER_LANGUAGES],
    "50/8": ["FLOP", *PENALTIES, "FLOP-50", "andrey PC", *OTHER_LANGUAGES],
    "100/4": ["FLOP", "FLOP-50", "andrey PC", *OTHER_LANGUAGES],
    **{name: ["FLOP", *OTHER_LANGUAGES] for name in GAUSSIAN_NETWORKS},
    "200/4": ["FLOP", *PENALTIES[1:], "FLOP-50", "andrey PC"],
    "1000/4": ["FLOP", *PENALTIES[2:], "andrey PC"],
    "tall": ["FLOP", "andrey PC"],
    **{
        name: ["andrey GES", "andrey tabu", "MIIC", "bnlearn tabu"]
        for name in [*CATEGORICAL, "12-levels"]
    },
    "andes": ["andrey GES"],
    "pigs": ["andrey GES"],
    **{name: ["andrey GES", "bnlearn tabu"] for name in MANY_LEVELS},
    **{name: [] for name in [*WIDE, *SHORT]},
    **{name: ["FLOP", "andrey GES"] for name in [*UNTIDY, *IMPERFECT]},
    "missing": [],
    "missing-by-column": [],
    "mixed": ["FLOP", "andrey GES mixed", "andrey BOSS mixed", *OTHER_LANGUAGES],
    "curved": ["FLOP", "andrey GES", "andrey BOSS", "andrey PC"],
}


def warm_up(tool, data):
    """Run a tool on a table of the real shape, and again while the runs are short."""
    start = time.perf_counter()
    for _ in range(WARM_RUNS):
        tool(data)
        if time.perf_counter() - start > WARM_SECONDS:
            break


def measure(name, tool, seeds, options):
    """A tool's mean seconds, SHD and adjacency F1."""
    found = []
    for seed in seeds:
        truth, data = WORKLOADS[name](np.random.default_rng(seed), **options)
        if not found:
            warm_up(tool, data)
        time.sleep(0.15)  # the last run's idle threads stop spinning
        start = time.perf_counter()
        graph = tool(data)
        seconds = getattr(graph, "seconds", time.perf_counter() - start)
        comparison = gd.compare(graph(), truth)
        found.append((seconds, comparison.shd, comparison.f1))
    return np.mean(found, axis=0).tolist()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join([*GROUPS, *WORKLOADS])}")
    parser.add_argument("--seeds", type=int, default=3, help="how many seeds")
    parser.add_argument("--first-seed", type=int, default=secrets.randbelow(10**6))
    parser.add_argument("--rows", type=int, help="in place of each workload's own number")
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), help="none for graphoid alone")
    parser.add_argument("--json", type=Path, help="also add the figures to this file")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")

    usual = [group for group in GROUPS if group not in PUBLISHED or "GRAPHOID_DATA" in os.environ]
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    options = {"rows": arguments.rows} if arguments.rows else {}
    saved = (
        json.loads(arguments.json.read_text()) if arguments.json and arguments.json.exists() else {}
    )
    print(f"Seeds {seeds.start} to {seeds.stop - 1}")
    print(f"{'workload':<24}{'tool':<19}{'seconds':>9}{'÷ ours':>8}{'SHD':>8}{'F1':>7}")
    for name in chosen(arguments.workloads or usual):
        rivals = (
            RIVALS.get(name, ["FLOP", *PENALTIES]) if arguments.peers is None else arguments.peers
        )
        saved[name] = means = {}
        for tool in ["graphoid", *rivals]:
            try:
                means[tool] = seconds, shd, f1 = measure(name, PEERS[tool], seeds, options)
            except Exception as error:  # a peer may be absent, or refuse the table
                if tool == "graphoid":
                    raise
                print(f"{name:<24}{tool:<19}  skipped: {error!r:.70}", flush=True)
                continue
            ratio = seconds / means["graphoid"][0]
            print(f"{name:<24}{tool:<19}{seconds:9.3f}{ratio:8.1f}{shd:8.1f}{f1:7.3f}", flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(saved))


if __name__ == "__main__":
    with compiled():
        main()
