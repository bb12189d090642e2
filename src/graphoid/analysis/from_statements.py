"""Structure from statements alone, with no table."""

from collections.abc import Iterator
from dataclasses import replace

from graphoid.analysis.result import Result
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Exogenous, Links, Listing, NoPath, Tiers, cited
from graphoid.core.names import first_few, listed, quote
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit import Fit
from graphoid.discovery.background.complete_list import graph_of_complete_list
from graphoid.discovery.background.graph_solver import Family
from graphoid.discovery.background.settling import Settled, settle
from graphoid.discovery.background.unmet import refuse_contradictions, why_unmet
from graphoid.graphs.graph import ARROW
from graphoid.graphs.properties import is_polytree
from graphoid.results.evidence import Evidence

_FAMILIES: dict[str, Family] = {
    "auto": "dag",
    "dag": "dag",
    "polytree": "polytree",
    "markov": "markov",
}
_PAIRS_SHOWN = 12


def learn_from_statements(knowledge: Knowledge, structure: str = "auto") -> Result:
    """Find what statements, edges and tiers settle about the graph.

    The graph has only the edges and arrows that every graph obeying the knowledge has. Unless the
    list is complete, other pairs may be open: each has an entry in ``questions``. If a polytree is
    asked for and none fits, ``polytree`` is False and the graph is what is settled among DAGs.
    """
    if structure not in _FAMILIES:
        raise InputError(
            f"The structure {quote(structure)} cannot be learned from statements alone. "
            f"Give a table, or choose from {listed(list(_FAMILIES))}."
        )
    knowledge, family = in_own_names(knowledge), _FAMILIES[structure]
    if not knowledge.variables:
        raise InputError("The knowledge names no variables. Write statements, or give a table.")
    if family == "markov":
        _refuse_directions(knowledge)

    if knowledge.complete:
        settled = graph_of_complete_list(knowledge, "dag" if family == "polytree" else family)
    elif found := settle(knowledge, family):
        settled = found
        if not settled.exists:
            refuse_contradictions(knowledge)
    elif family == "polytree":
        return without_polytree(knowledge)
    else:
        raise why_unmet(knowledge, family)
    return settled_result(settled, knowledge, structure)


def without_polytree(knowledge: Knowledge) -> Result:
    """What is settled among DAGs, for knowledge that no polytree obeys."""
    result = learn_from_statements(knowledge, "dag")
    return replace(result, polytree=False, settings={"structure": "polytree"})


def in_own_names(knowledge: Knowledge) -> Knowledge:
    """Expand wildcards over the names that the knowledge itself spells out."""
    return knowledge.matched(
        name
        for line in knowledge.lines
        for name in line.content.variables
        if "*" not in name or isinstance(line.content, Statement | Listing)
    )


def settled_result(settled: Settled, knowledge: Knowledge, structure: str) -> Result:
    """Present what is settled, with notes on all that is not."""
    graph = settled.graph
    is_whole = settled.exists and not settled.open_pairs
    polytree = is_polytree(graph) and (True if is_whole else None)
    if structure == "markov":
        found, polytree = structure, None
    else:
        assumed = structure == "polytree" and polytree is not False
        found = "polytree" if assumed or (polytree and structure == "auto") else "dag"
    evidence = (
        Evidence(
            a,
            b,
            required=knowledge.requires(a, b),
            directed_by_knowledge=(a, b) in settled.by_knowledge,
            firm=at_b is ARROW,
        )
        for a, b, _, at_b in graph.edges
    )
    return Result(
        graph,
        found,
        Fit(),
        notes=(*_open_notes(settled, knowledge.complete), *knowledge.notes, *_twins(knowledge)),
        polytree=polytree,
        evidence=tuple(evidence),
        questions=settled.questions,
        settings={"structure": structure},
    )


def _refuse_directions(knowledge: Knowledge) -> None:
    directed = [
        line
        for line in knowledge.lines
        if isinstance(line.content, Tiers | NoPath | Exogenous)
        or (isinstance(line.content, Links) and line.content.symbol != "--")
    ]
    if directed:
        raise InputError(
            "A Markov network has no directions, so it cannot obey these lines. "
            f"Use `--` for links, or choose another structure.{cited(directed)}"
        )


def _open_notes(settled: Settled, complete: bool) -> Iterator[Note]:
    if pairs := settled.open_pairs:
        shown = first_few(pairs, _PAIRS_SHOWN, listed)
        yield Note(
            "open-pairs",
            f"The graph is incomplete: it shows only settled edges. Whether {len(pairs):,} other "
            f"{'pairs are' if len(pairs) > 1 else 'pair is'} linked is open ({shown}), so read no "
            "independence from a missing edge. Answer the questions, or add the line `complete` "
            "if the list has every independence.",
            pairs.variables,
        )
    for a, middle, b in settled.open_colliders:
        text = f"Whether {quote(middle)} is a common effect of {listed((a, b))} is open."
        yield Note("open-collider", text, (a, middle, b))
    if not settled.exhaustive:
        text = "The search stopped at its limit, so the statements may settle more than is shown."
        if complete:
            text = "Whether the graph implies independences beyond the list could not be decided."
        elif not settled.exists:
            text += " It is not known whether any graph obeys them all."
        yield Note("search-limit", text)


def _twins(knowledge: Knowledge) -> Iterator[Note]:
    """With no table to match, a change of letter case silently makes a second variable."""
    alike: dict[str, list[str]] = {}
    for name in sorted(knowledge.variables):
        alike.setdefault(name.casefold(), []).append(name)
    for names in alike.values():
        if len(names) > 1:
            text = f"{listed(names)} differ only in letter case, and count as separate variables."
            yield Note("similar-names", text, tuple(names))
