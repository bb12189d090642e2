import io
import subprocess
import sys
import threading
import time

import pytest

from graphoid.core._runtime.progress import announce
from graphoid.report.progress import COMPILING, showing_progress

COMPILE_ON_A_WORKER = """
import threading
from graphoid.core._runtime.kernels import kernel
from graphoid.report.progress import showing_progress

@kernel
def double(x):
    return 2 * x

with showing_progress():
    worker = threading.Thread(target=lambda: (double(1), double(1.0)))
    worker.start()
    worker.join()
"""


class Terminal(io.StringIO):
    def isatty(self):
        return True


def wait_for(text, stream):
    deadline = time.monotonic() + 20
    while text not in stream.getvalue():
        assert time.monotonic() < deadline, stream.getvalue()
        time.sleep(0.01)


def test_short_work_is_silent(capsys):
    with showing_progress(delay=60):
        announce("searching", 0.5)
        time.sleep(0.25)
    assert capsys.readouterr() == ("", "")


def test_a_log_gets_sparse_plain_lines(monkeypatch):
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    with showing_progress(delay=0):
        announce("searching", 0.25)
        wait_for("Searching", log)
        for done in range(1000):
            announce("searching", done / 1000)
        time.sleep(0.25)
    assert log.getvalue() == "Searching: 25%\n"


def test_a_stage_that_starts_again_is_a_further_pass(monkeypatch):
    monkeypatch.setattr(sys, "stderr", log := io.StringIO())
    with showing_progress(delay=0.3):
        for stage, share in ("checking", 0.8), ("reading", 0.9), ("checking", 0.1), ("reading", 1):
            announce(stage, share)
        announce("checking", 0.2)
        wait_for("Checking, pass 2: 20%", log)


def test_a_terminal_gets_a_bar_that_goes_even_after_an_interrupt(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setenv("TERM", "xterm")
    threads = threading.active_count()

    def work():
        with showing_progress(delay=0):
            announce("reading [red]")
            wait_for("Reading [red]", terminal)
            announce("searching", 0.4)
            wait_for("40%", terminal)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        work()
    assert "\x1b[?25h" in terminal.getvalue()  # the cursor is back
    assert threading.active_count() == threads


def test_only_a_real_compile_is_announced(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("GRAPHOID_KERNELS", "compiled")
    script = tmp_path / "work.py"
    script.write_text(COMPILE_ON_A_WORKER)
    runs = [subprocess.run([sys.executable, script], capture_output=True, text=True) for _ in "12"]
    assert [run.stderr for run in runs] == [COMPILING + "\n", ""]
