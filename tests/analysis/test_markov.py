import json
import pickle

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.analysis.blankets import WIDE, blanket
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.markov import find_markov
from graphoid.graphs.constructions import moral_graph
from graphoid.stats.preparation import statistics_of
from graphoid.stats.simulation.sampling import random_dag, sample_equations


def grid(side, rows, rng):
    size = side * side
    links = [(i, i + 1) for i in range(size) if (i + 1) % side]
    links += [(i, i + side) for i in range(size - side)]
    precision = np.eye(size)
    for a, b in links:
        precision[a, b] = precision[b, a] = -0.24
    data = rng.multivariate_normal(np.zeros(size), np.linalg.inv(precision), rows)
    return gd.UndirectedGraph((f"X{a}", f"X{b}") for a, b in links), data


def family(rows=1000, idle=0):
    """far -> parent -> target -> child <- spouse, and a column that is the target's square."""
    far, spouse, *noise = np.random.default_rng(0).standard_normal((6 + idle, rows))
    parent = far + noise[0]
    target = parent + noise[1]
    columns = {"far": far, "parent": parent, "target": target, "spouse": spouse}
    columns |= {"child": target + spouse + noise[2], "square": target**2 / 2 + noise[3]}
    return pl.DataFrame(columns | {f"idle{i}": each for i, each in enumerate(noise[4:])})


@pytest.mark.parametrize("side", [2, 6])
def test_a_grid_is_recovered_though_no_dag_has_its_shape(side):
    truth, data = grid(side, 3000, np.random.default_rng(side))
    result = gd.learn(data, structure="markov")
    assert (result.structure, result.graph, result.fit.holds) == ("markov", truth, True)
    assert {each.sign for each in result.evidence} == {1}
    assert np.mean([each.strength for each in result.evidence]) == pytest.approx(0.24, abs=0.05)


@pytest.mark.parametrize("options", [{}, {"noise": "student"}, {"categorical": 0.4}])
def test_data_from_a_dag_give_its_moral_graph(options):
    rng = np.random.default_rng(1)
    dag = random_dag(20, 2.5, rng)
    data = sample_equations(dag, 2000, rng, **options)
    data[rng.random(data.shape) < 0.03] = np.nan
    assert gd.compare(gd.learn(data, structure="markov").graph, moral_graph(dag)).f1 > 0.9


def test_more_columns_than_rows():
    rng = np.random.default_rng(2)
    dag = random_dag(150, 2, rng)
    found = gd.learn(sample_equations(dag, 100, rng), structure="markov")
    assert gd.compare(found.graph, moral_graph(dag)).f1 > 0.7
    assert gd.learn(rng.standard_normal((15, 25)), structure="markov").graph.edges == ()


def test_an_exclusive_or_links_all_three():
    rng = np.random.default_rng(3)
    x, y, idle = rng.integers(2, size=(3, 2000))
    data = pl.DataFrame({"x": x, "y": y, "z": x ^ y ^ (rng.random(2000) < 0.1), "idle": idle})
    graph = gd.learn(data, structure="markov").graph
    assert graph.undirected == (("x", "y"), ("x", "z"), ("y", "z"))


def test_links_are_required_and_forbidden_in_either_direction():
    knowledge = gd.Knowledge.parse("spouse -> far\nnot target -- child\nnot parent -- far")
    result = gd.learn(family(2000).drop("square"), knowledge, "markov")
    links = set(result.graph.undirected)
    assert ("far", "spouse") in links
    assert not links & {("child", "target"), ("far", "parent")}
    assert result.fit.holds is False
    assert {"directions-ignored", "unsupported-edge"} <= {note.code for note in result.notes}


@pytest.mark.parametrize(
    ("lines", "linked"),
    [
        ("not a -> b", True),
        ("a -> m -> b", True),
        ("not a -> b; not b -> a", False),
        ("not a -- b", False),
    ],
)
def test_ruling_out_one_direction_leaves_the_link(lines, linked):
    a, m, noise = np.random.default_rng(0).standard_normal((3, 500))
    result = gd.learn({"a": a, "m": m, "b": a + noise}, gd.Knowledge.parse(lines), "markov")
    assert (("a", "b") in result.graph.undirected) == linked


@pytest.mark.parametrize("line", ["tiers: far < child", "far _||_ spouse", "complete"])
def test_other_knowledge_is_refused_by_its_line(line):
    with pytest.raises(gd.InputError, match=r"(?s)only required and forbidden links.*line 2"):
        gd.learn(family(), gd.Knowledge.parse(f"far -- parent\n{line}"), "markov")


def test_the_relearner_survives_pickling():
    table = gd.read_table(family().drop("square"))
    found = find_markov(statistics_of(table), gd.Knowledge(), Options("markov"))
    assert pickle.loads(pickle.dumps(found.estimator))(found.statistics, 1) == found.graph


@pytest.mark.parametrize("idle", [0, 2 * WIDE])
def test_a_blanket_has_parents_children_and_spouses(idle):
    found = blanket(family(500, idle), "target")
    assert sorted(found.members) == ["child", "parent", "spouse", "square"]
    assert blanket(family(500, idle), "square").members == ("target",)


def test_blanket_command(cli, tmp_path):
    path = tmp_path / "family.csv"
    family(idle=1).with_columns(constant=1).write_csv(path)
    answer = json.loads(cli("blanket", path, "spouse", "--json").out)
    assert answer["blanket"] == ["child", "target"]
    assert [each["sign"] for each in answer["evidence"]] == [1, -1]
    assert "  parent  +0." in cli("blanket", path, "far").out
    for lonely in ("idle0", "constant"):
        assert cli("blanket", path, lonely).out.startswith("No column was found")
    misspelt = cli("blanket", path, "Targt")
    assert (misspelt.status, "Did you mean target?" in misspelt.err) == (2, True)
