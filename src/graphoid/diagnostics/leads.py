"""Claims that look false at a quick look, and so deserve a careful test."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from graphoid.core._runtime.kernels import Flags, Floats
from graphoid.diagnostics.claims import Claim
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.citests.forms import Form
from graphoid.stats.citests.quick_look import FREEDOMS, Bounds, dull_variables
from graphoid.stats.sufficient.statistics import Statistics

LEADS = 4  # for each claim and form, since the largest few nearly always hold the true culprit
_MANY = 32  # variables, from which a quick look at all of them repays itself
_SURE = 0.9  # of the freedom of well-filled cells. The mean of G² is no less than that.


class Lead(NamedTuple):
    """``size`` is on the scale of a χ² with one degree of freedom, in ``rows`` rows."""

    size: float
    child: int
    others: tuple[int, ...]
    given: tuple[int, ...]
    form: Form
    rows: float = 1.0

    @property
    def effect(self) -> float:
        """About the size of the partial correlation."""
        return float(np.sqrt(self.size / self.rows))


def leads_from(
    sizes: Floats, floor: float, claims: Sequence[Claim], form: Form, rows: int
) -> Iterator[Lead]:
    """The largest few sizes above the floor in each claim's row."""
    for row in np.flatnonzero(sizes.max(axis=1) > floor).tolist():
        child, given, _ = claims[row]
        for other in np.argsort(-sizes[row], kind="stable")[:LEADS].tolist():
            if sizes[row, other] > floor:
                yield Lead(float(sizes[row, other]), child, (other,), tuple(given), form, rows)


def summary_leads(
    statistics: Statistics, claims: Sequence[Claim], masks: Flags, floor: float
) -> list[Lead]:
    """Screen by the statistics of all rows. Clear the untestable pairs from ``masks``."""
    asked, size = masks, masks.shape[1]
    if size > _MANY and not statistics.is_linear:
        families = [[child, *given] for child, given, _ in claims]
        asked = masks & ~dull_variables(statistics, statistics.counts, families, _bounds(floor))
    questions = [
        Question(child, given, np.flatnonzero(others))
        for (child, given, _), others in zip(claims, asked, strict=True)
    ]
    found, sizes = deviances(statistics, questions, floor), np.zeros(masks.shape)
    sizes[asked] = found.sizes(floor)
    if not found.freedom.all():
        masks[asked.copy()] = found.freedom > 0
    return list(leads_from(sizes, floor, claims, "linear", statistics.dataset.rows))


@lru_cache(maxsize=2)
def _bounds(floor: float) -> Bounds:
    """The deviances that are as significant as a χ² of ``floor``."""
    chance = chdtrc(1, floor)
    return Bounds(*(chdtri((share * FREEDOMS).clip(1), chance) for share in (1.0, _SURE)))
