"""Putting a chunk of cells on the scale that the statistics use, and setting outliers aside."""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats, Ints, lean_kernel
from graphoid.tables.table import Cells

_USUAL = 3.0**2  # a squared normal score that ordinary cells stay below
_ECHO = 0.2  # of an extreme value: witnesses that predict so much of it were moved by it
_FAR, _BEND = 3.5, 5.0  # along a curve, a witness this far out can put a cell so much farther
_TILE = 256  # rows, which stay in the cache even if the cells lie row by row


class Scale(NamedTuple):
    """Variable v is ``(cells[:, source[v]] - centre[v]) / spread[v]``, then perhaps normal scores.

    The scores interpolate ``knots[:, offsets[v]:offsets[v + 1]]``, a row of values over a row of
    their scores. A cell beyond its ``fences`` is suspect. It is kept only if its ``witnesses``, the
    variables that predict it best with the given ``weights``, bear it out.
    """

    source: Ints
    centre: Floats
    spread: Floats
    fences: Floats
    offsets: Ints
    knots: Floats
    witnesses: Ints
    weights: Floats
    explained: Floats  # the share of variance that the witnesses explain

    def apply(self, cells: Cells) -> Floats:
        """The values, variables by rows, with NaN where a cell is missing or an outlier."""
        values, suspect = self.before_judging(cells)
        if suspect.any():
            _judge(self, values, suspect)
        return values

    def plain_for(self, plain: Flags) -> "Scale":
        """The same, but the flagged variables keep their raw values, and every cell."""
        widths = np.diff(self.offsets)
        return self._replace(
            fences=np.where(plain[:, None], [-np.inf, np.inf], self.fences),
            offsets=np.append(0, np.cumsum(widths * ~plain)),
            knots=np.ascontiguousarray(self.knots[:, np.repeat(~plain, widths)]),
        )

    def before_judging(self, cells: Cells) -> tuple[Floats, Flags]:
        """The values with every cell kept, and which of them are suspect."""
        values = np.empty((len(self.source), len(cells)))
        suspect = np.empty(values.shape, np.bool_)
        _standardise(cells, self, values, suspect)
        for v in np.flatnonzero(np.diff(self.offsets)):
            values[v] = np.interp(values[v], *self.knots[:, self.offsets[v] : self.offsets[v + 1]])
        return values, suspect


def plain_scale(source: Ints, centre: Floats, spread: Floats, fences: Floats) -> Scale:
    """A scale with no normal scores and no witnesses."""
    size = len(source)
    return Scale(
        source,
        centre,
        spread,
        fences,
        np.zeros(size + 1, np.int64),
        np.zeros((2, 0)),
        np.zeros((size, 0), np.int64),
        np.zeros((size, 0)),
        np.zeros(size),
    )


@lean_kernel
def _standardise(cells: Cells, scale: Scale, values: Floats, suspect: Flags) -> None:
    for first in range(0, len(cells), _TILE):
        last = min(first + _TILE, len(cells))
        for v in range(len(values)):
            column, out = cells[first:last, scale.source[v]], values[v, first:last]
            centre, factor, flags = scale.centre[v], 1 / scale.spread[v], suspect[v, first:last]
            low, high = scale.fences[v, 0], scale.fences[v, 1]
            for i in range(len(out)):
                out[i] = (column[i] - centre) * factor
            for i in range(len(out)):
                flags[i] = (out[i] < low) | (out[i] > high)


@lean_kernel
def _judge(scale: Scale, values: Floats, suspect: Flags) -> None:
    """Blank each suspect cell, unless its witnesses predict it or are extreme in the same way."""
    for v in range(len(values)):
        for row in range(values.shape[1]):
            if suspect[v, row]:
                predicted, farthest = 0.0, 0.0
                for i in range(scale.witnesses.shape[1]):
                    witness = scale.witnesses[v, i]
                    if not (suspect[witness, row] or np.isnan(values[witness, row])):
                        predicted += scale.weights[v, i] * values[witness, row]
                        farthest = max(farthest, abs(values[witness, row]))
                value, explained = values[v, row], scale.explained[v]
                foreseen = (value - predicted) ** 2 < _USUAL * (1 - explained)
                echoed = predicted / value > _ECHO and predicted**2 > _USUAL * explained
                bent = farthest > _FAR and abs(value) < _BEND * farthest
                if not (foreseen or echoed or bent):
                    values[v, row] = np.nan
