"""What newcomers get wrong first meets a message that names the fix, and costs nothing."""

import networkx as nx
import pytest

import graphoid as gd
from tables_of import wet_pavement


@pytest.mark.parametrize(
    ("mistake", "fix"),
    [
        (lambda table: gd.learn(table, alpha=0.05), "no option alpha"),
        (lambda table: gd.learn(table, kinds=["rain"]), "each name its kind"),
        (lambda table: gd.learn(table, "dag"), "structure='dag'"),
        (lambda table: gd.check(nx.DiGraph(), table), "from_networkx"),
        (lambda table: list(gd.implied_independences(gd.learn(table))), "result.graph"),
        (lambda _: gd.Dag([("4", "5")]).parents(4), "write '4'"),
        (lambda _: gd.simulate(gd.Dag()), "polytree, dag, farm"),
        (lambda _: gd.simulate("polytree", degree=2), "source dag"),
        (lambda _: gd.Knowledge(tiers={1: ["a"]}), "list of groups"),
        (lambda _: gd.prove(__file__, "a _||_ b"), "Path"),
        (lambda _: gd.read_table({"crp": [*map(str, range(30)), "<0.5"]}), "limit of detection"),
        (lambda _: gd.read_table({"t": [f"{i}:30" for i in range(20)]}, keep="t"), "minutes"),
    ],
)
def test_in_python(mistake, fix):
    with pytest.raises(gd.InputError, match=fix):
        mistake(wet_pavement())


@pytest.mark.parametrize(
    ("name", "options", "fix"),
    [("t.rds", [], "CSV, Parquet or Excel"), ("t.csv", ["--rows", 500], "only for correlation")],
)
def test_in_the_shell(cli, tmp_path, name, options, fix):
    wet_pavement().to_csv(tmp_path / name, index=False)
    refused = cli("learn", tmp_path / name, *options)
    assert refused.status == 2
    assert fix in refused.err


def test_a_wildcard_does_not_overwrite_the_second_file(cli, tmp_path):
    first, second = tmp_path / "a.txt", tmp_path / "b.txt"
    first.write_text("a -> b")
    second.write_text("c -> d")
    assert cli("convert", first, second, "--to", "dot").status == 2
    assert second.read_text() == "c -> d"
    assert cli("convert", first, "--output", second).status == 0
    assert gd.read_graph(second) == gd.read_graph(first)


def test_a_printed_result_reads_as_in_the_shell(cli, tmp_path):
    wet_pavement().to_csv(tmp_path / "t.csv", index=False)
    assert f"{gd.learn(tmp_path / 't.csv')}\n" == cli("learn", tmp_path / "t.csv").out
