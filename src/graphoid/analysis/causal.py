"""The pipeline for the structures ``auto``, ``dag`` and ``polytree``."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from graphoid.analysis.disagreements import disagreements
from graphoid.analysis.found import Found
from graphoid.analysis.hidden_hints import hidden_cause_notes
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Complete, NoGraphFound, UnmetKnowledge
from graphoid.core.names import listed
from graphoid.core.notes import Note
from graphoid.diagnostics.edge_support import Support, edge_support
from graphoid.discovery.background.rules import rules_of
from graphoid.discovery.orientation import Orientation, broken_lines, orient
from graphoid.discovery.search.dag_learning import learn_dag
from graphoid.discovery.search.dag_search import relearned
from graphoid.discovery.search.learned import Learned
from graphoid.discovery.search.polytree_learning import best_polytree
from graphoid.graphs.dag import Dag, Pattern
from graphoid.graphs.graph import Graph
from graphoid.graphs.properties import is_polytree
from graphoid.results.evidence import Evidence
from graphoid.stats.sample import NumericSample, Sample
from graphoid.tables.table import Table


def find_causal(sample: Sample, knowledge: Knowledge, structure: str, seed: int) -> Found:
    """Learn a class of DAGs.

    The search starts from the best polytree and leaves it only for a better score, so ``auto``
    returns a polytree exactly when no DAG was found that scores better.
    """
    is_tree = structure == "polytree"
    if knowledge.complete:
        learned, dag, notes = _declared(sample, knowledge, is_tree)
    else:
        learned = learn_dag(sample, rules_of(knowledge, sample.names), seed)
        learned, dag = _obedient(learned, knowledge, is_tree, seed)
        notes = []
    oriented, fit = _oriented(learned, dag, knowledge), learned.findings.fit
    polytree: bool | None = is_polytree(dag)
    found = "polytree" if polytree and structure != "dag" else "dag"
    if is_tree:
        polytree = fit.holds if fit.tested or fit.untested else True
    notes += _model_notes(learned)
    if knowledge:
        notes += disagreements(learned, dag, knowledge, seed)
    if structure == "auto":
        notes += hidden_cause_notes(learned)
    return Found(
        learned.plain,
        oriented.pattern,
        found,
        replace(fit, optimistic=not knowledge.complete),
        tuple(_evidence(learned, oriented, knowledge)),
        partial(_again, replace(learned), dag, knowledge, is_tree),  # without its cached checks
        tuple(notes),
        polytree,
    )


def _obedient(
    learned: Learned, knowledge: Knowledge, is_tree: bool, seed: int, witness: Dag | None = None
) -> tuple[Learned, Dag]:
    if knowledge:
        from graphoid.discovery.background.enforcing import (
            enforced,  # its solver and prover are slow to load
        )

        return enforced(learned, knowledge, is_tree, seed, witness)
    learned = best_polytree(learned) if is_tree else learned
    return learned, learned.dag


def _declared(
    sample: Sample, knowledge: Knowledge, is_tree: bool
) -> tuple[Learned, Dag, list[Note]]:
    """The graph of a complete list, which leaves the data nothing to decide."""
    from graphoid.discovery.background.complete_list import graph_of_complete_list

    lines = [line for line in knowledge.lines if isinstance(line.content, Complete)]
    if unnamed := sorted(set(sample.names).difference(knowledge.variables)):
        raise UnmetKnowledge(
            f"`complete` would link {listed(unnamed)} to everything, because no line names them. "
            "Add their independences, drop those columns, or remove `complete`.",
            lines,
        )
    settled = graph_of_complete_list(knowledge, "dag")
    assert isinstance(settled.graph, Pattern)
    dag, index = Dag(settled.graph.dag().directed, sample.nodes), sample.index
    if is_tree and not is_polytree(dag):
        raise NoGraphFound.obeying(
            lines, "The list fixes a graph that is no polytree. Choose the structure dag."
        )
    families = [[index[p] for p in dag.parents(name) if p in index] for name in sample.names]
    text = "The list is complete, so it fixes the graph. The data only measure and check it."
    if not settled.exhaustive:
        text += " Whether the graph implies independences beyond the list could not be decided."
    return Learned(sample, sample, (), families), dag, [Note("complete-list", text)]


def _oriented(learned: Learned, dag: Dag, knowledge: Knowledge) -> Orientation:
    """The class as far as the knowledge directs it. No graph that breaks a line gets past here."""
    if not knowledge:
        return Orientation(learned.pattern, frozenset())
    oriented = orient(dag, knowledge)
    if broken := broken_lines(oriented.pattern, knowledge):
        raise NoGraphFound.obeying(broken, "Try another seed, or change or remove one of them.")
    return oriented


def _again(
    learned: Learned, dag: Dag, knowledge: Knowledge, is_tree: bool, table: Table, seed: int
) -> Graph:
    if not knowledge.complete:
        learned = relearned(learned, table, rules_of(knowledge, learned.plain.names), seed)
        learned, dag = _obedient(learned, knowledge, is_tree, seed, witness=dag)
    return _oriented(learned, dag, knowledge).pattern


def _evidence(learned: Learned, oriented: Orientation, knowledge: Knowledge) -> Iterator[Evidence]:
    names = learned.plain.names
    measured = edge_support(learned.model, learned.families) | _within_cliques(learned)
    support = {
        frozenset((names[a], names[b])): (found.strength, found.sign, found.p_value)
        for (a, b), found in measured.items()
    }
    for a, b, *_ in oriented.pattern.edges:
        marks = knowledge.requires(a, b), (a, b) in oriented.by_knowledge
        strength, sign, p_value = support.get(frozenset((a, b)), (None, 0, None))
        yield Evidence(a, b, strength, sign, p_value, *marks)


def _within_cliques(learned: Learned) -> dict[tuple[int, int], Support]:
    """Measure each undetermined edge in a triangle given all that both its ends are linked to.

    Given only the parents in one DAG of the class, its strength would depend on that choice.
    """
    pattern, names, index = learned.pattern, learned.plain.names, learned.plain.index
    waiting: dict[int, list[list[int]]] = {}
    for parent, child in learned.edges if pattern.undirected else ():
        beside = pattern.neighbours(names[child])
        if names[parent] in beside and (
            shared := set(beside) & set(pattern.neighbours(names[parent]))
        ):
            given = sorted(index[name] for name in shared.union(pattern.parents(names[child])))
            waiting.setdefault(child, []).append([parent, *given])
    measured: dict[tuple[int, int], Support] = {}
    while waiting := {child: left for child, left in waiting.items() if left}:
        families = [waiting[v].pop() if v in waiting else [] for v in range(len(names))]
        support = edge_support(learned.model, families)
        measured |= {(families[v][0], v): support[families[v][0], v] for v in waiting}
    return measured


def _model_notes(learned: Learned) -> Iterator[Note]:
    names, model = learned.plain.names, learned.model
    if isinstance(model, NumericSample) and model.terms.knots:
        yield Note("curves", "Some relations are not straight lines, so the search allowed curves.")
    for triple in learned.triples:
        if any(set(triple) <= {child, *learned.families[child]} for child in triple):
            members = tuple(names[v] for v in triple)
            if learned.is_symmetric(triple):
                text = (
                    f"{listed(members)} depend on each other only all together, as in an exclusive "
                    "or. Any of them could be the effect of the other two, so these arrows are "
                    "open to doubt."
                )
                yield Note("symmetric-interaction", text, members)
