"""Which arrows can be trusted, given that no model of a real table is right.

An arrow's probability assumes the model. In a real table, many arrows that are certain in that
sense point the wrong way: they rest on small differences between graphs, which hidden causes and
measurement error make as easily as causation does. Two kinds of evidence are harder to fake. One is
a pattern so coarse that a few hundred rows would show it. The other is step 4 of the Recovery
Algorithm: an effect depends on variables of which its cause is independent. Curves are left out,
since with skewed noise they favour the wrong direction.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import chdtri

from graphoid.core._runtime.kernels import Ints
from graphoid.discovery.averaging.posterior import Posterior, posterior_of
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.stats.citests.deviances import Question, deviances
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.stats.sufficient.summary import NO_COUNTS
from graphoid.stats.sufficient.terms import Terms

Arrow = tuple[int, int]

# These were chosen on public tables whose columns have a known order. See docs/benchmarks.md.
_COARSE_ROWS = 200  # with more, a real table's faint dependences begin to turn arrows round
_MARGIN = 8  # graphs are weighed as if the faint dependences had this many times their variance
_CONFIDENCE = 0.05  # of the bound on that variance
_PLAUSIBLE = 0.3  # an arrow less probable than this under the model is never firm
_SURE, _LIKELY = 0.95, 0.7  # the coarse probability that an arrow needs alone, and with witnesses
_APART = 5.0  # the ratio of the effect's dependences to the cause's that suffices alone
_FLOOR = 0.01  # added to both sides of the ratio, so that two near zeros say nothing
_WITNESSES = 3  # fewer arise by chance where two paths cancel
_NEGLIGIBLE, _CLEAR = 0.05, 0.15  # a witness's correlation with the cause, and with the effect
_WIDE = 40  # among more variables, only those within two links of the effect are looked at


def firm_arrows(
    learned: Learned, posterior: Posterior, arrows: Sequence[Arrow], rules: Ints, seed: int
) -> list[Arrow]:
    """Those of the arrows that the table settles. ``posterior`` is that of its effective rows.

    Knowledge helps only where the model fits. Elsewhere, what Meek's rules derive from it is no
    better than chance.
    """
    if not (arrows := [arrow for arrow in arrows if posterior.of(*arrow)[0] > _PLAUSIBLE]):
        return []
    score, trusted = learned.score, _trusted_rows(learned)
    straight = _additive(learned.statistics)
    around = [set(family) for family in learned.families]
    for parent, child in learned.edges:
        around[parent].add(child)
    enough = 1 if _is_textbook(learned) else _WITNESSES

    @cache
    def needed(a: int, c: int) -> float:
        """The coarse probability that makes the arrow firm."""
        near = (
            around[c].union(*(around[v] for v in around[c]))
            if len(around) > _WIDE
            else range(len(around))
        )
        others = np.array(sorted({*near} - {a, c}), np.int64)
        ratio, witnesses = _independent_causes(straight, a, c, others, score.rows)
        return 0.0 if ratio > _APART else _LIKELY if witnesses >= enough else _SURE

    dispersion = max(score.dispersion, score.rows / trusted)
    kept = rules if trusted > _COARSE_ROWS or learned.dataset.given or not len(rules) else NO_RULES
    if dispersion > 2 * score.dispersion or straight is not score.statistics or kept is not rules:
        if not (bars := {arrow: needed(*arrow) for arrow in arrows if needed(*arrow)}):
            return arrows
        coarse = replace(score, statistics=straight, dispersion=dispersion)
        posterior = posterior_of(Learned(coarse, learned.families), kept, seed, bars)
    chances = {arrow: posterior.of(*arrow)[0] for arrow in arrows}
    return [each for each, chance in chances.items() if chance >= _SURE or chance >= needed(*each)]


def _trusted_rows(learned: Learned) -> float:
    """``_COARSE_ROWS``, or more if the table shows that its faint dependences are very small."""
    misfit = learned.misfit
    if not misfit.is_measured or learned.score.dispersion > 1 or not learned.examination.fit.holds:
        return _COARSE_ROWS
    largest = max(misfit.mean, 1) * misfit.pairs / chdtri(misfit.pairs, 1 - _CONFIDENCE)
    return float(max(_COARSE_ROWS, misfit.rows / (_MARGIN * (largest - 1))))


def _is_textbook(learned: Learned) -> bool:
    """Whether the amounts look normal, and the check sees no flaw of any size."""
    dataset, fit = learned.dataset, learned.examination.fit
    flawless = fit.holds and not fit.violations and learned.score.dispersion == 1
    return bool(flawless and dataset.normal[: dataset.amounts].all())


def _additive(statistics: Statistics) -> Statistics:
    """With no curves, and no counts beside amounts: a column's kind must not tilt an arrow."""
    terms, even = statistics.terms, statistics.dataset.evenly_inflated()
    if even is not statistics.dataset:
        statistics = replace(statistics, dataset=even)
    if len(terms.allowed):
        statistics = statistics.with_terms(Terms(terms.size, terms.levels))
    if statistics.dataset.amounts and statistics.counts.rows:
        statistics = replace(statistics, counts=NO_COUNTS, filled=None)
    return statistics


def _independent_causes(
    statistics: Statistics, a: int, c: int, others: Ints, rows: float
) -> tuple[float, int]:
    """How far c depends on others of which a is independent, as a ratio and as a count of them.

    The ratio is that of the two variables' squared correlations with the others, added up.
    """
    tests = deviances(statistics, [Question(a, [], others), Question(c, [], others)])
    of_cause, of_effect = np.abs(tests.effects).reshape(2, -1)
    witnesses = (of_cause < max(_NEGLIGIBLE, 2 / np.sqrt(rows))) & (of_effect > _CLEAR)
    ratio = (of_effect @ of_effect + _FLOOR) / (of_cause @ of_cause + _FLOOR)
    return ratio, int(witnesses.sum())
