"""Step 6 of the Recovery Algorithm as a statistical test of any graph against a table.

Every claim is screened, and the leading suspects are tested on the rows. Bonferroni's correction
over all the claims and forms keeps the chance of contradicting a true graph under ``LEVEL``.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from math import comb

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Floats
from graphoid.core._runtime.progress import announce
from graphoid.core._runtime.threads import thread_map
from graphoid.core.statement import Statement
from graphoid.diagnostics.claims import Claim, claims_of
from graphoid.diagnostics.dispersion import misfit_of
from graphoid.diagnostics.fit import (
    LEVEL,
    MORE_VIOLATIONS,
    MOST_VIOLATIONS,
    NEGLIGIBLE,
    Fit,
    Violation,
    largest_first,
)
from graphoid.diagnostics.leads import Lead, summary_leads
from graphoid.diagnostics.row_screen import RowScreen
from graphoid.graphs.separation import SeparatingGraph
from graphoid.stats.citests.ci_test import CITest
from graphoid.stats.citests.forms import Form
from graphoid.stats.citests.outcomes import Outcome
from graphoid.stats.sufficient.statistics import Statistics

# Of the chance of error. A contingency table shows lines and curves at once, and has both shares.
_SHARES: dict[Form, float] = {"linear": 0.7, "categorical": 0.9, "curved": 0.2, "interaction": 0.1}
_BLOCK, _WAVE = 128, 1024  # claims screened together, and between two reports of progress
_TESTED_ROWS, _FEWEST_TESTS, _MOST_TESTS = 2_000_000, 60, 1000  # bound the careful tests' time
_NEAR, _MOST_NEGLIGIBLE = 0.7, 10  # of leads far under the tolerance, a few are enough to show
_EFFECTIVE, _FEWEST_ROWS = 6, 2000  # times the effective rows: enough to confirm what is serious
_WORTH_THREADS = 4000  # rows, from which a test spends most of its time outside Python
_BARREN = 72  # after so many leads in a row come to nothing, the smaller ones will too
_LARGER = 1.1  # a curve or a product is reported in place of a line only if it is this much larger


class Examination:
    """A graph's claims, screened. The careful tests take longer, and are made when asked for.

    ``leads`` are the suspects, largest first. ``bends`` are signs that the graph's own edges are
    not straight. A dependence that ``dispersion`` explains is negligible, however certain it is.
    """

    def __init__(
        self,
        graph: SeparatingGraph,
        claims: Sequence[Claim],
        statistics: Statistics,
        dispersion: float,
    ) -> None:
        announce("Checking the fit")
        dataset = statistics.dataset
        present = np.array([n in graph.index and n not in graph.hidden for n in dataset.names])
        for claim in () if present.all() else claims:
            claim.others[~present] = False
        claimed, rows = _pairs(claims, dataset.size), None
        if dataset.has_rows and claims:
            inside = np.flatnonzero(present).tolist()
            rows = RowScreen(statistics, {v: len(graph.adjacent(dataset.names[v])) for v in inside})
        self._corrections = _corrections(claims, rows)
        enough = max(_FEWEST_ROWS, int(_EFFECTIVE * dataset.independent_rows / dispersion))
        self._test = CITest(statistics, max(1, dataset.values.shape[1] // enough))
        self.leads, self.bends = _screen(self._test, claims, rows, self._corrections)
        self._testable, outside = _pairs(claims, dataset.size), len(graph.variables) - present.sum()
        self._untested = claimed - self._testable + comb(outside, 2) + int(outside * present.sum())
        self._level = LEVEL / self._corrections["linear"]
        ripple = chdtri(1, self._level) * (dispersion - 1) / dataset.independent_rows
        self._tolerance = max(NEGLIGIBLE, float(np.sqrt(ripple)))
        if dispersion > 1:
            large = [lead for lead in self.leads if lead.effect >= _NEAR * self._tolerance]
            small = [lead for lead in self.leads if lead.effect < _NEAR * self._tolerance]
            self.leads = large + small[:_MOST_NEGLIGIBLE]

    def tested(self, leads: Sequence[Lead]) -> Iterator[tuple[Lead, Outcome, Form]]:
        """Each lead's careful test in turn, with its p-value corrected for all the claims."""
        for lead, found, form in _tested(self._test, leads, self._level):
            factor = self._corrections["interaction" if lead.form == "interaction" else form]
            yield lead, found._replace(p_value=min(1.0, found.p_value * factor)), form

    @cached_property
    def fit(self) -> Fit:
        """The verdict, from the tests of all the leads."""
        names = self._test.statistics.dataset.names
        violations, smallest, cut = dict[frozenset[int], Violation](), 1.0, False
        for lead, (p_value, effect), form in self.tested(self.leads):
            smallest = min(smallest, p_value)
            if p_value < LEVEL:
                x, y, given = ([names[v] for v in part] for part in ([lead.child], *lead[2:4]))
                found = Violation(Statement(x, y, given), effect, p_value, form, self._tolerance)
                _record(violations, lead, found)
            if cut := len(violations) >= MOST_VIOLATIONS:
                break
        return Fit(
            holds=not any(each.serious for each in violations.values()) if self._testable else None,
            p_value=smallest if self._testable else None,
            violations=largest_first(violations.values()),
            tested=self._testable,
            untested=self._untested,
            notes=(MORE_VIOLATIONS,) if cut else (),
        )


def examine(graph: SeparatingGraph, statistics: Statistics) -> Examination:
    """Test what the graph claims about the variables that it shares with the table."""
    claims = list(claims_of(graph, statistics.dataset.index, statistics.dataset.given))
    return Examination(graph, claims, statistics, misfit_of(graph, claims, statistics).dispersion)


def _pairs(claims: Sequence[Claim], size: int) -> int:
    """How many pairs of variables the claims concern."""
    flags = np.zeros((size, size), bool)
    for claim in claims:
        flags[claim.child] |= claim.others
    tiles = [slice(first, first + 256) for first in range(0, size, 256)]
    return (
        sum(int(np.count_nonzero(flags[a, b] | flags[b, a].T)) for a in tiles for b in tiles) // 2
    )


def _corrections(claims: Sequence[Claim], rows: RowScreen | None) -> dict[Form, float]:
    """What each form's p-values are multiplied by."""
    singles = max(1, sum(int(np.count_nonzero(claim.others)) for claim in claims))
    if rows is None:
        return {"linear": singles}
    pool = rows.pool
    inside, products = set(pool.tolist()), 1
    for child, given, others in claims:
        if child in inside:
            free = int(np.count_nonzero(others[pool]))
            products += comb(free, 2) + free * len(inside.intersection(given))
    corrections = {form: singles / share for form, share in _SHARES.items()}
    return corrections | {"interaction": products / _SHARES["interaction"]}


def _screen(
    test: CITest,
    claims: Sequence[Claim],
    rows: RowScreen | None,
    corrections: dict[Form, float],
) -> tuple[list[Lead], list[Lead]]:
    """All leads, largest first, and the bends. Clear the claims that cannot be tested."""
    floors = {
        form: float(chdtri(1, min(0.5 / factor, 0.2))) for form, factor in corrections.items()
    }

    pool = set(rows.pool.tolist() if rows else ())

    def block(some: Sequence[Claim]) -> tuple[list[Lead], list[Lead], list[Floats]]:
        """Its leads and bends, and the residuals of its claims that are in the pool."""
        masks = np.array([claim.others for claim in some])
        leads = summary_leads(test.statistics, some, masks, floors["linear"])
        for claim, mask in zip(some, masks, strict=True):
            claim.others[:] = mask
        pooled = sum(claim.child in pool for claim in some)
        if not (rows and (rows.amounts or pooled)):
            return leads, [], []
        residuals = rows.residuals(some)
        curves, bends = rows.curved_leads(some, masks, residuals, floors["curved"])
        return leads + curves, bends, list(residuals[:pooled])

    def stands(lead: Lead) -> bool:
        """Unlike the statistics, the screen of rows takes them for independent."""
        by = test.discount([lead.child], lead.others, lead.rows).deviance
        return lead.form == "linear" or lead.size > by * floors[lead.form]

    claims = sorted(claims, key=lambda claim: claim.child not in pool)
    step = min(_BLOCK, max(_BLOCK // 2, -(-len(claims) // 2)))
    leads, bends = list[Lead](), list[Lead]()
    for first in range(0, len(claims), _WAVE):
        if first:
            announce("Checking the fit", first / len(claims))
        wave = claims[first : first + _WAVE]
        found = thread_map(block, [wave[at : at + step] for at in range(0, len(wave), step)])
        if rows and (residuals := [row for *_, some in found for row in some]):
            pooled = wave[: len(residuals)]
            found.append((*rows.interaction_leads(pooled, residuals, floors["interaction"]), []))
        leads += (lead for some, _, _ in found for lead in some if stands(lead))
        bends += (bend for _, some, _ in found for bend in some)
    return sorted(leads, key=lambda lead: (-round(lead.size, 2), lead[1:])), bends


def _tested(
    test: CITest, leads: Sequence[Lead], level: float
) -> Iterator[tuple[Lead, Outcome, Form]]:
    """Test the leads in turn, as many as the number of rows makes affordable."""
    dataset, known = test.statistics.dataset, test.statistics.outcomes
    rows = max(dataset.values.shape[1], 1)
    queue = islice(leads, int(np.clip(_TESTED_ROWS // rows, _FEWEST_TESTS, _MOST_TESTS)))

    def key(lead: Lead) -> object:
        return lead.child, lead.others, lead.given, lead.form, test.stride

    def settle(some: Sequence[Lead]) -> None:
        """Test leads that have the same given variables, and so can share their regressions."""
        for lead in some:
            known[key(lead)] = test.test([lead.child], lead.others, lead.given, lead.form)

    barren = 0
    while barren < _BARREN and (batch := list(islice(queue, _BARREN - barren))):
        groups = defaultdict[frozenset[int], list[Lead]](list)
        for lead in batch:
            if key(lead) not in known:
                groups[frozenset(lead.given)].append(lead)
        mapped = thread_map if rows > _WORTH_THREADS * test.stride and dataset.amounts else map
        list(mapped(settle, groups.values()))
        for lead in batch:
            found = known[key(lead)]
            in_table = len(lead.others) == 1 and test.is_categorical(
                [lead.child, *lead.others, *lead.given]
            )
            barren = 0 if found and found.p_value < level else barren + 1
            if found:
                yield lead, found, "categorical" if in_table else lead.form


def _record(violations: dict[frozenset[int], Violation], lead: Lead, violation: Violation) -> None:
    """Keep one violation for each set of variables: the largest, in its plainest form."""
    key = frozenset((lead.child, *lead.others))
    if any(frozenset((lead.child, other)) in violations for other in lead.others if len(key) > 2):
        return
    if key not in violations or violation.effect > _LARGER * violations[key].effect:
        violations[key] = violation
