"""Exports of a result whose arrows are not all firm."""

from xml.etree import ElementTree

import pytest

from graphoid import InputError, Pattern, Result, read_graph, save, write_graph
from graphoid.diagnostics.fit import Fit
from graphoid.formats.building import GraphFileWarning
from graphoid.formats.graph_files import graph_text
from graphoid.results.evidence import Evidence

GRAPH = Pattern([("rain", "wet"), ("pipe", "wet"), ("wet", "slip")], [("cloud", "rain")])


def result_with(firm):
    evidence = tuple(Evidence(a, b, firm=firm(a, b)) for a, b, *_ in GRAPH.edges)
    return Result(GRAPH, "dag", Fit(), evidence=evidence)


RESULT = result_with(lambda a, b: b == "wet")


@pytest.mark.parametrize(
    ("extension", "line"),
    [
        ("txt", "wet -> slip  # unsure"),
        ("dot", '"wet" -> "slip" [unsure=true, color=gray50, fillcolor=white];'),
        ("dag", "wet -> slip [unsure=1]"),
        ("tetrad", "4. wet --> slip unsure"),
        ("csv", "wet,slip,directed,yes"),
        ("gml", 'edge [ source 1 target 3 type "directed" unsure 1 ]'),
        ("graphml", '<data key="unsure">true</data>'),
    ],
)
def test_only_the_unsure_arrow_is_marked_and_the_graph_comes_back(extension, line, tmp_path):
    save(RESULT, path := tmp_path / f"out.{extension}")
    save(RESULT, path)  # a marked file is still known for a graph, and may be replaced
    lines = [each.strip() for each in path.read_text().splitlines()]
    signs = ("# unsure", "unsure=", "[unsure", " unsure", ",yes", ">true<")
    assert [each for each in lines if any(sign in each for sign in signs)] == [line]
    assert read_graph(path) == GRAPH


def test_convert_marks_them_and_the_directions_that_it_adds(cli, tmp_path):
    save(RESULT, saved := tmp_path / "result.json")
    assert "wet -> slip  # unsure\n" in cli("convert", saved).out
    assert '"unsure": [\n    ["wet", "slip"]\n' in cli("convert", saved, "--to", "json").out
    assert cli("convert", saved, tmp_path / "one.txt", "--dag").status == 0
    assert (tmp_path / "one.txt").read_text().count("# unsure") == 2


def test_arrows_that_were_not_assessed_are_not_called_unsure(tmp_path):
    save(result_with(lambda a, b: None), path := tmp_path / "out.txt")
    assert path.read_text() == graph_text(GRAPH)


def test_only_an_edge_can_be_unsure():
    with pytest.raises(InputError, match="no edge between rain and slip"):
        graph_text(GRAPH, unsure=[("rain", "slip")])


@pytest.mark.parametrize(
    "extension", ["txt", "json", "dot", "dag", "tetrad", "csv", "gml", "graphml"]
)
def test_the_firm_graph_is_written_but_answers_no_questions(extension, cli, tmp_path):
    write_graph(RESULT.firm, path := tmp_path / f"firm.{extension}")
    with pytest.warns(GraphFileWarning, match="firm arrows"):
        assert read_graph(path).edges == RESULT.firm.edges
    asked = cli("query", path, "rain _||_ pipe")
    assert (asked.status, "Ask the saved result" in asked.err) == (2, True)


def test_a_picture_of_one_dag_has_solid_heads_only_on_firm_arrows(cli, tmp_path):
    save(RESULT, saved := tmp_path / "result.json")
    assert cli("convert", saved, tmp_path / "one.svg", tmp_path / "one.json", "--dag").status == 0
    edges = ElementTree.parse(tmp_path / "one.svg").iterfind(".//{*}g[@class='edge']")
    heads = {e.findtext("{*}title"): e.find("{*}polygon").get("fill") for e in edges}
    assert len(heads) == 4
    assert {edge for edge, fill in heads.items() if fill != "none"} == {
        "rain -> wet",
        "pipe -> wet",
    }
    assert read_graph(tmp_path / "one.json") == GRAPH.dag()
