"""Run graphoid beside its peers on fresh seeds, and print mean seconds and SHD.

Run: python benchmarks/side_by_side.py [GROUP or WORKLOAD ...]. The networks need GRAPHOID_DATA.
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

# The peers that finish a workload in about a minute.
RIVALS = {
    "tree-100": ["FLOP", "FLOP penalty 4", "andrey PC", "causal-learn PC"],
    "tree-1000": ["FLOP", *PENALTIES[2:], "andrey PC"],
    "tree-5000": ["andrey PC"],
    "50/4": ["FLOP", *PENALTIES, "FLOP-50", "andrey PC", "causal-learn PC"],
    "50/8": ["FLOP", *PENALTIES, "FLOP-50", "andrey PC"],
    "200/4": ["FLOP", *PENALTIES[1:], "FLOP-50", "andrey PC"],
    "1000/4": ["FLOP", *PENALTIES[2:], "andrey PC"],
    "tall": ["FLOP", "andrey PC"],
    **{name: ["andrey GES", "andrey tabu", "MIIC"] for name in [*CATEGORICAL, "12-levels"]},
    "andes": ["andrey GES"],
    "pigs": ["andrey GES"],
    **{name: ["andrey GES"] for name in MANY_LEVELS},
    **{name: [] for name in [*WIDE, *SHORT]},
    **{name: ["FLOP", "andrey GES"] for name in [*UNTIDY, *IMPERFECT]},
    "missing": [],
    "missing-by-column": [],
    "mixed": ["FLOP", "andrey GES mixed", "andrey BOSS mixed"],
    "curved": ["FLOP", "andrey GES", "andrey BOSS", "andrey PC"],
}


def warm_up(tool, data):
    """Run a tool on the real table, unless a part of it shows that this would take long."""
    tool(data[:50_000, :12].copy())
    start = time.perf_counter()
    tool(data[:50_000, :100].copy())
    if time.perf_counter() - start < 0.5 and data.shape[1] <= 1000:
        tool(data)


def measure(name, tools, seeds, options):
    """Each tool's seconds, SHD and adjacency F1 on each seed."""
    found = {tool: [] for tool in tools}
    for seed in seeds:
        truth, data = WORKLOADS[name](np.random.default_rng(seed), **options)
        for tool in tools:
            if seed == seeds[0]:  # imports and compiled code load outside the timing
                warm_up(PEERS[tool], data)
            time.sleep(0.15)  # the last tool's idle threads stop spinning
            start = time.perf_counter()
            graph = PEERS[tool](data)
            seconds = time.perf_counter() - start
            comparison = gd.compare(graph(), truth)
            found[tool].append((seconds, comparison.shd, comparison.f1))
    return found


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
    print(f"{'workload':<18}{'tool':<19}{'seconds':>9}{'÷ ours':>8}{'SHD':>8}{'F1':>7}")
    for name in chosen(arguments.workloads or usual):
        rivals = (
            RIVALS.get(name, ["FLOP", *PENALTIES]) if arguments.peers is None else arguments.peers
        )
        found = measure(name, ["graphoid", *rivals], seeds, options)
        saved[name] = means = {tool: np.mean(runs, axis=0).tolist() for tool, runs in found.items()}
        for tool, (seconds, shd, f1) in means.items():
            ratio = seconds / means["graphoid"][0]
            print(f"{name:<18}{tool:<19}{seconds:9.3f}{ratio:8.1f}{shd:8.1f}{f1:7.3f}", flush=True)
        if arguments.json:
            arguments.json.write_text(json.dumps(saved))


if __name__ == "__main__":
    with compiled():
        main()
