"""The ``graphoid`` program as a process: its signals, its streams and its exit."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from graphoid.cli.status import Status
from graphoid.core.errors import visible

_SHOW_CURSOR = "\x1b[?25h"  # a progress bar hides it


def main() -> NoReturn:
    """Run the command in ``sys.argv``. The statuses 0, 1 and 3 come only from an answer."""
    _stop_on_signals()
    outcome: list[int] = []
    atexit.register(_leave, outcome)  # before the libraries do, so that it runs last
    if isinstance(sys.stdout, io.TextIOWrapper):  # it carries data formats, whatever the locale
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    gc.set_threshold(400_000)  # or loading the libraries sets off many futile collections
    try:
        from graphoid.cli.app import run
        from graphoid.core._runtime.modes import may_compile_in_background

        if sys.platform != "win32":  # which cannot hand a lock to a child
            may_compile_in_background.set()
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        _stop(signal.SIGINT)
    except (BrokenPipeError, SystemExit):  # rich exits when the pipe that takes --help closes
        status = Status.CLOSED_PIPE
    except BaseException:  # a panic in polars is no Exception
        status = Status.BUG
        _report_bug()
    outcome.append(status)
    sys.exit(status)


def _leave(outcome: list[int]) -> None:
    """End without taking a thousand modules apart, which a brief run would notice."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError):  # the status already tells
            stream.flush()
    os._exit(outcome[0] if outcome else Status.BUG)


def _stop_on_signals() -> None:
    """Take the signals on a thread of their own.

    A handler would wait for the running kernel, and the SAT solver would replace it with its own.
    """
    if sys.platform == "win32":
        return
    stopping = signal.SIGINT, signal.SIGTERM, signal.SIGHUP
    heeded = [each for each in stopping if signal.getsignal(each) != signal.SIG_IGN]  # as by nohup
    signal.pthread_sigmask(signal.SIG_BLOCK, heeded)
    threading.Thread(target=lambda: _stop(signal.sigwait(heeded)), daemon=True).start()


def _stop(number: int) -> NoReturn:
    try:
        from graphoid.core.files import abandon_drafts

        abandon_drafts()
        start = f"{_SHOW_CURSOR}\n" if os.isatty(2) else ""
        word = "interrupted" if number == signal.SIGINT else "terminated"
        os.write(2, f"{start}graphoid: {word}\n".encode())
    finally:
        os._exit(128 + number)  # a normal exit would wait for the work on other threads


def _report_bug() -> None:
    import traceback

    with suppress(OSError):
        advice = "graphoid: This is a fault in graphoid. Please report it with the lines above."
        print(visible(traceback.format_exc()) + advice, file=sys.stderr)
