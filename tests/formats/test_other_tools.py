"""Our files in other programs, and theirs in ours."""

import os
import random
import shutil
import subprocess
from collections import Counter

import networkx as nx
import pytest

from graphoid import Admg, Dag, Edge, Mark, Pag, Pattern, UndirectedGraph, read_graph, write_graph
from graphoid.formats.adjacency import from_adjacency
from graphoid.formats.braces.grammar import DOT, read_drawing
from graphoid.formats.graph_files import graph_text, parse_graph
from graphoid.formats.networkx_graphs import from_networkx, to_networkx
from graphoid.graphs.adjustment import Adjustment
from graphoid.graphs.separators import implied_independences
from random_graphs import random_dag

NAMED = Dag(
    [("blood pressure", "größe"), ('a"b', "größe"), ("größe", "<b>"), ("=1+1", "mg/dl")], ["lonely"]
)
PLAIN = Dag([("u", "a"), ("u", "b"), ("a", "b"), ("b", "c")], ["lonely"], hidden="u")
CIRCLES = Mark.CIRCLE, Mark.CIRCLE
OTHERS = [
    Pattern([("a", "c"), ("b", "c")], [("a", "d")]),
    Admg([("a", "b")], [("a", "b"), ("b", "c")]),
    UndirectedGraph([("a", "b")]),
    Pag([Edge("a", "b", Mark.CIRCLE), Edge("b", "c", Mark.ARROW), Edge("a", "d", *CIRCLES)]),
]


@pytest.mark.parametrize("graph", [NAMED, PLAIN, *OTHERS], ids=repr)
@pytest.mark.parametrize("form", ["graphml", "gml"])
def test_networkx_reads_and_writes_our_files(graph, form, tmp_path):
    write_graph(graph, path := tmp_path / f"graph.{form}", unsure=graph.directed[:1])
    theirs = getattr(nx, f"read_{form}")(path)
    marked = {(a, b) for a, b, unsure in theirs.edges(data="unsure") if unsure}
    assert (
        set(graph.directed[:1]) <= marked <= {p for e in graph.directed[:1] for p in (e, e[::-1])}
    )
    assert set(graph.directed) <= set(theirs.edges())
    assert from_networkx(theirs) == graph
    getattr(nx, f"write_{form}")(theirs, path)
    assert read_graph(path) == graph


@pytest.mark.parametrize("form", ["graphml", "gml"])
@pytest.mark.parametrize(
    "theirs", [nx.cycle_graph("abcd"), nx.path_graph("abc"), nx.DiGraph(NAMED.directed)], ids=str
)
def test_a_file_from_networkx_is_the_graph_that_it_held(theirs, form, tmp_path):
    getattr(nx, f"write_{form}")(theirs, path := tmp_path / "graph.txt")
    assert read_graph(path) == from_networkx(theirs)


@pytest.mark.parametrize("graph", [NAMED, Dag([("a\\b", "(0, 5]")]), PLAIN, *OTHERS], ids=repr)
def test_graphviz_reads_and_writes_our_dot(graph):
    pygraphviz = pytest.importorskip("pygraphviz", exc_type=ImportError)
    theirs = pygraphviz.AGraph(string=graph_text(graph, "dot", unsure=graph.directed))
    assert sorted(nx.nx_agraph.from_agraph(theirs).edges()) == [edge[:2] for edge in graph.edges]
    assert parse_graph(theirs.string()) == graph


def random_dot(rng):
    """A text that uses all of DOT's grammar, with few names so that they meet again."""
    header, sign = rng.choice([("digraph", "->"), ("graph", "--")])

    def attributes():
        return f"[{rng.choice(['dir', 'label'])}={rng.choice(['both', 'none', '<back>'])}]"

    def end(depth):
        if depth < 2 and rng.random() < 0.4:
            return rng.choice(["", "subgraph", "subgraph s", 'SubGraph "t"']) + block(depth + 1)
        return rng.choice(["a", "b:n", '"c"', "d, a", "-1.5", '"e" + "f"', r'"g\"\\"', "é:p:s"])

    def statement(depth):
        if rng.random() < 0.25:
            return rng.choice(["node", "Edge"]) + attributes()
        ends = [end(depth) for _ in range(rng.randint(1, 3))]
        count = 0 if len(ends) == 1 and "{" in ends[0] else rng.randint(0, 2)
        return f" {sign} ".join(ends) + "".join(attributes() for _ in range(count))

    def block(depth):
        gaps = [";", " ;\n", "; // x -> y\n", "; /* } */"]
        return (
            "{"
            + "".join(statement(depth) + rng.choice(gaps) for _ in range(rng.randint(0, 4)))
            + "}"
        )

    return rng.choice(["", "strict "]) + header + block(0)


def test_we_parse_dot_as_graphviz_does():
    pygraphviz = pytest.importorskip("pygraphviz", exc_type=ImportError)
    rng = random.Random(0)
    for _ in range(300):
        text = random_dot(rng)
        ours, theirs = read_drawing(text, DOT), pygraphviz.AGraph(string=text)
        ends = tuple if theirs.directed else frozenset

        def said(attributes):
            return tuple((attributes.get(key) or "").replace(r"\N", "") for key in ("dir", "label"))

        assert {name: said(given) for name, given in ours.nodes.items()} == {
            str(node): said(node.attr) for node in theirs.nodes()
        }, text
        assert Counter((ends(link[:2]), said(link.attributes)) for link in ours.links) == Counter(
            (ends(map(str, edge)), said(edge.attr)) for edge in theirs.edges()
        ), text


def test_plain_networkx_graphs():
    assert from_networkx(nx.DiGraph([(1, 2)])) == Dag([("1", "2")])
    assert from_networkx(nx.Graph([("a", "b")])) == UndirectedGraph([("a", "b")])


@pytest.mark.slow
def test_pgmpy_takes_our_graphs():
    base = pytest.importorskip("pgmpy.base")
    theirs = base.DAG.from_dagitty(graph_text(PLAIN, "dagitty", unsure=PLAIN.directed))
    assert (set(theirs.edges), set(theirs.latents)) == (set(PLAIN.directed), {"u"})
    assert from_networkx(theirs) == PLAIN
    assert parse_graph(theirs.to_dagitty()).directed == PLAIN.directed
    assert set(base.DAG(to_networkx(NAMED).edges).edges) == set(NAMED.directed)


@pytest.mark.slow
@pytest.mark.parametrize(
    "graph", [OTHERS[0], OTHERS[1], OTHERS[3], Pattern([("a", "b")]), PLAIN], ids=repr
)
def test_causal_learn_reads_and_writes_our_tetrad_text(graph, tmp_path):
    reader = pytest.importorskip("causallearn.utils.TXT2GeneralGraph")
    write_graph(graph, path := tmp_path / "graph.tetrad.txt", unsure=graph.directed)
    theirs = reader.txt2generalgraph(str(path))
    measured = graph.from_edges(graph.edges, graph.nodes)  # it has no hidden nodes
    assert parse_graph(str(theirs), kind=graph.kind) == measured
    names = theirs.get_node_names()
    assert from_adjacency(theirs.graph, names, coding="causal-learn", kind=graph.kind) == measured


@pytest.fixture
def r(tmp_path):
    """Run R code in the test's folder with a package loaded, and return its lines of output."""

    def run(package, code):
        if not shutil.which("Rscript"):
            pytest.skip("needs Rscript")
        start = f"if (!suppressMessages(require({package}))) quit(status = 77)\n"
        (tmp_path / "run.R").write_text(start + code)
        options = {"cwd": tmp_path, "env": os.environ | {"LC_ALL": "C.UTF-8"}, "encoding": "utf-8"}
        ran = subprocess.run(["Rscript", "run.R"], capture_output=True, **options)
        if ran.returncode == 77:
            pytest.skip(f"needs R's {package}")
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.splitlines()

    return run


@pytest.mark.slow
def test_dagitty_reads_and_writes_our_text(r, tmp_path):
    graphs = [NAMED, PLAIN, *OTHERS]
    for number, graph in enumerate(graphs):
        write_graph(graph, tmp_path / f"{number}.dag", unsure=graph.directed)
    r(
        "dagitty",
        """for (f in dir(pattern = "dag$"))
            cat(dagitty(paste(readLines(f), collapse = "\\n")), file = paste0(f, ".txt"))""",
    )
    for number, graph in enumerate(graphs):
        kind = "undirected" if graph.kind == "undirected" else None  # dagitty drops the attribute
        assert read_graph(tmp_path / f"{number}.dag.txt", kind=kind) == graph


@pytest.mark.slow
def test_dagitty_finds_the_same_adjustment_sets_and_independences(r, tmp_path):
    rng, expected = random.Random(0), []
    for number in range(40):
        dag = random_dag(rng, 10, 0.3)
        if dag.order.index("v0") > dag.order.index("v1"):
            dag = Dag([(b, a) for a, b in dag.directed], dag.nodes)
        write_graph(dag := Dag(dag.directed, dag.nodes, "v9"), tmp_path / f"{number:02}.dag")
        sets = Adjustment(dag, "v0", "v1").minimal()
        implied = [(*s.x, *s.y, *s.given) for s in implied_independences(dag, every=True)]
        expected += [sorted(map(" ".join, map(sorted, sets))), sorted(map(" ".join, implied))]
    lines = r(
        "dagitty",
        """show <- function(sets) cat(sprintf("%s;", sapply(sets, paste, collapse = " ")), "\\n")
        for (f in dir(pattern = "dag$")) {
            g <- dagitty(paste(readLines(f), collapse = "\\n"))
            show(lapply(adjustmentSets(g, "v0", "v1"), function(z) sort(unlist(z))))
            show(lapply(impliedConditionalIndependencies(g),
                function(s) c(sort(c(s$X, s$Y)), sort(unlist(s$Z)))))
        }""",
    )
    assert [sorted(map(str.strip, line.split(";")[:-1])) for line in lines] == expected


@pytest.mark.slow
def test_bnlearn_reads_and_writes_our_model_strings(r, tmp_path):
    write_graph(NAMED, tmp_path / "ours.bn")
    (line,) = r(
        "bnlearn",
        """g <- model2network(readLines("ours.bn"))
        write.csv(arcs(cpdag(g)), "class.csv")
        cat(modelstring(g))""",
    )
    assert parse_graph(line) == NAMED
    assert read_graph(tmp_path / "class.csv", kind="pattern").edges == NAMED.pattern().edges
