import gzip
import random
import re
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphoid import (
    Admg,
    Dag,
    Edge,
    InputError,
    Mark,
    Pag,
    Pattern,
    UndirectedGraph,
    read_graph,
    read_knowledge,
    write_graph,
)
from graphoid.core.errors import LimitError
from graphoid.formats import building, graph_files
from graphoid.formats.building import GraphFileWarning
from graphoid.formats.graph_files import FORMATS, WRITTEN_EXTENSIONS, graph_text, parse_graph
from graphoid.formats.networkx_graphs import from_networkx, to_networkx
from graphoid.graphs.graph import SYMBOLS
from graphoid.graphs.kinds import KINDS

WRITTEN = [name for name, form in FORMATS.items() if form.write]
AWKWARD = ["blood pressure", "mg/dl", "(0, 5]", 'a"b', "<b>", "größe", "<script>", "[red]", "=1+1"]
TRAPS = ["o", "not", "edge", "subgraph", "dag", "from", "to", "1.", "n0", "-->", "'=", "#", "//"]
PLAIN = st.from_regex(r"[a-z][0-9_]?", fullmatch=True)
ANY = st.one_of(
    st.sampled_from([*AWKWARD, *TRAPS, "node", "kind:", "Graph Edges:", "&amp;", "\ufdd0"]),
    st.text("\\\"' ,;:|=@-<>()[]{}&%\n\ta0", min_size=1, max_size=3),
    st.text(min_size=1, max_size=3),
)
MARKS = {symbol: marks for marks, symbol in SYMBOLS.items()}


@st.composite
def graphs(draw, names, kinds=tuple(KINDS)):
    kind = KINDS[draw(st.sampled_from(kinds))]
    nodes = draw(st.lists(names, max_size=6, unique=True))
    edges = []
    for (i, a), (j, b) in combinations(enumerate(draw(st.permutations(nodes))), 2):
        symbols = ["--" if i // 2 == j // 2 else "->"] if kind.kind == "chain" else kind.symbols
        choice = st.sets(st.sampled_from(sorted(symbols)), max_size=2 if kind is Admg else 1)
        edges += [Edge(a, b, *MARKS[symbol]) for symbol in draw(choice)]
    return kind.from_edges(edges, nodes, nodes[: draw(st.integers(0, 1))])


@pytest.mark.parametrize("form", [form for form in WRITTEN if form != "bnlearn"])
@given(graph=graphs(PLAIN))
def test_every_kind_comes_back_and_its_format_is_recognised(form, graph):
    assert parse_graph(graph_text(graph, form)) == graph
    assert parse_graph(graph_text(graph, form, unsure=[e[:2] for e in graph.edges[::2]])) == graph


@pytest.mark.parametrize("form", WRITTEN)
@given(graph=graphs(ANY, ["dag"]))
def test_any_name_comes_back_or_is_refused_on_writing(form, graph):
    graph = Dag(graph.directed, graph.nodes) if form == "bnlearn" else graph
    try:
        text = graph_text(graph, form, unsure=graph.directed[::2])
    except InputError:
        assert form not in ("json", "text")
    else:
        assert parse_graph(text.encode().decode(), form) == graph
        assert parse_graph(text) == graph


PIECES = [
    *"{}[]()<>\"'\\,;:|=#@%&- \n\0",
    "->",
    "--",
    "/*",
    "...",
    "subgraph",
    "node",
    "null",
    "9" * 30,
]


@pytest.mark.filterwarnings("ignore::graphoid.formats.building.GraphFileWarning")
@pytest.mark.parametrize("form", [*WRITTEN, "legacy"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(form):
    graph = WET if form == "bnlearn" else Admg(WET.directed, [("rain", "u")], hidden="u")
    if form == "legacy":
        form, whole = "dagitty", "a E @1,2\nb%20c U @3,4\nd 1\n\na b%20c @1,1 d\nd b%20c\n"
    else:
        whole = graph_text(graph, form, unsure=[("rain", "wet")])
    rng, refused = random.Random(0), 0
    for trial in range(400):
        parts = re.findall(r"\w+|\W", whole)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(parts) + 1)
            parts[at : at + rng.choice([0, 1, 1, 3, 999])] = rng.choices(
                PIECES + parts, k=rng.randint(0, 2)
            )
        try:
            parse_graph("".join(parts), form if trial % 2 else None)
        except InputError:
            refused += 1
    assert 100 < refused < 400


@pytest.mark.parametrize("form", ["json", "dot", "dagitty", "graphml", "gml"])
def test_a_file_with_closing_brackets_is_refused_wherever_it_is_cut(form):
    whole = graph_text(WET, form).strip()
    for end in range(whole.index("\n"), len(whole)):
        with pytest.raises(InputError):
            parse_graph(whole[:end], form)


@given(
    names=st.lists(
        st.lists(st.sampled_from(["a", "b", "[g]", "2.", "pl", "o"]), min_size=1, max_size=3)
        .map(" ".join)
        .map("{} x".format),
        min_size=2,
        max_size=5,
        unique=True,
    ),
    suffix=st.sampled_from(["", " dd nl", " [no edge]:0.1;[{} --> {}]:0.9;", " pl [edge]:1"]),
)
def test_tetrad_names_with_spaces(names, suffix):
    pairs = list(combinations(names, 2))
    lines = [f"{n}. {a} --> {b}{suffix.format(a, b)}" for n, (a, b) in enumerate(pairs, 1)]
    text = "\n".join(["Graph Nodes:", ";".join(names), "", "Graph Edges:", *lines])
    assert parse_graph(text) == Dag(pairs)


@pytest.mark.parametrize(
    "text",
    [
        "dag { seen [selected] a -> seen <- b }",
        "Graph Nodes:\na;b;[seen]\n\nGraph Edges:\n1. a --> seen\n2. b --> seen",
    ],
)
def test_a_selection_variable_is_never_ignored_in_silence(text, cli, tmp_path):
    with pytest.warns(GraphFileWarning, match="marks seen as selected"):
        assert parse_graph(text) == Dag([("a", "seen"), ("b", "seen")])
    (path := tmp_path / "graph.txt").write_text(text)
    asked = cli("query", path, "a _||_ b")
    assert (asked.status, "seen as selected" in asked.err) == (2, True)
    (table := tmp_path / "t.csv").write_text("a,b,seen\n" + "0,1,1\n1,0,1\n1,1,0\n0,0,0\n" * 30)
    for command in ("whatif", path, table), ("effect", table, "a", "b", "--graph", path):
        asked = cli(*command)
        assert (asked.status, "seen as selected" in asked.err) == (2, True)
    converted = cli("convert", path, "--to", "text")
    assert (converted.status, converted.err.count("\n")) == (0, 1)
    assert converted.err.startswith("graphoid: The file marks seen as selected")


@pytest.mark.parametrize(
    "form", ["digraph {{ {{{}}} -> {{{}}} }}", "dag {{ {{{}}} -> {{{}}} }}", "{} -> {}"]
)
def test_a_short_text_for_millions_of_edges_is_refused(form):
    groups = (", ".join(f"{side}{i}" for i in range(3000)) for side in "ab")
    with pytest.raises(LimitError, match="more than 250,000 edges"):
        parse_graph(form.format(*groups))


@pytest.mark.parametrize("form", WRITTEN)
def test_every_format_keeps_to_the_limits(form, monkeypatch):
    dense = Dag(combinations("abcd", 2))
    texts = {"edges": graph_text(dense, form), "nodes": graph_text(Dag(nodes=[*"abcdef"]), form)}
    monkeypatch.setattr(building, "MOST_IN_A_FILE", 5)
    for what, text in texts.items():
        with pytest.raises(LimitError, match=f"more than 5 {what}"):
            parse_graph(text, form)
    with pytest.raises(LimitError, match="more than 5 edges"):
        graph_text(dense, form)
    monkeypatch.setattr(graph_files, "MOST_CHARACTERS", 9)
    with pytest.raises(LimitError, match="more than 9 characters"):
        parse_graph(texts["nodes"], form)


@given(graph=graphs(ANY))
def test_networkx_holds_every_graph(graph):
    assert from_networkx(to_networkx(graph)) == graph


@pytest.mark.parametrize("extension", WRITTEN_EXTENSIONS)
def test_awkward_names_and_isolated_nodes_in_files(extension, tmp_path):
    refused = []
    for number, name in enumerate(AWKWARD):
        dag, path = Dag([(name, "x"), ("y", name)], ["lonely"]), tmp_path / f"{number}{extension}"
        try:
            write_graph(dag, path)
        except InputError:
            refused.append(name)
            assert not path.exists()
        else:
            assert read_graph(path) == dag
    brackets = ["(0, 5]", "[red]"]
    unfit = {".tetrad": ["blood pressure", *brackets], ".bnlearn": brackets, ".bn": brackets}
    assert refused == unfit.get(extension, [])


WET = Dag([("rain", "wet"), ("pipe", "wet"), ("wet", "slip")])
RING = UndirectedGraph([("a", "b"), ("b", "c"), ("c", "d"), ("d", "a")])


@pytest.mark.parametrize(
    "text",
    [
        "# why\nrain, pipe -> wet -> slip\n",
        "rain → wet\r\nslip <- wet <- pipe",
        '/**/ strict DiGraph "G 1" { node [shape=box]; {rain pipe} -> wet:n; wet -> slip // x\n}',
        'digraph { subgraph cluster_a { label=<<b>x</b>>; rain, pipe -> "w" + "et" }\n'
        "slip -> wet [dir=back][color=red]; rain -> pipe [style=invis] }",
        'digraph { 0 [label=rain]; 1 [label=pipe]; 2 [label="wet"]; 3 [label=slip]\n'
        "edge [dir=both, arrowtail=none, arrowhead=normal]; 0 -> 2; 1 -> 2; 2 -> 3 }",
        'dag {\nbb="0,0,1,1"\nrain [exposure,pos="-0.1,0.5"]\n'
        "rain->wet<-pipe; wet -> {slip} [beta=-.3]}",
        "Graph Nodes:\nrain, pipe,wet;slip\n\nGraph Edges:\n1. rain --> wet dd nl\n"
        "2. wet <-- pipe [wet <-- pipe]:0.8;[no edge]:0.2\n3. wet --> slip\n\n"
        "Graph Attributes:\nBIC: -3.5\n\nAmbiguous triples (i.e. of two kinds):\n<a, b, c>\n",
        "[slip|wet][rain]\n[pipe][wet|rain:pipe]\n",
        '"[slip|wet][rain][pipe][wet|rain:pipe]"\n',
        '[1] "[slip|wet][rain][pipe][wet|rain:pipe]"\n',
        "'[slip|wet][rain][pipe][wet|rain:pipe]'",
        "Search took 2 s\n\nGraph Nodes:\nrain pipe wet slip\n\nGraph Edges:\n1. rain --> wet\n"
        "2. pipe --> wet\n3. rain ... slip [no edge]:0.9;\n4. wet --> slip\n",
        "rain E @.1,-.5\npipe 1 @1,1\nwet A @2,2\nslip O @3,3\n\nrain wet @1,2\npipe wet\nwet slip",
        "rain E\npipe 1\nwet 1\nslip O\n\n0 0 1 0\n0 0 1 0\n0 0 0 1\n0 0 0 0\n",
        'Creator "igraph"\nVersion 1\ngraph\n[ directed 1 # why\n'
        + "".join(f'node [id {i} name "{v}" graphics [x -1.5]]' for i, v in enumerate(WET.nodes))
        + "".join(f"edge [source {a} target {b} weight NAN]" for a, b in ("01", "21", "13"))
        + "]",
        '"","from","to"\n"1","rain","wet"\n"2","pipe","wet"\n"3","wet","slip"\n',
        "My graph;;\n\nTarget;Source;Weight\nwet; rain ;0,5\nwet;pipe;1\n;;\nslip;wet;2\n",
        '<graphml><key id="d" for="node" attr.name="name"/><graph edgedefault="directed">'
        + "".join(
            f'<node id="n{i}"><data key="d">{v}</data></node>' for i, v in enumerate(WET.nodes)
        )
        + "".join(f'<edge source="n{a}" target="n{b}"/>' for a, b in ("01", "21", "13"))
        + "</graph></graphml>",
    ],
)
def test_what_people_and_other_tools_write(text, tmp_path):
    (path := tmp_path / "graph.txt").write_bytes(text.encode("utf-8-sig"))
    assert read_graph(path) == WET


@pytest.mark.parametrize(
    ("text", "graph"),
    [
        ("a -- b", Pattern(undirected=[("a", "b")])),
        ("graph { a -- b }", Pattern(undirected=[("a", "b")])),
        ("graph { a -- b -- c -- d -- a }", RING),
        (
            "u U\na 1\nb%20c 1\n\nu a\na b%20c\nb c a",
            Admg([("u", "a")], [("a", "b c")], hidden="u"),
        ),
        (
            r'digraph { node [label="\N"]; 0 [label="a\nb"]; 1 [label=<<i>c</i>&amp;>]; 0->1->2 }',
            Dag([("a b", "c&"), ("c&", "2")]),
        ),
        ("digraph { x [style=invis]; x -> a [style=invis]; a -> b }", Dag([("a", "b")])),
        ('"[a]" -> "[b]"', Dag([("[a]", "[b]")])),
        ("BMI-z E\nc O\n\nBMI-z c", Dag([("BMI-z", "c")])),
        ("a -- O", Pattern(undirected=[("a", "O")])),
        ("pdag { a -> b }", Pattern([("a", "b")])),
        (
            "dag { u [latent] u -> edge edge <-> b }",
            Admg([("u", "edge")], [("edge", "b")], hidden="u"),
        ),
        ('digraph { u [observed="no"]; u -> a }', Dag([("u", "a")], hidden="u")),
        ("Graph Nodes:\na;(u)\n\nGraph Edges:\n1. u --> a", Dag([("u", "a")], hidden="u")),
        ("pag { b <-@ a }", Pag([Edge("a", "b", Mark.CIRCLE)])),
        ("mag { a -> b }", Pag([Edge("a", "b")])),
        ("from,to,type\nb,a,<-o", Pag([Edge("a", "b", Mark.CIRCLE)])),
    ],
)
def test_kinds_and_hidden_nodes_in_other_tools_files(text, graph):
    assert parse_graph(text) == graph


def test_dots_keywords_as_names_in_dagitty():
    graph = UndirectedGraph([("edge", "subgraph"), ("Node", "edge")], hidden=["edge", "Node"])
    assert parse_graph(graph_text(graph, "dagitty")) == graph


def test_opposite_arrows_are_an_open_direction_only_on_request():
    text = "from,to\na,b\nb,a\n"
    assert parse_graph(text, kind="pattern") == Pattern(undirected=[("a", "b")])
    with pytest.raises(InputError, match="cycle: a -> b -> a"):
        parse_graph(text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.txt", "", "no graph here"),
        ("g.txt", "a -> b -> c -> a", "cycle: a -> b -> c -> a"),
        ("g.txt", "a -> b\na _||_ c", "line 2: .* is knowledge"),
        ("g.txt", "not a -> b", "line 1: .* is knowledge"),
        ("g.txt", "gene -> b\nhidden: Gene", "line 2: .*Did you mean gene"),
        ("g.txt", "kind: dag\na -- b", "cannot hold the edge a -- b"),
        ("g.txt", "a -- b <-> c", "No kind of graph holds a -- b and b <-> c"),
        ("g.dot", "digraph {\na -> b\n", "line 2: .*ends too soon"),
        ("g.dot", "digraph {\n\nlow-fat -> b }", "line 3: .*hyphen"),
        ("g.dot", "digraph { a } digraph { b }", "nothing after the graph"),
        ("g.dot", "digraph " + "{" * 5000, "nested too deeply"),
        ("g.dot", "", "no graph here"),
        ("g.dot", "digraph { subgraph s; a }", "Expected '{'"),
        ("g.dot", "digraph { 0 [label=soil moisture] }", "'moisture' has no value"),
        ("g.dag", "dag { dose:age -> b }", "found ':'"),
        ("g.dag", "dag { item#1 -> b\n}", "found '#'"),
        ("g.dag", "a 1\nb E\n\na bb\n", "line 4: .*Did you mean b"),
        ("g.dag", "a 1\nb E\n\n0 1\n0\n", "needs 4 cells"),
        ("g.txt", "Graph Nodes:\na;b c\n\nGraph Edges:\n1. a --> b d", 'line 5: .*"b d"'),
        ("g.txt", "Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b --> a", "line 5: "),
        ("g.txt", "Graph Nodes:\na;b\n\nGraph Edge:\n1. a --> b", "line 5: .*not follow"),
        ("g.txt", "Graph Nodes:\na\n\nGraph Nodes:\nb", "line 4: A second graph"),
        ("g.gml", "graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "needs a node"),
        ("g.gml", "graph [\nnode [ id 0 label soil moisture ] ]", "line 2: Expected a value"),
        ("g.gml", "graph [ node [ id 0 label a ] node [ id 1 label a ] ]", "same label"),
        ("g.gml", "graph [ node [ id 0 ]", "ends too soon"),
        ("g.gml", "graph [ ] graph [ ]", "A second graph"),
        ("g.graphml", '<graphml><graph><node id="a"/><node id="a"/></graph></graphml>', "id a"),
        ("g.csv", "from,to,type\na,b,-\n", "line 2: The type '-'"),
        ("g.txt", "Graph Nodes:\na;b\n\nGraph Edges:\n1. a => b", "line 5: Expected an edge"),
        ("g.bn", "[rain][wet|rian]", "Did you mean rain"),
        ("g.bn", "[a][b|a", "Expected a node"),
        ("g.csv", "a,b\nb,c\n", "needs a header"),
        ("g.csv", "from,to,type\na,b,inhibits\n", "line 2: The type 'inhibits'"),
        ("g.csv", "from,to\n(0, 5],b\n", "line 2: .*double quotes"),
        ("g.csv", 'from,to\n"a,b\nc,d\n', "double quotes"),
        ("g.csv", "from,to\na,b\nSource: a survey\n", "line 3: .*is not an edge"),
        ("g.graphml", "<graphml><graph>", "not valid XML"),
        ("g.json", '{"nodes": []}', "not graphoid's JSON"),
        ("g.json", '{"format": 1,\n', "line 2: .*not valid JSON"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read_graph(tmp_path / name)


@pytest.mark.parametrize(
    ("graph", "name", "message"),
    [
        (Pattern(undirected=[("a", "b")]), "g.bn", "cannot hold the edge a -- b"),
        (Admg(bidirected=[("a", "b")]), "g.bn", "cannot hold the edge a <-> b"),
        (Dag([("u", "a")], hidden="u"), "g.bn", "cannot mark u as hidden"),
        (Pag([Edge("a", "b")]), "g.bn", "not a PAG"),
        (Dag([("% fat", "a")]), "g.dot", "leading %"),
        (WET, "g.bif", "only read"),
        (WET, "g.xyz", "Use one of .json"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(graph, name, message, tmp_path):
    with pytest.raises(InputError, match=message):
        write_graph(graph, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_no_cell_of_an_edge_list_is_a_formula():
    names = ["=1+1", "+a", "-a", "@a", " =a", "'=a"]
    text = graph_text(Pattern(undirected=[(name, "x") for name in names]), "csv")
    cells = text.replace("\n", ",").split(",")
    assert [cell for cell in cells if "a" in cell or "=" in cell] == [
        f"'{v}" for v in sorted(names)
    ]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


def test_our_text_in_a_file_with_another_tools_extension(tmp_path):
    (path := tmp_path / "mine.dag").write_text("u -> a\nhidden: u\n")
    assert read_graph(path) == Dag([("u", "a")], hidden="u")


def test_a_double_extension_and_compression(tmp_path):
    write_graph(WET, path := tmp_path / "wet.tetrad.txt")
    assert path.read_text().startswith("Graph Nodes:")
    (packed := tmp_path / "wet.gz").write_bytes(gzip.compress(path.read_bytes()))
    assert read_graph(packed) == WET


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write_graph(Dag([("a", "b")]), "~/graph.txt")
    assert read_graph("~/graph.txt") == read_graph(tmp_path / "graph.txt") == Dag([("a", "b")])
    (tmp_path / "known.txt").write_text("a -> b\n")
    assert str(read_knowledge("~/known.txt")) == str(read_knowledge(tmp_path / "known.txt"))
    (tmp_path / "table.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match="would destroy"):
        write_graph(WET, "~/table.csv")


def test_public_graph_files(public_data):
    sizes = {
        "car_model_driver.dag": (20, 26),
        "covasim_doubling_beta.dot": (6, 7),
        "covasim_vaccinating_elderly.dot": (5, 3),
        "lr91.dot": (12, 23),
        "sachs.bif.gz": (11, 17),
        "sachs.dagitty.txt": (11, 20),
        "sachs.tetrad.txt": (11, 20),
    }
    folder = public_data / "graphs"
    read = {name: read_graph(folder / name) for name in sizes}
    assert {name: (len(g.nodes), len(g.directed)) for name, g in read.items()} == sizes
    assert read["sachs.dagitty.txt"] == read["sachs.tetrad.txt"]
    with pytest.raises(InputError, match="cycle: X1 -> X2 -> X1"):
        read_graph(folder / "Network1_amp.tetrad.txt")
    with pytest.raises(InputError, match="cycle: BACS -> BARANYA -> BACS"):
        read_graph(folder / "hungary_dag.txt")
