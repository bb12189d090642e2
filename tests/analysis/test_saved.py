import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from graphoid import Dag, Fit, InputError, Note, Pattern, Result, Statement, read_result
from graphoid.diagnostics.fit import Violation
from graphoid.results.evidence import Evidence, Shares
from graphoid.results.serial import to_json
from graphoid.tables.table import Column

STORED = Path(__file__).with_name("result_format_1.json")

RESULT = Result(
    graph=Pattern([("rain", "wet"), ("pipe", "wet")], [("größe", "rain")], nodes=['a"b']),
    structure="polytree",
    fit=Fit(
        holds=False,
        p_value=0.001,
        violations=(Violation(Statement("größe", "wet", ["pipe", "rain"]), 0.2, 0.001, "curved"),),
        tested=3,
        untested=1,
        unneeded=(("pipe", "wet"),),
        optimistic=True,
        notes=(Note("few-rows", "The rows are few."),),
    ),
    notes=(Note("constant", "One column is constant.", ('a"b',)),),
    polytree=True,
    evidence=(
        Evidence("größe", "rain", 0.5, -1, 1e-300, shares=Shares(0.25, 0.125, 0.5, 0.125)),
        Evidence("pipe", "wet", required=True),
        Evidence("rain", "wet", 0.75, 1, 0.0, directed_by_knowledge=True),
    ),
    alternatives=(Evidence("größe", "wet", shares=Shares(0.5, 0.0, 0.0, 0.5)),),
    questions=(Statement("pipe", "größe"),),
    columns=(Column("rain", "categorical", ("no", "yes"), 2), Column("größe", "continuous")),
    rows=40,
    settings={"seed": 0, "structure": "auto", "knowledge": None, "keep": ["pipe"]},
)


@pytest.fixture
def reload(tmp_path):
    def through_a_file(text):
        (path := tmp_path / "result.json").write_text(text, encoding="utf-8")
        return read_result(path)

    return through_a_file


def test_a_result_reloads_whole_but_for_its_rows(reload):
    loaded = reload(to_json(replace(RESULT, sample=np.ones((40, 2)))))
    assert loaded == RESULT
    assert loaded.graph.nodes == RESULT.graph.nodes
    assert loaded.sample is None


def test_a_stored_file_of_format_1_still_loads():
    assert read_result(STORED) == RESULT


def test_the_keys_that_programs_rely_on():
    saved = json.loads(to_json(RESULT))
    assert (saved["format"], saved["structure"]) == (1, "polytree")
    assert saved["nodes"] == ['a"b', "rain", "wet", "pipe", "größe"]
    assert saved["directed"] == [["pipe", "wet"], ["rain", "wet"]]
    assert saved["undirected"] == [["größe", "rain"]]
    assert (saved["fit"]["holds"], saved["fit"]["p_value"]) == (False, 0.001)
    assert saved["fit"]["violations"][0]["statement"]["text"] == "größe _||_ wet | pipe, rain"
    assert saved["notes"][0]["text"] == "One column is constant."


def test_numpy_values_paths_and_nan_become_strict_json(reload):
    fit = Fit(np.True_, math.nan, tested=np.int64(2))
    settings = {"data": Path("a.csv"), "penalty": np.float32(0.5), "keep": {"b", "a"}}
    text = to_json(Result(Dag(), "dag", fit, settings=settings))
    json.loads(text, parse_constant=pytest.fail)
    loaded = reload(text)
    assert loaded.fit == Fit(True, None, tested=2)
    assert loaded.settings == {"data": "a.csv", "penalty": 0.5, "keep": ["a", "b"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "format 2.*Upgrade"),
        ({"format": "1"}, "not graphoid's JSON"),
        ({"rows": "many"}, "rows cannot be 'many'"),
        ({"fit": {"violations": [{"effect": 1}]}}, r'fit.violations\[0\] lacks "statement"'),
        ({"directed": [["rain"]]}, "pairs of names"),
        ({"directed": []}, "edges have changed"),
        ({"kind": "tree"}, "no kind tree"),
    ],
)
def test_a_damaged_file_is_refused(reload, change, message):
    with pytest.raises(InputError, match=rf"result\.json: .*{message}"):
        reload(json.dumps(json.loads(to_json(RESULT)) | change))


def test_unknown_keys_are_ignored(reload):
    assert reload(json.dumps(json.loads(to_json(RESULT)) | {"later": 1})) == RESULT
