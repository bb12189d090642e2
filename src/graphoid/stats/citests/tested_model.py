"""Tests as a dependency model, for the algorithms that trust every answer."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Protocol, runtime_checkable

from graphoid.core.errors import InputError, Undetermined
from graphoid.core.model import index_names, index_parts
from graphoid.core.names import Names
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.sufficient.em import FEW_MISSING

ALPHA = 0.01
_FEW_ROWS = 1000  # a test on so many costs little more than calling it, and shows most dependences
_PLAIN = 1e-3  # times alpha: a p-value on those rows that all the rows would not overturn


@runtime_checkable
class PairTest(Protocol):
    """A test of the user's own."""

    def p_value(self, x: str, y: str, given: tuple[str, ...]) -> float:
        """The p-value for "x is independent of y given the others"."""


@dataclass(frozen=True, eq=False)
class TestedModel:
    """A table that answers "independent" when a test's p-value is above ``alpha``."""

    __test__ = False  # despite its name, pytest is not to collect it

    variables: tuple[str, ...]
    test: CITest | PairTest
    alpha: float = ALPHA
    notes: tuple[Note, ...] = ()

    @cached_property
    def _index(self) -> Mapping[str, int]:
        return index_names(self.variables)

    @property
    def question_cost(self) -> float:
        """The work of an answer, where that of a graph or a small table is 1."""
        if not isinstance(self.test, CITest):
            return 1.0
        return max(1.0, self.test.statistics.dataset.values.shape[1] / (2 * _FEW_ROWS))

    @cached_property
    def _glance(self) -> CITest | None:
        """The test on a few of the rows, if there are many more."""
        if isinstance(self.test, CITest):
            stride = self.test.statistics.dataset.values.shape[1] // _FEW_ROWS
            return replace(self.test, stride=stride) if stride > 2 else None
        return None

    def _is_plainly_dependent(self, own: list[int], others: list[int], given: list[int]) -> bool:
        asked = [*own, *others, *given]
        if not self._glance or self._glance.is_categorical(asked):
            return False
        if self._glance.statistics.dataset.missing_shares[asked].sum() > FEW_MISSING:
            return False  # too few of the few rows may be left to allow for curves
        found = self._glance.test(own, others, given)
        return bool(found and found.p_value < _PLAIN * self.alpha)

    def independent(self, x: Names, y: Names, given: Names = ()) -> bool:
        """Whether the rows show no dependence. Raise ``Undetermined`` if they cannot tell."""
        own, others, fixed = (
            sorted(self.variables[v] for v in part)
            for part in index_parts(self._index, x, y, given)
        )
        if not isinstance(self.test, CITest):
            pairs = product(own, others)
            return all(_asked(self.test, a, b, tuple(fixed)) > self.alpha for a, b in pairs)
        index = self.test.statistics.dataset.index  # it lacks the columns that get no edges
        numbers = [sorted(index[v] for v in part if v in index) for part in (own, others, fixed)]
        if not (numbers[0] and numbers[1]):
            return True
        if self._is_plainly_dependent(*numbers):
            return False
        if found := self.test.strongest(numbers[0], numbers[1], numbers[2], self.alpha):
            return found.p_value > self.alpha
        raise Undetermined(f"Too few rows bear on {Statement(x, y, given)}.")


def _asked(test: PairTest, x: str, y: str, given: tuple[str, ...]) -> float:
    try:
        p_value = float(test.p_value(x, y, given))
    except Undetermined:
        raise
    except Exception as error:
        raise InputError(f"Your test failed for {Statement(x, y, given)}: {error!r}") from error
    if not 0 <= p_value <= 1:
        raise InputError(
            f"Your test returned {p_value} for {Statement(x, y, given)}. Return a p-value from 0 "
            "to 1, or raise graphoid.Undetermined if the rows cannot tell."
        )
    return p_value
