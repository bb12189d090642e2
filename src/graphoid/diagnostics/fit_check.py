"""Step 6 of the Recovery Algorithm as a statistical test of any graph against a sample.

Every claim is screened, and the leading suspects are tested on the rows. Bonferroni's correction
over all the claims and forms keeps the chance of contradicting a true graph under ``LEVEL``.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Flags, Ints
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import thread_map
from graphoid.core.statement import Statement
from graphoid.diagnostics.claims import Claim, claims_of
from graphoid.diagnostics.fit import (
    LEVEL,
    MORE_VIOLATIONS,
    MOST_VIOLATIONS,
    Fit,
    Violation,
    largest_first,
)
from graphoid.diagnostics.row_screen import POOL, RowScreen
from graphoid.diagnostics.screens import Lead, summary_leads
from graphoid.graphs.separation import SeparatingGraph
from graphoid.stats.citests.forms import Form
from graphoid.stats.citests.outcomes import Outcome
from graphoid.stats.sample import NumericSample, RowSample, Sample

_SHARES: dict[Form, float] = {"linear": 0.7, "categorical": 0.9, "curved": 0.2, "interaction": 0.1}
_GLARING = 60.0
_BLOCK = 128  # claims screened together


class Findings(NamedTuple):
    """A fit, the leads that it confirmed, and signs that the graph's own edges are not straight."""

    fit: Fit
    confirmed: list[tuple[Lead, float]]  # with their corrected p-values
    bends: list[Lead]
    unexamined: list[Lead]  # glaring leads that were left once enough violations were found


def examine(graph: SeparatingGraph, sample: Sample) -> Findings:
    """Test what the graph claims about the variables that it shares with the sample."""
    announce("Checking the fit")
    claims = list(claims_of(graph, sample.index))
    present = np.array(
        [name in graph.index and name not in graph.hidden for name in sample.names], bool
    )
    for claim in claims:
        claim.others[~present] = False
    claimed = _pairs(claims, len(present))
    pool = _pool(graph, sample, present)
    corrections = _corrections(sample, claims, pool)
    leads, bends = _screen(sample, claims, pool, corrections)
    tested = _pairs(claims, len(present))

    confirmed, violations, smallest, cut = [], dict[frozenset[int], Violation](), 1.0, False
    for lead, found in _tested(sample, leads):
        p_value = min(1.0, found.p_value * corrections[lead.form])
        smallest = min(smallest, p_value)
        if p_value < LEVEL:
            confirmed.append((lead, p_value))
            _record(violations, sample, lead, found, p_value)
        if cut := len(violations) >= MOST_VIOLATIONS:
            break
    outside = len(graph.variables) - int(present.sum())
    fit = Fit(
        holds=not violations if tested else None,
        p_value=smallest if tested else None,
        violations=largest_first(violations.values()),
        tested=tested,
        untested=claimed - tested + comb(outside, 2) + outside * int(present.sum()),
        notes=(MORE_VIOLATIONS,) if cut else (),
    )
    left = leads[leads.index(confirmed[-1][0]) + 1 :] if cut else []
    return Findings(fit, confirmed, bends, [lead for lead in left if lead.size > _GLARING])


def _pairs(claims: Sequence[Claim], size: int) -> int:
    """How many pairs of variables the claims concern."""
    flags = np.zeros((size, size), bool)
    for claim in claims:
        flags[claim.child] |= claim.others
    tiles = [slice(first, first + 256) for first in range(0, size, 256)]
    return (
        sum(int(np.count_nonzero(flags[a, b] | flags[b, a].T)) for a in tiles for b in tiles) // 2
    )


def _pool(graph: SeparatingGraph, sample: Sample, present: Flags) -> Ints:
    """The variables with the fewest edges, since a pure interaction leaves its members unlinked."""
    variables = np.flatnonzero(present)
    degrees = [len(graph.adjacent(sample.names[v])) for v in variables]
    return np.sort(variables[np.argsort(degrees, kind="stable")[:POOL]])


def _corrections(sample: Sample, claims: Sequence[Claim], pool: Ints) -> dict[Form, float]:
    """What each form's p-values are multiplied by."""
    singles = max(1, sum(int(np.count_nonzero(claim.others)) for claim in claims))
    inside, products = set(pool.tolist()), 1
    for child, given, others in claims:
        if child in inside:
            free = int(np.count_nonzero(others[pool]))
            products += comb(free, 2) + free * len(inside.intersection(given))
    if not isinstance(sample, RowSample):
        return {"linear": singles}
    corrections = {form: singles / _SHARES[form] for form in sample.forms}
    corrections["interaction"] = products / _SHARES["interaction"]
    return corrections


def _screen(
    sample: Sample, claims: Sequence[Claim], pool: Ints, corrections: dict[Form, float]
) -> tuple[list[Lead], list[Lead]]:
    """All leads, largest first, and the bends. Clear the claims that cannot be tested."""
    floors = {
        form: float(chdtri(1, min(0.5 / factor, 0.2))) for form, factor in corrections.items()
    }
    rows = RowScreen(sample, pool) if isinstance(sample, RowSample) and claims else None

    def block(some: Sequence[Claim]) -> tuple[list[Lead], list[Lead]]:
        masks = np.array([claim.others for claim in some])
        leads, bends = summary_leads(sample, some, masks, floors[sample.forms[0]]), list[Lead]()
        for claim, mask in zip(some, masks, strict=True):
            claim.others[:] = mask
        if rows:
            residuals = rows.residuals(some)
            found = [rows.interaction_leads(some, masks, residuals, floors["interaction"])]
            if isinstance(sample, NumericSample):
                found.append(rows.curved_leads(some, masks, residuals, floors["curved"]))
            for more_leads, more_bends in found:
                leads, bends = leads + more_leads, bends + more_bends
        return leads, bends

    step = min(_BLOCK, max(16, -(-len(claims) // 2)))
    found = thread_map(
        block, [claims[first : first + step] for first in range(0, len(claims), step)]
    )
    leads = sorted(
        (lead for some, _ in found for lead in some),
        key=lambda lead: (-round(lead.size, 2), lead[1:]),
    )
    return leads, [bend for _, some in found for bend in some]


def _tested(sample: Sample, leads: Sequence[Lead]) -> Iterator[tuple[Lead, Outcome]]:
    """Test the leads in turn, as many as the size of the sample makes affordable."""
    rows = sample.values.shape[1] if isinstance(sample, RowSample) else 1
    numeric = isinstance(sample, NumericSample)
    queue = islice(leads, int(np.clip(2_000_000 // rows, 60, 1000)))
    while batch := list(islice(queue, 24)):

        def test(lead: Lead) -> Outcome | None:
            return sample.test([lead.child], lead.others, lead.given, lead.form)

        outcomes = (
            thread_map(test, batch) if rows * len(batch) > 30_000 and numeric else map(test, batch)
        )
        yield from ((lead, found) for lead, found in zip(batch, outcomes, strict=True) if found)


def _record(
    violations: dict[frozenset[int], Violation],
    sample: Sample,
    lead: Lead,
    found: Outcome,
    p_value: float,
) -> None:
    """Keep one violation for each set of variables: the largest, in its plainest form."""
    child, others, given = ([sample.names[v] for v in part] for part in ([lead.child], *lead[2:4]))
    key, form = frozenset((lead.child, *lead.others)), lead.form
    if any(frozenset((lead.child, other)) in violations for other in lead.others if len(key) > 2):
        return
    if form == "interaction" and len(others) == 1 and "categorical" in sample.forms:
        form = "categorical"
    if key not in violations or found.effect > 1.1 * violations[key].effect:
        violations[key] = Violation(Statement(child, others, given), found.effect, p_value, form)
