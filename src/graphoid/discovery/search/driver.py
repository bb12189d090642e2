"""The one loop that takes a table's statistics to its best DAG.

It searches, and learns from the graph what the missing cells may hold, how many rows the table is
worth, and which curves and products a child lacks. Then the search resumes from where it stood.
"""

from dataclasses import dataclass, replace

import numpy as np

from graphoid.core._runtime.kernels import Ints
from graphoid.diagnostics.dispersion import FEWEST_EFFECTIVE_ROWS
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.order_search import DESCENT, FULL, RESUMED, OrderSearch
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.discovery.search.polytree_learning import without_chance_loops
from graphoid.discovery.search.proposals import proposed_terms
from graphoid.stats.scores.score import Score
from graphoid.stats.sufficient.statistics import EM_STEPS

_PROPOSALS = 3  # rounds of them. Later ones rarely change an edge.
_SWOLLEN = 1.35  # so many times the strong edges bear out a mere suspicion of misfit
_PLAIN = 2.0  # a mean χ² that no further search would bring down to 1


def learn_dag(score: Score, rules: Ints = NO_RULES, seed: int = 0) -> Learned:
    """The DAG with the best score among those that obey the rules."""
    driver = _Driver(rules, seed)
    if score.custom:
        return driver.searched(score, None, FULL)
    learned = straight_dag(score, rules, seed)
    for _ in range(_PROPOSALS):
        if not (terms := proposed_terms(learned)):
            break
        score = replace(learned.score, statistics=learned.statistics.with_terms(terms))
        known = learned.statistics.terms  # a few more products only refine the families
        effort = DESCENT if known.triples and terms.curves == known.curves else RESUMED
        learned = replace(driver.searched(score, learned, effort), finer=learned.finer)
        if score.dispersion > 1 and learned.misfit.dispersion < score.dispersion / _PLAIN:
            # The terms have taken up most of the misfit.
            learned = driver.searched(replace(score, dispersion=1.0), learned, RESUMED)
        if learned.score.dispersion == 1:
            learned = driver.at_effective_rows(learned)
    return learned


def straight_dag(score: Score, rules: Ints, seed: int) -> Learned:
    """The best DAG before any curve or product is tried."""
    driver = _Driver(rules, seed)
    return driver.at_effective_rows(driver.at_all_rows(score))


@dataclass(frozen=True)
class _Driver:
    rules: Ints
    seed: int

    def searched(self, score: Score, start: Learned | None, effort: float) -> Learned:
        search, edges = OrderSearch(score, self.rules), start.edges if start else None
        return Learned(score, search.best(edges, self.seed, effort).families())

    def at_all_rows(self, score: Score) -> Learned:
        """Search as if the model were right, but only briefly if it plainly is not."""
        dataset, start, effort = score.statistics.dataset, None, FULL
        if thinned := score.thinned():
            start, effort = self.searched(thinned, None, FULL), DESCENT
        elif not dataset.normal[: dataset.amounts].all() and score.rows > FEWEST_EFFECTIVE_ROWS:
            start = self.searched(score, None, DESCENT)
            if start.misfit.mean > _PLAIN and start.misfit.dispersion > 1:
                return self.with_every_row(start, DESCENT)
        return self.with_every_row(self.searched(score, start, effort), RESUMED)

    def with_every_row(self, learned: Learned, effort: float) -> Learned:
        """Structural EM (Friedman, 1998): draw the missing cells, and search again."""
        rng = np.random.default_rng(self.seed)
        for _ in range(EM_STEPS):
            statistics = learned.statistics.imputed(learned.families, rng)
            if statistics is learned.statistics:
                break
            score = replace(learned.score, statistics=statistics)
            if not statistics.lacks_categories:
                return replace(learned, score=score)
            learned = self.searched(score, learned, effort)
        return learned

    def at_effective_rows(self, fine: Learned) -> Learned:
        """The graph of all the rows hides misfit in faint edges, so one of few measures it."""
        score = fine.score
        too_dense = not fine.misfit.is_measured and len(fine.edges) > score.size
        if (fine.misfit.is_suspect or too_dense) and score.rows > FEWEST_EFFECTIVE_ROWS:
            fewest = replace(score, dispersion=score.rows / FEWEST_EFFECTIVE_ROWS)
            coarse = self.searched(fewest, None, RESUMED)
            is_clear = fine.misfit.dispersion > 1 or len(fine.edges) > _SWOLLEN * len(coarse.edges)
            if is_clear and (dispersion := coarse.misfit.dispersion) > 1:
                final = coarse
                if dispersion < fewest.dispersion:
                    final = self.searched(replace(score, dispersion=dispersion), coarse, RESUMED)
                return replace(without_chance_loops(final, self.rules), finer=fine.edges)
        return without_chance_loops(fine, self.rules)
