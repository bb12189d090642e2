"""The time to learn real tables, over that of a clean Gaussian table of the same shape.

Run: python benchmarks/real_speed.py [PART OF A NAME ...]. It needs GRAPHOID_DATA. Both tables are
in memory, no design is given, and a time is the best of a few runs.
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

import graphoid as gd
from graphoid.core._runtime.kernels import compiled

RUNS, SECONDS = 4, 3  # no further run starts after that long


def real_tables():
    root = Path(os.environ["GRAPHOID_DATA"])
    files = {path.name.split(".")[0]: path for path in root.glob("everyday/*.csv.gz")}
    files |= {path.parent.name: path for path in root.glob("known/*/data.csv.gz")}
    for path in root.glob("tables/*.txt"):
        if not path.stem.endswith(("knowledge", "graph")):
            files[path.stem] = path
    return dict(sorted(files.items()))


def seconds(frame):
    times = []
    while len(times) < RUNS and sum(times) < SECONDS:
        start = time.perf_counter()
        gd.learn(frame)
        times.append(time.perf_counter() - start)
    return min(times)


def main(wanted):
    print(f"{'table':<28}{'rows':>8}{'columns':>8}{'seconds':>9}{'clean':>9}{'ratio':>7}")
    ratios = []
    for name, path in real_tables().items():
        if wanted and not any(part in name for part in wanted):
            continue
        separator = "\t" if path.suffix == ".txt" else ","
        frame = pl.read_csv(path, separator=separator, infer_schema_length=None)
        rows, columns = frame.shape
        clean, real = seconds(gd.simulate("dag", rows, variables=columns).data), seconds(frame)
        ratios.append(real / clean)
        print(
            f"{name:<28.27}{rows:8}{columns:8}{real:9.3f}{clean:9.3f}{ratios[-1]:7.1f}", flush=True
        )
    print(f"The median ratio is {np.median(ratios):.1f}, and the largest {max(ratios):.1f}.")


if __name__ == "__main__":
    with compiled():
        main(sys.argv[1:])
