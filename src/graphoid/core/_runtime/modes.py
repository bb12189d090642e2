"""Saying whether the kernels inside a block run compiled or as plain Python."""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from typing import Literal, TypeAlias

from graphoid.core.errors import InputError

# The first two are orders. The next two are advice, and None leaves each call to its arguments.
Mode: TypeAlias = Literal["interpreted", "compiled", "small", "large"] | None

SMALL_CELLS = 30_000  # plain Python gets through this many in seconds, well before the compiler


def _from_environment() -> Mode:
    if os.environ.get("NUMBA_DISABLE_JIT", "0") != "0":
        return "interpreted"
    match os.environ.get("GRAPHOID_KERNELS"):
        case "interpreted":
            return "interpreted"
        case "compiled":
            return "compiled"
        case None | "" | "auto":
            return None
        case other:
            raise InputError(
                f"GRAPHOID_KERNELS is {other!r}. Set it to auto, compiled or interpreted."
            )


mode: ContextVar[Mode] = ContextVar("mode", default=_from_environment())  # noqa: B039

# Only the command line sets it. Elsewhere ``sys.executable`` need not be Python, nor a core free.
may_compile_in_background = threading.Event()


@contextmanager
def in_mode(wanted: Mode) -> Iterator[None]:
    """Set the mode for the block, and for the workers that it starts."""
    token = mode.set(wanted)
    try:
        yield
    finally:
        mode.reset(token)


def interpreted() -> AbstractContextManager[None]:
    """Run every kernel in the block as plain Python, so that it may take any Python object."""
    return in_mode("interpreted")


def compiled() -> AbstractContextManager[None]:
    """Run every kernel in the block compiled, however small its work."""
    return in_mode("compiled")


def sized(cells: float) -> AbstractContextManager[None]:
    """Say how large the block's work is, so that small work need not wait for the compiler.

    An order around the block stands, and the parts of large work count as large.
    """
    if mode.get() in (None, "small"):
        return in_mode("small" if cells <= SMALL_CELLS else "large")
    return in_mode(mode.get())
