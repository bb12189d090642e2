"""Compiling in another process, while this one goes on as plain Python or ends.

One process takes all the jobs in turn, since kernels share most of the compiler's work.
"""

import fcntl
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from contextlib import suppress

from graphoid.core._runtime import code_cache
from graphoid.core._runtime.progress import noticing_compiles

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()"

_process: subprocess.Popen[bytes] | None = None
_sent: set[bytes] = set()
_sending = threading.Lock()


def send(job: bytes) -> None:
    """Have a pickled kernel compiled for an outline, once. If that fails, work is only slower."""
    global _process
    with _sending, suppress(OSError):
        if job not in _sent:
            _process = _process or _started()
            assert _process.stdin
            _process.stdin.write(job)
            _sent.add(job)


def is_running() -> bool:
    """Whether what was sent will be compiled."""
    return _process is not None and _process.poll() is None


def _started() -> subprocess.Popen[bytes]:
    """The child inherits a lock, so that commands that run side by side start only one."""
    with code_cache.lock_file() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *sys.path],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # or whoever reads our output would wait for it
            stderr=subprocess.DEVNULL,
            pass_fds=[lock.fileno()],
        )


def work() -> None:
    """Compile the jobs on standard input until it ends, or until code cannot be kept."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the command line had blocked some
    os.nice(5)  # the command that the user waits for comes first
    gc.set_threshold(200_000)  # or the compiler spends a seventh of its time collecting
    from graphoid.core._runtime import compiler

    with suppress(EOFError), noticing_compiles(_stop_at):
        while True:
            routine, outline = pickle.load(sys.stdin.buffer)
            compiler.build(routine, compiler.types_of(outline))


def _stop_at(problem: str | None) -> None:
    if problem:
        os._exit(1)
