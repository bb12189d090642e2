"""Telling whoever listens how long work is going. The library itself prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeAlias

Listener: TypeAlias = Callable[[str, float | None], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def announce(stage: str, share: float | None = None) -> None:
    """Report the current stage and, if it is known, the share of it that is done."""
    if listener := _listener.get():
        listener(stage, share)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send the progress of the work inside the block to ``listener``."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


_compile_listeners: list[Callable[[str | None], None]] = []


def announce_compiling(problem: str | None = None) -> None:
    """Report that a kernel is being compiled or, with ``problem``, that it could not be kept."""
    for listener in tuple(_compile_listeners):
        listener(problem)


@contextmanager
def noticing_compiles(listener: Callable[[str | None], None]) -> Iterator[None]:
    """Tell ``listener`` of the compiling on any thread. Loading cached code does not count."""
    _compile_listeners.append(listener)
    try:
        yield
    finally:
        _compile_listeners.remove(listener)
