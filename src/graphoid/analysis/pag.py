"""The pipeline for the structure ``pag``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from graphoid.analysis.found import Found
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Complete, UnmetKnowledge
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.diagnostics.edge_support import edge_support
from graphoid.diagnostics.fit_check import examine
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.latent.mag_search import best_mag
from graphoid.discovery.latent.pag_knowledge import InformedPag, informed_pag
from graphoid.discovery.orientation import forbidden_paths
from graphoid.discovery.search.dag_learning import learn_dag
from graphoid.discovery.search.dag_search import relearned
from graphoid.discovery.search.learned import Learned
from graphoid.graphs.kinds import Admg, Pag
from graphoid.results.evidence import Evidence
from graphoid.stats.sample import Sample
from graphoid.tables.table import Table


def find_pag(sample: Sample, knowledge: Knowledge, structure: str, seed: int) -> Found:
    """Learn a class of graphs in which any pair may share a hidden cause."""
    _refuse_unusable(knowledge, sample)
    learned = learn_dag(sample, rules_of(knowledge, sample.names), seed)
    learned = _without_forbidden_paths(learned, knowledge, seed)
    mag = best_mag(learned, knowledge)
    pag = informed_pag(mag, knowledge)
    notes = (
        Note(
            "guessed-marks",
            f"The marks between {listed(pair)} were chosen to suit the knowledge. Others may too.",
            pair,
        )
        for pair in pag.guessed
    )
    return Found(
        learned.plain,
        pag.graph,
        "pag",
        replace(examine(pag.graph, learned.plain).fit, optimistic=True),
        tuple(_evidence(learned.model, mag, pag, knowledge)),
        partial(_again, learned, knowledge),
        tuple(notes),
    )


def _refuse_unusable(knowledge: Knowledge, sample: Sample) -> None:
    if stated := [k for k in knowledge.lines if isinstance(k.content, Statement | Complete)]:
        raise UnmetKnowledge(
            "A PAG takes no independences, dependences or `complete`. Remove these lines, or "
            "choose the structure `dag`.",
            stated,
        )
    demanded = {name for pair in (*knowledge.required, *knowledge.linked) for name in pair}
    if idle := sorted(demanded.difference(sample.names)):
        raise UnmetKnowledge(
            f"Nothing varies in {listed(idle)}, so a PAG cannot place the edges that are required "
            "there. Remove them, or choose the structure `dag`.",
            (line for line in knowledge.lines if set(idle) & set(line.content.variables)),
        )


def _without_forbidden_paths(learned: Learned, knowledge: Knowledge, seed: int) -> Learned:
    if not forbidden_paths(learned.dag, knowledge):
        return learned
    from graphoid.discovery.background.enforcing import enforced  # its solver is slow to load

    return enforced(learned, knowledge, False, seed)[0]


def _again(learned: Learned, knowledge: Knowledge, table: Table, seed: int) -> Pag:
    learned = relearned(learned, table, rules_of(knowledge, learned.plain.names), seed)
    learned = _without_forbidden_paths(learned, knowledge, seed)
    return informed_pag(best_mag(learned, knowledge), knowledge).graph


def _evidence(
    model: Sample, mag: Admg, pag: InformedPag, knowledge: Knowledge
) -> Iterator[Evidence]:
    """An arrow's support given the child's other parents; a bidirected edge's, given both ends'."""
    index, plain = model.index, set(pag.plain.edges)
    families = [[index[parent] for parent in mag.parents(name)] for name in model.names]
    support = edge_support(model, families)
    for a, b in ((index[a], index[b]) for a, b in mag.bidirected):
        family = sorted({a, *families[a], *families[b]})
        alone = [family if v == b else [] for v in range(len(families))]
        support[a, b] = edge_support(model, alone)[a, b]
    for edge in pag.graph.edges:
        a, b = index[edge.a], index[edge.b]
        found = support.get((a, b)) or support[b, a]
        measures = found.strength, found.sign, found.p_value
        yield Evidence(
            edge.a, edge.b, *measures, knowledge.requires(edge.a, edge.b), edge not in plain
        )
