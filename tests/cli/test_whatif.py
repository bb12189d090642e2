import gzip
import json

import numpy as np
import pytest

import graphoid as gd
from random_networks import clinic


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    levels = {"a=b": (">=5", "(0,5]"), "wet": ("no", "yes"), "odd": ("\x1b[2J", "plain")}
    tables = {"a=b": np.array([0.2, 0.8]), "wet": np.array([[0, 1], [0.75, 0.25]])}
    parents = {"a=b": (), "wet": ("a=b",), "odd": ()}
    network = gd.BayesianNetwork(levels, parents, tables | {"odd": np.array([0.5, 0.5])})
    gd.write_network(network, "wet.json")


def test_seeing_and_doing(cli):
    seen = json.loads(cli("whatif", "wet.json", "--given", "wet=yes", "--json").out)
    assert seen["exact"]
    assert seen["marginals"]["a=b"] == pytest.approx({">=5": 0.5, "(0,5]": 0.5})
    done = cli("whatif", "wet.json", "--do", "wet=YES,odd=plain")
    assert done.status == 0
    assert done.out.splitlines()[1].split() == ["a=b", ">=5", "0.2000", "0.2000"]
    for level, chance in ((">=5", "1.0000"), ("(0,5]", "0.2500")):
        shown = cli("whatif", "wet.json", "--given", f"a=b={level}").out
        assert f"yes 0.4000 {chance}" in " ".join(shown.split())
        assert "\x1b" not in shown


def test_a_graph_is_fitted_and_an_unsure_arrow_gives_status_3(cli, tmp_path):
    clinic().sample(500).write_csv("clinic.csv")
    (tmp_path / "graph.txt").write_text("pay -- spend\n")
    ran = cli("whatif", "graph.txt", "clinic.csv", "--do", "pay=40", "-o", "fitted.json")
    assert (ran.status, ran.err) == (3, "")
    assert "assumes pay -> spend" in ran.out
    again = cli("whatif", "fitted.json", "--do", "pay=40")
    assert (again.status, again.out) == (3, ran.out)
    assert cli("whatif", "fitted.json", "--given", "pay=40").status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--given", "wet=yess"], "Did you mean yes?"),
        (["--given", "wet=no", "--do", "a=b=>=5"], "probability zero"),
        (["--given", "wet"], "NAME=VALUE"),
        (["--given", "wet=no", "--given", "wet=yes"], "two values"),
        (["--variables", "wett"], "Did you mean wet?"),
        (["--drop", "wet"], "need a table"),
        (["-o", "wet.json"], "would destroy"),
        (["-o", "wet.csv"], ".json or .bif"),
    ],
)
def test_bad_input(arguments, message, cli):
    ran = cli("whatif", "wet.json", *arguments)
    assert (ran.status, ran.out) == (2, "")
    assert message in ran.err


def test_a_saved_network_is_a_graph_unless_its_arrows_are_unsure(cli):
    assert gd.read_graph("wet.json") == gd.Dag([("a=b", "wet")], ["odd"])
    assert cli("query", "wet.json", "odd _||_ wet").status == 0
    unsure = gd.fit_network(gd.Pattern(undirected=[("pay", "spend")]), clinic().sample(200))
    gd.write_network(unsure, "unsure.json")
    with pytest.raises(gd.InputError, match="assumes directions"):
        gd.read_graph("unsure.json")


@pytest.mark.parametrize("name", ["out.json", "out.bif", "out.json.gz", "out.bif.gz"])
def test_a_network_replaces_a_network_but_no_table(name, cli, tmp_path):
    tables = {"a": np.array([0.5, 0.5])}
    gd.write_network(gd.BayesianNetwork({"a": ("no", "yes")}, {"a": ()}, tables), "a.json")
    assert [cli("whatif", "a.json", "-o", name).status for _ in range(2)] == [0, 0]
    rows = b'[{"a": 1}, {"a": 2}]'
    (tmp_path / name).write_bytes(rows := gzip.compress(rows) if name.endswith("z") else rows)
    assert "would destroy" in cli("whatif", "a.json", "-o", name).err
    assert (tmp_path / name).read_bytes() == rows
