import io
import json
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import graphoid as gd
from graphoid.results.evidence import Evidence

TABLE, KNOWN = "-Ann's $data (1).csv", "what we; know.txt"
READING = {
    "drop": ["x, y", "-z"],
    "kinds": {"grade": "continuous"},
    "missing": ["-99"],
    "separator": "\t",
    "header": True,
}
REJECTED = gd.Fit(holds=False)
CASES = {
    "plain": ({}, {}, ["interview"]),
    "rejected": ({}, {"fit": REJECTED}, ["without-knowledge", "pag", "interview"]),
    "no tree": ({"structure": "polytree"}, {"fit": REJECTED}, ["auto", "interview"]),
    "pag": ({"structure": "pag", "seed": 3}, {"fit": REJECTED}, ["without-knowledge", "interview"]),
    "markov": ({"structure": "markov"}, {"fit": REJECTED}, ["auto"]),
    "factor": (
        {},
        {"notes": (gd.Note("hidden-factor", "", ("a",)),)},
        ["latent-tree", "interview"],
    ),
    "few": ({}, {"notes": (gd.Note("few-rows", ""),)}, ["interview", "bootstrap"]),
}


@pytest.fixture
def data(tmp_path, monkeypatch):
    """A chain of three, in a file that only the reading options make usable."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    a, b, c, x, z = np.random.default_rng(0).normal(size=(5, 400)).cumsum(axis=0)
    frame = pl.DataFrame({"a": a, "b": b, "grade": c.round().astype(int), "x, y": x, "-z": z})
    frame.write_csv(TABLE, separator="\t")
    Path(KNOWN).write_text("not a -- grade\n")
    return frame


def learned(data=TABLE, knowledge=KNOWN, **options):
    result = gd.learn(data, knowledge, **options)
    return replace(result, settings={**result.settings, **options})


def json_command(step):
    _, command, *rest = shlex.split(step.command)
    return [command, "--json", *rest]


def codes(result):
    return [step.code for step in result.next_steps]


@pytest.mark.parametrize(("options", "changes", "expected"), CASES.values(), ids=CASES)
def test_every_command_runs_on_the_same_table(data, cli, options, changes, expected):
    result = replace(learned(**READING, **options), **changes)
    assert codes(result) == expected
    for step in result.next_steps:
        assert str(step).endswith(f": {step.command}")
        ran = cli(*json_command(step))
        assert ran.status == (3 if step.code == "interview" else 0), ran.err
        Path("again.json").write_text(ran.out)
        again = gd.read_result("again.json")
        assert again.columns == result.columns
        is_left_out = step.code in ("without-knowledge", "latent-tree")
        assert again.settings.get("knowledge") == (None if is_left_out else KNOWN)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_shell_passes_the_words_on_unchanged(data):
    command = learned(**READING).next_steps[0].command
    echo = f'graphoid() {{ printf "%s\\n" "$@"; }}; {command}'
    words = subprocess.run(["sh", "-c", echo], capture_output=True, text=True, check=True).stdout
    assert {f"--data={TABLE}", KNOWN, '"x, y",-z', "--missing=-99"} < set(words.splitlines())


@pytest.mark.parametrize("knowledge", [None, KNOWN, gd.Knowledge.parse('not a -- grade, "x, y"')])
def test_a_frame_gets_python_calls_that_run(data, knowledge):
    result = replace(learned(data, knowledge, drop=["-z"]), fit=REJECTED)
    assert len(result.next_steps) >= 2
    for step in result.next_steps:
        again = eval(step.command, {"gd": gd, "data": data})
        assert again.columns == result.columns
        if step.code != "without-knowledge":
            assert again.settings.get("knowledge lines") == result.settings.get("knowledge lines")


def test_statements_are_left_out_where_a_pag_would_refuse_them(data, cli):
    Path(KNOWN).write_text("a _||_ grade | b\n")
    step = replace(learned(**READING), fit=REJECTED).next_steps[1]
    assert "leaving the knowledge out" in step.text
    assert cli(*shlex.split(step.command)[1:]).status == 0


def test_the_interview_is_offered_until_it_is_finished(data, cli, monkeypatch):
    command = json_command(learned(**READING).next_steps[0])
    for keys, status, expected in [("\nq\n", 3, ["interview"]), ("\n?\n?\n", 0, [])]:
        monkeypatch.setattr(sys, "stdin", io.StringIO(keys))
        ran = cli(*command, "-o", "again.json")
        assert (ran.status, codes(gd.read_result("again.json"))) == (status, expected)
    assert json.loads(ran.out)["directed"] == []


def test_only_arrows_that_are_not_firm_call_for_an_interview():
    def result(firm):
        evidence = (Evidence("a", "c", firm=True), Evidence("b", "c", firm=firm))
        graph = gd.Pattern([("a", "c"), ("b", "c")])
        return gd.Result(graph, "dag", gd.Fit(), evidence=evidence, rows=9, settings={"data": "-"})

    assert result(True).next_steps == ()
    assert str(*result(False).next_steps).endswith(
        "(first save the table as table.csv): graphoid interview table-answers.txt --data table.csv"
    )


def test_dependent_rows_come_first_and_nothing_crowds_out_the_interview(data):
    notes = (
        gd.Note("hidden-cause", "", ("a", "b")),
        gd.Note("dependent-rows", "Rows are alike. Try --group.", ("ward no",)),
        gd.Note("few-rows", ""),
    )
    result = replace(learned(**READING), notes=notes, fit=REJECTED)
    assert codes(result) == ["group", "pag", "interview"]
    assert "--group 'ward no'" in result.next_steps[0].command
    assert "group" not in codes(replace(result, settings={**result.settings, "group": "ward no"}))


def test_options_saved_in_format_1_give_the_same_commands(data):
    result = learned(**READING)
    old = replace(result, settings={**result.settings, **{k: repr(v) for k, v in READING.items()}})
    assert old.next_steps == result.next_steps


def test_a_settled_graph_leads_to_an_effect(data, cli):
    Path(KNOWN).write_text("a -> b -> grade\n")
    for source, options in [(TABLE, READING), (data, {"drop": READING["drop"]})]:
        result = learned(source, structure="dag", **options)
        evidence = (replace(e, firm=True, strength=0.5 + (e.a == "a") / 4) for e in result.evidence)
        step = replace(result, evidence=tuple(evidence)).next_steps[-1]
        assert step.text == "To estimate how much a changes b"
        if source is data:
            estimate = eval(step.command, {"gd": gd, "data": data}).estimate
        else:
            estimate = json.loads(cli(*json_command(step)).out)["estimate"]
        assert estimate == pytest.approx(1, abs=0.2)


def test_a_subjects_id_is_offered_as_the_group(data):
    visits = data.with_columns(patient=pl.int_range(400) // 8)
    steps = {step.code: step.command for step in gd.learn(visits).next_steps}
    assert steps["group"] == "gd.learn(data, group='patient')"
    assert "time" not in steps
