"""Refusing work that would hang in a forked process."""

import os
import sys
import threading
from functools import cache

from graphoid.core.errors import GraphoidError

_PROBE_SECONDS = 2.0  # hundreds of times what the probe takes where polars works
_FIRST_PROCESS = os.getpid()


def require_working_polars() -> None:
    """Polars waits for ever in a forked process if the parent had started its threads."""
    if _is_forked() and not _polars_answers(os.getpid()):
        raise GraphoidError(
            "This process was forked from one that had used polars, which cannot work after a "
            'fork. Start the workers with multiprocessing.get_context("spawn"), or give them a '
            "NumPy array."
        )


def _is_forked() -> bool:
    if os.getpid() != _FIRST_PROCESS:
        return True
    starter = sys.modules.get("multiprocessing")  # this module may have been loaded after the fork
    return bool(starter and starter.parent_process() and starter.get_start_method() == "fork")


@cache
def _polars_answers(process: int) -> bool:
    """Polars does not say whether its threads are there, so give them something to do."""
    import polars as pl

    def use_its_threads() -> None:
        pl.read_csv(b"a,b\n2,1\n1,2\n").sort("a", "b").write_csv()

    probe = threading.Thread(target=use_its_threads, daemon=True)
    probe.start()
    probe.join(_PROBE_SECONDS)
    return not probe.is_alive()
