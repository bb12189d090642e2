"""Showing on standard error how long work is going."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from graphoid.core._runtime.progress import listening, noticing_compiles
from graphoid.report.sentences import printable

COMPILING = "Compiling graphoid's numerical code. This happens once; later runs start at once."

_TICK = 0.1  # seconds between two looks at the work
_NEW_STAGE_GAP = 2.0  # the least seconds between plain lines, when the stage has changed
_SAME_STAGE_GAP = 10.0  # and when only the share has


class _Display(Protocol):
    def show(self, stage: str, share: float | None) -> None: ...

    def say(self, line: str) -> None: ...

    def close(self) -> None: ...


class _Lines:
    """Sparse plain lines, for a log."""

    def __init__(self) -> None:
        self._stage = self._line = ""
        self._time = -_SAME_STAGE_GAP

    def show(self, stage: str, share: float | None) -> None:
        line = stage + ("..." if share is None else f": {share:.0%}")
        gap = _SAME_STAGE_GAP if stage == self._stage else _NEW_STAGE_GAP
        if line != self._line and (not self._line or time.monotonic() - self._time >= gap):
            self._stage, self._line, self._time = stage, line, time.monotonic()
            self.say(line)

    def say(self, line: str) -> None:
        print(line, file=sys.stderr, flush=True)

    def close(self) -> None:
        """Plain lines stay where they are."""


class _Bar:
    """One line on a terminal, which is erased when the work ends."""

    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(stderr=True),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
        )
        self._shown: tuple[str, bool] | None = None
        self._start = self._bar.get_time()
        self._bar.start()

    def show(self, stage: str, share: float | None) -> None:
        if self._shown != (stage, share is None):
            self._shown = stage, share is None
            for task in self._bar.task_ids:
                self._bar.remove_task(task)
            self._bar.add_task(stage, total=None if share is None else 1)
            self._bar.tasks[0].start_time = self._start  # the clock runs on through the stages
        self._bar.update(self._bar.task_ids[0], completed=share or 0, refresh=True)

    def say(self, line: str) -> None:
        self._bar.console.print(line, markup=False, highlight=False)

    def close(self) -> None:
        self._bar.stop()


class _Watcher(threading.Thread):
    """The one thread that writes. Others only leave word, so they may be any threads."""

    def __init__(self, delay: float) -> None:
        super().__init__(daemon=True)
        self.finished = threading.Event()
        self.compiling = threading.Event()
        self._delay = delay
        self._unkept: str | None = None
        self._reached: dict[str, tuple[int, float]] = {}
        self._latest: tuple[str, float | None] | None = None

    def hear(self, stage: str, share: float | None) -> None:
        """A stage that starts again is shown as a further pass, so that no share ever falls."""
        passes, reached = self._reached.get(stage, (1, 0.0))
        if share is not None:
            passes += share < reached
            self._reached[stage] = passes, share
        name = printable(stage[:1].upper() + stage[1:])
        self._latest = f"{name}, pass {passes}" if passes > 1 else name, share

    def hear_compiling(self, problem: str | None) -> None:
        self._unkept = problem or self._unkept
        self.compiling.set()

    def run(self) -> None:
        due = time.monotonic() + self._delay
        display: _Display | None = None
        told = finished = False
        try:
            while not finished:
                finished = self.finished.wait(_TICK)
                if self.compiling.is_set() and not told:
                    told = True
                    (display or _Lines()).say(COMPILING)
                if self._latest and not finished and time.monotonic() >= due:
                    display = display or (_Bar() if sys.stderr.isatty() else _Lines())
                    display.show(*self._latest)
        finally:
            if display:
                display.close()
        if self._unkept:
            _Lines().say(f"{printable(self._unkept)} The next run will have to compile again.")


@contextmanager
def showing_progress(delay: float = 1.0) -> Iterator[None]:
    """Show the progress of the work inside the block, once it has lasted ``delay`` seconds.

    Print results after the block, when the progress bar has gone.
    """
    watcher = _Watcher(delay)
    with listening(watcher.hear), noticing_compiles(watcher.hear_compiling):
        watcher.start()
        try:
            yield
        finally:
            watcher.finished.set()
            watcher.join()
