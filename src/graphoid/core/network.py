"""A Bayesian network, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MOST_PARENTS = 30  # of a table, which has an axis for each: some of NumPy stops at 32 axes


class Regression(NamedTuple):
    """An amount: a weighted sum of terms, plus normal noise of standard deviation ``sd``.

    Each combination of levels of the parents in ``by`` has its own row of ``weights`` and its own
    ``sd``, and the last of them changes fastest. The terms are 1, then the parents that are
    amounts, then an indicator for each level but the first of each other parent.
    """

    by: tuple[str, ...]
    weights: NDArray[np.float64]
    sd: NDArray[np.float64]


class Logistic(NamedTuple):
    """A category: each level's log-odds are a row of ``weights`` times a regression's terms."""

    weights: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Network:
    """Each variable's levels, its parents, and either a table or an equation.

    An amount has no levels. ``tables[name]`` has one axis for each of ``parents[name]``, in order,
    and a last one for the variable itself, along which it adds up to one. The parents form no
    cycle.
    """

    levels: Mapping[str, tuple[str, ...]]
    parents: Mapping[str, tuple[str, ...]]
    tables: Mapping[str, NDArray[np.float64]]
    equations: Mapping[str, Regression | Logistic] = field(default_factory=dict)

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The names, in the order of their declaration."""
        return tuple(self.levels)

    @property
    def edges(self) -> tuple[tuple[str, str], ...]:
        """The pairs ``(parent, child)``."""
        return tuple((parent, name) for name in self.levels for parent in self.parents[name])
