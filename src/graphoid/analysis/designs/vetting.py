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
    """Learn with and without the discounts, and lift them from the links that hold up in both.

    Uneven discounts alone would trade real links for cheaper false ones. The links' test is
    linear, so neither graph has curves.
    """
    dataset = statistics.dataset
    assert dataset.inflation
    rules, factors = rules_of(knowledge, dataset.names), dataset.inflation.factors.copy()
    plain = replace(statistics, dataset=replace(dataset, inflation=None))
    bold, wary = (straight_dag(Score.of(each), rules, seed) for each in (plain, statistics))
    test, place = LinkTest(dataset), {dataset.index.get(v): i for i, v in enumerate(wary.dag.order)}
    for a, b in bold.edges:
        first, last = sorted((a, b), key=place.__getitem__)
        families = (a, b, bold.families[b]), (first, last, wary.families[last])
        if factors[a, b] > 1 and all(test.holds(*each) for each in families):
            factors[a, b] = factors[b, a] = 1
    return replace(statistics, dataset=replace(dataset, inflation=Inflation(factors)))
