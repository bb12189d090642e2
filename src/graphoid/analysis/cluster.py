"""Reaching a Dask cluster."""

import gc
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib.metadata import version

from graphoid import __version__
from graphoid.core._runtime.progress import announce
from graphoid.core.errors import GraphoidError, InputError
from graphoid.core.names import quote


@contextmanager
def executor_at(address: str | None, patience: float = 10.0) -> Iterator[Executor | None]:
    """A standard executor on the scheduler at ``address``, or None without an address.

    ``patience`` is the seconds to wait for the scheduler's answer, and then for a first worker.
    """
    if address is None:
        yield None
        return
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
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise GraphoidError(
                f"Workers at {shown} died again and again on one task. They may need more memory."
            ) from None
        except CancelledError:
            raise GraphoidError(
                f"The scheduler at {shown} went away or cancelled the work. Run it again."
            ) from None
