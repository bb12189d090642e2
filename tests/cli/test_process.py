"""The program as the shell sees it: signals, streams, limits and statuses."""

import json
import os
import signal
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs signals, fork and /dev/full")


def start(*arguments, before="", environment=None, **streams):
    """Start the program, after some Python that sets the scene."""
    script = f"{before}\nfrom graphoid.cli import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | (environment or {}), **streams)


def finish(process):
    out, err = process.communicate(timeout=120)
    return process.returncode, out, err.decode()


def doing(body):
    """Put other work in the place of the command."""
    return f"import graphoid.cli.app as app\ndef run(arguments):\n{body}\napp.run = run"


@pytest.fixture
def graph(tmp_path):
    (path := tmp_path / "graph.txt").write_text("größe -> 体重\nrain -> soil\n", encoding="utf-8")
    return path


WRITING = """
    import time
    from graphoid.core.files import writing
    with writing(arguments[0]):
        print(flush=True)
        time.sleep(100)
"""
SOLVING = """
    from pysat.examples.genhard import PHP
    from pysat.solvers import Glucose4
    solver = Glucose4(bootstrap_with=PHP(14).clauses)
    print(flush=True)
    while True:
        solver.conf_budget(1000)
        solver.solve_limited()
"""


@pytest.mark.parametrize(
    ("work", "number", "word"),
    [
        (WRITING, signal.SIGINT, "interrupted"),
        (WRITING, signal.SIGTERM, "terminated"),
        (SOLVING, signal.SIGINT, "interrupted"),
    ],
    ids=["ctrl-c while writing", "sigterm while writing", "ctrl-c in the solver"],
)
def test_a_signal_stops_any_work_and_leaves_the_old_file(graph, work, number, word):
    old = graph.read_bytes()
    heeding = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
    process = start(graph, before=heeding + doing(work))
    process.stdout.readline()
    process.send_signal(number)
    assert finish(process) == (128 + number, b"", f"graphoid: {word}\n")
    assert [path.read_bytes() for path in graph.parent.iterdir()] == [old]


def test_a_bug_has_a_status_that_no_answer_uses():
    status, _, err = finish(start(before=doing("    raise KeyError")))
    assert status == 70
    assert "fault in graphoid" in err


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_an_answer_that_nobody_reads_is_not_a_yes(graph, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    settings = {"PYTHONUNBUFFERED": unbuffered}
    process = start("query", graph, "rain _||_ soil", stdout=writer, environment=settings)
    os.close(writer)
    assert finish(process) == (141, None, "")


def test_full_standard_output_is_named(graph):
    with open("/dev/full", "wb") as full:
        status, _, err = finish(start("convert", graph, stdout=full))
    assert (status, err) == (2, "graphoid: standard output: No space left on device\n")


@pytest.mark.parametrize("name", ["rows.parquet", "rows.csv"])
def test_a_write_that_fails_halfway_names_the_file_and_leaves_nothing(tmp_path, name):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))"
    settings = {"PYTHONDONTWRITEBYTECODE": "1"}
    process = start("simulate", "-o", tmp_path / name, before=limit, environment=settings)
    status, _, err = finish(process)
    assert (status, err.count("\n")) == (2, 1)
    assert err.startswith(f"graphoid: Cannot write {tmp_path / name}: File too large")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "locale",
    [
        {"PYTHONIOENCODING": "cp1252"},
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    ],
)
def test_output_is_utf_8_in_any_locale(graph, locale):
    _, out, _ = finish(start("convert", graph, "--to", "json", environment=locale))
    assert ["größe", "体重"] in json.loads(out.decode())["directed"]


def test_a_file_name_cannot_drive_the_terminal(tmp_path, cli):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n3,4\n")
    (tmp_path / "b\x1b[2J\x9b.csv").write_text("x,z\n1,2\n3,4\n")
    for ran in cli("learn", tmp_path), cli("learn", "x", "\x1b[2J\x9b"):
        assert ran.status == 2
        assert r"\x1b[2J\x9b" in ran.err
        assert ran.err.replace("\n", "").isprintable()


def test_read_only_places_are_refused_before_the_work(graph, monkeypatch, cli):
    for place in graph, graph.parent:  # the superuser may write anywhere, so chmod would not do
        monkeypatch.setattr(os, "access", lambda path, _, place=place: path != str(place))
        ran = cli("learn", "no-such-table.csv", "-o", graph)
        assert (ran.status, "is read-only" in ran.err) == (2, True)


FORKING = """
import multiprocessing, sys, graphoid as gd

def work(path):
    try:
        return gd.read_table(path).rows
    except gd.GraphoidError as error:
        return str(error)

for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(work, sys.argv[1:]).get(60))
    work(sys.argv[1])
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rows.csv", "rows.parquet"])
def test_a_forked_worker_works_or_says_why_not(tmp_path, cli, name):
    cli("simulate", "--rows", 70, "-o", tmp_path / name)
    command = [sys.executable, "-c", FORKING, tmp_path / name]
    fresh, used = subprocess.check_output(command, text=True).splitlines()
    assert fresh == "70"
    assert "spawn" in used
