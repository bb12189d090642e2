"""The cost of each command and public function, on a small and a large input.

Run: python benchmarks/features.py [PART OF A NAME ...]. A cell has the seconds of a warm call in
this process. For a command, the seconds and the peak GB of a new process follow.
"""

import argparse
import contextlib
import io
import shlex
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

import graphoid as gd
from graphoid.cli.app import run
from graphoid.core._runtime.kernels import compiled
from shell import ANSWERS, in_a_shell

SIZES = [(10, 1000), (200, 10_000)]
QUICK = 0.3  # seconds. A shorter call is repeated, since the first may load code.
UNTIDY = {"categorical": {"categorical": 1}, "mixed": {"categorical": 1 / 3}}

# {x} causes {y} in graph.txt. huge.txt and chain.txt have a twentieth of the variables squared.
COMMANDS = {
    "--help": "--help",
    "learn, CSV": "learn plain.csv",
    "learn, Parquet": "learn plain.parquet",
    "learn, categories": "learn categorical.parquet",
    "learn, mixed": "learn mixed.parquet",
    "learn, missing": "learn missing.parquet",
    "learn, counts": "learn counts.csv --counts n",
    "learn, polytree": "learn plain.parquet --structure polytree",
    "learn, markov": "learn plain.parquet --structure markov",
    "learn, latent-tree": "learn plain.parquet --structure latent-tree",
    "learn, pag": "learn plain.parquet --structure pag",
    "learn, knowledge": "learn plain.parquet --knowledge knowledge.txt",
    "learn, knowledge alone": "learn --knowledge chain.txt",
    "learn, outcome": "learn plain.parquet --outcome {y}",
    "learn, bootstrap 20": "learn plain.parquet --bootstrap 20",
    "learn, report": "learn plain.parquet -o report.html",
    "check": "check graph.txt plain.parquet",
    "check, counts": "check pair.txt counts.csv --counts n",
    "blanket": "blanket plain.parquet {y}",
    "effect, graph": "effect plain.parquet {x} {y} --graph graph.txt",
    "effect, result": "effect plain.parquet {x} {y} --graph result.json",
    "effect, tiers": "effect plain.parquet {x} {y} --knowledge tiers.txt",
    "effect, counts": "effect counts.csv a b --graph pair.txt --counts n",
    "whatif, amounts": "whatif graph.txt plain.parquet --do {x}=1",
    "whatif, categories": "whatif categorical.txt categorical.parquet --given X1=1",
    "whatif, mixed": "whatif mixed.txt mixed.parquet --given X1=1",
    "whatif, missing": "whatif graph.txt missing.parquet --do {x}=1",
    "whatif, counts": "whatif pair.txt counts.csv --counts n",
    "query, graph": "query huge.txt X1⊥X2|X3",
    "query, result": "query result.json X1⊥X2|X3",
    "query, listing": "query result.json",
    "separate, graph": "separate huge.txt X1 X2",
    "separate, result": "separate result.json X1 X2",
    "adjust, graph": "adjust huge.txt X1 X2",
    "adjust, result": "adjust result.json {x} {y}",
    "prove": "prove statements.txt X0⊥X5|X3",
    "interview": "interview answers.txt --data plain.parquet",
    "simulate": "simulate dag --variables {variables} --rows {rows} -o drawn.csv",
    "compare": "compare result.json graph.txt",
    "convert": "convert huge.txt huge.dot",
    "convert, picture": "convert result.json picture.svg",
}
FUNCTIONS = {
    "learn, probabilities": lambda i: gd.learn(i.data).settle(),
    "read_table": lambda i: gd.read_table("plain.csv"),
    "pc, to 30 columns": lambda i: gd.pc(i.narrow),
    "fci, to 30 columns": lambda i: gd.fci(i.narrow, depth=1),
    "causes_of, to 30 columns": lambda i: gd.causes_of(gd.learn(i.narrow), i.narrow, "X1"),
    "save": lambda i: gd.save(i.result, "again.json"),
    "read_result": lambda i: gd.read_result("result.json"),
    "text and frame": lambda i: (i.result.text(full=True), i.result.to_frame()),
    "fit_network": lambda i: gd.fit_network(i.graph, i.data),
    "network, sample": lambda i: i.network.sample(i.rows),
    "network, predict": lambda i: i.network.predict(i.data, i.y),
    "network, files": lambda i: (gd.write_network(i.network, "n.json"), gd.read_network("n.json")),
    "implied_independences": lambda i: list(gd.implied_independences(i.graph)),
    "is_perfect_map": lambda i: gd.is_perfect_map(i.graph, i.graph.pattern()),
    "recover_polytree": lambda i: gd.recover_polytree(i.tree),
}


class Inputs:
    """A simulated table with its graph, and the files that the commands name."""

    def __init__(self, variables, rows):
        self.variables, self.rows = variables, rows
        self.data, self.graph = gd.simulate("dag", rows, variables=variables)
        self.narrow = gd.simulate("dag", rows, variables=min(variables, 30)).data
        self.tree = gd.simulate("polytree", 1, variables=variables).graph
        self.y = max(self.graph.nodes, key=lambda name: len(self.graph.ancestors(name)))
        self.x = self.graph.parents(self.y)[0]
        self.result = gd.learn(self.data)
        gd.save(self.result, "result.json")
        self.write_tables()
        self.write_statements()

    @cached_property
    def network(self):
        return gd.fit_network(self.graph, self.data)

    def write_tables(self):
        data = self.data
        data.write_csv("plain.csv", float_precision=4)
        data.write_parquet("plain.parquet")
        gd.write_graph(self.graph, "graph.txt")
        holes = np.random.default_rng(0).random(data.shape) < 0.1
        pl.DataFrame(np.where(holes, np.nan, data), data.columns).write_parquet("missing.parquet")
        for name, options in UNTIDY.items():
            table, graph = gd.simulate("dag", self.rows, variables=self.variables, **options)
            table.write_parquet(f"{name}.parquet")
            gd.write_graph(graph, f"{name}.txt")
        counts = [min(self.rows**2, 10**8) * share // 10 for share in (4, 1, 1, 4)]
        pl.DataFrame({"a": [*"xxyy"], "b": [*"uvuv"], "n": counts}).write_csv("counts.csv")

    def write_statements(self):
        order, many = self.graph.order, max(10, self.variables**2 // 20)
        gd.write_graph(gd.simulate("dag", 1, variables=many).graph, "huge.txt")
        names, half, at = [f"X{i}" for i in range(many)], len(order) // 2, order.index(self.x)
        files = {
            "pair.txt": "a -> b",
            "chain.txt": "\n".join(map("{} -> {}".format, names, names[1:])),
            "knowledge.txt": gd.Knowledge(
                [], self.graph.directed[::10], tiers=[order[:half], order[half:]]
            ),
            "tiers.txt": gd.Knowledge(tiers=filter(None, [order[:at], [self.x], order[at + 1 :]])),
            "statements.txt": gd.Knowledge(
                gd.Statement(names[i], names[: i - 1], names[i - 1])
                for i in range(2, self.variables)
            ),
        }
        for name, content in files.items():
            Path(name).write_text(str(content))


def in_python(arguments):
    Path("answers.txt").unlink(missing_ok=True)
    sys.stdin = io.StringIO(ANSWERS)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert run(arguments) in (0, 1, 3), arguments
    Path("answers.txt").unlink(missing_ok=True)


def warm_seconds(call, argument, clock):
    for _ in range(2):
        start = clock()
        call(argument)
        if (seconds := clock() - start) > QUICK:
            break
    return seconds


def cell(name, inputs, options, small):
    clock = time.process_time if options.cpu else time.perf_counter
    if name in FUNCTIONS:
        call, argument = FUNCTIONS[name], inputs
    else:
        call, argument = in_python, shlex.split(COMMANDS[name].format(**vars(inputs)))
    if small:  # imports and compiled code load outside the timing
        call(argument)
    text = f"{warm_seconds(call, argument, clock):10.3f}"
    if name in COMMANDS and not options.cpu:
        text += "{:6.2f}{:6.2f}".format(*in_a_shell(argument))
    return f"{text:<22}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=[""], help="time only the names with these")
    parser.add_argument("--large", nargs=2, type=int, default=SIZES[1], help="columns and rows")
    parser.add_argument("--cpu", action="store_true", help="CPU time, in this process alone")
    options = parser.parse_args()
    sizes = [SIZES[0], options.large]
    print(f"{'':<24}", *(f"{f'{variables} x {rows:,}':^22}" for variables, rows in sizes))
    with contextlib.ExitStack() as stack:
        folders = {}
        for size in sizes:
            with contextlib.chdir(folder := stack.enter_context(tempfile.TemporaryDirectory())):
                folders[folder] = Inputs(*size)
        for name in (*COMMANDS, *FUNCTIONS):
            if any(part in name for part in options.parts):
                cells = []
                for folder, inputs in folders.items():
                    with contextlib.chdir(folder):
                        cells.append(cell(name, inputs, options, small=not cells))
                print(f"{name:<24}", *cells, flush=True)


if __name__ == "__main__":
    with compiled():
        main()
