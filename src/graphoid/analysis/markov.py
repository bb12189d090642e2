"""The pipeline for the structure ``markov``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from graphoid.analysis.found import Found
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Links, Listing, UnmetKnowledge
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.diagnostics.edge_support import edge_support
from graphoid.diagnostics.fit import LEVEL
from graphoid.diagnostics.fit_check import examine
from graphoid.discovery.search.dag_learning import learn_dag
from graphoid.discovery.search.dag_search import relearned
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.markov_learning import markov_links
from graphoid.discovery.search.ordering import NO_RULES
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.results.evidence import Evidence
from graphoid.stats.sample import Sample
from graphoid.stats.sufficient.summary import MOST_PARENTS
from graphoid.tables.table import Table


def find_markov(sample: Sample, knowledge: Knowledge, structure: str, seed: int) -> Found:
    """Learn the network that links two variables when all the others leave them dependent."""
    if unusable := [k for k in knowledge.lines if not isinstance(k.content, Links | Listing)]:
        raise UnmetKnowledge(
            "A Markov network takes only required and forbidden links, such as `a -- b` and "
            "`not a -- b`. Remove these lines, or choose the structure `dag`.",
            unusable,
        )
    learned = learn_dag(sample, seed=seed)
    graph = network_of(learned, knowledge)
    evidence = tuple(link_evidence(learned.model, graph, knowledge))
    return Found(
        learned.plain,
        graph,
        "markov",
        replace(examine(graph, learned.plain).fit, optimistic=True),
        evidence,
        partial(_again, learned, knowledge),
        tuple(_notes(knowledge, evidence)),
    )


def network_of(learned: Learned, knowledge: Knowledge) -> UndirectedGraph:
    """The network that a DAG's sample supports, with links added and removed as knowledge says."""
    names = learned.plain.names
    links = ((names[a], names[b]) for a, b in markov_links(learned))
    allowed = [
        (a, b) for a, b in links if not (knowledge.forbids(a, b) and knowledge.forbids(b, a))
    ]
    return UndirectedGraph([*allowed, *knowledge.required, *knowledge.linked], learned.plain.nodes)


def _again(learned: Learned, knowledge: Knowledge, table: Table, seed: int) -> UndirectedGraph:
    return network_of(relearned(learned, table, NO_RULES, seed), knowledge)


def link_evidence(
    model: Sample, graph: UndirectedGraph, knowledge: Knowledge
) -> Iterator[Evidence]:
    """Each link's support given one end's other neighbours, from the end where it is stronger."""
    index, most = model.index, min(MOST_PARENTS, model.summary.rows // 2)
    around = ([index[v] for v in graph.adjacent(name) if v in index] for name in model.names)
    support = edge_support(model, [family if len(family) <= most else [] for family in around])
    for a, b in graph.undirected:
        pair = index.get(a, -1), index.get(b, -1)
        evidence = Evidence(a, b, required=knowledge.requires(a, b))
        if sides := [support[side] for side in (pair, pair[::-1]) if side in support]:
            best = max(sides)
            evidence = replace(
                evidence, strength=best.strength, sign=best.sign, p_value=best.p_value
            )
        yield evidence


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
