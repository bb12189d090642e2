"""The pipeline for the structure ``markov``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.causal import obedient_dag
from graphoid.analysis.pipelines.evidence import faint_links, measured, undirected_assessment
from graphoid.analysis.pipelines.found import Found
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Links, Listing, UnmetKnowledge
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.diagnostics.fit import LEVEL
from graphoid.diagnostics.fit_check import examine
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.markov_learning import markov_links
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.results.evidence import Evidence
from graphoid.stats.sufficient.statistics import Statistics


def find_markov(statistics: Statistics, knowledge: Knowledge, options: Options) -> Found:
    """Learn the network that links two variables when all the others leave them dependent."""
    if unusable := [k for k in knowledge.lines if not isinstance(k.content, Links | Listing)]:
        raise UnmetKnowledge(
            "A Markov network takes only required and forbidden links, such as `a -- b` and "
            "`not a -- b`. Remove these lines, or choose the structure `dag`.",
            unusable,
        )
    learned, graph = markov_network(statistics, knowledge, options)
    evidence, rows = link_evidence(learned, graph, knowledge), learned.score.rows
    return Found(
        learned.statistics,
        graph,
        "markov",
        replace(examine(graph, learned.statistics).fit, optimistic=True),
        evidence,
        partial(undirected_assessment, rows / learned.score.dispersion),
        partial(_estimate, knowledge, options),
        tuple(_notes(knowledge, evidence)),
        faint=faint_links(learned, graph, knowledge),
        dispersion=learned.score.dispersion,
    )


def markov_network(
    statistics: Statistics, knowledge: Knowledge, options: Options
) -> tuple[Learned, UndirectedGraph]:
    """The best DAG, and the network that it leads to, with links added and removed as known."""
    learned, names = obedient_dag(statistics, Knowledge(), options)[0], statistics.dataset.names
    links = ((names[a], names[b]) for a, b in markov_links(learned))
    allowed = [
        (a, b) for a, b in links if not (knowledge.forbids(a, b) and knowledge.forbids(b, a))
    ]
    demanded = (*knowledge.required, *knowledge.linked)
    return learned, UndirectedGraph([*allowed, *demanded], statistics.dataset.nodes)


def _estimate(
    knowledge: Knowledge, options: Options, statistics: Statistics, seed: int
) -> UndirectedGraph:
    return markov_network(statistics, knowledge, replace(options, seed=seed))[1]


def link_evidence(
    learned: Learned, graph: UndirectedGraph, knowledge: Knowledge
) -> tuple[Evidence, ...]:
    """Each link's support given the other neighbours of one end, the one that has fewer."""
    index = learned.dataset.index

    def given(*pair: str) -> tuple[str, ...]:
        return graph.adjacent(min(pair, key=lambda v: (len(graph.adjacent(v)), index[v])))

    return measured(learned, graph.undirected, given, knowledge)


def _notes(knowledge: Knowledge, evidence: tuple[Evidence, ...]) -> Iterator[Note]:
    if any(isinstance(k.content, Links) and k.content.symbol == "->" for k in knowledge.lines):
        text = (
            "A Markov network has no directions, so `a -> b` was read as `a -- b`, and "
            "`not a -> b` leaves the link possible. To forbid a link, write `not a -- b`."
        )
        yield Note("directions-ignored", text)
    for each in evidence:
        if each.required and (each.p_value or 0) > LEVEL:
            pair = each.a, each.b
            text = f"The link between {listed(pair)} is required, but the data do not support it."
            yield Note("unsupported-edge", text, pair)
