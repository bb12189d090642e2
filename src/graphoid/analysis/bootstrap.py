"""How often each link comes back when the graph is learned again from half of the rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.found import Found
from graphoid.core._runtime.progress import announce, listening
from graphoid.core._runtime.threads import single_threaded_blas, thread_count, thread_map
from graphoid.core.errors import InputError
from graphoid.core.notes import Note
from graphoid.graphs.graph import ARROW, Edge, Graph
from graphoid.results.evidence import Evidence, Shares
from graphoid.stats.dataset import dataset_of
from graphoid.stats.designs.rows import Rows, UnitHalves, rows_of
from graphoid.stats.designs.series import in_blocks
from graphoid.stats.subsampling import Halves
from graphoid.stats.sufficient.statistics import Statistics, summarise
from graphoid.tables.table import Table

FEWEST_ROWS = 20
OFTEN = 0.2  # the share from which a pair that the graph leaves out is an alternative
_BATCHES = 32  # for an executor. Each batch carries the rows once.
_STAGE = "Learning again from half-samples"

# How many graphs had (a, b, True), an edge pointing from a to b, or (a, b, False), another link
# between the sorted pair.
Tally: TypeAlias = Counter[tuple[str, str, bool]]


@dataclass(frozen=True, eq=False)
class _Replicates:
    """Each replicate depends on the seed and its own number alone, wherever it runs."""

    estimator: Callable[[Statistics, int], Graph]
    names: tuple[str, ...]
    halves: Halves | UnitHalves
    seed: int

    def tally(self, numbers: range) -> Tally:
        """Run some replicates, and count their links."""
        tally: Tally = Counter()
        with single_threaded_blas, listening(None):
            for number in numbers:
                rng = np.random.default_rng([self.seed, number])
                half = summarise(dataset_of(self.halves.draw(rng), self.names))
                graph = self.estimator(half, int(rng.integers(1 << 31)))
                tally.update(map(_link, graph.edges))
        return tally


def _link(edge: Edge) -> tuple[str, str, bool]:
    a, b, at_a, at_b = edge
    return (a, b, True) if at_b == ARROW != at_a else (min(a, b), max(a, b), False)


def _batches(numbers: range, size: int) -> list[range]:
    return [numbers[first : first + size] for first in range(0, len(numbers), size)]


def _tallies(work: _Replicates, count: int, executor: Executor | None) -> Iterator[Tally]:
    """Run every replicate and announce the progress. An interrupt drops those not yet begun."""
    announce(_STAGE, 0.0)
    if executor is None:
        for wave in _batches(range(count), thread_count() * max(1, count // 50)):
            yield from thread_map(work.tally, _batches(wave, 1))
            announce(_STAGE, wave.stop / count)
        return
    batches = _batches(range(count), -(-count // _BATCHES))
    futures = [executor.submit(work.tally, batch) for batch in batches]
    try:
        for done, future in enumerate(as_completed(futures), 1):
            yield future.result()
            announce(_STAGE, done / len(futures))
    finally:
        for future in futures:
            future.cancel()


def bootstrapped(
    found: Found, options: Options, executor: Executor | None, rows: Rows | None = None
) -> tuple[tuple[Evidence, ...], tuple[Evidence, ...], Note]:
    """The evidence with its shares, the other pairs that half-samples often link, and a note.

    ``rows`` are those of a design, whose groups or stretches of time are drawn whole.
    """
    dataset, replicates = found.statistics.dataset, options.bootstrap
    table = dataset.source
    assert isinstance(table, Table)
    if table.rows < FEWEST_ROWS:
        raise InputError(
            f"A bootstrap learns from halves of the table, so it needs at least {FEWEST_ROWS} "
            f"rows, and there are {table.rows}. Leave the bootstrap out, or give more rows."
        )
    inflation = table.inflation
    if rows is None and (inflation := dataset.inflation):
        rows = in_blocks(rows_of(dataset))
    like = replace(table, sample=table.sample[:0], parts=(), design=None)
    halves = Halves.of(table, executor) if rows is None else UnitHalves(rows, like, inflation)
    work = _Replicates(found.estimator, dataset.names, halves, options.seed)
    tally: Tally = Counter()
    for some in _tallies(work, replicates, executor):
        tally.update(some)

    def shares(a: str, b: str) -> Shares:
        counts = tally[a, b, True], tally[b, a, True], tally[min(a, b), max(a, b), False]
        return Shares(*(count / replicates for count in (*counts, replicates - sum(counts))))

    graph = found.graph
    others = {
        (min(a, b), max(a, b))
        for a, b, _ in tally  # a replicate may have hidden nodes that the result lacks
        if a in graph.index and b in graph.index and b not in graph.adjacent(a)
    }
    ranked = sorted((shares(a, b).absent, a, b) for a, b in others)
    note = Note(
        "bootstrap",
        f"The shares come from {replicates:,} random half-sample{'s' * (replicates > 1)}, in which "
        "a weak link shows less often than in the whole table.",
    )
    evidence = (replace(each, shares=shares(each.a, each.b)) for each in found.evidence)
    often = (Evidence(a, b, shares=shares(a, b)) for absent, a, b in ranked if absent <= 1 - OFTEN)
    return tuple(evidence), tuple(often), note
