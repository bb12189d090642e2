import json
import random
from dataclasses import replace

import numpy as np
import pytest

import graphoid as gd
from random_networks import clinic, of_tables


@pytest.fixture
def saved(tmp_path):
    notes = (gd.Note("curved", "A curve.", ("pay",)),)
    network = replace(clinic(), unsure=(("pay", "spend"),), ranges={"age": (1, 90)}, notes=notes)
    gd.write_network(network, tmp_path / "clinic.json")
    return network, tmp_path / "clinic.json"


def test_json_holds_a_network_whole(saved):
    network, path = saved
    copy = gd.read_network(path)
    assert copy.sample(50).equals(network.sample(50))
    assert (copy.unsure, copy.ranges, copy.notes) == (network.unsure, network.ranges, network.notes)
    with pytest.raises(gd.InputError, match=r"BIF holds only tables.*\.json"):
        gd.write_network(network, path.with_suffix(".bif"))


@pytest.mark.parametrize("name", ["n.bif", "n.bif.gz", "n.json.gz"])
def test_tables_come_back(name, tmp_path):
    dag = gd.Dag([("größe", "a b"), ("x|y", "a b"), ("a b", "table"), ("//", "table")])
    network = of_tables(dag, np.random.default_rng(0), zeros=0.2)
    gd.write_network(network, tmp_path / name)
    copy = gd.read_network(tmp_path / name)
    assert (copy.levels, copy.parents) == (network.levels, network.parents)
    for variable, table in network.tables.items():
        np.testing.assert_allclose(copy.tables[variable], table, rtol=1e-15)


def test_format_1_stays_readable_and_a_later_one_is_refused(tmp_path):
    text = """{"format": 1, "kind": "network", "variables": [
      {"name": "y", "levels": [], "parents": ["x"], "by": [], "weights": [[1, 2]], "sd": [3]},
      {"name": "x", "levels": ["a", "b"], "parents": [], "table": [[0.5, 0.5]]}]}"""
    (path := tmp_path / "n.json").write_text(text)
    assert gd.read_network(path).marginals({"x": "b"})["y"] == pytest.approx({"mean": 3, "sd": 3})
    path.write_text(text.replace('"format": 1', '"format": 2'))
    with pytest.raises(gd.InputError, match="Upgrade graphoid"):
        gd.read_network(path)


def test_damaged_json_is_refused_or_still_works(saved):
    rng, path, refused = random.Random(0), saved[1], 0
    text = path.read_text()
    for _ in range(400):
        parent = document = json.loads(text)
        while True:
            key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
            if not (isinstance(parent[key], dict | list) and parent[key] and rng.random() < 0.8):
                break
            parent = parent[key]
        parent[key] = rng.choice(
            [None, -1, 0, 10**400, "pay", "", [], {}, [[]], ["sex"], [1], True]
        )
        path.write_text(json.dumps(document))
        try:
            assert len(gd.read_network(path).sample(3)) == 3
        except gd.InputError:
            refused += 1
    assert 200 < refused < 400
