"""Quick looks at all of a graph's claims, which pick the few that deserve a careful test."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from graphoid.core._runtime.kernels import Flags, Floats, Ints, flattened, lean_kernel
from graphoid.diagnostics.claims import Claim
from graphoid.stats.citests.forms import Form
from graphoid.stats.sample import FEWEST_ROWS, CategoricalSample, Sample
from graphoid.stats.scores.dispatch import addition_costs
from graphoid.stats.sufficient.summary import Desk, Moments, Prices, new_desk

_MOST_GIVEN = 600  # a claim with more conditions than this is not tested
LEADS = 4  # for each claim and form


class Lead(NamedTuple):
    """A claim that looks false. ``size`` is on the scale of a χ² with one degree of freedom."""

    size: float
    child: int
    others: tuple[int, ...]
    given: tuple[int, ...]
    form: Form


def leads_from(sizes: Floats, floor: float, claims: Sequence[Claim], form: Form) -> Iterator[Lead]:
    """The largest few sizes above the floor in each claim's row."""
    for row in np.flatnonzero(sizes.max(axis=1) > floor).tolist():
        child, given, _ = claims[row]
        for other in np.argsort(-sizes[row], kind="stable")[:LEADS].tolist():
            if sizes[row, other] > floor:
                yield Lead(float(sizes[row, other]), child, (other,), tuple(given), form)


@lean_kernel
def _gains(
    summary: Moments, desk: Desk, families: tuple[Ints, Ints], masks: Flags, room: Ints, out: Floats
) -> None:
    """What each flagged variable would save as one more parent. A family lists its child first."""
    offsets, members = families
    family, others = room[0], room[1]
    for row in range(len(masks)):
        k, m = offsets[row + 1] - offsets[row] - 1, 0
        for i in range(k):
            family[i] = members[offsets[row] + 1 + i]
        for other in range(masks.shape[1]):
            others[m] = other
            m += masks[row, other]
        changes = out[row]
        addition_costs(summary, desk, members[offsets[row]], family, k, others[:m], changes)
        for other in range(masks.shape[1] - 1, -1, -1):
            m -= masks[row, other]
            changes[other] = -changes[m] if masks[row, other] else -np.inf


def summary_leads(
    sample: Sample, claims: Sequence[Claim], masks: Flags, floor: float
) -> list[Lead]:
    """Screen by the summary of all rows. Clear from ``masks`` the pairs that cannot be tested."""
    summary = sample.summary
    desk = new_desk(summary, Prices(floor, 1.0))
    if isinstance(summary, Moments):
        seen: Floats | float = summary.rows
        if len(summary.scarcity):
            seen = summary.rows / summary.scarcity[[claim.child for claim in claims]] + 4
        masks &= seen >= FEWEST_ROWS + np.array([len(claim.given) for claim in claims])[:, None]
        masks[[len(claim.given) >= _MOST_GIVEN for claim in claims]] = False
        families = flattened([[child, *given[:_MOST_GIVEN]] for child, given, _ in claims])
        sizes, room = np.empty(masks.shape), np.empty((2, summary.size + 1), np.int64)
        _gains(summary, desk, families, masks, room, sizes)
        return list(leads_from(sizes + floor, floor, claims, "linear"))

    assert isinstance(sample, CategoricalSample)
    sizes = np.zeros(masks.shape)
    for row, (child, given, _) in enumerate(claims):
        others = np.flatnonzero(masks[row])
        statistic, freedom, rows = sample.g_tests(desk, child, given, others[:, None], floor).T
        masks[row, others] = (freedom > 0) & (rows >= FEWEST_ROWS)
        if (large := statistic > np.maximum(floor, freedom)).any():
            chance = chdtrc(freedom[large].clip(1), statistic[large])
            sizes[row, others[large]] = np.minimum(chdtri(1, chance), statistic[large])
    return list(leads_from(sizes * masks, floor, claims, "categorical"))
