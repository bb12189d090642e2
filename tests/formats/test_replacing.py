import gzip
import os
import subprocess
import sys
from dataclasses import replace

import polars as pl
import pytest

import made_results as made
from graphoid import Dag, InputError, read_graph, save, write_graph
from graphoid.cli.app import run
from graphoid.formats.graph_files import parse_graph
from graphoid.report.saving import EXTENSIONS

ROWS = pl.DataFrame({"dose": [1, 2, 3], "pain": [0.5, 0.25, 0.0]})
TABLES = {
    "plain.csv": ROWS.write_csv().encode(),
    "tabs.txt": ROWS.write_csv(separator="\t").encode(),
    "spaces.txt": b"dose pain\n1 -0.5\n2 0.25\n",
    "wide.txt": ROWS.write_csv().encode("utf-16"),
    "old-mac.tsv": b"dose\tpain\r1\t2\r",
    "commented.graph": b"# trial 4\ndose;pain\n1;0,5\n",
    "units.txt": b"[mg],before -> after\n1,2\n",
    "flows.csv": b"source,target,amount\na,b,1\nb,c,2\n",
    "journeys.csv": b"from,to,type\na,b,bus\na,b,bus\nb,c,rail\n",
    "rows.json": ROWS.write_json().encode(),
    "lines.json": ROWS.write_ndjson().encode(),
    "columns.json": b'{"dose":{"0":1},"pain":{"0":0.5}}',
    "packed.csv.gz": gzip.compress(b"a,b\n1,2\n"),
    "a.parquet": b"PAR1 and the rest",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_is_kept_though_nothing_names_it_as_an_input(tmp_path, name):
    (table := tmp_path / name).write_bytes(TABLES[name])
    (link := tmp_path / "link.html").symlink_to(table)
    with pytest.raises(InputError, match="would destroy"):
        write_graph(Dag([("a", "b")]), table, "text")
    with pytest.raises(InputError, match="would destroy"):
        save(made.garden(), link)
    assert table.read_bytes() == TABLES[name]


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_every_output_can_be_written_again(tmp_path, extension):
    graphs = [Dag([("a", "b"), ("c", "b")], ["lone"]), Dag([], ["a", "b"])]
    for subject in made.of_graph(graphs[0]), *graphs, graphs[0]:
        save(subject, path := tmp_path / f"a{extension}")
    assert path.stat().st_size


@pytest.mark.parametrize("text", ["a -- b; b -- c", "a o-> b; c o-> b", '"x, y" -> b; b <-> c'])
def test_a_graph_of_any_kind_can_be_replaced(tmp_path, text):
    write_graph(parse_graph(text.replace("; ", "\n")), path := tmp_path / "a.txt")
    write_graph(new := Dag([("p", "q")]), path)
    assert read_graph(path) == new


def test_commands_keep_a_table_however_it_was_reached(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    os.mkdir("study")
    ROWS.write_csv("study/rows.csv")
    (tmp_path / "study/known.txt").write_text("dose -> pain\n")
    settings = {"data": "rows.csv", "knowledge": "known.txt"}
    save(replace(made.garden(), settings=settings), "study/result.json")
    for command in (
        "learn study -o study/rows.csv",
        "convert study/result.json study/rows.csv",
        "convert study/result.json study/known.txt",
        "convert study/result.json --to dot study/rows.csv",
        "simulate --rows 5 --truth study/rows.csv",
    ):
        assert run(command.split()) == 2
        assert "would destroy" in capsys.readouterr().err
    with open("study/rows.csv") as rows:
        command = [sys.executable, "-m", "graphoid", "learn", "-", "-o", "study/rows.csv"]
        assert subprocess.run(command, stdin=rows, capture_output=True).returncode == 2
    assert pl.read_csv("study/rows.csv").equals(ROWS)
