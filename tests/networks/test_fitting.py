import warnings

import numpy as np
import pandas as pd
import pytest

import graphoid as gd
from graphoid.networks import estimation, fitting
from graphoid.results.evidence import Evidence
from graphoid.stats.simulation.sampling import random_dag
from random_networks import (
    by_covariance,
    by_enumeration,
    clinic,
    clinic_by_grid,
    of_lines,
    of_tables,
)

CHAIN = gd.Dag([("a", "b"), ("b", "c")])


def frame(network, rows):
    return pd.DataFrame(network.sample(rows, seed=1).to_dict(as_series=False))  # 0 is the masks'


def test_complete_rows_give_the_shares_and_least_squares():
    rng = np.random.default_rng(0)
    data = frame(of_tables(CHAIN, rng), 5000)
    shares = pd.crosstab(data.b, data.c, normalize="index")
    np.testing.assert_allclose(gd.fit_network(CHAIN, data).tables["c"], shares, atol=0.005)
    data = frame(of_lines(CHAIN, rng), 500) + 1e6
    line = np.polynomial.Polynomial.fit(data.b, data.c, 1)
    _, weights, sd = gd.fit_network(CHAIN, data).equations["c"]
    np.testing.assert_allclose(weights[0], line.convert().coef, rtol=1e-6)
    assert sd[0] == pytest.approx(np.std(data.c - line(data.b), ddof=2))


def test_a_sparse_table_borrows_from_the_parents_one_by_one():
    rng = np.random.default_rng(0)
    data = {f"p{i}": rng.integers(2, size=600) for i in range(9)}
    data["y"] = rng.random(600) < 0.2 + 0.6 * data["p0"]
    network = gd.fit_network(gd.Dag((f"p{i}", "y") for i in range(9)), data)
    assert network.mean("y", do={"p0": 1}) == pytest.approx(0.8, abs=0.07)  # a third are unseen


def test_an_exact_sum_is_no_curve():
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    network = gd.fit_network(gd.Dag([("a", "s"), ("b", "s")]), {"a": a, "b": b, "s": a + b})
    assert network.notes == ()
    assert network.mean("a", {"s": 3, "b": 1}) == pytest.approx(2)


def assert_is_clinic(network, scale):
    truth = clinic()
    assert network.levels == truth.levels
    for name in ("age", "pay", "spend"):
        found, expected = network.equations[name], truth.equations[name]
        assert found.by == expected.by
        np.testing.assert_allclose(found.sd, expected.sd, rtol=0.04 * scale)
        np.testing.assert_allclose(found.weights[:, 1], expected.weights[:, 1], rtol=0.08 * scale)
    slopes = np.diff(network.equations["treat"].weights, axis=0)[0]
    np.testing.assert_allclose(slopes, [-5, 0.1, 1], rtol=0.15 * scale)
    assert network.mean("pay") == pytest.approx(clinic_by_grid({})["pay"], abs=0.4 * scale)


def test_a_mixed_network_is_recovered():
    data = frame(clinic(), 10_000).assign(remark="not in the graph")
    network = gd.fit_network(clinic().graph, data)
    assert_is_clinic(network, 1)
    assert network.notes == ()
    assert [note.code for note in network.marginals(do={"age": 200}).notes][-1] == "extrapolated"


def test_cells_that_go_missing_by_their_own_effects_bias_nothing():
    rng, data = np.random.default_rng(0), frame(clinic(), 6000)
    for name in ("pay", "age", "treat"):
        data.loc[(data.spend > 20) & (rng.random(len(data)) < 0.6), name] = None
    assert data.pay.mean() < clinic_by_grid({})["pay"] - 1.5
    assert_is_clinic(gd.fit_network(clinic().graph, data), 1.5)


def test_missing_categories_give_the_likeliest_tables():
    rng = np.random.default_rng(0)
    tables = {"a": np.array([0.5, 0.5])} | dict.fromkeys("bc", np.array([[0.9, 0.1], [0.2, 0.8]]))
    parents = {"a": (), "b": ("a",), "c": ("b",)}
    data = frame(gd.BayesianNetwork(dict.fromkeys("abc", ("n", "y")), parents, tables), 10_000)
    data.loc[(data.c == "y") & (rng.random(len(data)) < 0.8), "b"] = None
    data.loc[rng.random(len(data)) < 0.3, "a"] = None
    network = gd.fit_network(CHAIN, data)
    for name, table in tables.items():
        np.testing.assert_allclose(network.tables[name], table, atol=0.03)


def test_a_large_table_is_sampled_and_a_large_family_is_logistic(monkeypatch):
    truth = of_tables(CHAIN, np.random.default_rng(0))
    monkeypatch.setattr("graphoid.tables.survey.sample_size", lambda _: 100)
    monkeypatch.setattr(fitting, "MOST_CELLS", 30_000)
    monkeypatch.setattr(estimation, "MOST_TABLE_CELLS", 3)
    network = gd.fit_network(CHAIN, truth.sample(15_000))
    assert (network.rows, set(network.equations)) == (10_000, {"b", "c"})
    assert [note.code for note in network.notes] == ["sampled-rows"]
    answer = network.marginals({"c": "a"})
    assert answer.exact
    assert answer["b"] == pytest.approx(truth.marginals({"c": "a"})["b"], abs=0.03)


def test_what_the_form_cannot_hold_gets_a_note():
    rng = np.random.default_rng(0)
    x, u, v = rng.normal(size=500), rng.random(500) < 0.5, rng.random(500) < 0.5
    data = {"x": x, "y": x * x + rng.normal(size=500), "u": u, "v": u & v, "w": v, "one": [1] * 500}
    data["wild"] = np.append(rng.normal(size=499), 999)
    edges = [("y", "wild"), ("x", "y"), ("u", "w"), ("v", "w"), ("one", "x")]
    notes = {note.code: note.names for note in gd.fit_network(gd.Dag(edges), data).notes}
    assert (notes["curved"], notes["unseen-combinations"]) == (("y",), ("w",))
    assert (notes["left-out"], notes["outlier"]) == (("one",), ("wild",))


def test_a_missing_code_that_learning_knew_is_not_forgotten_in_silence():
    data = {"x": np.append(np.random.default_rng(0).normal(size=90), [-99] * 10)}
    table = gd.read_table(data, missing=-99)
    result = gd.Result(gd.Dag(nodes="x"), "dag", gd.Fit(True, 0.5), columns=table.columns, rows=100)
    assert "read-otherwise" in {note.code for note in gd.fit_network(result, data).notes}
    assert gd.fit_network(result, data, missing=-99).mean("x") == pytest.approx(
        data["x"][:90].mean()
    )


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (gd.Dag([("a", "bb")]), "Did you mean b"),
        (gd.Dag([("a", "blank")]), "no usable column for blank"),
        (gd.Dag([("h", "a")], hidden="h"), "hides h"),
        (gd.UndirectedGraph([("a", "b")]), "needs a DAG"),
        (gd.Dag(), "no variables"),
        ([("a", "b")], "Expected a graph"),
    ],
)
def test_what_cannot_be_fitted_is_refused(graph, message):
    with pytest.raises(gd.InputError, match=message):
        gd.fit_network(graph, {"a": [1.5, 2, 4], "b": [3.5, 1, 2], "blank": [None] * 3})


def assumed(network, do, asked):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        notes = network.mean(asked, do={do: 0}).notes
    texts = [note.text for note in notes if note.code == "unsure-arrow"]
    assert [(str(each.message), each.filename) for each in caught] == [(t, __file__) for t in texts]
    return "".join(texts)


def test_a_do_says_which_unsure_arrows_it_rests_on():
    dag = gd.Dag([("u", "m"), ("x", "m"), ("m", "y"), ("m", "side"), ("far", "away")])
    evidence = tuple(Evidence(a, b, firm=b in ("m", "y")) for a, b in dag.directed)
    result = gd.Result(dag, "dag", gd.Fit(True, 0.5), evidence=evidence)
    data = of_lines(dag, np.random.default_rng(0)).sample(200)
    network = gd.fit_network(result, data)
    assert network.unsure == (("far", "away"), ("m", "side"))
    assert assumed(network, "x", "y") == assumed(network, "y", "m") == ""
    assert "assumes m -> side," in assumed(network, "x", "side")
    assert "assumes m -> side," in assumed(network, "side", "y")
    with pytest.warns(gd.UnsureArrowWarning):
        network.sample(5, do={"far": 1})
    assert assumed(gd.fit_network(dag, data), "side", "y") == ""


def test_where_a_do_is_silent_every_member_of_the_class_agrees():
    from graphoid.graphs.members import members

    rng, warned = np.random.default_rng(0), []
    for _ in range(15):
        dag = random_dag(5, 2, rng)
        data = of_lines(dag, rng).sample(2000)
        network = gd.fit_network(dag.pattern(), data)
        others = [gd.fit_network(member, data) for member in members(dag)]
        for x, y in (rng.choice(dag.nodes, 2, replace=False).tolist() for _ in range(8)):
            warned.append(bool(assumed(network, x, y)))
            means = [other.mean(y, do={x: 3}) for other in others]
            assert warned[-1] or np.ptp(means) < 1e-3
    assert 0.1 < np.mean(warned) < 0.7


def test_a_copy_that_learning_set_aside_follows_its_original():
    x = np.random.default_rng(0).normal(size=100)
    note = gd.Note("copy", "f copies c.", ("c", "f"))
    result = gd.Result(gd.Dag(nodes=["c", "f"]), "dag", gd.Fit(True, 0.5), notes=(note,))
    assert gd.fit_network(result, {"c": x, "f": 1.8 * x + 32}).mean(
        "c", {"f": 33.8}
    ) == pytest.approx(1)


@pytest.mark.parametrize(
    ("make", "oracle"), [(of_tables, by_enumeration), (of_lines, by_covariance)]
)
def test_predictions_use_every_known_cell(make, oracle):
    rng = np.random.default_rng(0)
    for _ in range(10):
        network = make(random_dag(6, 3, rng), rng)
        data = frame(network, 20).mask(rng.random((20, 6)) < 0.2)
        found = network.predict_distribution(data, "X0").to_numpy()
        for at, row in data.drop(columns="X0").iterrows():
            np.testing.assert_allclose(found[at], oracle(network, dict(row.dropna()), {})["X0"])
        best = np.array(network.levels["X0"])[found.argmax(1)] if network.tables else found[:, 0]
        assert list(network.predict(data, "X0")) == list(best)


def test_mixed_predictions_agree_with_a_grid():
    rows = [{"spend": 30}, {"sex": 1, "pay": 35}, {"sex": 0, "age": 50, "treat": 1, "pay": 47}, {}]
    data = pd.DataFrame(rows).assign(sex=[None, "M", "f", "NA"])
    for name, tolerance in (("age", 0.3), ("pay", 0.3), ("treat", 0.02)):
        found = clinic().predict_distribution(data, name)["1" if name == "treat" else "mean"]
        known = [{key: row[key] for key in row.keys() - {name}} for row in rows]
        np.testing.assert_allclose(found, [clinic_by_grid(k)[name] for k in known], atol=tolerance)


def test_a_single_row_is_predicted_and_a_bad_one_is_named(tmp_path):
    assert clinic().predict({"pay": [40]}, "spend") == pytest.approx([21])
    (path := tmp_path / "new.csv").write_text("sex,age\nf,30\nfemale,-99\n")
    with pytest.raises(gd.InputError, match="line 3: sex has no level female"):
        clinic().predict(path, "treat")
    tables = {"a": np.array([0.5, 0.5]), "b": np.eye(2), "c": np.eye(2)}
    parents = {"a": (), "b": ("a",), "c": ("b",)}
    copies = gd.BayesianNetwork(dict.fromkeys("abc", ("n", "y")), parents, tables)
    with pytest.raises(gd.InputError, match=r"Row 1, .* probability zero"):
        copies.predict({"a": ["n", "n"], "c": ["n", "y"]}, "b")


def test_every_row_of_a_table_of_counts_is_used_however_many_they_are():
    counts = {"a": [*"xxyyzz"], "b": [*"uvuvuv"], "n": [4e7, 1e7, 1e7, 3e7, 300, 100]}
    network = gd.fit_network(gd.Dag([("a", "b")]), counts, counts="n")
    assert (network.rows, network.notes) == (90_000_400, ())
    assert network.tables["b"][:, 0] == pytest.approx([0.8, 0.25, 0.75], abs=0.002)
