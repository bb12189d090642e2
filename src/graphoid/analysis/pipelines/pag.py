"""The pipeline for the structure ``pag``."""

from dataclasses import replace
from functools import partial

from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.causal import obedient_dag
from graphoid.analysis.pipelines.disagreements import unsupported_links
from graphoid.analysis.pipelines.evidence import assessed, causes_of, faint_links, measured
from graphoid.analysis.pipelines.found import Found
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Complete, UnmetKnowledge
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit_check import examine
from graphoid.discovery.latent.mag_search import best_mag
from graphoid.discovery.latent.pag_knowledge import informed_pag
from graphoid.graphs.kinds import Pag
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.statistics import Statistics


def find_pag(statistics: Statistics, knowledge: Knowledge, options: Options) -> Found:
    """Learn a class of graphs in which any pair may share a hidden cause."""
    _refuse_unusable(knowledge, statistics.dataset)
    learned = obedient_dag(statistics, knowledge, options)[0]
    mag = best_mag(learned, knowledge)
    pag = informed_pag(mag, knowledge)
    graph, plain = pag.graph, set(pag.plain.edges)

    def given(a: str, b: str) -> tuple[str, ...]:
        """The effect's other parents, or both ends' if neither is the other's effect."""
        return causes_of(mag)(*((b, a) if b in mag.parents(a) else (a, b)))

    pairs = [edge[:2] for edge in graph.edges]
    by_knowledge = {edge[:2] for edge in graph.edges if edge not in plain}
    notes = (
        Note(
            "guessed-marks",
            f"The marks between {listed(pair)} were chosen to suit the knowledge. Others may too.",
            pair,
        )
        for pair in pag.guessed
    )
    return Found(
        learned.statistics,
        graph,
        "pag",
        replace(examine(graph, learned.statistics).fit, optimistic=True),
        measured(learned, pairs, given, knowledge, by_knowledge),
        partial(assessed, learned, graph, knowledge, options.seed),
        partial(_estimate, knowledge, options),
        (*notes, *unsupported_links(learned, knowledge)),
        faint=faint_links(learned, graph, knowledge),
        dispersion=learned.score.dispersion,
    )


def _refuse_unusable(knowledge: Knowledge, dataset: Dataset) -> None:
    if stated := [k for k in knowledge.lines if isinstance(k.content, Statement | Complete)]:
        raise UnmetKnowledge(
            "A PAG takes no independences, dependences or `complete`. Remove these lines, or "
            "choose the structure `dag`.",
            stated,
        )
    demanded = {name for pair in (*knowledge.required, *knowledge.linked) for name in pair}
    if idle := sorted(demanded.difference(dataset.names)):
        raise UnmetKnowledge(
            f"Nothing varies in {listed(idle)}, so a PAG cannot place the edges that are required "
            "there. Remove them, or choose the structure `dag`.",
            (line for line in knowledge.lines if set(idle) & set(line.content.variables)),
        )


def _estimate(knowledge: Knowledge, options: Options, statistics: Statistics, seed: int) -> Pag:
    learned = obedient_dag(statistics, knowledge, replace(options, seed=seed))[0]
    return informed_pag(best_mag(learned, knowledge), knowledge).graph
