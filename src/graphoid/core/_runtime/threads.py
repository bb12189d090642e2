"""Sharing work between the cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ContextDecorator, ExitStack
from contextvars import Context, ContextVar
from functools import cache, partial
from typing import Any, TypeVar

from graphoid.core._runtime.modes import Mode, in_mode, mode
from graphoid.core.errors import InputError

T = TypeVar("T")
R = TypeVar("R")

_in_worker: ContextVar[bool] = ContextVar("in_worker", default=False)


def thread_count() -> int:
    """The threads to use: one for each core, and just one inside a worker."""
    return 1 if _in_worker.get() else core_count()


def core_count() -> int:
    """The cores that the process may use: ``GRAPHOID_THREADS``, or those available."""
    if asked := os.environ.get("GRAPHOID_THREADS"):
        if not asked.isdecimal() or int(asked) < 1:
            raise InputError(f"GRAPHOID_THREADS is {asked!r}. Set it to a whole number from 1.")
        return int(asked)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """Threads are kept, since starting them takes as long as a small search's round.

    A forked process has none of its parent's threads, so it gets its own.
    """
    return ThreadPoolExecutor(threads)


def thread_map(work: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply ``work`` to each item on all cores, and return the results in the items' order."""
    items, threads = list(items), thread_count()
    if min(threads, len(items)) < 2:
        return [work(item) for item in items]
    waiting, results, errors = deque(enumerate(items)), dict[int, R](), dict[int, Exception]()

    def take_turns(callers_mode: Mode) -> None:
        _in_worker.set(True)
        mode.set(callers_mode)
        while not errors:
            try:
                place, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[place] = work(item)
            except Exception as error:
                errors[place] = error

    pool, more = _pool(threads - 1, os.getpid()), min(threads, len(items)) - 1
    helpers = [pool.submit(take_turns, mode.get()) for _ in range(more)]
    try:
        Context().run(take_turns, mode.get())  # waking a thread can take longer than its task
    finally:
        waiting.clear()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    if errors:
        raise errors[min(errors)]
    return [results[place] for place in range(len(items))]


def _run_in(callers_mode: Mode, work: Callable[[T], R], item: T) -> R:
    with in_mode(callers_mode):
        return work(item)


@cache
def _libraries() -> Any:
    import numpy  # noqa: F401  (its BLAS must be loaded to be found)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


class _SingleThreadedBlas(ContextDecorator):
    """Keep BLAS to one thread while any caller is inside, so that it does not fight our threads."""

    def __init__(self) -> None:
        self._lock, self._callers, self._limit = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._callers:
                self._limit.enter_context(_libraries().limit(limits=1, user_api="blas"))
            self._callers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._callers -= 1
            if not self._callers:
                self._limit.close()


single_threaded_blas = _SingleThreadedBlas()


def share_out(work: Callable[[T], R], items: Iterable[T], executor: Executor | None) -> Iterable[R]:
    """``thread_map``, or the same on an executor if there is one."""
    if executor:
        return executor.map(partial(_run_in, mode.get(), work), list(items))
    return thread_map(work, items)
