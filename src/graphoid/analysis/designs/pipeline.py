"""What ``learn`` and ``check`` do with a study: a table whose design was allowed for."""

from collections.abc import Callable
from dataclasses import replace

from graphoid.analysis.designs.given import with_given
from graphoid.analysis.designs.targets import Regimes, with_targets
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.found import Found
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.lags import unlagged
from graphoid.core.notes import Note
from graphoid.diagnostics.edge_support import unneeded_edges
from graphoid.diagnostics.fit import Fit
from graphoid.diagnostics.fit_check import examine
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.separation import SeparatingGraph
from graphoid.stats.designs.study import Study
from graphoid.stats.sufficient.statistics import Statistics
from graphoid.tables.request import option

_GIVEN = f"{option('time')} or {option('regime')}"


def find_in_study(
    pipeline: Callable[[Statistics, Knowledge, Options], Found],
    study: Study,
    knowledge: Knowledge,
    options: Options,
) -> Found:
    """Run a structure's pipeline, and put its findings in terms of the variables."""
    given = study.statistics.dataset.given
    if given and (options.structure not in ("auto", "dag") or options.score is not None):
        raise InputError(
            f"With {_GIVEN}, the structure is auto or dag, and the score is the built-in one."
        )
    if options.structure == "latent-tree":
        raise InputError(
            f"A latent tree takes neither {option('group')} nor {option('weights')}. "
            "Choose the structure pag to allow hidden causes."
        )
    found = pipeline(study.statistics, with_given(knowledge, study), options)
    if not given:
        return found
    evidence = found.evidence
    if not knowledge:
        evidence = tuple(replace(each, directed_by_knowledge=False) for each in evidence)
    faint = (replace(e, a=e.b, b=e.a) if e.b in given else e for e in found.faint)
    found = replace(found, evidence=evidence, faint=tuple(faint), structure="dag", polytree=None)
    return with_targets(found, options.targets or {}) if study.indicators else found


def check_given(graph: SeparatingGraph, study: Study, statistics: Statistics) -> Fit:
    """Test what a graph says of the present, given the past and each regime's changes."""
    if not isinstance(graph, Dag | Pattern) or graph.hidden:
        raise InputError(
            f"With {_GIVEN}, the graph must be a DAG or a pattern with no hidden nodes."
        )
    for edge in graph.edges:
        if edge.b in study.past or (edge.a in study.past and edge.symbol != "->"):
            raise InputError(f"`{edge}` must point from the past to the present. Write it so.")
    edges, notes = list(graph.member.directed), list[Note]()
    if study.past and graph.index.keys().isdisjoint(study.past):
        present = [name for name in graph.nodes if name in {unlagged(n)[0] for n in study.past}]
        edges += [(earlier, name) for earlier in study.past for name in present]
        text = (
            "The graph has no lags, so only its same-time links were tested, given the whole past."
        )
        notes.append(Note("same-time", text))
    nodes = [*graph.nodes, *(n for n in statistics.dataset.given if n not in graph.index)]
    dag, regimes = Dag(edges, nodes), Regimes(statistics, {})
    if study.indicators:
        indicator = {at: name for name, at in regimes.indicators.items() if name in dag.index}
        only = study.indicators[0]  # of two regimes
        changed = regimes.changed(dag).items()
        dag = Dag(
            {*edges, *((indicator.get(r, only), n) for n, some in changed for r in some)}, nodes
        )
    fit = examine(dag, statistics).fit
    spare = {frozenset(edge) for edge in unneeded_edges(dag, statistics)}
    unneeded = tuple(edge[:2] for edge in graph.edges if frozenset(edge[:2]) in spare)
    fit = replace(fit, unneeded=unneeded, notes=(*notes, *fit.notes))
    return regimes.fit_of_variables(fit) if study.indicators else fit
