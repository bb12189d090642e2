"""The cost of each feature, through Python and the command line, as the table grows.

Run: python benchmarks/features.py [FEATURE ...]. A cell has the seconds of a second call in this
process, then the seconds and the peak GB of a new process.
"""

import contextlib
import io
import sys
import tempfile
import time

import numpy as np
import polars as pl

import graphoid as gd
from graphoid.cli.app import run
from shell import in_a_shell

SIZES = [(10, 1000), (50, 10_000), (50, 100_000), (500, 10_000)]
UNTIDY = {
    "categorical": {"categorical": 1},
    "mixed": {"categorical": 1 / 3},
    "skewed": {"noise": "exponential"},
    "curved": {"curved": True},
}
FEATURES = {
    "--help": "--help",
    "learn, CSV": "learn plain.csv",
    "learn, Parquet": "learn plain.parquet",
    "polytree": "learn plain.parquet --structure polytree",
    "markov": "learn plain.parquet --structure markov",
    "latent-tree": "learn plain.parquet --structure latent-tree",
    "pag": "learn plain.parquet --structure pag",
    "categorical": "learn categorical.parquet",
    "mixed": "learn mixed.parquet",
    "missing": "learn missing.parquet",
    "skewed noise": "learn skewed.parquet",
    "curves": "learn curved.parquet",
    "knowledge": "learn plain.parquet --knowledge knowledge.txt",
    "bootstrap 50": "learn plain.parquet --bootstrap 50",
    "report": "learn plain.parquet -o report.html",
    "check": "check graph.txt plain.parquet",
    "blanket": "blanket plain.parquet X1",
    "query": "query graph.txt X1⊥X2|X3",
    "separate": "separate graph.txt X1 X2",
    "adjust": "adjust graph.txt X1 X2",
    "convert": "convert graph.txt graph.dot",
    "prove": "prove chain.txt X0⊥X5|X3",
}


def write_inputs(variables, rows):
    data, graph = gd.simulate("dag", rows, variables=variables)
    data.write_csv("plain.csv", float_precision=4)
    data.write_parquet("plain.parquet")
    holes = np.random.default_rng(0).random(data.shape) < 0.1
    pl.DataFrame(np.where(holes, np.nan, data), data.columns).write_parquet("missing.parquet")
    for name, options in UNTIDY.items():
        table = gd.simulate("dag", rows, variables=variables, **options).data
        table.write_parquet(f"{name}.parquet")
    gd.write_graph(graph, "graph.txt")
    half = variables // 2
    knowledge = gd.Knowledge(
        [], graph.directed[::10], tiers=[graph.order[:half], graph.order[half:]]
    )
    names = [f"X{i}" for i in range(variables)]
    chain = gd.Knowledge(
        gd.Statement(names[i], names[: i - 1], names[i - 1]) for i in range(2, variables)
    )
    for name, content in (("knowledge.txt", knowledge), ("chain.txt", chain)):
        with open(name, "w") as file:
            file.write(str(content))


def in_python(arguments):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        start = time.perf_counter()
        assert run(arguments) != 2, arguments
        return time.perf_counter() - start


def main():
    figures = {name: [] for name in sys.argv[1:] or FEATURES}
    for size in SIZES:
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            write_inputs(*size)
            for name, cells in figures.items():
                arguments = FEATURES[name].split()
                in_python(arguments)
                cells.append((in_python(arguments), *in_a_shell(arguments)))
    print(f"{'':<16}", *(f"{f'{variables} x {rows:,}':>22}" for variables, rows in SIZES))
    for name, cells in figures.items():
        print(f"{name:<16}", *("{:10.3f}{:6.2f}{:6.2f}".format(*cell) for cell in cells))


if __name__ == "__main__":
    main()
