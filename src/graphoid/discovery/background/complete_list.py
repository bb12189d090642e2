"""The graph of a list of independences that is declared complete.

No axiom that we apply separates a pair that no line separates. So all other pairs are linked, and
any one line that separates two neighbours of a node tells whether the node is their collider.
Only that one class can fit, and the rest is checking it.
"""

from collections.abc import Iterator
from itertools import combinations

from graphoid.core.errors import InputError, Undetermined
from graphoid.core.knowledge import Knowledge
from graphoid.core.lines import Complete, Contradiction, Line, Links, NoGraphFound
from graphoid.diagnostics.bases import block_basis, recursive_basis
from graphoid.diagnostics.maps import first_denied
from graphoid.discovery.background.graph_solver import Family, separated_from
from graphoid.discovery.background.settling import Settled
from graphoid.discovery.background.unmet import FAMILY_NAMES, refuse_contradictions, unmet_lines
from graphoid.discovery.orientation import broken_lines, orient_class, with_arrows
from graphoid.graphs.dag import Pattern
from graphoid.graphs.graph import Pair
from graphoid.graphs.kinds import UndirectedGraph
from graphoid.graphs.properties import shared_neighbours
from graphoid.logic.statements_model import StatementsModel


def graph_of_complete_list(knowledge: Knowledge, family: Family) -> Settled:
    """The DAG class or Markov network with exactly the listed independences and what they imply.

    ``exhaustive`` is False if the prover could not confirm that the graph implies no others.
    """
    apart = separated_from(knowledge)
    links = [(a, b) for a, b in combinations(sorted(apart), 2) if b not in apart[a]]
    skeleton = UndirectedGraph(links, knowledge.variables)
    found = _network(skeleton, knowledge) if family == "markov" else _class(skeleton, knowledge)
    if found is None:
        refuse_contradictions(knowledge)
        raise _no_graph(skeleton, knowledge, family)

    graph = found.graph
    basis = recursive_basis(graph.dag()) if isinstance(graph, Pattern) else block_basis(graph)
    stated = [statement for statement in knowledge.statements if statement.holds]
    model = StatementsModel(stated, graph.nodes, complete=True, axioms="semi-normal")
    try:
        extra = first_denied(basis, model)
    except Undetermined:
        return Settled(graph, found.by_knowledge, exhaustive=False)
    if extra:
        raise NoGraphFound.obeying(
            [_declaration(knowledge)],
            f"The only {FAMILY_NAMES[family]} that could fit also implies `{extra}`, which does "
            "not follow from the list. Add that line if it is true, or remove `complete`.",
        )
    return found


def _network(skeleton: UndirectedGraph, knowledge: Knowledge) -> Settled | None:
    return None if broken_lines(skeleton, knowledge) else Settled(skeleton)


def _class(skeleton: UndirectedGraph, knowledge: Knowledge) -> Settled | None:
    loose = Pattern(undirected=skeleton.undirected, nodes=skeleton.nodes)
    try:
        whole = with_arrows(loose, _colliders(skeleton, knowledge)).pattern()
    except InputError:  # arrows both ways, a cycle, or links that no DAG can direct
        return None
    orientation = orient_class(whole, knowledge)
    return None if orientation is None else Settled(*orientation)


def _colliders(skeleton: UndirectedGraph, knowledge: Knowledge) -> Iterator[Pair]:
    second = {
        a: {b for middle in skeleton.adjacent(a) for b in skeleton.adjacent(middle)}
        for a in skeleton.nodes
    }
    for s in (statement for statement in knowledge.statements if statement.holds):
        y = set(s.y)
        for a in s.x:
            for b in second[a] & y:
                for middle in shared_neighbours(skeleton, a, b).difference(s.given):
                    yield from ((a, middle), (b, middle))


def _declaration(knowledge: Knowledge) -> Line:
    return next(line for line in knowledge.lines if isinstance(line.content, Complete))


def _no_graph(skeleton: UndirectedGraph, knowledge: Knowledge, family: Family) -> InputError:
    """Explain the failure as that of a partial list which also requires the skeleton's links."""
    declaration = _declaration(knowledge)
    implied = [
        declaration._replace(content=Links((a,), "--", (b,))) for a, b in skeleton.undirected
    ]
    lines = [*knowledge.lines, *implied]
    try:
        Knowledge.from_lines(lines)
    except Contradiction as conflict:
        lines = list(conflict.lines)
    else:
        lines = unmet_lines(lines, skeleton.nodes, family)
    return NoGraphFound.obeying(
        [declaration, *set(lines).difference(implied)],
        "`complete` links every pair that no independence separates, and no "
        f"{FAMILY_NAMES[family]} with those links fits. Add the independences that are missing, "
        "or remove `complete`.",
    )
