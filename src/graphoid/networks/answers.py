"""What a network answers: a plain dict or number, which also says how far it can be trusted."""

from collections.abc import Mapping
from typing import Self

from graphoid.core.notes import Note


class Marginals(dict[str, dict[str, float]]):
    """Each category's probabilities by level, and each amount's ``"mean"`` and ``"sd"``.

    Where the answer was sampled, ``errors`` has the standard error of each probability and mean.
    """

    errors: Mapping[str, Mapping[str, float]] = {}
    notes: tuple[Note, ...] = ()

    @property
    def exact(self) -> bool:
        """Whether no sampling was needed."""
        return not self.errors

    @property
    def error(self) -> float:
        """The largest of ``errors``, which is 0 for an exact answer."""
        return max((error for each in self.errors.values() for error in each.values()), default=0.0)


class Mean(float):
    """An expected value. ``error`` is its standard error from sampling, or 0 if it is exact."""

    error: float
    notes: tuple[Note, ...]

    def __new__(cls, value: float, error: float = 0.0, notes: tuple[Note, ...] = ()) -> Self:
        mean = super().__new__(cls, value)
        mean.error, mean.notes = error, notes
        return mean
