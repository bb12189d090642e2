"""The one loop that takes a table's statistics to its best DAG.

It searches, and learns from the graph what the missing cells may hold, how many rows the table is
worth, and which curves and products a child lacks. Then the search resumes from where it stood.
"""

from dataclasses import replace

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

_PROPOSALS = 3  # rounds of them. Later ones rarely change an edge


def learn_dag(score: Score, rules: Ints = NO_RULES, seed: int = 0) -> Learned:
    """The DAG with the best score among those that obey the rules."""

    def searched(score: Score, start: Learned | None, effort: float) -> Learned:
        state = OrderSearch(score, rules).best(start.edges if start else None, seed, effort)
        return Learned(score, state.families())

    def with_every_row(learned: Learned) -> Learned:
        """Structural EM (Friedman, 1998): draw the missing cells, and search again."""
        rng = np.random.default_rng(seed)
        for _ in range(EM_STEPS):
            score = replace(
                learned.score, statistics=learned.statistics.imputed(learned.families, rng)
            )
            if not score.statistics.lacks_categories:
                return replace(learned, score=score)
            learned = searched(score, learned, RESUMED)
        return learned

    def at_effective_rows(exact: Learned) -> Learned:
        """The graph of all the rows hides misfit in faint edges, so that of few measures it."""
        too_dense = not exact.misfit.is_measured and len(exact.edges) > exact.score.size
        if not (exact.misfit.is_suspect or too_dense) or exact.score.rows <= FEWEST_EFFECTIVE_ROWS:
            return without_chance_loops(exact, rules)
        fewest = replace(exact.score, dispersion=exact.score.rows / FEWEST_EFFECTIVE_ROWS)
        coarse = searched(fewest, None, RESUMED)
        if (dispersion := coarse.misfit.dispersion) == 1:
            return without_chance_loops(exact, rules)
        final = searched(replace(fewest, dispersion=dispersion), coarse, RESUMED)
        return replace(without_chance_loops(final, rules), finer=exact.edges)

    if score.custom:
        return searched(score, None, FULL)
    start = None
    if thinned := score.thinned():
        start = searched(thinned, None, FULL)
    learned = at_effective_rows(with_every_row(searched(score, start, DESCENT if start else FULL)))
    for _ in range(_PROPOSALS):
        if not (terms := proposed_terms(learned)):
            break
        score = replace(score, statistics=learned.statistics.with_terms(terms))
        learned = at_effective_rows(searched(score, learned, RESUMED))
    return learned
