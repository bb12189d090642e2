"""Compiling in another process, as the command line does."""

import os
import subprocess
import sys

import pytest

fcntl = pytest.importorskip("fcntl")

MODULE = """
from graphoid.core._runtime.kernels import kernel, scalar_kernel

@scalar_kernel
def chain(cells):
    return cells[1, 0] + 1

@kernel
def brief(cells):
    return cells[1, 0] + 2
"""
PROGRAM = """
import sys, time
import numpy as np
import work
from graphoid.core._runtime import background, kernels, modes, progress, threads

if "library" not in sys.argv:
    modes.may_compile_in_background.set()
kernels._NOTICED_SECONDS = kernels._LOAD_SECONDS = -1
if sys.argv[1] == "chain":
    kernels._SLOW_SECONDS = -1
else:  # the run is slow, and this kernel is not
    kernels.Kernel._all_spent = 60
chosen, cells, heard = getattr(work, sys.argv[1]), np.arange(12).reshape(3, 4)[:, ::2], []
loaded = lambda: chosen._native.signatures if chosen._native else []
with progress.noticing_compiles(heard.append):
    answers = set(threads.thread_map(chosen, [cells, cells]))
    for each in (cells, cells.copy()) if "wait" in sys.argv else ():
        before = len(loaded())
        while len(loaded()) == before and background.is_running():
            time.sleep(0.05)
            answers.add(chosen(each))
print(*answers, "compiled" if heard else f"loaded {len(loaded())}" if loaded() else "plain")
"""


@pytest.fixture
def program(tmp_path):
    (tmp_path / "work.py").write_text(MODULE)
    (tmp_path / "program.py").write_text(PROGRAM)

    def call(*arguments, threads="2", cache=tmp_path / "cache"):
        settings = {"NUMBA_CACHE_DIR": str(cache), "GRAPHOID_KERNELS": "auto"}
        settings |= {"GRAPHOID_THREADS": threads}
        command = [sys.executable, "-B", tmp_path / "program.py", *arguments]
        return subprocess.check_output(command, env=os.environ | settings, text=True).strip()

    return call


def kept(folder):
    """The number of compiled kernels, once no process is at work."""
    for path in folder.rglob("*.lock"):
        with path.open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
    return len(list(folder.rglob("*.nbc")))


def test_a_slow_kernel_moves_to_the_code_that_another_process_built(program):
    assert program("chain", "wait") == "5 loaded 2"


def test_a_slow_run_leaves_code_for_the_next(program, tmp_path):
    assert program("brief") == "6 plain"
    assert kept(tmp_path) == 1
    assert program("brief") == "6 loaded 1"


def test_the_library_and_a_single_thread_start_no_process(program, tmp_path):
    assert program("chain", "library") == program("chain", threads="1") == "5 plain"
    assert kept(tmp_path) == 0


def test_only_one_process_compiles_in_the_background(program, tmp_path):
    (folder := tmp_path / "cache" / "graphoid").mkdir(parents=True)
    with (folder / "background.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert program("chain") == "5 plain"
    assert kept(tmp_path) == 0


def test_a_cache_that_cannot_be_written_stops_nothing(program, tmp_path):
    (blocked := tmp_path / "file").touch()
    assert program("chain", cache=blocked) == "5 plain"
