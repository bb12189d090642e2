"""Time, peak memory and SHD of the command line on very tall and very wide tables.

Run: python benchmarks/large_tables.py [CASE ...]. The files take up to 8 GB in a temporary folder.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import graphoid as gd
from graphoid.stats.simulation.sampling import random_dag, random_polytree, sample_equations
from shell import in_a_shell

MILLIONS = 50


def millions(dag, spoil):
    """A million rows at a time from one set of equations, with a few wild cells if asked."""
    weights = np.random.default_rng(0).uniform(0.3, 1, (len(dag.nodes),) * 2).astype(np.float32)
    for part in range(MILLIONS):
        rng = np.random.default_rng(part + 1)
        values = rng.standard_normal((len(dag.nodes), 1_000_000), np.float32)
        for child in map(dag.index.get, dag.order):
            for parent in map(dag.index.get, dag.parents(dag.nodes[child])):
                values[child] += weights[parent, child] * (-1) ** (parent + child) * values[parent]
            if not spoil:
                values[child] = values[child].round().clip(-1, 1)
        if spoil:
            values.flat[rng.integers(values.size, size=200)] = 999
        yield pl.DataFrame(
            dict(zip(dag.nodes, values if spoil else values.astype(np.int8), strict=True))
        )


def write(case, folder):
    if case == "wide":
        dag = random_polytree(20_000, rng := np.random.default_rng(0))
        pl.DataFrame(sample_equations(dag, 2000, rng), dag.nodes).write_parquet(folder / "data")
    else:
        dag, (kind, form) = random_dag(20, 3, np.random.default_rng(0)), case.split("-")
        if form == "parquet":
            (folder / "data").mkdir()
        for part, frame in enumerate(millions(dag, spoil=kind == "continuous")):
            if form == "parquet":
                frame.write_parquet(folder / "data" / f"{part}.parquet", compression="snappy")
            else:
                with (folder / "data").open("ab") as file:
                    frame.write_csv(file, include_header=not part, float_precision=3)
    gd.write_graph(dag, folder / "truth.json")


def measure(case, folder):
    write(case, folder)
    arguments = ["learn", folder / "data", "-o", folder / "found.json"]
    arguments += ["--structure", "polytree"] if case == "wide" else []
    seconds, peak = in_a_shell(arguments)
    shd = gd.shd(gd.read_graph(folder / "found.json"), gd.read_graph(folder / "truth.json"))
    print(f"{case:<22}{seconds:9.1f}{peak:9.2f}{shd:6}", flush=True)


if __name__ == "__main__":
    print(f"{'case':<22}{'seconds':>9}{'GB':>9}{'SHD':>6}")
    tall = [
        f"{kind}-{form}" for kind in ("continuous", "categorical") for form in ("parquet", "csv")
    ]
    for name in sys.argv[1:] or [*tall, "wide"]:
        with tempfile.TemporaryDirectory() as scratch:
            measure(name, Path(scratch))
