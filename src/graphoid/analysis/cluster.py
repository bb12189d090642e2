"""Reaching a Dask cluster."""

import gc
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar

from graphoid import __version__
from graphoid.core._runtime.progress import announce
from graphoid.core.errors import GraphoidError, InputError
from graphoid.core.names import quote

R = TypeVar("R")

_LOOKS = 20  # at the number of workers, within the patience


@contextmanager
def executor_at(address: str | None, patience: float = 10.0) -> Iterator[Executor | None]:
    """A standard executor on the scheduler at ``address``, or None without an address.

    ``patience`` is the seconds to wait for the scheduler's answer, and then for a first worker.
    Workers that are lost later get twice as long to come back.
    """
    if address is None:
        yield None
        return
    from importlib.metadata import version  # slow to load

    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError(
            "A scheduler needs Dask. Install graphoid with its extra: pip install '.[cluster]'"
        ) from None
    shown, form = quote(address), "such as tcp://HOST:8786"
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError(f"The scheduler's address is empty. Give one, {form}.")
    announce("Reaching the cluster")
    client = problem = None
    try:
        client = Client(address, timeout=patience, set_as_default=False)
    except (ValueError, TypeError, RuntimeError) as error:
        problem = f"{shown} cannot be used ({error}). Give an address {form}."
    except OSError:
        problem = (
            f"No Dask scheduler answered at {shown} within {patience:g} seconds. "
            "Check the address, and that the scheduler is running."
        )
    if client is None:
        gc.collect()  # Dask deadlocks if a half-made client is collected while another starts
        raise InputError(problem)
    with client, warnings.catch_warnings():
        # A batch of replicates carries the sample, and Dask's advice on that is not for our users.
        warnings.filterwarnings("ignore", "Sending large graph")
        try:
            client.wait_for_workers(1, timeout=patience)
        except TimeoutError:
            raise InputError(
                f"The scheduler at {shown} has no workers. Start some with `dask worker`."
            ) from None
        try:
            versions = set(client.run(version, "graphoid").values())
        except ImportError:
            versions = set()
        if versions != {__version__}:
            raise InputError(
                f"Not every worker at {shown} has graphoid {__version__}. Install it on them all."
            )
        try:
            yield watched(client.get_executor(pure=False), 2 * patience)
        except KilledWorker:
            raise GraphoidError(
                f"Workers at {shown} died again and again on one task. They may need more memory."
            ) from None
        except CancelledError:
            raise GraphoidError(
                f"The scheduler at {shown} went away or cancelled the work. Run it again."
            ) from None


def watched(executor: Executor | None, patience: float = 20.0) -> Executor | None:
    """The executor, except that work on Dask's fails after ``patience`` seconds with no worker.

    Dask itself waits for ever. That is right only on a cluster that starts workers on demand.
    """
    if not type(executor).__module__.startswith("distributed."):
        return executor
    client = getattr(executor, "_client", None)
    if executor is None or client is None or getattr(client.cluster, "_adaptive", None):
        return executor
    return _Watched(executor, client, patience)


class _Watched(Executor):
    """Hands out futures of its own, which a thread can fail. It runs while any is unfinished."""

    def __init__(self, executor: Executor, client: Any, patience: float) -> None:
        self._executor, self._client, self._patience = executor, client, patience
        self._unfinished: set[Future[Any]] = set()
        self._lock, self._watching = threading.Lock(), False

    def submit(self, work: Callable[..., R], /, *arguments: Any, **named: Any) -> Future[R]:
        theirs, ours = self._executor.submit(work, *arguments, **named), Future[R]()
        with self._lock:
            self._unfinished.add(ours)
            if not self._watching:
                self._watching = True
                threading.Thread(target=self._watch, daemon=True).start()
        ours.add_done_callback(self._unfinished.discard)
        ours.add_done_callback(lambda _: theirs.cancel())
        theirs.add_done_callback(partial(_pass_on, ours))
        return ours

    def _watch(self) -> None:
        empty_looks = 0
        while True:
            time.sleep(self._patience / _LOOKS)
            with self._lock:
                if not (unfinished := tuple(self._unfinished)):
                    self._watching = False
                    return
            empty_looks = 0 if self._has_workers() else empty_looks + 1
            for future in unfinished if empty_looks >= _LOOKS else ():
                error = GraphoidError(
                    f"The cluster has had no workers for {self._patience:g} seconds. "
                    "Start some with `dask worker`, and run it again."
                )
                with suppress(InvalidStateError):
                    future.set_exception(error)

    def _has_workers(self) -> bool:
        try:
            return bool(self._client.nthreads())
        except Exception:  # the scheduler or the client has gone, which Dask says in many ways
            return False


def _pass_on(ours: Future[R], theirs: Future[R]) -> None:
    with suppress(InvalidStateError):  # ours was failed or cancelled first
        if error := CancelledError() if theirs.cancelled() else theirs.exception():
            ours.set_exception(error)
        else:
            ours.set_result(theirs.result())
