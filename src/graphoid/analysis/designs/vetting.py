"""Rows that only look dependent by their order must not cost a table its real links."""

from dataclasses import replace

from graphoid.core.knowledge import Knowledge
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.search.driver import learn_dag
from graphoid.stats.designs.links import borne_out
from graphoid.stats.scores.score import Score
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.tables.table import Inflation, Table


def vetted(statistics: Statistics, knowledge: Knowledge, seed: int) -> Statistics:
    """Learn as if the rows were independent, and lift the discount from the links that hold up.

    Without this first search, uneven discounts would trade real links for cheaper false ones.
    """
    dataset = statistics.dataset
    assert dataset.inflation
    assert isinstance(dataset.source, Table)
    table = replace(dataset.source, inflation=None)
    plain = replace(statistics, dataset=replace(dataset, source=table, inflation=None))
    learned = learn_dag(Score.of(plain), rules_of(knowledge, dataset.names), seed)
    links, factors = list(borne_out(dataset, learned.families)), dataset.inflation.factors.copy()
    if len(links) == len(learned.edges):
        return plain
    for a, b in links:
        factors[a, b] = factors[b, a] = 1
    return replace(statistics, dataset=replace(dataset, inflation=Inflation(factors)))
