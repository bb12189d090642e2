import gzip
import random
import re
from itertools import product

import numpy as np
import pytest

from graphoid import Dag, InputError, read_graph
from graphoid.formats.bif import network_text, parse_network, read_bif

WET = """// a comment
network "Wet grass" { property "made by; hand"; }
variable rain { type discrete [ 2 ] { no, yes }; property position = (1, 2); }
variable wet { type discrete[3] { <5, 5-12, "12 up" }; }
probability ( rain ) { table 0.8, 0.2; }
probability ( wet | rain ) { (yes) 0.1, 0.2, 0.7; (no) 0.9, 0.1, 0; }
"""
ROWS = "(yes) 0.1, 0.2, 0.7; (no) 0.9, 0.1, 0;"


@pytest.mark.parametrize(
    "rows", [ROWS, "table .9 .1 .1 .2 0 .7;", "(yes) 1e-1, .2, .7; /* else */ default .9, .1, 0;"]
)
def test_each_way_to_write_a_table(rows, tmp_path):
    (path := tmp_path / "wet.bif.gz").write_bytes(gzip.compress(WET.replace(ROWS, rows).encode()))
    network = read_bif(path)
    assert network.levels == {"rain": ("no", "yes"), "wet": ("<5", "5-12", "12 up")}
    np.testing.assert_allclose(network.tables["wet"], [[0.9, 0.1, 0], [0.1, 0.2, 0.7]])
    assert read_graph(path) == Dag([("rain", "wet")])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(no) 0.9, 0.1, 0;", "", "line 6: .*lacks a row"),
        ("0.8", "0.5", "line 5: .*add up to 1"),
        ("0.8", "much", "line 5: Expected 2 probabilities"),
        ("(yes)", "(maybe)", "line 6: Expected one level of each parent"),
        ("| rain", "| rian", "line 6: .*Did you mean rain"),
        ("[ 2 ]", "[ 3 ]", "line 3: Expected 3 different levels"),
        ("( rain ) { table", "( rain | wet ) { default", "cycle"),
        ("probability ( rain ) { table 0.8, 0.2; }", "", "no probability table for rain"),
        ("(no) 0.9", "(yes) 0.9", "line 6: .*this row twice"),
        ("{ no, yes }", "{ no, yes, often }", "line 3: .*comma in double quotes"),
        ("discrete[3]", "continuous[3]", "line 4: Expected the levels"),
        ("// a comment", "/* a comment", "line 1: .*no closing"),
        ('property "made by; hand";', "author me;", "line 2: Expected 'network"),
        ("0; }", "0;", "line 6: .*the end of the text"),
    ],
)
def test_a_bad_network_is_refused(old, new, message, tmp_path):
    (path := tmp_path / "wet.bif").write_text(WET.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_bif(path)


LEVELS = [
    ["very low", "not so low", "high"],
    ["[-Inf,2.5)", "[2.5,1e+03)", "[1e+03, Inf]"],  # R's cut
    ["(0.999, 3.0]", "(3.0, 7.0]"],  # pandas' qcut
    ["[0;1.5[", "[1.5;3]"],  # aGrUM's intervals
    ["]0,5]", "]5,10]"],
    ["under 1,000", "1,000 or more"],
    ["tablet (10 mg)", "none (placebo, blind)"],
    ["property tax", "table", "default", "variable"],
    ['5" disk', "a|b", "crème brûlée"],
]


def unquoted_bif(first, second, rows):
    """As bnlearn and pgmpy write, with nothing in quotes."""
    text = "network unknown {\n}\n"
    for name, levels in [("dose (mg)", first), ("age band", second), ("well", ["no", "yes"])]:
        text += f"variable {name} {{\n"
        text += f"  type discrete [ {len(levels)} ] {{ {', '.join(levels)} }};\n}}\n"
        if name != "well":
            even = ", ".join([str(1 / len(levels))] * len(levels))
            text += f"probability ( {name} ) {{\n  table {even};\n}}\n"
    text += "probability ( well | dose (mg), age band ) {\n"
    for (j, b), (i, a) in product(enumerate(second), enumerate(first)):
        text += f"  ({a}, {b}) {rows[i, j, 0]}, {rows[i, j, 1]};\n"
    return text + "}\n"


def test_levels_as_other_tools_write_them():
    rng = np.random.default_rng(0)
    for first, second in product(LEVELS, repeat=2):
        rows = rng.dirichlet([1, 1], (len(first), len(second)))
        network = parse_network(unquoted_bif(first, second, rows))
        copies = [] if '"' in first[0] + second[0] else [parse_network(network_text(network))]
        for each in (network, *copies):
            assert list(map(list, each.levels.values())) == [first, second, ["no", "yes"]]
            assert each.parents["well"] == ("dose (mg)", "age band")
            np.testing.assert_allclose(each.tables["well"], rows)


def test_the_first_version_has_no_commas_and_any_order():
    network = parse_network("""network "Dog" { property url = http://example.org/dog ; }
        probability ( "Bark" "out" ) { table 0.7 0.1 0.3 0.9 ; }
        probability ( "out" ) { table 0.4 0.6 ; }
        variable "out" { type discrete[2] { "in side" "out" }; property "position = (1, 2)" ; }
        variable "bark" { property weight = {a: 1} ; type discrete[2] { true false }; }""")
    assert network.levels == {"out": ("in side", "out"), "bark": ("true", "false")}
    np.testing.assert_allclose(network.tables["bark"], [[0.7, 0.3], [0.1, 0.9]])


@pytest.mark.parametrize("comment", ["// it's (a, b); }\n", '/* "x" { \n ; */'])
def test_a_comment_may_touch_any_word(comment):
    text = unquoted_bif(["a", "b"], ["c", "d"], np.full((2, 2, 2), [0.25, 0.75]))
    expected = network_text(parse_network(text))
    for found in re.finditer(r"[,;{}]|\)(?= \d)", text):
        for at in found.span():
            assert network_text(parse_network(text[:at] + comment + text[at:])) == expected


def test_damaged_text_is_refused_or_gives_a_sound_network():
    rng, refused = random.Random(0), 0
    texts = [WET, unquoted_bif(LEVELS[1], LEVELS[6], np.full((3, 2, 2), 0.5))]
    pieces = [*'{}()[];,|"/*\n\0 ', "table", "default", "property ", "nan", "1e999", "9" * 30, "²"]
    for _ in range(3000):
        text = rng.choice(texts)
        for _ in range(rng.randint(1, 3)):
            at, start = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
            put = rng.choice(["", rng.choice(pieces), text[start : start + 30]])
            text = text[:at] + put + text[at + rng.choice([0, 1, 1, 8, 1000]) :]
        try:
            network = parse_network(text)
        except InputError:
            refused += 1
            continue
        for name, table in network.tables.items():
            family = (*network.parents[name], name)
            assert table.shape == tuple(len(network.levels[v]) for v in family)
            np.testing.assert_allclose(table.sum(axis=-1), 1)
    assert 2000 < refused < 3000


def test_a_default_cannot_fill_the_memory():
    names = [f"v{i}" for i in range(28)]
    text = "".join(f"variable {v} {{ type discrete [2] {{ a, b }}; }}" for v in names)
    with pytest.raises(InputError, match="over 100,000,000 cells"):
        parse_network(text + f"probability (v0 | {', '.join(names[1:])}) {{ default .5 .5; }}")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["asia", "child", "alarm", "insurance", "hailfinder"])
def test_published_networks_agree_with_pgmpy(name, public_data):
    readers = pytest.importorskip("pgmpy.readwrite")
    path = public_data / "networks" / f"{name}.bif.gz"
    network = read_bif(path)
    model = readers.BIFReader(string=gzip.decompress(path.read_bytes()).decode()).get_model()
    assert set(network.edges) == set(model.edges)
    for cpd in model.get_cpds():
        assert (cpd.variable, *network.parents[cpd.variable]) == tuple(cpd.variables)
        expected = np.moveaxis(cpd.values, 0, -1)
        np.testing.assert_allclose(network.tables[cpd.variable], expected, atol=1e-5)
