import json
from pathlib import Path

import numpy as np
import pytest

from graphoid import (
    Adjustment,
    Dag,
    Fit,
    InputError,
    Note,
    Result,
    minimal_separator,
    read_graph,
    read_result,
)
from graphoid.results.serial import to_json

FILES = {
    "wet.txt": "rain, pipe -> wet -> slip",
    "study.txt": 'age -> drug, "mg, dl" -> heart; drug -> "[red]" -> heart',
    "hidden.txt": "u -> a, b; a -> b; hidden: u",
    "pag.txt": "a o-> b <-> c <-o d",
    "class.txt": "a -- b -- c",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("arguments", "status", "shown"),
    [
        (["query", "wet.txt", "rain _||_ pipe"], 0, "Yes: pipe _||_ rain"),
        (["query", "wet.txt", "rain _||_ pipe | slip"], 1, "its descendant slip is given"),
        (["query", "wet.txt", "not rain _||_ slip"], 0, "open: rain -> wet -> slip"),
        (["query", "wet.txt", "not rain _||_ slip | wet"], 1, "denies this: not rain _||_ slip"),
        (["query", "pag.txt", "a _||_ c | b"], 1, "a o-> b <-> c"),
        (["query", "hidden.txt", "a _||_ b | u"], 1, "the graph hides u"),
        (["query", "hidden.txt"], 0, "implies no independence"),
        (["query", "wet.txt", "rian _||_ pipe"], 2, "Did you mean rain"),
        (["query", "wet.txt", "rain _||_ pipe | rain"], 2, "must not overlap"),
        (["query", "absent.txt", "a _||_ b"], 2, "Cannot read absent.txt"),
        (["separate", "wet.txt", "rain", "pipe"], 0, "The empty set {} separates"),
        (["separate", "wet.txt", "rain, pipe", "slip"], 0, "Smallest separator: {wet}"),
        (["separate", "wet.txt", "rain", "wet"], 1, "open: rain -> wet"),
        (["separate", "wet.txt", "rain", "slip", "--exclude", "wet"], 1, "rain -> wet -> slip"),
        (["separate", "wet.txt", "rain", "slip", "--limit", "0"], 2, "at least 1"),
        (["adjust", "study.txt", "drug", "heart", "--limit", "1"], 0, "and more"),
        (["adjust", "study.txt", "[red]", "heart"], 0, '(least variance): {drug, "mg, dl"}'),
        (["adjust", "study.txt", "drug", "heart", "--given", "mg, dl"], 0, "is a valid"),
        (["adjust", "study.txt", "drug", "heart", "--given", ""], 1, "{} is not a valid"),
        (["adjust", "wet.txt", "rain", "pipe"], 0, "the effect is zero"),
        (["adjust", "hidden.txt", "a", "b"], 1, "a <- u -> b"),
        (["adjust", "class.txt", "a", "c"], 1, "a -- b is undetermined"),
        (["adjust", "pag.txt", "a", "b"], 1, "a o-> b is undetermined"),
        (["adjust", "wet.txt", "wet", "slip", "--given", "rain", "pipe"], 2, "not expect pipe"),
        (["simulate", "wet.txt"], 2, "has probabilities"),
        (["convert", "wet.txt", "wet.dot", "--around", "wet"], 2, "limits a picture"),
        (["convert", "wet.txt", "wet.svg", "--depth", "2"], 2, "needs --around"),
        (["compare", "wet.txt", "class.txt"], 2, "different variables"),
        (["convert", "class.txt", "--dag", "--to", "bnlearn"], 0, "[a][b|a][c|b]"),
        (["convert", "class.txt", "--kind", "undirected"], 0, "kind: undirected"),
        (["convert", "class.txt", "class.bn"], 2, "--dag"),
        (["convert", "pag.txt", "--dag"], 2, "needs a class of DAGs"),
        (["convert", "wet.txt", "./wet.txt"], 2, "would destroy the input"),
        (["convert", "wet.txt", "wet.txt", "--to", "dot"], 2, "would destroy the input"),
        (["convert", "wet.txt", "wet.dot", "wet.doc"], 2, "names no format"),
    ],
)
def test_answers(cli, arguments, status, shown):
    ran = cli(*arguments)
    assert ran.status == status
    assert shown in (ran.err if status == 2 else ran.out)
    assert {path.name: path.read_text() for path in Path().iterdir()} == FILES


def test_json_tells_no_set_from_the_empty_set(cli):
    def answer(*arguments):
        return json.loads(cli(*arguments, "--json").out)

    assert answer("separate", "wet.txt", "rain", "pipe")["smallest"] == []
    assert answer("separate", "wet.txt", "rain", "wet")["smallest"] is None
    assert answer("adjust", "wet.txt", "rain", "wet")["minimal"] == [[]]
    assert answer("adjust", "hidden.txt", "a", "b")["minimal"] == []
    assert answer("query", "wet.txt", "rain _||_ pipe | slip")["colliders"] == {"wet": "slip"}
    assert answer("query", "class.txt")["independences"] == [
        {"x": ["a"], "y": ["c"], "given": ["b"]}
    ]
    Path("other.txt").write_text("a -> b <- c")
    assert answer("compare", "class.txt", "other.txt")["different"][0] == ["a -- b", "a -> b"]


def test_control_characters_never_reach_the_terminal(cli):
    Path("odd.txt").write_text(r'a -> "\u001b[31m" -> b')
    for arguments in (["query"], ["separate", "a", "b"], ["adjust", "a", "b"], ["convert"]):
        assert r'"\u001b[31m"' in cli(arguments[0], "odd.txt", *arguments[1:]).out


def test_a_saved_result_converts_whole(cli):
    result = Result(Dag([("a", "b")]), "dag", Fit(True, 0.5), (Note("n", "A remark to keep."),))
    Path("result.json").write_text(to_json(result))
    assert cli("convert", "result.json", "copy.json", "a.dag", "-o", "a.html").status == 0
    assert read_result("copy.json") == result
    assert read_graph("a.dag") == read_graph("result.json") == result.graph
    assert "A remark to keep." in Path("a.html").read_text(encoding="utf-8")


@pytest.fixture
def table():
    cells = np.random.default_rng(0).normal(size=(300, 3)).cumsum(axis=1)
    np.savetxt("table.csv", cells, delimiter=",", header="a,b,c", comments="")
    return Path("table.csv")


@pytest.mark.parametrize("options", [[], ["--to", "csv"], ["--dag"], ["--kind", "undirected"]])
def test_converting_a_result_never_replaces_its_table(cli, table, options):
    before = table.read_text()
    cli("learn", table, "-o", "result.json")
    assert "would destroy the input" in cli("convert", "result.json", table, *options).err
    assert table.read_text() == before


def test_an_interview_records_its_table(cli, table):
    Path("answers.txt").write_text("a -> b\n")
    cli("interview", "answers.txt", "--data", table, "--drop", "c", "-o", "result.json")
    result = read_result("result.json")
    assert (result.sources, result.settings["drop"]) == (("table.csv",), ["c"])


def test_a_refused_file_does_not_cost_the_saved_result(cli, table):
    assert cli("learn", table, "-o", "class.bn", "-o", "result.json").status == 2
    assert read_result("result.json").graph.undirected == (("a", "b"), ("b", "c"))


def test_learn_takes_a_neighbourhood_as_convert_does(cli, table):
    assert cli("learn", table, "-o", "near.svg", "--around", "a,c").status == 0
    assert "of a and c" in Path("near.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("question", [Adjustment, minimal_separator])
def test_a_result_is_not_mistaken_for_its_graph(question):
    with pytest.raises(InputError, match=r"such as result\.graph"):
        question(Result(Dag([("a", "b")]), "dag", Fit()), "a", "b")


def test_an_incomplete_graph_says_so_wherever_it_goes(cli):
    Path("some.txt").write_text("a -> b; nodes: c")
    cli("learn", "--knowledge", "some.txt", "-o", "some.json", "-o", "some.svg")
    assert "Questions are still open" in Path("some.svg").read_text(encoding="utf-8")
    assert "Questions are still open" in cli("convert", "some.json").err
