"""The pipeline for the structures ``auto``, ``dag`` and ``polytree``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.disagreements import disagreements
from graphoid.analysis.pipelines.evidence import assessed, causes_of, faint_links, measured
from graphoid.analysis.pipelines.found import Found
from graphoid.analysis.pipelines.hidden_hints import hidden_cause_notes
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Complete, NoGraphFound, UnmetKnowledge
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.orientation import Orientation, broken_lines, orient
from graphoid.discovery.search.driver import learn_dag
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.polytree_learning import best_polytree
from graphoid.discovery.search.proposals import symmetric_triples
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.graph import Graph
from graphoid.graphs.properties import is_polytree
from graphoid.stats.scores.score import Score
from graphoid.stats.sufficient.statistics import Statistics


def find_causal(statistics: Statistics, knowledge: Knowledge, options: Options) -> Found:
    """Learn a class of DAGs.

    The search starts from the best polytree and leaves it only for a better score, so ``auto``
    returns a polytree exactly when no DAG was found that scores better.
    """
    structure, seed = options.structure, options.seed
    learned, dag, notes = obedient_dag(statistics, knowledge, options)
    (pattern, by_knowledge), fit = _oriented(learned, dag, knowledge), learned.examination.fit
    polytree: bool | None = is_polytree(dag)
    found = "polytree" if polytree and structure != "dag" else "dag"
    if structure == "polytree":
        polytree = fit.holds if fit.tested or fit.untested else True
    notes += _model_notes(learned)
    if knowledge:
        notes += disagreements(learned, dag, knowledge, seed)
    if structure == "auto" and not statistics.dataset.given:
        notes += hidden_cause_notes(learned)
    pairs = (edge[:2] for edge in pattern.edges)
    return Found(
        learned.statistics,
        pattern,
        found,
        replace(fit, optimistic=not knowledge.complete),
        measured(learned, pairs, causes_of(pattern), knowledge, by_knowledge),
        partial(assessed, learned, pattern, knowledge, seed),
        partial(_estimate, knowledge, options, dag),
        tuple(notes),
        polytree,
        faint_links(learned, pattern, knowledge),
        learned.score.dispersion,
    )


def obedient_dag(
    statistics: Statistics, knowledge: Knowledge, options: Options, witness: Dag | None = None
) -> tuple[Learned, Dag, list[Note]]:
    """The best DAG that obeys the knowledge, as ``witness`` is known to.

    The second graph adds the edges that the knowledge demands of columns in which nothing varies.
    """
    score, is_tree = (
        Score.of(statistics, options.penalty, options.score),
        options.structure == "polytree",
    )
    if knowledge.complete:
        return _declared(score, knowledge, is_tree)
    learned = learn_dag(score, rules_of(knowledge, statistics.dataset.names), options.seed)
    if knowledge:
        # Its solver and prover are slow to load.
        from graphoid.discovery.background.enforcing import enforced

        return *enforced(learned, knowledge, is_tree, options.seed, witness), []
    learned = best_polytree(learned) if is_tree else learned
    return learned, learned.dag, []


def _estimate(
    knowledge: Knowledge, options: Options, witness: Dag, statistics: Statistics, seed: int
) -> Graph:
    learned, dag, _ = obedient_dag(statistics, knowledge, replace(options, seed=seed), witness)
    return _oriented(learned, dag, knowledge).pattern


def _declared(score: Score, knowledge: Knowledge, is_tree: bool) -> tuple[Learned, Dag, list[Note]]:
    """The graph of a complete list, which leaves the data nothing to decide."""
    from graphoid.discovery.background.complete_list import graph_of_complete_list

    dataset = score.statistics.dataset
    lines = [line for line in knowledge.lines if isinstance(line.content, Complete)]
    if unnamed := sorted(set(dataset.names).difference(knowledge.variables)):
        raise UnmetKnowledge(
            f"`complete` would link {listed(unnamed)} to everything, because no line names them. "
            "Add their independences, drop those columns, or remove `complete`.",
            lines,
        )
    settled = graph_of_complete_list(knowledge, "dag")
    assert isinstance(settled.graph, Pattern)
    dag, index = Dag(settled.graph.dag().directed, dataset.nodes), dataset.index
    if is_tree and not is_polytree(dag):
        raise NoGraphFound.obeying(
            lines, "The list fixes a graph that is no polytree. Choose the structure dag."
        )
    families = [[index[p] for p in dag.parents(name) if p in index] for name in dataset.names]
    text = "The list is complete, so it fixes the graph. The data only measure and check it."
    if not settled.exhaustive:
        text += " Whether the graph implies independences beyond the list could not be decided."
    return Learned(score, families), dag, [Note("complete-list", text)]


def _oriented(learned: Learned, dag: Dag, knowledge: Knowledge) -> Orientation:
    """The class as far as the knowledge directs it. No graph that breaks a line gets past here."""
    if not knowledge:
        return Orientation(learned.pattern, frozenset())
    oriented = orient(dag, knowledge)
    if broken := broken_lines(oriented.pattern, knowledge):
        raise NoGraphFound.obeying(broken, "Try another seed, or change or remove one of them.")
    return oriented


def _model_notes(learned: Learned) -> Iterator[Note]:
    if learned.statistics.terms.curves:
        yield Note("curves", "Some relations are not straight lines, so the search allowed curves.")
    for triple in symmetric_triples(learned):
        members = tuple(sorted(learned.dataset.names[v] for v in triple))
        text = (
            f"{listed(members)} depend on each other only all together, as in an exclusive or. "
            "Any of them could be the effect of the other two, so these arrows are open to doubt."
        )
        yield Note("symmetric-interaction", text, members)
