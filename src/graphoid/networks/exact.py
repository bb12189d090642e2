"""Exact inference, for questions whose free variables are all categories or all amounts."""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, chain

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints
from graphoid.core._runtime.modes import mode, sized
from graphoid.core.network import Logistic, Network
from graphoid.networks import categorical, gaussian
from graphoid.networks.buckets import Factors, plan
from graphoid.networks.mechanisms import amount_parents, line, log_density
from graphoid.networks.ordering import elimination_order

MOST_CELLS = 2**26  # in all buckets: 512 MB, and at most as much again for work on the largest
_MOST_COMBINATIONS = 2**18  # of the free categories at which one equation is evaluated

Factor = tuple[Sequence[str], Floats]


class Impossible(Exception):
    """The evidence has probability zero. The caller says which evidence."""


class Engine:
    """Factors over some variables of one kind, with an order that serves any question on them."""

    def __init__(self, network: Network, names: Sequence[str], factors: Sequence[Factor]) -> None:
        self.index = index = {name: at for at, name in enumerate(names)}
        self._sizes = [len(network.levels[name]) for name in names]
        self._scopes = [tuple(map(index.__getitem__, scope)) for scope, _ in factors]
        self._factors = Factors(
            _starts(list(map(len, self._scopes))),
            np.fromiter(chain.from_iterable(self._scopes), np.int64),
            _starts([numbers.size for _, numbers in factors]),
            np.concatenate([np.empty(0), *(numbers for _, numbers in factors)], axis=None),
            np.array(self._sizes, np.int64),
        )
        self._marginals = categorical.marginals if all(self._sizes) else gaussian.marginals
        self.slots = _starts([size or 2 for size in self._sizes])

    @cached_property
    def _order(self) -> Ints:
        return np.array(elimination_order(self._scopes, self._sizes, MOST_CELLS), np.int64)

    def solve(self, values: Floats, active: Flags | None = None) -> Floats | None:
        """The marginals of the variables whose value is NaN, or None if memory is too small.

        From its place in ``slots``, each has its probabilities, or its mean and standard deviation.
        """
        if active is None:
            active = np.ones(len(self._scopes), np.bool_)
        # A network is asked many questions, so even a small one repays compiled code, unless the
        # caller has said that its work is small.
        least = 0 if mode.get() == "small" else math.inf
        with sized(max(least, len(self._factors.members))):
            buckets = plan(self._factors, active, values, self._order, MOST_CELLS)
        if buckets.cells < 0:
            return None
        found = np.zeros(self.slots[-1])
        with sized(max(least, buckets.cells)):
            if not self._marginals(self._factors, active, values, buckets, self.slots, found):
                raise Impossible
        return found


def _starts(lengths: Sequence[int]) -> Ints:
    return np.fromiter(accumulate(lengths, initial=0), np.int64)


def whole_engine(network: Network) -> Engine | None:
    """An engine with a factor for each variable, if all have tables or all are amounts."""
    names = network.variables
    if not network.equations:
        with np.errstate(divide="ignore"):
            factors = [((*network.parents[v], v), np.log(network.tables[v])) for v in names]
        return Engine(network, names, factors)
    if network.tables or any(network.levels.values()):
        return None
    return Engine(network, names, [_equation(network, name, {}) for name in names])


def reduced_engine(
    network: Network, names: Collection[str], fixed: Mapping[str, float]
) -> Engine | None:
    """An engine for the mechanisms of ``names`` with the ``fixed`` values put in, if there is one.

    Those values may leave one kind of variable free, or narrow a network that is too wide.
    """
    free = [name for name in names if name not in fixed]
    if len({bool(network.levels[name]) for name in free}) > 1:
        return None
    factors: list[Factor] = []
    for name in names:
        family = (*network.parents[name], name)
        scope = [member for member in family if member not in fixed]
        shape = [len(network.levels[member]) for member in scope]
        if name in network.tables:
            at = tuple(int(fixed[v]) if v in fixed else slice(None) for v in family)
            if not (table := network.tables[name][at]).any():
                raise Impossible
            if scope:
                with np.errstate(divide="ignore"):
                    factors.append((scope, np.log(table)))
        elif not scope:
            continue
        elif all(shape) and math.prod(shape) <= _MOST_COMBINATIONS:
            rows = math.prod(shape)
            values = {v: np.full(rows, fixed[v]) for v in family if v in fixed}
            values |= zip(scope, np.indices(shape).reshape(len(shape), rows), strict=True)
            factors.append((scope, log_density(network, name, values, rows)))
        elif any(shape) or isinstance(network.equations[name], Logistic):
            return None
        else:
            factors.append(_equation(network, name, fixed))
    return Engine(network, free, factors)


def _equation(network: Network, name: str, fixed: Mapping[str, float]) -> Factor:
    values = {parent: np.array([fixed.get(parent, 0.0)]) for parent in network.parents[name]}
    mean, sd, slopes = line(network, name, values, 1)
    sides = zip([*amount_parents(network, name), name], [*-slopes[0], 1.0], strict=True)
    free = {member: coefficient for member, coefficient in sides if member not in fixed}
    return list(free), np.array([*free.values(), mean[0] - fixed.get(name, 0.0)]) / sd[0]
