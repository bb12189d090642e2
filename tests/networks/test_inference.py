import pickle

import numpy as np
import pytest

import graphoid as gd
from graphoid.core.network import Regression
from graphoid.networks import exact, sampling
from graphoid.networks.network import BayesianNetwork
from graphoid.stats.simulation.sampling import random_dag, random_polytree
from random_networks import (
    by_covariance,
    by_enumeration,
    clinic,
    clinic_by_grid,
    of_lines,
    of_tables,
    question,
)


def assert_same(answer, expected, tolerance):
    for name, found in answer.items():
        np.testing.assert_allclose(list(found.values()), expected[name], rtol=0, atol=tolerance)


def test_tables_agree_with_enumeration():
    rng, impossible = np.random.default_rng(0), 0
    for _ in range(200):
        size = rng.integers(1, 9)
        dag = random_dag(size, rng.uniform(0, min(size - 1, 5)), rng)
        network = of_tables(dag, rng, zeros=rng.choice([0, 0.4]))
        given, do = question(network, rng)
        some = rng.choice([None, dag.nodes[0]])
        if (expected := by_enumeration(network, given, do)) is None:
            impossible += 1
            with pytest.raises(gd.InputError, match="probability zero"):
                network.marginals(given, do, variables=some)
        else:
            answer = network.marginals(given, do, variables=some)
            assert answer.exact
            assert tuple(answer) == ((some,) if some else network.variables)
            assert_same(answer, expected, 1e-12)
    assert 5 < impossible < 100


def test_lines_agree_with_the_covariance_matrix():
    rng = np.random.default_rng(0)
    for _ in range(100):
        size = rng.integers(1, 60)
        dag = random_dag(size, rng.uniform(0, min(size - 1, 6)), rng)
        network = of_lines(dag, rng)
        given, do = question(network, rng)
        answer = network.marginals(given, do, variables=rng.choice([None, dag.nodes[0]]))
        assert answer.exact
        assert_same(answer, by_covariance(network, given, do), 1e-5)


def test_an_almost_exact_sum_keeps_its_precision():
    noise = Regression((), np.array([[1e6]]), np.array([1.0]))
    total = Regression((), np.array([[0, 1.0, 1]]), np.array([1e-7]))
    parents = {"a": (), "b": (), "sum": ("a", "b")}
    equations = {"a": noise, "b": noise, "sum": total}
    network = BayesianNetwork(dict.fromkeys(parents, ()), parents, {}, equations)
    assert_same(
        network.marginals({"sum": 2e6 + 1}, variables="a"), {"a": [1e6 + 0.5, 0.5**0.5]}, 1e-7
    )


def test_thousands_of_witnesses_who_disagree_do_not_underflow():
    names = [f"w{i}" for i in range(4001)]
    network = BayesianNetwork(
        dict.fromkeys(["truth", *names], ("no", "yes")),
        {"truth": ()} | dict.fromkeys(names, ("truth",)),
        {"truth": np.array([0.5, 0.5])} | dict.fromkeys(names, np.array([[0.9, 0.1], [0.1, 0.9]])),
    )
    assert network.mean("truth", {v: at >= 2000 for at, v in enumerate(names)}) == pytest.approx(
        0.9
    )


def test_a_polytree_needs_no_more_than_its_tables_twice_over(monkeypatch):
    rng = np.random.default_rng(0)
    network = of_tables(random_polytree(2000, rng), rng)
    monkeypatch.setattr(exact, "MOST_CELLS", 2 * sum(t.size for t in network.tables.values()))
    assert network.marginals().exact


@pytest.mark.parametrize(
    ("make", "oracle"), [(of_tables, by_enumeration), (of_lines, by_covariance)]
)
def test_past_the_memory_limit_the_stated_error_holds(make, oracle, monkeypatch):
    monkeypatch.setattr(exact, "MOST_CELLS", 1)
    monkeypatch.setattr(sampling, "_WANTED_ROWS", 10_000)
    rng, scores = np.random.default_rng(0), []
    for seed in range(40):
        network = make(random_dag(7, 3, rng), rng)
        given, do = question(network, rng)
        answer, expected = network.marginals(given, do, seed=seed), oracle(network, given, do)
        assert [note.code for note in answer.notes] == ["sampled"]
        for name, errors in answer.errors.items():
            level, error = next(iter(errors.items()))
            scores.append((answer[name][level] - expected[name][0]) / error)
    assert 0.8 < np.sqrt(np.mean(np.square(scores))) < 1.25


@pytest.mark.parametrize("make", [of_tables, of_lines])
def test_rare_evidence_is_sampled_by_chains(make, monkeypatch):
    rng = np.random.default_rng(0)
    network = make(random_dag(40, 2, rng), rng)
    row = network.sample(1).row(0, named=True)
    given = {name: row[name] for name in network.variables[1::2]}
    do = {"X0": row["X0"]}
    expected = network.marginals(given, do)
    monkeypatch.setattr(exact, "MOST_CELLS", 1)
    monkeypatch.setattr(sampling, "_MOST_CELLS", 1)
    monkeypatch.setattr(sampling, "_BATCH_ROWS", 1)  # too few for likelihood weighting
    monkeypatch.setattr(sampling, "_MOST_CHAINS", 200)
    answer = network.marginals(given, do)
    assert 0 < answer.error < 0.05
    for name, errors in answer.errors.items():
        assert answer[name] == pytest.approx(expected[name], abs=5 * max(errors.values()) + 1e-9)


def test_chains_that_cannot_mix_give_no_answer(monkeypatch):
    monkeypatch.setattr(exact, "MOST_CELLS", 1)
    monkeypatch.setattr(sampling, "_MOST_CELLS", 1)
    monkeypatch.setattr(sampling, "_BATCH_ROWS", 1)
    rare = np.array([[1 - 1e-9, 1e-9], [1 - 1e-8, 1e-8]])
    network = BayesianNetwork(
        dict.fromkeys("abc", ("no", "yes")),
        {"a": (), "b": ("a",), "c": ("b",)},
        {"a": np.array([0.5, 0.5]), "b": np.eye(2), "c": rare},
    )
    with pytest.raises(gd.Undetermined, match="too rare"):
        network.marginals({"c": "yes"})


@pytest.mark.parametrize(
    ("given", "is_exact"),
    [
        ({}, False),
        ({"spend": 30}, False),
        ({"treat": 1, "sex": 0}, False),
        ({"age": 50, "pay": 39}, True),
    ],
)
def test_a_mixed_network_agrees_with_a_grid(given, is_exact):
    network, expected = clinic(), clinic_by_grid(given)
    said = given | ({"sex": "fm"[given["sex"]]} if "sex" in given else {})
    for name in expected.keys() - given.keys():
        mean = network.mean(name, said)
        assert (mean.error == 0) == is_exact
        assert mean.error < 0.05
        assert mean == pytest.approx(expected[name], abs=4 * mean.error + 1e-9)
        assert mean == network.mean(name, said)
        assert pickle.loads(pickle.dumps(mean)).error == mean.error


def test_doing_differs_from_seeing():
    network = clinic()
    done = network.mean("pay", do={"treat": 1})
    assert done == pytest.approx(43, abs=4 * done.error)
    assert network.mean("pay", given={"treat": 1}) > 45
    known = network.mean("spend", {"sex": "m"}, {"treat": 1})
    assert (known, known.error) == (pytest.approx(23.5), 0)
    drawn = network.sample(20_000, do={"treat": 1})
    assert drawn.equals(network.sample(20_000, do={"treat": "1"}))
    assert set(drawn["treat"]) == {"1"}
    assert drawn["pay"].mean() == pytest.approx(43, abs=0.3)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda n: n.marginals({"sex": "mm"}), "sex has no level mm. Did you mean m"),
        (lambda n: n.marginals(do={"treat": 0.8}), "Did you mean 1.*--continuous"),
        (lambda n: n.marginals({"agee": 3}), "Did you mean age"),
        (lambda n: n.marginals({"age": "old"}), "takes a number"),
        (lambda n: n.marginals({"age": np.nan}), "takes a number"),
        (lambda n: n.marginals({"age": 1}, {"age": 2}), "Both given and do"),
        (lambda n: n.marginals("age"), "gives each variable its value"),
        (lambda n: n.marginals(seed=-1), "seed must be"),
        (lambda n: n.mean("sex"), "has no mean"),
        (lambda n: n.sample(2.5), "rows must be"),
        (lambda n: n.sample(10**9), "fewer rows"),
    ],
)
def test_a_bad_question_is_refused(ask, message):
    with pytest.raises(gd.InputError, match=message):
        ask(clinic())


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["asia", "child", "alarm", "insurance", "hailfinder", "hepar2", "win95pts", "andes", "pigs"],
)
def test_published_networks_agree_with_pyagrum(name, public_data, tmp_path):
    gum = pytest.importorskip("pyagrum")
    network = gd.read_network(public_data / "networks" / f"{name}.bif.gz")
    # aGrUM reads only plain words as levels, so it gets their numbers, in BIF of our writing.
    levels = {v: tuple(f"s{at}" for at in range(len(some))) for v, some in network.levels.items()}
    gd.write_network(BayesianNetwork(levels, network.parents, network.tables), tmp_path / "n.bif")
    model, rng = gum.loadBN(str(tmp_path / "n.bif")), np.random.default_rng(0)
    for row in network.sample(2).iter_rows(named=True):
        given = {str(v): row[v] for v in rng.choice(network.variables, 5, replace=False)}
        peer = gum.LazyPropagation(model)
        peer.setNumberOfThreads(1)
        peer.setEvidence({v: network.levels[v].index(level) for v, level in given.items()})
        answer = network.marginals(given)
        assert answer.exact
        assert_same(answer, {v: peer.posterior(v).toarray() for v in network.variables}, 1e-6)
