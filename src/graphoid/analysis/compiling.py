"""Compiling every kernel ahead of its first use."""

from collections.abc import Callable, Iterator
from contextvars import copy_context
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from graphoid.analysis.checking import check
from graphoid.analysis.learning import learn
from graphoid.analysis.simulating import simulate
from graphoid.core._runtime.kernels import compiled
from graphoid.core._runtime.progress import announce, listening, noticing_compiles
from graphoid.core.knowledge import Knowledge
from graphoid.graphs.dag import Dag
from graphoid.networks.fitting import fit_network
from graphoid.tables.reading import read_table
from graphoid.tables.sampling import sample_size

_BUILDS = 38  # about so many. They measure progress, since the first jobs need most of them.


def compile_kernels() -> None:
    """Run a small job of each kind compiled. A kernel's types are known only from a real call."""
    jobs, caller, begun, done = list(_jobs()), copy_context(), 0, 0

    def report() -> None:
        share = max(done / len(jobs), begun / max(_BUILDS, begun + 1))
        caller.copy().run(announce, "Compiling", share)

    def count(problem: str | None) -> None:
        nonlocal begun
        report()
        begun += not problem

    with compiled(), listening(None), noticing_compiles(count):
        for job in jobs:
            job()
            done += 1
            report()


def _jobs() -> Iterator[Callable[[], object]]:
    rng = np.random.default_rng(0)
    for categorical, curved in (0.0, False), (0.0, True), (0.5, False), (1.0, False):
        frame, graph = simulate("dag", 1500, variables=20, categorical=categorical, curved=curved)
        cells = frame.to_numpy(order="c")
        untidy = np.where(rng.random(cells.shape) < 0.05, np.nan, cells)
        untidy[0] = 1e4
        a, b = graph.directed[0]
        yield partial(_learn, cells, bootstrap=2)
        yield partial(_learn, untidy)
        c, d = next(pair for pair in combinations(graph.nodes, 2) if graph.independent(*pair))
        yield partial(_learn, frame, Knowledge.parse(f"{a} _||_ {b}\nnot {c} _||_ {d}"))
        yield partial(check, graph, frame)
        for structure in "polytree", "markov", "pag":
            yield partial(_learn, cells[:, :8], structure=structure)
        if categorical in (0, 1):
            yield partial(_ask_network, graph, frame)
    yield partial(graph.independent, a, b)
    yield partial(graph.active_trail, a, b)
    yield partial(learn, rng.integers(2, size=(60, 120)))
    yield partial(learn, np.where(rng.random((200, 150)) < 0.1, np.nan, rng.random((200, 150))))
    tall = rng.normal(size=(2 * sample_size(100), 100))
    yield partial(read_table, tall)
    yield partial(read_table, np.asfortranarray(tall))


def _learn(*arguments: Any, **named: Any) -> None:
    learn(*arguments, **named).settle()


def _ask_network(graph: Dag, data: object) -> None:
    fit_network(graph, data).marginals()
