"""In which regimes a variable follows another equation: another level, spread or slope."""

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from math import log
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from graphoid.core._runtime.kernels import Floats
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.terms import spline
from graphoid.tables.table import Table

_LEVEL = 0.02  # the chance of a false target anywhere in a table
_SPARE_ROWS = 8  # that a regime needs beyond its parameters, to have an equation of its own
_FLOOR = 1e-6  # of a variable's variance: what an intervention that fixes its value leaves
_SHIFTED = 9.0  # the χ² of a level that stands three standard errors from the common one
_CUT_OFF, _FELT = 0.01, 25.0  # no slope shows at this p-value, where the usual would give this χ²


class Mechanism(NamedTuple):
    """A family's cost if the regimes in ``changed`` have their own equations.

    In those that are ``cut``, the parents no longer matter. The ``usual`` ones keep to the common
    equation in their level too.
    """

    cost: float
    changed: tuple[int, ...] = ()
    cut: tuple[int, ...] = ()
    usual: tuple[int, ...] = ()


class Mechanisms:
    """The families of a dataset with regimes. ``stated`` gives each variable's known regimes."""

    def __init__(
        self, statistics: Statistics, dispersion: float, stated: Mapping[int, Collection[int]]
    ) -> None:
        dataset = statistics.dataset
        assert isinstance(dataset.source, Table)
        design = dataset.source.design
        assert design is not None
        assert design.regimes is not None
        regimes, self._count = design.regimes[design.sampled], len(design.regime_labels)
        order = np.argsort(regimes, kind="stable")
        self._values, self._regimes = np.take(dataset.values, order, axis=1), regimes[order]
        self._terms, self._stated = statistics.terms, stated
        self._tests = self._count * max(dataset.size - len(dataset.given), 1)
        self.scale = dispersion * dataset.design_effect
        self._known: dict[tuple[int, frozenset[int], bool], Mechanism] = {}

    def of(self, child: int, parents: Collection[int], curved: bool = True) -> Mechanism:
        """Take regimes out of the common equation, one by one, while that pays."""
        if (key := (child, frozenset(parents), curved)) not in self._known:
            self._known[key] = self._fitted(child, sorted(parents), curved)
        return self._known[key]

    def _fitted(self, child: int, parents: Sequence[int], curved: bool) -> Mechanism:
        terms, values = self._terms, self._values
        blocks = [np.ones((1, values.shape[1])), *(terms.own(values, v) for v in parents)]
        bent = [v for v in parents if curved and (child, v) in terms.curves]
        blocks += [spline(values[v], terms.knots[v]) for v in bent]
        columns = np.vstack([*blocks, values[child]])
        whole = ~np.isnan(columns.sum(axis=0))
        columns, regimes = columns[:, whole], self._regimes[whole]
        if not len(regimes):
            return Mechanism(0.0)
        bounds = regimes.searchsorted(np.arange(self._count + 1))
        grams = np.array([columns[:, a:b] @ columns[:, a:b].T for a, b in pairwise(bounds)])
        rows, width = np.diff(bounds), len(columns)
        slopes, left = _regressed(grams)
        own = _deviance(grams, left)
        able = rows >= width + _SPARE_ROWS
        noise = columns[-1] - np.einsum("ij,ji->i", slopes[regimes], columns[:-1])
        noisy = (able & (left > 10 * _FLOOR * rows))[regimes]
        squares = noise[noisy] ** 2 / (left / rows.clip(1))[regimes[noisy]]
        tails = max(1.0, (float(np.mean(squares**2)) - 1) / 2) if noisy.any() else 1.0
        # Heavy tails make spreads differ by chance, and few rows flatter an equation of their own.
        penalties = self.scale * tails * rows / (rows - width).clip(1)
        stated = np.isin(np.arange(self._count), list(self._stated.get(child, ())))
        penalties *= np.where(stated, width, chdtri(width, _LEVEL / self._tests))

        changed, common = list[int](), grams.sum(axis=0)
        shared = float(_deviance(common, _regressed(common)[1]))
        while len(open_ := np.flatnonzero(able & (common[0, 0] - rows >= width + _SPARE_ROWS))):
            rests = common - grams[open_]
            without = _deviance(rests, _regressed(rests)[1])
            gains = shared - without - own[open_] - penalties[open_]
            if gains[best := int(gains.argmax())] <= 0:
                break
            changed.append(int(open_[best]))
            common, shared, able[open_[best]] = rests[best], float(without[best]), False
        usual, rest = _regressed(common)
        shifts = (grams[:, 0, -1] - grams[:, 0, :-1] @ usual) ** 2 / rows.clip(1)
        level = shifts * common[0, 0] < _SHIFTED * self.scale * rest * (1 - rows / common[0, 0])
        cut = [r for r in changed if parents and _is_cut(grams[r], left[r], usual)]
        scarcity = len(whole) / len(regimes)
        cost = scarcity * (shared + float((own + penalties)[changed].sum()))
        return Mechanism(cost, tuple(changed), tuple(cut), tuple(np.flatnonzero(level).tolist()))


def _regressed(grams: Floats) -> tuple[Floats, Floats]:
    """The slopes of each matrix's last column on the others, and the sum of squares left."""
    ridge = 1e-7 * np.eye(grams.shape[-1] - 1)
    slopes = np.linalg.solve(grams[..., :-1, :-1] + ridge, grams[..., :-1, -1:])[..., 0]
    return slopes, grams[..., -1, -1] - (slopes * grams[..., :-1, -1]).sum(axis=-1)


def _deviance(grams: Floats, left: Floats) -> Floats:
    rows = grams[..., 0, 0]
    deviance: Floats = rows * np.log(np.maximum(left / np.maximum(rows, 1), _FLOOR))
    return deviance


def _is_cut(gram: Floats, left: float, usual: Floats) -> bool:
    """Whether a regime shows no slope, though it would show the usual ones."""
    rows = gram[0, 0]
    centred = gram[1:, 1:] - np.outer(gram[0, 1:], gram[0, 1:]) / rows
    total, left = (max(each, _FLOOR * rows) for each in (centred[-1, -1], left))
    expected = rows * (usual[1:] @ centred[:-1, :-1] @ usual[1:]) / total
    return bool(
        expected > _FELT and chdtrc(len(gram) - 2, rows * log(max(total / left, 1))) > _CUT_OFF
    )
