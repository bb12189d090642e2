"""Rows that only look dependent by their order must not cost a table its real links."""

from dataclasses import replace

from graphoid.core.knowledge import Knowledge
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.search.driver import straight_dag
from graphoid.stats.designs.links import LinkTest
from graphoid.stats.scores.score import Score
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.tables.table import Inflation


def vetted(statistics: Statistics, knowledge: Knowledge, seed: int) -> Statistics:
    """Learn without the discounts, and lift them from the links that hold up.

    Uneven discounts alone would trade real links for cheaper false ones. The graph may point the
    wrong way, so a link must hold given either end's parents, and given nothing. Its test is
    linear, so the graph has no curves.
    """
    dataset = statistics.dataset
    assert dataset.inflation
    rules, factors = rules_of(knowledge, dataset.names), dataset.inflation.factors.copy()
    plain = replace(statistics, dataset=replace(dataset, inflation=None))
    bold, test = straight_dag(Score.of(plain), rules, seed), LinkTest(dataset)
    for a, b in bold.edges:
        conditions = (), bold.families[a], [v for v in bold.families[b] if v != a]
        if factors[a, b] > 1 and all(test.holds(a, b, given) for given in conditions):
            factors[a, b] = factors[b, a] = 1
    return replace(statistics, dataset=replace(dataset, inflation=Inflation(factors)))
