"""Compiling in another process, while this one goes on as plain Python or ends."""

import os
import pickle
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from typing import Any, TypeAlias

from graphoid.core._runtime import code_cache
from graphoid.core._runtime.routines import Routine

Job: TypeAlias = tuple[Routine, tuple[Any, ...]]  # a kernel, and the outline of its arguments

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import work; work()"


def start(jobs: list[Job]) -> subprocess.Popen[bytes] | None:
    """Start a process for the jobs that no other has taken. If that fails, work is only slower."""
    with suppress(OSError), ExitStack() as files:
        locks = [files.enter_context(code_cache.lock_file(job[0])).fileno() for job in jobs]
        if taken := {lock: job for lock, job in zip(locks, jobs, strict=True) if _take(lock)}:
            orders = files.enter_context(TemporaryFile())
            pickle.dump(taken, orders)
            orders.seek(0)
            return subprocess.Popen(
                [sys.executable, "-c", _PROGRAM, *sys.path],
                stdin=orders,
                stdout=subprocess.DEVNULL,  # or whoever reads our output would wait for it
                stderr=subprocess.DEVNULL,
                pass_fds=list(taken),
            )
    return None


def _take(lock: int) -> bool:
    """Lock a file for as long as this process or its child has it open, unless another has."""
    import fcntl

    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def work() -> None:
    """Compile the jobs that ``start`` left on standard input."""
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # the command line had blocked some
    from graphoid.core._runtime import compiler

    for lock, (routine, outline) in pickle.load(sys.stdin.buffer).items():
        compiler.build(routine, compiler.types_of(outline))
        os.close(lock)
