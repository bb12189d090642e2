import io
import json
import re
import signal
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from graphoid import Dag, Knowledge, interview, read_graph, read_knowledge

TRUTH = Dag([("rain", "wet"), ("pipe", "wet"), ("wet", "slip"), ("slip", "bruise")])
PROMPT = r"q quit, h help\] "


def truthful(screen):
    """Answer the last question on the screen, from its words alone."""
    question = screen.strip().splitlines()[-2]
    given, x, y = (
        [word for word in re.findall(r"\w+", part) if word in TRUTH.nodes]
        for part in re.split(r"[Dd]oes|tell you", question)
    )
    return "n" if TRUTH.independent(x, y, given) else "y"


@pytest.fixture
def typing(cli, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(keys, *arguments):
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
        return cli("interview", "answers.txt", *arguments)

    return call


def test_a_terminal_session_survives_a_kill(tmp_path):
    pexpect = pytest.importorskip("pexpect")
    path, graph = tmp_path / "answers.txt", tmp_path / "graph.json"

    def start(*arguments):
        command = ["-m", "graphoid", "interview", str(path), *arguments]
        return pexpect.spawn(sys.executable, command, encoding="utf-8", timeout=120)

    first = start(*TRUTH.nodes)
    for reply in [None, None, "maybe", "y", "u", None, None, None]:
        first.expect(PROMPT)
        first.sendline(reply or truthful(first.before))
    first.expect(PROMPT)
    pending = first.before.strip().splitlines()[-2]
    first.kill(signal.SIGKILL)
    first.wait()
    assert len(read_knowledge(path).statements) == 5

    second, questions = start("-o", str(graph)), []
    while second.expect([PROMPT, pexpect.EOF]) == 0:
        questions.append(second.before.strip().splitlines()[-2])
        second.sendline(truthful(second.before))
    second.close()
    assert (second.exitstatus, questions[0]) == (0, pending)
    assert "rain -> wet" in second.before
    assert read_graph(graph) == TRUTH.pattern()


def test_variables_are_asked_for_and_the_end_of_input_stops(typing):
    ran = typing('a b\na, "b c", d\n?\nh\ny\n', "--json")
    assert ran.status == 3
    assert "double quotes" in ran.err
    assert "Think of many cases" in ran.err
    assert json.loads(ran.out)["nodes"] == ["a", "b c", "d"]
    assert list(map(str, read_knowledge("answers.txt").statements)) == ["not a _||_ d"]


def test_a_contradiction_is_shown_and_a_line_taken_back(typing, tmp_path):
    (tmp_path / "answers.txt").write_text("a _||_ b\nnot a _||_ b\n")
    ran = typing("1\n", "--json")
    assert "These lines contradict each other" in ran.err
    assert (ran.status, json.loads(ran.out)["undirected"]) == (0, [["a", "b"]])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a"], "at least two variables"),
        (["a", "b", "-o", "answers.txt"], "destroy the answers"),
        (["a", "b", "--drop", "a"], "need a table"),
        (["a", "--data", "t.csv"], "--columns"),
    ],
)
def test_bad_arguments_are_refused_before_any_question(typing, tmp_path, arguments, message):
    ran = typing("", *arguments)
    assert (ran.status, list(tmp_path.iterdir())) == (2, [])
    assert message in ran.err


@pytest.fixture
def chain(typing):
    """Five columns in a chain, which no table can direct."""
    rows = np.random.default_rng(0).normal(size=(1500, 5)).cumsum(axis=1)
    np.savetxt("t.csv", rows, delimiter=",", header="Age,b,blood sugar,q,e", comments="")
    return lambda keys, *more: typing(keys, "--data", "t.csv", "--json", *more)


def saved():
    return Path("answers.txt").read_text().replace("  # answered", "").splitlines()


def test_one_uncaused_column_directs_the_chain(chain):
    ran = chain("ok\nq\nquit\n")
    assert "ok for Age" in ran.err
    assert (ran.status, saved()) == (3, ["not * -> Age"])
    assert len(json.loads(ran.out)["directed"]) == 4


def test_a_candidate_counts_only_if_it_is_accepted(chain):
    ran = chain("\n\nq\n")
    assert (ran.status, json.loads(ran.out)["directed"]) == (3, [])
    assert not read_knowledge("answers.txt")


@pytest.mark.parametrize(
    ("keys", "lines"),
    [
        ("q\nblood sugar, 2 < *", ["not * -> q", 'tiers: "blood sugar", b < Age, e']),
        ('1 5\n"blood sugar"<Q', ["not * -> Age, e", 'tiers: "blood sugar" < q']),
        ("agge\n9\n*\nb < e\nage\nb\nb < b\n< e\nb < e", ["not * -> Age", "tiers: b < e"]),
        ("b\nu\ne\n\n", ["not * -> e", "# passed: what came before what"]),
    ],
)
def test_columns_are_typed_by_name_or_number_and_slips_are_asked_again(chain, keys, lines):
    chain(keys + "\n")
    assert saved() == lines


@pytest.mark.parametrize("structure", ["auto", "pag"])
def test_a_sitting_resumes_with_single_links_and_learn_agrees(chain, cli, structure):
    first = chain("\n\n1\nq\n", "--structure", structure)
    assert first.status == 3
    assert "The graph then also has" in first.err
    second = chain("2\n" * 4, "--structure", structure)
    assert (second.status, "What came before" in second.err) == (0, False)
    again = cli("learn", "t.csv", "--knowledge", "answers.txt", "--structure", structure, "--json")
    assert len(json.loads(second.out)["directed"]) >= 4
    assert not json.loads(second.out)["undirected"]
    assert json.loads(second.out)["directed"] == json.loads(again.out)["directed"]


def test_an_answer_against_the_knowledge_can_be_taken_back(chain):
    Path("known.txt").write_text("b -> Age\n")
    ran = chain("Age\n1\n\n\nq\n", "--knowledge", "known.txt")
    assert "contradict each other" in ran.err
    assert (ran.status, saved()[0]) == (3, "# withdrawn: not * -> Age")


def test_from_python_with_a_frame_and_a_knowledge_object(chain, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Age\n"))
    for _ in range(2):
        result = interview(pl.read_csv("t.csv"), "answers.txt", Knowledge.parse("not b -- e"))
    assert saved() == ["not b -- e", "not * -> Age"]
    assert len(result.graph.directed) == 4
