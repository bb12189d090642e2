"""Every output keeps the word "cause" and the solid arrowhead for firm arrows."""

import random
import re
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

import made_results as made
from graphoid import Dag, Mark, read_result
from graphoid.report.pictures import picture
from random_graphs import random_dag

FORMAT_1 = Path(__file__).parent / "format_1"  # written by version 0.1.0, from simulated tables


def heads(subject, **options):
    """The edges with a solid head, and those with a hollow one, by their titles."""
    root = ElementTree.fromstring(picture(subject, **options))
    solid, hollow = set(), set()
    for edge in root.iterfind(".//{*}g[@class='edge']"):
        for head in edge.iterfind("{*}polygon"):
            (hollow if head.get("fill") == "none" else solid).add(edge.findtext("{*}title"))
    return solid, hollow


def with_some_firm(result, rng):
    marked = zip(result.graph.edges, result.evidence, strict=True)
    evidence = (replace(each, firm=e.symbol == "->" and rng.random() < 0.5) for e, each in marked)
    return replace(result, evidence=tuple(evidence))


@pytest.mark.parametrize("seed", range(8))
def test_text_pictures_and_frames_show_the_firm_graph(seed):
    rng = random.Random(seed)
    tree = Dag([("a", "H1"), ("b", "H1"), ("H1", "c"), ("H1", "d")], hidden="H1").pattern()
    results = [made.pag(), made.of_graph(tree, "latent-tree")]
    results += [made.of_graph(random_dag(rng, 7, 0.35).pattern())] * 2
    result = with_some_firm(results[seed % 4], rng)
    arrows = {f"{a} -> {b}" for a, b in result.firm.directed}
    listed = re.findall(r"^  (\w+ \S+ \w+) ", str(result), re.MULTILINE)
    assert sorted(listed) == sorted(map(str, result.firm.edges))
    assert heads(result) == (arrows, set())
    assert heads(result, leanings=True)[0] == arrows
    frame = result.to_frame()
    assert set(frame.filter("firm").select("a", "b").rows()) == set(result.firm.directed)


@pytest.mark.parametrize("result", [made.pag(firm=False), made.latent_tree(), made.garden()])
def test_without_a_firm_arrow_only_the_assumptions_speak_of_causes(result):
    result = replace(result, evidence=tuple(replace(e, firm=False) for e in result.evidence))
    links, _, _ = result.text(full=True).partition("Assumes")
    assert "cause" not in links.replace("because", "")
    assert b"cause" not in picture(result, leanings=True)


def test_a_graph_that_was_written_is_drawn_as_written():
    graph = made.pag().graph
    assert heads(graph) == ({"a o-> b", "b <-> c", "c -> e", "d o-> c"}, set())


@pytest.mark.parametrize("name", ["knowledge", "pag", "statements"])
def test_arrows_saved_in_format_1_are_shown_as_not_assessed(name):
    result = read_result(FORMAT_1 / f"{name}.json")
    arrows = {str(edge) for edge in result.graph.edges if edge.at_b == Mark.ARROW}
    text = str(result)
    assert text.splitlines()[0].endswith("directions were not assessed.")
    listed = text.partition("Arrow not assessed")[2].partition("\n\n")[0]
    assert arrows
    assert set(re.findall(r"^  (\w+ \S+ \w+)", listed, re.MULTILINE)) == arrows
    assert "direct cause" not in text
    assert heads(result) == (set(), arrows)
    assert result.to_frame()["firm"].null_count() == len(result.graph.edges)
