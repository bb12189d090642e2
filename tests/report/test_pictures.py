import ctypes
import html
import random
import re
import struct
import sys
from itertools import combinations
from xml.etree import ElementTree

import networkx as nx
import pytest

import made_results as made
from graphoid import Admg, Dag, Fit, GraphoidError, InputError, Result
from graphoid.report.layout import flow_order
from graphoid.report.pictures import picture, view_of
from graphoid.report.sentences import printable
from graphoid.results.evidence import Evidence, Shares
from random_graphs import random_dag


def groups(subject, kind, **options):
    """The picture's nodes or edges, by their titles."""
    root = ElementTree.fromstring(picture(subject, **options))
    return {g.findtext("{*}title"): g for g in root.findall(f".//{{*}}g[@class='{kind}']")}


def words(subject, **options):
    root = ElementTree.fromstring(picture(subject, **options))
    return [text.text for text in root.findall(".//{*}text")]


def box(node):
    numbers = [float(n) for n in re.findall(r"-?[\d.]+", node.find("{*}path").get("d"))]
    return min(numbers[::2]), max(numbers[::2]), min(numbers[1::2]), max(numbers[1::2])


def test_each_form_is_drawn_without_noise(capfd):
    for subject in made.garden(), made.large(130):
        assert picture(subject, "png").startswith(b"\x89PNG")
        assert picture(subject, "pdf").startswith(b"%PDF")
    assert capfd.readouterr() == ("", "")


def test_kinds_confidence_and_knowledge_look_different():
    edges = groups(made.garden(), "edge")

    def look(edge):
        line, head = edge.find("{*}path"), edge.find("{*}polygon")
        return line.get("stroke"), line.get("stroke-dasharray"), head is None or head.get("fill")

    looks = {title: look(edge) for title, edge in edges.items()}
    assert looks.pop("slip -- wet") == looks["rain -- season"]
    assert len(set(looks.values())) == 5


def test_an_arrow_that_most_halves_reverse_looks_unsure_and_says_so():
    evidence = Evidence("mpg", "weight", 0.5, -1, shares=Shares(0.35, 0.65, 0, 0), firm=True)
    result = Result(Dag([("mpg", "weight")]), "dag", Fit(), evidence=(evidence,))
    (edge,) = groups(result, "edge").values()
    assert edge.find("{*}path").get("stroke-dasharray")
    labels = [" ".join(text.text.split()) for text in edge.findall("{*}text")]
    assert labels == ["−0.50", "35% to weight", "65% to mpg"]


def test_a_leaning_is_a_hollow_head_at_the_end_that_it_leans_to():
    options = {"leanings": True}
    head = groups(made.garden(), "edge", **options)["slip -- wet"].find("{*}polygon")
    assert head.get("fill") == "none"
    x, y = map(float, head.get("points").split()[1].split(","))
    left, right, top, bottom = box(groups(made.garden(), "node", **options)["slip"])
    assert left - 8 < x < right + 8
    assert top - 8 < y < bottom + 8
    assert "leaning, not firm" in words(made.garden(), **options)


@pytest.mark.parametrize("seed", range(5))
def test_lines_never_turn_an_arrow_against_the_flow(seed):
    rng = random.Random(seed)
    dag = random_dag(rng, 12, 0.4)
    arrows = [edge for edge in dag.edges if rng.random() < 0.4]
    rank = flow_order(dag, arrows)
    assert sorted(rank.values()) == list(range(12))
    assert all(rank[a] < rank[b] for a, b, *_ in arrows)


def test_end_marks_and_hidden_nodes():
    marks = {
        title: (len(edge.findall("{*}ellipse")), len(edge.findall("{*}polygon")))
        for title, edge in groups(made.pag().graph, "edge").items()
    }
    assert [marks[e] for e in ("a o-> b", "b <-> c", "c -> e", "f o-o g")] == [
        *((1, 1), (0, 2), (0, 1), (2, 0))
    ]
    nodes = groups(made.latent_tree(), "node")
    assert [name for name, node in nodes.items() if node.find("{*}ellipse") is not None] == ["H1"]
    assert set(groups(Admg([("a", "b")], [("a", "b")]), "edge")) == {"a -> b", "a <-> b"}


def test_the_legend_explains_what_is_drawn_and_no_more():
    assert set(words(Dag([("a", "b")]))) == {"a", "b", "direct cause"}
    assert {
        "direction not settled",
        "from your knowledge",
        "in under 50% of resamples",
    } <= set(words(made.garden()))
    assert "direction of 3. The data contradict this graph." in " ".join(words(made.garden()))
    assert "from your knowledge" not in words(made.garden(), around="shoes")


def test_awkward_names_stay_text():
    nodes = groups(made.awkward(), "node")
    drawn = {title: node.findtext("{*}text") for title, node in nodes.items()}
    assert drawn == {printable(name): printable(name) for name in made.AWKWARD}


def test_a_long_name_is_cut_in_its_box_and_whole_in_its_title():
    name = "very long " * 500
    left, right, top, bottom = box(groups(Dag([(name, " ")]), "node")[name])
    assert max(right - left, bottom - top) < 250


@pytest.mark.parametrize("seed", range(10))
def test_a_neighbourhood_matches_networkx(seed):
    rng = random.Random(seed)
    dag, depth = random_dag(rng, 25, 0.08), rng.randint(1, 3)
    skeleton = nx.Graph(dag.directed)
    skeleton.add_nodes_from(dag.nodes)
    expected = nx.ego_graph(skeleton, "v0", depth)
    assert set(groups(dag, "node", around="v0", depth=depth)) == set(expected)
    assert len(groups(dag, "edge", around="v0", depth=depth)) == len(expected.edges)


def test_a_bad_neighbourhood_is_refused():
    with pytest.raises(InputError, match="Did you mean rain"):
        view_of(made.garden().graph, "rian")
    with pytest.raises(InputError, match="1 or more"):
        view_of(made.garden().graph, "rain", 0)


@pytest.mark.parametrize(
    "graph",
    [
        Dag(),
        Dag(nodes=[f"v{i}" for i in range(130)]),
        Dag(("hub", f"v{i}") for i in range(100)),
        Dag((f"v{i}", f"v{i + 1}") for i in range(150)),
        Dag((f"a{i}", f"b{i}") for i in range(70)),
        made.large(40, 1).graph,
        made.large(300).graph,
    ],
    ids=["empty", "isolated", "hub", "chain", "pairs", "forest", "large"],
)
def test_every_node_and_edge_is_drawn_and_no_two_nodes_overlap(graph):
    nodes = groups(graph, "node")
    assert set(nodes) == set(graph.nodes)
    edges = groups(graph, "edge")
    assert {title for title, e in edges.items() if e.find("{*}path") is not None} == {
        str(edge) for edge in graph.edges
    }
    for one, other in combinations(map(box, nodes.values()), 2):
        assert any(one[i + 1] < other[i] or other[i + 1] < one[i] for i in (0, 2))


def test_a_picture_does_not_depend_on_those_before_it():
    dag, pictures = made.large(150).graph.dag(), set()
    for earlier in range(3):
        ctypes.CDLL(None).srand(earlier)  # as another layout leaves it
        pictures.add(picture(dag))
    assert len(pictures) == 1


@pytest.mark.parametrize("size", [30, 150])
def test_the_order_of_nodes_does_not_change_the_picture(size):
    dag = made.large(size).graph.dag()
    assert picture(dag) == picture(Dag(dag.directed, dag.nodes[::-1]))


@pytest.mark.slow
def test_a_huge_png_stays_small_enough_to_open():
    assert max(struct.unpack(">II", picture(made.large(3000), "png")[16:24])) < 6500


def test_graphs_and_results_draw_themselves_in_a_notebook():
    for subject in made.garden(), made.garden().graph:
        bundle = subject._repr_mimebundle_(include=None, exclude=None)
        assert ">rain</text>" in bundle["image/svg+xml"]
        assert "rain -> wet" in bundle["text/plain"]


def test_a_notebook_shows_a_results_text_under_its_picture():
    shown = made.awkward()._repr_mimebundle_()["text/html"]
    assert re.findall(r"<(\w+)", shown) == ["img", "pre"]
    assert html.escape(str(made.awkward())) in shown


def test_without_graphviz_the_message_names_the_packages(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(GraphoidError, match="apt install libglib"):
        picture(Dag())
    assert list(made.garden()._repr_mimebundle_()) == ["text/plain"]
