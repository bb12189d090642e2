"""A score of the user's own, in the form that the search takes."""

from collections.abc import Iterable, Sequence
from math import isfinite
from threading import Lock
from typing import Protocol, runtime_checkable

from graphoid.core._runtime.kernels import Floats, Ints
from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.stats.scores.workspace import REFUSED, Workspace

_WORK = 500.0  # counted for each cost, so that a search in plain Python ends in seconds


@runtime_checkable
class LocalScore(Protocol):
    """A score that is a sum over families, on the scale of a log probability."""

    def local(self, child: str, parents: tuple[str, ...]) -> float:
        """The score of one variable given its parents. Higher is better."""


class Custom:
    """Asks a ``LocalScore`` about each family once, and from one thread at a time."""

    def __init__(self, score: LocalScore, names: Sequence[str]) -> None:
        self._score, self._names, self._lock = score, names, Lock()
        self._known: dict[tuple[int, frozenset[int]], float] = {}

    def cost(self, workspace: Workspace, child: int, parents: Iterable[int]) -> float:
        """The cost of one family, on the scale of a deviance."""
        workspace.work[0] += _WORK
        family = int(child), frozenset(map(int, parents))
        with self._lock:
            if family not in self._known:
                self._known[family] = self._asked(*family)
        return self._known[family]

    def additions(
        self, workspace: Workspace, child: int, family: Ints, k: int, others: Ints, out: Floats
    ) -> None:
        """Write the change in cost from adding each of ``others`` to ``family[:k]``."""
        before = self.cost(workspace, child, parents := family[:k].tolist())
        for i, other in enumerate(others):
            out[i] = self.cost(workspace, child, [*parents, other]) - before

    def removals(self, workspace: Workspace, child: int, parents: Ints, out: Floats) -> None:
        """Write the change in cost from removing each parent."""
        before = self.cost(workspace, child, parents)
        for i, parent in enumerate(parents):
            out[i] = self.cost(workspace, child, set(parents) - {parent}) - before

    def _asked(self, child: int, parents: frozenset[int]) -> float:
        name, others = self._names[child], tuple(sorted(self._names[v] for v in parents))
        family = f"{quote(name)} with " + (
            f"the parents {listed(others)}" if others else "no parents"
        )
        try:
            value = float(self._score.local(name, others))
        except Exception as error:
            raise InputError(f"Your score failed for {family}: {error!r}") from error
        if value == -float("inf") and others:
            return REFUSED * len(others)
        if not isfinite(value):
            raise InputError(
                f"Your score returned {value} for {family}. Return a finite number, or -inf to "
                "rule out a set of parents."
            )
        return -2 * value
