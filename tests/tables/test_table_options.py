"""The command-line options reach the reader."""

import io
import json
import sys

import pytest
from cyclopts import App

from graphoid import InputError
from graphoid.cli.table_options import DataPath, TableOptions
from graphoid.tables.request import ReadOptions, Request


def read(*arguments):
    def command(data: DataPath, *, table: TableOptions | None = None):
        return (table or TableOptions()).read(data)

    return App(default_command=command, result_action="return_value")(list(map(str, arguments)))


def test_standard_input_without_a_header(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a,b\nc,d\na,d\n")))
    table = read("-", "--no-header")
    assert (table.names, table.rows) == (("X0", "X1"), 3)


def test_options(tmp_path):
    path = tmp_path / "data.txt"
    rows = [f"{at % 3}:{at % 4 - 1}:{at * at}:{at % 2}" for at in range(40)]
    path.write_text("\n".join(["a:b:c, d:e", *rows]))
    options = ["--continuous", "a,e", "--drop", '"c, d"', "--missing", "-1", "--separator", ":"]
    columns = read(path, *options).columns
    assert [(column.name, column.levels) for column in columns] == [
        ("a", ()),
        ("b", ("0", "1", "2")),
        ("e", ()),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colums": "a"}, "Did you mean 'columns'"),
        ({"kinds": {"a": "categoric"}}, "Did you mean 'categorical'"),
        ({"separator": "tabs"}, "Did you mean 'tab'"),
        ({"decimal": "coma"}, "Did you mean 'comma'"),
        ({"encoding": "cp-12522"}, "Did you mean 'cp1252'"),
        ({"header": 0}, "True if the first row"),
        ({"rows": "many"}, "whole number"),
        ({"rows": float("nan")}, "whole number"),
    ],
)
def test_a_wrong_option_or_value_is_named(options, message):
    with pytest.raises(InputError, match=message):
        Request.of(options)


def test_settings_are_json_and_give_the_request_back():
    given = {"drop": "a", "missing": [-999, "?"], "kinds": {1: "continuous"}, "header": False}
    request = Request.of(given | {"sheet": None, "separator": "tab"})
    saved = json.loads(json.dumps(request.settings()))
    assert saved.keys() == {*given, "separator"}
    assert (saved["drop"], saved["missing"]) == (["a"], ["-999", "?"])
    assert Request.of(saved) == request
    assert ReadOptions.__annotations__.keys() == vars(request).keys()
