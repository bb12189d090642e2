"""Small plots of two columns, as counts and averages in bins. No single row's values are kept."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphoid.report.sentences import printable
from graphoid.tables.table import Cells, Column

_LEVELS = 10
_FENCE = 3  # a value this many interquartile ranges beyond a quartile is an outlier
_AVERAGED = 10  # the average of fewer rows is mostly noise, and says too much about each of them


class Axis(NamedTuple):
    """A column cut into bins.

    ``labels`` names each bin of a categorical column. For a continuous one it has an entry for
    each border of a bin, which is blank where the axis has no tick. ``codes`` has each row's bin,
    and -1 for a missing cell. A continuous column also has ``scale``, its first border and the
    width of a bin, and ``places``, each row's distance from that border in bins.
    """

    categorical: bool
    labels: list[str]
    codes: NDArray[np.int8]
    scale: tuple[float, float] | None = None
    places: Cells | None = None

    @property
    def bins(self) -> int:
        """The number of bins."""
        return len(self.labels) - (not self.categorical)


def axis_of(column: Column, cells: Cells, bins: int) -> Axis:
    """Cut a column into its commonest levels, or into about ``bins`` round intervals."""
    seen = np.isfinite(cells)
    codes = np.full(len(cells), -1, dtype=np.int8)
    if not seen.any():
        return Axis(True, [], codes)
    if column.kind == "categorical":
        labels, codes[seen] = _by_level(cells[seen].astype(np.intp), column.levels)
        return Axis(True, labels, codes)
    labels, first, step = _intervals(cells[seen], bins)
    codes[seen] = np.clip(np.floor(cells[seen] / step + 1e-9) - first, 0, len(labels) - 2)
    return Axis(False, labels, codes, (first * step, step), cells / step - first)


def joint_counts(x: Axis, y: Axis) -> list[int]:
    """The rows in each pair of bins. Those of ``x``'s first bin come first."""
    both = (x.codes >= 0) & (y.codes >= 0)
    cells = x.codes[both].astype(np.intp) * y.bins + y.codes[both]
    return list(np.bincount(cells, minlength=x.bins * y.bins).tolist())


def averages(x: Axis, y: Axis) -> list[float | None]:
    """The place of ``y``'s mean in each bin of ``x``, or None where the rows are too few.

    It comes from the values themselves, since the end bins hide how far their outliers reach.
    """
    if y.places is None:
        return []
    both = (x.codes >= 0) & (y.codes >= 0)
    rows = np.bincount(x.codes[both], minlength=x.bins)
    means = np.bincount(x.codes[both], y.places[both], x.bins) / np.maximum(rows, 1)
    return [
        round(mean, 2) if number >= _AVERAGED and math.isfinite(mean) else None
        for mean, number in zip(means.tolist(), rows.tolist(), strict=True)
    ]


def _by_level(
    values: NDArray[np.intp], levels: tuple[str, ...]
) -> tuple[list[str], NDArray[np.intp]]:
    if len(levels) <= _LEVELS:
        return list(map(printable, levels)), values
    kept = np.sort(np.argsort(-np.bincount(values), kind="stable")[: _LEVELS - 1])
    position = np.full(len(levels), len(kept))
    position[kept] = np.arange(len(kept))
    return [*(printable(levels[i]) for i in kept), "(others)"], position[values]


def _tame_range(values: Cells) -> tuple[float, float]:
    """The range without outliers. If most values are one number, the rest set the fences."""
    lower, middle, upper = np.quantile(values, [0.25, 0.5, 0.75], method="nearest")
    if lower == upper and len(rest := values[values != middle]):
        lower, upper = np.quantile(rest, [0.25, 0.75], method="nearest")
        lower, upper = min(lower, middle), max(upper, middle)
    reach = _FENCE * (upper - lower)
    tame = values[(values >= lower - reach) & (values <= upper + reach)]
    return float(tame.min()), float(tame.max())


def _intervals(values: Cells, bins: int) -> tuple[list[str], int, float]:
    """The borders' labels, the first border in steps from zero, and the step.

    Outliers join the end bins, whose outer labels then say so.
    """
    low, high = _tame_range(values)
    least = (high - low) / bins or abs(low) or 1
    if (values == np.round(values)).all():
        least = max(least, 1)  # narrower bins would be empty by turns
    unit = 10.0 ** math.floor(math.log10(least))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= 0.8 * least)
    first, last = (math.floor(end / step + 1e-9) for end in (low, high))
    digits = len(str(max(abs(first), abs(last)))) + 2
    labels = [f"{i * step:.{max(digits, 7)}g}" for i in range(first, last + 2)]
    ticks = 3 if max(map(len, labels)) > 6 else 6
    fitting = (n for n in (1, 2, 5, 10, 4, 8) if 2 <= (last + 1) // n - (first - 1) // n <= ticks)
    gap = next(fitting, 10)
    labels = [label if i % gap == 0 else "" for i, label in enumerate(labels, first)]
    places = np.floor(values / step + 1e-9)
    clear = len(labels) // 7  # the borders that a word at an end would cover
    if places.min() < first:
        labels[: clear + 1] = ["lower", *[""] * clear]
    if places.max() > last:
        labels[-clear - 1 :] = [*[""] * clear, "higher"]
    return labels, first, step
