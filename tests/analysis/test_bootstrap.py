"""Shares from half-samples."""

import pickle
import threading
from concurrent.futures import Executor, Future, ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.analysis.bootstrap import bootstrapped
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.found import Found
from graphoid.core._runtime.progress import listening
from graphoid.results.evidence import Evidence
from graphoid.stats.preparation import statistics_of
from graphoid.stats.simulation.sampling import random_dag, sample_equations
from graphoid.stats.subsampling import Halves
from graphoid.tables import batches, survey

STRUCTURES = ["auto", "dag", "polytree", "markov", "latent-tree", "pag"]


class Mailing(Executor):
    """Runs each task at once, on a pickled copy, and keeps the sizes of the copies."""

    def __init__(self):
        self.sizes, self.unpicklable = [], threading.Lock()

    def submit(self, work, *arguments):
        parcel, future = pickle.dumps((work, arguments)), Future()
        self.sizes.append(len(parcel))
        work, arguments = pickle.loads(parcel)
        future.set_result(work(*arguments))
        return future


def rows_of(size=6, rows=300, **options):
    rng = np.random.default_rng(0)
    return sample_equations(random_dag(size, 2, rng), rows, rng, **options)


def shares(result):
    return {(each.a, each.b): each.shares for each in (*result.evidence, *result.alternatives)}


def resampled(graph, again, replicates, executor=None):
    result = gd.Result(
        graph, "dag", gd.Fit(), evidence=tuple(Evidence(*e[:2]) for e in graph.edges)
    )
    statistics = statistics_of(gd.read_table(rows_of()))
    found = Found(statistics, graph, "dag", gd.Fit(), result.evidence, None, again)
    evidence, alternatives, note = bootstrapped(found, Options(bootstrap=replicates), executor)
    return gd.Result(graph, "dag", gd.Fit(), (note,), None, evidence, alternatives)


@pytest.fixture
def small_samples(monkeypatch):
    """Make a table of a few thousand rows outgrow its sample, and come in many chunks."""
    monkeypatch.setattr(survey, "sample_size", lambda columns: 1000)
    monkeypatch.setattr(batches, "_BATCH_CELLS", 1)
    monkeypatch.setattr(batches, "_PIECE_CELLS", 10_000)


def test_each_kind_of_mark_is_counted_in_the_edges_own_order(monkeypatch):
    monkeypatch.setenv("GRAPHOID_THREADS", "1")
    arrow, circle, tail = gd.Mark.ARROW, gd.Mark.CIRCLE, gd.Mark.TAIL
    marks = [(tail, arrow), (circle, arrow), (circle, arrow), (arrow, tail), (arrow, arrow)]
    edges = [*([gd.Edge("b", "a", *ends)] for ends in marks), [gd.Edge("a", "b", circle, circle)]]
    edges += [[gd.Edge("c", "a")], [gd.Edge("c", "a")], [gd.Edge("b", "c")], [gd.Edge("H9", "c")]]
    graphs = (gd.Pag.from_edges(some) for some in edges)
    result = resampled(gd.Dag([("b", "a")], ["c"]), lambda table, seed: next(graphs), 10)
    assert shares(result) == {("b", "a"): (0.3, 0.1, 0.2, 0.4), ("a", "c"): (0, 0.2, 0, 0.8)}


@pytest.mark.parametrize("structure", STRUCTURES)
def test_shares_depend_on_the_seed_alone(structure, monkeypatch):
    rows, options = rows_of(), {"structure": structure, "bootstrap": 6}
    first = gd.learn(rows, **options)
    assert all(sum(each.shares) == pytest.approx(1) for each in first.evidence)
    assert min(each.shares.absent for each in first.evidence) < 0.2
    assert "6 random half-samples" in first.notes[-1].text
    assert first.graph == gd.learn(rows, structure=structure).graph
    assert shares(gd.learn(rows, executor=Mailing(), **options)) == shares(first)
    for threads in "13":
        monkeypatch.setenv("GRAPHOID_THREADS", threads)
        assert shares(gd.learn(rows[::-1], **options)) == shares(first)


def test_noise_gets_no_alternatives():
    result = gd.learn(np.random.default_rng(0).normal(size=(500, 20)), bootstrap=30)
    assert (result.evidence, result.alternatives) == ((), ())


def test_a_hidden_factor_is_recognised_in_each_replicate():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2000, 5)) + rng.normal(size=(2000, 1))
    result = gd.learn(rows, structure="latent-tree", bootstrap=10)
    assert len(result.graph.hidden) == 1
    assert [each.shares.absent < 0.3 for each in result.evidence] == [True] * 5


def test_every_replicate_obeys_the_knowledge():
    knowledge = gd.Knowledge.parse("X0 -> X1\nX2 _||_ X3, X4, X5\nnot X3 _||_ X4 | X5")
    found = shares(gd.learn(rows_of(), knowledge, bootstrap=8))
    assert found["X0", "X1"] == (1, 0, 0, 0)
    assert not any("X2" in pair and {"X3", "X4", "X5"} & set(pair) for pair in found)


@pytest.mark.parametrize("rows", [501, 1001, 9000])
def test_a_half_repeats_no_row_and_reads_the_same_twice(rows, small_samples):
    table = gd.read_table(np.random.default_rng(0).normal(size=(rows, 3)))
    halves, seen = Halves.of(table), set()
    for seed in range(20):
        half = halves.draw(np.random.default_rng(seed))
        first, second = (
            np.concatenate([c for part in half.parts for c in part.chunks()] or [half.sample])[:, 0]
            for _ in range(2)
        )
        assert np.array_equal(first, second)
        assert len(set(first)) == len(first) == half.rows == pytest.approx(rows / 2, rel=0.12)
        assert (half.rows > len(half.sample)) == (rows > 1000)
        seen.update(first)
    assert len(seen) == rows


@pytest.mark.parametrize("categorical", [0, 1])
def test_a_large_table_is_halved_through_all_its_rows(categorical, small_samples):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 60_000))
    rows = pl.DataFrame({"a": a, "b": b + 0.07 * a})  # too weak for the sample to show
    rows = rows.select(pl.all() > 0) if categorical else rows
    for executor in (None, Mailing()):
        assert shares(gd.learn(rows, bootstrap=4, executor=executor)) == {("a", "b"): (0, 0, 1, 0)}


def test_the_rows_travel_once_for_each_batch():
    rows, executor = rows_of(3, 3000), Mailing()
    gd.learn(rows, bootstrap=96, executor=executor)
    assert len(executor.sizes) < 40
    assert max(executor.sizes) < 1.2 * rows.nbytes


@pytest.mark.parametrize("pooled", [False, True])
def test_progress_is_announced_and_an_interrupt_drops_the_rest(pooled, monkeypatch):
    monkeypatch.setenv("GRAPHOID_THREADS", "2")
    graph, calls, heard, stopped = gd.Dag([("a", "b")]), [], [], threading.Event()

    def again(table, seed):
        calls.append(seed)
        if pooled and len(calls) > 100:
            stopped.wait()
        return graph

    def listener(stage, share):
        heard.append(share)
        if share:
            raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as pool:
        with listening(listener), pytest.raises(KeyboardInterrupt):
            resampled(graph, again, 1000, pool if pooled else None)
        stopped.set()
    assert 0 == heard[0] < heard[1] < 0.1
    assert len(calls) < 200


def test_too_few_rows_are_refused():
    with pytest.raises(gd.InputError, match="at least 20 rows, and there are 19"):
        gd.learn(rows_of(rows=19), bootstrap=5)
    assert gd.learn(rows_of(rows=20, categorical=0.5), bootstrap=5).notes[-1].code == "bootstrap"
