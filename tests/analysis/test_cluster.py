"""A real Dask cluster of processes, on loopback only, gives what one machine gives."""

import json
import os
import signal
import socket
import time

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.analysis.cluster import executor_at, watched
from graphoid.core._runtime.progress import listening
from graphoid.stats.simulation.sampling import random_dag, sample_equations

distributed = pytest.importorskip("distributed")

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}


def local_cluster(workers):
    """Dask serves its health pages even without a dashboard, so those get a loopback port too."""
    return distributed.LocalCluster(
        n_workers=workers, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **LOOPBACK
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as running:
        yield running


@pytest.fixture(scope="module", params=["continuous", "categorical"])
def folder(request, tmp_path_factory):
    """More rows than a sample holds, in four files."""
    rng, path = np.random.default_rng(0), tmp_path_factory.mktemp(request.param)
    categorical = request.param == "categorical"
    cells = sample_equations(
        random_dag(12, 2, rng), 800_000, rng, categorical=categorical, weights=(0.005, 0.05)
    )
    for number, rows in enumerate(np.array_split(cells, 4)):
        pl.DataFrame(rows, orient="row").write_parquet(path / f"{number}.parquet")
    return path


def outcome(result):
    shares = [(each.a, each.b, each.shares) for each in (*result.evidence, *result.alternatives)]
    return result.graph, shares


def test_an_address_that_does_not_answer_is_an_input_error():
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        with pytest.raises(gd.InputError, match="No Dask scheduler answered at"):
            executor_at(address, patience=0.3).__enter__()


@pytest.mark.parametrize("address", ["", "tcp://127.0.0.1", "tcp://127.0.0.1:x", "x://127.0.0.1:1"])
def test_a_malformed_address_is_an_input_error(address):
    with pytest.raises(gd.InputError, match="such as tcp://HOST:8786"):
        executor_at(address).__enter__()


@pytest.mark.slow
def test_a_scheduler_without_workers_is_an_input_error():
    with local_cluster(0) as empty, pytest.raises(gd.InputError, match="has no workers"):
        executor_at(empty.scheduler_address, patience=2).__enter__()


@pytest.mark.slow
def test_work_that_is_left_without_workers_ends_in_an_error():
    with local_cluster(1) as shrinking, distributed.Client(shrinking) as client:
        executor = watched(client.get_executor(pure=False), patience=1)
        assert list(executor.map(abs, [-1, -2])) == [1, 2]
        with pytest.raises(ValueError, match="invalid literal"):
            executor.submit(int, "one").result()
        shrinking.scale(0)
        with pytest.raises(gd.GraphoidError, match="has had no workers"):
            list(executor.map(time.sleep, [1] * 60))


@pytest.mark.slow
def test_the_command_gives_the_same_graph_and_shares(cluster, folder, cli):
    command = "learn", folder, "--bootstrap", 4, "--json"
    alone, shared = cli(*command), cli(*command, "--scheduler", cluster.scheduler_address)
    assert alone.status == shared.status == 0
    assert json.loads(shared.out) == json.loads(alone.out)


@pytest.mark.slow
def test_a_killed_worker_changes_nothing(cluster, folder):
    cluster.wait_for_workers(2)
    victims = [cluster.workers[0].pid]

    def kill_one(stage, share):
        if "half-samples" in stage and share and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    with executor_at(cluster.scheduler_address) as executor, listening(kill_one):
        shared = gd.learn(folder, bootstrap=8, executor=executor)
    assert not victims
    assert shared.graph.edges
    assert outcome(shared) == outcome(gd.learn(folder, bootstrap=8))
