"""What the times say: how many steps lie between two rows, and which cycles they run through."""

from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Floats, Ints

_SHORTEST = 0.15  # of the intervals are no longer than one step, even if most times are absent
_OFF_BEAT, _REGULAR = 0.2, 0.8  # steps from a whole number, and the share of intervals within that
_YEAR = 365.2425
_CYCLES = {"day": (1.0, 12), "week": (7.0, 3), "year": (_YEAR, 6)}  # days, and the most harmonics
_FEWEST_CYCLES = 1.9  # a pattern must repeat to be told from a trend
_ROWS_A_TERM = 4  # so that trends and seasons leave most of the rows' information
_TREND_DEGREE, _ROWS_A_DEGREE = 3, 25  # a cubic follows most growth, and spares short cycles
_FEWEST_WEEKDAYS = 15  # times with no weekend among them, from which that is no accident


class Clock(NamedTuple):
    """Each row's time in whole steps, the length of a step, and whether the times keep to it."""

    steps: Ints
    step: float
    regular: bool


def clock_of(times: Floats, series: Ints, dated: bool) -> Clock:
    """Count the steps along rows that are sorted by series and time."""
    same = np.diff(series) == 0
    if not same.any():
        return Clock(np.zeros(len(times), int), 1.0, True)
    step = float(np.quantile(np.diff(times)[same], _SHORTEST, method="lower"))
    counted = times
    if dated and abs(step - 1) < _OFF_BEAT and len(np.unique(times)) >= _FEWEST_WEEKDAYS:
        days = np.floor(times).astype(int).astype("datetime64[D]")
        if np.is_busday(days).all():
            counted = np.busday_count(days.min(), days).astype(float)
    lengths = np.diff(counted) / step
    regular = (np.abs(lengths - np.rint(lengths))[same] <= _OFF_BEAT).mean() >= _REGULAR
    if not regular:
        step = float(np.median(np.diff(times)[same]))
        lengths = np.diff(times) / step
    whole = np.rint(lengths).clip(1, len(times)).astype(int)
    return Clock(np.append(0, np.cumsum(whole)), step, bool(regular))


def calendar(times: Floats, step: float, dated: bool) -> tuple[Floats, list[str]]:
    """Rows for a smooth trend and for each season that the times cover, and the seasons' names."""
    span, seasons = float(np.ptp(times)), []
    degree = int(np.clip(span / step // _ROWS_A_DEGREE, 1, _TREND_DEGREE))
    scaled = 2 * (times - times.min()) / (span or 1) - 1
    terms = list(np.polynomial.legendre.legvander(scaled, degree).T[1:])
    for name, (length, most) in _CYCLES.items() if dated else ():
        room = (len(times) // _ROWS_A_TERM - len(terms)) // 2
        harmonics = min(most, room, int(length / step / 2 + 0.1))
        if harmonics > 0 and span + step >= _FEWEST_CYCLES * length:
            turns = times / length
            if step >= 28:  # months are uneven
                turns = np.floor(times).astype(int).astype("M8[D]").astype("M8[M]").astype(int) / 12
            angles = 2 * np.pi * np.outer(np.arange(1, harmonics + 1), turns % 1)
            terms += [*np.cos(angles), *np.sin(angles)]
            seasons.append(name)
    return np.array(terms), seasons
