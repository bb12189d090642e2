"""Claims that look false at a quick look, and so deserve a careful test."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from graphoid.core._runtime.kernels import Flags, Floats
from graphoid.diagnostics.claims import Claim
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.citests.forms import Form
from graphoid.stats.sufficient.statistics import Statistics

LEADS = 4  # for each claim and form, since the largest few nearly always hold the true culprit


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
    questions = [Question(child, given, np.flatnonzero(others)) for child, given, others in claims]
    found, sizes = deviances(statistics, questions, floor), np.zeros(masks.shape)
    sizes[masks] = found.sizes(floor)
    if not found.freedom.all():
        masks[masks.copy()] = found.freedom > 0
    return list(leads_from(sizes, floor, claims, "linear", statistics.dataset.rows))
