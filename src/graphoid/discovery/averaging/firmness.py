"""Which arrows can be trusted, given that no model of a real table is right.

An arrow's probability assumes the model. In a real table, many arrows that are certain in that
sense point the wrong way: they rest on small differences between graphs, which hidden causes and
measurement error make as easily as causation does. Two kinds of evidence are harder to fake. One is
a pattern so coarse that a few hundred rows would show it. The other is step 4 of the Recovery
Algorithm: two causes that are independent of each other. Curves are left out, since with skewed
noise they favour the wrong direction.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Ints
from graphoid.discovery.averaging.posterior import Posterior, posterior_of
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.sufficient.terms import Terms

Arrow = tuple[int, int]

# These were chosen on public tables whose columns have a known order. See docs/benchmarks.md.
_COARSE_ROWS = 200  # with more, a real table's faint dependences begin to turn arrows round
_MARGIN = 8  # graphs are weighed as if the faint dependences had this many times their variance
_CONFIDENCE = 0.05  # of the bound on that variance
_SURE, _LIKELY = 0.95, 0.4  # the coarse probability that an arrow needs alone, and with a witness
_INDEPENDENT, _RISE = 6.63, 3.0  # a witness's largest χ², and its least rise given the effect
_WIDE = 40  # among more variables, a witness is sought within two links of the effect


def firm_arrows(
    learned: Learned, posterior: Posterior, arrows: Sequence[Arrow], rules: Ints, seed: int
) -> list[Arrow]:
    """Those of the arrows that the table settles. ``posterior`` is that of its effective rows.

    Knowledge helps only where the model fits. Elsewhere, what Meek's rules derive from it is no
    better than chance.
    """
    if not (arrows := [arrow for arrow in arrows if posterior.of(*arrow)[0] > 0.5]):
        return []
    score, terms, trusted = learned.score, learned.statistics.terms, _trusted_rows(learned)
    even = replace(score.statistics, dataset=learned.dataset.evenly_inflated())
    straight = replace(score, statistics=even.with_terms(Terms(terms.size, terms.levels)))
    dispersion = max(score.dispersion, score.rows / trusted)
    kept = rules if trusted > _COARSE_ROWS or learned.dataset.given else NO_RULES
    tilted = len(terms.allowed) or even.dataset is not learned.dataset
    if dispersion > 2 * score.dispersion or tilted or len(kept) < len(rules):
        coarse = Learned(replace(straight, dispersion=dispersion), learned.families)
        posterior = posterior_of(coarse, kept, seed)
    chances = {arrow: posterior.of(*arrow)[0] for arrow in arrows}
    likely = [arrow for arrow in arrows if _LIKELY < chances[arrow] < _SURE]
    witnessed = _witnessed(Learned(straight, learned.families), likely)
    return [arrow for arrow in arrows if chances[arrow] >= _SURE or arrow in witnessed]


def _trusted_rows(learned: Learned) -> float:
    """``_COARSE_ROWS``, or more if the table shows that its faint dependences are very small."""
    misfit = learned.misfit
    if not misfit.is_measured or learned.score.dispersion > 1 or not learned.findings.fit.holds:
        return _COARSE_ROWS
    largest = max(misfit.mean, 1) * misfit.pairs / chdtri(misfit.pairs, 1 - _CONFIDENCE)
    return float(max(_COARSE_ROWS, misfit.rows / (_MARGIN * (largest - 1))))


def _witnessed(learned: Learned, arrows: Sequence[Arrow]) -> set[Arrow]:
    """The arrows a -> c for which some b is independent of a, and dependent on it given c.

    An effect inherits its cause's dependences, so c must have at least as many as a.
    """
    around = [set(family) for family in learned.families]
    for parent, child in learned.edges:
        around[parent].add(child)
    found = set()
    for a, c in arrows:
        near = (
            around[c].union(*(around[v] for v in around[c]))
            if len(around) > _WIDE
            else range(len(around))
        )
        others = np.array(sorted(set(near) - {a, c}), np.int64)
        questions = [Question(a, [], others), Question(a, [c], others), Question(c, [], others)]
        tests = deviances(learned.statistics, questions)
        alone, given, with_effect = tests.sizes().reshape(3, -1) / learned.score.dispersion
        apart = (alone < _INDEPENDENT) & (tests.freedom[: len(others)] > 0)
        inherits = np.sum(alone < _INDEPENDENT) >= np.sum(with_effect < _INDEPENDENT)
        if inherits and (given - alone > _RISE)[apart].any():
            found.add((a, c))
    return found
