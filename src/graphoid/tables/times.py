"""Reading a column of written times, in the one form that fits them all."""

import math
import re
from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

import numpy as np

from graphoid.tables.spelling import DAY, parse_days
from graphoid.tables.table import Cells

_TRIED = 20  # texts, on which a form must mostly work to be tried on all
_DAYS = [
    *(order.replace("/", mark) for order in ("%d/%m/%Y", "%m/%d/%Y") for mark in "/-"),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%Y-%m-%d", "%Y.%m.%d"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d-%b-%y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y"),
]
_CLOCKS = ["%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%I:%M %p", "%I:%M:%S %p"]
_MONTHS = ["%b %Y", "%B %Y", "%Y %b", "%b-%Y", "%b-%y", "%m/%Y", "%Y/%m", "%YM%m"]
_FORMS = [*_DAYS, *_MONTHS, *_CLOCKS, *(f"{day} {clock}" for day in _DAYS for clock in _CLOCKS)]
_QUARTER = re.compile(
    r"(?P<y>\d{4})[-: ]?Q(?P<q>[1-4])|Q(?P<Q>[1-4])[-/ ](?P<Y>\d{4})", re.IGNORECASE
)
_WEEK = re.compile(r"\d{4}-?W\d\d")
_NUMBERED = re.compile(r"(\D*?)(\d{1,15}(?:\.\d+)?)(\D*)")
_EPOCH = datetime(1970, 1, 1)


class UnreadTime(ValueError):
    """What is wrong with the texts at these positions."""

    def __init__(self, fault: str, positions: Sequence[int]) -> None:
        self.fault, self.positions = fault, positions


def read_times(texts: Sequence[str]) -> tuple[Cells, bool]:
    """Distinct texts as days since 1970 and True, or, as with ``week 3``, as numbers and False."""
    readings = [_read(form, texts) for form in (_iso, _quarter)]
    if all(np.isnan(each).any() for each in readings):
        readings += [_read(partial(_in_form, form), texts) for form in _FORMS]
    whole = [each for each in readings if not np.isnan(each).any()]
    for other in whole[1:]:
        if len(differ := np.flatnonzero(other != whole[0])):
            raise UnreadTime("can have the day or the month first", differ.tolist())
    if whole:
        return whole[0], True
    found = [_NUMBERED.fullmatch(text) for text in texts]
    if all(found) and len({(each[1], each[3]) for each in found if each}) == 1:
        return np.array([float(each[2]) for each in found if each]), False
    unread = min(map(np.isnan, readings), key=np.count_nonzero)
    raise UnreadTime("cannot be read", np.flatnonzero(unread).tolist())


def _read(form: Callable[[str], float], texts: Sequence[str]) -> Cells:
    """Each text's time, or NaN where it has another form."""
    if np.isnan([form(text) for text in texts[:_TRIED]]).mean() > 0.5:
        return np.broadcast_to(math.nan, len(texts))
    return np.array([form(text) for text in texts])


def _iso(text: str) -> float:
    days = parse_days(f"{text[:4]}-{text[-3:]}-1" if _WEEK.fullmatch(text) else text)
    return math.nan if days is None else days


def _quarter(text: str) -> float:
    if not (found := _QUARTER.fullmatch(text)):
        return math.nan
    return _iso(f"{found['y'] or found['Y']}-{3 * int(found['q'] or found['Q']) - 2:02}")


def _in_form(form: str, text: str) -> float:
    try:
        return (datetime.strptime(text, form) - _EPOCH).total_seconds() / DAY
    except ValueError:
        return math.nan
