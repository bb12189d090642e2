import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphoid as gd
from graphoid.stats.simulation.sampling import random_polytree, sample_equations
from tables_of import WET_PAVEMENT, random_table, wet_pavement


def test_every_container_gives_the_same_answer(tmp_path):
    table = wet_pavement()
    table.to_csv(tmp_path / "t.csv", index=False)
    table.to_csv(tmp_path / "t.tsv", index=False, sep="\t")
    table.to_parquet(tmp_path / "t.parquet")
    frames = [table, pl.from_pandas(table), pl.from_pandas(table).to_arrow()]
    for data in [*frames, *tmp_path.iterdir()]:
        result = gd.learn(data)
        assert set(result.graph.directed) == WET_PAVEMENT
        assert (result.structure, result.polytree, result.fit.holds) == ("polytree", True, True)
    assert set(gd.learn(table.to_numpy()).graph.directed) == {
        ("X0", "X2"),
        ("X1", "X2"),
        ("X2", "X3"),
    }


def test_strengths_are_partial_correlations():
    table = wet_pavement().assign(pipe=lambda t: -t["pipe"])
    precision = np.linalg.inv(table[["pipe", "rain", "wet"]].corr())
    expected = -precision[0, 2] / np.sqrt(precision[0, 0] * precision[2, 2])
    evidence = gd.learn(table).evidence[0]
    assert (evidence.a, evidence.b) == ("pipe", "wet")
    assert evidence.sign * evidence.strength == pytest.approx(expected)


def test_polytrees_are_recognised_and_recovered():
    found, errors = 0, 0
    for seed in range(30):
        rng = np.random.default_rng(seed)
        tree = random_polytree(20, rng)
        result = gd.learn(sample_equations(tree, 2000, rng))
        found, errors = (
            found + (result.structure == "polytree"),
            errors + gd.shd(result.graph, tree),
        )
    assert found >= 27
    assert errors <= 15


def test_a_forest_with_more_columns_than_rows():
    rng = np.random.default_rng(0)
    tree = random_polytree(400, rng)
    forest = gd.Dag(tree.directed[::2], tree.nodes)
    result = gd.learn(sample_equations(forest, 300, rng, weights=(0.8, 1.2)), structure="polytree")
    assert gd.compare(result.graph, forest).f1 > 0.97
    assert result.polytree


def test_a_no_names_what_the_best_polytree_cannot_explain():
    a, *noise = np.random.default_rng(0).normal(size=(4, 2000))
    b, c = a + noise[0], 2 * a + noise[1]
    table = {"a": a, "b": b, "c": c, "d": b + c + noise[2]}
    result = gd.learn(table, structure="polytree")
    assert (result.polytree, len(result.graph.edges)) == (False, 3)
    assert result.fit.violations[0].effect > 0.3
    assert result.fit.violations[0].p_value < 1e-10
    assert gd.learn(table).structure == "dag"
    assert gd.learn(wet_pavement(), structure="dag").structure == "dag"


@pytest.mark.parametrize(("size", "degree", "most"), [(40, 8, 8), (150, 4, 6)])
def test_dense_and_wide_dags(size, degree, most):
    tables = [random_table(seed, size, degree) for seed in range(3)]
    assert np.median([gd.shd(gd.learn(table).graph, dag) for dag, table in tables]) <= most


@pytest.mark.parametrize(
    ("name", "most"), [("asia", 1), ("child", 2), ("alarm", 5), ("insurance", 20)]
)
def test_public_networks(public_data, name, most):
    data, truth = gd.simulate(public_data / "networks" / f"{name}.bif.gz", rows=5000)
    assert gd.shd(gd.learn(data).graph, truth) <= most


KINDS = [{}, {"categorical": 1.0}, {"categorical": 0.3}, {"curved": True}, {"noise": "student"}]


@pytest.mark.parametrize("options", KINDS, ids=str)
def test_the_order_of_rows_and_columns_and_the_threads_do_not_matter(options, monkeypatch):
    _, table = random_table(3, size=24, degree=4, rows=400, **options)
    table = table.mask(np.random.default_rng(0).random(table.shape) < 0.02)
    expected = gd.learn(table)
    shuffled = table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1)
    for threads in ("1", "3"):
        monkeypatch.setenv("GRAPHOID_THREADS", threads)
        result = gd.learn(shuffled)
        assert (result.graph, result.fit) == (expected.graph, expected.fit)


def test_calls_from_several_threads_agree():
    _, table = random_table(4, size=80, degree=3)
    with ThreadPoolExecutor(3) as pool:
        assert len({result.graph for result in pool.map(gd.learn, [table] * 3)}) == 1


def test_the_input_is_left_alone():
    data = wet_pavement().mask(lambda table: table > 2).to_numpy()
    before = data.copy()
    gd.learn(data)
    np.testing.assert_array_equal(data, before)


def test_bad_arguments():
    with pytest.raises(gd.InputError, match="Did you mean 'polytree'"):
        gd.learn(wet_pavement(), structure="tree")
    with pytest.raises(gd.InputError, match="seed"):
        gd.learn(wet_pavement(), seed=-1)
    with pytest.raises(gd.InputError, match="Give a table"):
        gd.learn()


def test_every_public_table_runs(public_data, cli):
    tables = [
        p
        for p in (public_data / "tables").iterdir()
        if not {"knowledge", "graph"} & set(p.name.split("."))
    ]
    assert len(tables) == 11
    for path in sorted(tables):
        ran = cli("learn", path, "--json")
        saved = json.loads(ran.out)
        assert ran.status == 0
        assert saved["directed"] or saved["undirected"]
        assert set(saved["nodes"]) <= set(pd.read_csv(path, sep="\t", nrows=1).columns)


def program(*arguments, **environment):
    command = [sys.executable, "-m", "graphoid", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)


def test_the_hash_seed_does_not_matter(tmp_path):
    random_table(5, size=20, degree=4, rows=300)[1].to_csv(tmp_path / "t.csv", index=False)
    gd.learn(tmp_path / "t.csv")  # compiles once for both
    runs = [program("learn", tmp_path / "t.csv", "--json", PYTHONHASHSEED=seed) for seed in "12"]
    first, second = (run.communicate()[0] for run in runs)
    assert json.loads(first)["directed"]
    assert first == second


def test_ctrl_c_stops_long_work_and_leaves_no_file(tmp_path):
    random_table(0, size=100, degree=6)[1].to_parquet(tmp_path / "t.parquet")
    run = program("learn", tmp_path / "t.parquet", "--bootstrap", 9000, "-o", tmp_path / "out.json")
    assert run.stderr.readline()  # the first line of progress
    time.sleep(0.2)
    run.send_signal(signal.SIGINT)
    out, err = run.communicate(timeout=60)
    assert (run.returncode, out) == (130, "")
    assert "Traceback" not in err
    assert [path.name for path in tmp_path.iterdir()] == ["t.parquet"]


def test_symmetric_variables_get_equal_strengths():
    shared, *noise = np.random.default_rng(0).normal(size=(5, 20_000))
    strengths = [each.strength for each in gd.learn((shared + noise).T).evidence]
    assert strengths == pytest.approx([0.5] * 6, abs=0.03)
